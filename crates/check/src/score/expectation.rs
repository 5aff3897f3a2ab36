//! Expected parse probability: what the best parse's log probability would be for a good sentence like this one.
//!
//! A parse's probability says little alone, since it falls with every word. It is compared with those of the
//! sentence's nearest neighbours in a parsed reference corpus, and so is that of each phrase.

use std::collections::BTreeMap;
use std::ops::Range;

use sentval_corpus::Tree;
use sentval_lm::{Batch, Model};
use sentval_parse::treebank::{Parser, Pcfg};
use sentval_store::Store;
use serde::{Deserialize, Serialize};

use super::analysis::Analysis;
use super::neighbours::{DIMENSIONS, Neighbours, Point};
use crate::Result;
use crate::reading::key_of;
use crate::tables::Strings;

pub const WORDS_PREFIX: &str = "expectation.words";
pub const FREQUENCIES_SECTION: &str = "expectation.frequencies";
pub const SENTENCES: &str = "expectation.sentences";
pub const PHRASES: &str = "expectation.phrases";
pub const TEXTS: &str = "expectation.texts";

/// The dimensions of a [`Point`]. Four are log10 probabilities of the words, and the last are counts of trigrams.
pub mod axis {
    pub const LENGTH: usize = 0;
    pub const HEIGHT: usize = 1;
    pub const NODES: usize = 2;
    pub const UNIGRAM: usize = 3;
    pub const BIGRAM: usize = 4;
    /// Each word with its tag, as one token.
    pub const TAGGED: usize = 5;
    /// Each word given its tag: the grammar's terminal rules.
    pub const TERMINAL: usize = 6;
    pub const TRIGRAMS: std::ops::Range<usize> = 7..super::DIMENSIONS;
}

/// A longer sentence is parsed in pieces of about equal length.
const MAX_TOKENS: usize = 80;

/// What the reference corpus says of tags and letters.
#[derive(Default, Serialize, Deserialize)]
pub struct Frequencies {
    /// Each tag's log10 probability.
    pub tags: BTreeMap<String, f32>,
    /// The character trigrams that tell most about a parse's probability.
    pub trigrams: Vec<String>,
}

/// The best parse of some words.
pub struct Parsed {
    pub tree: Tree,
    pub tags: Vec<String>,
    terminals: Vec<f32>,
    /// The whole first, and then each phrase of several words.
    pub phrases: Vec<Phrase>,
}

#[derive(Clone)]
pub struct Phrase {
    pub tokens: Range<usize>,
    pub log10: f32,
    height: usize,
    nodes: usize,
}

/// Turns parses into points.
pub struct Surveyor {
    pub words: Model,
    pub frequencies: Frequencies,
}

pub struct Expectation {
    parser: Parser,
    surveyor: Surveyor,
    sentences: Neighbours,
    phrases: Neighbours,
    texts: Option<Strings>,
}

/// A sentence's best parse beside what was expected of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ParseGap {
    /// The log10 probability of the best parse.
    pub actual: f32,
    /// The same for a good sentence like this one.
    pub expected: f32,
    /// The parse in brackets; a very long sentence has several trees.
    pub tree: String,
    /// The phrase that falls furthest short of its own expectation, if any does.
    pub weakest: Option<WeakPhrase>,
    /// The nearest sentences of the reference corpus, nearest first.
    pub neighbours: Vec<Neighbour>,
}

/// A phrase that is less likely than others like it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WeakPhrase {
    /// Its bytes in the sentence.
    #[serde(skip)]
    pub span: Range<usize>,
    /// Its words.
    pub text: String,
    /// Its log10 probability less the expected one.
    pub gap: f32,
}

/// A sentence of the reference corpus.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Neighbour {
    /// The sentence, if the model was trained to keep examples.
    pub text: Option<String>,
    /// How far it is, in the units of a log10 probability.
    pub distance: f32,
    /// The log10 probability of its best parse.
    pub log10: f32,
}

impl Parsed {
    /// There must be a word.
    pub fn new(pcfg: &Pcfg, words: &[&str]) -> Self {
        let analysis = pcfg.analyse(words);
        // Each phrase comes after those within it, which are then on top of the stack.
        let mut stack: Vec<Phrase> = Vec::new();
        let mut measure = |tokens: Range<usize>, log10: f64| {
            let children = stack.split_off(stack.partition_point(|child| child.tokens.start < tokens.start));
            let height = 1 + children.iter().map(|child| child.height).max().unwrap_or(0);
            let nodes = 1 + children.iter().map(|child| child.nodes).sum::<usize>();
            stack.push_mut(Phrase { tokens, log10: log10 as f32, height, nodes }).clone()
        };
        let mut phrases: Vec<Phrase> =
            analysis.phrases.iter().map(|own| measure(own.words.clone(), own.log10)).collect();
        phrases.retain(|phrase| (2..words.len()).contains(&phrase.tokens.len()));
        phrases.insert(0, measure(0..words.len(), analysis.log10));
        let (tags, terminals) = analysis.words.iter().map(|word| (word.tag.to_owned(), word.log10 as f32)).unzip();
        Self { tree: analysis.tree, tags, terminals, phrases }
    }
}

