//! One self-contained HTML page that compares the models on a text. It has no scripts, and all text is escaped.
//!
//! A [`Report`] takes any number of sentences in constant memory. Its counts are of all of them, and its plots of an
//! even sample.

mod curves;
mod page;
mod plots;
mod tally;

use std::collections::BTreeMap;
use std::ops::Range;

use tally::Tally;

/// How many sentences are kept for the plots; their medians are of all these, and their points are the first few.
const SAMPLED: usize = 5000;
/// The most points that a plot has.
pub const MAX_POINTS: usize = 600;
/// How many of the worst sentences are listed.
pub const WORST: usize = 30;
/// A point shows this many characters of its sentence, and the list of the worst that many.
const POINT_CHARACTERS: usize = 200;
const LISTED_CHARACTERS: usize = 600;

/// A model that scores sentences.
#[derive(Clone, Debug)]
pub struct Model {
    /// A word or two.
    pub name: String,
    /// What its values are, for an axis.
    pub unit: String,
    /// A sentence on what it measures.
    pub description: String,
    /// Whether its values are log10 probabilities of the words, which can be set against each other.
    pub is_language_model: bool,
}

/// What one model makes of a sentence.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    /// Higher is better.
    pub value: f64,
    /// Its place among good sentences of like length, from 0 to 100.
    pub percentile: f64,
    /// The value that few of those fall below.
    pub threshold: f64,
}

/// The log10 probability of a sentence's best parse.
#[derive(Clone, Copy, Debug)]
pub struct Parse {
    /// As it is.
    pub actual: f64,
    /// As it would be for a good sentence like this one.
    pub expected: f64,
}

/// An error that the checker found.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its bytes in the sentence.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
}

/// A sentence with its scores.
#[derive(Clone, Debug)]
pub struct Scored {
    /// The sentence.
    pub text: String,
    /// How many words and marks it has.
    pub tokens: usize,
    /// The checker's probability that it is right.
    pub probability: f64,
    /// The checker's findings, in order.
    pub findings: Vec<Finding>,
    /// One for each of the report's models.
    pub measures: Vec<Measure>,
    /// If there is a parser.
    pub parse: Option<Parse>,
}

/// A sentence of the text.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its line in the file.
    pub line: u64,
    /// The sentence as it was written.
    pub original: Scored,
    /// Whether it has no error, if the text says.
    pub is_right: Option<bool>,
    /// The sentence with its errors mended.
    pub correction: Option<Scored>,
}

/// Gathers sentences, and then writes the page.
pub struct Report {
    title: String,
    models: Vec<Model>,
    tally: Tally,
    /// By a hash of their number, so that any first few are an even sample too.
    sample: BTreeMap<u64, Entry>,
    /// Worst first.
    worst: Vec<Entry>,
}

impl Scored {
    /// How many of the pieces between spaces have a letter or a digit.
    fn words(&self) -> usize {
        self.text.split_whitespace().filter(|word| word.chars().any(char::is_alphanumeric)).count()
    }

    fn clip(&mut self, characters: usize) {
        let end = self.text.char_indices().nth(characters).map_or(self.text.len(), |(end, _)| end);
        self.findings.retain(|finding| finding.span.end <= end);
        if end < self.text.len() {
            self.text = format!("{}…", &self.text[..end]);
        }
    }
}

impl Entry {
    fn clipped(mut self, characters: usize) -> Self {
        self.correction.iter_mut().chain([&mut self.original]).for_each(|scored| scored.clip(characters));
        self
    }
}

/// A bijection that scatters neighbours: the finaliser of SplitMix64.
fn scattered(number: u64) -> u64 {
    let mixed = (number ^ number >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ mixed >> 31
}

impl Report {
    /// A report with no sentences.
    pub fn new(title: &str, models: Vec<Model>) -> Self {
        Self {
            title: title.into(),
            tally: Tally::new(models.len()),
            models,
            sample: BTreeMap::new(),
            worst: Vec::new(),
        }
    }

    /// How many sentences have been added.
    pub fn sentences(&self) -> u64 {
        self.tally.sentences
    }

    /// Adds a sentence.
    ///
    /// # Panics
    /// If it or its correction lacks a measure for one of the models.
    pub fn add(&mut self, entry: Entry) {
        self.tally.add(&entry);
        let place = self.worst.partition_point(|other| other.original.probability <= entry.original.probability);
        if place < WORST {
            self.worst.insert(place, entry.clone().clipped(LISTED_CHARACTERS));
            self.worst.truncate(WORST);
        }
        self.sample.insert(scattered(self.tally.sentences), entry.clipped(POINT_CHARACTERS));
        if self.sample.len() > SAMPLED {
            self.sample.pop_last();
        }
    }

    /// The page.
    pub fn html(&self) -> String {
        page::html(self)
    }
}
