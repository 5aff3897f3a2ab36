//! What is asked of a parser, and what it answers.

use std::borrow::Cow;

use sentval_corpus::{BLANK, Problem, Sentence, Tree, column};
use sentval_tag::Decoding;

/// The column of CoNLL-U with the enhanced dependencies.
const ENHANCED: &str = "deps";

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// How many parses to find. Several are always the likeliest, in order of probability.
    pub count: usize,
    /// Whether a single parse is the likeliest as a whole, or the one whose parts are surest.
    pub decoding: Decoding,
    /// Parts of a parse with a lower posterior are pruned; 0 prunes nothing.
    pub beam: f32,
}

impl Search {
    /// The default beam.
    pub const BEAM: f32 = 2e-4;
}

impl Default for Search {
    fn default() -> Self {
        Self { count: 1, decoding: Decoding::Marginals, beam: Self::BEAM }
    }
}

/// One parse of a sentence.
#[derive(Clone, Debug)]
pub struct Parse {
    /// The words with their tags, heads and relations, and their tree if the parser has phrases.
    pub sentence: Sentence,
    /// The log10 probability of the tree together with the words; from a dependency parser, given the words.
    pub log10: f64,
}

impl Parse {
    /// Its tree in brackets. Only dependencies can fail to become one, by having too many words.
    pub fn tree(&self) -> Result<Cow<'_, Tree>, Problem> {
        self.sentence.bracketed()
    }

    /// Gives its columns and its tree to a sentence with the same words. That keeps its other columns, but loses any
    /// enhanced dependencies and their empty nodes, which describe the old tree.
    pub fn fill(&self, sentence: &mut Sentence) {
        for own in self.sentence.columns().iter().filter(|own| own.name != column::FORM) {
            sentence.set(&own.name, &own.values);
        }
        if sentence.column(ENHANCED).is_some_and(|arcs| arcs.iter().any(|arc| arc != BLANK)) {
            sentence.set(ENHANCED, std::iter::repeat_n(BLANK, sentence.len()));
        }
        let is_empty_node = |row: &str| row.trim_start_matches(|digit: char| digit.is_ascii_digit()).starts_with('.');
        sentence.extra_rows.retain(|row| !is_empty_node(&row.text));
        sentence.tree.clone_from(&self.sentence.tree);
    }
}

/// A parser's answer for one sentence.
#[derive(Clone, Debug, Default)]
pub struct Parses {
    /// The best first. There is at least one, unless there are no words.
    pub best: Vec<Parse>,
    /// The log10 probability of the words, summed over the parses that survive pruning, if the model is generative.
    pub log10: Option<f64>,
    /// Whether the sentence is too long or has no parse, so that its one tree was put together from pieces.
    pub is_fallback: bool,
    /// How unsure the parser is, for each word, from 0 up: the entropy of its parses, in bits.
    pub uncertainty: f64,
}
