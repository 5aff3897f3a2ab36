//! Turns evidence into probabilities, in two steps: which fix is best at each place, and whether the place is wrong.

use sentval_store::{Result, Store, Writer};
use serde::{Deserialize, Serialize};

use crate::advice::Advice;
use crate::change::Action;
use crate::evidence::{Evidence, Overview};
use crate::fluency::Fluency;
use crate::forest::{Forest, ROW};
use crate::network::sigmoid;
use crate::witness::FEATURES;

/// The features of a contender: a candidate's own, and those that compare it with the others.
pub const CONTENDER_FEATURES: usize = FEATURES + 8;
pub const SENTENCE_FEATURES: usize = 10;
/// The prefixes of the sections of the judge that does without the encoder, and of the one that hears it.
pub const FAST_JUDGE: &str = "judge";
pub const FULL_JUDGE: &str = "judge.full";
/// A fix that is less likely than this to be right is never offered.
const MIN_FIX_PROBABILITY: f32 = 0.1;
/// Edits this many tokens apart, or fewer, may be two ways to mend one error.
const REACH: usize = 2;
/// A neighbour is taken as made, and so as bearing on an edit, if it is at least this likely.
const LIKELY: f32 = 0.25;

#[derive(Clone, Default)]
pub struct Judge {
    /// Whether a candidate is the right fix.
    pub fixes: Forest,
    /// Whether there is an error where a contender is.
    pub errors: Forest,
    /// Whether a whole sentence is garbled.
    pub garbled: Forest,
    pub calibration: Calibration,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Calibration {
    /// The offset and the slope that turn the second forest's log-odds into true ones.
    pub edit: [f32; 2],
    /// The weights of [`sentence_features`] in the log-odds that a sentence is right.
    pub sentence: [f32; SENTENCE_FEATURES],
    /// The least confidence that is reported by default.
    pub threshold: f32,
    /// What to add to the third forest's log-odds, so that hardly any good sentence reaches the threshold.
    /// `None` if that forest has no trees.
    pub garbled: Option<f32>,
    /// What the second forest hears besides the evidence.
    pub advice: Vec<Advice>,
}

/// The best candidate at its place.
#[derive(Clone)]
pub struct Contender {
    pub candidate: usize,
    /// The other candidates for the same tokens that are nearly as good, best first.
    pub alternatives: Vec<usize>,
    pub row: [f32; ROW],
}

impl Judge {
    /// The candidates that no better one overlaps, in order of place.
    pub fn contenders(&self, evidence: &Evidence<'_>) -> Vec<Contender> {
        let change = |index: usize| &evidence.candidates[index].change;
        let is_of_form =
            |index: usize| change(index).action.changes_only_case() || change(index).action == Action::Respace;
        let is_blank = |index: usize| evidence.candidates[index].is_blank;
        // A blank has no chance of being the fix, so it is chosen only where nothing else is.
        let chance =
            |index: usize| if is_blank(index) { 0.0 } else { sigmoid(self.fixes.score(&evidence.rows[index])) };
        let chances: Vec<f32> = (0..evidence.rows.len()).map(chance).collect();
        let mut ranked: Vec<usize> =
            (0..chances.len()).filter(|&index| chances[index] >= MIN_FIX_PROBABILITY || is_blank(index)).collect();
        let (in_order, total) = (ranked.clone(), ranked.iter().map(|&index| chances[index]).sum::<f32>());
        ranked.sort_by(|&a, &b| chances[b].total_cmp(&chances[a]));
        // No edit spans more tokens than this, so those that start further off are out of reach.
        let near = |index: usize| {
            let (start, margin) = (change(index).span.start, REACH + 4);
            let first = in_order.partition_point(|&other| change(other).span.start + margin < start);
            let others =
                in_order[first..].iter().copied().take_while(move |&other| change(other).span.start <= start + margin);
            others.filter(move |&other| other != index && change(index).distance(change(other)) <= REACH)
        };
        let mut chosen = vec![false; chances.len()];
        for index in ranked {
            chosen[index] = !near(index).any(|other| chosen[other] && change(index).overlaps(change(other)));
        }
        let contender = |index: usize| {
            let (own, chance) = (change(index), chances[index]);
            let (mut at_place, mut runner_up, mut rivals) = (chance, 0.0f32, [0.0f32; 2]);
            let (mut alternatives, mut synergy) = (Vec::new(), 0.0f32);
            for other in near(index) {
                if own.overlaps(change(other)) {
                    at_place += chances[other];
                    runner_up = runner_up.max(chances[other]);
                    alternatives
                        .extend((change(other).span == own.span && chances[other] > 0.15 * chance).then_some(other));
                } else if chosen[other] {
                    let rival = &mut rivals[usize::from(own.distance(change(other)) > 0)];
                    *rival = rival.max(chances[other]);
                    if chances[other] > chance.max(LIKELY) && !is_of_form(index) && !is_of_form(other) {
                        synergy = synergy.min(evidence.synergy(index, other));
                    }
                }
            }
            alternatives.sort_by(|&a, &b| chances[b].total_cmp(&chances[a]));
            let mut row = evidence.rows[index];
            let compared =
                [chance, at_place, runner_up, rivals[0], rivals[1], chance - rivals[0], total - at_place, synergy];
            row[FEATURES..CONTENDER_FEATURES].copy_from_slice(&compared);
            Contender { candidate: index, alternatives, row }
        };
        in_order.iter().copied().filter(|&index| chosen[index]).map(contender).collect()
    }

