//! Matrix products in 16-bit fixed point, for checking. They take half the time of those in floating point, and give
//! the same bits on every processor.

use super::matrix::Matrix;

/// Weights are multiples of 2⁻¹², inputs of 2⁻⁸. So weights reach 8, inputs 128, and sums 2048.
const WEIGHT_SCALE: f32 = 4096.0;
const INPUT_SCALE: f32 = 256.0;
/// A tile of the product, which is summed in registers.
const ROWS: usize = 4;
const COLUMNS: usize = 16;

/// For each of a tile's columns, the weights of two consecutive inputs.
type Pairs = [[i16; 2]; COLUMNS];

/// A matrix of weights, in panels of [`COLUMNS`] columns.
#[derive(Clone)]
pub struct FixedMatrix {
    pairs: Vec<Pairs>,
    inputs: usize,
    outputs: usize,
}

/// Rounds to the nearest integer within range, in a way that vectorises.
fn fixed(value: f32) -> i16 {
    const SHIFT: f32 = 12_582_912.0;
    let low = if value < 32_767.0 { value } else { 32_767.0 };
    ((if low > -32_767.0 { low } else { -32_767.0 }) + SHIFT).to_bits() as i16
}

impl FixedMatrix {
    /// `weights` has a row for each input, and an even number of them.
    pub fn new(weights: Matrix<'_>) -> Self {
        let [inputs, outputs] = weights.shape();
        let at = |input, output| if output < outputs { fixed(WEIGHT_SCALE * weights.at(input, output)) } else { 0 };
        let panel = |first: usize| {
            (0..inputs).step_by(2).map(move |input| {
                std::array::from_fn(|column| [input, input + 1].map(|input| at(input, first + column)))
            })
        };
        Self { pairs: (0..outputs).step_by(COLUMNS).flat_map(panel).collect(), inputs, outputs }
    }

    /// Adds to each row of `sums` the product of this matrix and a row of `inputs`; those rows start `stride` apart.
    pub fn add_product(&self, inputs: &[f32], stride: usize, sums: &mut [f32], buffer: &mut Vec<i16>) {
        buffer.clear();
        buffer.extend(inputs.iter().map(|&input| fixed(INPUT_SCALE * input)));
        buffer.resize(inputs.len() + ROWS * stride, 0);
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2, as was just checked.
            return unsafe { avx2::add_product(self, buffer, stride, sums) };
        }
        self.add_tiles(buffer, stride, sums, tile);
    }

    #[inline(always)]
    fn add_tiles(
        &self,
        inputs: &[i16],
        stride: usize,
        sums: &mut [f32],
        tile: impl Fn([&[[i16; 2]]; ROWS], &[Pairs]) -> Tile,
    ) {
        for (panel, first) in self.pairs.chunks_exact(self.inputs / 2).zip((0..).step_by(COLUMNS)) {
            for (sums, top) in sums.chunks_mut(ROWS * self.outputs).zip((0..).step_by(ROWS)) {
                let rows = std::array::from_fn(|row| inputs[(top + row) * stride..][..self.inputs].as_chunks().0);
                for (sums, products) in sums.chunks_exact_mut(self.outputs).zip(tile(rows, panel)) {
                    let add = |(sum, product): (&mut f32, &i32)| *sum += *product as f32 / (WEIGHT_SCALE * INPUT_SCALE);
                    match sums[first..].first_chunk_mut::<COLUMNS>() {
                        Some(whole) => whole.iter_mut().zip(&products).for_each(add),
                        None => sums[first..].iter_mut().zip(&products).for_each(add),
                    }
                }
            }
        }
    }
}

type Tile = [[i32; COLUMNS]; ROWS];

fn tile(rows: [&[[i16; 2]]; ROWS], panel: &[Pairs]) -> Tile {
    rows.map(|row| {
        let mut sums = [0i32; COLUMNS];
        for (inputs, weights) in row.iter().zip(panel) {
            for (sum, weights) in sums.iter_mut().zip(weights) {
                *sum = sum.wrapping_add(
                    i32::from(inputs[0]) * i32::from(weights[0]) + i32::from(inputs[1]) * i32::from(weights[1]),
                );
            }
        }
        sums
    })
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256i, _mm256_add_epi32, _mm256_madd_epi16, _mm256_set1_epi32, _mm256_setzero_si256};

    use bytemuck::cast;

    use super::{FixedMatrix, ROWS};

    #[target_feature(enable = "avx2")]
    pub fn add_product(matrix: &FixedMatrix, inputs: &[i16], stride: usize, sums: &mut [f32]) {
        matrix.add_tiles(inputs, stride, sums, |rows, panel| {
            let rows = rows.map(|row| &row[..panel.len()]);
            let mut sums = [[_mm256_setzero_si256(); 2]; ROWS];
            for (index, &weights) in panel.iter().enumerate() {
                let weights: [__m256i; 2] = cast(weights);
                for (sums, row) in sums.iter_mut().zip(rows) {
                    let inputs = _mm256_set1_epi32(cast(row[index]));
                    sums[0] = _mm256_add_epi32(sums[0], _mm256_madd_epi16(inputs, weights[0]));
                    sums[1] = _mm256_add_epi32(sums[1], _mm256_madd_epi16(inputs, weights[1]));
                }
            }
            cast(sums)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_product() {
        let weights: Vec<f32> = (0..12 * 19).map(|index| (index * 7 % 11) as f32 / 8.0 - 0.5).collect();
        let inputs: Vec<f32> = (0..28).map(|index| (index % 5) as f32 / 4.0 - 0.75).collect();
        let product =
            |at: usize| (0..12).map(|input| inputs[at / 19 * 4 + input] * weights[input * 19 + at % 19]).sum();
        let expected: Vec<f32> = (0..5 * 19).map(product).collect();
        let (matrix, mut buffer) = (FixedMatrix::new(Matrix::new(&weights, 19)), Vec::new());
        let [mut quickest, mut portable] = [(); 2].map(|()| vec![0.0; expected.len()]);
        matrix.add_product(&inputs, 4, &mut quickest, &mut buffer);
        matrix.add_tiles(&buffer, 4, &mut portable, tile);
        assert_eq!([&quickest, &portable], [&expected; 2]);
    }
}
