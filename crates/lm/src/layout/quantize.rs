//! Logarithms as short codes into a table, chosen for the least squared error.

use std::collections::BinaryHeap;
use std::ops::Range;

/// Values are first rounded to cells of this many to the unit, and clamped to ±128.
const CELLS_A_UNIT: f32 = 1024.0;
const ZERO_CELL: usize = 128 * 1024;
const REFINEMENTS: usize = 16;

#[inline(always)]
pub(super) fn cell_of(value: f32) -> usize {
    ((value * CELLS_A_UNIT + (ZERO_CELL as f32 + 0.5)) as u32 as usize).min(2 * ZERO_CELL - 1)
}

pub(super) fn value_of(cell: f64) -> f32 {
    (cell - ZERO_CELL as f64) as f32 / CELLS_A_UNIT
}

/// How many values fall in each cell.
pub(super) struct Histogram(Vec<u32>);

/// The occupied cells, with running totals that give any run's mean at once.
struct Occupied {
    cells: Vec<f64>,
    /// The number and the sum of the values before each cell.
    totals: Vec<(f64, f64)>,
}

impl Histogram {
    pub fn new() -> Self {
        Self(vec![0; 2 * ZERO_CELL])
    }

    #[inline(always)]
    pub fn add(&mut self, value: f32) {
        self.0[cell_of(value)] += 1;
    }

    /// The fullest cell and how many values it has.
    pub fn mode(&self) -> (usize, u32) {
        self.0.iter().copied().enumerate().max_by_key(|&(_, count)| count).unwrap_or_default()
    }

    /// Forgets some values of a cell.
    pub fn remove(&mut self, cell: usize, count: u32) {
        self.0[cell] -= count;
    }

    /// At most `2^bits` ascending cells to round to. Zero, which means "no back-off", stays exact.
    fn centres(mut self, bits: u8) -> Vec<f64> {
        let has_zero = std::mem::take(&mut self.0[ZERO_CELL]) > 0;
        let mut occupied = Occupied { cells: Vec::new(), totals: vec![(0.0, 0.0)] };
        for (cell, &count) in self.0.iter().enumerate().filter(|(_, count)| **count > 0) {
            let (number, sum) = occupied.totals[occupied.cells.len()];
            occupied.cells.push(cell as f64);
            occupied.totals.push((number + f64::from(count), sum + f64::from(count) * cell as f64));
        }
        let mut centres = occupied.split((1 << bits) - usize::from(has_zero));
        for _ in 0..REFINEMENTS {
            centres = occupied.refine(&centres);
        }
        if has_zero || centres.is_empty() {
            centres.insert(centres.partition_point(|&centre| centre < ZERO_CELL as f64), ZERO_CELL as f64);
        }
        centres
    }
}

impl Occupied {
    fn number_and_mean(&self, run: Range<usize>) -> (f64, f64) {
        let (before, after) = (self.totals[run.start], self.totals[run.end]);
        (after.0 - before.0, (after.1 - before.1) / (after.0 - before.0))
    }

    /// Keeps cutting, at its mean, the run where that lessens the error most.
    fn split(&self, count: usize) -> Vec<f64> {
        let with_best_cut = |run: Range<usize>| {
            if run.len() < 2 {
                return (None, run.start, run.end);
            }
            let (number, mean) = self.number_and_mean(run.clone());
            let cut = self.cells.partition_point(|&cell| cell <= mean).clamp(run.start + 1, run.end - 1);
            let (left, right) = (self.number_and_mean(run.start..cut), self.number_and_mean(cut..run.end));
            let gain = left.0 * right.0 / number * (left.1 - right.1).powi(2);
            (Some((gain.to_bits(), cut)), run.start, run.end)
        };
        let mut runs = BinaryHeap::from([with_best_cut(0..self.cells.len())]);
        while let Some(&(Some((_, cut)), start, end)) = runs.peek().filter(|_| runs.len() < count) {
            runs.pop();
            runs.extend([with_best_cut(start..cut), with_best_cut(cut..end)]);
        }
        let mut starts: Vec<usize> = runs.into_iter().map(|(_, start, _)| start).collect();
        starts.sort_unstable();
        self.means(starts)
    }

    /// One step of Lloyd's algorithm.
    fn refine(&self, centres: &[f64]) -> Vec<f64> {
        let cuts = centres.windows(2).map(|pair| self.cells.partition_point(|&cell| cell < pair[0].midpoint(pair[1])));
        self.means([0].into_iter().chain(cuts).collect())
    }

    fn means(&self, mut starts: Vec<usize>) -> Vec<f64> {
        starts.push(self.cells.len());
        starts.windows(2).filter(|run| run[0] < run[1]).map(|run| self.number_and_mean(run[0]..run[1]).1).collect()
    }
}

/// Codes for the values that a histogram has counted.
pub(super) struct Quantizer {
    /// The value of each code; its length is a power of two.
    pub table: Vec<f32>,
    code_of_cell: Vec<u16>,
}

impl Quantizer {
    pub fn new(histogram: Histogram, bits: u8) -> Self {
        let centres = histogram.centres(bits);
        let mut code_of_cell = Vec::with_capacity(2 * ZERO_CELL);
        for (code, &centre) in centres.iter().enumerate() {
            let end = centres.get(code + 1).map_or(2 * ZERO_CELL, |&next| centre.midpoint(next).ceil() as usize);
            code_of_cell.resize(end, code as u16);
        }
        let mut table: Vec<f32> = centres.into_iter().map(value_of).collect();
        table.resize(table.len().next_power_of_two(), 0.0);
        Self { table, code_of_cell }
    }

    pub fn bits(&self) -> u32 {
        self.table.len().ilog2()
    }

    #[inline(always)]
    pub fn code(&self, value: f32) -> u64 {
        self.code_of_cell[cell_of(value)].into()
    }
}
