//! The classes of `sentval.kenlm`. Decoders call them for every word, so they are native throughout.

#![allow(non_snake_case, reason = "the names are KenLM's")]

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use pyo3::basic::CompareOp;
use pyo3::exceptions::{PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyIterator, PyList, PyString, PyTuple};
use sentval_lm::{Markers, Score, ScoredWord, TextScorer, Tokenizer, UNKNOWN};

use crate::work;

/// The same in every process.
fn hash(value: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// What a model remembers of the words so far. A new one is the empty context.
///
/// States that are equal give every continuation the same score. They hash, compare, copy and pickle.
#[pyclass(module = "sentval.kenlm")]
#[derive(Clone, Copy, Default)]
pub struct State {
    state: sentval_lm::State,
    /// The fingerprint of the model that wrote it.
    model: u64,
}

#[pymethods]
impl State {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn __richcmp__(&self, other: &Self, operator: CompareOp) -> bool {
        operator.matches(self.state.cmp(&other.state))
    }

    fn __hash__(&self) -> u64 {
        self.state.contexts().iter().fold(1, |hash: u64, &context| (hash ^ u64::from(context)).wrapping_mul(1_000_003))
    }

    fn __copy__(&self) -> Self {
        *self
    }

    fn __getstate__(&self) -> (u64, Vec<u32>) {
        (self.model, self.state.contexts().into())
    }

    fn __setstate__(&mut self, state: (u64, Vec<u32>)) -> PyResult<()> {
        let restored =
            sentval_lm::State::from_contexts(&state.1).ok_or_else(|| PyValueError::new_err("not a state"))?;
        *self = Self { state: restored, model: state.0 };
        Ok(())
    }
}

/// A word's score: its `log_prob` in base 10, the `ngram_length` that matched, and whether it is an `oov`.
#[pyclass(frozen, get_all, module = "sentval.kenlm")]
pub struct FullScoreReturn {
    log_prob: f32,
    ngram_length: u8,
    oov: bool,
}

#[pymethods]
impl FullScoreReturn {
    #[new]
    fn new(log_prob: f32, ngram_length: u8, oov: bool) -> Self {
        Self { log_prob, ngram_length, oov }
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("FullScoreReturn{}", (self.log_prob, self.ngram_length, self.oov).into_pyobject(py)?))
    }
}

/// An n-gram model from an ARPA file, a KenLM binary or a sentval model. Scores are log10.
///
/// Text is a str or bytes, and is split at ASCII white space. Binary models are always mapped, whatever `config` says.
#[pyclass(frozen, subclass, weakref, module = "sentval.kenlm")]
#[derive(Default)]
pub struct Model {
    /// Set by `__init__`, so that a subclass may take other arguments.
    loaded: OnceLock<Loaded>,
    path: Mutex<Vec<u8>>,
}

struct Loaded {
    model: sentval_lm::Model,
    scorer: Mutex<TextScorer>,
    begin: State,
}

#[pymethods]
impl Model {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords), text_signature = "(path, config=None)")]
    fn new(_arguments: &Bound<'_, PyTuple>, _keywords: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    #[pyo3(signature = (path, config=None))]
    fn __init__(&self, py: Python<'_>, path: &Bound<'_, PyAny>, config: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        let (os, _) = (py.import("os")?, config);
        let path = os.getattr("path")?.call_method1("abspath", (os.call_method1("fsdecode", (path,))?,))?;
        let file: PathBuf = path.extract()?;
        let model = work::run(py, |_| Ok(sentval_lm::Model::open(&file).map_err(anyhow::Error::from)))?
            .map_err(|cause| PyOSError::new_err(format!("Cannot read model '{}' ({cause:#})", file.display())))?
            .with_tokenizer(Tokenizer::Whitespace);
        let begin = State { state: model.begin(), model: hash((model.format(), model.sizes())) };
        let loaded = Loaded { scorer: TextScorer::new(&model).into(), model, begin };
        self.loaded.set(loaded).map_err(|_| PyValueError::new_err("this model has been loaded already"))?;
        self.set_path(py, os.call_method1("fsencode", (path,))?.extract()?);
        Ok(())
    }

    /// The length of the longest n-grams.
    #[getter]
    fn order(&self) -> PyResult<usize> {
        Ok(self.loaded()?.model.order())
    }

    /// The file's absolute path, as bytes.
    #[getter]
    fn path(&self, py: Python<'_>) -> Vec<u8> {
        work::lock(py, &self.path).clone()
    }

    #[setter]
    fn set_path(&self, py: Python<'_>, path: Vec<u8>) {
        *work::lock(py, &self.path) = path;
    }

    /// The log10 probability of a sentence. `bos` puts `<s>` before it, and `eos` scores `</s>` after it.
    #[pyo3(signature = (sentence, bos=Truth(true), eos=Truth(true)), text_signature = "($self, sentence, bos=True, eos=True)")]
    fn score(&self, sentence: &Bound<'_, PyAny>, bos: Truth, eos: Truth) -> PyResult<f32> {
        let mut total = 0.0;
        self.for_each_word(sentence, bos.0, eos.0, |word| total += word.score.log10)?;
        Ok(total)
    }

    /// The perplexity of a sentence: ten to the power of minus its score over its words and `</s>`.
    fn perplexity(&self, sentence: &Bound<'_, PyAny>) -> PyResult<f64> {
        let (mut total, mut tokens) = (0.0, 0.0);
        self.for_each_word(sentence, true, true, |word| (total, tokens) = (total + word.score.log10, tokens + 1.0))?;
        Ok(10f64.powf(-f64::from(total) / tokens))
    }

    /// For each word and for `</s>`: its log10 probability, the length of its n-gram, and whether it is unknown.
    #[pyo3(signature = (sentence, bos=Truth(true), eos=Truth(true)), text_signature = "($self, sentence, bos=True, eos=True)")]
    fn full_scores<'py>(
        &self,
        sentence: &Bound<'py, PyAny>,
        bos: Truth,
        eos: Truth,
    ) -> PyResult<Bound<'py, PyIterator>> {
        let mut words = Vec::new();
        let add = |word: ScoredWord| words.push((word.score.log10, word.score.order, word.id == UNKNOWN));
        self.for_each_word(sentence, bos.0, eos.0, add)?;
        PyList::new(sentence.py(), words)?.try_iter()
    }

    /// Make a state that of the start of a sentence.
    fn BeginSentenceWrite(&self, state: &mut State) -> PyResult<()> {
        *state = self.loaded()?.begin;
        Ok(())
    }

    /// Make a state the empty context.
    fn NullContextWrite(&self, state: &mut State) {
        *state = State::default();
    }

    /// The log10 probability of a word after `in_state`. `out_state`, which may be the same object, moves past it.
    fn BaseScore(
        &self,
        in_state: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        out_state: &Bound<'_, State>,
    ) -> PyResult<f32> {
        Ok(self.advance(in_state, word, out_state)?.0.log10)
    }

    /// The same as `BaseScore`, with the length of the n-gram and whether the word is unknown.
    fn BaseFullScore(
        &self,
        in_state: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        out_state: &Bound<'_, State>,
    ) -> PyResult<FullScoreReturn> {
        let (score, oov) = self.advance(in_state, word, out_state)?;
        Ok(FullScoreReturn { log_prob: score.log10, ngram_length: score.order, oov })
    }

    fn __contains__(&self, word: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.loaded()?.model.vocabulary().id(bytes_of(word)?) != UNKNOWN)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let name = py.import("os.path")?.call_method1("basename", (self.path(py),))?;
        Ok(format!("<Model from {}>", name.repr()?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyAny>, (Vec<u8>,)) {
        (py.get_type::<Self>().into_any(), (self.path(py),))
    }
}

