//! The options that every command that checks text shares.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sentval_check::score::{Scorer, Signal};
use sentval_check::{Checker, Dialect, Settings};
use sentval_project::{Configs, Overrides, dialect_named, user_words_path};

use crate::model::{BUILT_IN, open_model};

#[derive(Args)]
pub struct CheckingArguments {
    /// A model from `sentval train`, or `english` for the built-in one [default: english]
    #[arg(long)]
    model: Option<PathBuf>,
    /// Which spellings pass [default: any]
    #[arg(long, value_parser = dialect())]
    dialect: Option<Dialect>,
    /// Report what is at least this likely to be an error, from 0 to 1 [default: the model's threshold]
    #[arg(long, value_name = "P", value_parser = probability)]
    min_confidence: Option<f32>,
    /// Leave out the encoder: many times as fast, but finds fewer errors
    #[arg(long)]
    fast: bool,
}

fn dialect() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(["any", "us", "gb"]).try_map(|name| dialect_named(&name))
}

impl CheckingArguments {
    pub fn checker(&self) -> anyhow::Result<Checker> {
        self.checker_of(self.model.as_deref())
    }

    /// The checker of a model that a configuration names, or the built-in one.
    pub fn checker_of(&self, model: Option<&Path>) -> anyhow::Result<Checker> {
        let open = if self.fast { Checker::fast } else { Checker::new };
        Ok(open(&open_model(model.unwrap_or(Path::new(BUILT_IN)))?)?)
    }

    /// A scorer with these signals, or if there are none, with all that the model has and `--fast` leaves.
    pub fn scorer(&self, signals: &[Signal]) -> anyhow::Result<Scorer> {
        let store = open_model(self.model.as_deref().unwrap_or(Path::new(BUILT_IN)))?;
        let is_left_out = |signal: &Signal| self.fast && *signal == Signal::Encoder;
        anyhow::ensure!(!signals.iter().any(is_left_out), "--fast leaves out the encoder, which --signals asks for");
        let all = Vec::from_iter(Signal::all_in(&store).into_iter().filter(|signal| !is_left_out(signal)));
        Ok(Scorer::new(&store, if signals.is_empty() { &all } else { signals })?)
    }

    pub fn settings(&self) -> Settings {
        Settings { dialect: self.dialect.unwrap_or_default(), min_confidence: self.min_confidence }
    }

    /// Finds each file's `sentval.toml` and word lists; these options overrule them.
    pub fn configs(&self) -> Configs {
        let overrides =
            Overrides { dialect: self.dialect, min_confidence: self.min_confidence, model: self.model.clone() };
        Configs::new(overrides, user_words_path())
    }
}

pub fn probability(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("expected a number from 0 to 1")
}
