//! The one type that stands for a parser of any method.

use sentval_corpus::{Cut, Problem, Sentence, Source};
use sentval_store::{Store, Writer};
use sentval_tag::{Grouper, WordClasses};
use serde::{Deserialize, Serialize};

use super::headed::with_dependencies;
use super::hyphens::Hyphens;
use super::lexicalized::Lexicalized;
use super::{Error, Parses, Pcfg, PcfgOptions, Search};
use crate::dependency::{DependencyParser, MAX_TRAINING_WORDS};

const SECTION: &str = "parse";

/// A sort of parser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// A probabilistic context-free grammar.
    #[default]
    Pcfg,
    /// A generative head-driven model, which searches what a PCFG leaves.
    Lexicalized,
    /// A discriminative parser of dependencies, which may cross. It reads phrases through the head rules.
    Dependency,
}

impl Method {
    /// Training leaves out a sentence with more words.
    pub fn max_training_words(self) -> usize {
        if self == Self::Dependency { MAX_TRAINING_WORDS } else { usize::MAX }
    }
}

/// What to train.
#[derive(Clone, Debug, Default)]
pub struct Training {
    /// The sort of parser.
    pub method: Method,
    /// The settings of a PCFG, which a lexicalized parser has too.
    pub pcfg: PcfgOptions,
    /// Word classes, which tell much about the words that a treebank lacks.
    pub classes: Option<WordClasses>,
}

#[derive(Serialize, Deserialize)]
struct Description {
    method: Method,
    hyphens: Hyphens,
    uses_classes: bool,
}

enum Model {
    Pcfg(Box<Pcfg>),
    Lexicalized(Box<Lexicalized>),
    Dependency(Box<DependencyParser>),
}

/// A parser that has learned from a treebank. It is immutable, so threads share it.
pub struct Parser {
    description: Description,
    classes: Option<WordClasses>,
    grouper: Option<Grouper>,
    model: Model,
}

impl Parser {
    /// Trains on sentences with trees in brackets or with dependencies.
    pub fn train(sentences: &[Sentence], training: &Training) -> Result<Self, Error> {
        let (method, classes) = (training.method, training.classes.as_ref());
        let model = match method {
            Method::Pcfg => Model::Pcfg(Pcfg::train(sentences, &training.pcfg, classes)?.into()),
            Method::Lexicalized => Model::Lexicalized(Lexicalized::train(sentences, &training.pcfg, classes)?.into()),
            Method::Dependency => {
                let sentences = with_dependencies(sentences, &training.pcfg.heads)?;
                Model::Dependency(DependencyParser::train(&sentences, classes)?.into())
            }
        };
        let description = Description { method, hyphens: Hyphens::of(sentences), uses_classes: classes.is_some() };
        Ok(Self { description, classes: classes.cloned(), grouper: Grouper::train(sentences)?, model })
    }

    /// Whether a model has a parser.
    pub fn is_in(store: &Store) -> bool {
        store.contains(SECTION)
    }

    /// Reads a model's parser in place.
    pub fn load(store: &Store) -> Result<Self, Error> {
        if !Self::is_in(store) {
            return Err(Error::NoParser(store.name().into()));
        }
        let description: Description = store.json(SECTION)?;
        let classes = description.uses_classes.then(|| WordClasses::load(store)).transpose()?;
        let model = match description.method {
            Method::Pcfg => Model::Pcfg(Pcfg::load(store, classes.as_ref())?.into()),
            Method::Lexicalized => Model::Lexicalized(Lexicalized::load(store, classes.as_ref())?.into()),
            Method::Dependency => Model::Dependency(DependencyParser::load(store, classes.as_ref())?.into()),
        };
        Ok(Self { description, classes, grouper: Grouper::load(store)?, model })
    }

    /// Writes the parser and its word classes.
    pub fn save(&self, writer: &mut Writer) -> Result<(), Error> {
        self.classes.as_ref().map(|classes| classes.save(writer)).transpose()?;
        self.save_without_classes(writer)
    }

