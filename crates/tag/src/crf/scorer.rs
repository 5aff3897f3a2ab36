//! Summing a sequence's feature weights.
//!
//! Most features look at a single cell, and most cells have been seen before. So each thread remembers, for each
//! value of a column, the summed weights that it gives the tokens around it. Only conjunctions of several cells are
//! looked up afresh.

use std::ops::Range;

use super::weights::{self, Entry};
use crate::features::{Cells, Features};
use crate::simd;
use crate::table::Rows;

/// A memo that has grown past this starts again.
const MEMO_BYTES: usize = 32 << 20;

/// Look-ups are gathered for this many tokens at a time.
const BLOCK: usize = 64;

/// The slots that look only at the cell at one offset in a column.
struct Neighbour {
    offset: isize,
    slots: Vec<usize>,
}

pub(super) struct Scorer {
    pub features: Features,
    pub weights: Rows<Entry>,
    stride: usize,
    /// For each column.
    neighbours: Vec<Vec<Neighbour>>,
    conjunctions: Vec<usize>,
}

pub(super) struct Memo {
    cells: Cells,
    /// For each column: for each value, a row for each neighbour.
    sums: Vec<Vec<i16>>,
    /// For each token, a row.
    totals: Vec<i16>,
    /// Features to look up, each with the row that it adds to.
    keys: Vec<(u64, usize)>,
}

impl Scorer {
    pub fn new(features: Features, weights: Rows<Entry>, stride: usize) -> Self {
        let (mut neighbours, mut conjunctions) = (Vec::<Vec<Neighbour>>::new(), Vec::new());
        for (index, slot) in features.slots.iter().enumerate() {
            let (column, offset) = slot.probes.first().map_or((0, 0), |probe| (probe.column, probe.offset));
            if slot.echo.is_some() || slot.probes.iter().any(|probe| (probe.column, probe.offset) != (column, offset)) {
                conjunctions.push(index);
                continue;
            }
            neighbours.resize_with(neighbours.len().max(column + 1), Vec::new);
            match neighbours[column].iter_mut().find(|neighbour| neighbour.offset == offset) {
                Some(neighbour) => neighbour.slots.push(index),
                None => neighbours[column].push(Neighbour { offset, slots: vec![index] }),
            }
        }
        Self { features, weights, stride, neighbours, conjunctions }
    }

    pub fn memo(&self) -> Memo {
        let sums = vec![Vec::new(); self.neighbours.len()];
        Memo { cells: Cells::new(&self.features), sums, totals: Vec::new(), keys: Vec::new() }
    }

    /// Fills `scores` with a row for each token.
    pub fn score<S: AsRef<str>>(&self, columns: &[&[S]], memo: &mut Memo, scores: &mut Vec<f32>) {
        let remembered = memo.sums.iter().map(|sums| size_of_val(&sums[..])).sum::<usize>();
        if remembered + memo.cells.bytes() > MEMO_BYTES {
            memo.cells = Cells::new(&self.features);
            memo.sums.iter_mut().for_each(Vec::clear);
        }
        memo.cells.clear();
        let places = memo.cells.push(&self.features, columns);
        memo.totals.clear();
        memo.totals.resize(places.len() * self.stride, 0);
        scores.resize(memo.totals.len(), 0.0);
        simd::vectorized(
            #[inline(always)]
            || {
                self.remember_new_values(memo);
                for start in places.clone().step_by(BLOCK) {
                    self.add_block(start..places.end.min(start + BLOCK), start - places.start, memo);
                }
                simd::update(scores, &memo.totals, |_, units| f32::from(units) * weights::UNIT);
            },
        );
    }

    #[inline(always)]
    fn remember_new_values(&self, Memo { cells, sums, keys, .. }: &mut Memo) {
        for (column, neighbours) in self.neighbours.iter().enumerate().filter(|(_, all)| !all.is_empty()) {
            let (sums, width) = (&mut sums[column], neighbours.len() * self.stride);
            let known = sums.len() / width;
            sums.resize(cells.values(column) * width, 0);
            for number in known..cells.values(column) {
                keys.clear();
                for (index, neighbour) in neighbours.iter().enumerate() {
                    let key = |&slot: &usize| (self.features.slots[slot].key(cells, |_| number as u32), index);
                    keys.extend(neighbour.slots.iter().map(key));
                }
                self.add_features(keys, &mut sums[number * width..]);
            }
        }
    }

    /// Adds the weights of some tokens, the first of which has the row `first`. The remembered rows come from memory
    /// while the conjunctions are looked up.
    #[inline(always)]
    fn add_block(&self, places: Range<usize>, first: usize, Memo { cells, sums, totals, keys }: &mut Memo) {
        for (column, neighbours) in self.neighbours.iter().enumerate() {
            let width = neighbours.len() * self.stride;
            for place in places.clone() {
                simd::prefetch(&sums[column][cells.number(column, place, 0) as usize * width..][..width]);
            }
        }
        let totals = &mut totals[first * self.stride..];
        keys.clear();
        for &slot in &self.conjunctions {
            cells.push_keys(&self.features.slots[slot], places.clone(), keys);
        }
        self.add_features(keys, totals);
        for (column, neighbours) in self.neighbours.iter().enumerate() {
            for (token, place) in places.clone().enumerate() {
                for (index, neighbour) in neighbours.iter().enumerate() {
                    let row = cells.number(column, place, neighbour.offset) as usize * neighbours.len() + index;
                    let remembered = &sums[column][row * self.stride..][..self.stride];
                    simd::update(&mut totals[token * self.stride..], remembered, i16::saturating_add);
                }
            }
        }
    }

    #[inline(always)]
    fn add_features(&self, keys: &[(u64, usize)], rows: &mut [i16]) {
        self.weights.get_all(
            keys,
            #[inline(always)]
            |row, entries| weights::add(entries, &mut rows[row * self.stride..][..self.stride]),
        );
    }
}
