//! The sentences that a judge learns from, which no other model has seen, with the evidence on them.

use rayon::prelude::*;
use sentval_text::Sentence;

use super::garble::garble;
use super::judge::{self, Case, Hearing};
use super::lessons::Lessons;
use super::school::{Share, clean};
use super::seeded;
use crate::Result;
use crate::advice::{Advice, Advisers};
use crate::change::Change;
use crate::evidence::Models;
use crate::judge::Judge;
use crate::marked::Example;

/// What a sentence with generated errors counts for in a judge's training, beside a marked one. The generator
/// makes far more slips than careful writers do, and a judge that believed it would doubt every rare word.
const GENERATED_WEIGHT: f32 = 0.17;
/// Only sentences shorter than this get a lone slip.
const SHORT_BYTES: usize = 90;
/// With fewer marked sentences than this to learn from or to calibrate on, generated errors stand in.
pub const MIN_MARKED: usize = 200;
/// About how many sentences are garbled.
const GARBLED: usize = 3000;

/// The evidence that a judge learns from, and is calibrated on.
pub struct Exam<'a> {
    /// It has the forests that hear no advice.
    unfinished: Judge,
    marked: Vec<Case<'a>>,
    /// Sentences of the corpus, clean and with generated errors.
    made: Vec<Case<'a>>,
    marked_to_calibrate: Vec<Case<'a>>,
    clean_to_calibrate: Vec<Case<'a>>,
}

/// An exam's contenders, with some advice on them.
pub struct Sitting<'a> {
    unfinished: &'a Judge,
    training: Vec<Hearing<'a>>,
    marked: Vec<Hearing<'a>>,
    clean: Vec<Hearing<'a>>,
}

impl<'a> Exam<'a> {
    /// Picks the contenders of every `step`th case, which then counts for as many, and takes advice on them.
    pub fn hear(&self, advisers: &Advisers, cases: &'a [Case<'a>], step: usize) -> Vec<Hearing<'a>> {
        let hear = |case: &'a Case<'a>| {
            let mut contenders = self.unfinished.contenders(&case.evidence);
            advisers.advise(&case.evidence, &mut contenders);
            Hearing { case, contenders, weight: case.weight * step as f32 }
        };
        cases.par_iter().step_by(step).map(hear).collect()
    }

    /// Takes advice on the marked sentences, and on every `step`th of the others.
    pub fn sitting(&'a self, advisers: &Advisers, step: usize) -> Sitting<'a> {
        let mut training = self.hear(advisers, &self.marked, 1);
        training.extend(self.hear(advisers, &self.made, step));
        let [marked, clean] =
            [&self.marked_to_calibrate, &self.clean_to_calibrate].map(|own| self.hear(advisers, own, 1));
        Sitting { unfinished: &self.unfinished, training, marked, clean }
    }
}

impl Sitting<'_> {
    /// The judge that hears `advice`, and the share of held-out clean sentences that it flags.
    pub fn judge(&self, advice: &[Advice], false_alarms: f32) -> Result<(Judge, f32)> {
        let mut judge = Judge { errors: judge::fit_errors(&self.training, advice)?, ..self.unfinished.clone() };
        let flagged = judge::calibrate(&mut judge, &self.marked, &self.clean, false_alarms);
        judge.calibration.advice = advice.into();
        Ok((judge, flagged))
    }
}

impl Lessons<'_> {
    /// Gathers the evidence of `models`, and hands it to `sit`.
    pub fn exam<T>(&self, models: &Models, sit: impl for<'e> FnOnce(&'e Exam<'e>) -> Result<T>) -> Result<T> {
        let school = &self.school;
        let texts: Vec<&str> = school.held_out(Share::Judges).collect();
        let held_out = || texts.iter().copied();
        let with_errors = |(index, text)| school.corrupted(text, &mut seeded(4, index));
        let with_slip = |(index, text)| school.slipped(text, &mut seeded(5, index));
        let short = held_out().filter(|text| text.len() < SHORT_BYTES).flat_map(|text| [text; 2]);
        let [own, foreign] = [0, 1].map(|half| Sheet::new(held_out().skip(half).step_by(2).map(clean), 1.0));
        let marked = Sheet::new(school.marked(Share::Judges).into_iter().cloned(), 1.0);
        let weight = if marked.sentences.len() < MIN_MARKED { 1.0 } else { GENERATED_WEIGHT };
        let erring = Sheet::new(held_out().enumerate().map(with_errors), weight);
        let slipped = Sheet::new(short.enumerate().map(with_slip), weight);
        let garbled = held_out().enumerate().step_by(texts.len() / GARBLED + 1);
        let garbled = garbled.filter_map(|(index, text)| garble(text, &texts, &mut seeded(8, index)));
        let garbled = Sheet::new(garbled.map(|text| clean(&text)), 1.0);

        let without_jargon = Models { lexicon: self.without_jargon.clone(), ..models.clone() };
        let made = [&erring, &slipped, &own].into_iter().flat_map(|sheet| sheet.cases(models));
        let (made, marked): (Vec<_>, _) = (made.chain(foreign.cases(&without_jargon)).collect(), marked.cases(models));
        let all = || marked.iter().chain(&made);
        let unfinished = Judge {
            fixes: judge::fit_fixes(all())?,
            garbled: judge::fit_garbled(&garbled.cases(models), all().filter(|case| case.changes.is_empty()))?,
            ..Judge::default()
        };

        let mut known = Sheet::new(school.marked(Share::Calibration).into_iter().cloned(), 1.0);
        if known.sentences.len() < MIN_MARKED {
            known = Sheet::new(school.held_out(Share::Calibration).enumerate().map(with_errors), 1.0);
        }
        let clean = Sheet::new(school.held_out(Share::Calibration).map(clean), 1.0);
        let [marked_to_calibrate, clean_to_calibrate] = [&known, &clean].map(|sheet| sheet.cases(models));
        sit(&Exam { unfinished, marked, made, marked_to_calibrate, clean_to_calibrate })
    }
}

/// Sentences with their answers.
pub struct Sheet {
    sentences: Vec<Sentence>,
    changes: Vec<Vec<Change>>,
    weight: f32,
}

impl Sheet {
    pub fn new(examples: impl Iterator<Item = Example>, weight: f32) -> Self {
        let (sentences, changes) = examples.map(|example| (example.sentence, example.changes)).unzip();
        Self { sentences, changes, weight }
    }

    pub fn cases<'a>(&'a self, models: &'a Models) -> Vec<Case<'a>> {
        let evidence = models.map(&self.sentences, |evidence| evidence).into_iter().zip(&self.changes);
        evidence.map(|(evidence, changes)| Case { evidence, changes, weight: self.weight }).collect()
    }
}
