//! Hand-written grammars.

use std::path::PathBuf;

use pyo3::prelude::*;
use sentval_parse::grammar::{Count, Error, Kind, Labels, ReadOptions, Rejection, Sentence, Splitting, limits};
use sentval_text::Input;

use crate::texts::Texts;
use crate::tree::Tree;
use crate::work::{self, Interruption};

/// The tree, the log10 probability and the bindings.
type ParseRow = (Tree, Option<f64>, Vec<(String, String)>);
/// The position, whether its word is unknown, the words and categories expected, whether the sentence could end, and
/// the categories that clash.
type RejectionRow = (usize, bool, Vec<String>, Vec<String>, bool, Vec<(String, String)>);
/// The words, the number of parses in hexadecimal if it is finite, the log10 probability, the best parses, and why
/// there are none.
type ParsesRow = (Vec<String>, Option<String>, Option<f64>, Vec<ParseRow>, Option<RejectionRow>);

#[pyclass(frozen, module = "sentval._native")]
pub struct Grammar {
    grammar: sentval_parse::grammar::Grammar,
    splitting: Splitting,
}

#[pymethods]
impl Grammar {
    /// `source` is the rules, or the path of their file.
    #[new]
    fn new(
        source: &Bound<'_, PyAny>,
        lexicons: Vec<PathBuf>,
        start: Option<String>,
        letters: bool,
        exact: bool,
    ) -> PyResult<Self> {
        let input = match source.cast::<pyo3::types::PyString>() {
            Ok(rules) => Input::memory("<grammar>", rules.to_str()?),
            Err(_) => Input::new(source.extract::<PathBuf>()?),
        };
        let options = ReadOptions { lexicons: lexicons.iter().map(Input::new).collect(), start };
        let grammar = work::here(source.py(), || Ok(sentval_parse::grammar::Grammar::read(&input, &options)?))?;
        Ok(Self { grammar, splitting: Splitting { letters, exact } })
    }

    fn text(&self) -> String {
        self.grammar.to_string()
    }

    fn kind(&self) -> &str {
        match self.grammar.kind() {
            Kind::Regular => "regular",
            Kind::ContextFree => "context-free",
            Kind::DefiniteClause => "definite clause",
        }
    }

    fn rules(&self) -> Vec<(String, f64)> {
        self.grammar.rules().collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.grammar.warnings().iter().map(ToString::to_string).collect()
    }

    fn accepts(&self, py: Python<'_>, texts: &Texts) -> PyResult<Vec<Option<bool>>> {
        texts.map(py, |text| Ok(self.grammar.accepts(&self.grammar.sentence(text, self.splitting))?))
    }

    fn accepts_words(&self, py: Python<'_>, words: Vec<String>) -> PyResult<bool> {
        work::here(py, || Ok(self.grammar.accepts(&self.sentence_of(&words))?))
    }

    fn parse(&self, py: Python<'_>, texts: &Texts, limit: usize) -> PyResult<Vec<Option<ParsesRow>>> {
        texts.map(py, |text| self.parses(&self.grammar.sentence(text, self.splitting), limit))
    }

    fn parse_words(&self, py: Python<'_>, words: Vec<String>, limit: usize) -> PyResult<ParsesRow> {
        work::here(py, || self.parses(&self.sentence_of(&words), limit))
    }

    /// Without a seed, every sentence in order.
    fn sentences(&self, py: Python<'_>, max_words: usize, count: usize, seed: Option<u64>) -> PyResult<Vec<String>> {
        work::run(py, |interruption| {
            anyhow::ensure!(max_words <= limits::WORDS, "max_words is at most {}", limits::WORDS);
            match seed {
                Some(seed) => joined(self.grammar.random_sentences(seed, max_words).take(count), interruption),
                None => joined(self.grammar.sentences(max_words).take(count), interruption),
            }
        })
    }
}

fn joined<'a>(
    sentences: impl Iterator<Item = Result<Vec<&'a str>, Error>>,
    interruption: &Interruption,
) -> anyhow::Result<Vec<String>> {
    sentences.map(|words| interruption.check().and_then(|()| Ok(words?.join(" ")))).collect()
}

impl Grammar {
    fn sentence_of(&self, words: &[String]) -> Sentence {
        self.grammar.sentence_of(words.iter().map(String::as_str))
    }

    fn parses(&self, sentence: &Sentence, limit: usize) -> anyhow::Result<ParsesRow> {
        let (grammar, parses) = (&self.grammar, self.grammar.parse(sentence)?);
        let mut best = Vec::new();
        for parse in parses.iter().take(limit) {
            let row = parse.and_then(|parse| {
                let log10 = grammar.has_probabilities().then(|| parse.log10_probability()).transpose()?;
                Ok((Tree(parse.tree(Labels::Full)?), log10, parse.bindings()?))
            });
            match row {
                // Of infinitely many parses, nearly all are too large, so the list ends at the first.
                Err(Error::Limit { .. }) if !best.is_empty() => break,
                row => best.push(row?),
            }
        }
        let count = match parses.count()? {
            Count::Finite(count) => Some(format!("{count:x}")),
            Count::Infinite => None,
        };
        let log10 = grammar.has_probabilities().then(|| parses.log10_probability()).transpose()?;
        let rejection = if parses.is_empty() { grammar.explain(sentence)?.map(rejection) } else { None };
        Ok((grammar.words(sentence).into_iter().map(String::from).collect(), count, log10, best, rejection))
    }
}

fn rejection(rejection: Rejection) -> RejectionRow {
    let Rejection { position, is_unknown_word, expected_words, expected_categories, could_end, clashes, .. } =
        rejection;
    let clashes = clashes.into_iter().map(|clash| clash.categories.into()).collect();
    (position, is_unknown_word, expected_words, expected_categories, could_end, clashes)
}
