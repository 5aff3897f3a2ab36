//! Loops over rows of scores, shaped so that the compiler vectorises them. Each lane does what scalar code would,
//! in the same order, so results are the same on every processor.

/// Rows are padded to a multiple of this.
pub const LANES: usize = 8;

/// Runs `work` with the widest instructions that the processor has. It must be `#[inline(always)]`, and so must the
/// functions that it calls.
#[inline(always)]
pub fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// `into[i] = combine(into[i], from[i])` over the length of `from`.
#[inline(always)]
pub fn update<T: Copy, U: Copy>(into: &mut [T], from: &[U], combine: impl Fn(T, U) -> T) {
    let ((into_lanes, into_rest), (from_lanes, from_rest)) =
        (into[..from.len()].as_chunks_mut::<LANES>(), from.as_chunks::<LANES>());
    for (into, from) in into_lanes.iter_mut().zip(from_lanes) {
        let (mut lanes, from) = (*into, *from);
        for lane in 0..LANES {
            lanes[lane] = combine(lanes[lane], from[lane]);
        }
        *into = lanes;
        keep_loop();
    }
    for (into, &from) in into_rest.iter_mut().zip(from_rest) {
        *into = combine(*into, from);
        keep_loop();
    }
}

/// The same from two rows, whose length is a multiple of [`LANES`].
#[inline(always)]
pub fn update_by_two(into: &mut [f32], first: &[f32], second: &[f32], combine: impl Fn(f32, f32, f32) -> f32) {
    let from = first.as_chunks::<LANES>().0.iter().zip(second.as_chunks::<LANES>().0);
    for (into, (&first, &second)) in into.as_chunks_mut::<LANES>().0.iter_mut().zip(from) {
        let mut lanes = *into;
        for lane in 0..LANES {
            lanes[lane] = combine(lanes[lane], first[lane], second[lane]);
        }
        *into = lanes;
        keep_loop();
    }
}

/// Stops the compiler from vectorising a loop over vectors once more, which it does with slow shuffles.
#[inline(always)]
fn keep_loop() {
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}

/// The sum of the products, over the length of `left`.
#[inline(always)]
pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left_lanes, left_rest), (right_lanes, right_rest)) =
        (left.as_chunks::<LANES>(), right[..left.len()].as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (left, right) in left_lanes.iter().zip(right_lanes) {
        for lane in 0..LANES {
            sums[lane] += left[lane] * right[lane];
        }
        keep_loop();
    }
    left_rest.iter().zip(right_rest).fold(across(sums, |a, b| a + b), |sum, (left, right)| sum + left * right)
}

#[inline(always)]
fn reduce(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = combine(lanes[lane], chunk[lane]);
        }
        keep_loop();
    }
    rest.iter().copied().fold(across(lanes, combine), combine)
}

#[inline(always)]
fn across(lanes: [f32; LANES], combine: impl Fn(f32, f32) -> f32) -> f32 {
    // Seeing through this makes the compiler narrow the loop that filled the lanes.
    let lanes = std::hint::black_box(lanes);
    let half: [f32; 4] = std::array::from_fn(|lane| combine(lanes[lane], lanes[lane + 4]));
    combine(combine(half[0], half[2]), combine(half[1], half[3]))
}

/// The greatest value, or minus infinity.
#[inline(always)]
pub fn max(values: &[f32]) -> f32 {
    reduce(values, f32::NEG_INFINITY, larger)
}

/// One instruction, unlike `f32::max`; `a` wins over a NaN.
#[inline(always)]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// Where the first of the greatest values is.
#[inline(always)]
pub(crate) fn argmax(values: &[f32]) -> usize {
    let top = max(values);
    values.iter().position(|&value| value == top).unwrap_or(0)
}

/// Starts to bring a row into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(row: &[T]) {
    for line in row.chunks(64 / size_of::<T>()) {
        prefetch_line(line.as_ptr());
    }
}

/// The same for the cache line at any address.
#[inline(always)]
pub(crate) fn prefetch_line<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults and changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast())
    };
}

/// `e^x` for `x` from -80 to 80, to about 6 digits. Unlike `f32::exp` it vectorises.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    // Adding this rounds to an integer, which lands in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let terms = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let series = terms.iter().fold(1.0 / 720.0, |sum: f32, term| sum * rest + term);
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}
