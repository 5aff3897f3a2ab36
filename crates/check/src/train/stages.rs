//! The order of training.

use std::sync::Arc;

use sentval_store::{Store, Writer, write_atomically};
use sentval_text::Input;

use super::corpus::{Corpus, SHARE_SECTION};
use super::evaluation::Trial;
use super::lessons::Lessons;
use super::lists::{self, Lists};
use super::school::{School, Share};
use super::{Options, PARTS, Sources, Trained, Unchecked, adapt, lexicon, made, ngrams, signals, write_part};
use crate::encoder::Encoder;
use crate::eval::Set;
use crate::evidence::Models;
use crate::judge::{FAST_JUDGE, FULL_JUDGE};
use crate::language::Language;
use crate::lexicon::Lexicon;
use crate::marked::Marked;
use crate::network::Network;
use crate::ngrams::Ngrams;
use crate::patterns::Patterns;
use crate::scope::Scope;
use crate::score::Signal;
use crate::score::pairs::Grammar;
use crate::{Checker, Error, Result};

const MIN_WORDS: usize = 20_000;
/// By default the network sees the corpus this many times, but no more tokens than this.
const USUAL_PASSES: usize = 8;
const USUAL_TOKENS: usize = 3_000_000;
/// Unless training is thorough, the judges learn from this many held-out words at most.
const JUDGES_WORDS: usize = 150_000;

/// Trains a checker, telling `log` of each step.
pub fn train(sources: &Sources, options: &Options, log: &(dyn Fn(&str) + Sync)) -> Result<Trained> {
    let encoder = sources.encoder.as_ref().map(Encoder::read).transpose()?.map(Arc::new);
    let language = lists::language(sources.language.as_ref())?;
    let in_language = |problem| Error::content(sources.language.as_ref().map_or("", Input::name), None, problem);
    let grammar = language.pairs.clone().map(Grammar::new).transpose().map_err(in_language)?;
    let sets = sources.ablation.iter().map(Set::read).collect::<Result<Vec<_>>>()?;
    let (texts, judged) = (Marked::read_all(&sources.marked)?, Marked::read_all(&sources.judged)?.concat());
    let lists = Lists::read(sources)?;
    let mut corpus = Corpus::read(&sources.corpus, &sources.unedited, sources.field.as_deref(), options.held_out)?;
    let needed = if sources.base.is_some() { adapt::MIN_WORDS } else { MIN_WORDS };
    if corpus.words < needed {
        return Err(Error::CorpusTooSmall { words: corpus.words, needed });
    }
    let marked = if texts.is_empty() { String::new() } else { format!(", and {} marked texts", texts.len()) };
    log(&format!("read {} words{marked}", corpus.words));
    if let Some(base) = &sources.base {
        return adapt::adapt(base, corpus, &lists, log);
    }

    let scope = corpus.scope();
    corpus.narrow(scope);
    let lexicon_part = part(options, "lexicon", log, |writer| {
        writer.add_json(SHARE_SECTION, &options.held_out)?;
        Ok(lexicon::build(&corpus.training, corpus.words, &lists, &language, scope).write(writer)?)
    })?;
    let lexicon = Lexicon::read(&lexicon_part)?;
    let words_part = part(options, "words", log, |writer| ngrams::estimate(&lexicon, &corpus.training, writer))?;

    let categories = match &sources.categories {
        Some(given) => given.clone(),
        None => part(options, "categories", log, |writer| signals::learn_categories(&corpus, writer))?,
    };
    let given = [&sources.encoder, &sources.taggers, &sources.parser].map(Option::clone);
    let model = [&words_part, &categories].into_iter().chain(given.iter().flatten()).cloned();
    let model = model.fold(lexicon_part.clone(), Store::overlaid);
    let learned = part(options, "signals", log, |writer| {
        signals::learn_models(&model, grammar.as_ref(), &corpus, options, log, writer)
    })?;
    let model = model.overlaid(learned.clone());
    if Signal::Parse.is_in(&model) {
        signals::expectation::report(&model, !sets.is_empty(), log)?;
    }
    if let Some(advice) = options.advice.iter().find(|advice| !advice.is_in(&model)) {
        return Err(Error::Judge(format!("the sources do not give the advice “{}”", advice.name())));
    }

    let mut school = School::new(&lexicon, &corpus, &texts)?;
    school.add_judged(&judged);
    if !options.is_thorough {
        school.max_words = JUDGES_WORDS;
    }
    let lessons = Lessons { school, without_jargon: lexicon::without_jargon(&lexicon, &lists), log };
    let usual = (USUAL_PASSES * corpus.words).min(USUAL_TOKENS).max(corpus.words * usize::from(options.is_thorough));
    let tokens = options.passes.map_or(usual, |passes| (passes * corpus.words as f32) as usize);
    let base = Network::read(&part(options, "network", log, |writer| Ok(lessons.pretrain(tokens).write(writer)?))?)?;
    let tuned = part(options, "tuned", log, |writer| Ok(lessons.tune(&base).write(writer)?))?;
    let models = Models {
        lexicon: lexicon.clone(),
        ngrams: Ngrams::read(&words_part)?,
        network: Network::read(&tuned)?,
        patterns: Patterns::learn(&lexicon, &lessons.school.marked(Share::Taggers), 2),
        encoder: None,
    };
    let fast = part(options, "fast", log, |writer| {
        let advice = if encoder.is_some() { &[][..] } else { &options.advice };
        let mut judge = lessons.judge(&models, &model, advice, &sets, options.false_alarms)?;
        // Where the encoder's judge can be asked, this one's few calls of garbled sentences are not worth its mistakes.
        judge.calibration.garbled.take_if(|_| encoder.is_some());
        Ok(judge.write(writer, FAST_JUDGE)?)
    })?;
    let judge_part = part(&Options { checkpoints: None, ..options.clone() }, "judge", log, |writer| {
        [&tuned, &fast].into_iter().try_for_each(|part| write_part(part, writer))?;
        models.patterns.write(writer)?;
        if encoder.is_some() {
            lessons
                .judge(&Models { encoder, ..models }, &model, &options.advice, &sets, options.false_alarms)?
                .write(writer, FULL_JUDGE)?;
        }
        Ok(writer.add_json("judge.messages", &language.messages)?)
    })?;
    let model = model.overlaid(judge_part.clone());
    let signals_part = made(|writer| {
        write_part(&learned, writer)?;
        signals::learn_percentiles(&model, &corpus.held_out, writer)
    })?;
    log(&format!("signals: {}", Vec::from_iter(Signal::all_in(&model).into_iter().map(Signal::name)).join(", ")));
    let all = [lexicon_part, words_part, judge_part, signals_part, categories].map(Some).into_iter().chain(given);
    let parts: Vec<_> = PARTS.into_iter().zip(all).filter_map(|(name, part)| Some((name, part?))).collect();
    let checker = Checker::new(&model)?;
    let evaluation = Trial::new(&corpus, corpus.held_out_for(Share::Evaluation), &checker).evaluate(&checker);
    Ok(Trained { parts, evaluation, base: None, unchecked: unchecked(scope, &language, sources) })
}

