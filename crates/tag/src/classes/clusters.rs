//! Spherical k-means over sparse vectors.

use rayon::prelude::*;

use crate::simd;

const ROUNDS: usize = 10;
/// The centres are found from this many of the first vectors, and the others only join them.
const TRAINING_VECTORS: usize = 30_000;

/// A vector of length one, as its dimensions that are not zero.
pub(super) type Vector = Vec<(u32, f32)>;

/// For each dimension, its value in each centre, so that one pass over a vector compares it with them all.
struct Centres {
    values: Vec<f32>,
    count: usize,
}

impl Centres {
    fn of<'a>(members: impl Iterator<Item = (&'a Vector, u8)>, dimensions: usize, count: usize) -> Self {
        let mut values = vec![0.0; dimensions * count];
        for (vector, cluster) in members {
            vector.iter().for_each(|&(at, value)| values[at as usize * count + usize::from(cluster)] += value);
        }
        let mut squares = vec![f32::MIN_POSITIVE; count];
        values.chunks_exact(count).for_each(|row| simd::update(&mut squares, row, |sum, value| sum + value * value));
        let scales: Vec<f32> = squares.iter().map(|square| square.sqrt().recip()).collect();
        values.chunks_exact_mut(count).for_each(|row| simd::update(row, &scales, |value, scale| value * scale));
        Self { values, count }
    }

    fn nearest(&self, vectors: &[Vector]) -> Vec<u8> {
        let nearest = |vector: &Vector| {
            simd::vectorized(
                #[inline(always)]
                || {
                    let cosines = &mut [0.0; 256][..self.count];
                    for &(at, value) in vector {
                        let row = &self.values[at as usize * self.count..][..self.count];
                        simd::update(cosines, row, |sum, centre| sum + value * centre);
                    }
                    simd::argmax(cosines) as u8
                },
            )
        };
        vectors.par_iter().map(nearest).collect()
    }
}

/// Each vector's cluster, of at most 256. Vectors of common words come first; `seed` picks the first centres.
pub(super) fn cluster(vectors: &[Vector], dimensions: usize, count: usize, seed: usize) -> Vec<u8> {
    let training = &vectors[..vectors.len().min(TRAINING_VECTORS)];
    // Ranks spread by a square law give common words, which are few and unlike each other, enough centres.
    let spare = training.len() / 2 - count.min(training.len() / 2);
    let first = |cluster: usize| (seed + cluster + spare * cluster * cluster / (count * count)) % training.len();
    let mut centres =
        Centres::of((0..count).map(|cluster| (&training[first(cluster)], cluster as u8)), dimensions, count);
    for _ in 0..ROUNDS {
        centres = Centres::of(training.iter().zip(centres.nearest(training)), dimensions, count);
    }
    centres.nearest(vectors)
}
