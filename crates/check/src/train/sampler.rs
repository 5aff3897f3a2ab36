//! Draws clean sentences for errors to be put into.

use rand::Rng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;

use super::corpus::Stretch;
use crate::lexicon::Lexicon;
use crate::marked::Marked;

/// The share of draws that take two sentences, so that they can be run together.
const PAIRS: f64 = 0.12;
const MAX_BYTES: usize = 400;

/// Prefers the smaller files, for variety, and text whose words are like those of the marked texts.
pub struct Sampler<'a> {
    lines: Vec<&'a str>,
    weights: WeightedIndex<f64>,
}

impl<'a> Sampler<'a> {
    /// `None` if the stretches have no sentence of a useful length.
    pub fn new<'m>(
        lexicon: &Lexicon,
        stretches: &'a [Stretch],
        marked: impl Iterator<Item = &'m Marked>,
    ) -> Option<Self> {
        let likeness = likeness(lexicon, marked);
        let mut sizes = vec![0; stretches.last()?.file + 1];
        stretches.iter().for_each(|stretch| sizes[stretch.file] += stretch.bytes());
        let weigh = |stretch: &'a Stretch| {
            let (likeness, variety) = (&likeness, (sizes[stretch.file].max(4 << 20) as f64).powf(-0.25));
            stretch.lines().map(move |line| {
                let words = lexicon.words_of(line);
                let sum: f32 = words.iter().map(|word| likeness[word.entry.term as usize]).sum();
                let weight = f64::from(3.0 * sum / (words.len() as f32 + 3.0)).exp().clamp(0.2, 2.0) * variety;
                // Questions are few, and have a word order of their own to be learned.
                let weight = if line.ends_with('?') { 2.0 * weight } else { weight };
                (line, if line.len() > MAX_BYTES || !stretch.is_edited { 0.0 } else { weight })
            })
        };
        let (lines, weights): (Vec<_>, Vec<_>) = stretches.par_iter().flat_map_iter(weigh).unzip();
        Some(Self { lines, weights: WeightedIndex::new(weights).ok()? })
    }

    pub fn draw(&self, random: &mut impl Rng) -> String {
        let index = self.weights.sample(random);
        let first = self.lines[index].trim_start();
        let second =
            self.lines.get(index + 1).filter(|next| next.starts_with(' ') && first.len() + next.len() < MAX_BYTES / 2);
        [first, second.filter(|_| random.random_bool(PAIRS)).unwrap_or(&"")].concat()
    }
}

/// For each term, the logarithm of how much commoner it is in the corrected marked texts than in the corpus.
fn likeness<'m>(lexicon: &Lexicon, marked: impl Iterator<Item = &'m Marked>) -> Vec<f32> {
    let mut counts = vec![0.0f32; lexicon.entries.len()];
    marked
        .flat_map(|marked| lexicon.words_of(&marked.reversed().text))
        .for_each(|word| counts[word.entry.term as usize] += 1.0);
    let in_corpus: Vec<f32> =
        lexicon.entries.iter().map(|entry| (f32::from(entry.frequency) / 8.0).exp2() - 1.0).collect();
    let scale = counts.iter().sum::<f32>() / in_corpus.iter().sum::<f32>();
    let ratio = |(count, in_corpus): (&f32, f32)| {
        if in_corpus > 0.0 { ((count + 1.0) / (scale * in_corpus + 1.0)).ln() } else { -0.7 }
    };
    counts.iter().zip(in_corpus).map(ratio).collect()
}
