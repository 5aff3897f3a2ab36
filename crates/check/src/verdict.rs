//! Turns what the judge is sure enough of into findings.

use std::ops::Range;

use sentval_text::Offsets;

use crate::candidates::Candidate;
use crate::change::{Action, Change};
use crate::evidence::Evidence;
use crate::explain::Deed;
use crate::judge::Contender;
use crate::lexicon::flag;
use crate::reading::{Case, Reading, Word};
use crate::render::{render, shown};
use crate::{Checker, Dialect, Settings, evident};

const MAX_FIXES: usize = 4;
/// Short of certain, so that garbled sentences are still ranked.
const MAX_GARBLED: f64 = 0.999;

/// An error in a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The bytes of the sentence's text that each fix replaces; never empty.
    pub span: Range<usize>,
    /// A stable name for the kind of error, such as `agreement`.
    pub kind: String,
    /// What is wrong, in plain words.
    pub message: String,
    /// The probability that there is an error here.
    pub confidence: f32,
    /// What to put in place of the span, best first, with the right spaces and capitals; none if none is known.
    pub fixes: Vec<String>,
}

/// What the checker makes of a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The probability that it is right.
    pub probability: f64,
    /// Its errors, in order and not overlapping. It is valid if there are none.
    pub findings: Vec<Finding>,
}

impl Verdict {
    /// The span of each finding in code points, given the text of the sentence.
    pub fn character_spans(&self, text: &str) -> Vec<Range<usize>> {
        let mut offsets = Offsets::in_code_points(text);
        self.findings.iter().map(|finding| offsets.span(finding.span.clone())).collect()
    }
}

impl Checker {
    pub(crate) fn verdict(&self, evidence: &Evidence<'_>, contenders: &[Contender], settings: &Settings) -> Verdict {
        let Evidence { reading, candidates, .. } = evidence;
        let mut confidences: Vec<f32> = contenders.iter().map(|contender| self.judge.confidence(contender)).collect();
        let threshold = settings.min_confidence.unwrap_or(self.threshold());
        let mut findings = Vec::new();
        for (contender, &confidence) in
            contenders.iter().zip(&confidences).filter(|&(_, &confidence)| confidence >= threshold)
        {
            if candidates[contender.candidate].is_blank {
                let place = candidates[contender.candidate].change.span.clone();
                let deed = if place.is_empty() { Deed::DoubtGap } else { Deed::Doubt };
                findings.push(self.doubt(deed, reading, place, confidence));
                continue;
            }
            let indices = [contender.candidate].into_iter().chain(contender.alternatives.iter().copied());
            let changes: Vec<Change> =
                indices.map(|index| self.in_dialect(&candidates[index], settings.dialect)).collect();
            findings.push(self.finding(Deed::of(reading, &changes[0]), reading, &changes, confidence));
        }
        for (at, word) in reading.words.iter().enumerate().filter(|(_, word)| word.case == Case::Lower || word.opens) {
            if let Some((deed, fix)) = self.respelled(word, settings.dialect) {
                let change = Change { span: at..at + 1, fix: fix.into(), action: Action::Respell };
                findings.push(self.finding(deed, reading, &[change], 1.0));
                confidences.push(1.0);
            }
        }
        for change in evident::changes(&self.models.lexicon, reading) {
            let finding = || self.finding(Deed::of(reading, &change), reading, &[change], evident::CONFIDENCE);
            findings.extend((evident::CONFIDENCE >= threshold).then(finding));
            confidences.push(evident::CONFIDENCE);
        }
        let mut probability = self.judge.probability(&evidence.overview, &confidences);
        if let Some(fluency) = &evidence.fluency {
            let garbled = self.judge.garbled(fluency);
            probability *= 1.0 - f64::from(garbled).min(MAX_GARBLED);
            if findings.is_empty() && garbled >= threshold.max(f32::MIN_POSITIVE) {
                findings.push(self.doubt(Deed::DoubtSentence, reading, fluency.weakest.clone(), garbled));
            }
        }
        Verdict { probability, findings: without_overlaps(findings) }
    }

