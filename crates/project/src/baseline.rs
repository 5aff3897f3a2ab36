//! The findings that a project has accepted for now, known by their words and not by their lines.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sentval_check::Finding;
use sentval_store::write_atomically;
use sentval_text::Sentence;
use serde::{Deserialize, Serialize};

use crate::config::{absolute, read_text};
use crate::review::token_range;
use crate::words::key;
use crate::{Error, Result, Review};

/// The name of a baseline unless another is given.
pub const BASELINE_FILE: &str = "sentval-baseline.jsonl";

/// A finding's kind and text, and the token on each side of it in its sentence.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    kind: String,
    text: String,
    before: String,
    after: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    path: String,
    #[serde(flatten)]
    entry: Entry,
}

/// A file of accepted findings, one a line and sorted, so that it merges well.
pub struct Baseline {
    path: PathBuf,
    /// The entries of each document, by its path from the baseline's folder.
    documents: BTreeMap<String, Entries>,
}

/// How often each entry is there.
#[derive(Default)]
struct Entries(BTreeMap<Entry, usize>);

impl Entries {
    fn add(&mut self, entry: Entry) {
        *self.0.entry(entry).or_default() += 1;
    }

    /// Uses up one that is equal to `entry`, if there is one.
    fn take_same(&mut self, entry: &Entry) -> bool {
        match self.0.get_mut(entry) {
            None => return false,
            Some(1) => _ = self.0.remove(entry),
            Some(count) => *count -= 1,
        }
        true
    }

    /// Uses up one that differs from `entry` by the token on one side, which may have been edited.
    fn take_like(&mut self, entry: &Entry) -> bool {
        let first = Entry { before: String::new(), after: String::new(), ..entry.clone() };
        let later = self.0.range(first..).map(|(old, _)| old);
        let mut alike = later.take_while(|old| old.kind == entry.kind && old.text == entry.text);
        let old = alike.find(|old| old.before == entry.before || old.after == entry.after).cloned();
        old.is_some_and(|old| self.take_same(&old))
    }
}

impl Entry {
    fn of(sentence: &Sentence, finding: &Finding) -> Self {
        let range = token_range(sentence, finding);
        let token = |at: usize| sentence.tokens.get(at).map_or(String::new(), |token| key(token.text(&sentence.text)));
        let text = range.clone().map(token).collect::<Vec<_>>().join(" ");
        Self { kind: finding.kind.clone(), text, before: token(range.start.wrapping_sub(1)), after: token(range.end) }
    }
}

impl Baseline {
    /// Reads the baseline at `path`.
    pub fn read(path: &Path) -> Result<Self> {
        let mut baseline = Self { path: path.into(), documents: BTreeMap::new() };
        for (index, line) in read_text(path)?.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            let problem = "this is not a line of a baseline, as `sentval check --write-baseline` writes it".into();
            let record = serde_json::from_str(line);
            let Ok(Record { path, entry }) = record else {
                return Err(Error::Content { path: path.into(), line: index + 1, problem });
            };
            baseline.documents.entry(path).or_default().add(entry);
        }
        Ok(baseline)
    }

    /// The same, or an empty one if there is no file. So a file that is not a baseline is never written over.
    pub fn read_or_start(path: &Path) -> Result<Self> {
        if path.exists() { Self::read(path) } else { Ok(Self { path: path.into(), documents: BTreeMap::new() }) }
    }

    /// Takes the accepted findings out of a review of `document`, and returns how many. Each entry serves once.
    pub fn subtract(&mut self, document: &Path, review: &mut Review) -> usize {
        let name = self.name_of(document);
        let Some(entries) = self.documents.get_mut(&name) else { return 0 };
        let count = review.findings().count();
        for take in [Entries::take_same, Entries::take_like] {
            for (sentence, verdict) in review.passage.sentences.iter().zip(&mut review.verdicts) {
                verdict.findings.retain(|finding| !take(entries, &Entry::of(sentence, finding)));
            }
        }
        count - review.findings().count()
    }

    /// Drops the entries of `document`.
    pub fn forget(&mut self, document: &Path) {
        self.documents.remove(&self.name_of(document));
    }

    /// Accepts the findings in a review of `document`.
    pub fn accept(&mut self, document: &Path, review: &Review) {
        let entries = self.documents.entry(self.name_of(document)).or_default();
        review.findings().for_each(|found| entries.add(Entry::of(found.sentence, found.finding)));
    }

    /// Writes the file.
    pub fn write(self) -> Result<()> {
        let path = self.path.clone();
        write_atomically(&path, self.into_text()).map_err(Error::io(&path))
    }

    /// What the file is to hold, without the entries of documents that are gone.
    pub fn into_text(self) -> String {
        let (folder, mut text) = (self.folder(), String::new());
        for (path, entries) in self.documents.into_iter().filter(|(path, _)| path == "-" || folder.join(path).exists())
        {
            for entry in entries.0.into_iter().flat_map(|(entry, count)| std::iter::repeat_n(entry, count)) {
                text += &serde_json::to_string(&Record { path: path.clone(), entry }).expect("it holds only strings");
                text.push('\n');
            }
        }
        text
    }

    fn folder(&self) -> PathBuf {
        absolute(self.path.parent().unwrap_or(&self.path))
    }

    /// The same from any working folder, on any system.
    fn name_of(&self, document: &Path) -> String {
        if document == Path::new("-") {
            return "-".into();
        }
        let (folder, document) = (self.folder(), absolute(document));
        let shared = folder.iter().zip(&document).take_while(|(a, b)| a == b).count();
        let up = folder.iter().skip(shared).map(|_| "..".into());
        up.chain(document.iter().skip(shared).map(|part| part.to_string_lossy())).collect::<Vec<_>>().join("/")
    }
}
