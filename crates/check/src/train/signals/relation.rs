//! Learns the entity–relation model from the pairs of a corpus.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use compact_str::CompactString;
use foldhash::HashMap;
use rand::Rng;
use rand::seq::SliceRandom;
use sentval_tag::WordClasses;

use crate::network::sigmoid;
use crate::score::pairs::Relation;
use crate::score::relation::{Count, Row, Table, Vector, WIDTH, dot, noun_keys, verb_keys};
use crate::train::seeded;

/// How many lemmas get a row of their own, if they occur often enough. The rows must number under 2¹⁶.
const MAX_NOUNS: usize = 20_000;
const MAX_VERBS: usize = 7_000;
const MIN_LEMMA_COUNT: u32 = 4;
const MIN_PAIR_COUNT: u32 = 3;
const EPOCHS: usize = 3;
/// How many verbs drawn by chance each real one is told from.
const RIVALS: usize = 4;
const RATE: f32 = 0.3;
/// A verb's rival in the test is at most this many places away in order of frequency.
const MATCHED_RANKS: usize = 5;

/// A pair as it was found.
pub struct Found {
    pub relation: Relation,
    pub noun: CompactString,
    pub verb: CompactString,
    pub kind: Option<CompactString>,
}

/// The pairs of a corpus, with their words numbered.
#[derive(Default)]
pub struct Tally {
    nouns: Numbered<CompactString>,
    verbs: Numbered<(Relation, CompactString)>,
    /// How often each noun was each kind of name, or none.
    kinds: Vec<Vec<(Option<CompactString>, u32)>>,
    /// A noun and a verb, for each relation.
    pairs: [Vec<[u32; 2]>; 2],
}

struct Numbered<Key> {
    numbers: HashMap<Key, u32>,
    counted: Vec<(Key, u32)>,
}

impl<Key> Default for Numbered<Key> {
    fn default() -> Self {
        Self { numbers: HashMap::default(), counted: Vec::new() }
    }
}

impl<Key: Clone + Eq + std::hash::Hash> Numbered<Key> {
    fn count(&mut self, key: Key) -> u32 {
        let number = *self.numbers.entry(key).or_insert_with_key(|key| {
            self.counted.push((key.clone(), 0));
            self.counted.len() as u32 - 1
        });
        self.counted[number as usize].1 += 1;
        number
    }

    /// The numbers, commonest first.
    fn ranked(&self) -> Vec<usize> {
        let mut ranked: Vec<usize> = (0..self.counted.len()).collect();
        ranked.sort_by_key(|&number| Reverse(self.counted[number].1));
        ranked
    }

    fn commonest(&self, most: usize) -> Vec<usize> {
        self.ranked().into_iter().take(most).filter(|&number| self.counted[number].1 >= MIN_LEMMA_COUNT).collect()
    }
}