impl Surveyor {
    /// A point for each of the phrases of `words`. Only the whole has the counts of trigrams.
    pub fn points(&self, words: &[&str], parsed: &Parsed) -> Vec<Point> {
        let (keys, mut batch) = (words.iter().map(|word| key_of(word)).collect::<Vec<_>>(), Batch::default());
        batch.push_sentence(keys.iter().map(|key| self.words.vocabulary().id(key)));
        self.words.score_batch_by_order(&mut batch);
        let of_word = |((by_order, tag), &terminal): ((&[f32], &String), &f32)| {
            let of_tag = self.frequencies.tags.get(tag).copied().unwrap_or(-6.0);
            [by_order[0], by_order[by_order.len() - 1], of_tag + terminal, terminal]
        };
        let of_words: Vec<_> = batch.log10_by_order(0).zip(&parsed.tags).zip(&parsed.terminals).map(of_word).collect();
        let point = |phrase: &Phrase| {
            let mut point = [0.0; DIMENSIONS];
            point[..axis::UNIGRAM]
                .copy_from_slice(&[phrase.tokens.len(), phrase.height, phrase.nodes].map(|n| n as f32));
            for word in &of_words[phrase.tokens.clone()] {
                point[axis::UNIGRAM..].iter_mut().zip(word).for_each(|(sum, log10)| *sum += log10);
            }
            point
        };
        let mut points: Vec<Point> = parsed.phrases.iter().map(point).collect();
        let letters = letters(words);
        for (count, trigram) in points[0][axis::TRIGRAMS].iter_mut().zip(&self.frequencies.trigrams) {
            *count = letters.matches(trigram).count() as f32;
        }
        points
    }
}

/// The text in which trigrams are counted.
pub fn letters(words: &[&str]) -> String {
    format!(" {} ", words.join(" "))
}

impl Expectation {
    pub fn is_in(store: &Store) -> bool {
        store.contains(FREQUENCIES_SECTION)
    }

    pub fn read(store: &Store) -> Result<Self> {
        let (words, frequencies) = (Model::from_store(store, WORDS_PREFIX)?, store.json(FREQUENCIES_SECTION)?);
        let parser = Some(Parser::load(store)?).filter(|parser| parser.pcfg().is_some());
        Ok(Self {
            parser: parser.ok_or_else(|| store.corrupt(FREQUENCIES_SECTION, "needs a parser with a PCFG"))?,
            surveyor: Surveyor { words, frequencies },
            sentences: Neighbours::read(store, SENTENCES)?,
            phrases: Neighbours::read(store, PHRASES)?,
            texts: Strings::is_in(store, TEXTS).then(|| Strings::read(store, TEXTS)).transpose()?,
        })
    }

    /// Only with `locate` is the weakest phrase looked for.
    pub fn gap(&self, analysis: &Analysis<'_>, locate: bool) -> ParseGap {
        let (mut whole, mut least) = (ParseGap::default(), 0.0);
        let size = analysis.words.len().div_ceil(analysis.words.len().div_ceil(MAX_TOKENS).max(1)).max(1);
        for (words, first) in analysis.words.chunks(size).zip((0..).step_by(size)) {
            let parsed = Parsed::new(self.parser.pcfg().expect("this was checked"), words);
            let points = self.surveyor.points(words, &parsed);
            let nearest = self.sentences.nearest(&points[0]);
            whole.actual += parsed.phrases[0].log10;
            whole.expected += self.sentences.expected(&points[0], &nearest);
            if !locate {
                continue;
            }
            whole.tree += &format!("{}{}", if first > 0 { " " } else { "" }, parsed.tree);
            whole.neighbours = Vec::from_iter(nearest.iter().map(|&(distance, example)| Neighbour {
                text: self.texts.as_ref().map(|texts| texts.get(example.number).into()),
                distance,
                log10: example.value,
            }));
            for (phrase, point) in parsed.phrases.iter().zip(&points).skip(1) {
                let gap = phrase.log10 - self.phrases.expected(point, &self.phrases.nearest(point));
                // An error lowers every phrase that holds it, and the smallest of them shows it best.
                let shortfall = gap / phrase.tokens.len() as f32;
                if shortfall < least {
                    let tokens = first + phrase.tokens.start..first + phrase.tokens.end;
                    let (span, text) = (analysis.bytes(tokens.clone()), analysis.text(tokens).into());
                    (least, whole.weakest) = (shortfall, Some(WeakPhrase { span, text, gap }));
                }
            }
        }
        whole
    }
}