fn unchecked(scope: Scope, language: &Language, sources: &Sources) -> Vec<Unchecked> {
    let has_inflections = !language.morphology.irregular.is_empty() || sources.wordnet.is_some();
    let all = [
        (scope.ignores_punctuation, "punctuation", "over a third of the corpus has none"),
        (scope.ignores_punctuation, "spacing", "it is checked only around punctuation"),
        (scope.ignores_case, "capital", "over a third of the corpus does not mix capitals and small letters"),
        (!has_inflections, "word-form", "no inflections are given, so a wrong ending is reported as confused-word"),
    ];
    all.into_iter().filter(|&(is_off, ..)| is_off).map(|(_, check, reason)| Unchecked { check, reason }).collect()
}

/// The part that `make` writes, or the one that an earlier run left among the checkpoints.
fn part(
    options: &Options,
    name: &str,
    log: &dyn Fn(&str),
    make: impl FnOnce(&mut Writer) -> Result<()>,
) -> Result<Store> {
    let path = options.checkpoints.as_ref().map(|folder| folder.join(format!("{name}.sentval")));
    if let Some(path) = path.as_ref().filter(|path| path.exists()) {
        log(&format!("{name}: taken from {}", path.display()));
        return Ok(Store::open(path)?);
    }
    let mut writer = Writer::in_memory();
    make(&mut writer)?;
    let bytes = writer.finish()?;
    log(&format!("{name}: done, {:.1} MB", bytes.len() as f64 / 1e6));
    if let Some(path) = path {
        write_atomically(&path, &bytes).map_err(|error| Error::content(&path.display().to_string(), None, error))?;
    }
    Ok(Store::from_bytes(bytes)?)
}
