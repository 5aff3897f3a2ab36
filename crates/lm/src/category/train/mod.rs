//! Training a model for each category.
//!
//! The engine estimates the general model and each category's own. That is done twice: on most of the text, to fit
//! the weights on the rest, and then on all of it.

mod tally;
mod weights;

use foldhash::HashMap;
use sentval_store::{Store, Writer};
use tally::Tally;
use weights::Weights;

use super::lists::{MAX_CATEGORIES, Mixture};
use super::reader::{add_evidence, normalize_logs};
use super::{Category, Header, Records, folded, pure_prefix, section};
use crate::vocabulary::Interner;
use crate::{END, Error, Layout, Model, Options, PREFIX, Result, SYMBOLS, Tokenizer, Trainer, WordId};

/// At most this share of the text, and this many words, are held out.
const HELD_OUT_SHARE: f64 = 0.1;
const HELD_OUT_WORDS: f64 = 80_000.0;
/// A longer document is held out, or clustered, in pieces of this many sentences.
const PIECE_SENTENCES: usize = 200;
const TYPICAL_WORDS: usize = 10;
/// Before any held-out sentence, a category's text is taken to suit its own model this often, with the weight of
/// that many sentences.
const OWN_AFFINITY: f64 = 0.8;
const AFFINITY_SENTENCES: f64 = 5.0;
const AFFINITY_ROUNDS: usize = 30;

/// What to estimate.
#[derive(Clone, Debug)]
pub struct CategoryOptions {
    /// The settings of the general model and of each category's.
    pub ngrams: Options,
    /// Also store each category's model of its own text alone, for the [pure](super::Mode::pure) modes.
    pub pure: bool,
    /// What the labels are taken from, which the model remembers.
    pub field: Option<String>,
}

impl Default for CategoryOptions {
    fn default() -> Self {
        Self { ngrams: Options::default(), pure: true, field: None }
    }
}

/// Takes documents with labels, or [clusters](Self::cluster) them, and then estimates a [`Categories`](super::Categories).
/// It holds the text in memory, at four bytes a word.
pub struct CategoryTrainer {
    options: CategoryOptions,
    pub(super) words: Interner,
    /// The sentences, each ended by `</s>`.
    text: Vec<WordId>,
    pub(super) pieces: Vec<Piece>,
    pub(super) names: Vec<String>,
    numbers: HashMap<String, usize>,
}

/// A document, or a part of a long one.
#[derive(Clone)]
pub(super) struct Piece {
    words: std::ops::Range<usize>,
    sentences: usize,
    pub category: Option<usize>,
}

fn sentences(text: &[WordId]) -> impl Iterator<Item = &[WordId]> {
    text.split_inclusive(|&word| word == END)
}

impl CategoryTrainer {
    /// Starts with no text.
    pub fn new(options: CategoryOptions) -> Result<Self> {
        Trainer::new(options.ngrams.clone())?;
        if options.ngrams.count_unknown || !options.ngrams.interpolate_unigrams {
            let problem = "categories share one vocabulary, so `<unk>` cannot be counted or given the unigrams' mass";
            return Err(Error::InvalidOption(problem.into()));
        }
        let (text, pieces, names, numbers) = Default::default();
        Ok(Self { options, words: Interner::new(), text, pieces, names, numbers })
    }

    /// Adds a document, which may be one sentence. Labels that differ only in letter case are one category. Text
    /// without a label must be [clustered](Self::cluster). After an error nothing of the document is held.
    pub fn add_document(
        &mut self,
        category: Option<&str>,
        sentences: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<[u8]>>>,
    ) -> Result<()> {
        let (first, mut text) = (self.pieces.len(), Vec::new());
        for sentence in sentences {
            for word in sentence {
                match self.words.intern(word.as_ref())? {
                    id if id as usize >= SYMBOLS.len() => text.push(id),
                    _ if self.options.ngrams.skip_symbols => {}
                    id => return Err(Error::ReservedWord(SYMBOLS[id as usize])),
                }
            }
            text.push(END);
        }
        let category = category.filter(|_| !text.is_empty()).map(|name| self.number(name)).transpose()?;
        for sentence in self::sentences(&text) {
            let start = self.text.len();
            self.text.extend_from_slice(sentence);
            self.pieces.push(Piece { words: start..self.text.len(), sentences: 1, category });
        }
        self.join_pieces(first);
        Ok(())
    }

