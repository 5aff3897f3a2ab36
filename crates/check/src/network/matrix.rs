//! Views of slices as matrices, and their product.

/// A matrix within a slice. Its rows may overlap, which makes a convolution a plain product.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<'a> Matrix<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self::windows(values, columns, 1)
    }

    /// The matrix whose rows are each run of `span` rows of `width` values.
    pub fn windows(values: &'a [f32], width: usize, span: usize) -> Self {
        Self { values, shape: [values.len() / width + 1 - span, width * span], strides: [width, 1] }
    }

    /// Its numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    pub fn at(&self, row: usize, column: usize) -> f32 {
        self.values[row * self.strides[0] + column * self.strides[1]]
    }

    pub fn transposed(self) -> Self {
        Self { shape: [self.shape[1], self.shape[0]], strides: [self.strides[1], self.strides[0]], ..self }
    }

    /// Adds `self × other` to `sum`.
    pub fn add_product(self, other: Self, sum: &mut [f32]) {
        self.multiply(other, 1.0, sum);
    }

    /// Writes `self × other` to `product`.
    pub fn product(self, other: Self, product: &mut [f32]) {
        self.multiply(other, 0.0, product);
    }

    fn multiply(self, other: Self, kept: f32, out: &mut [f32]) {
        let ([rows, inner], [other_rows, columns]) = (self.shape, other.shape);
        assert!(inner == other_rows && out.len() == rows * columns, "the shapes do not fit");
        let [(a, [a_row, a_column]), (b, [b_row, b_column])] =
            [self, other].map(|matrix| (matrix.values.as_ptr(), matrix.strides.map(|stride| stride as isize)));
        let (c, c_row) = (out.as_mut_ptr(), columns as isize);
        // SAFETY: `windows` makes shapes and strides that stay within their slices, and `out` was just measured.
        unsafe {
            matrixmultiply::sgemm(rows, inner, columns, 1.0, a, a_row, a_column, b, b_row, b_column, kept, c, c_row, 1)
        }
    }
}

pub fn dot(first: &[f32], second: &[f32]) -> f32 {
    // Eight running sums, so that the compiler may use vector instructions. Widths are multiples of eight.
    let mut sums = [0.0; 8];
    for (a, b) in first.as_chunks::<8>().0.iter().zip(second.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let halves: [f32; 4] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (halves[0] + halves[2]) + (halves[1] + halves[3])
}

/// Combines the values eight lanes at a time, in an order that does not depend on the processor.
pub fn fold(values: &[f32], identity: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes =
        chunks.iter().fold([identity; 8], |lanes, chunk| std::array::from_fn(|lane| combine(lanes[lane], chunk[lane])));
    lanes.iter().chain(rest).fold(identity, |all, &value| combine(all, value))
}

pub fn add_scaled(sum: &mut [f32], scale: f32, values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}
