//! What the models of `score` can tell the judge. They are too slow to ask about every candidate, so they are asked
//! only about the best at each place: each reads the sentence as it is, and as that edit would make it.

use std::ops::Range;

use sentval_lm::{Batch, Model};
use sentval_store::Store;
use sentval_text::Sentence;
use serde::{Deserialize, Serialize};

use crate::evidence::Evidence;
use crate::judge::{CONTENDER_FEATURES, Contender};
use crate::lexicon::Lexicon;
use crate::reading::Reading;
use crate::render::render;
use crate::score::analysis::{Analysis, Taggers};
use crate::score::pairs::Grammar;
use crate::score::panel::Panel;
use crate::score::signal::named;
use crate::score::{ParseGap, Relations, Signal};
use crate::{Error, Result};

pub const TAG_NGRAMS_PREFIX: &str = "tag-ngrams";
/// The slots of a row that advice fills are left at zero in a sentence longer than this, since each edit has it read again.
const MAX_TOKENS: usize = 100;
/// The same for the parser, whose time grows with the cube of the length.
const MAX_PARSED_TOKENS: usize = 40;
/// An edit's own tokens, and those whose tags it may change at first hand, are within this many of its start.
const NEAR: usize = 3;

/// A source of features that a judge can be trained to hear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Advice {
    /// Parts of speech, and their n-grams.
    Tags,
    /// Noun and verb chunks.
    Chunks,
    /// [`Signal::Chunked`].
    Chunked,
    /// [`Signal::Category`].
    Category,
    /// [`Signal::Relation`].
    Relation,
    /// [`Signal::Parse`].
    Parse,
}

impl Advice {
    /// All six.
    pub const ALL: [Self; 6] = [Self::Tags, Self::Chunks, Self::Chunked, Self::Category, Self::Relation, Self::Parse];
    const WIDTHS: [usize; 6] = [9, 5, 3, 4, 4, 5];

    /// Its name in output and in options.
    pub fn name(self) -> &'static str {
        self.signal().map_or(if self == Self::Tags { "tags" } else { "chunks" }, Signal::name)
    }

    fn signal(self) -> Option<Signal> {
        match self {
            Self::Tags | Self::Chunks => None,
            Self::Chunked => Some(Signal::Chunked),
            Self::Category => Some(Signal::Category),
            Self::Relation => Some(Signal::Relation),
            Self::Parse => Some(Signal::Parse),
        }
    }

    pub(crate) fn is_in(self, store: &Store) -> bool {
        match self.signal() {
            Some(signal) => signal.is_in(store),
            None if self == Self::Chunks => Relations::is_in(store),
            None => store.sections().any(|(name, _)| name.starts_with(TAG_NGRAMS_PREFIX)),
        }
    }

    /// Its features' places in a contender's row.
    pub(crate) fn slots(self) -> Range<usize> {
        let start = CONTENDER_FEATURES + Self::WIDTHS[..self as usize].iter().sum::<usize>();
        start..start + Self::WIDTHS[self as usize]
    }
}

impl std::str::FromStr for Advice {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        named(name, "a kind of advice", Self::ALL, Self::name)
    }
}

/// The models that give some advice.
#[derive(Default)]
pub struct Advisers {
    heard: Vec<Advice>,
    panel: Panel,
    tag_ngrams: Option<Model>,
    grammar: Option<Grammar>,
}

/// What they make of one reading of a sentence.
#[derive(Default)]
struct Opinion {
    /// The first token of each word.
    starts: Vec<usize>,
    /// Each token's tag, as its place in alphabetical order, which keeps like tags together.
    tags: Vec<f32>,
    /// The log10 probability of each token's term under the n-grams of tags, and what its context adds to that.
    tag_scores: Vec<[f32; 2]>,
    /// The symbol of each token's chunk, and of the chunks before and after that.
    chunks: Vec<[f32; 3]>,
    chunk_count: f32,
    chunked: f32,
    category: f32,
    categories: [f32; 2],
    /// The noun's last token, the verb's token and the plausibility of each pair.
    pairs: Vec<(usize, usize, f32)>,
    parse: ParseGap,
}

