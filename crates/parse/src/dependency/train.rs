//! Training: the tagger, the search, and the passes that follow it.
//!
//! The parts run side by side, but each learns from one sentence after another, so the number of threads changes
//! nothing.

use foldhash::HashMap;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use sentval_corpus::{Sentence, column};
use sentval_tag::{CrfOptions, Tagger, Training, WordClasses};

use super::inventory::Side;
use super::labels::Labeller;
use super::lattice::Lattice;
use super::shape::shape;
use super::teacher::Lesson;
use super::tokens::{Reading, Token, tagged, tagger_label};
use super::treebank::{Example, Treebank};
use super::weights::{Learner, Table};
use super::{DependencyParser, Description, crossing};
use crate::treebank::Error;

/// The parser learns from tags that are as unreliable as those of new text: each of so many parts of the treebank is
/// tagged by a tagger that has seen only the others.
const FOLDS: usize = 5;
const FOLD_EPOCHS: u32 = 6;
/// A word that occurs this often passes for an unknown one at every second visit.
const RARE: f32 = 3.0;

/// How one table of weights is learned.
struct Schedule {
    epochs: u32,
    /// The step size falls from this to zero in a straight line.
    rate: f32,
    weights_per_word: usize,
    most_weights: usize,
    /// Margins make a model too sure, so its scores are multiplied by this in the end.
    scale: f32,
}

const SEARCH: Schedule = Schedule { epochs: 8, rate: 0.25, weights_per_word: 200, most_weights: 1 << 24, scale: 0.15 };
const FINISHER: Schedule = Schedule { epochs: 5, rate: 0.3, weights_per_word: 40, most_weights: 1 << 22, scale: 0.7 };

struct Trainer<'a> {
    treebank: &'a Treebank<'a>,
    classes: Option<&'a WordClasses>,
}

impl Trainer<'_> {
    fn tagger<'e>(&self, examples: impl Iterator<Item = &'e Example<'e>>, epochs: u32) -> Result<Tagger, Error> {
        let labelled = |example: &Example| {
            Sentence::new(example.words).with(column::LABEL, example.tags.iter().copied().map(tagger_label))
        };
        let crf = CrfOptions { epochs, ..CrfOptions::default() };
        let training = Training { classes: self.classes.cloned(), crf, ..Training::default() };
        Ok(Tagger::train(&examples.map(labelled).collect::<Vec<_>>(), &training, |_| {})?)
    }

    /// Each sentence's tokens, from a tagger that has not seen it, unless there is no other sentence.
    fn unseen_tokens(&self) -> Result<Vec<Vec<Token>>, Error> {
        let Treebank { examples, tags, .. } = self.treebank;
        let size = examples.len().div_ceil(FOLDS);
        let tag_fold = |(fold, held_out): (usize, &[Example])| {
            let others = examples.chunks(size).enumerate().filter(|&(other, _)| other != fold || examples.len() == 1);
            let tagger = self.tagger(others.flat_map(|(_, part)| part), FOLD_EPOCHS)?;
            Ok(held_out.iter().map(|example| tagged(example.words, &tagger, tags)).collect())
        };
        let folds: Vec<Vec<_>> = examples.par_chunks(size).enumerate().map(tag_fold).collect::<Result<_, Error>>()?;
        Ok(folds.into_iter().flatten().collect())
    }

    /// Calls `learn` for each sentence, in a new order each epoch, and steps after each.
    fn descend(
        &self,
        tokens: &[Vec<Token>],
        schedule: Schedule,
        mut learn: impl FnMut(&Example, &Reading, &mut Learner),
    ) -> Result<Table, Error> {
        let mut counts = HashMap::default();
        tokens.iter().flatten().for_each(|token| *counts.entry(token.word).or_insert(0.0) += 1.0);
        let weights = tokens.iter().map(Vec::len).sum::<usize>() * schedule.weights_per_word;
        let mut learner = Learner::new(weights.clamp(1 << 16, schedule.most_weights)).map_err(Error::Memory)?;
        let (mut order, mut random): (Vec<usize>, _) = ((0..tokens.len()).collect(), Pcg64Mcg::seed_from_u64(1));
        for epoch in 0..schedule.epochs {
            order.shuffle(&mut random);
            for (done, &number) in order.iter().enumerate() {
                let mut reading = Reading::new(&tokens[number], &self.treebank.relations, self.classes.is_some());
                for token in &mut reading.tokens[1..=reading.words] {
                    if random.random::<f32>() * (RARE + counts[&token.word]) < RARE {
                        (token.word, token.stem) = random.random();
                    }
                }
                learn(&self.treebank.examples[number], &reading, &mut learner);
                let progress = (epoch as f32 + done as f32 / order.len() as f32) / schedule.epochs as f32;
                learner.step(schedule.rate * (1.0 - progress));
            }
        }
        Ok(learner.finish(schedule.scale))
    }

    fn search(&self, tokens: &[Vec<Token>]) -> Result<Table, Error> {
        let mut lattice = Lattice::default();
        self.descend(tokens, SEARCH, |example, reading, learner| {
            Lesson::new(reading, &example.links(reading, &self.treebank.relations)).teach(&mut lattice, learner);
        })
    }

    fn finisher(&self, tokens: &[Vec<Token>]) -> Result<Table, Error> {
        let (relations, mut labeller) = (&self.treebank.relations, Labeller::default());
        self.descend(tokens, FINISHER, |example, reading, learner| {
            let words = shape(reading, &example.links(reading, relations));
            for (position, &relation) in example.relations.iter().enumerate().skip(1) {
                labeller.learn(&words, position, relation, relations, learner);
                let head = words[position].head;
                if head != 0 && relations.all[relation].may_be_lifted[Side::of(position, head) as usize] {
                    crossing::learn(&words, position, relation, example.heads[position], learner);
                }
            }
        })
    }
}

impl DependencyParser {
    /// Trains on heads, and on whichever relations and tags the sentences have.
    pub fn train(sentences: &[Sentence], classes: Option<&WordClasses>) -> Result<Self, Error> {
        let treebank = Treebank::new(sentences)?;
        let trainer = Trainer { treebank: &treebank, classes };
        let tokens = trainer.unseen_tokens()?;
        let tagger = || trainer.tagger(treebank.examples.iter(), CrfOptions::default().epochs);
        let (search, (tagger, finisher)) =
            rayon::join(|| trainer.search(&tokens), || (tagger(), trainer.finisher(&tokens)));
        let description = Description { tags: treebank.tags, relations: treebank.relations };
        Ok(Self { description, tagger: tagger?, search: search?, finisher: finisher? })
    }
}
