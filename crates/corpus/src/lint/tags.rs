//! Labels outside their tag set.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use super::records::Record;
use super::{Fault, Finding, sentences};
use crate::formats::anncorra::syntax::{Mark, Symbol, symbols};
use crate::formats::chunked::supertag_parts;
use crate::labels::{self, UNKNOWN};
use crate::{BLANK, Format, Sentence, Tree, column};

/// What the categories of phrases go by, since they are in no column.
pub(super) const PHRASES: &str = "phrase";

/// The labels that a corpus may use.
#[derive(Clone, Debug)]
pub struct TagSet {
    name: String,
    tags: BTreeSet<String>,
}

static KNOWN: LazyLock<Vec<TagSet>> = LazyLock::new(|| {
    let sections = include_str!("../../data/tag-sets.txt").split("\n[").filter_map(|section| section.split_once("]\n"));
    sections.map(|(name, tags)| TagSet::new(&format!("the {name}"), tags)).collect()
});

/// What is left of a label without the slips of typing it.
fn folded(label: &str) -> String {
    label.trim_matches(['\'', '"']).to_lowercase().replace("__", ".").replace('_', "-")
}

impl TagSet {
    /// The tags of a text, between its white space and commas. `name` stands for it in messages.
    pub fn new(name: &str, text: &str) -> Self {
        let tags = text.split_whitespace().flat_map(|run| run.split(',').chain((run == ",").then_some(run)));
        Self { name: name.into(), tags: tags.filter(|tag| !tag.is_empty()).map(String::from).collect() }
    }

    fn base(label: &str) -> &str {
        labels::coarse(label).split("__").next().unwrap_or(label)
    }

    fn contains(&self, label: &str) -> bool {
        let kind = label.strip_prefix(['B', 'I', 'E', 'S']).and_then(|rest| rest.strip_prefix('-'));
        [label, Self::base(label), kind.unwrap_or(label)].iter().any(|label| self.tags.contains(*label))
    }

    /// The one tag that a label differs from only in letter case, quotes or `_` for `-`.
    fn meant_by(&self, label: &str) -> Option<String> {
        let only = |label: &str| {
            let mut alike = self.tags.iter().filter(|tag| folded(tag) == folded(label));
            alike.next().filter(|_| alike.next().is_none())
        };
        let base = Self::base(label);
        only(label).cloned().or_else(|| Some(format!("{}{}", only(base)?, &label[base.len()..])))
    }
}

/// Each phrase of a tree with its words, which count from `start`. Returns where they end.
pub(super) fn phrases<'a>(tree: &'a Tree, start: usize, all: &mut Vec<(Range<usize>, &'a str)>) -> usize {
    if tree.is_leaf() || tree.is_tag() {
        return start + tree.tagged_words().len();
    }
    let end = tree.children.iter().fold(start, |start, child| phrases(child, start, all));
    all.extend((start < end && !tree.label.is_empty()).then(|| (start..end, tree.category())));
    end
}

/// The columns of labels, by name.
pub(super) fn label_columns(sentence: &Sentence) -> Vec<(&str, Vec<&str>)> {
    let has_tree = sentence.column(column::DEPREL).is_some();
    let is_labels = |name: &str| match name {
        column::UPOS | column::XPOS | column::DEPREL => true,
        _ => !has_tree && sentence.label_column().is_some_and(|last| last.name == name),
    };
    let columns = sentence.columns().iter().filter(|column| is_labels(&column.name));
    let tag = |label| supertag_parts(label).map_or(labels::connected_label(label).unwrap_or(label), |(tag, _)| tag);
    columns.map(|column| (&column.name[..], column.values.iter().map(|label| tag(label.as_str())).collect())).collect()
}

/// Each label of a record, with the name of its column.
fn labels_of<'a>(record: &'a Record, format: Format) -> Vec<(&'a str, &'a str)> {
    let mut all = Vec::new();
    for sentence in &record.sentences {
        let columns = label_columns(sentence);
        let tags = sentence.column(column::XPOS).unwrap_or_default();
        for (name, labels) in columns {
            // These the rules gave, and not the file.
            let is_implied = |word: usize| match (format, name) {
                (Format::Anncorra, column::DEPREL) => labels[word] == tags[word] || labels[word] == UNKNOWN,
                (Format::Brackets, column::XPOS) => {
                    sentence.column(column::DEPREL).is_some_and(|all| all[word] == tags[word])
                }
                _ => false,
            };
            all.extend(
                (0..labels.len())
                    .filter(|&word| labels[word] != BLANK && !is_implied(word))
                    .map(|word| (name, labels[word])),
            );
        }
        let mut spans = Vec::new();
        sentence.tree.iter().filter(|tree| !tree.marks_heads()).for_each(|tree| _ = phrases(tree, 0, &mut spans));
        all.extend(spans.into_iter().map(|(_, category)| (PHRASES, category)));
    }
    all
}

