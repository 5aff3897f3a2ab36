//! The counts of a run, and its closing summary.

use std::collections::BTreeMap;

use sentval_project::Review;

use super::Arguments;

#[derive(Default)]
pub struct Tally {
    pub files: usize,
    pub files_with_findings: usize,
    pub kinds: Kinds,
    pub foreign_paragraphs: usize,
    pub accepted: usize,
    pub excluded: usize,
    pub fixed: usize,
    /// How many of the findings `--fix` would mend.
    pub fixable: usize,
}

/// How many findings there are of each kind.
#[derive(Default)]
pub struct Kinds(BTreeMap<String, usize>);

impl Kinds {
    pub fn add(&mut self, review: &Review) {
        review.findings().for_each(|found| *self.0.entry(found.finding.kind.clone()).or_default() += 1);
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub fn commonest_first(&self) -> Vec<(&str, usize)> {
        let mut kinds: Vec<_> = self.0.iter().map(|(kind, &count)| (&**kind, count)).collect();
        kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        kinds
    }
}

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Tally {
    pub fn summary(&self, arguments: &Arguments, failures: usize) -> String {
        let (total, files) = (self.kinds.total(), counted(self.files, "file"));
        let noun = match () {
            _ if self.fixed > 0 => "other finding",
            _ if self.accepted > 0 => "new finding",
            _ => "finding",
        };
        let kinds: Vec<_> =
            self.kinds.commonest_first().iter().map(|(kind, count)| format!("{kind} {count}")).collect();
        let found = match (total, self.files_with_findings) {
            (0, _) => format!("No {noun}s in {files}"),
            (_, some) if some < self.files => {
                format!("{} in {some} of {files} ({})", counted(total, noun), kinds.join(", "))
            }
            _ => format!("{} in {files} ({})", counted(total, noun), kinds.join(", ")),
        };
        let notes = [
            (self.fixed, format!("{} {}", self.fixed, if arguments.diff { "to be fixed" } else { "fixed" })),
            (self.fixable, format!("--fix would mend {}", self.fixable)),
            (self.accepted, format!("{} in the baseline", self.accepted)),
            (arguments.write_baseline.iter().len(), "baseline written".into()),
            (
                self.foreign_paragraphs,
                format!("{} in another language skipped", counted(self.foreign_paragraphs, "paragraph")),
            ),
            (self.excluded, format!("{} excluded", counted(self.excluded, "file"))),
            (failures, counted(failures, "failure")),
        ];
        notes.iter().filter(|(count, _)| *count > 0).fold(found, |line, (_, note)| line + "; " + note) + "."
    }
}
