//! The examples from which `training/` teaches the encoder.

use rand::Rng;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use sentval_store::Store;
use sentval_text::Input;
use serde::Serialize;

use super::corpus::{Corpus, held_out_share};
use super::school::{School, Share, clean};
use super::seeded;
use crate::Result;
use crate::encoder::{self, LABELS_SECTION};
use crate::labels::Labels;
use crate::lexicon::Lexicon;
use crate::marked::{Example, Marked};
use crate::network::{Network, Pass};
use crate::reading::Reading;

/// The encoder has a label for each edit that is made this often.
const MIN_LABEL_COUNT: usize = 4;
/// How many sentences are drawn, at most, in search of one that the small network gets wrong.
const TRIES: usize = 5;
const BLOCK: usize = 4096;

/// What examples are made from.
pub struct ExampleSources {
    /// Clean text to put errors into. Without any, the corrected sentences serve.
    pub corpus: Vec<Input>,
    /// Files of corrected sentences.
    pub marked: Vec<Input>,
    /// How many sentences to generate.
    pub generated: usize,
    /// Another seed gives other sentences.
    pub seed: u64,
}

#[derive(Serialize)]
struct Record {
    source: &'static str,
    words: Vec<String>,
    looks: Vec<u32>,
    targets: Vec<[usize; 3]>,
}

/// Hands JSON Lines to `write`: the edits that the labels stand for, and then the examples.
///
/// `model` is the checker that the encoder is for. The labels include those of `encoder`.
pub fn examples<E: From<crate::Error>>(
    model: &Store,
    encoder: Option<&Store>,
    sources: &ExampleSources,
    mut write: impl FnMut(String) -> Result<(), E>,
) -> Result<(), E> {
    let (lexicon, network, known) = open(model, encoder).map_err(crate::Error::from)?;
    let texts = Marked::read_all(&sources.marked)?;
    let mut corpus = if sources.corpus.is_empty() {
        let lines: Vec<String> = texts.iter().flatten().map(|marked| marked.reversed().text).collect();
        Corpus::read(&[Input::memory("the corrected sentences", lines.join("\n"))], &[], None, 0.0)?
    } else {
        Corpus::read(&sources.corpus, &[], None, held_out_share(model)?)?
    };
    corpus.narrow(lexicon.scope);
    let school = School::new(&lexicon, &corpus, &texts)?;
    let labels = known.into_iter().fold(school.labels(MIN_LABEL_COUNT), Labels::united);
    let header = serde_json::json!({"edits": labels, "labels": labels.count(), "insertions": labels.range(true).end});
    write(header.to_string())?;

    let line = |source, example: &Example| {
        let reading = Reading::new(school.lexicon, &example.sentence);
        let (words, looks) = encoder::words(&reading).into_iter().map(|word| (word.text, word.looks)).unzip();
        let targets = labels.targets(school.lexicon, &reading, &example.changes);
        serde_json::to_string(&Record { source, words, looks, targets }).expect("it has only strings and numbers")
    };
    for (source, share) in [("marked", Share::Taggers), ("held-out", Share::Judges)] {
        school.marked(share).into_iter().try_for_each(|example| write(line(source, example)))?;
    }
    for start in (0..sources.generated).step_by(BLOCK) {
        let generate = |pass: &mut Pass, index| {
            line("generated", &generated(&school, &network, pass, &mut seeded(100 + sources.seed, index)))
        };
        let block = (start..sources.generated.min(start + BLOCK)).into_par_iter();
        block.map_init(Pass::default, generate).collect::<Vec<_>>().into_iter().try_for_each(&mut write)?;
    }
    Ok(())
}

fn open(model: &Store, encoder: Option<&Store>) -> sentval_store::Result<(Lexicon, Network, Option<Labels>)> {
    Ok((Lexicon::read(model)?, Network::read(model)?, encoder.map(|store| store.json(LABELS_SECTION)).transpose()?))
}

/// The encoder is slow to teach, so much of its time goes to what the small network gets wrong.
fn generated(school: &School<'_>, network: &Network, pass: &mut Pass, random: &mut Pcg64Mcg) -> Example {
    let kind = random.random_range(0..100);
    let mut hardest = |draw: &mut dyn FnMut() -> Example| {
        let mut drawn = (0..TRIES).map(|_| draw()).enumerate();
        let found = drawn.find(|(tries, example)| tries + 1 == TRIES || is_hard(school, network, pass, example));
        found.expect("the last is always taken").1
    };
    match kind {
        0..40 => school.generated(random),
        40..54 => school.slipped(&school.short(random), random),
        54..68 => Example::new(school.lexicon, &school.generator.garble(&school.short(random), random)),
        68..84 => hardest(&mut || {
            Example::new(school.lexicon, &school.generator.misagree(&school.sampler.draw(random), random))
        }),
        _ => hardest(&mut || clean(&school.sampler.draw(random))),
    }
}

/// Whether the network misses the sentence's first error, or doubts a clean sentence. If it is sure that a clean
/// sentence is wrong, it is often right.
fn is_hard(school: &School<'_>, network: &Network, pass: &mut Pass, example: &Example) -> bool {
    let suspicions = network.run(&[Reading::new(school.lexicon, &example.sentence)], pass).remove(0);
    match example.changes.first() {
        Some(change) => suspicions.of(change.span.start, change.span.is_empty()) < 0.5,
        None => (0.35..0.85).contains(&suspicions.gates.as_flattened().iter().copied().fold(0.0, f32::max)),
    }
}
