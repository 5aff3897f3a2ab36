//! What records are scored by, and which scores pass.

use std::path::Path;

use sentval_check::{Checker, Settings};
use sentval_lm::{Model, Normalization, Tokenizer};
use sentval_text::Problem;

use super::Arguments;
use crate::lm::note;
use crate::lm::source::{TokenizerArgument, warn_if_pieces_were_expected};
use crate::model::{BUILT_IN, open_model};

pub enum Measure {
    Probability { checker: Box<Checker>, least: f64 },
    Perplexity { model: Box<Model>, normalization: Normalization, most: f64 },
}

impl Measure {
    pub fn open(arguments: &Arguments) -> anyhow::Result<Self> {
        let Some(path) = &arguments.lm else {
            let open = if arguments.fast { Checker::fast } else { Checker::new };
            let checker = open(&open_model(arguments.model.as_deref().unwrap_or(Path::new(BUILT_IN)))?)?.into();
            return Ok(Self::Probability { checker, least: arguments.min_probability.unwrap_or(0.0) });
        };
        let model = TokenizerArgument { tokenizer: arguments.tokenizer.clone() }.open_model(path)?;
        if arguments.normalize.is_none() && matches!(model.tokenizer(), Tokenizer::SentencePiece(_)) {
            note("published models of pieces need --normalize ccnet or datatrove; for one that does not, say `none`");
        }
        let (normalization, most) = (arguments.normalize.unwrap_or_default(), arguments.max_perplexity);
        Ok(Self::Perplexity { model: model.into(), normalization, most: most.unwrap_or(f64::INFINITY) })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Probability { .. } => "probability",
            Self::Perplexity { .. } => "perplexity",
        }
    }

    /// How much of an input to take at a time: enough to keep every thread busy, and no more than a few seconds' work.
    pub fn block_bytes(&self) -> usize {
        rayon::current_num_threads()
            * match self {
                Self::Probability { .. } => 64 << 10,
                Self::Perplexity { .. } => 512 << 10,
            }
    }

    pub fn scores(&self, texts: &[&str]) -> Result<Vec<f64>, Problem> {
        match self {
            Self::Probability { checker, .. } => Ok(checker.probabilities(texts, &Settings::default())),
            Self::Perplexity { model, normalization, .. } => model.perplexities(texts, *normalization),
        }
    }

    pub fn passes(&self, score: f64) -> bool {
        match *self {
            Self::Probability { least, .. } => score >= least,
            Self::Perplexity { most, .. } => score <= most,
        }
    }

    /// Warns if the model is plainly not for texts like these.
    pub fn inspect(&self, texts: &[&str]) {
        if let Self::Perplexity { model, .. } = self {
            warn_if_pieces_were_expected(model, texts.iter().any(|text| text.contains('▁')));
        }
    }
}
