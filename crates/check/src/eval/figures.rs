//! Precision, recall and the other figures for a set.

use std::collections::BTreeMap;

use super::matching::{corrects, detects, matching};
use super::{Gold, GoldEdit, Prediction, Set};

/// The type of an error that is marked with no fix.
pub(super) const NO_FIX: &str = "UNK";

/// A count, or a rounded ratio.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Figure {
    /// A number of things.
    Count(usize),
    /// A percentage, a correlation or a rate.
    Ratio(f64),
}

/// Named figures, in the order to show them.
#[derive(Default)]
pub struct Figures {
    /// For the whole set.
    pub overall: Vec<(&'static str, Figure)>,
    /// For each type of error, or each paradigm of pairs.
    pub by_type: BTreeMap<String, Vec<(&'static str, Figure)>>,
}

impl Set {
    /// The figures for predictions from [`predict`](Self::predict) or [`read_predictions`](Self::read_predictions).
    pub fn score(&self, predictions: &[Prediction]) -> Figures {
        let mut figures = match &self.rows[0] {
            Gold { edits: Some(_), .. } => of_edits(&self.rows, predictions),
            Gold { acceptable: Some(_), .. } => {
                let truth = self.rows.iter().map(|row| row.acceptable == Some(true));
                Figures { overall: of_verdicts(truth, predictions).into(), ..Figures::default() }
            }
            _ => of_pairs(&self.rows, predictions),
        };
        figures.overall.insert(0, ("sentences", Figure::Count(self.rows.len())));
        figures
    }
}

fn rounded(value: f64, decimals: usize) -> Figure {
    Figure::Ratio(format!("{value:.decimals$}").parse().expect("a number was just written"))
}

fn percent(part: f64, whole: f64) -> Figure {
    rounded(if whole > 0.0 { 100.0 * part / whole } else { 0.0 }, 2)
}

fn share(part: usize, whole: usize) -> Figure {
    percent(part as f64, whole as f64)
}

fn f05(hits: usize, findings: usize, edits: usize) -> Figure {
    percent(1.25 * hits as f64, findings as f64 + 0.25 * edits as f64)
}

fn of_verdicts(truth: impl Iterator<Item = bool>, predictions: &[Prediction]) -> [(&'static str, Figure); 2] {
    let mut table = [[0.0f64; 2]; 2];
    truth.zip(predictions).for_each(|(right, said)| table[usize::from(right)][usize::from(said.valid)] += 1.0);
    let [[caught, missed], [alarms, passed]] = table;
    let spread = ((passed + missed) * (passed + alarms) * (caught + missed) * (caught + alarms)).sqrt();
    let correlation = if spread > 0.0 { (passed * caught - missed * alarms) / spread } else { 0.0 };
    [("mcc", rounded(correlation, 4)), ("accuracy", percent(passed + caught, predictions.len() as f64))]
}

#[derive(Default)]
struct Tally {
    edits: usize,
    found: usize,
    fixed: usize,
}

fn of_edits(rows: &[Gold], predictions: &[Prediction]) -> Figures {
    let mut by_type: BTreeMap<&str, Tally> = BTreeMap::new();
    let (mut findings, mut excused, mut words, mut clean, mut flagged) = (0, 0, 0, 0, 0);
    for (row, prediction) in rows.iter().zip(predictions) {
        let text: Vec<char> = row.text.chars().collect();
        let edits: Vec<&GoldEdit> = row.edits.iter().flatten().collect();
        let offered: Vec<_> = prediction.findings.iter().collect();
        let found = matching(&offered, &edits, |finding, edit| detects(&text, finding, edit));
        let fixed = matching(&offered, &edits, |finding, edit| edit.kind != NO_FIX && corrects(&text, finding, edit));
        // A finding on an error with no fix counts neither for correction nor against it.
        let others: Vec<_> =
            (0..offered.len()).filter(|&at| !fixed.contains(&Some(at))).map(|at| offered[at]).collect();
        let unfixable = matching(&others, &edits, |finding, edit| edit.kind == NO_FIX && detects(&text, finding, edit));
        excused += unfixable.iter().flatten().count();
        for ((edit, found), fixed) in edits.iter().zip(found).zip(fixed) {
            let tally = by_type.entry(&edit.kind).or_default();
            tally.edits += 1;
            tally.found += usize::from(found.is_some());
            tally.fixed += usize::from(fixed.is_some());
        }
        findings += offered.len();
        words += row.text.split_whitespace().count();
        clean += usize::from(edits.is_empty());
        flagged += usize::from(edits.is_empty() && !(offered.is_empty() && prediction.valid));
    }
    let total = |count: fn(&Tally) -> usize| by_type.values().map(count).sum::<usize>();
    let (edits, found, fixed) = (total(|tally| tally.edits), total(|tally| tally.found), total(|tally| tally.fixed));
    let fixable = edits - by_type.get(NO_FIX).map_or(0, |tally| tally.edits);
    let mut overall = vec![
        ("detection_precision", share(found, findings)),
        ("detection_recall", share(found, edits)),
        ("detection_f05", f05(found, findings, edits)),
        ("correction_precision", share(fixed, findings - excused)),
        ("correction_recall", share(fixed, fixable)),
        ("correction_f05", f05(fixed, findings - excused, fixable)),
        ("clean_flagged", share(flagged, clean)),
        ("findings_per_1000_words", share(10 * findings, words)),
    ];
    overall.extend(of_verdicts(rows.iter().map(|row| row.edits.as_ref().is_some_and(Vec::is_empty)), predictions));
    let names = ["edits", "findings", "found", "fixed", "clean", "flagged"];
    overall.extend(names.into_iter().zip([edits, findings, found, fixed, clean, flagged].map(Figure::Count)));
    let recalls = |(kind, Tally { edits, found, fixed }): (&str, Tally)| {
        let names = ["edits", "detection_recall", "correction_recall"];
        (kind.into(), names.into_iter().zip([Figure::Count(edits), share(found, edits), share(fixed, edits)]).collect())
    };
    Figures { overall, by_type: by_type.into_iter().map(recalls).collect() }
}

fn of_pairs(rows: &[Gold], predictions: &[Prediction]) -> Figures {
    let mut by_type: BTreeMap<&str, (usize, f64)> = BTreeMap::new();
    for (row, [good, bad]) in rows.iter().step_by(2).zip(predictions.as_chunks().0) {
        let by_findings = (bad.findings.len() as f64, good.findings.len() as f64);
        let (good, bad) = good.probability.zip(bad.probability).unwrap_or(by_findings);
        let (pairs, wins) = by_type.entry(row.paradigm.as_deref().unwrap_or("all")).or_default();
        *pairs += 1;
        *wins += if good == bad { 0.5 } else { f64::from(good > bad) };
    }
    let accuracy = percent(by_type.values().map(|&(_, wins)| wins).sum(), rows.len() as f64 / 2.0);
    let of_type = |(name, (pairs, wins)): (&str, (usize, f64))| {
        (name.into(), vec![("pairs", Figure::Count(pairs)), ("accuracy", percent(wins, pairs as f64))])
    };
    Figures { overall: vec![("accuracy", accuracy)], by_type: by_type.into_iter().map(of_type).collect() }
}
