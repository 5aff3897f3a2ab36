//! Bracket scores in evalb's layout, which many scripts read.

use std::fmt;

use crate::metrics::percent;
use crate::{BracketScorer, BracketStatus, BracketTotals, Matches, SentenceScore};

impl fmt::Display for BracketScorer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rule = "=".repeat(76);
        writeln!(out, "  Sent.                        Matched  Bracket   Cross        Correct Tag")?;
        writeln!(out, " ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy\n{rule}")?;
        for (number, score) in (1..).zip(self.sentences()) {
            let SentenceScore { length, brackets, crossing, words, correct_tags, .. } = *score;
            let Matches { gold, predicted, correct } = brackets;
            let status = match score.status {
                BracketStatus::Valid => 0,
                BracketStatus::Error(_) => 1,
                BracketStatus::Skipped => 2,
            };
            write!(out, "{number:4}  {length:3}    {status}  {:6.2} {:6.2}", brackets.recall(), brackets.precision())?;
            write!(out, "   {correct:3}    {gold:3}  {predicted:3}    {crossing:3}")?;
            writeln!(out, "   {words:4}  {correct_tags:4}   {:6.2}", percent(correct_tags, words))?;
        }
        let all = self.all();
        let Matches { gold, predicted, correct } = all.brackets;
        write!(out, "{rule}\n{:22.2} {:6.2}", all.brackets.recall(), all.brackets.precision())?;
        // Under the crossing brackets, evalb's sample has the number of sentences without one.
        write!(out, " {correct:6} {gold:6} {predicted:4}  {:5}", all.uncrossed)?;
        writeln!(out, "  {:5} {:5}   {:6.2}", all.words, all.correct_tags, all.tagging_accuracy())?;
        write!(out, "=== Summary ===\n\n-- All --\n{all}\n-- len<={} --\n{}", self.parameters().cutoff, self.short())
    }
}

impl fmt::Display for BracketTotals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            ("Number of sentence", self.sentences),
            ("Number of Error sentence", self.errors),
            ("Number of Skip  sentence", self.skipped),
            ("Number of Valid sentence", self.valid()),
        ];
        let figures = [
            ("Bracketing Recall", self.brackets.recall()),
            ("Bracketing Precision", self.brackets.precision()),
            ("Bracketing FMeasure", self.brackets.f1()),
            ("Complete match", self.complete_match()),
            ("Average crossing", self.average_crossing()),
            ("No crossing", self.no_crossing()),
            ("2 or less crossing", self.two_or_less_crossing()),
            ("Tagging accuracy", self.tagging_accuracy()),
        ];
        counts.iter().try_for_each(|(name, count)| writeln!(out, "{name:25} = {count:6}"))?;
        figures.iter().try_for_each(|(name, figure)| writeln!(out, "{name:25} = {figure:6.2}"))
    }
}
