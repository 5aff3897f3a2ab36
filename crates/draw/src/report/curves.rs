//! Precision and recall of finding wrong sentences, as a threshold rises.

/// The bands of lengths, each ten words wide but the last.
pub(super) const BANDS: [&str; 4] = ["0–9", "10–19", "20–29", "30 or more"];
/// How many steps the threshold takes.
const STEPS: usize = 1000;
/// A curve starts once it has found this share of the wrong sentences; before that its precision is mostly chance.
const LEAST_RECALL: f64 = 0.05;
/// A drawn curve has a point at about each such gain in recall.
const RECALL_STEP: f64 = 0.02;

/// How many wrong and right sentences have each score.
#[derive(Clone)]
pub(super) struct Curve(Vec<[u64; 2]>);

impl Default for Curve {
    fn default() -> Self {
        Self(vec![[0; 2]; STEPS + 1])
    }
}

impl Curve {
    /// `score` is from 0 to 1, and higher for a better sentence.
    pub fn add(&mut self, score: f64, is_right: bool) {
        self.0[((score * STEPS as f64) as usize).min(STEPS)][usize::from(is_right)] += 1;
    }

    /// How many sentences are wrong, and how many right.
    pub fn totals(&self) -> [u64; 2] {
        [0, 1].map(|kind| self.0.iter().map(|counts| counts[kind]).sum())
    }

    /// Recall and precision at each threshold that finds one more wrong sentence.
    fn steps(&self) -> impl Iterator<Item = [f64; 2]> {
        let (all_wrong, mut found, mut flagged) = (self.totals()[0] as f64, 0.0, 0.0);
        self.0.iter().filter_map(move |&[wrong, right]| {
            found += wrong as f64;
            flagged += (wrong + right) as f64;
            (wrong > 0).then(|| [found / all_wrong, found / flagged])
        })
    }

    /// The same in percent, thinned for drawing.
    pub fn points(&self) -> impl Iterator<Item = [f64; 2]> {
        let mut next = LEAST_RECALL;
        let is_drawn = move |&[recall, _]: &[f64; 2]| {
            let is_far = recall >= next.min(1.0);
            next = if is_far { recall + RECALL_STEP } else { next };
            is_far
        };
        self.steps().filter(is_drawn).map(|point| point.map(|share| 100.0 * share))
    }

    /// The mean precision over the wrong sentences; `None` unless there are both wrong and right ones.
    pub fn average_precision(&self) -> Option<f64> {
        let mut last = 0.0;
        let area = self.steps().map(|[recall, precision]| (recall - std::mem::replace(&mut last, recall)) * precision);
        self.totals().iter().all(|&total| total > 0).then_some(area.sum())
    }
}
