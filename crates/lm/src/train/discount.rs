//! Modified Kneser-Ney discounts (Chen and Goodman, 1998). The arithmetic is `f32`, in the order that KenLM's
//! results show, so that the models are equal to the last bit.

use std::ops::AddAssign;

/// What is taken from an n-gram whose adjusted count is 1, 2, and 3 or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Discounts(pub [f32; 3]);

/// How many n-grams of an order have each adjusted count from 0 to 4, and in the last place more.
#[derive(Clone, Copy, Default)]
pub(super) struct CountsOfCounts([i64; 6]);

impl Discounts {
    /// For text too small or too repetitive to estimate discounts from.
    pub const FALLBACK: Self = Self([0.5, 1.0, 1.5]);

    pub(super) fn are_in_range(self) -> bool {
        self.0.iter().zip([1.0, 2.0, 3.0]).all(|(discount, count)| (0.0..=count).contains(discount))
    }

    /// Estimates the discounts, or says why there are none.
    pub(super) fn estimate(CountsOfCounts(t): CountsOfCounts) -> Result<Self, String> {
        if let Some(count) = (1..=3).find(|&count| t[count] == 0) {
            return Err(format!("no n-gram has an adjusted count of {count}"));
        }
        let y = t[1] as f32 / (t[1] + 2 * t[2]) as f32;
        let discounts = Self([1, 2, 3].map(|k| k as f32 - (k + 1) as f32 * y * t[k + 1] as f32 / t[k] as f32));
        if discounts.are_in_range() { Ok(discounts) } else { Err("one would be negative".into()) }
    }

    /// The discounts by adjusted count, from 0 to 3.
    pub(super) fn by_count(self) -> [f32; 4] {
        [0.0, self.0[0], self.0[1], self.0[2]]
    }
}

impl CountsOfCounts {
    #[inline(always)]
    pub fn tally(&mut self, count: u32) {
        self.0[count.min(5) as usize] += 1;
    }

    pub fn total(self) -> u64 {
        self.0.iter().sum::<i64>() as u64
    }
}

impl AddAssign for CountsOfCounts {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(total, more)| *total += more);
    }
}

/// The adjusted counts of the words that follow one context.
#[derive(Clone, Copy, Default)]
pub(super) struct Followers {
    total: u64,
    pruned_total: u64,
    /// How many are kept, by adjusted count from 0 to 3 or more.
    kept: [u32; 4],
}

impl Followers {
    #[inline(always)]
    pub fn add(&mut self, adjusted: u32, is_kept: bool) {
        self.total += u64::from(adjusted);
        self.pruned_total += if is_kept { 0 } else { adjusted.into() };
        self.kept[adjusted.min(3) as usize] += u32::from(is_kept);
    }

    #[inline(always)]
    pub fn kept(&self) -> u32 {
        self.kept.iter().sum()
    }

    /// The probability that is left for the shorter context to share out.
    #[inline(always)]
    pub fn leftover(&self, discounts: &[f32; 4]) -> f32 {
        let taken = |count: usize| discounts[count] * self.kept[count] as f32;
        (taken(1) + taken(2) + taken(3) + self.pruned_total as i64 as f32) / self.total as i64 as f32
    }

    /// A follower's own share.
    #[inline(always)]
    pub fn share(&self, adjusted: u32, discounts: &[f32; 4]) -> f32 {
        (adjusted as f32 - discounts[adjusted.min(3) as usize]) / self.total as i64 as f32
    }
}