    /// Writes the sections `parse…` and `grouper…`, for a model that has the word classes in another part.
    pub fn save_without_classes(&self, writer: &mut Writer) -> Result<(), Error> {
        writer.add_json(SECTION, &self.description)?;
        self.grouper.iter().try_for_each(|grouper| grouper.save(writer))?;
        match &self.model {
            Model::Pcfg(pcfg) => pcfg.save(writer),
            Model::Lexicalized(model) => model.save(writer),
            Model::Dependency(model) => model.save(writer),
        }
    }

    /// The PCFG that it is or that it prunes with.
    pub fn pcfg(&self) -> Option<&Pcfg> {
        match &self.model {
            Model::Pcfg(pcfg) => Some(pcfg),
            Model::Lexicalized(model) => Some(&model.pcfg),
            Model::Dependency(_) => None,
        }
    }

    /// Whether it learned from dependencies rather than from phrases.
    pub fn has_dependencies(&self) -> bool {
        self.pcfg().is_none_or(|pcfg| pcfg.notation.marks_heads)
    }

    /// The sentences of raw text, in the treebank's tokens.
    pub fn sentences(&self, text: &str) -> Vec<Sentence> {
        Cut::Sentences.apply(text).into_iter().map(|sentence| self.retokenized(sentence)).collect()
    }

    /// A sentence that was cut from raw text, in the treebank's tokens. Any other is returned as it is.
    pub fn retokenized(&self, sentence: Sentence) -> Sentence {
        self.grouped(self.with_joined_hyphens(sentence))
    }

    /// Whether the treebank's words were groups, as in AnnCorra.
    pub fn has_groups(&self) -> bool {
        self.grouper.is_some()
    }

    /// A sentence that was cut from raw text, in word groups if the treebank has them.
    pub fn grouped(&self, sentence: Sentence) -> Sentence {
        match &self.grouper {
            Some(grouper) if sentence.source.is_some() => grouper.group(sentence),
            _ => sentence,
        }
    }

    fn with_joined_hyphens(&self, sentence: Sentence) -> Sentence {
        let Some(source) = &sentence.source else { return sentence };
        let tokens = self.description.hyphens.tokens(source);
        if tokens.len() == sentence.len() {
            return sentence;
        }
        let mut joined = Sentence::new(tokens.iter().map(|token| &source.text[token.clone()]));
        (joined.source, joined.line) = (Some(Source { tokens, ..source.clone() }), sentence.line);
        joined
    }

    /// The best parses of some words. Every sentence with a word gets one.
    pub fn parse(&self, words: &[impl AsRef<str>], search: &Search) -> Parses {
        let Some(known) = self.grouper.as_ref().and_then(|grouper| grouper.transliterated(words)) else {
            return self.parse_as_written(words, search);
        };
        let mut parses = self.parse_as_written(&known, search);
        for parse in &mut parses.best {
            parse.sentence.set_words(words.iter().map(|word| word.as_ref().into()).collect());
        }
        parses
    }

    fn parse_as_written(&self, words: &[impl AsRef<str>], search: &Search) -> Parses {
        let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        match &self.model {
            Model::Pcfg(pcfg) => pcfg.parse(&words, search),
            Model::Lexicalized(model) => model.parse(&words, search),
            Model::Dependency(model) => model.parse(&words, search),
        }
    }

    /// Gives a sentence the tree, tags, heads and relations of its best parse.
    pub fn annotate(&self, sentence: &mut Sentence) {
        if let Some(best) = self.parse(sentence.words(), &Search::default()).best.first() {
            best.fill(sentence);
        }
    }

    /// The log10 probability of a sentence's own tree or dependencies, as in [`Parse::log10`](super::Parse::log10).
    /// It is minus infinity if the model cannot make that tree.
    pub fn log10_of(&self, sentence: &Sentence) -> Result<f64, Problem> {
        match &self.model {
            Model::Pcfg(pcfg) => pcfg.log10_of(sentence),
            Model::Lexicalized(model) => model.log10_of(sentence),
            Model::Dependency(model) => model.log10_of(sentence),
        }
    }
}
