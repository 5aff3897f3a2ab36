//! The sentences that the models learn from: marked, with generated errors, and clean.

use rand::Rng;
use rand_pcg::Pcg64Mcg;
use sentval_text::Sentence;

use super::corpus::{Corpus, Stretch};
use super::generator::Generator;
use super::sampler::Sampler;
use crate::labels::Labels;
use crate::lexicon::Lexicon;
use crate::marked::{Example, Marked};
use crate::tables::hash;
use crate::{Error, Result};

/// Without marked texts to show wrong order and wrong words, these shares of the erring sentences get them.
const GARBLED: f32 = 0.35;
const MISWORDED: f32 = 0.15;

/// What a text is kept for. The judges must learn from what the taggers say of text that they have not seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Share {
    Taggers,
    Judges,
    Calibration,
    Evaluation,
}

impl Share {
    /// It goes by content, so that a text keeps its share when others are added.
    fn of(text: &[Marked]) -> Self {
        match text.iter().take(3).fold(0, |mixed, sentence| mixed ^ hash(&sentence.text)) % 20 {
            0 => Self::Calibration,
            1..=3 => Self::Judges,
            _ => Self::Taggers,
        }
    }

    /// The share of a held-out stretch of the corpus.
    pub fn of_stretch(index: usize) -> Self {
        match index % 8 {
            0 | 4 => Self::Calibration,
            2 => Self::Evaluation,
            _ => Self::Judges,
        }
    }
}

pub struct School<'a> {
    pub lexicon: &'a Lexicon,
    marked: Vec<(Example, Share)>,
    pub generator: Generator<'a>,
    pub sampler: Sampler<'a>,
    corpus: &'a Corpus,
    /// About the most held-out words that the judges get, and that calibration gets.
    pub max_words: usize,
}

impl<'a> School<'a> {
    pub fn new(lexicon: &'a Lexicon, corpus: &'a Corpus, texts: &[Vec<Marked>]) -> Result<Self> {
        let all = || texts.iter().flat_map(|text| text.iter().zip(std::iter::repeat(Share::of(text))));
        let taught = || all().filter(|&(_, share)| share == Share::Taggers).map(|(marked, _)| marked);
        let (marked, (generator, sampler)) = rayon::join(
            || all().map(|(marked, share)| (Example::new(lexicon, marked), share)).collect(),
            || (Generator::new(lexicon, taught()), Sampler::new(lexicon, &corpus.training, taught())),
        );
        let sampler =
            sampler.ok_or_else(|| Error::content("the corpus", None, "it has no sentences of ordinary length"))?;
        Ok(Self { lexicon, marked, generator, sampler, corpus, max_words: usize::MAX })
    }

    /// Adds marked sentences that only the judges learn from.
    pub fn add_judged(&mut self, sentences: &[Marked]) {
        self.marked.extend(sentences.iter().map(|marked| (Example::new(self.lexicon, marked), Share::Judges)));
    }

    pub fn marked(&self, share: Share) -> Vec<&Example> {
        self.marked.iter().filter(|(_, own)| *own == share).map(|(example, _)| example).collect()
    }

    /// The edits that the marked texts and the generator make at least `min_count` times.
    pub fn labels(&self, min_count: usize) -> Labels {
        let mut random = super::seeded(1, 0);
        let generated: Vec<_> = (0..5000).map(|_| self.generated(&mut random)).collect();
        Labels::learn(self.lexicon, &[self.marked(Share::Taggers), generated.iter().collect()].concat(), min_count)
    }

    pub fn generated(&self, random: &mut Pcg64Mcg) -> Example {
        self.corrupted(&self.sampler.draw(random), random)
    }

    pub fn corrupted(&self, text: &str, random: &mut Pcg64Mcg) -> Example {
        let erring = match self.marked.is_empty().then(|| random.random::<f32>()) {
            Some(share) if share < GARBLED => self.generator.garble(text, random),
            Some(share) if share < GARBLED + MISWORDED => self.generator.misword(text, random),
            _ => self.generator.corrupt(text, random),
        };
        Example::new(self.lexicon, &erring)
    }

    pub fn slipped(&self, text: &str, random: &mut Pcg64Mcg) -> Example {
        Example::new(self.lexicon, &self.generator.slip_once(text, random))
    }

    /// A sentence that is likely to be short: it is there that a slip leaves the least evidence.
    pub fn short(&self, random: &mut Pcg64Mcg) -> String {
        (0..3).map(|_| self.sampler.draw(random)).min_by_key(String::len).expect("there are three")
    }

    /// The clean sentences that are kept for the judges, or for calibration.
    pub fn held_out(&self, share: Share) -> impl Iterator<Item = &str> {
        let step = self.corpus.held_out_for(share).map(Stretch::words).sum::<usize>().div_ceil(self.max_words);
        self.corpus.held_out_for(share).step_by(step.max(1)).flat_map(Stretch::lines).map(str::trim_start)
    }
}

pub fn clean(text: &str) -> Example {
    Example { sentence: Sentence::new(text), changes: Vec::new() }
}
