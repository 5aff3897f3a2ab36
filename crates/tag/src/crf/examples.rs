//! Training sequences as numbered features.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;
use sentval_corpus::Cell;

use crate::features::{Cells, Features, Slot};

/// Longer sequences are cut, so that they too give many updates and spread over the cores.
const PIECE_TOKENS: usize = 128;
/// Stands for no feature, or one that is too rare to have weights.
pub(super) const RARE: u32 = u32::MAX;

/// A sequence, or a stretch of one.
pub(super) struct Piece {
    pub tokens: Range<usize>,
    /// The right states on either side, or the edge.
    pub before: usize,
    pub after: usize,
}

/// The features that one template found.
pub(super) struct Family {
    /// Each feature's key; its index is its number.
    pub keys: Vec<u64>,
    /// For each slot of the template, the number of each token's feature.
    pub slots: Vec<Vec<u32>>,
}

pub(super) struct Examples {
    /// The right state of every token.
    pub states: Vec<u16>,
    pub pieces: Vec<Piece>,
    pub families: Vec<Family>,
}

impl Examples {
    /// Each sequence is its input columns and its states.
    pub fn new(sequences: &[(Vec<&[Cell]>, Vec<u16>)], features: &Features, edge: usize, min_count: u32) -> Self {
        let (mut cells, mut places, mut states, mut pieces) =
            (Cells::new(features), Vec::new(), Vec::new(), Vec::new());
        for (columns, own) in sequences {
            places.push(cells.push(features, columns));
            let state_at = |position: usize| own.get(position).map_or(edge, |&state| state.into());
            for start in (0..own.len()).step_by(PIECE_TOKENS) {
                let end = own.len().min(start + PIECE_TOKENS);
                let tokens = states.len() + start..states.len() + end;
                pieces.push(Piece { tokens, before: state_at(start.wrapping_sub(1)), after: state_at(end) });
            }
            states.extend(own);
        }
        let families = features
            .slots
            .par_chunk_by(|left, right| left.template == right.template)
            .map(|slots| Family::new(slots, &cells, &places, min_count));
        Self { states, pieces, families: families.collect() }
    }
}

impl Family {
    fn new(slots: &[Slot], cells: &Cells, sequences: &[Range<usize>], min_count: u32) -> Self {
        let (mut numbers, mut seen) = (HashMap::<u64, u32>::default(), Vec::<(u64, u32)>::new());
        let mut number = |key| {
            let number = *numbers.entry(key).or_insert_with(|| {
                seen.push((key, 0));
                seen.len() as u32 - 1
            });
            seen[number as usize].1 += 1;
            number
        };
        let numbers_of = |slot| {
            let (mut numbers, mut keys) = (Vec::new(), Vec::new());
            for places in sequences {
                let start = numbers.len();
                numbers.resize(start + places.len(), RARE);
                cells.push_keys(slot, places.clone(), &mut keys);
                keys.drain(..).for_each(|(key, index)| numbers[start + index] = number(key));
            }
            numbers
        };
        let mut slots: Vec<Vec<u32>> = slots.iter().map(numbers_of).collect();
        let (mut keys, mut renumbered) = (Vec::new(), vec![RARE; seen.len()]);
        for (&(key, count), number) in seen.iter().zip(&mut renumbered) {
            if count >= min_count {
                *number = keys.len() as u32;
                keys.push(key);
            }
        }
        slots
            .iter_mut()
            .flatten()
            .filter(|number| **number != RARE)
            .for_each(|number| *number = renumbered[*number as usize]);
        Self { keys, slots }
    }
}
