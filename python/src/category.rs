//! N-gram models with categories.

use std::path::PathBuf;

use pyo3::prelude::*;
use sentval_lm::{Categories, Markers, Mode, Scored, TextScorer, Totals};

use crate::texts::Texts;
use crate::work;

const SHARE_BYTES: usize = 64 << 10;

#[pyclass(frozen, module = "sentval._native")]
pub struct CategoryModel(Categories);

#[pymethods]
impl CategoryModel {
    #[new]
    fn new(py: Python<'_>, model: PathBuf) -> PyResult<Self> {
        work::run(py, |_| sentval::open_categories(&model).map(Self))
    }

    /// Each name with its typical words.
    fn categories(&self) -> Vec<(&str, &[String])> {
        self.0.categories().iter().map(|category| (category.name.as_str(), &category.typical[..])).collect()
    }

    fn classify(&self, py: Python<'_>, texts: &Texts) -> PyResult<Vec<Option<Vec<f64>>>> {
        self.map(py, texts, |text| {
            Ok(self.0.classify(text.sentences().map(|words| words.map(|word| word.id).collect::<Vec<_>>()), false))
        })
    }

    fn perplexities(&self, py: Python<'_>, texts: &Texts, category: Option<&str>) -> PyResult<Vec<Option<f64>>> {
        let category = work::guarded(|| Ok(category.map(|name| self.0.find(name)).transpose()?))?;
        self.map(py, texts, |text| {
            let (mut reader, mut totals) = (self.0.reader(Mode { category, pure: false })?, Totals::default());
            for words in text.sentences() {
                words.for_each(|word| totals.add_word(word.id, reader.advance(word.id)));
                reader.next_sentence(Markers::Sentence);
            }
            Ok(totals.perplexity())
        })
    }
}

impl CategoryModel {
    /// Gives `work` the words of each text, as the general model reads them.
    fn map<T: Send>(
        &self,
        py: Python<'_>,
        texts: &Texts,
        work: impl Fn(Scored) -> anyhow::Result<T> + Sync,
    ) -> PyResult<Vec<Option<T>>> {
        texts.map_shares(py, SHARE_BYTES, |share, _| {
            let mut scorer = TextScorer::new(self.0.general());
            scorer.score(share.iter().map(|text| text.as_bytes()), Markers::Sentence)?.map(&work).collect()
        })
    }
}
