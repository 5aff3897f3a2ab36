//! The chunked-off model: n-grams over text whose names are replaced by their kinds.

use std::ops::Range;

use sentval_lm::{BEGIN, Batch, END, Model, WordId};
use sentval_store::Store;

use super::analysis::Analysis;
use crate::Result;
use crate::lexicon::{Lexicon, class};
use crate::reading::key_of;

/// The section prefix of the chunked-off n-grams.
pub const PREFIX: &str = "chunked";
/// The tags of the words that are replaced by their tag.
pub const NOUN_TAGS_SECTION: &str = "chunked.noun-tags";

pub struct Chunked {
    model: Model,
    pub noun_tags: Vec<String>,
}

/// A word of a chunked-off sentence.
pub struct Piece<'a> {
    pub term: &'a str,
    /// The bytes of the sentence that it stands for.
    bytes: Range<usize>,
    sort: Sort,
}

enum Sort {
    /// With its log10 probability among the words of its term.
    Word(f32),
    Replaced,
    StrangeName,
}

/// What a sentence is to the model. `analysis` needs its names, and its tags if there are `noun_tags`.
pub fn pieces<'a>(lexicon: &'a Lexicon, analysis: &'a Analysis<'a>, noun_tags: &[String]) -> Vec<Piece<'a>> {
    let mut pieces: Vec<Piece<'a>> = Vec::with_capacity(analysis.tokens.len());
    for (tokens, name) in analysis.units() {
        let (at, bytes) = (tokens.start, analysis.bytes(tokens));
        let noun_tag = analysis.tags.get(at).filter(|tag| noun_tags.iter().any(|noun| noun == *tag));
        let continues_word = at > 0 && analysis.origins[at - 1] == analysis.origins[at];
        let (term, sort) = match (name, noun_tag, pieces.last()) {
            (Some(name), ..) => (
                name.kind.unwrap_or(lexicon.text(class::NAME)),
                if name.is_strange { Sort::StrangeName } else { Sort::Replaced },
            ),
            (_, Some(tag), _) => (tag.as_ref(), Sort::Replaced),
            (.., Some(Piece { sort: Sort::Word(_), .. })) if continues_word => continue,
            _ if continues_word => (ending(lexicon, analysis.words[at]), Sort::Word(0.0)),
            _ => (lexicon.text(analysis.word(at).entry.term), Sort::Word(analysis.word(at).log10_within_term())),
        };
        pieces.push(Piece { term, bytes, sort });
    }
    pieces
}

/// The term for what is left of a word after a name, as of "Ann's".
fn ending<'a>(lexicon: &'a Lexicon, rest: &str) -> &'a str {
    let possessive = lexicon.orthography.possessive.as_deref();
    possessive.filter(|&ending| key_of(rest) == ending).unwrap_or(lexicon.text(class::UNKNOWN))
}

impl Chunked {
    pub fn is_in(store: &Store) -> bool {
        store.contains(NOUN_TAGS_SECTION)
    }

    pub fn read(store: &Store) -> Result<Self> {
        Ok(Self { model: Model::from_store(store, PREFIX)?, noun_tags: store.json(NOUN_TAGS_SECTION)? })
    }

    /// The sentence's log10 probability, and its text with the replacements made. A strange name gets whichever of
    /// `kinds` suits its place, since the finder can only guess.
    pub fn score(&self, lexicon: &Lexicon, analysis: &Analysis<'_>, kinds: &[String]) -> (f32, String) {
        let (mut pieces, mut batch) = (pieces(lexicon, analysis, &self.noun_tags), Batch::default());
        let id = |term: &str| self.model.vocabulary().id(term);
        let mut ids: Vec<WordId> =
            [BEGIN].into_iter().chain(pieces.iter().map(|piece| id(piece.term))).chain([END]).collect();
        let reach = self.model.order() - 1;
        for (at, piece) in (1usize..).zip(&mut pieces).filter(|(_, piece)| matches!(piece.sort, Sort::StrangeName)) {
            let (before, after) = (&ids[at.saturating_sub(reach)..at], &ids[at + 1..ids.len().min(at + 1 + reach)]);
            batch.clear();
            kinds.iter().for_each(|kind| _ = batch.push([before, &[id(kind)], after].concat()));
            self.model.score_batch(&mut batch);
            if let Some(best) = (0..kinds.len()).max_by(|&a, &b| batch.log10(a).total_cmp(&batch.log10(b))) {
                (piece.term, ids[at]) = (&kinds[best], id(&kinds[best]));
            }
        }
        batch.clear();
        batch.push_sentence(ids[1..ids.len() - 1].iter().copied());
        self.model.score_batch(&mut batch);

        let (text, mut log10) = (&analysis.reading.sentence.text, batch.log10(0));
        let (mut shown, mut copied) = (String::new(), 0);
        for piece in pieces {
            if let Sort::Word(within_term) = piece.sort {
                log10 += within_term;
            } else {
                shown.extend([&text[copied..piece.bytes.start], piece.term]);
                copied = piece.bytes.end;
            }
        }
        (log10, shown + &text[copied..])
    }
}
