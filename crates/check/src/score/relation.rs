//! The entity–relation model: how much likelier than chance it is that a noun goes with a verb.
//!
//! Every noun and every verb in a relation has a vector, and their product is the log of that ratio. A vector is the
//! sum of one for the lemma, one for its kind of name and one for each of its word classes, so a rare word is judged
//! by its like. The pair's own count, if it has one, then corrects the estimate.

use bytemuck::{Pod, Zeroable};
use compact_str::{CompactString, format_compact};
use sentval_store::{Array, Store, Writer};
use sentval_tag::WordClasses;

use super::pairs::{Grammar, Pair, Relation};
use crate::Result;
use crate::tables::{Multimap, Strings, hash};

pub const WIDTH: usize = 48;
pub type Vector = [f32; WIDTH];

const GRAMMAR_SECTION: &str = "relation.grammar";
/// The word classes that tell most about meaning.
const VIEWS: [usize; 3] = [1, 4, 6];
/// How many occurrences the vectors' estimate is worth beside a pair's count.
const PRIOR_COUNT: f32 = 3.0;
/// About how often a pair that is not listed has occurred, at most.
const UNLISTED_COUNT: f32 = 1.0;
/// The most that one pair counts for or against, as a natural log.
const MAX_LOG_RATIO: f32 = 9.0;

/// A word, a kind or a class.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub vector: [i8; WIDTH],
    pub scale: f32,
    /// For a noun, its count in each relation. For a verb, its share of its relation's pairs, and nothing.
    pub totals: [f32; 2],
    /// For a verb, where its pairs end; they start where those of the row before end.
    pub pairs_end: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Count {
    pub noun: u16,
    /// The square root of the count, times [`Count::STEPS`].
    root: u16,
}

impl Count {
    const STEPS: f32 = 32.0;

    pub fn new(noun: u16, count: u32) -> Self {
        Self { noun, root: ((count as f32).sqrt() * Self::STEPS).round() as u16 }
    }

    fn get(self) -> f32 {
        (f32::from(self.root) / Self::STEPS).powi(2).round()
    }
}

/// The entity–relation model of a checker.
pub struct Relations {
    pub(crate) grammar: Grammar,
    table: Table,
}

/// The rows, each under a key from [`noun_keys`] or [`verb_keys`]. A lemma's row holds the sum of all its rows.
pub struct Table {
    keys: Strings,
    index: Multimap,
    rows: Array<Row>,
    counts: Array<Count>,
}

/// A pair that the corpus has several times.
pub struct ListedPair<'a> {
    /// How the noun stands to the verb.
    pub relation: Relation,
    /// The noun's lemma, or the last word of a name.
    pub noun: &'a str,
    /// The verb's lemma.
    pub verb: &'a str,
    /// How often it occurred; above 1,000, to within a part in 1,000.
    pub count: u32,
    /// The log10 of how much likelier it is than chance.
    pub plausibility: f32,
}

/// The keys of a noun's rows, its own first.
pub fn noun_keys(noun: &str, kind: Option<&str>, classes: Option<&WordClasses>) -> Vec<CompactString> {
    let mut keys = keys("noun", noun, classes);
    keys.push(format_compact!("kind {}", kind.unwrap_or_default()));
    keys
}

/// The keys of a verb's rows, its own first.
pub fn verb_keys(verb: &str, relation: Relation, classes: Option<&WordClasses>) -> Vec<CompactString> {
    let mut keys = keys(relation.name(), verb, classes);
    keys.push(relation.name().into());
    keys
}

fn keys(side: &str, lemma: &str, classes: Option<&WordClasses>) -> Vec<CompactString> {
    let classes = classes.and_then(|classes| classes.of(lemma)).into_iter();
    let of_classes = classes.flat_map(|classes| VIEWS.map(|view| format_compact!("{side}-{view} {}", classes[view])));
    [format_compact!("{side} {lemma}")].into_iter().chain(of_classes).collect()
}

pub fn dot(first: &Vector, second: &Vector) -> f32 {
    let mut sums = [0.0; 8];
    for (first, second) in first.as_chunks::<8>().0.iter().zip(second.as_chunks::<8>().0) {
        (0..8).for_each(|lane| sums[lane] += first[lane] * second[lane]);
    }
    sums.iter().sum()
}

impl Row {
    pub fn new(vector: &Vector, totals: [f32; 2], pairs_end: u32) -> Self {
        let scale = vector.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / 127.0;
        Self { vector: vector.map(|value| (value / scale).round() as i8), scale, totals, pairs_end }
    }

    fn add_to(&self, sum: &mut Vector) {
        sum.iter_mut().zip(self.vector).for_each(|(sum, value)| *sum += f32::from(value) * self.scale);
    }
}

