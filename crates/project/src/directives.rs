//! Comments that turn checking off for a line, a region or a file.

use std::mem::take;
use std::ops::Range;

use foldhash::HashMap;
use sentval_text::{Comment, Format};

use crate::error::unknown;
use crate::kinds;

const VERBS: [&str; 4] = ["ignore-file", "ignore", "off", "on"];

/// Something in a document that is meant for sentval but has no effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// Its bytes in the source.
    pub span: Range<usize>,
    /// What is wrong with it.
    pub message: String,
}

/// The comment that hides one kind of finding on the line that it ends, or on the next if it stands alone.
/// In reStructuredText a comment always stands alone, and so covers the next paragraph.
pub fn ignore_comment(format: Format, kind: &str) -> Option<String> {
    format.comment(format!("sentval: ignore {kind}").trim_end())
}

/// The stretches of source in which findings are not reported.
#[derive(Default)]
pub(crate) struct Silences<'a> {
    /// For each kind, or `None` for all, stretches in order that do not overlap.
    by_kind: HashMap<Option<&'a str>, Vec<Range<usize>>>,
    pub warnings: Vec<Warning>,
}

impl<'a> Silences<'a> {
    /// `knows_kinds` says that the model's kinds are the built-in ones, so that any other is a mistake.
    pub fn new(source: &str, format: Format, comments: &'a [Comment], knows_kinds: bool) -> Self {
        // Where each kind that is off was turned off.
        let (mut silences, mut off) = (Self::default(), HashMap::<Option<&str>, usize>::default());
        let mut ignored = 0..0;
        for comment in comments {
            let Some((verb, names)) = directive(&comment.text) else { continue };
            let mut warn = |message| silences.warnings.push(Warning { span: comment.span.clone(), message });
            if !VERBS.contains(&verb) {
                warn(unknown("directive", verb, VERBS));
                continue;
            }
            names.iter().filter(|_| knows_kinds).filter_map(|name| kinds::fault(name)).for_each(warn);
            let kinds: Vec<_> = if names.is_empty() { vec![None] } else { names.into_iter().map(Some).collect() };
            let Range { start, end } = comment.span;
            match verb {
                "ignore-file" => kinds.into_iter().for_each(|kind| silences.add(kind, 0..source.len())),
                "ignore" => {
                    // Many comments in one stretch share it, so that it is searched once.
                    if end >= ignored.end || format != Format::Rst && is_alone(source, &comment.span) {
                        ignored = covered(source, format, &comment.span);
                    }
                    kinds.into_iter().for_each(|kind| silences.add(kind, ignored.clone()));
                }
                "off" => kinds.into_iter().for_each(|kind| _ = off.entry(kind).or_insert(end)),
                _ if kinds == [None] => take(&mut off).into_iter().for_each(|(kind, at)| silences.add(kind, at..start)),
                _ => kinds
                    .iter()
                    .filter_map(|kind| off.remove_entry(kind))
                    .for_each(|(kind, at)| silences.add(kind, at..start)),
            }
        }
        off.into_iter().for_each(|(kind, start)| silences.add(kind, start..source.len()));
        for stretches in silences.by_kind.values_mut() {
            stretches.sort_by_key(|stretch| stretch.start);
            stretches.dedup_by(|later, earlier| {
                let overlaps = later.start <= earlier.end;
                earlier.end = earlier.end.max(if overlaps { later.end } else { 0 });
                overlaps
            });
        }
        silences
    }

    fn add(&mut self, kind: Option<&'a str>, stretch: Range<usize>) {
        self.by_kind.entry(kind).or_default().push(stretch);
    }

    /// The first stretch for `kind` that overlaps `span`.
    fn overlapping<'b>(&'b self, kind: Option<&'b str>, span: &Range<usize>) -> Option<&'b Range<usize>> {
        let all = self.by_kind.get(&kind)?;
        all.get(all.partition_point(|stretch| stretch.end <= span.start)).filter(|stretch| stretch.start < span.end)
    }

    /// Whether a finding of this kind at this place is hidden.
    pub fn hide(&self, kind: &str, span: &Range<usize>) -> bool {
        self.overlapping(Some(kind), span).or(self.overlapping(None, span)).is_some()
    }

    /// Whether nothing in `span` can be reported.
    pub fn cover(&self, span: &Range<usize>) -> bool {
        self.overlapping(None, span).is_some_and(|stretch| stretch.start <= span.start && span.end <= stretch.end)
    }
}

/// The verb and the kinds of `sentval: ignore spelling, capital -- a reason`.
fn directive(comment: &str) -> Option<(&str, Vec<&str>)> {
    let rest = comment.get(..7).filter(|name| name.eq_ignore_ascii_case("sentval")).map(|_| &comment[7..])?;
    let order = rest.trim_start_matches([':', '-', ' ']).split(" --").next()?;
    let mut words = order.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
    let verb = words.next()?;
    // Without its colon, a comment that starts with the name may only be about it.
    (rest.starts_with([':', '-']) || VERBS.contains(&verb)).then(|| (verb, words.collect()))
}

/// Whether there are no letters beside a comment on its line.
fn is_alone(source: &str, comment: &Range<usize>) -> bool {
    let stops = |c: char| c == '\n' || c.is_alphabetic();
    let beside = [source[..comment.start].rmatches(stops).next(), source[comment.end..].matches(stops).next()];
    beside.into_iter().flatten().all(|stop| stop == "\n")
}

/// The line that an `ignore` comment shares with text, or else the next line that is not blank.
fn covered(source: &str, format: Format, comment: &Range<usize>) -> Range<usize> {
    let line_end = |at: usize| source[at..].find('\n').map_or(source.len(), |length| at + length);
    let end = line_end(comment.end);
    if !is_alone(source, comment) {
        return source[..comment.start].rfind('\n').map_or(0, |at| at + 1)..end;
    }
    let next = source.len() - source[end..].trim_start().len();
    let lines = source[next..].split_inclusive('\n').take_while(|line| !line.trim().is_empty());
    next..if format == Format::Rst { next + lines.map(str::len).sum::<usize>() } else { line_end(next) }
}
