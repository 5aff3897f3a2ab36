//! Damages a stored model and gives it new checksums, so that the damage reaches its loader.

use std::collections::BTreeMap;

use sentval_store::{Store, Writer};

/// A section, a kind of damage, a place of three bytes and a value of four.
const BLOW_BYTES: usize = 9;

/// Sound models, of which an input chooses one to damage.
pub struct Models(Vec<Store>);

impl Models {
    /// The models in a folder of the repository whose names end in one of these ways.
    pub fn open(folder: &str, endings: &[&str]) -> Self {
        let open = |path| Store::open(path).expect("stored models keep opening");
        Self(crate::files(folder, endings).into_iter().map(open).collect())
    }

    /// For each model, the input that leaves it sound.
    pub fn seeds(&self) -> Vec<Vec<u8>> {
        (0..self.0.len() as u8).map(|model| vec![model]).collect()
    }

    /// The model that the first byte chooses, after the blows that the rest describe.
    pub fn damaged(&self, input: &[u8]) -> Store {
        let (&choice, blows) = input.split_first().unwrap_or((&0, &[]));
        let sound = &self.0[usize::from(choice) % self.0.len()];
        let names: Vec<_> = sound.sections().map(|(name, _)| name).collect();
        let mut changed = BTreeMap::new();
        for &[section, kind, a, b, c, ref value @ ..] in blows.as_chunks::<BLOW_BYTES>().0 {
            let name = names[usize::from(section) % names.len()];
            let bytes = changed.entry(name).or_insert_with(|| sound.bytes(name).expect("it is listed").to_vec());
            strike(bytes, kind, u32::from_le_bytes([a, b, c, 0]) as usize, u32::from_le_bytes(*value));
        }
        let mut writer = Writer::in_memory();
        for (name, bytes) in changed {
            writer.add(name, &bytes).expect("the names differ");
        }
        sound.clone().overlaid(writer.finish().and_then(Store::from_bytes).expect("it was just written"))
    }
}

fn strike(bytes: &mut Vec<u8>, kind: u8, place: usize, value: u32) {
    let (at, count) = (place % bytes.len().max(1), value as usize % 64);
    let word = bytes.get_mut(at / 4 * 4..).and_then(|rest| rest.first_chunk_mut::<4>());
    match (kind % 8, word) {
        (0, Some(word)) => *word = value.to_le_bytes(),
        (1, Some(word)) => *word = u32::from_le_bytes(*word).wrapping_add_signed((value as i8).into()).to_le_bytes(),
        (2, _) => bytes.truncate(at),
        (3, _) => bytes.resize(bytes.len() + count, (value >> 8) as u8),
        (4, _) => drop(bytes.drain(at..bytes.len().min(at + count))),
        (5, _) => replace_number(bytes, at, u64::from(value >> 8) << (value % 41)),
        (6, _) => replace_number(bytes, at, count as u64),
        _ => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte = value as u8),
    }
}

/// Changes the next number in a section of JSON, and leaves the JSON readable.
fn replace_number(bytes: &mut Vec<u8>, from: usize, number: u64) {
    let Some(next) = bytes[from..].iter().position(u8::is_ascii_digit) else { return };
    let length = bytes[from + next..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    bytes.splice(from + next..from + next + length, number.to_string().into_bytes());
}
