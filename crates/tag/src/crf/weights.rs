//! How one feature's weights are stored: as pairs of state and weight, or, where that is no longer, as a byte for
//! every state, which one vector instruction adds. The length of the row tells which.

use bytemuck::{Pod, Zeroable};

use crate::simd;

/// Stored weights are whole multiples of this, so that their sum does not depend on its order.
pub(super) const UNIT: f32 = 1.0 / 64.0;

/// A weight for one state, or four bytes of a full row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    state: u16,
    units: i16,
}

/// The entries for a weight for each state. There are none if all round to zero.
pub(super) fn pack(weights: impl Iterator<Item = f32>) -> Vec<Entry> {
    let units: Vec<i16> = weights.map(|weight| (weight / UNIT).round() as i16).collect();
    let pairs = (0..).zip(&units).filter(|(_, units)| **units != 0).map(|(state, &units)| Entry { state, units });
    let mut pairs: Vec<Entry> = pairs.collect();
    if size_of_val(&pairs[..]) >= units.len() {
        match units.iter().map(|&units| i8::try_from(units)).collect::<Result<Vec<i8>, _>>() {
            Ok(bytes) => {
                return bytes
                    .chunks(size_of::<Entry>())
                    .map(|four| bytemuck::pod_read_unaligned(bytemuck::cast_slice(four)))
                    .collect();
            }
            // A weight too large for a byte: one more pair keeps the row from looking full.
            Err(_) => pairs.push(Entry::zeroed()),
        }
    }
    pairs
}

/// Adds a feature's weights to the sums for each state.
#[inline(always)]
pub(super) fn add(entries: &[Entry], sums: &mut [i16]) {
    if size_of_val(entries) == sums.len() {
        return simd::update(sums, bytemuck::cast_slice::<_, i8>(entries), |sum, units| {
            sum.saturating_add(units.into())
        });
    }
    for entry in entries {
        if let Some(sum) = sums.get_mut(usize::from(entry.state)) {
            *sum = sum.saturating_add(entry.units);
        }
    }
}