    /// Makes one document of the pieces from `first` on, which have one category.
    fn join_pieces(&mut self, first: usize) {
        for piece in self.pieces.split_off(first) {
            match self.pieces[first..].last_mut() {
                Some(last) if last.sentences + piece.sentences <= PIECE_SENTENCES => {
                    (last.words.end, last.sentences) = (piece.words.end, last.sentences + piece.sentences);
                }
                _ => self.pieces.push(piece),
            }
        }
    }

    /// Adds a document with a sentence on each line, split by the options' tokenizer.
    pub fn add_text(&mut self, category: Option<&str>, text: impl AsRef<[u8]>) -> Result<()> {
        let lines = text.as_ref().split(|&byte| byte == b'\n');
        let sentences: Result<Vec<_>, _> = lines.map(|line| self.options.ngrams.tokenizer.words(line)).collect();
        self.add_document(category, sentences.map_err(|problem| Error::InvalidOption(problem.to_string()))?)
    }

    /// Adds each record of a file as a document; or, if it is plain text and `is_document`, all as one.
    pub fn add_records(&mut self, records: &Records, is_document: bool) -> Result<()> {
        let first = self.pieces.len();
        records.for_each(|record| {
            self.add_text(record.category, record.text).map_err(|error| records.located(record.line, error))
        })?;
        if is_document && records.is_plain() {
            self.join_pieces(first);
        }
        Ok(())
    }

    fn number(&mut self, name: &str) -> Result<usize> {
        let key = folded(name);
        if self.names.len() == MAX_CATEGORIES && !self.numbers.contains_key(&key) {
            return Err(Error::InvalidOption(format!("there are more than {MAX_CATEGORIES} categories, the limit")));
        }
        Ok(*self.numbers.entry(key).or_insert_with(|| {
            self.names.push(name.trim().into());
            self.names.len() - 1
        }))
    }

    /// Replaces the categories.
    pub(super) fn rename(&mut self, names: Vec<String>) {
        self.numbers = names.iter().map(|name| folded(name)).zip(0..).collect();
        self.names = names;
    }

    pub(super) fn text_of(&self, piece: &Piece) -> &[WordId] {
        &self.text[piece.words.clone()]
    }

    /// How many words the text has, with each `</s>`.
    pub fn tokens(&self) -> usize {
        self.text.len()
    }

    /// The categories so far, with their sizes and typical words.
    pub fn categories(&self) -> Vec<Category> {
        let everywhere = self.counts(self.pieces.iter());
        let describe = |(number, name): (usize, &String)| {
            let counts = self.counts(self.pieces.iter().filter(|piece| piece.category == Some(number)));
            let (tokens, sentences) = (counts.iter().sum::<u64>(), counts[END as usize]);
            let share = tokens as f64 / self.text.len() as f64;
            let weigh = |word: usize| {
                let (count, expected) = (counts[word] as f64, everywhere[word] as f64 * share);
                (count.cbrt() * ((count + 1.0) / (expected + 1.0)).ln(), word as WordId)
            };
            let mut ranked: Vec<_> =
                (SYMBOLS.len()..counts.len()).filter(|&word| counts[word] > 0).map(weigh).collect();
            ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
            let words = ranked.iter().take_while(|(weight, _)| *weight > 0.0);
            let words = words.map(|&(_, word)| String::from_utf8_lossy(self.words.word(word)).into_owned());
            let typical = words.filter(|word| word.chars().any(char::is_alphabetic)).take(TYPICAL_WORDS).collect();
            Category { name: name.clone(), sentences, words: tokens - sentences, typical }
        };
        self.names.iter().enumerate().map(describe).collect()
    }

