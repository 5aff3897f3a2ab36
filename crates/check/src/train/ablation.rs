//! Measures what each kind of advice adds to a judge, and what it costs.

use std::time::Instant;

use sentval_store::Store;

use super::exam::{Exam, Sheet};
use super::judge::Hearing;
use crate::advice::{Advice, Advisers};
use crate::eval::{Figure, Set};
use crate::evidence::Models;
use crate::marked::Example;
use crate::{Checker, Result, Settings};

/// The judges learn from one in this many of the sentences that are not marked, since parsing them all takes long.
const STEP: usize = 5;
/// Time is measured on this many sentences of the first set.
const TIMED_SENTENCES: usize = 300;

/// Trains a judge with no advice, with each kind alone and with all that `model` can give, and logs the figures of each
/// on `sets`.
pub fn ablate<'a>(
    exam: &'a Exam<'a>,
    models: &Models,
    model: &Store,
    sets: &[Set],
    false_alarms: f32,
    log: &dyn Fn(&str),
) -> Result<()> {
    let offered = Vec::from_iter(Advice::ALL.into_iter().filter(|advice| advice.is_in(model)));
    let advisers = Advisers::read(model, &offered)?;
    let unlabelled = |sentence| Example { sentence, changes: Vec::new() };
    let sheets = Vec::from_iter(sets.iter().map(|set| Sheet::new(set.sentences().into_iter().map(unlabelled), 1.0)));
    let cases = Vec::from_iter(sheets.iter().map(|sheet| sheet.cases(models)));
    let hearings = Vec::from_iter(cases.iter().map(|cases| exam.hear(&advisers, cases, 1)));
    let sitting = exam.sitting(&advisers, STEP);
    for advice in [&[][..]].into_iter().chain(offered.chunks(1)).chain((offered.len() > 1).then_some(&offered[..])) {
        let (judge, advisers) = (sitting.judge(advice, false_alarms)?.0, Advisers::read(model, advice)?.into());
        let checker = Checker { models: models.clone(), advisers, judge, messages: Default::default() };
        let figures: String = sets.iter().zip(&hearings).map(|(set, heard)| figures(&checker, set, heard)).collect();
        let (names, micros) =
            (Vec::from_iter(advice.iter().map(|own| own.name())), micros_a_word(&checker, &hearings[0]));
        log(&format!("advice [{}]: {figures}{micros:.1} µs more a word", names.join(", ")));
    }
    Ok(())
}

pub fn figures(checker: &Checker, set: &Set, hearings: &[Hearing<'_>]) -> String {
    let verdict = |heard: &Hearing<'_>| checker.verdict(&heard.case.evidence, &heard.contenders, &Settings::default());
    let shown = |(name, figure): (&str, Figure)| match (name, figure) {
        ("detection_f05" | "correction_f05" | "clean_flagged", Figure::Ratio(ratio)) => {
            Some(format!(" {name} {ratio:.1}"))
        }
        _ => None,
    };
    let overall = set.score(&set.predictions(hearings.iter().map(verdict).collect())).overall;
    format!("{}{}; ", set.name(), overall.into_iter().filter_map(shown).collect::<String>())
}

/// What the checker's advice takes on one thread. Each sentence counts by its quickest of a few tries, which other
/// work on the machine hardly changes.
fn micros_a_word(checker: &Checker, hearings: &[Hearing<'_>]) -> f64 {
    let timed = &hearings[..hearings.len().min(TIMED_SENTENCES)];
    let time = |heard: &Hearing<'_>| {
        let (mut contenders, began) = (heard.contenders.clone(), Instant::now());
        checker.advisers.advise(&heard.case.evidence, &mut contenders);
        began.elapsed().as_secs_f64()
    };
    let tries = [(); 3].map(|()| Vec::from_iter(timed.iter().map(time)));
    let seconds: f64 = (0..timed.len()).map(|at| tries.iter().map(|times| times[at]).fold(f64::MAX, f64::min)).sum();
    let words = timed.iter().flat_map(|heard| heard.case.evidence.reading.sentence.text.split_whitespace()).count();
    1e6 * seconds / words as f64
}
