//! Fits the judge's trees, and calibrates them.

use forust_ml::{GradientBooster, Matrix};

use crate::advice::Advice;
use crate::change::Change;
use crate::evidence::Evidence;
use crate::fluency::{self, Fluency};
use crate::forest::{DEPTH, Forest, LEAVES, ROW, Tree};
use crate::judge::{CONTENDER_FEATURES, Calibration, Contender, Judge, sentence_features};
use crate::network::sigmoid;
use crate::witness::FEATURES;
use crate::{Error, Result};

/// The share of held-out clean sentences that may be called garbled.
const GARBLED_ALARMS: f32 = 0.0002;

/// The evidence on a sentence whose errors are known.
pub struct Case<'a> {
    pub evidence: Evidence<'a>,
    pub changes: &'a [Change],
    /// How much it counts in training.
    pub weight: f32,
}

/// A case with its contenders, each with all the advice on offer.
pub struct Hearing<'a> {
    pub case: &'a Case<'a>,
    pub contenders: Vec<Contender>,
    pub weight: f32,
}

impl Case<'_> {
    fn is_right(&self, candidate: usize) -> bool {
        self.changes.iter().any(|gold| is_same(gold, &self.evidence.candidates[candidate].change))
    }

    /// Whether each contender is at an error. An error counts for one: the right fix, or else the likeliest.
    fn hits(&self, contenders: &[Contender]) -> Vec<bool> {
        let mut hits = vec![false; contenders.len()];
        for gold in self.changes {
            let change = |index: usize| &self.evidence.candidates[contenders[index].candidate].change;
            let touches = |index: &usize| {
                let own = change(*index);
                !hits[*index]
                    && (own.overlaps(gold) || own.distance(gold) == 0 && own.span.is_empty() != gold.span.is_empty())
            };
            let merit = |index: usize| f32::from(is_same(gold, change(index))) + contenders[index].row[FEATURES];
            if let Some(best) = (0..contenders.len()).filter(touches).max_by(|&a, &b| merit(a).total_cmp(&merit(b))) {
                hits[best] = true;
            }
        }
        hits
    }
}

fn is_same(first: &Change, second: &Change) -> bool {
    first.span == second.span && first.fix == second.fix
}

/// A row of features, whether the answer for it is yes, and its weight.
type Sample<'a> = (&'a [f32; ROW], bool, f32);

/// The forest that says whether a candidate is the right fix.
pub fn fit_fixes<'a>(cases: impl Iterator<Item = &'a Case<'a>>) -> Result<Forest> {
    let candidates = cases.flat_map(|case| {
        let rows =
            case.evidence.rows.iter().enumerate().filter(|&(index, _)| !case.evidence.candidates[index].is_blank);
        rows.map(move |(index, row)| (row, case.is_right(index), case.weight))
    });
    boost(&candidates.collect::<Vec<_>>(), &Vec::from_iter(0..FEATURES), 200, 0.12)
}

/// The forest that says whether there is an error where a contender is.
pub fn fit_errors(hearings: &[Hearing<'_>], advice: &[Advice]) -> Result<Forest> {
    let samples = hearings.iter().flat_map(|Hearing { case, contenders, weight }| {
        contenders.iter().zip(case.hits(contenders)).map(|(contender, hit)| (&contender.row, hit, *weight))
    });
    let features = (0..CONTENDER_FEATURES).chain(advice.iter().flat_map(|advice| advice.slots()));
    boost(&samples.collect::<Vec<_>>(), &features.collect::<Vec<_>>(), 240, 0.05)
}

/// The forest that tells garbled sentences from good ones; it has no trees if there are none of either.
pub fn fit_garbled<'a>(garbled: &'a [Case<'a>], good: impl Iterator<Item = &'a Case<'a>>) -> Result<Forest> {
    let cases = garbled.iter().map(|case| (case, true)).chain(good.map(|case| (case, false)));
    let rows: Vec<_> =
        cases.filter_map(|(case, answer)| Some((case.evidence.fluency.as_ref()?.row(), answer))).collect();
    if rows.iter().all(|row| row.1) || !rows.iter().any(|row| row.1) {
        return Ok(Forest::default());
    }
    let samples: Vec<Sample<'_>> = rows.iter().map(|(row, answer)| (row, *answer, 1.0)).collect();
    boost(&samples, &Vec::from_iter(0..fluency::FEATURES), 96, 0.12)
}

/// Fits the confidences to `marked`, the sentence probability to both, and the threshold to flag the share
/// `false_alarms` of `clean`. The trees must have seen neither. Returns the share that is flagged.
pub fn calibrate(judge: &mut Judge, marked: &[Hearing<'_>], clean: &[Hearing<'_>], false_alarms: f32) -> f32 {
    let mut samples = Vec::new();
    for Hearing { case, contenders, .. } in marked {
        let scores = contenders.iter().map(|contender| [1.0, judge.errors.score(&contender.row)]);
        samples.extend(scores.zip(case.hits(contenders)));
    }
    let edit = logistic_regression(&samples, [0.0, 1.0]);
    judge.calibration = Calibration { edit, ..Calibration::default() };

    let confidences = |heard: &Hearing<'_>| -> Vec<f32> {
        heard.contenders.iter().map(|contender| judge.confidence(contender)).collect()
    };
    let sample = |heard: &Hearing<'_>| {
        (sentence_features(&heard.case.evidence.overview, &confidences(heard)), heard.case.changes.is_empty())
    };
    let some_clean = clean.iter().step_by(clean.len() / marked.len().max(1) + 1);
    let sentence = logistic_regression(&marked.iter().chain(some_clean).map(sample).collect::<Vec<_>>(), [0.0; _]);

    let highest: Vec<f32> = clean.iter().map(|heard| confidences(heard).into_iter().fold(0.0, f32::max)).collect();
    // What is likelier right than wrong is never an error, however few the false alarms.
    let threshold = bar(highest.clone(), false_alarms).unwrap_or(0.0).max(0.5);
    let odds = |fluency: Option<&Fluency>| fluency.map_or(f32::MIN, |fluency| judge.garbled.score(&fluency.row()));
    let passed = clean.iter().zip(&highest).filter(|&(_, &highest)| highest < threshold);
    let garbled = bar(passed.map(|(heard, _)| odds(heard.case.evidence.fluency.as_ref())).collect(), GARBLED_ALARMS);
    let garbled = garbled.filter(|_| !judge.garbled.trees.is_empty());
    let garbled = garbled.map(|bar| (threshold / (1.0 - threshold).max(1e-6)).ln() - bar.max(0.0));
    judge.calibration = Calibration { edit, sentence, threshold, garbled, advice: Vec::new() };
    highest.iter().filter(|&&confidence| confidence >= threshold).count() as f32 / highest.len().max(1) as f32
}