    /// A word's spelling in `dialect`, if that is another.
    fn respelled(&self, word: &Word, dialect: Dialect) -> Option<(Deed, &str)> {
        let deed = match dialect {
            Dialect::Us if word.entry.has(flag::ONLY_GB) => Deed::ToUs,
            Dialect::Gb if word.entry.has(flag::ONLY_US) => Deed::ToGb,
            _ => return None,
        };
        let lexicon = &self.models.lexicon;
        let other = lexicon.text(lexicon.counterparts.get(word.id?.into()).next()?);
        let differs_by = |letters: &String| word.key.contains(letters) && !other.contains(letters);
        (deed == Deed::ToUs || !lexicon.orthography.shared_spellings.iter().any(differs_by)).then_some((deed, other))
    }

    fn in_dialect(&self, Candidate { change, new, .. }: &Candidate, dialect: Dialect) -> Change {
        let respelled = match &new[..] {
            [word] if !change.action.changes_only_case() => self.respelled(word, dialect),
            _ => None,
        };
        Change { fix: respelled.map_or_else(|| change.fix.clone(), |(_, fix)| fix.into()), ..change.clone() }
    }

    /// The finding that shows a place and offers no fix. A gap is shown by the word after it.
    fn doubt(&self, deed: Deed, reading: &Reading<'_>, place: Range<usize>, confidence: f32) -> Finding {
        let span = reading.bytes(place.start..place.end.max(place.start + 1));
        let change = Change { span: place, fix: "".into(), action: Action::Put };
        let (kind, message) = self.messages.explain(deed, reading, &change, &[], "?");
        Finding { span, kind: kind.into(), message, confidence, fixes: Vec::new() }
    }

    /// The finding that offers `changes`, of which the first is the best.
    fn finding(&self, deed: Deed, reading: &Reading<'_>, changes: &[Change], confidence: f32) -> Finding {
        let (lexicon, best, text) = (&self.models.lexicon, &changes[0], &reading.sentence.text);
        let as_good = lexicon.orthography.preferred_fixes.iter().filter(|(_, preferred)| **preferred == best.fix);
        let as_good: Vec<Change> = as_good.map(|(fix, _)| Change { fix: fix.into(), ..best.clone() }).collect();
        let all = [best].into_iter().chain(&as_good).chain(&changes[1..]);
        let edits: Vec<_> = all.map(|change| render(lexicon, reading, change)).collect();
        let span = edits[0].span.clone();
        let mut fixes = Vec::new();
        for edit in edits.iter().filter(|edit| span.start <= edit.span.start && edit.span.end <= span.end) {
            let fix = [&text[span.start..edit.span.start], &edit.fix, &text[edit.span.end..span.end]].concat();
            if fixes.len() < MAX_FIXES && !fixes.contains(&fix) {
                fixes.push(fix);
            }
        }
        let new = lexicon.words_of(&best.fix);
        let (kind, message) = self.messages.explain(deed, reading, best, &new, &shown(lexicon, reading, best));
        Finding { span, kind: kind.into(), message, confidence, fixes }
    }
}

/// The set of findings that do not overlap and have the most confidence in all, in order.
fn without_overlaps(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.span.end);
    let before = |index: usize| findings[..index].partition_point(|other| other.span.end <= findings[index].span.start);
    let mut best = vec![0.0f64];
    for (index, finding) in findings.iter().enumerate() {
        best.push(best[index].max(best[before(index)] + f64::from(finding.confidence)));
    }
    let (mut kept, mut count) = (vec![false; findings.len()], findings.len());
    while count > 0 {
        kept[count - 1] = best[count] > best[count - 1];
        count = if kept[count - 1] { before(count - 1) } else { count - 1 };
    }
    findings.into_iter().zip(kept).filter_map(|(finding, kept)| kept.then_some(finding)).collect()
}
