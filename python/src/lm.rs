//! N-gram models.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use sentval_lm::{Markers, Model, Normalization, Predictor, Scored, State, TextScorer, Totals, UNKNOWN};

use crate::texts::Texts;
use crate::work;

/// How much text a thread scores at a time. Less than this in all is not worth waking a thread for.
const SHARE_BYTES: usize = 64 << 10;

#[pyclass(frozen, module = "sentval._native")]
pub struct LanguageModel {
    model: Model,
    /// For short texts, which are scored with the GIL held.
    scorer: Mutex<TextScorer>,
    predictor: PyOnceLock<Predictor>,
}

#[pymethods]
impl LanguageModel {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, tokenizer: Option<PathBuf>) -> PyResult<Self> {
        let model = work::run(py, |_| sentval::open_language_model(&path, tokenizer))?;
        Ok(Self { scorer: TextScorer::new(&model).into(), model, predictor: PyOnceLock::new() })
    }

    #[getter]
    fn sizes(&self) -> Vec<u64> {
        self.model.sizes().into()
    }

    #[getter]
    fn format(&self) -> &str {
        self.model.format()
    }

    fn contains(&self, word: &str) -> bool {
        self.model.vocabulary().id(word) != UNKNOWN
    }

    fn vocabulary(&self) -> Option<Vec<Cow<'_, str>>> {
        let vocabulary = self.model.vocabulary();
        vocabulary.has_spellings().then(|| vocabulary.words().map(String::from_utf8_lossy).collect())
    }

    fn scores(&self, py: Python<'_>, texts: &Texts, markers: bool) -> PyResult<Vec<Option<f64>>> {
        self.score(py, texts, markers, |text| text.totals().log10)
    }

    fn perplexities(&self, py: Python<'_>, texts: &Texts, normalize: &str) -> PyResult<Vec<Option<f64>>> {
        match work::guarded(|| Ok(normalize.parse()?))? {
            Normalization::None => self.score(py, texts, true, |text| text.totals().perplexity()),
            other => texts.map_shares(py, 16 * SHARE_BYTES, |share, _| Ok(self.model.perplexities(share, other)?)),
        }
    }

    /// The log10 probability, that of the unknown words, the tokens and the unknown words.
    fn totals(&self, py: Python<'_>, texts: &Texts, markers: bool) -> PyResult<(f64, f64, u64, u64)> {
        let mut sum = Totals::default();
        self.score(py, texts, markers, |text| text.totals())?.into_iter().flatten().for_each(|totals| sum += totals);
        Ok((sum.log10, sum.oov_log10, sum.tokens, sum.oovs))
    }

    fn word_scores(&self, py: Python<'_>, texts: &Texts, markers: bool) -> PyResult<Vec<Option<Vec<WordRow>>>> {
        self.score(py, texts, markers, |text| {
            let words = text.sentences().flatten();
            words.map(|word| (lossy(word.text), word.score.log10, word.score.order, word.id == UNKNOWN)).collect()
        })
    }

    fn predict(&self, py: Python<'_>, context: &str, prefix: &str, count: usize) -> PyResult<Vec<(String, f64)>> {
        let (predictor, vocabulary) = (self.predictor(py)?, self.model.vocabulary());
        work::here(py, || {
            let next = predictor.after(&self.start(context)?.1);
            let count = count.min(vocabulary.len());
            let best = if prefix.is_empty() { next.top(count) } else { next.completions(prefix.as_bytes(), count) };
            Ok(best.iter().map(|one| (lossy(vocabulary.word(one.word)), 10f64.powf(one.log10.into()))).collect())
        })
    }

    fn sample(&self, py: Python<'_>, start: &str, count: usize, max_words: usize, seed: u64) -> PyResult<Vec<String>> {
        let (predictor, vocabulary) = (self.predictor(py)?, self.model.vocabulary());
        work::run(py, |interruption| {
            let ((start, state), mut seeds) = (self.start(start)?, Pcg64::seed_from_u64(seed));
            let draw = |_| {
                interruption.check()?;
                let drawn = predictor.sample(state, max_words, &mut Pcg64::from_rng(&mut seeds));
                let words = start.iter().map(Vec::as_slice).chain(drawn.into_iter().map(|id| vocabulary.word(id)));
                Ok(lossy(&self.model.tokenizer().join(&words.collect::<Vec<_>>())))
            };
            (0..count).map(draw).collect()
        })
    }
}

/// The perplexity of some sums, with and without the unknown words.
#[pyfunction]
pub fn perplexities(log10: f64, oov_log10: f64, tokens: u64, oovs: u64) -> (f64, f64) {
    let totals = Totals { log10, oov_log10, tokens, oovs };
    (totals.perplexity(), totals.perplexity_without_oovs())
}

/// The word, its log10 probability, the length of its n-gram, and whether it is unknown.
type WordRow = (String, f32, u8, bool);

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

impl LanguageModel {
    fn score<T: Send>(
        &self,
        py: Python<'_>,
        texts: &Texts,
        markers: bool,
        describe: fn(Scored) -> T,
    ) -> PyResult<Vec<Option<T>>> {
        let (present, markers) = (texts.present(), if markers { Markers::Sentence } else { Markers::None });
        let score = |scorer: &mut TextScorer, share: &[&str]| -> anyhow::Result<Vec<T>> {
            Ok(scorer.score(share.iter().map(|text| text.as_bytes()), markers)?.map(describe).collect())
        };
        if present.iter().map(|text| text.len() + 1).sum::<usize>() < SHARE_BYTES {
            let mut scorer = work::lock(py, &self.scorer);
            return work::guarded(|| Ok(texts.in_rows(score(&mut scorer, &present)?)));
        }
        work::run(py, |interruption| {
            let shares = work::shares(&present, SHARE_BYTES, |text| text.len());
            let score = |scorer: &mut _, share| interruption.check().and_then(|()| score(scorer, share));
            let results = shares.into_par_iter().map_init(|| TextScorer::new(&self.model), score);
            Ok(texts.in_rows(results.collect::<anyhow::Result<Vec<_>>>()?.into_iter().flatten()))
        })
    }

    fn predictor(&self, py: Python<'_>) -> PyResult<&Predictor> {
        self.predictor.get_or_try_init(py, || work::run(py, |_| Ok(Predictor::new(&self.model)?)))
    }

    /// The words of the start of a sentence, and the state after them.
    fn start(&self, text: &str) -> anyhow::Result<(Vec<Vec<u8>>, State)> {
        let (words, mut state) = (self.model.tokenizer().words(text.as_bytes())?, self.model.begin());
        words.iter().for_each(|word| _ = self.model.advance(&mut state, self.model.vocabulary().id(word)));
        Ok((words, state))
    }
}
