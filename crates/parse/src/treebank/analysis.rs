//! A sentence's likeliest tree with the probability of each of its parts.

use std::ops::Range;

use sentval_corpus::Tree;
use sentval_tag::Decoding;

use super::Search;
use super::pcfg::{Pcfg, joined};
use super::symbols::Kind;

/// One grammar gains little from a wider beam.
const BEAM: f32 = 5e-4;

/// The likeliest tree of a sentence, taken apart. A fall-back's probabilities are the products of its pieces'.
#[derive(Clone, Debug)]
pub struct Analysis<'a> {
    /// The tree.
    pub tree: Tree,
    /// The log10 probability of the tree together with the words.
    pub log10: f64,
    /// The log10 probability of the words, summed over the trees that survive pruning.
    pub sentence_log10: f64,
    /// Whether the sentence is too long or has no parse, so that its tree was put together from pieces.
    pub is_fallback: bool,
    /// One for each word.
    pub words: Vec<Word<'a>>,
    /// The phrases, each after those within it, without the outer bracket.
    pub phrases: Vec<Phrase<'a>>,
}

/// A word of an [`Analysis`].
#[derive(Clone, Debug)]
pub struct Word<'a> {
    /// Its tag.
    pub tag: &'a str,
    /// The log10 probability of the word, given its tag. An unknown word's is about that of a word seen once.
    pub log10: f64,
    /// Whether the treebank had it.
    pub is_known: bool,
}

/// A phrase of an [`Analysis`].
#[derive(Clone, Debug)]
pub struct Phrase<'a> {
    /// Its label.
    pub label: &'a str,
    /// Its words.
    pub words: Range<usize>,
    /// The log10 probability of its subtree with its words, given its label.
    pub log10: f64,
}

impl Pcfg {
    /// Parses with the first grammar alone, which is quicker than a vote and is the one that gives probabilities.
    pub fn analyse(&self, words: &[&str]) -> Analysis<'_> {
        let search = Search { decoding: Decoding::Path, beam: BEAM, ..Search::default() };
        let (tokens, states) = (self.tokens(words, search.beam), &self.grammars[0]);
        let (mut log10, mut sentence_log10, mut is_fallback) = (0.0, 0.0, words.is_empty());
        let (mut trees, mut tagged, mut phrases) = (Vec::new(), Vec::new(), Vec::new());
        self.for_each_piece(&tokens, search.beam, |piece| {
            let weighed = self.weigh(&piece.forest);
            let derivation =
                piece.forest.derivation(&piece.forest.cheapest(&weighed.costs(&piece.forest, search.decoding)));
            let inside = states.inside(&derivation);
            let first_word = tagged.len();
            for number in derivation.upwards() {
                let node = derivation.nodes[number];
                let (label, words) = (
                    self.symbols.label_of(node.symbol),
                    piece.offset + node.start as usize..piece.offset + node.end as usize,
                );
                match self.symbols.all[usize::from(node.symbol)].kind {
                    Kind::Tag => {
                        let token = &tokens[words.start];
                        let probability = token.reading(node.symbol).map_or(0.0, |reading| reading.probability);
                        tagged.push((
                            words.start,
                            Word { tag: label, log10: f64::from(probability).log10(), is_known: token.count > 0.0 },
                        ));
                    }
                    Kind::Phrase => {
                        phrases.push(Phrase { label, words, log10: states.log10(&derivation, &inside, number) })
                    }
                    _ => {}
                }
            }
            tagged[first_word..].sort_by_key(|&(place, _)| place);
            log10 += states.log10(&derivation, &inside, derivation.root()) + piece.log10_prior;
            sentence_log10 += weighed.log10 + piece.log10_prior;
            is_fallback |= !piece.is_whole;
            trees.push(self.symbols.tree(&derivation));
        });
        let root = if is_fallback { joined(trees) } else { trees.remove(0) };
        let (tree, words) = (self.notation.write(&root, words), tagged.into_iter().map(|(_, word)| word).collect());
        Analysis { tree, log10, sentence_log10, is_fallback, words, phrases }
    }
}
