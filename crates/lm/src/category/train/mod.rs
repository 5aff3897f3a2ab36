//! Training a model for each category: first, gathering their text.

mod estimate;
mod fit;
mod tally;
mod weights;

use foldhash::HashMap;

use super::lists::MAX_CATEGORIES;
use super::{Category, folded};
use crate::vocabulary::Interner;
use crate::{Corpus, END, Error, Options, Result, SYMBOLS, Trainer, WordId};

const BLOCK_BYTES: usize = 64 << 10;
/// A longer document is held out, or clustered, in pieces of this many sentences.
const PIECE_SENTENCES: usize = 200;
const TYPICAL_WORDS: usize = 10;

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
        self.add_document(category, sentences.map_err(|problem| Error::Text(problem.into()))?)
    }

    /// Adds each record of a text as a document; or, if it is plain lines and `is_document`, all as one.
    pub fn add_corpus(&mut self, corpus: &Corpus, is_document: bool) -> Result<()> {
        let (first, mut are_lines) = (self.pieces.len(), true);
        corpus.for_each_block(BLOCK_BYTES, |records, block| {
            are_lines = records.are_lines();
            block.iter().try_for_each(|record| {
                // Plain lines need not be UTF-8.
                let content = (!are_lines).then(|| records.read(record)).transpose()?;
                let text = content.as_ref().map_or(&*record.bytes, |content| content.text.as_bytes());
                let label = content.as_ref().and_then(|content| content.label.as_deref());
                self.add_text(label.or(corpus.category.as_deref()), text.strip_suffix(b"\n").unwrap_or(text))
                    .map_err(|error| corpus.located(record.line, error))
            })
        })?;
        if is_document && are_lines {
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
}