/// The least value that no more than `share` of `values` reach.
fn bar(mut values: Vec<f32>, share: f32) -> Option<f32> {
    values.sort_by(|a, b| b.total_cmp(a));
    values.get((share * values.len() as f32) as usize).map(|value| value.next_up())
}

/// Grows trees on those `features` of the rows.
fn boost(samples: &[Sample<'_>], features: &[usize], trees: usize, rate: f32) -> Result<Forest> {
    if !samples.iter().any(|sample| sample.1) {
        return Err(Error::Judge("the held-out text gives too few examples; use a larger corpus".into()));
    }
    let blank = Tree { thresholds: [f32::INFINITY; LEAVES], features: [0; LEAVES], leaves: [0.0; LEAVES] };
    if samples.iter().all(|sample| sample.1) {
        return Ok(Forest { trees: vec![Tree { leaves: [(samples.len() as f32).ln_1p(); LEAVES], ..blank }].into() });
    }
    let columns = features.iter().flat_map(|&feature| samples.iter().map(move |sample| f64::from(sample.0[feature])));
    let columns: Vec<f64> = columns.collect();
    let (answers, weights): (Vec<f64>, Vec<f64>) =
        samples.iter().map(|sample| (f64::from(sample.1), f64::from(sample.2))).unzip();
    let mut booster = GradientBooster::default()
        .set_iterations(trees)
        .set_learning_rate(rate)
        .set_max_depth(DEPTH)
        .set_nbins(128)
        .set_l2(10.0)
        .set_min_leaf_weight(10.0)
        .set_colsample_bytree(0.6)
        .set_allow_missing_splits(false);
    let matrix = Matrix::new(&columns, samples.len(), features.len());
    booster.fit(&matrix, &answers, &weights, None).map_err(|error| Error::Judge(error.to_string()))?;

    let flatten = |(index, grown): (usize, &forust_ml::tree::Tree)| {
        let mut tree = blank;
        let mut pending = vec![(0, 1)];
        while let Some((node, place)) = pending.pop() {
            let split = &grown.nodes[node];
            if place >= LEAVES {
                tree.leaves[place - LEAVES] =
                    split.weight_value + if index == 0 { booster.base_score as f32 } else { 0.0 };
            } else if split.is_leaf {
                pending.push((node, 2 * place));
            } else {
                (tree.thresholds[place], tree.features[place]) =
                    (split.split_value as f32, features[split.split_feature] as u8);
                pending.extend([(split.left_child, 2 * place), (split.right_child, 2 * place + 1)]);
            }
        }
        tree
    };
    Ok(Forest { trees: booster.trees.iter().enumerate().map(flatten).collect::<Vec<_>>().into() })
}

/// The weights of a logistic model, drawn a little towards `prior`, by coordinate descent on a quadratic bound.
pub fn logistic_regression<const N: usize>(samples: &[([f32; N], bool)], prior: [f32; N]) -> [f32; N] {
    let mut weights = prior;
    for index in (0..N).cycle().take(N * 1000) {
        let (mut slope, mut curvature) = (weights[index] - prior[index], 1.0);
        for (features, answer) in samples {
            let log_odds = features.iter().zip(weights).map(|(value, weight)| value * weight).sum();
            slope += (sigmoid(log_odds) - f32::from(*answer)) * features[index];
            curvature += 0.25 * features[index] * features[index];
        }
        weights[index] -= slope / curvature;
    }
    weights
}