impl Tally {
    pub fn add(&mut self, Found { relation, noun, verb, kind }: Found) {
        let (noun, verb) = (self.nouns.count(noun), self.verbs.count((relation, verb)));
        self.kinds.resize_with(self.nouns.counted.len(), Vec::new);
        let kinds = &mut self.kinds[noun as usize];
        match kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, count)) => *count += 1,
            None => kinds.push((kind, 1)),
        }
        self.pairs[relation as usize].push([noun, verb]);
    }

    pub fn len(&self) -> usize {
        self.pairs.iter().map(Vec::len).sum()
    }

    pub fn learn(&self, classes: Option<&WordClasses>) -> Table {
        // A name goes by its usual kind, which is right more often than the finder is in any one place.
        let usual_kind = |noun: usize| self.kinds[noun].iter().max_by_key(|(_, count)| *count)?.0.as_deref();
        let noun_keys = |noun: usize| noun_keys(&self.nouns.counted[noun].0, usual_kind(noun), classes);
        let verb_keys = |verb: usize| verb_keys(&self.verbs.counted[verb].0.1, self.verbs.counted[verb].0.0, classes);
        let (own_nouns, own_verbs) = (self.nouns.commonest(MAX_NOUNS), self.verbs.commonest(MAX_VERBS));

        let mut keys = Numbered::default();
        let own_keys =
            own_nouns.iter().map(|&noun| noun_keys(noun)).chain(own_verbs.iter().map(|&verb| verb_keys(verb)));
        own_keys.for_each(|mut own| _ = keys.count(own.swap_remove(0)));
        let mut rows_of = |all: Vec<CompactString>| -> Vec<u32> {
            let own = keys.numbers.get(&all[0]).copied();
            own.into_iter().chain(all.into_iter().skip(1).map(|key| keys.count(key))).collect()
        };
        let nouns: Vec<Vec<u32>> = (0..self.nouns.counted.len()).map(|noun| rows_of(noun_keys(noun))).collect();
        let verbs: Vec<Vec<u32>> = (0..self.verbs.counted.len()).map(|verb| rows_of(verb_keys(verb))).collect();
        let vectors = self.fit(keys.counted.len(), &nouns, &verbs);

        let is_own = |rows: &[u32]| (rows[0] as usize) < own_nouns.len() + own_verbs.len();
        let mut totals = vec![[0.0; 2]; keys.counted.len()];
        let mut counts: HashMap<[u32; 2], u32> = HashMap::default();
        for (relation, pairs) in self.pairs.iter().enumerate() {
            for [noun, verb] in pairs.iter().map(|&[noun, verb]| [&nouns[noun as usize], &verbs[verb as usize]]) {
                totals[noun[0] as usize][relation] += f32::from(is_own(noun));
                if is_own(noun) && is_own(verb) {
                    *counts.entry([verb[0], noun[0]]).or_default() += 1;
                }
            }
        }
        for &verb in &own_verbs {
            let ((relation, _), count) = self.verbs.counted[verb];
            totals[verbs[verb][0] as usize][0] = count as f32 / self.pairs[relation as usize].len() as f32;
        }
        let counts: BTreeMap<_, _> = counts.into_iter().filter(|&(_, count)| count >= MIN_PAIR_COUNT).collect();
        let verb_rows: Vec<u32> = counts.keys().map(|[verb, _]| *verb).collect();
        let own_rows: Vec<&Vec<u32>> =
            own_nouns.iter().map(|&noun| &nouns[noun]).chain(own_verbs.iter().map(|&verb| &verbs[verb])).collect();
        let row = |row: u32| {
            let vector = vectors.sum(own_rows.get(row as usize).map_or(&[row][..], |rows| rows));
            Row::new(&vector, totals[row as usize], verb_rows.partition_point(|&verb| verb <= row) as u32)
        };
        let rows = (0..keys.counted.len() as u32).map(row).collect();
        let counts = counts.iter().map(|(&[_, noun], &count)| Count::new(noun as u16, count)).collect();
        Table::new(&keys.counted.into_iter().map(|(key, _)| key).collect::<Vec<_>>(), rows, counts)
    }

    /// Teaches the vectors to tell real pairs from those with another verb, which makes their product the log of the
    /// pair's likelihood against chance.
    fn fit(&self, rows: usize, nouns: &[Vec<u32>], verbs: &[Vec<u32>]) -> Vectors {
        let mut random = seeded(6, 0);
        let values = (0..rows).map(|_| std::array::from_fn(|_| random.random_range(-0.05..0.05))).collect();
        let mut vectors = Vectors { values, squares: vec![1.0; rows] };
        let mut pairs = self.pairs.concat();
        for epoch in 0..EPOCHS {
            pairs.shuffle(&mut random);
            for (index, &[noun, verb]) in pairs.iter().enumerate() {
                let rate = RATE * (1.0 - (epoch as f32 + index as f32 / pairs.len() as f32) / EPOCHS as f32);
                let (noun_vector, mut noun_step) = (vectors.sum(&nouns[noun as usize]), [0.0; WIDTH]);
                let rivals = &self.pairs[self.verbs.counted[verb as usize].0.0 as usize];
                let rivals = [(); RIVALS].map(|()| (rivals[random.random_range(0..rivals.len())][1], 0.0));
                for (verb, answer) in rivals.into_iter().chain([(verb, 1.0)]) {
                    let verb_vector = vectors.sum(&verbs[verb as usize]);
                    let error = answer - sigmoid(dot(&noun_vector, &verb_vector) - (RIVALS as f32).ln());
                    noun_step.iter_mut().zip(verb_vector).for_each(|(step, value)| *step += error * value);
                    vectors.step(&verbs[verb as usize], &noun_vector.map(|value| error * value), rate);
                }
                vectors.step(&nouns[noun as usize], &noun_step, rate);
            }
        }
        vectors
    }

    /// The share of `real` pairs of a relation that `table` prefers to the same noun with a verb of like frequency.
    pub fn test(&self, table: &Table, real: &[Found], relation: Relation, classes: Option<&WordClasses>) -> f32 {
        let ranked = self.verbs.ranked().into_iter().map(|verb| &self.verbs.counted[verb].0);
        let ranked: Vec<&CompactString> = ranked.filter(|(own, _)| *own == relation).map(|(_, verb)| verb).collect();
        let ranks: HashMap<&CompactString, usize> = ranked.iter().copied().zip(0..).collect();
        let mut random = seeded(7, 0);
        let outcome = |pair: &Found| {
            let rank = ranks.get(&pair.verb).copied().unwrap_or(ranked.len());
            let near = rank.saturating_sub(MATCHED_RANKS)..ranked.len().min(rank + MATCHED_RANKS + 1);
            let near: Vec<usize> = near.filter(|&other| other != rank).collect();
            let rival = ranked[*rand::seq::IndexedRandom::choose(&near[..], &mut random)?];
            let noun = noun_keys(&pair.noun, pair.kind.as_deref(), classes);
            let [real, rival] = [&pair.verb, rival]
                .map(|verb| table.plausibility(relation, &noun, &verb_keys(verb, relation, classes)));
            Some(f32::from(real > rival) + 0.5 * f32::from(real == rival))
        };
        let outcomes: Vec<f32> = real.iter().filter(|pair| pair.relation == relation).filter_map(outcome).collect();
        outcomes.iter().sum::<f32>() / outcomes.len() as f32
    }
}

struct Vectors {
    values: Vec<Vector>,
    /// Each row's summed squares of steps, by which AdaGrad slows it.
    squares: Vec<f32>,
}

impl Vectors {
    fn sum(&self, rows: &[u32]) -> Vector {
        let mut sum = [0.0; WIDTH];
        for &row in rows {
            sum.iter_mut().zip(&self.values[row as usize]).for_each(|(sum, value)| *sum += value);
        }
        sum
    }

    fn step(&mut self, rows: &[u32], step: &Vector, rate: f32) {
        let square = dot(step, step);
        for row in rows.iter().map(|&row| row as usize) {
            self.squares[row] += square;
            let rate = rate / self.squares[row].sqrt();
            self.values[row].iter_mut().zip(step).for_each(|(value, step)| *value += rate * step);
        }
    }
}
