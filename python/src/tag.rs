//! Taggers.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use pyo3::prelude::*;
use sentval_corpus::{Sentence, is_span_label, runs};
use sentval_tag::{Decoding, Pipeline};

use crate::sentences::{Annotated, Columns, each_in_texts, each_of, sentence_of};
use crate::texts::Texts;
use crate::work;

const MAX_LABELLINGS: usize = 1000;

#[pyclass(frozen, module = "sentval._native")]
pub struct Tagger(Pipeline);

#[pymethods]
impl Tagger {
    #[new]
    fn new(py: Python<'_>, model: PathBuf, columns: Vec<String>) -> PyResult<Self> {
        work::run(py, |_| {
            let mut pipeline = Pipeline::load(&sentval::open_model(&model)?)?;
            pipeline.narrow(&columns)?;
            Ok(Self(pipeline))
        })
    }

    /// Each column with its labels.
    fn labels(&self) -> Vec<(&str, &[String])> {
        self.0.taggers().iter().map(|tagger| (tagger.column(), tagger.labels())).collect()
    }

    fn tag(&self, py: Python<'_>, texts: &Texts) -> PyResult<Vec<Option<Annotated<()>>>> {
        each_in_texts(py, texts, |text| self.0.cut().apply(text), |sentence| Ok(self.0.annotate(sentence)?))
    }

    fn tag_words(&self, py: Python<'_>, sentences: Vec<Columns>) -> PyResult<Annotated<()>> {
        each_of(py, &sentences, |sentence| Ok(self.0.annotate(sentence)?))
    }

    fn marginals(&self, py: Python<'_>, columns: Columns, column: &str) -> PyResult<Vec<Vec<(&str, f32)>>> {
        work::here(py, || {
            let (tagger, sentence) = self.up_to(column, &columns)?;
            let marginals = tagger.marginals(&tagger.inputs_of(&sentence)?, Decoding::Path);
            Ok((0..sentence.len()).map(|position| marginals.at(position).collect()).collect())
        })
    }

    fn n_best(
        &self,
        py: Python<'_>,
        columns: Columns,
        column: &str,
        count: usize,
    ) -> PyResult<Vec<(Vec<String>, f64)>> {
        work::here(py, || {
            ensure!((1..=MAX_LABELLINGS).contains(&count), "the count is from 1 to {MAX_LABELLINGS}");
            let (tagger, sentence) = self.up_to(column, &columns)?;
            let best = tagger.n_best(&tagger.inputs_of(&sentence)?, count).into_iter();
            Ok(best
                .map(|one| (one.labels.into_iter().map(String::from).collect(), one.log_probability.exp()))
                .collect())
        })
    }
}

impl Tagger {
    /// The tagger of a column, and a sentence as the taggers before it leave it.
    fn up_to(&self, column: &str, columns: &Columns) -> anyhow::Result<(&sentval_tag::Tagger, Sentence)> {
        let (taggers, mut sentence) = (self.0.taggers(), sentence_of(columns)?);
        let place = taggers.iter().position(|tagger| tagger.column() == column);
        let place = place.with_context(|| format!("the model has no tagger for `{column}`"))?;
        taggers[..place].iter().try_for_each(|tagger| tagger.annotate(&mut sentence))?;
        Ok((&taggers[place], sentence))
    }
}

/// The kind, first token and end of each span that labels such as `B-PER` spell, or else of each run of a label.
#[pyfunction]
pub fn spans(labels: Vec<String>) -> Vec<(String, usize, usize)> {
    let are_spans = labels.iter().all(|label| is_span_label(label));
    let spans = if are_spans { sentval_corpus::spans(&labels) } else { runs(&labels) };
    spans.into_iter().map(|span| (span.kind.into(), span.tokens.start, span.tokens.end)).collect()
}
