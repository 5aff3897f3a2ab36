//! An open document and what there is to say about it.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use sentval_check::{Checker, Edit};
use sentval_project::{Config, Found, Review};
use sentval_text::Format;
use serde::{Deserialize, Serialize};

use super::backlog::Backlog;
use super::protocol::{Change, Diagnostic, Encoding, TextDocument, path_of, severity};
use super::text::Text;

/// A document is parsed again at each change, which past this size would lag behind the typing.
const MAX_BYTES: usize = 4 << 20;
/// Editors grow slow with many more.
const MAX_FINDINGS: usize = 5000;
/// How often a long check shows what it has found so far, unless that would take more than a fifth of the time.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// How a document is checked.
#[derive(Clone)]
pub(super) struct Setup {
    pub config: Arc<Config>,
    pub checker: Rc<Checker>,
}

/// A finding that the writer has dismissed, wherever its sentence moves.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Dismissal {
    kind: String,
    sentence: String,
    start: usize,
}

impl Dismissal {
    pub fn of(Found { sentence, finding, .. }: &Found<'_>) -> Self {
        Self { kind: finding.kind.clone(), sentence: sentence.text.clone(), start: finding.span.start }
    }
}

pub(super) struct Document {
    pub uri: String,
    pub path: Option<PathBuf>,
    pub version: Option<i64>,
    pub text: Text,
    pub format: Format,
    /// Or why there is none.
    pub setup: Result<Setup, String>,
    /// Whether the editor's diagnostics are out of date.
    pub is_stale: bool,
    /// `None` if the document is not checked.
    review: Option<Review>,
    backlog: Backlog,
    /// The bytes that the last change put in.
    edited: Range<usize>,
    progress_due: Instant,
}

impl Document {
    pub fn new(opened: TextDocument, encoding: Encoding, setup: Result<Setup, String>) -> Self {
        let TextDocument { uri, version, language_id, text } = opened;
        let path = path_of(&uri);
        // The extension comes first, as on the command line. What an editor holds is never a packed file.
        let mut named = [path.as_deref().map(Format::of), Format::named(&language_id)].into_iter().flatten();
        let format = named.find(|format| !matches!(format, Format::Plain | Format::Docx));
        Self {
            uri,
            path,
            version,
            edited: 0..text.len(),
            text: Text::new(text, encoding),
            format: format.unwrap_or(Format::Plain),
            setup,
            is_stale: true,
            review: None,
            backlog: Backlog::new(),
            progress_due: Instant::now(),
        }
    }

    pub fn change(&mut self, changes: &[Change], version: Option<i64>) {
        for change in changes {
            self.edited = self.text.apply(change);
        }
        (self.version, self.is_stale) = (version, true);
    }

    pub fn set_up(&mut self, setup: Result<Setup, String>) {
        if !matches!((&self.setup, &setup), (Ok(old), Ok(new)) if Rc::ptr_eq(&old.checker, &new.checker)) {
            self.backlog = Backlog::new();
        }
        (self.setup, self.is_stale) = (setup, true);
    }

    pub fn has_work(&self) -> bool {
        self.is_stale || !self.backlog.is_empty()
    }

    /// Checks a few more of the sentences that wait.
    pub fn advance(&mut self) {
        if let Ok(Setup { config, checker }) = &self.setup {
            self.backlog.advance(checker, &config.settings);
            self.is_stale = self.backlog.is_empty() || Instant::now() >= self.progress_due;
        }
    }

    /// Reads the text anew, checks what was just edited, and gives all the diagnostics that are known.
    pub fn refresh(&mut self, dismissed: &HashSet<Dismissal>) -> Vec<Diagnostic> {
        let began = Instant::now();
        (self.is_stale, self.review) = (false, None);
        let is_excluded = |config: &Config| self.path.as_ref().is_some_and(|path| config.excludes(path, false));
        let excuse = match &self.setup {
            Err(problem) => Some((severity::ERROR, format!("This document is not checked: {problem}"))),
            Ok(setup) if is_excluded(&setup.config) => None,
            Ok(_) if self.text.content.len() > MAX_BYTES => {
                let limit = MAX_BYTES >> 20;
                Some((severity::WARNING, format!("This document is larger than {limit} MiB; use “sentval check”.")))
            }
            Ok(Setup { config, checker }) => {
                let passage = config.parse(&*self.text.content, self.format);
                let check = |sentences: &[_]| self.backlog.update(sentences, &self.edited, checker, &config.settings);
                self.review = Some(config.review(passage, check));
                self.progress_due = Instant::now() + PROGRESS_INTERVAL.max(4 * began.elapsed());
                return self.diagnostics(dismissed);
            }
        };
        self.backlog = Backlog::new();
        let first_line = self.text.ranges()(&self.text.line(0));
        excuse.map(|(severity, message)| Diagnostic::new(first_line, severity, message)).into_iter().collect()
    }

    /// The findings as of the last refresh.
    pub fn findings<'a>(&'a self, dismissed: &'a HashSet<Dismissal>) -> impl Iterator<Item = Found<'a>> {
        let findings = self.review.iter().flat_map(Review::findings);
        findings.filter(|found| dismissed.is_empty() || !dismissed.contains(&Dismissal::of(found)))
    }

    /// None until the whole document is checked, since the rest may show that a word is a term.
    pub fn safe_fixes(&self, dismissed: &HashSet<Dismissal>) -> Vec<Edit> {
        let fixes = self.review.iter().filter(|_| self.backlog.is_empty()).flat_map(Review::safe_fixes);
        fixes.filter(|(found, _)| !dismissed.contains(&Dismissal::of(found))).map(|(_, edit)| edit).collect()
    }

    fn diagnostics(&self, dismissed: &HashSet<Dismissal>) -> Vec<Diagnostic> {
        let (mut range, mut findings) = (self.text.ranges(), self.findings(dismissed));
        let shown = findings.by_ref().take(MAX_FINDINGS);
        let mut diagnostics: Vec<_> = shown.map(|found| Diagnostic::of(&found, range(&found.span))).collect();
        let mut warn = |span, message| diagnostics.push(Diagnostic::new(range(&span), severity::WARNING, message));
        if let Some(next) = findings.next() {
            warn(next.span, format!("Only the first {MAX_FINDINGS} findings are shown."));
        }
        if let Some(Review { passage, warnings, .. }) = &self.review {
            warnings.iter().for_each(|warning| warn(warning.span.clone(), warning.message.clone()));
            if let Some(fault) = &passage.fault {
                let line_end = self.text.line(self.text.line_of(fault.offset)).end;
                warn(fault.offset..line_end.max(fault.offset), fault.problem.to_string());
            }
        }
        diagnostics
    }

    /// Whether putting `comment` in at an offset hides a finding, and leaves all the prose as it is.
    pub fn would_hide(&self, found: &Found<'_>, at: usize, comment: &str) -> bool {
        let (Ok(Setup { config, .. }), Some(before)) = (&self.setup, &self.review) else { return false };
        let source = [&found.source[..at], comment, &found.source[at..]].concat();
        let passage = config.parse(source, self.format);
        let after = config.review(passage, |sentences| self.backlog.recall(sentences, &config.settings));
        let start = found.span.start + if at <= found.span.start { comment.len() } else { 0 };
        prose(&after) == prose(before) && after.findings().all(|other| other.span.start != start)
    }
}

fn prose(review: &Review) -> Vec<&str> {
    let mut texts: Vec<_> = review.passage.sentences.iter().chain(&review.skipped).map(|one| &*one.text).collect();
    texts.sort_unstable();
    texts
}