    fn counts<'a>(&self, pieces: impl Iterator<Item = &'a Piece>) -> Vec<u64> {
        let mut counts = vec![0; self.words.len()];
        pieces.flat_map(|piece| self.text_of(piece)).for_each(|&word| counts[word as usize] += 1);
        counts
    }

    /// Estimates the models and adds them to a model file, in sections whose names start with `prefix` and a dot.
    /// [`Model::from_store`] reads the general one from the same prefix.
    pub fn write(&self, layout: Layout, writer: &mut Writer, prefix: &str) -> Result<Vec<Category>> {
        if self.pieces.is_empty() {
            return Err(Error::NoText);
        }
        if self.pieces.iter().any(|piece| piece.category.is_none()) {
            return Err(Error::InvalidOption("some text has no category; label it all, or cluster it".into()));
        }
        layout.numbering()?;
        let header = Header { field: self.options.field.clone(), categories: self.categories() };
        let sentences: u64 = header.categories.iter().map(|category| category.sentences).sum();
        let prior: Vec<f64> = header.categories.iter().map(|own| own.sentences as f64 / sentences as f64).collect();
        let (weights, affinities) = self.fit(&prior)?;

        let all: Vec<&Piece> = self.pieces.iter().collect();
        let (general, exact) = self.store(&all, self.options.ngrams.clone(), Some((layout, writer)), prefix)?;
        let keep = |category, pieces: &[&Piece], options| {
            let destination = self.options.pure.then_some((layout, &mut *writer));
            Ok(self.store(pieces, options, destination, &pure_prefix(prefix, category))?.1)
        };
        let mixture = self.tally(&all, general, &exact, keep)?.mixture(&weights)?;
        mixture.write(writer, prefix)?;
        let padded = |row: &Vec<f64>| -> Vec<f32> {
            (0..mixture.width()).map(|category| row.get(category).map_or(0.0, |&share| share as f32)).collect()
        };
        writer
            .add(&section(prefix, "priors"), &affinities.iter().chain([&prior]).flat_map(padded).collect::<Vec<_>>())?;
        writer.add_json(&section(prefix, "header"), &header)?;
        Ok(header.categories)
    }

    /// Estimates a model, and perhaps writes it. Returns it as it was written, and with exact values and counts.
    fn store(
        &self,
        pieces: &[&Piece],
        options: Options,
        destination: Option<(Layout, &mut Writer)>,
        prefix: &str,
    ) -> Result<(Model, Model)> {
        let estimate = |layout| -> Result<Store> {
            let (mut trainer, mut writer) = (Trainer::new(options.clone())?, Writer::in_memory());
            for sentence in pieces.iter().flat_map(|piece| sentences(self.text_of(piece))) {
                trainer.add_sentence(sentence[..sentence.len() - 1].iter().map(|&word| self.words.word(word)))?;
            }
            trainer.write(layout, &mut writer, prefix)?;
            Ok(Store::from_bytes(writer.finish()?)?)
        };
        let exact = estimate(Layout::Fast)?;
        let mut stored = exact.clone();
        if let Some((layout, writer)) = destination {
            stored = if layout == Layout::Fast { stored } else { estimate(layout)? };
            stored.sections().try_for_each(|(name, _)| writer.copy(&stored, name))?;
        }
        Ok((Model::from_store(&stored, prefix)?, Model::from_store(&exact, prefix)?))
    }

    /// Gathers each category's n-grams, which `estimate` makes a model of, at their places in `general`.
    fn tally(
        &self,
        pieces: &[&Piece],
        general: Model,
        exact: &Model,
        mut estimate: impl FnMut(usize, &[&Piece], Options) -> Result<Model>,
    ) -> Result<Tally> {
        let vocabulary_pad = self.options.ngrams.vocabulary_pad.max(general.vocabulary().len() as u64 - 1);
        let options = Options { vocabulary_pad, tokenizer: Tokenizer::Whitespace, ..self.options.ngrams.clone() };
        let ids = self.ids_in(&general);
        let mut builder = tally::Builder::new(general, exact, self.names.len())?;
        for category in 0..self.names.len() {
            let own: Vec<&Piece> = pieces.iter().copied().filter(|piece| piece.category == Some(category)).collect();
            if !own.is_empty() {
                let words = own.iter().flat_map(|piece| self.text_of(piece)).map(|&word| ids[word as usize]);
                builder.add(category, &estimate(category, &own, options.clone())?, words)?;
            }
        }
        Ok(builder.finish())
    }

    fn ids_in(&self, model: &Model) -> Vec<WordId> {
        (0..self.words.len() as WordId).map(|word| model.vocabulary().id(self.words.word(word))).collect()
    }

    /// The weights of the contexts, and for each category the weights at which its sentences start.
    fn fit(&self, prior: &[f64]) -> Result<(Weights, Vec<Vec<f64>>)> {
        // Steps of the golden ratio are evenly spread, and never fall in with categories that take turns.
        let share = HELD_OUT_SHARE.min(HELD_OUT_WORDS / self.text.len() as f64);
        let is_held_out = |number: usize| ((number + 1) as f64 * 0.618_033_988_749_895).fract() < share;
        let part = |wanted| -> Vec<&Piece> {
            self.pieces
                .iter()
                .enumerate()
                .filter(|&(number, _)| is_held_out(number) == wanted)
                .map(|(_, piece)| piece)
                .collect()
        };
        let (training, held_out) = (part(false), part(true));
        if held_out.is_empty() {
            return Ok((Weights::default(), affinities(prior, &[])));
        }
        let options = Options {
            fallback: self.options.ngrams.fallback.or(Options::default().fallback),
            ..self.options.ngrams.clone()
        };
        let fallback = options.fallback;
        let (general, exact) = self.store(&training, options, None, PREFIX)?;
        let estimate =
            |_, pieces: &[&Piece], options| Ok(self.store(pieces, Options { fallback, ..options }, None, PREFIX)?.1);
        let tally = self.tally(&training, general, &exact, estimate)?;
        let ids = self.ids_in(&exact);
        let mut examples: Vec<(usize, Vec<WordId>)> = Vec::new();
        for piece in held_out {
            let renumber = |sentence: &[WordId]| sentence.iter().map(|&word| ids[word as usize]).collect();
            examples.extend(sentences(self.text_of(piece)).map(|words| (piece.category.unwrap_or(0), renumber(words))));
        }
        let weights = Weights::fit(
            &examples.iter().flat_map(|(category, words)| tally.cases(*category, words)).collect::<Vec<_>>(),
        );
        let evidence = evidence(&exact, &tally.mixture(&weights)?, &examples, prior.len());
        Ok((weights, affinities(prior, &evidence)))
    }
}

