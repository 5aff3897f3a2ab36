//! Hashed weights. A feature's key picks a place in one table, and the row that starts there has a weight for each
//! choice. Keys are not stored, so rows overlap now and then, which training absorbs.

use std::ops::AddAssign;

use hashbrown::HashMap;
use memmap2::MmapMut;
use sentval_store::{Array, Store, Writer};

/// The hash of a word, a tag or the like, or of a feature that combines some.
pub(super) type Key = u32;

/// Rows start at multiples of this many weights, and the shortest are this long.
pub(super) const NARROW: usize = 4;
/// The length of the longest rows.
pub(super) const WIDE: usize = 32;
/// The most keys in one sum, so few that bytes add up within 16 bits.
const MAX_KEYS: usize = 128;
/// The sum of squared gradients starts here, which keeps the first steps of many features from overshooting.
const FIRST_SQUARES: f32 = 10.0;
/// The share of the features that are left out of each step.
const DROPOUT: f32 = 0.3;
/// A smaller error changes no weight.
pub(super) const NEGLIGIBLE: f32 = 0.02;

#[inline(always)]
pub(super) const fn mix(key: Key, atom: Key) -> Key {
    (key.rotate_left(15) ^ atom).wrapping_mul(0x9E37_79B1)
}

/// An array with a key for each list of atoms. The first argument sets it apart from other such arrays.
macro_rules! keys {
    ($family:expr; $([$($atom:expr),*]),* $(,)?) => {{
        let mut template: Key = mix(0x5EED, $family);
        [$({
            template = mix(template, 1);
            let key = template;
            $(let key = mix(key, $atom);)*
            key
        }),*]
    }};
}
pub(super) use keys;

/// What scores choices: a finished [`Table`], or a [`Learner`].
pub(super) trait Weights {
    /// Adds the keys' rows to `scores`.
    fn add<const LANES: usize>(&self, keys: &[Key], scores: &mut [f32; LANES]);

    /// What a score of 1 in training has become.
    fn scale(&self) -> f32;

    /// The sum of the first weight of each key's row.
    fn one(&self, keys: &[Key]) -> f32 {
        let mut score = [0.0];
        self.add(keys, &mut score);
        score[0]
    }
}

#[inline(always)]
fn place_of(key: Key, weights: usize) -> usize {
    ((u64::from(key) * ((weights - WIDE) / NARROW) as u64) >> 32) as usize * NARROW
}

#[inline(always)]
fn add_rows<T: Copy, Sum, const LANES: usize>(weights: &[T], keys: &[Key], scale: f32, scores: &mut [f32; LANES])
where
    Sum: Copy + Default + AddAssign + From<T> + Into<f32>,
{
    let mut sums = [Sum::default(); LANES];
    for &key in keys {
        let row = &weights[place_of(key, weights.len())..][..LANES];
        for lane in 0..LANES {
            sums[lane] += row[lane].into();
        }
    }
    for lane in 0..LANES {
        scores[lane] += sums[lane].into() * scale;
    }
}

/// Weights of one byte each.
#[derive(Clone, Debug)]
pub(super) struct Table {
    weights: Array<i8>,
    /// What a weight of 1 adds to a score.
    unit: f32,
    scale: f32,
}

impl Weights for Table {
    fn scale(&self) -> f32 {
        self.scale
    }

    #[inline(always)]
    fn add<const LANES: usize>(&self, keys: &[Key], scores: &mut [f32; LANES]) {
        add_rows::<i8, i16, LANES>(&self.weights, keys, self.unit, scores);
    }
}

impl Table {
    pub fn save(&self, writer: &mut Writer, name: &str) -> sentval_store::Result<()> {
        writer.add(name, &self.weights)?;
        writer.add_json(&format!("{name}.scales"), &[self.unit, self.scale])
    }

    pub fn load(store: &Store, name: &str) -> sentval_store::Result<Self> {
        let (weights, [unit, scale]): (Array<i8>, [f32; 2]) =
            (store.array(name)?, store.json(&format!("{name}.scales"))?);
        let is_sound = weights.len() > WIDE && [unit, scale].iter().all(|factor| (0.0..100.0).contains(factor));
        if is_sound { Ok(Self { weights, unit, scale }) } else { Err(store.corrupt(name, "is not a table of weights")) }
    }
}

/// Zeroed floats in huge pages, without which looking up addresses takes much of the time of training.
struct Floats(MmapMut);

impl Floats {
    fn new(count: usize) -> std::io::Result<Self> {
        let pages = MmapMut::map_anon(count * size_of::<f32>())?;
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Self(pages))
    }
}

