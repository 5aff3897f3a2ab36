//! Unsigned integers wide enough for a whole n-gram, so that comparing n-grams is comparing numbers.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

/// An integer made of fields of at most 32 bits.
pub(crate) trait Key: Pod + Ord + Send + Sync {
    /// Shifts left by `bits`, from 1 to 32, and puts `value` in the gap.
    fn push(self, bits: u32, value: u32) -> Self;
    /// The `bits` bits above the lowest `shift`.
    fn field(self, shift: u32, bits: u32) -> u32;
    fn and(self, mask: Self) -> Self;
    /// How many low bits must be dropped to make the two equal.
    fn differing_bits(self, other: Self) -> u32;
}

macro_rules! native_key {
    ($integer:ty) => {
        impl Key for $integer {
            #[inline(always)]
            fn push(self, bits: u32, value: u32) -> Self {
                self << (bits & 63) | Self::from(value)
            }

            #[inline(always)]
            fn field(self, shift: u32, bits: u32) -> u32 {
                (self >> shift) as u32 & (u32::MAX >> (32 - bits))
            }

            #[inline(always)]
            fn and(self, mask: Self) -> Self {
                self & mask
            }

            #[inline(always)]
            fn differing_bits(self, other: Self) -> u32 {
                Self::BITS - (self ^ other).leading_zeros()
            }
        }
    };
}

native_key!(u64);
native_key!(u128);

/// An integer of several limbs, the most significant first.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Wide<const LIMBS: usize>([u64; LIMBS]);

impl<const LIMBS: usize> Ord for Wide<LIMBS> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<const LIMBS: usize> PartialOrd for Wide<LIMBS> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// Sorting uses this. It subtracts and looks at the borrow, which takes no branch.
    #[inline(always)]
    fn lt(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).rfold(false, |borrow, (&own, &other)| own.borrowing_sub(other, borrow).1)
    }
}

impl<const LIMBS: usize> Key for Wide<LIMBS> {
    #[inline(always)]
    fn push(self, bits: u32, value: u32) -> Self {
        let carried = |limb: usize| self.0.get(limb + 1).map_or(value.into(), |lower| lower >> (64 - bits));
        Self(std::array::from_fn(|limb| self.0[limb] << bits | carried(limb)))
    }

    #[inline(always)]
    fn field(self, shift: u32, bits: u32) -> u32 {
        let limb = LIMBS - 1 - shift as usize / 64;
        let pair = u128::from(self.0[limb.saturating_sub(1)]) << 64 | u128::from(self.0[limb]);
        pair.field(shift % 64, bits)
    }

    #[inline(always)]
    fn and(self, mask: Self) -> Self {
        Self(std::array::from_fn(|limb| self.0[limb] & mask.0[limb]))
    }

    #[inline(always)]
    fn differing_bits(self, other: Self) -> u32 {
        let first = (0..LIMBS).find(|&limb| self.0[limb] != other.0[limb]);
        first.map_or(0, |limb| (LIMBS - 1 - limb) as u32 * 64 + self.0[limb].differing_bits(other.0[limb]))
    }
}

/// Evaluates an expression with `$key` naming a [`Key`] of at least `$bits` bits. The widest holds an n-gram of the
/// highest order and two values.
macro_rules! with_key {
    ($bits:expr, $key:ident => $body:expr) => {
        with_key!(@ $bits, $key => $body; 0..=64 => u64, 65..=128 => u128, 129..=192 => $crate::external::Wide<3>,
            193..=320 => $crate::external::Wide<5>, _ => $crate::external::Wide<13>)
    };
    (@ $bits:expr, $key:ident => $body:expr; $($widths:pat => $integer:ty),*) => {
        match $bits {
            $($widths => {
                type $key = $integer;
                $body
            })*
        }
    };
}

pub(crate) use with_key;