/// The bytes of a record where a label of a column is written.
fn places(record: &Record, format: Format, name: &str, label: &str) -> Vec<Range<usize>> {
    let text = record.text;
    if format == Format::Anncorra {
        let mark = if name == column::DEPREL { Mark::Relation } else { Mark::Node };
        let marks = symbols(text).filter(|(symbol, _)| *symbol == Symbol::Mark(mark, label.into()));
        let starts = marks.map(|(_, bytes)| bytes.start + if mark == Mark::Node { 2 } else { 1 }..bytes.end);
        return starts.collect();
    }
    let is_label = |bytes: &Range<usize>| {
        let (before, after) = (&text[..bytes.start], &text[bytes.end..]);
        let row = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
        let ends_cell = after.is_empty() || after.starts_with(char::is_whitespace);
        let is_cell = |index| row.ends_with('\t') && row.matches('\t').count() == index && ends_cell;
        match format {
            Format::Conllu => {
                column::CONLLU.iter().position(|own| *own == name).is_some_and(|index| is_cell(index + 1))
            }
            Format::Ssf if name == column::XPOS => is_cell(2) && !row.contains("(("),
            Format::Ssf => {
                before.trim_end_matches(['\'', '"']).ends_with("rel=")
                    && after.trim_start_matches(['\'', '"']).starts_with(':')
            }
            Format::Brackets => {
                let is_tag = after.split_once(['(', ')']).is_some_and(|(word, _)| after[word.len()..].starts_with(')'));
                before.trim_end_matches('>').ends_with('(')
                    && (ends_cell || after.starts_with(['-', '=', '<', '(']))
                    && is_tag == (name == column::XPOS)
            }
            Format::Chunked => before.ends_with("//") && after.starts_with("//"),
            Format::Tagged => before.ends_with('/') && ends_cell,
            _ => row.ends_with([' ', '\t']) && after.split('\n').next().is_some_and(|rest| rest.trim().is_empty()),
        }
    };
    text.match_indices(label).map(|(start, _)| start..start + label.len()).filter(is_label).collect()
}

pub(super) fn check(records: &[Record], format: Format, given: Option<&TagSet>, findings: &mut Vec<Finding>) {
    let labels: Vec<Vec<(&str, &str)>> = records.iter().map(|record| labels_of(record, format)).collect();
    let mut counts = BTreeMap::<&str, BTreeMap<&str, usize>>::new();
    labels.iter().flatten().for_each(|&(name, label)| *counts.entry(name).or_default().entry(label).or_default() += 1);
    let count = |name: &str, passes: &dyn Fn(&str) -> bool| -> usize {
        counts[name].iter().filter(|(label, _)| passes(label)).map(|(_, count)| count).sum()
    };
    let covered = |set: &TagSet, name: &str| count(name, &|label| set.contains(label));
    // Where many labels are slips or strangers, the corpus has a tag set of its own, and nothing may be mended.
    let fits = |set: &TagSet, name: &str| {
        let (known, slips) =
            (covered(set, name), count(name, &|label| !set.contains(label) && set.meant_by(label).is_some()));
        let strangers = count(name, &|_| true) - known - slips;
        slips <= known && strangers <= known.min(known / 4 + 2)
    };
    // A given set is for the columns that use it at all, and for every column if none does.
    let is_given_used = given.is_some_and(|set| counts.keys().any(|name| covered(set, name) > 0));
    let set_for = |name: &str| {
        let best = KNOWN.iter().max_by_key(|set| covered(set, name));
        let best = best.filter(|set| fits(set, name));
        given
            .filter(|set| {
                !is_given_used
                    || covered(set, name) > 0 && best.is_none_or(|best| 2 * covered(set, name) >= covered(best, name))
            })
            .or(best)
    };
    let sets: BTreeMap<&str, &TagSet> = counts.keys().filter_map(|name| Some((*name, set_for(name)?))).collect();
    for (record, labels) in records.iter().zip(labels) {
        let strangers =
            labels.into_iter().filter(|(name, label)| sets.get(name).is_some_and(|set| !set.contains(label)));
        for (name, label) in strangers.filter(|(_, label)| *label != crate::OUTSIDE).collect::<BTreeSet<_>>() {
            let meant = sets[name].meant_by(label);
            let hint = meant.as_ref().map_or(String::new(), |tag| format!("; it should be `{tag}`"));
            let finding =
                |line| Finding::new(line, Fault::Tag, format!("`{label}` is not among {}{hint}", sets[name].name));
            let places = places(record, format, name, label);
            findings.extend(places.is_empty().then(|| finding(record.sentences[0].line)));
            findings.extend(places.into_iter().map(|bytes| {
                let line = record.line_at(bytes.start);
                Finding {
                    mend: meant.clone().map(|tag| {
                        (record.in_file(bytes), tag.replace(':', if format == Format::Anncorra { "\\:" } else { ":" }))
                    }),
                    ..finding(line)
                }
            }));
        }
    }
    if format == Format::Anncorra {
        for (record, sentence) in sentences(records).filter(|(record, _)| !record.text.contains("/dep")) {
            let untagged =
                sentence.words().iter().zip(sentence.relations()).filter(|(_, relation)| *relation == UNKNOWN);
            findings.extend(untagged.map(|(word, _)| {
                Finding::new(record.line, Fault::Tag, format!("`{word}` has no tag and is in no chunk"))
            }));
        }
    }
}
