//! Trains the models of `score`, and finds what they say of good sentences.

mod annotated;
pub mod expectation;
mod relation;

use sentval_lm::{CATEGORIES_PREFIX, CategoryOptions, CategoryTrainer, Layout, Tokenizer};
use sentval_parse::treebank::Parser;
use sentval_store::{Store, Writer};
use sentval_text::Sentence;

use super::Options;
use super::corpus::{Corpus, Stretch};
use crate::lexicon::Lexicon;
use crate::score::analysis::Taggers;
use crate::score::pairs::Grammar;
use crate::score::percentiles::Percentiles;
use crate::score::{Examiner, Signal};
use crate::{Result, Settings};

/// The reference corpus has a sentence for so many words of the corpus, within these bounds.
const WORDS_A_REFERENCE: usize = 2000;
const REFERENCE_SENTENCES: [usize; 2] = [2000, 20_000];
/// Its language models learn from this many times as many other sentences.
const OTHERS_A_REFERENCE: usize = 4;
/// Categories are found in about this many words at most.
const CATEGORY_WORDS: usize = 1_000_000;
const MAX_CATEGORIES: usize = 6;
/// Percentiles come from at most this many held-out sentences.
const PERCENTILE_SENTENCES: usize = 8000;

/// A longer sentence takes too long to parse for what it teaches.
const MAX_REFERENCE_BYTES: usize = 400;

/// At most `count` edited sentences, spread over the corpus, with a larger share of the smaller files.
/// Calls with an odd and an even `half` have no stretch in common.
fn sample(stretches: &[Stretch], count: usize, half: usize) -> Vec<&str> {
    let files: Vec<Vec<&str>> = (stretches.chunk_by(|first, second| first.file == second.file))
        .map(|file| file.iter().skip(half % 2).step_by(2).filter(|stretch| stretch.is_edited))
        .map(|own| own.flat_map(Stretch::lines).map(str::trim_start).collect())
        .collect();
    let roots: f64 = files.iter().map(|lines| (lines.len() as f64).sqrt()).sum();
    let mut owed = 0.0;
    let mut sample = Vec::new();
    for lines in files {
        let share = (count as f64 / roots / (lines.len() as f64).sqrt()).min(1.0);
        sample.extend(lines.into_iter().filter(|_| {
            owed += share;
            let is_due = owed >= 1.0;
            owed = owed.fract();
            is_due
        }));
    }
    sample
}

/// Writes the chunked-off, entity–relation and expected-parse models, as far as the taggers and the parser of `model` allow.
pub fn learn_models(
    model: &Store,
    grammar: Option<&Grammar>,
    corpus: &Corpus,
    options: &Options,
    log: &dyn Fn(&str),
    writer: &mut Writer,
) -> Result<()> {
    let (lexicon, taggers) = (Lexicon::read(model)?, Taggers::read(model)?);
    annotated::learn(&lexicon, &taggers, grammar, &options.noun_tags, corpus, log, writer)?;
    let parser = Parser::is_in(model).then(|| Parser::load(model)).transpose()?;
    if let Some(pcfg) = parser.as_ref().and_then(Parser::pcfg) {
        let count = (corpus.words / WORDS_A_REFERENCE).clamp(REFERENCE_SENTENCES[0], REFERENCE_SENTENCES[1]);
        let mut reference = sample(&corpus.training, count, 0);
        reference.retain(|text| text.len() <= MAX_REFERENCE_BYTES);
        let others = sample(&corpus.training, OTHERS_A_REFERENCE * count, 1);
        expectation::learn(pcfg, &reference, &others, options.keeps_examples, writer)?;
    }
    Ok(())
}

/// Finds categories among the corpus's stretches, and writes a model of each.
pub fn learn_categories(corpus: &Corpus, writer: &mut Writer) -> Result<()> {
    let ngrams = sentval_lm::Options {
        tokenizer: Tokenizer::SentvalLower,
        prune: vec![0, 1],
        skip_symbols: true,
        ..Default::default()
    };
    let mut trainer = CategoryTrainer::new(CategoryOptions { ngrams, pure: false, field: None })?;
    for stretch in corpus.training.iter().step_by(corpus.words.div_ceil(CATEGORY_WORDS)) {
        trainer.add_text(None, stretch.lines().collect::<Vec<_>>().join("\n"))?;
    }
    trainer.cluster(trainer.suitable_clusters().min(MAX_CATEGORIES), 0)?;
    Ok(trainer.write(Layout::COMPACT, writer, CATEGORIES_PREFIX).map(drop)?)
}

/// Writes the percentiles of every signal that `model` has.
pub fn learn_percentiles(model: &Store, held_out: &[Stretch], writer: &mut Writer) -> Result<()> {
    let texts = [0, 1].map(|half| sample(held_out, PERCENTILE_SENTENCES / 2, half)).concat();
    let (sentences, signals): (Vec<_>, _) = (texts.into_iter().map(Sentence::new).collect(), Signal::all_in(model));
    let examined = Examiner::new(model, &signals)?.examine(&sentences, &Settings::default(), false);
    for signal in signals {
        let values =
            sentences.iter().zip(&examined).map(|(sentence, (_, own))| (sentence.tokens.len(), own.values[&signal]));
        writer.add_json(&signal.percentiles_section(), &Percentiles::new(signal, values.collect()))?;
    }
    Ok(())
}
