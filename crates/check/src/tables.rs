//! The two containers that the model's data is kept in, both read in place.

use sentval_store::{Array, Result, Store, Writer};
use xxhash_rust::xxh3::xxh3_64;

/// A key for [`Multimap`] that is the same on every machine.
pub fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// A key made of two.
pub fn combine(first: u64, second: u64) -> u64 {
    (first.rotate_left(23) ^ second).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// Numbers filed under keys. Only 32 bits of a key are kept, so about one stray key in `2³² / len` finds something.
#[derive(Clone, Default)]
pub struct Multimap {
    /// Where the pairs of each range of fingerprints start.
    starts: Array<u32>,
    /// A fingerprint and a value, in order of fingerprint.
    pairs: Array<[u32; 2]>,
}

impl Multimap {
    /// The values of one key keep their order.
    pub fn new(pairs: impl IntoIterator<Item = (u64, u32)>) -> Self {
        Self::default().with(pairs)
    }

    /// These pairs and some more.
    pub fn with(&self, more: impl IntoIterator<Item = (u64, u32)>) -> Self {
        let more = more.into_iter().map(|(key, value)| [fingerprint(key), value]);
        let mut pairs: Vec<[u32; 2]> = self.pairs.iter().copied().chain(more).collect();
        pairs.sort_by_key(|pair| pair[0]);
        let buckets = pairs.len() / 3 + 1;
        let start = |index: usize| pairs.partition_point(|pair| bucket(pair[0], buckets) < index) as u32;
        Self { starts: (0..=buckets).map(start).collect::<Vec<_>>().into(), pairs: pairs.into() }
    }

    pub fn get(&self, key: u64) -> impl Iterator<Item = u32> {
        let key = fingerprint(key);
        let index = bucket(key, self.starts.len().saturating_sub(1));
        let range = self.starts.get(index..index + 2).map_or(0..0, |ends| ends[0] as usize..ends[1] as usize);
        self.pairs.get(range).unwrap_or_default().iter().filter(move |pair| pair[0] == key).map(|pair| pair[1])
    }

    pub fn read(store: &Store, name: &str) -> Result<Self> {
        Ok(Self { starts: store.array(&format!("{name}.starts"))?, pairs: store.array(&format!("{name}.pairs"))? })
    }

    pub fn write(&self, writer: &mut Writer, name: &str) -> Result<()> {
        writer.add(&format!("{name}.starts"), &self.starts)?;
        writer.add(&format!("{name}.pairs"), &self.pairs)
    }
}

/// Multiplying by an odd number keeps small keys, such as word ids, distinct.
fn fingerprint(key: u64) -> u32 {
    ((key >> 32) as u32 ^ key as u32).wrapping_mul(0x9E37_79B1)
}

fn bucket(fingerprint: u32, buckets: usize) -> usize {
    ((u64::from(fingerprint) * buckets as u64) >> 32) as usize
}

/// Numbered strings.
#[derive(Clone, Default)]
pub struct Strings {
    bounds: Array<u32>,
    bytes: Array<u8>,
}

impl Strings {
    pub fn new<'a>(strings: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut bounds, mut bytes) = (vec![0], Vec::new());
        for string in strings {
            bytes.extend_from_slice(string.as_bytes());
            bounds.push(bytes.len() as u32);
        }
        Self { bounds: bounds.into(), bytes: bytes.into() }
    }

    pub fn bytes(&self, index: u32) -> &[u8] {
        let ends = self.bounds.get(index as usize..index as usize + 2);
        ends.and_then(|ends| self.bytes.get(ends[0] as usize..ends[1] as usize)).unwrap_or_default()
    }

    pub fn get(&self, index: u32) -> &str {
        str::from_utf8(self.bytes(index)).unwrap_or_default()
    }

    pub fn is_in(store: &Store, name: &str) -> bool {
        store.contains(&format!("{name}.bounds"))
    }

    pub fn read(store: &Store, name: &str) -> Result<Self> {
        Ok(Self { bounds: store.array(&format!("{name}.bounds"))?, bytes: store.array(&format!("{name}.bytes"))? })
    }

    pub fn write(&self, writer: &mut Writer, name: &str) -> Result<()> {
        writer.add(&format!("{name}.bounds"), &self.bounds)?;
        writer.add(&format!("{name}.bytes"), &self.bytes)
    }
}
