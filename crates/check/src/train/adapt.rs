//! Adapts a checker to a house corpus. Its words and n-grams learn from the corpus; its taggers and judges, which a
//! corpus without marked errors could only make worse, stay as they are.

use sentval_lm::{Layout, Model, PREFIX, Table};
use sentval_store::{Store, Writer};

use super::corpus::{Corpus, Stretch};
use super::evaluation::Trial;
use super::lists::Lists;
use super::ngrams::{trainer, write_with_terms};
use super::{PARTS, Trained, lexicon, made};
use crate::lexicon::Lexicon;
use crate::{Checker, Result};

pub const MIN_WORDS: usize = 2000;
/// The house corpus's share of the mixture nears this as it grows, and is half of it at `HALF_SHARE_WORDS`.
const MAX_SHARE: f64 = 0.3;
const HALF_SHARE_WORDS: f64 = 50_000.0;

pub fn adapt(base: &Store, mut corpus: Corpus, lists: &Lists, log: &dyn Fn(&str)) -> Result<Trained> {
    let checker = Checker::new(base)?;
    let (old, general) = (&checker.models.lexicon, &checker.models.ngrams.model);
    corpus.narrow(old.scope);
    let trial = Trial::new(&corpus, corpus.held_out.iter(), &checker);

    let share = MAX_SHARE * corpus.words as f64 / (corpus.words as f64 + HALF_SHARE_WORDS);
    // The held-out text is needed only for the evaluation, and a term that is only there should be learned too.
    let all: Vec<&Stretch> = corpus.training.iter().chain(&corpus.held_out).collect();
    let [tried, whole] = [&all[..corpus.training.len()], &all].map(|text| lexicon::extended(old, text, lists, share));
    let is_new = |&id: &u32| whole.entry(id).is_vouched_for() && !old.entry(id).is_vouched_for();
    log(&format!("lexicon: {} new words", (0..whole.entries.len() as u32).filter(is_new).count()));

    let words = made(|writer| mix_ngrams(general, &tried, &corpus.training, share, writer))?;
    log(&format!("words: done, with a share of {:.0}% for the corpus", 100.0 * share));
    let is_kept = |name: &&str| !name.starts_with("lexicon.") && !words.contains(name) && !name.starts_with("words.");
    let rest = made(|writer| {
        Ok(base.sections().map(|(name, _)| name).filter(is_kept).try_for_each(|name| writer.copy(base, name))?)
    })?;

    let [tried, whole] = [tried, whole].map(|lexicon| made(|writer| Ok(lexicon.write(writer)?)));
    log("evaluating");
    let evaluation = trial.evaluate(&Checker::new(&rest.clone().overlaid(words.clone()).overlaid(tried?))?);
    Ok(Trained {
        parts: PARTS.into_iter().zip([whole?, words, rest]).collect(),
        evaluation,
        base: Some(trial.evaluate(&checker)),
        unchecked: Vec::new(),
    })
}

fn mix_ngrams(general: &Model, lexicon: &Lexicon, text: &[Stretch], share: f64, writer: &mut Writer) -> Result<()> {
    let own = made(|writer| Ok(trainer(lexicon, text)?.write(Layout::Fast, writer, PREFIX).map(drop)?))?;
    let mixture = Table::mix(&[general.clone(), Model::from_store(&own, PREFIX)?], &[1.0 - share, share])?;
    write_with_terms(&made(|writer| Ok(mixture.write(Layout::COMPACT, writer, PREFIX)?))?, lexicon, writer)
}
