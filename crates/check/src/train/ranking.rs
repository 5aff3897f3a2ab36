//! Fits the probability of a sentence to pairs: a clean sentence, and a copy of it with one error.
//!
//! Good sentences differ far more from one another than from their copies, so a fit that sees them singly gives little
//! weight to what tells a pair apart. Without marked texts there is no better guide than the pairs.

use sentval_text::Sentence;

use super::judge::logistic_regression;
use super::school::{School, Share};
use super::seeded;
use crate::advice::Advisers;
use crate::evidence::{Evidence, Models};
use crate::judge::{Judge, SENTENCE_FEATURES, sentence_features};

const MAX_PAIRS: usize = 4000;

/// The weights of [`sentence_features`]. The pairs give their proportions, and the single sentences their scale.
pub fn weights(school: &School<'_>, models: &Models, advisers: &Advisers, judge: &Judge) -> [f32; SENTENCE_FEATURES] {
    let texts: Vec<&str> = school.held_out(Share::Calibration).collect();
    let pair = |(index, text): (usize, &&str)| {
        let copy = school.generator.spoil_once(text, &mut seeded(7, index))?;
        Some([Sentence::new(*text), Sentence::new(copy.text)])
    };
    let some = texts.iter().enumerate().step_by(texts.len() / MAX_PAIRS + 1);
    let sentences: Vec<Sentence> = some.filter_map(pair).flatten().collect();
    let rows = models.map(&sentences, |evidence: Evidence<'_>| {
        let mut contenders = judge.contenders(&evidence);
        advisers.advise(&evidence, &mut contenders);
        let confidences: Vec<f32> = contenders.iter().map(|one| judge.confidence(one)).collect();
        sentence_features(&evidence.overview, &confidences)
    });
    let difference =
        |[right, wrong]: &[[f32; SENTENCE_FEATURES]; 2]| (std::array::from_fn(|at| right[at] - wrong[at]), true);
    let differences: Vec<_> = rows.as_chunks().0.iter().map(difference).collect();
    let proportions = logistic_regression(&differences, [0.0; SENTENCE_FEATURES]);

    let scores: Vec<f32> =
        rows.iter().map(|row| row.iter().zip(proportions).map(|(value, weight)| value * weight).sum()).collect();
    let mean = scores.iter().sum::<f32>() / scores.len().max(1) as f32;
    let singles: Vec<_> = scores
        .iter()
        .zip([true, false].repeat(scores.len()))
        .map(|(score, is_right)| ([1.0, score - mean], is_right))
        .collect();
    let [offset, scale] = logistic_regression(&singles, [0.0, 1.0]);
    let mut weights = proportions.map(|weight| scale * weight);
    weights[0] = offset - scale * mean;
    weights
}
