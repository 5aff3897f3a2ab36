//! The checker, with its findings placed in the text that Python gave.

use std::ops::Range;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use rayon::prelude::*;
use sentval_check::{Settings, Verdict, mean_probabilities};
use sentval_project::{Config, Found, Memo, Review, confidence, dialect_named};
use sentval_text::{Format, Offsets, Sentence};

use crate::texts::{Texts, span_in};
use crate::work::{self, Interruption};

/// Short texts are reviewed together, about this much at a time.
const SHARE_BYTES: usize = 32 << 10;
/// How much is checked between looks for Ctrl-C.
const SHARE_TOKENS: usize = 3 << 9;

type Span = (usize, usize);
/// Span, kind, message, confidence, fixes, and whether the first fix is safe.
type FindingRow = (Span, String, String, f32, Vec<String>, bool);
/// Each sentence's span, probability and findings; and the warnings.
type ReportRow = (Vec<(Span, f64, Vec<FindingRow>)>, Vec<String>);

#[pyclass(frozen, module = "sentval._native")]
pub struct Checker {
    checker: sentval_check::Checker,
    config: Config,
    memo: Memo,
}

#[pymethods]
impl Checker {
    #[new]
    fn new(
        py: Python<'_>,
        model: PathBuf,
        fast: bool,
        dialect: &str,
        min_confidence: Option<f32>,
        words: Vec<String>,
        disable: Vec<String>,
    ) -> PyResult<Self> {
        work::run(py, |_| {
            let mut config = Config::default();
            let min_confidence = min_confidence.map(|value| confidence("min_confidence", value)).transpose()?;
            config.settings = Settings { dialect: dialect_named(dialect)?, min_confidence };
            config.model = (model != Path::new(sentval::BUILT_IN)).then(|| model.clone());
            disable.iter().try_for_each(|kind| config.disable(kind))?;
            words.iter().for_each(|word| config.words.insert(word));
            let open = if fast { sentval_check::Checker::fast } else { sentval_check::Checker::new };
            Ok(Self { checker: open(&sentval::open_model(&model)?)?, config, memo: Memo::default() })
        })
    }

    #[getter]
    fn threshold(&self) -> f32 {
        self.config.settings.min_confidence.unwrap_or(self.checker.threshold())
    }

    fn check(&self, py: Python<'_>, texts: &Texts, format: &str) -> PyResult<Vec<Option<ReportRow>>> {
        let format = work::guarded(|| Ok(Format::of_text(format)?))?;
        texts.map_shares(py, SHARE_BYTES, |share, interruption| {
            let passages = share.iter().map(|&text| self.config.parse(text, format)).collect();
            let reviews = self.config.review_all(passages, |sentences| self.verdicts(sentences, interruption));
            Ok(reviews.iter().map(report).collect())
        })
    }

    fn probabilities(&self, py: Python<'_>, texts: &Texts) -> PyResult<Vec<Option<f64>>> {
        texts.map_shares(py, SHARE_BYTES, |share, interruption| {
            Ok(mean_probabilities(share, |sentences| self.verdicts(sentences, interruption)))
        })
    }
}

impl Checker {
    /// After an interruption the remaining verdicts are blanks, which nobody will see.
    fn verdicts(&self, sentences: &[Sentence], interruption: &Interruption) -> Vec<Verdict> {
        let settings = &self.config.settings;
        let check = |share: &[Sentence]| match interruption.check() {
            Ok(()) => self.memo.check(share, settings, |unseen| self.checker.check(unseen, settings)),
            Err(_) => vec![Verdict { probability: f64::NAN, findings: Vec::new() }; share.len()],
        };
        let shares = work::shares(sentences, SHARE_TOKENS, |sentence| sentence.tokens.len());
        shares.into_par_iter().flat_map_iter(check).collect()
    }
}

fn report(review: &Review) -> ReportRow {
    let Review { passage, verdicts, warnings, .. } = review;
    let (mut offsets, mut locator) = (Offsets::in_code_points(&passage.source), passage.locator());
    let mut safe: Vec<usize> = review.safe_fixes().iter().map(|(found, _)| found.span.start).collect();
    safe.sort_unstable();
    let mut sentences = Vec::new();
    for (index, (sentence, verdict)) in passage.sentences.iter().zip(verdicts).enumerate() {
        let span = span_in(&mut offsets, sentence.source_span(0..sentence.text.len()));
        let row = |found: Found| {
            let (span, fixes) = in_source(&found, passage.format);
            let (finding, is_safe) = (found.finding.clone(), safe.binary_search(&found.span.start).is_ok());
            (span_in(&mut offsets, span), finding.kind, finding.message, finding.confidence, fixes, is_safe)
        };
        sentences.push((span, verdict.probability, review.findings_in(index).map(row).collect()));
    }
    let faults = passage.fault.iter().map(|fault| (fault.offset, fault.problem.to_string()));
    let remarks = warnings.iter().map(|warning| (warning.span.start, warning.message.clone())).chain(faults);
    (sentences, remarks.map(|(at, message)| format!("line {}: {message}", locator.locate(at).line)).collect())
}

/// A finding's bytes in the source, and what may replace them there. A fix that would harm markup is left out.
fn in_source(found: &Found, format: Format) -> (Range<usize>, Vec<String>) {
    let Found { source, finding, span, .. } = found;
    if matches!(format, Format::Plain | Format::Lines) && source[span.clone()] == *found.text() {
        return (span.clone(), finding.fixes.clone());
    }
    let edits: Vec<_> = finding.fixes.iter().filter_map(|fix| found.edit(fix)).collect();
    let all = edits.iter().fold(span.clone(), |all, edit| all.start.min(edit.span.start)..all.end.max(edit.span.end));
    let fixes =
        edits.iter().map(|edit| [&source[all.start..edit.span.start], &edit.fix, &source[edit.span.end..all.end]]);
    (all.clone(), fixes.map(|parts| parts.concat()).collect())
}
