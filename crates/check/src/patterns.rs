//! How often each edit is made at places of each kind, learned from marked sentences.
//!
//! Learned from wrong to right, the patterns suggest fixes; learned from right to wrong, they make errors.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use compact_str::CompactString;
use foldhash::HashMap;
use sentval_store::{Array, Result, Store, Writer};

use crate::change::Action;
use crate::lexicon::{Lexicon, class};
use crate::marked::Example;
use crate::reading::{Reading, Word};
use crate::tables::{Multimap, Strings, combine, hash};

/// The most tokens that a pattern replaces.
const MAX_WIDTH: usize = 3;
/// Added to the number of chances that an edit had, so that one seen once in one chance is not taken as certain.
const UNSEEN_CHANCES: f32 = 4.0;

/// What a pattern looks at, besides the words that it replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    None,
    ClassBefore,
    ClassAfter,
    WordBefore,
    WordAfter,
}

/// A kind of place, as found at one token.
#[derive(Clone, Copy)]
pub struct Place {
    key: u64,
    pub context: Context,
    /// How many tokens it spells out, or `None` if it gives only their classes.
    pub width: Option<usize>,
}

/// An edit that is made at a kind of place.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Rule {
    /// The share of such places where it was made.
    pub rate: f32,
    fix: u32,
    pub count: u16,
    action: u16,
}

impl Rule {
    pub fn action(&self) -> Action {
        Action::from_code(self.action.into())
    }
}

#[derive(Clone, Default)]
pub struct Patterns {
    index: Multimap,
    rules: Array<Rule>,
    fixes: Strings,
}

impl Patterns {
    /// Keeps the patterns with a context that were seen at least `min_count` times, and all without.
    pub fn learn(lexicon: &Lexicon, examples: &[&Example], min_count: u16) -> Self {
        let readings: Vec<_> = examples.iter().map(|example| Reading::new(lexicon, &example.sentence)).collect();
        let mut made: BTreeMap<(u64, Action, CompactString), (u16, Context)> = BTreeMap::new();
        for (example, reading) in examples.iter().zip(&readings) {
            for change in example.changes.iter().filter(|change| change.span.start < reading.words.len()) {
                for_each_place(reading, change.span.start, |place| {
                    let fix = match place.width {
                        Some(width) if width == change.span.len() => change.fix.clone(),
                        None if change.action != Action::Put => "".into(),
                        _ => return true,
                    };
                    let (count, _) = made.entry((place.key, change.action, fix)).or_insert((0, place.context));
                    *count = count.saturating_add(1);
                    true
                });
            }
        }
        made.retain(|_, &mut (count, context)| count >= min_count || context == Context::None);
        let mut chances: HashMap<u64, u32> = made.keys().map(|&(key, ..)| (key, 0)).collect();
        for reading in &readings {
            for at in 0..reading.words.len() {
                for_each_place(reading, at, |place| chances.get_mut(&place.key).map(|count| *count += 1).is_some());
            }
        }
        let mut fixes: Vec<&str> = made.keys().map(|(.., fix)| fix.as_str()).collect();
        fixes.sort_unstable();
        fixes.dedup();
        let rules = made.iter().map(|((key, action, fix), &(count, _))| Rule {
            rate: f32::from(count) / (chances[key] as f32 + UNSEEN_CHANCES),
            fix: fixes.partition_point(|other| *other < fix.as_str()) as u32,
            count,
            action: action.code() as u16,
        });
        Self {
            index: Multimap::new(made.keys().zip(0..).map(|(&(key, ..), index)| (key, index))),
            rules: rules.collect::<Vec<_>>().into(),
            fixes: Strings::new(fixes.iter().copied()),
        }
    }

    /// Calls `found` with each rule for the places that start at token `at`.
    pub fn visit(&self, reading: &Reading<'_>, at: usize, mut found: impl FnMut(Place, Rule)) {
        for_each_place(reading, at, |place| {
            let rules = self.index.get(place.key).filter_map(|index| self.rules.get(index as usize));
            rules.map(|&rule| found(place, rule)).count() > 0
        });
    }

    /// What a rule for a place with a width puts there.
    pub fn fix(&self, rule: &Rule) -> &str {
        self.fixes.get(rule.fix)
    }

    pub fn read(store: &Store) -> Result<Self> {
        Ok(Self {
            index: Multimap::read(store, "patterns.index")?,
            rules: store.array("patterns.rules")?,
            fixes: Strings::read(store, "patterns.fixes")?,
        })
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        self.index.write(writer, "patterns.index")?;
        writer.add("patterns.rules", &self.rules)?;
        self.fixes.write(writer, "patterns.fixes")
    }
}

/// A common word itself; for any other, its forms and case.
fn class_key(word: Option<&Word>) -> u64 {
    match word {
        None => u64::MAX,
        Some(word) if word.is_common() || word.entry.term < class::RARE => word.entry.term.into(),
        Some(word) => (u64::from(word.entry.forms) + 1) << 32 | (word.case as u64) << 30,
    }
}

fn word_key(word: &Word) -> u64 {
    word.id.map_or_else(|| hash(&word.key), u64::from)
}

/// `visit` says whether a place is of interest. If some words are not, then neither are they in any context.
fn for_each_place(reading: &Reading<'_>, at: usize, mut visit: impl FnMut(Place) -> bool) {
    let (before, words) = (reading.before(at), &reading.words[at..]);
    let mut in_contexts = |subject: u64, width: Option<usize>| {
        let after = words.get(width.unwrap_or(1));
        let mut offer = |context: Context, neighbour: u64| {
            visit(Place { key: combine(combine(subject, context as u64), neighbour), context, width })
        };
        if width != Some(0) && !offer(Context::None, 0) {
            return;
        }
        offer(Context::ClassBefore, class_key(before));
        offer(Context::ClassAfter, class_key(after));
        for (context, neighbour) in [(Context::WordBefore, before), (Context::WordAfter, after)] {
            if let Some(neighbour) = neighbour.filter(|word| width.is_some() && !word.is_common()) {
                offer(context, word_key(neighbour));
            }
        }
    };
    in_contexts(combine(u64::MAX, class_key(words.first())), None);
    let mut subject = 0;
    in_contexts(subject, Some(0));
    for (word, width) in words.iter().zip(1..=MAX_WIDTH) {
        subject = combine(combine(subject, word.case as u64 * u64::from(!word.opens)), word_key(word));
        in_contexts(subject, Some(width));
    }
}