/// A sentence as the n-grams of tags see it: the commonest words are themselves, and the others their tags.
pub fn tag_terms<'a>(lexicon: &'a Lexicon, analysis: &'a Analysis<'a>) -> impl Iterator<Item = &'a str> {
    analysis.tags.iter().enumerate().map(|(at, tag)| match analysis.word(at) {
        word if word.is_common() && analysis.is_whole(at) => lexicon.text(word.entry.term),
        _ => tag,
    })
}

impl Advisers {
    pub fn read(store: &Store, heard: &[Advice]) -> Result<Self> {
        if let Some(advice) = heard.iter().find(|advice| !advice.is_in(store)) {
            return Err(Error::content(
                store.name(),
                None,
                format!("its judge needs the missing part “{}”", advice.name()),
            ));
        }
        let mut panel = Panel::read(store, &Vec::from_iter(heard.iter().filter_map(|advice| advice.signal())))?;
        let [tags, chunks] = [Advice::Tags, Advice::Chunks].map(|advice| heard.contains(&advice));
        if tags || chunks {
            panel.taggers = Taggers::read(store)?;
        }
        let tag_ngrams = tags.then(|| Model::from_store(store, TAG_NGRAMS_PREFIX)).transpose()?;
        let grammar = chunks.then(|| Relations::read_grammar(store)).transpose()?;
        Ok(Self { heard: heard.into(), panel, tag_ngrams, grammar })
    }

    /// Fills the advice into the rows of a sentence's contenders.
    pub fn advise(&self, evidence: &Evidence<'_>, contenders: &mut [Contender]) {
        let Evidence { lexicon, reading, .. } = evidence;
        if self.heard.is_empty() || contenders.is_empty() || reading.words.len() > MAX_TOKENS {
            return;
        }
        let parses = reading.words.len() <= MAX_PARSED_TOKENS;
        let old = self.opinion(lexicon, reading, parses);
        for contender in contenders {
            let candidate = &evidence.candidates[contender.candidate];
            let new = (!candidate.is_blank).then(|| {
                let (edit, mut text) = (render(lexicon, reading, &candidate.change), reading.sentence.text.clone());
                text.replace_range(edit.span, &edit.fix);
                self.opinion(lexicon, &Reading::new(lexicon, &Sentence::new(text)), parses)
            });
            let at = old.starts[candidate.change.span.start];
            for &advice in &self.heard {
                compare(advice, &old, new.as_ref().unwrap_or(&old), at, &mut contender.row[advice.slots()]);
            }
        }
    }

    fn opinion(&self, lexicon: &Lexicon, reading: &Reading<'_>, parses: bool) -> Opinion {
        let (panel, mut opinion) = (&self.panel, Opinion::default());
        let mut analysis = panel.analyse(reading);
        if analysis.tags.is_empty() && (self.tag_ngrams.is_some() || self.grammar.is_some()) {
            analysis = analysis.with_tags(&panel.taggers);
        }
        opinion.starts =
            (0..=reading.words.len()).map(|word| analysis.origins.partition_point(|&own| own < word)).collect();
        if let Some((model, tagger)) = self.tag_ngrams.as_ref().zip(panel.taggers.tagger()) {
            let place = |tag: &str| tagger.labels().partition_point(|label| label.as_str() < tag) as f32;
            opinion.tags = analysis.tags.iter().map(|tag| place(tag)).collect();
            let mut batch = Batch::default();
            batch.push_sentence(tag_terms(lexicon, &analysis).map(|term| model.vocabulary().id(term)));
            model.score_batch_by_order(&mut batch);
            let scores = batch.log10_by_order(0).zip(batch.scores(0));
            opinion.tag_scores = scores.map(|(by_order, score)| [score.log10, score.log10 - by_order[0]]).collect();
        }
        if let Some(grammar) = &self.grammar {
            let chunks = grammar.chunks(&analysis);
            let symbol = |index: usize| chunks.get(index).map_or(0.0, |chunk| f32::from(chunk.byte));
            for (index, chunk) in chunks.iter().enumerate() {
                opinion.chunks.resize(chunk.tokens.end, [index, index.wrapping_sub(1), index + 1].map(symbol));
            }
            opinion.chunk_count = chunks.len() as f32;
        }
        if let Some(chunked) = &panel.chunked {
            opinion.chunked = chunked.score(lexicon, &analysis, &panel.taggers.kinds).0;
        }
        if let Some((log10, categories)) = panel.category(reading) {
            opinion.category = log10;
            opinion.categories = [0, 1].map(|index| categories.get(index).map_or(0.0, |&(_, share)| share));
        }
        if let Some(relations) = &panel.relations {
            for pair in relations.grammar.pairs(lexicon, &analysis, &relations.grammar.chunks(&analysis)) {
                let plausibility = relations.plausibility(&pair, panel.taggers.classes());
                opinion.pairs.push((pair.noun_tokens.end - 1, pair.verb_token, plausibility));
            }
        }
        if let Some(expectation) = panel.expectation.as_ref().filter(|_| parses) {
            opinion.parse = expectation.gap(&analysis, false);
        }
        opinion
    }
}