    /// The probability of an error where `contender` is.
    pub fn confidence(&self, contender: &Contender) -> f32 {
        let [offset, slope] = self.calibration.edit;
        sigmoid(offset + slope * self.errors.score(&contender.row))
    }

    /// The confidence that a sentence is too garbled for any edit to mend.
    pub fn garbled(&self, fluency: &Fluency) -> f32 {
        self.calibration.garbled.map_or(0.0, |offset| sigmoid(offset + self.garbled.score(&fluency.row())))
    }

    /// The probability that a sentence is right, given the confidences of all its contenders.
    pub fn probability(&self, overview: &Overview, confidences: &[f32]) -> f64 {
        let features = sentence_features(overview, confidences);
        let log_odds: f32 = features.iter().zip(self.calibration.sentence).map(|(value, weight)| value * weight).sum();
        1.0 / (1.0 + f64::from(-log_odds).exp())
    }

    pub fn read(store: &Store, prefix: &str) -> Result<Self> {
        Ok(Self {
            fixes: Forest::read(store, &format!("{prefix}.fixes"))?,
            errors: Forest::read(store, &format!("{prefix}.errors"))?,
            garbled: Forest::read(store, &format!("{prefix}.garbled"))?,
            calibration: store.json(&format!("{prefix}.calibration"))?,
        })
    }

    pub fn write(&self, writer: &mut Writer, prefix: &str) -> Result<()> {
        self.fixes.write(writer, &format!("{prefix}.fixes"))?;
        self.errors.write(writer, &format!("{prefix}.errors"))?;
        self.garbled.write(writer, &format!("{prefix}.garbled"))?;
        writer.add_json(&format!("{prefix}.calibration"), &self.calibration)
    }
}

/// All but the second are continuous, so that any two sentences can be ranked.
pub fn sentence_features(overview: &Overview, confidences: &[f32]) -> [f32; SENTENCE_FEATURES] {
    let surprise: f32 = confidences.iter().map(|confidence| -(1.0 - confidence).max(1e-4).ln()).sum();
    let words = overview.tokens + 1.0;
    let fit = (overview.log10 - overview.unigram_log10) / words;
    let [of_network, of_encoder] = overview.suspicions.map(|expected| expected.max(1e-6).ln());
    [
        1.0,
        (surprise + 0.1).ln(),
        of_network,
        of_encoder,
        overview.wrong,
        fit,
        overview.log10 / words,
        words.ln(),
        overview.within_terms / words,
        overview.unknown,
    ]
}
