//! Texts copied out of Python, and offsets into them as Python counts.

use std::ops::Range;

use anyhow::Context;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyIterator, PyString};
use rayon::prelude::*;
use sentval_text::{MAX_MARKUP_BYTES, Offsets};

use crate::work::{self, Interruption};

/// How much is taken from an iterator at a time: plenty for many cores, and little beside a model.
const BATCH_BYTES: usize = 8 << 20;
const BATCH_ROWS: usize = 1 << 17;

/// One text, or some rows of a batch, of which any may be missing.
#[pyclass(frozen, module = "sentval._native")]
#[derive(Default)]
pub struct Texts {
    joined: String,
    spans: Vec<Option<Range<usize>>>,
    /// The number of the first row in its batch; `None` for a text on its own.
    first_row: Option<usize>,
}

#[pymethods]
impl Texts {
    #[new]
    fn new(text: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut texts = Self::default();
        texts.push_object(text)?;
        Ok(texts)
    }

    /// The next rows of an iterator. None is a missing row, as is the NaN that pandas has for one.
    #[staticmethod]
    fn take(rows: Bound<'_, PyIterator>, first_row: usize) -> PyResult<Self> {
        let mut texts = Self { first_row: Some(first_row), ..Self::default() };
        for row in rows.take(BATCH_ROWS) {
            let row = row?;
            let is_nan = row.cast_exact::<PyFloat>().is_ok_and(|number| number.value().is_nan());
            if row.is_none() || is_nan { texts.push(None) } else { texts.push_object(&row) }?;
            if texts.joined.len() >= BATCH_BYTES {
                break;
            }
        }
        Ok(texts)
    }

    /// Rows as Arrow keeps large strings: `data` starts at the first of the 64-bit `offsets`. `nulls` has a byte a row.
    #[staticmethod]
    fn from_arrow(data: &[u8], offsets: &[u8], nulls: &[u8], first_row: usize) -> PyResult<Self> {
        let mut texts = Self { first_row: Some(first_row), joined: String::with_capacity(data.len()), spans: vec![] };
        let offsets: Vec<usize> = offsets.as_chunks().0.iter().map(|&at| u64::from_ne_bytes(at) as usize).collect();
        for (ends, &null) in offsets.windows(2).zip(nulls) {
            let bytes = data.get(ends[0].wrapping_sub(offsets[0])..ends[1].wrapping_sub(offsets[0]));
            let text =
                || bytes.and_then(|bytes| str::from_utf8(bytes).ok()).ok_or_else(|| texts.refusal("is not UTF-8"));
            texts.push((null == 0).then(text).transpose()?)?;
        }
        Ok(texts)
    }

    fn strings(&self) -> Vec<Option<&str>> {
        self.in_rows(self.present())
    }

    /// The texts that are not missing, each ended by a line feed.
    fn lines(&self) -> Vec<u8> {
        let lines = self.present().into_iter().flat_map(|text| [text.strip_suffix('\n').unwrap_or(text), "\n"]);
        lines.collect::<String>().into()
    }

    fn __len__(&self) -> usize {
        self.spans.len()
    }
}

impl Texts {
    fn push_object(&mut self, text: &Bound<'_, PyAny>) -> PyResult<()> {
        let Ok(text) = text.cast::<PyString>() else {
            let (name, found) = (self.name_of(self.spans.len()), text.get_type().name()?);
            return Err(PyTypeError::new_err(format!("{name} must be a str, not {found}")));
        };
        let valid = text.to_str().map_err(|cause| {
            let error = self.refusal("has a lone surrogate, so it is not Unicode text");
            error.set_cause(text.py(), Some(cause));
            error
        })?;
        self.push(Some(valid))
    }

    fn push(&mut self, text: Option<&str>) -> PyResult<()> {
        if text.is_some_and(|text| text.len() > MAX_MARKUP_BYTES) {
            return Err(self.refusal(&format!("is larger than the limit of {} MiB", MAX_MARKUP_BYTES >> 20)));
        }
        let start = self.joined.len();
        self.joined.push_str(text.unwrap_or_default());
        self.spans.push(text.map(|_| start..self.joined.len()));
        Ok(())
    }

    fn name_of(&self, index: usize) -> String {
        self.first_row.map_or("the text".into(), |first| format!("row {}", first + index))
    }

    /// The error for the row that was to be added.
    fn refusal(&self, problem: &str) -> PyErr {
        PyValueError::new_err(format!("{} {problem}", self.name_of(self.spans.len())))
    }

    /// The texts that are not missing.
    pub fn present(&self) -> Vec<&str> {
        self.spans.iter().flatten().map(|span| &self.joined[span.clone()]).collect()
    }

    /// Puts the results for the [`present`](Self::present) texts in their rows.
    pub fn in_rows<T>(&self, results: impl IntoIterator<Item = T>) -> Vec<Option<T>> {
        let mut results = results.into_iter();
        self.spans.iter().map(|span| span.as_ref().and_then(|_| results.next())).collect()
    }

    /// Does work in the pool for runs of texts of about `bytes`, which gives a result for each of them.
    pub fn map_shares<T: Send>(
        &self,
        py: Python<'_>,
        bytes: usize,
        work: impl Fn(&[&str], &Interruption) -> anyhow::Result<Vec<T>> + Sync,
    ) -> PyResult<Vec<Option<T>>> {
        work::run(py, |interruption| {
            let present = self.present();
            let shares = work::shares(&present, bytes, |text| text.len()).into_par_iter();
            let results = shares.map(|share| interruption.check().and_then(|()| work(share, interruption)));
            Ok(self.in_rows(results.collect::<anyhow::Result<Vec<_>>>()?.into_iter().flatten()))
        })
    }

    /// Does short work for each text, as [`work::each`] does.
    pub fn map<T: Send>(
        &self,
        py: Python<'_>,
        work: impl Fn(&str) -> anyhow::Result<T> + Sync,
    ) -> PyResult<Vec<Option<T>>> {
        work::each(py, &self.spans, |index, span| {
            let result = span.clone().map(|span| work(&self.joined[span])).transpose();
            if self.first_row.is_some() { result.with_context(|| self.name_of(index)) } else { result }
        })
    }
}

/// A span of bytes as Python counts it.
pub fn span_in(offsets: &mut Offsets<'_>, bytes: Range<usize>) -> (usize, usize) {
    (offsets.before(bytes.start), offsets.before(bytes.end))
}