impl Table {
    pub fn new(keys: &[CompactString], rows: Vec<Row>, counts: Vec<Count>) -> Self {
        let index = Multimap::new(keys.iter().zip(0..).map(|(key, row)| (hash(key), row)));
        Self { keys: Strings::new(keys.iter().map(|key| &**key)), index, rows: rows.into(), counts: counts.into() }
    }

    fn find(&self, key: &str) -> Option<usize> {
        let is_it = |&row: &u32| self.keys.bytes(row) == key.as_bytes() && (row as usize) < self.rows.len();
        self.index.get(hash(key)).find(is_it).map(|row| row as usize)
    }

    /// A word's vector, and its row if it has one of its own.
    fn vector(&self, keys: &[CompactString]) -> (Vector, Option<usize>) {
        let (mut sum, own) = ([0.0; WIDTH], self.find(&keys[0]));
        match own {
            Some(row) => self.rows[row].add_to(&mut sum),
            None => keys[1..].iter().filter_map(|key| self.find(key)).for_each(|row| self.rows[row].add_to(&mut sum)),
        }
        (sum, own)
    }

    fn counts_of(&self, verb: usize) -> &[Count] {
        let start = verb.checked_sub(1).map_or(0, |before| self.rows[before].pairs_end);
        self.counts.get(start as usize..self.rows[verb].pairs_end as usize).unwrap_or_default()
    }

    /// The log10 of how much likelier the pair is than chance.
    pub fn plausibility(&self, relation: Relation, noun: &[CompactString], verb: &[CompactString]) -> f32 {
        let ((noun_vector, noun), (verb_vector, verb)) = (self.vector(noun), self.vector(verb));
        let prior = dot(&noun_vector, &verb_vector).clamp(-MAX_LOG_RATIO, MAX_LOG_RATIO).exp();
        let Some((noun, verb)) = noun.zip(verb) else { return prior.log10() };
        let (by_chance, counts) =
            (self.rows[noun].totals[relation as usize] * self.rows[verb].totals[0], self.counts_of(verb));
        let count = match counts.binary_search_by_key(&noun, |count| count.noun.into()) {
            Ok(at) => counts[at].get(),
            Err(_) => (by_chance * prior).min(UNLISTED_COUNT),
        };
        // The mean of the ratio's posterior, if counts are Poisson and its prior is a gamma distribution.
        ((count + PRIOR_COUNT) / (by_chance + PRIOR_COUNT / prior)).log10()
    }
}

impl Relations {
    /// Whether a model has one.
    pub fn is_in(store: &Store) -> bool {
        store.contains(GRAMMAR_SECTION)
    }

    /// Opens it in place.
    pub fn read(store: &Store) -> Result<Self> {
        let table = Table {
            keys: Strings::read(store, "relation.keys")?,
            index: Multimap::read(store, "relation.index")?,
            rows: store.array("relation.rows")?,
            counts: store.array("relation.counts")?,
        };
        Ok(Self { grammar: Self::read_grammar(store)?, table })
    }

    pub(crate) fn read_grammar(store: &Store) -> Result<Grammar> {
        Ok(Grammar::new(store.json(GRAMMAR_SECTION)?).map_err(|problem| store.corrupt(GRAMMAR_SECTION, &problem))?)
    }

    pub(crate) fn write(grammar: &Grammar, table: &Table, writer: &mut Writer) -> Result<()> {
        writer.add_json(GRAMMAR_SECTION, grammar.rules())?;
        table.keys.write(writer, "relation.keys")?;
        table.index.write(writer, "relation.index")?;
        writer.add("relation.rows", &table.rows)?;
        Ok(writer.add("relation.counts", &table.counts)?)
    }

    pub(crate) fn plausibility(&self, pair: &Pair<'_>, classes: Option<&WordClasses>) -> f32 {
        let (noun, verb) = (noun_keys(&pair.noun, pair.kind, classes), verb_keys(&pair.verb, pair.relation, classes));
        self.table.plausibility(pair.relation, &noun, &verb)
    }

    /// Every pair whose count is kept.
    pub fn listed(&self) -> impl Iterator<Item = ListedPair<'_>> {
        let table = &self.table;
        let pairs = (0..table.rows.len()).flat_map(|verb| table.counts_of(verb).iter().map(move |count| (verb, count)));
        pairs.filter_map(|(verb, count)| {
            let keys = [count.noun.into(), verb as u32].map(|row| table.keys.get(row));
            let ((_, noun), (side, verb)) = keys[0].split_once(' ').zip(keys[1].split_once(' '))?;
            let relation = Relation::ALL.into_iter().find(|relation| relation.name() == side)?;
            let plausibility = table.plausibility(relation, &[keys[0].into()], &[keys[1].into()]);
            Some(ListedPair { relation, noun, verb, count: count.get() as u32, plausibility })
        })
    }
}