impl Model {
    #[inline]
    fn loaded(&self) -> PyResult<&Loaded> {
        self.loaded.get().ok_or_else(|| PyValueError::new_err("no model is loaded; call Model.__init__"))
    }

    #[inline]
    fn advance(
        &self,
        before: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        after: &Bound<'_, State>,
    ) -> PyResult<(Score, bool)> {
        let Loaded { model, begin, .. } = self.loaded()?;
        let (id, mut state) = (model.vocabulary().id(bytes_of(word)?), *before.try_borrow()?);
        if state.model != begin.model && state.state.remembered() > 0 {
            return Err(PyValueError::new_err("the state was written by another model"));
        }
        let score = work::guarded(|| Ok(model.advance(&mut state.state, id)))?;
        *after.try_borrow_mut()? = State { model: begin.model, ..state };
        Ok((score, id == UNKNOWN))
    }

    #[inline]
    fn for_each_word(
        &self,
        sentence: &Bound<'_, PyAny>,
        bos: bool,
        eos: bool,
        visit: impl FnMut(ScoredWord),
    ) -> PyResult<()> {
        let mut line = on_one_line(bytes_of(sentence)?);
        if eos && !bos {
            line.to_mut().extend(b" </s>");
        }
        let mut scorer = work::lock(sentence.py(), &self.loaded()?.scorer);
        work::guarded(|| {
            let scored = scorer.score([&*line], if bos { Markers::Sentence } else { Markers::None })?.next();
            let words = || scored.iter().flat_map(|scored| scored.sentences().flatten());
            if bos && !eos {
                words().take(words().count() - 1).for_each(visit)
            } else {
                words().for_each(visit)
            }
            Ok(())
        })
    }
}

/// Any object as a flag, as KenLM takes them.
struct Truth(bool);

impl FromPyObject<'_, '_> for Truth {
    type Error = PyErr;

    fn extract(flag: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        flag.is_truthy().map(Self)
    }
}

#[inline]
fn bytes_of<'a>(text: &'a Bound<'_, PyAny>) -> PyResult<&'a [u8]> {
    if let Ok(text) = text.cast_exact::<PyString>().or_else(|_| text.cast()) {
        return text.to_str().map(str::as_bytes);
    }
    match text.cast::<PyBytes>() {
        Ok(bytes) => Ok(bytes.as_bytes()),
        Err(_) => Err(PyTypeError::new_err(format!("expected a str or bytes, not {}", text.get_type().name()?))),
    }
}

/// To KenLM's module a line feed, a vertical tab and a form feed are spaces.
#[inline]
fn on_one_line(text: &[u8]) -> Cow<'_, [u8]> {
    let is_break = |byte: &u8| (b'\n'..=b'\x0C').contains(byte);
    // Not stopping early lets this vectorise.
    match text.iter().fold(false, |any, byte| any | is_break(byte)) {
        true => text.iter().map(|byte| if is_break(byte) { b' ' } else { *byte }).collect(),
        false => text.into(),
    }
}