/// Writes one kind of advice on an edit that starts at token `at`.
fn compare(advice: Advice, old: &Opinion, new: &Opinion, at: usize, slots: &mut [f32]) {
    let tokens = |opinion: &Opinion| opinion.starts[opinion.starts.len() - 1] as f32;
    let gain = |of: &dyn Fn(&Opinion) -> f32| of(new) - of(old);
    match advice {
        Advice::Tags => {
            let tag = |opinion: &Opinion, at: usize| opinion.tags.get(at).copied().unwrap_or(-1.0);
            let sum = |scores: &[[f32; 2]], part: usize| scores.iter().map(|score| score[part]).sum::<f32>();
            let near =
                |own: &Opinion| sum(own.tag_scores.get(at..own.tag_scores.len().min(at + NEAR)).unwrap_or(&[]), 1);
            let retagged = old.tags.iter().zip(&new.tags).take(at).filter(|(old, new)| old != new).count();
            slots.copy_from_slice(&[
                tag(old, at.wrapping_sub(1)),
                tag(old, at),
                tag(old, at + 1),
                tag(new, at),
                retagged as f32,
                gain(&|own| sum(&own.tag_scores, 0)),
                gain(&|own| sum(&own.tag_scores, 1)),
                near(old),
                near(new),
            ]);
        }
        Advice::Chunks => {
            let [[own, before, after], [then, ..]] =
                [old, new].map(|own| own.chunks.get(at).copied().unwrap_or_default());
            slots.copy_from_slice(&[own, before, after, then, gain(&|own| own.chunk_count)]);
        }
        Advice::Chunked => slots.copy_from_slice(&[
            gain(&|own| own.chunked),
            gain(&|own| own.chunked / (tokens(own) + 1.0)),
            old.chunked / (tokens(old) + 1.0),
        ]),
        Advice::Category => {
            let [first, second] = old.categories;
            slots.copy_from_slice(&[gain(&|own| own.category), old.category / (tokens(old) + 1.0), first, second]);
        }
        Advice::Relation => {
            let here = |own: &Opinion| -> f32 {
                own.pairs.iter().filter(|&&(noun, verb, _)| noun == at || verb == at).map(|pair| pair.2).sum()
            };
            let total = |own: &Opinion| own.pairs.iter().map(|pair| pair.2).sum();
            slots.copy_from_slice(&[gain(&total), gain(&|own| own.pairs.len() as f32), here(old), here(new)]);
        }
        Advice::Parse => {
            let gap = |own: &Opinion| own.parse.actual - own.parse.expected;
            let per_token = old.parse.actual / (tokens(old) + 1.0);
            slots.copy_from_slice(&[gain(&|own| own.parse.actual), gain(&gap), gap(old), gap(new), per_token]);
        }
    }
}
