//! The closing evaluation, on held-out sentences and copies of them with an error.

use foldhash::HashSet;
use sentval_text::Sentence;
use serde::Serialize;

use super::corpus::{Corpus, Stretch};
use super::generator::Generator;
use super::seeded;
use crate::{Checker, Finding, Marked, Settings};

/// The most sentences that are tried, without an encoder and with one.
const SENTENCES: [usize; 2] = [4000, 1000];

/// How a checker does on sentences that no part of it was fitted to.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Evaluation {
    /// How many clean sentences were tried.
    pub sentences: usize,
    /// Those that got a finding.
    pub flagged: usize,
    /// How many copies with one generated error were tried.
    pub copies: usize,
    /// Those that got a lower probability than their original.
    pub ranked_lower: usize,
    /// Those that got a finding at the error.
    pub found: usize,
    /// Those whose original was the first fix.
    pub fixed: usize,
}

/// The sentences to try, as they were written, each with its copy if one could be made.
pub struct Trial(Vec<(Sentence, Option<Marked>)>);

impl Trial {
    /// A sentence that the training text has too, as boilerplate is, would flatter the model and is left out.
    pub fn new<'a>(corpus: &Corpus, text: impl Iterator<Item = &'a Stretch>, checker: &Checker) -> Self {
        let text: Vec<_> = text.collect();
        let own = || text.iter();
        let mut unseen: HashSet<&str> = own().flat_map(|stretch| stretch.lines()).map(str::trim_start).collect();
        corpus
            .training
            .iter()
            .flat_map(|stretch| stretch.lines())
            .for_each(|line| _ = unseen.remove(line.trim_start()));
        let lines = own().flat_map(|stretch| stretch.lines().zip(stretch.written_lines()));
        let texts: Vec<&str> =
            lines.filter(|(line, _)| unseen.remove(line.trim_start())).map(|(_, text)| text).collect();
        let (generator, most) = (
            Generator::new(&checker.models.lexicon, [].iter()),
            SENTENCES[usize::from(checker.models.encoder.is_some())],
        );
        let with_copy = |(index, text): (usize, &&str)| {
            (Sentence::new(text.trim_start()), generator.spoil_once(text.trim_start(), &mut seeded(6, index)))
        };
        Self(texts.iter().step_by(texts.len().div_ceil(most).max(1)).enumerate().map(with_copy).collect())
    }

    pub fn evaluate(&self, checker: &Checker) -> Evaluation {
        let check = |sentences: Vec<Sentence>| checker.check(&sentences, &Settings::default());
        let verdicts = check(self.0.iter().map(|(sentence, _)| sentence.clone()).collect());
        let pairs =
            || self.0.iter().zip(&verdicts).filter_map(|((right, copy), own)| Some((right, copy.as_ref()?, own)));
        let flagged = verdicts.iter().filter(|verdict| !verdict.findings.is_empty()).count();
        let mut all = Evaluation { sentences: verdicts.len(), flagged, ..Evaluation::default() };
        for ((right, copy, own), verdict) in
            pairs().zip(check(pairs().map(|(_, copy, _)| Sentence::new(&*copy.text)).collect()))
        {
            let error = &copy.edits[0].span;
            let touches = |finding: &Finding| finding.span.start <= error.end && error.start <= finding.span.end;
            let mends = |Finding { span, fixes, .. }: &Finding| {
                fixes
                    .first()
                    .is_some_and(|fix| [&copy.text[..span.start], fix, &copy.text[span.end..]].concat() == right.text)
            };
            all.copies += 1;
            all.ranked_lower += usize::from(verdict.probability < own.probability);
            all.found += usize::from(verdict.findings.iter().any(|finding| touches(finding) || mends(finding)));
            all.fixed += usize::from(verdict.findings.iter().any(mends));
        }
        all
    }
}
