//! Faulty word groups.

use std::ops::Range;

use foldhash::HashMap;

use super::records::Record;
use super::{Fault, Finding};
use crate::formats::anncorra::syntax::{Symbol, symbols};
use crate::formats::chunked;
use crate::labels::is_punctuation;
use crate::{Format, GROUP_JOINER, group_members, match_key};

/// Postpositions that are never anything else, in Devanagari and in both romanisations.
const POSTPOSITIONS: [&str; 12] = ["ने", "को", "से", "में", "का", "के", "ne", "ko", "se", "meM", "kA", "ke"];
/// Any other word counts as bound to its group if it follows in this many, and nine times in ten.
const MIN_GROUPS: usize = 5;

struct Word {
    text: String,
    bytes: Range<usize>,
    /// Where the word before it ends, if only white space lies between them.
    previous_end: Option<usize>,
}

fn words(record: &Record, format: Format) -> Vec<Word> {
    let (mut words, mut previous_end) = (Vec::new(), None);
    if format == Format::Chunked {
        for (word, _) in record.text.split_ascii_whitespace().filter_map(chunked::split) {
            let start = word.as_ptr().addr() - record.text.as_ptr().addr();
            words.push(Word { text: word.into(), bytes: start..start + word.len(), previous_end });
        }
    } else if !record.text.starts_with('#') {
        for (symbol, bytes) in symbols(record.text) {
            let end = matches!(symbol, Symbol::Word(_)).then_some(bytes.end);
            if let Symbol::Word(text) = symbol {
                words.push(Word { text, bytes, previous_end });
            }
            previous_end = end;
        }
    }
    words
}

pub(super) fn check(records: &[Record], format: Format, findings: &mut Vec<Finding>) {
    let words: Vec<Vec<Word>> = records.iter().map(|record| words(record, format)).collect();
    // How often each word starts a group or stands alone, and how often it follows in one.
    let mut counts = HashMap::<String, [usize; 2]>::default();
    for (rank, member) in words.iter().flatten().flat_map(|word| group_members(&word.text).enumerate()) {
        counts.entry(match_key(member).into()).or_default()[rank.min(1)] += 1;
    }
    let is_bound = |word: &str| {
        let [free, bound] = counts.get(&*match_key(word)).copied().unwrap_or_default();
        POSTPOSITIONS.contains(&&*match_key(word)) || bound >= MIN_GROUPS && bound >= 9 * free
    };
    for (record, words) in records.iter().zip(&words) {
        for (place, word) in words.iter().enumerate().filter(|(_, word)| !is_punctuation(&word.text)) {
            let (text, written) = (&word.text, &record.text[word.bytes.clone()]);
            let previous = place.checked_sub(1).map(|place| &words[place]).filter(|word| !is_punctuation(&word.text));
            let gap = word.previous_end.filter(|_| previous.is_some()).map(|end| end..word.bytes.start);
            let next_start =
                words.get(place + 1).filter(|next| next.previous_end.is_some()).map(|next| next.bytes.start);
            let first = text.split(GROUP_JOINER).next().unwrap_or_default();
            let follows_joiner =
                previous.is_some_and(|previous| previous.text.ends_with(GROUP_JOINER)) && gap.is_some();
            // An auxiliary may be a main verb too.
            let marks = record.text[word.bytes.end..].split(char::is_whitespace).next().unwrap_or_default();
            let is_verb = marks.contains("::v") || marks.starts_with("//v//");
            let (message, mend) = if text.split(GROUP_JOINER).any(str::is_empty) {
                let members: Vec<&str> = written.split(GROUP_JOINER).filter(|member| !member.is_empty()).collect();
                let mend = match (gap, next_start) {
                    (Some(gap), _) if first.is_empty() => (gap, String::new()),
                    (_, Some(next)) if text.ends_with(GROUP_JOINER) => (word.bytes.end..next, String::new()),
                    _ => (word.bytes.clone(), members.join("_")),
                };
                (format!("`{text}` has a `_` that joins nothing"), Some(mend))
            } else if group_members(text).any(is_punctuation) {
                (format!("the group `{text}` holds punctuation"), None)
            } else if let Some(previous) = previous.filter(|_| is_bound(first) && !follows_joiner && !is_verb) {
                // With a mark or a bracket between them, there is no telling whose marks the group should have.
                let mend = gap.filter(|_| POSTPOSITIONS.contains(&&*match_key(first))).map(|gap| (gap, "_".into()));
                (format!("`{text}` belongs in a group with `{}`", previous.text), mend)
            } else {
                continue;
            };
            let mend = mend.map(|(bytes, text)| (record.in_file(bytes), text));
            findings.push(Finding { mend, ..Finding::new(record.line_at(word.bytes.start), Fault::Group, message) });
        }
    }
}