/// Weights that AdaGrad is fitting, with dropout.
pub(super) struct Learner {
    weights: Floats,
    squares: Floats,
    /// By the place of each run of [`NARROW`] weights. Adding up first lets rival parses cancel what they share.
    gradient: HashMap<u32, [f32; NARROW], foldhash::fast::FixedState>,
    /// Decides which features are left out until the next step.
    salt: Key,
}

impl Weights for Learner {
    fn scale(&self) -> f32 {
        1.0
    }

    #[inline(always)]
    fn add<const LANES: usize>(&self, keys: &[Key], scores: &mut [f32; LANES]) {
        let (kept, count) = self.kept(keys);
        let scale = (1.0 - DROPOUT).recip();
        add_rows::<f32, f32, LANES>(bytemuck::cast_slice(&self.weights.0), &kept[..count], scale, scores);
    }
}

impl Learner {
    pub fn new(weights: usize) -> std::io::Result<Self> {
        let count = weights.next_multiple_of(NARROW) + 2 * WIDE;
        let (weights, squares) = (Floats::new(count)?, Floats::new(count)?);
        Ok(Self { weights, squares, gradient: HashMap::default(), salt: 0 })
    }

    #[inline(always)]
    fn kept(&self, keys: &[Key]) -> ([Key; MAX_KEYS], usize) {
        let (mut kept, mut count) = ([0; MAX_KEYS], 0);
        let least = (DROPOUT * Key::MAX as f32) as Key;
        for &key in keys {
            kept[count] = key;
            count += usize::from(mix(key, self.salt) >= least);
        }
        (kept, count)
    }

    /// Notes the derivatives of the loss by the first lanes of the sum of the keys' rows.
    pub fn blame(&mut self, keys: &[Key], errors: &[f32]) {
        let (kept, count) = self.kept(keys);
        let weights = self.weights.0.len() / size_of::<f32>();
        for (errors, lane) in errors.as_chunks::<NARROW>().0.iter().zip((0..).step_by(NARROW)) {
            if errors.iter().any(|error| error.abs() > NEGLIGIBLE) {
                for &key in &kept[..count] {
                    let sums = self.gradient.entry((place_of(key, weights) + lane) as u32).or_insert([0.0; NARROW]);
                    *sums = [sums[0] + errors[0], sums[1] + errors[1], sums[2] + errors[2], sums[3] + errors[3]];
                }
            }
        }
    }

    /// Steps against the gradient, and picks other features to leave out.
    pub fn step(&mut self, rate: f32) {
        let weights: &mut [[f32; NARROW]] = bytemuck::cast_slice_mut(&mut self.weights.0);
        let squares: &mut [[f32; NARROW]] = bytemuck::cast_slice_mut(&mut self.squares.0);
        for (place, gradient) in self.gradient.drain() {
            let index = place as usize / NARROW;
            let (mut row, mut sums) = (weights[index], squares[index]);
            for lane in 0..NARROW {
                sums[lane] += gradient[lane] * gradient[lane];
                row[lane] -= rate * gradient[lane] / (sums[lane] + FIRST_SQUARES).sqrt();
            }
            (weights[index], squares[index]) = (row, sums);
        }
        self.salt = mix(self.salt, 0x5A17);
    }

    /// The weights as bytes, with all scores multiplied by `scale`.
    pub fn finish(self, scale: f32) -> Table {
        let weights: &[f32] = bytemuck::cast_slice(&self.weights.0);
        let unit = weights.iter().fold(1e-6, |largest: f32, weight| largest.max(weight.abs())) / 127.0;
        let bytes: Vec<i8> = weights.iter().map(|weight| (weight / unit + 0.5f32.copysign(*weight)) as i8).collect();
        Table { weights: bytes.into(), unit: unit * scale, scale }
    }
}

/// Turns scores into probabilities. At least one must be finite.
pub(super) fn softmax(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    // Most choices are hopeless, and exponentials are slow.
    scores.iter_mut().for_each(|score| *score = if *score < best - 12.0 { 0.0 } else { (*score - best).exp() });
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

/// In bits.
pub(super) fn entropy(probabilities: impl Iterator<Item = f32>) -> f32 {
    probabilities.filter(|&share| share > 1e-3 && share < 1.0).fold(0.0, |bits, share| bits - share * share.log2())
}

/// Where the first of the greatest scores is.
pub(super) fn argmax(scores: &[f32]) -> usize {
    (1..scores.len()).fold(0, |best, index| if scores[index] > scores[best] { index } else { best })
}