/// Each sentence's category, and the likelihood of each category's model, up to a factor.
fn evidence(
    general: &Model,
    mixture: &Mixture,
    examples: &[(usize, Vec<WordId>)],
    count: usize,
) -> Vec<(usize, Vec<f64>)> {
    let weigh = |(category, words): &(usize, Vec<WordId>)| {
        let mut likelihoods = vec![0.0; count];
        add_evidence(general, mixture, words, &mut likelihoods);
        normalize_logs(&mut likelihoods);
        (*category, likelihoods)
    };
    examples.iter().map(weigh).collect()
}

/// For each category, how often each category's model is the one to write its sentences, by expectation maximisation.
fn affinities(prior: &[f64], evidence: &[(usize, Vec<f64>)]) -> Vec<Vec<f64>> {
    let fit = |own: usize| {
        let mut assumed: Vec<f64> = prior.iter().map(|share| (1.0 - OWN_AFFINITY) * share).collect();
        assumed[own] += OWN_AFFINITY;
        let sentences: Vec<_> = evidence.iter().filter(|(category, _)| *category == own).collect();
        let improve = |row: Vec<f64>, _| {
            let mut counts: Vec<f64> = assumed.iter().map(|share| share * AFFINITY_SENTENCES).collect();
            for (_, likelihoods) in &sentences {
                let joint = row.iter().zip(likelihoods).map(|(share, likelihood)| share * likelihood);
                let total: f64 = joint.clone().sum();
                counts.iter_mut().zip(joint).for_each(|(count, part)| *count += part / total);
            }
            counts.iter().map(|count| count / (sentences.len() as f64 + AFFINITY_SENTENCES)).collect()
        };
        (0..AFFINITY_ROUNDS).fold(assumed.clone(), improve)
    };
    (0..prior.len()).map(fit).collect()
}
