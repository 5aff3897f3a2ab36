//! Makes a checker from text. The same inputs give the same model on any number of threads.

mod ablation;
mod adapt;
mod corpus;
mod documents;
mod endings;
mod evaluation;
mod exam;
mod examples;
mod garble;
mod generator;
mod gradient;
mod judge;
mod lessons;
mod lexicon;
mod lists;
mod morphology;
mod neighbours;
mod network;
mod ngrams;
mod ranking;
mod sampler;
mod school;
mod signals;
mod stages;

use std::path::PathBuf;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use sentval_lm::CATEGORIES_PREFIX;
use sentval_store::{Store, Writer};
use sentval_text::Input;
use serde::Serialize;

use crate::tables::combine;
use crate::{Advice, Result};
pub use evaluation::Evaluation;
pub use examples::{ExampleSources, examples};
pub use stages::train;

/// What a checker is made from. Only the corpus is needed; `docs/training.md` gives each format.
#[derive(Default)]
pub struct Sources {
    /// Clean text: plain, documents with markup, or JSON Lines.
    pub corpus: Vec<Input>,
    /// The field that holds the text, if the corpus is JSON Lines whatever its names.
    pub field: Option<String>,
    /// A checker to adapt to the corpus. Of the other sources, only text and lists of words are then read.
    pub base: Option<Store>,
    /// More text of that form, whose words are counted but whose sentences are not taken as right.
    pub unedited: Vec<Input>,
    /// Texts whose errors are marked.
    pub marked: Vec<Input>,
    /// More of those, which only the judges learn from.
    pub judged: Vec<Input>,
    /// The language file: inflection, confusions and messages.
    pub language: Option<Input>,
    /// Lists of the words of all dialects.
    pub words: Vec<Input>,
    /// Lists of words so rare that they may be misspellings of others.
    pub rare_words: Vec<Input>,
    /// Lists of US spellings.
    pub us_words: Vec<Input>,
    /// Lists of British spellings.
    pub gb_words: Vec<Input>,
    /// Lists of misspellings with their fixes.
    pub misspellings: Vec<Input>,
    /// A pronouncing dictionary.
    pub pronunciations: Option<Input>,
    /// A folder with WordNet's index files, for parts of speech.
    pub wordnet: Option<PathBuf>,
    /// An encoder that `training/` made from the same corpus and marked texts.
    pub encoder: Option<Store>,
    /// A tagger, a name finder or both, which read words alone.
    pub taggers: Option<Store>,
    /// A parser.
    pub parser: Option<Store>,
    /// Category models. Without them, categories are found in the corpus.
    pub categories: Option<Store>,
    /// Labelled sentences on which to measure what each kind of [`Advice`] adds to each judge.
    pub ablation: Vec<Input>,
}

/// How to train.
#[derive(Clone)]
pub struct Options {
    /// How many times the corpus's length the network sees, with new errors each time; `None` to let its size decide.
    pub passes: Option<f32>,
    /// Whether the network and the judges learn from all of a large corpus, however long that takes.
    pub is_thorough: bool,
    /// The share of the corpus that is held out, up to about 1.2 million words.
    pub held_out: f64,
    /// The share of held-out clean sentences that the default threshold may flag.
    pub false_alarms: f32,
    /// Whether the model may store sentences of the corpus, to show as examples.
    pub keeps_examples: bool,
    /// The tags of the words that the chunked-off n-grams replace by their tag.
    pub noun_tags: Vec<String>,
    /// What the judge of [`Checker::new`](crate::Checker::new) hears. That of `--fast` hears none, unless it is the same.
    pub advice: Vec<Advice>,
    /// A folder that keeps each finished part. A part that is there is not made again.
    pub checkpoints: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            passes: None,
            is_thorough: false,
            held_out: 0.15,
            false_alarms: 0.025,
            keeps_examples: false,
            noun_tags: Vec::new(),
            advice: Vec::new(),
            checkpoints: None,
        }
    }
}

/// A new checker, and what is known of it.
#[derive(Serialize)]
pub struct Trained {
    /// Its [`PARTS`], with their names.
    #[serde(skip)]
    pub parts: Vec<(&'static str, Store)>,
    /// How it does on held-out text.
    pub evaluation: Evaluation,
    /// How the checker that it was adapted from does on the same text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<Evaluation>,
    /// What it does not check.
    pub unchecked: Vec<Unchecked>,
}

/// A check that the sources cannot support.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Unchecked {
    /// Its name.
    pub check: &'static str,
    /// What it lacks.
    pub reason: &'static str,
}

/// The names of the parts that [`train`] can return, in order. Each is a whole model file.
pub const PARTS: [&str; 8] = ["lexicon", "words", "judge", "signals", "categories", "encoder", "taggers", "parser"];
/// Every checker has so many of those. The others are there only if the sources have them.
pub const NEEDED_PARTS: usize = 5;

/// Adds all of a part's sections to a model file.
pub fn write_part(part: &Store, writer: &mut Writer) -> Result<()> {
    Ok(part.sections().try_for_each(|(name, _)| writer.copy(part, name))?)
}

impl Sources {
    /// Takes the taggers, the parser and the categories that `model` has, for those that are not yet given.
    pub fn take_annotators(&mut self, model: &Store) -> Result<()> {
        let parts =
            [("tag", &mut self.taggers), ("parse", &mut self.parser), (CATEGORIES_PREFIX, &mut self.categories)];
        for (prefix, part) in parts.into_iter().filter(|(_, part)| part.is_none()) {
            let names = || model.sections().map(|(name, _)| name).filter(|name| name.split('.').next() == Some(prefix));
            let copy = |writer: &mut Writer| Ok(names().try_for_each(|name| writer.copy(model, name))?);
            *part = names().next().map(|_| made(copy)).transpose()?;
        }
        Ok(())
    }
}

/// The sections that `make` writes.
fn made(make: impl FnOnce(&mut Writer) -> Result<()>) -> Result<Store> {
    let mut writer = Writer::in_memory();
    make(&mut writer)?;
    Ok(Store::from_bytes(writer.finish()?)?)
}

/// The random numbers for item `index` of the job `seed`.
fn seeded(seed: u64, index: usize) -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(combine(seed, index as u64))
}
