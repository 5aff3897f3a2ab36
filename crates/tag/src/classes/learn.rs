//! Learning word classes: each view clusters the words by what stands at some offsets from them.

use rayon::prelude::*;
use sentval_text::Input;

use super::WordClasses;
use super::clusters::{Vector, cluster};
use super::text::{Text, Word};
use crate::Error;
use crate::table::Index;

const MIN_WORDS: usize = 16;
/// So many of the commonest words are contexts in their own right; the others count by their class.
const CONTEXT_WORDS: usize = 500;
/// A word keeps only its strongest contexts.
const STRONGEST_CONTEXTS: usize = 300;

/// How much of what chance would give is taken off a context's strength.
const CHANCE_SHARE: f32 = 0.8;

/// The offsets of each view, in groups that are not told apart, and its number of classes.
const VIEWS: [(&[&[isize]], usize); WordClasses::VIEWS - 1] = [
    (&[&[-1], &[1]], 48),
    (&[&[-1], &[1]], 256),
    (&[&[-1]], 128),
    (&[&[1]], 128),
    (&[&[-2], &[-1], &[1], &[2]], 256),
    (&[&[-2, -3], &[-1], &[1], &[2, 3]], 96),
    (&[&[-4, -3, -2, -1, 1, 2, 3, 4]], 256),
];

/// Which words get classes.
#[derive(Clone, Debug)]
pub struct ClassOptions {
    /// The most words; each takes 14 bytes of the model.
    pub max_words: usize,
    /// How often a word must occur.
    pub min_count: u32,
}

impl Default for ClassOptions {
    fn default() -> Self {
        Self { max_words: 100_000, min_count: 3 }
    }
}

/// What the words of a text count as when they stand near another.
struct Contexts {
    /// For each token.
    tokens: Vec<u16>,
    /// The share of the text that each context has.
    shares: Vec<f32>,
}

impl Contexts {
    /// The commonest words are themselves; any other is its class, if it has one yet.
    fn new(text: &Text, classes: &[u8]) -> Self {
        let context_of = |word: usize| match classes.get(word) {
            _ if word < CONTEXT_WORDS => word as u16,
            class => CONTEXT_WORDS as u16 + class.map_or(256, |&class| class.into()),
        };
        let tokens: Vec<u16> = text.tokens.par_iter().map(|&word| context_of(word as usize)).collect();
        let mut counts = vec![0u32; CONTEXT_WORDS + 257];
        tokens.iter().for_each(|&context| counts[usize::from(context)] += 1);
        Self { shares: counts.iter().map(|&count| count as f32 / tokens.len() as f32).collect(), tokens }
    }

    /// The contexts of some occurrences. Square roots of counts keep one common context from deciding alone.
    fn vector(&self, occurrences: &[u32], groups: &[&[isize]], counts: &mut [u32]) -> Vector {
        let mut seen = Vec::new();
        for &position in occurrences {
            for (group, offsets) in groups.iter().enumerate() {
                let near =
                    offsets.iter().filter_map(|&by| self.tokens.get((position as usize).wrapping_add_signed(by)));
                for dimension in near.map(|&context| group * self.shares.len() + usize::from(context)) {
                    seen.extend((counts[dimension] == 0).then_some(dimension));
                    counts[dimension] += 1;
                }
            }
        }
        let mut weigh = |dimension: usize| {
            let (group, context) = (groups[dimension / self.shares.len()], dimension % self.shares.len());
            let count = std::mem::take(&mut counts[dimension]) as f32;
            let expected = self.shares[context] * (group.len() * occurrences.len()) as f32;
            (dimension as u32, count.sqrt() - CHANCE_SHARE * expected.sqrt())
        };
        let mut vector: Vector = seen.into_iter().map(&mut weigh).filter(|(_, value)| *value > 0.0).collect();
        if vector.len() > STRONGEST_CONTEXTS {
            vector.select_nth_unstable_by(STRONGEST_CONTEXTS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            vector.truncate(STRONGEST_CONTEXTS);
            vector.sort_unstable_by_key(|(dimension, _)| *dimension);
        }
        let length = vector.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
        vector.iter().map(|&(dimension, value)| (dimension, value / length)).collect()
    }

    fn classes(&self, text: &Text, (groups, count): (&[&[isize]], usize), seed: usize) -> Vec<u8> {
        let dimensions = groups.len() * self.shares.len();
        let vectors = text.occurrences.par_iter().with_min_len(64);
        let vectors = vectors.map_init(|| vec![0; dimensions], |counts, own| self.vector(own, groups, counts));
        cluster(&vectors.collect::<Vec<_>>(), dimensions, count.min(text.words.len() / 4), seed)
    }
}

/// How often a word has a capital that no rule demands, in six steps, and whether it is mostly all capitals.
fn casing(word: &Word) -> u8 {
    let [lower, capital, capitals] = word.cases.map(|count| count as f32);
    let share = (capital + capitals + 0.25) / (lower + capital + capitals + 0.5);
    let step = [0.02, 0.1, 0.3, 0.7, 0.95].iter().filter(|&&bound| share > bound).count() as u8;
    if capitals > lower + capital { 6 } else { step }
}

impl WordClasses {
    /// Learns from plain text with a paragraph on each line. `report` is told each stage as it starts.
    pub fn learn(inputs: &[Input], options: &ClassOptions, mut report: impl FnMut(&str)) -> Result<Self, Error> {
        report("reading the text");
        let text = Text::read(inputs, options)?;
        if text.words.len() < MIN_WORDS {
            return Err(Error::TooLittleText { found: text.words.len(), needed: MIN_WORDS });
        }
        report("finding first classes");
        let first_classes = Contexts::new(&text, &[]).classes(&text, VIEWS[1], VIEWS.len());
        let contexts = Contexts::new(&text, &first_classes);
        let mut words: Vec<_> = text.words.iter().map(|word| (word.key, [casing(word); Self::VIEWS])).collect();
        for (number, view) in VIEWS.into_iter().enumerate() {
            report(&format!("finding classes {} of {}", number + 1, VIEWS.len()));
            words
                .iter_mut()
                .zip(contexts.classes(&text, view, number))
                .for_each(|(word, class)| word.1[number] = class);
        }
        words.sort_unstable();
        let classes: Vec<_> = words.iter().map(|(_, classes)| *classes).collect();
        Ok(Self { index: Index::new(words.iter().map(|(key, _)| *key)), classes: classes.into() })
    }
}
