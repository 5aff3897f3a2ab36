//! Hash tables that are read in place from a model file. They keep 32 bits of each key besides its bucket, so an
//! absent key is mistaken for a present one about once in a billion look-ups.

use std::ops::Range;

use bytemuck::Pod;
use sentval_store::{Array, Error, Store, Writer};

use crate::simd::{self, LANES};

const KEYS_PER_BUCKET: usize = 2;
const BATCH_KEYS: usize = 64;

/// Numbers a set of well-mixed keys by their sorted order.
#[derive(Clone, Debug)]
pub(crate) struct Index {
    /// Where each bucket's keys start, and the last end.
    buckets: Array<u32>,
    fingerprints: Array<u32>,
}

#[inline(always)]
fn bucket_of(key: u64, buckets: usize) -> usize {
    (((key >> 32) * buckets as u64) >> 32) as usize
}

/// Whether `starts` rises to `end`, so that any two neighbours bound a slice.
fn bounds_slices(starts: &[u32], end: usize) -> bool {
    starts.is_sorted() && starts.last() == Some(&(end as u32))
}

impl Index {
    pub fn new(sorted_keys: impl ExactSizeIterator<Item = u64>) -> Self {
        let count = sorted_keys.len() / KEYS_PER_BUCKET + 1;
        let (mut buckets, mut fingerprints) = (Vec::new(), Vec::new());
        for key in sorted_keys {
            buckets.resize(bucket_of(key, count) + 1, fingerprints.len() as u32);
            fingerprints.push(key as u32);
        }
        buckets.resize(count + 1, fingerprints.len() as u32);
        Self { buckets: buckets.into(), fingerprints: fingerprints.into() }
    }

    pub fn len(&self) -> usize {
        self.fingerprints.len()
    }

    /// The numbers of the keys in this key's bucket.
    #[inline(always)]
    fn bucket(&self, key: u64) -> Range<usize> {
        let bucket = bucket_of(key, self.buckets.len() - 1);
        self.buckets[bucket] as usize..self.buckets[bucket + 1] as usize
    }

    #[inline(always)]
    pub fn find(&self, key: u64) -> Option<usize> {
        let bucket = self.bucket(key);
        // Comparing a whole vector spares a branch that cannot be predicted.
        let offset = match self.fingerprints[bucket.start..].first_chunk::<LANES>() {
            Some(lanes) if bucket.len() <= LANES => {
                let mut matches = 1u32 << LANES;
                for (lane, &fingerprint) in lanes.iter().enumerate() {
                    matches |= u32::from(fingerprint == key as u32) << lane;
                }
                matches.trailing_zeros() as usize
            }
            _ => self.fingerprints[bucket.clone()].iter().position(|&fingerprint| fingerprint == key as u32)?,
        };
        (offset < bucket.len()).then_some(bucket.start + offset)
    }

    pub fn save(&self, writer: &mut Writer, name: &str) -> Result<(), Error> {
        writer.add(&format!("{name}.buckets"), &self.buckets)?;
        writer.add(&format!("{name}.fingerprints"), &self.fingerprints)
    }

    pub fn load(store: &Store, name: &str) -> Result<Self, Error> {
        let buckets = store.array(&format!("{name}.buckets"))?;
        let index = Self { buckets, fingerprints: store.array(&format!("{name}.fingerprints"))? };
        let is_sound = index.buckets.len() > 1 && bounds_slices(&index.buckets, index.len());
        if is_sound { Ok(index) } else { Err(store.corrupt(name, "has a damaged index")) }
    }
}

/// A short row of values for each key.
#[derive(Clone, Debug)]
pub struct Rows<T: Pod> {
    index: Index,
    starts: Array<u32>,
    values: Array<T>,
}

impl<T: Pod + Send + Sync> Rows<T> {
    /// A table of rows whose keys are distinct and well mixed.
    pub fn new(mut rows: Vec<(u64, Vec<T>)>) -> Self {
        rows.sort_unstable_by_key(|(key, _)| *key);
        let (mut starts, mut values) = (vec![0], Vec::new());
        for (_, row) in &rows {
            values.extend_from_slice(row);
            starts.push(values.len() as u32);
        }
        Self { index: Index::new(rows.iter().map(|(key, _)| *key)), starts: starts.into(), values: values.into() }
    }

    /// The key's row, which is empty if it has none.
    #[inline(always)]
    pub fn get(&self, key: u64) -> &[T] {
        // An absent key gets an empty range without a branch.
        let (row, length) = self.index.find(key).map_or((0, 0), |row| (row, 1));
        &self.values[self.starts[row] as usize..self.starts[row + length] as usize]
    }

    /// Calls `visit(tag, row)` for each key and its tag. Going in stages lets their waits for memory overlap.
    #[inline(always)]
    pub fn get_all(&self, keys: &[(u64, usize)], mut visit: impl FnMut(usize, &[T])) {
        for keys in keys.chunks(BATCH_KEYS) {
            for &(key, _) in keys {
                let first = self.index.bucket(key).start;
                simd::prefetch_line(self.index.fingerprints.as_ptr().wrapping_add(first));
                simd::prefetch_line(self.starts.as_ptr().wrapping_add(first));
            }
            let mut rows = [&[][..]; BATCH_KEYS];
            for index in 0..keys.len() {
                rows[index] = self.get(keys[index].0);
                simd::prefetch_line(rows[index].as_ptr());
                simd::prefetch_line(rows[index].as_ptr_range().end);
            }
            for (index, &(_, tag)) in keys.iter().enumerate() {
                visit(tag, rows[index]);
            }
        }
    }

    /// The values of all rows.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Writes sections whose names start with `name`.
    pub fn save(&self, writer: &mut Writer, name: &str) -> Result<(), Error> {
        self.index.save(writer, name)?;
        writer.add(&format!("{name}.starts"), &self.starts)?;
        writer.add(&format!("{name}.values"), &self.values)
    }

    /// Reads in place what [`save`](Self::save) wrote.
    pub fn load(store: &Store, name: &str) -> Result<Self, Error> {
        let (starts, values) = (store.array(&format!("{name}.starts"))?, store.array(&format!("{name}.values"))?);
        let rows = Self { index: Index::load(store, name)?, starts, values };
        let is_sound = rows.starts.len() == rows.index.len() + 1 && bounds_slices(&rows.starts, rows.values.len());
        if is_sound { Ok(rows) } else { Err(store.corrupt(name, "has damaged rows")) }
    }
}
