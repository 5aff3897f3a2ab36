//! Probabilities too small for `f32` are kept as a number near one and a power of two.

/// `2^exponent`, or 0 if that is too small for a normal `f32`.
#[inline(always)]
pub(super) fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent.clamp(-127, 127) + 127) as u32) << 23)
}

/// The whole part of the base-two logarithm of a positive number.
#[inline(always)]
pub(super) fn exponent_of(number: f32) -> i32 {
    (number.to_bits() >> 23) as i32 - 127
}
