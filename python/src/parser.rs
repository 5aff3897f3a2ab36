//! Parsers that learn from a treebank.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use pyo3::prelude::*;
use sentval_corpus::Sentence;
use sentval_parse::treebank::{Parses, Search};

use crate::sentences::{Annotated, Columns, each_in_texts, each_of};
use crate::texts::Texts;
use crate::tree::Tree;
use crate::work;

const MAX_PARSES: usize = 1000;

/// The best trees with their log10 probabilities, that of the sentence, and whether its tree is a fall-back.
type ParsesRow = (Vec<(Tree, f64)>, Option<f64>, bool);

#[pyclass(frozen, module = "sentval._native")]
pub struct Parser(sentval_parse::treebank::Parser);

#[pymethods]
impl Parser {
    #[new]
    fn new(py: Python<'_>, model: PathBuf) -> PyResult<Self> {
        work::run(py, |_| Ok(Self(sentval_parse::treebank::Parser::load(&sentval::open_model(&model)?)?)))
    }

    fn parse(&self, py: Python<'_>, texts: &Texts, count: usize) -> PyResult<Vec<Option<Annotated<ParsesRow>>>> {
        each_in_texts(py, texts, |text| self.0.sentences(text), |sentence| self.fill(sentence, count))
    }

    fn parse_words(&self, py: Python<'_>, sentences: Vec<Columns>, count: usize) -> PyResult<Annotated<ParsesRow>> {
        each_of(py, &sentences, |sentence| self.fill(sentence, count))
    }
}

impl Parser {
    fn fill(&self, sentence: &mut Sentence, count: usize) -> anyhow::Result<ParsesRow> {
        ensure!((1..=MAX_PARSES).contains(&count), "the count is from 1 to {MAX_PARSES}");
        let Parses { best, log10, is_fallback, .. } =
            self.0.parse(sentence.words(), &Search { count, ..Search::default() });
        best.first().context("a sentence without words has no parse")?.fill(sentence);
        let trees = best.iter().map(|parse| Ok((Tree(parse.tree()?.into_owned()), parse.log10)));
        Ok((trees.collect::<anyhow::Result<_>>()?, log10, is_fallback))
    }
}
