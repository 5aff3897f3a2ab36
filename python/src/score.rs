//! Every signal of a sentence.

use std::path::PathBuf;

use pyo3::prelude::*;
use sentval_check::Settings;
use sentval_check::score::Signal;
use sentval_text::Sentence;

use crate::texts::Texts;
use crate::work;

/// The parser is slow, so this is how much is scored between looks for Ctrl-C.
const SHARE_BYTES: usize = 2 << 10;

#[pyclass(frozen, module = "sentval._native")]
pub struct Scorer(sentval_check::score::Scorer);

#[pymethods]
impl Scorer {
    #[new]
    fn new(py: Python<'_>, model: PathBuf, signals: Option<Vec<String>>) -> PyResult<Self> {
        work::run(py, |_| {
            let store = sentval::open_model(&model)?;
            let signals = match signals {
                Some(names) => {
                    names.iter().map(|name| name.parse()).collect::<Result<_, String>>().map_err(anyhow::Error::msg)?
                }
                None => Signal::all_in(&store),
            };
            Ok(Self(sentval_check::score::Scorer::new(&store, &signals)?))
        })
    }

    #[getter]
    fn signals(&self) -> Vec<&str> {
        self.0.signals().map(Signal::name).collect()
    }

    /// Each sentence's JSON, as the command writes it.
    fn score(&self, py: Python<'_>, texts: &Texts, explain: bool) -> PyResult<Vec<Option<String>>> {
        texts.map_shares(py, SHARE_BYTES, |share, _| {
            let sentences: Vec<_> =
                share.iter().map(|text| Sentence::new(text.trim_end_matches(['\r', '\n']))).collect();
            let score =
                if explain { sentval_check::score::Scorer::explain } else { sentval_check::score::Scorer::score };
            let scores = score(&self.0, &sentences, &Settings::default());
            scores
                .iter()
                .zip(&sentences)
                .map(|(score, one)| Ok(serde_json::to_string(&score.record(&one.text))?))
                .collect()
        })
    }
}
