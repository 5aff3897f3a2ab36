//! `sentval lm sample`.

use clap::Args;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use sentval_lm::{END, Markers, Tokenizer};
use serde_json::json;

use super::category::CategoryArguments;
use super::oracle::Oracle;
use super::source::ModelArgument;
use super::{Format, append_json, print};

/// How many sentences are drawn before they are printed.
const SAMPLED_AT_ONCE: usize = 256;

/// Print random sentences
#[derive(Args)]
#[command(after_help = "Example:
  sentval lm sample english --count 3 --seed 7 --start 'The river'")]
pub struct Sample {
    #[command(flatten)]
    model: ModelArgument,
    /// How many sentences
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    count: usize,
    /// The same seed gives the same sentences
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Start every sentence with this text
    #[arg(long, value_name = "TEXT")]
    start: Option<String>,
    /// Cut a sentence off once this many words have been drawn
    #[arg(long, value_name = "N", default_value_t = 200)]
    max_words: usize,
    /// How to print
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    categories: CategoryArguments,
}

impl Sample {
    pub fn run(self) -> anyhow::Result<()> {
        let oracle =
            Oracle::new(self.categories.open(&self.model.path, &self.model.tokenizer, false)?, Markers::Sentence)?;
        let (model, vocabulary) = (&oracle.chosen.model, oracle.chosen.model.vocabulary());
        let start = model.tokenizer().words(self.start.as_deref().unwrap_or_default().as_bytes())?;
        let mut after_start = oracle.start(oracle.chosen.reader()?.as_ref());
        start.iter().for_each(|word| after_start.advance(vocabulary.id(word)));
        let draw = |mut random: Pcg64| {
            let mut cursor = after_start.clone();
            let draw_word = || {
                let word = cursor.next(&oracle.predictor).sample(&mut random);
                cursor.advance(word);
                (word != END).then(|| vocabulary.word(word))
            };
            let drawn = std::iter::from_fn(draw_word).take(self.max_words);
            self.describe(start.iter().map(Vec::as_slice).chain(drawn).collect(), model.tokenizer())
        };
        // Each sentence has a generator of its own, so that the threads do not matter.
        let mut seeds = Pcg64::seed_from_u64(self.seed);
        for first in (0..self.count).step_by(SAMPLED_AT_ONCE) {
            let generators: Vec<_> =
                (first..self.count).take(SAMPLED_AT_ONCE).map(|_| Pcg64::from_rng(&mut seeds)).collect();
            print(&generators.into_par_iter().map(draw).collect::<Vec<_>>().concat())?;
        }
        Ok(())
    }

    fn describe(&self, words: Vec<&[u8]>, tokenizer: &Tokenizer) -> Vec<u8> {
        let mut text = tokenizer.join(&words);
        if self.format == Format::Json {
            let record = json!({"text": String::from_utf8_lossy(&std::mem::take(&mut text))});
            append_json(&mut text, &record);
        } else {
            text.push(b'\n');
        }
        text
    }
}
