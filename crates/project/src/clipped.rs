//! The findings that come only from what the checker cannot see: what code, a formula or a macro stands for, what
//! follows a colon, what markup sets apart as a name, and the start that an item of a list leaves out.

use std::ops::Range;

use sentval_text::{Block, Role, Sentence, Token, TokenKind};

use crate::Found;
use crate::review::token_range;
use crate::terms::LIKELY_MISSPELLING;

/// Whether a finding may have no other cause.
pub(crate) fn may_cause(found: &Found<'_>) -> bool {
    let Found { sentence, finding, .. } = found;
    let (tokens, range) = (&sentence.tokens, token_range(sentence, finding));
    // A stand-in is read as a noun, though it may be any kind of word, of any sound and number.
    let is_stand_in = |token: &Token| token.kind == TokenKind::Opaque;
    let before = tokens[range.start.saturating_sub(1)..range.end].iter().any(is_stand_in);
    let after = tokens.get(range.end).is_some_and(is_stand_in);
    let lacks_start = || opens_fragment(sentence, &range) || is_verb_without_subject(found, &range);
    match &*finding.kind {
        "spelling" | "dialect" | "doubled-word" => {
            let touches = |token: &Token| token.end == finding.span.start || token.start == finding.span.end;
            let near = &tokens[range.start.saturating_sub(1)..tokens.len().min(range.end + 1)];
            near.iter().any(|token| is_stand_in(token) && touches(token)) || is_listed_name(found)
        }
        "capital" => before || is_in_notation(found) || is_label(found),
        "apostrophe" | "confused-word" | "word-boundary" => before,
        "agreement" | "verb-form" | "pronoun" => before || lacks_start(),
        "a-an" => before || after,
        "spacing" | "punctuation" => before || after || is_in_notation(found),
        "preposition" | "extra-word" if sentence.text[finding.span.end..].trim_start() == ":" => true,
        _ => before || after || lacks_start(),
    }
}

/// Whether these tokens come first in a fragment, or straight after the conjunction that ties it to what went before.
fn opens_fragment(sentence: &Sentence, tokens: &Range<usize>) -> bool {
    let is_tied = || matches!(sentence.words().next(), Some("and" | "or" | "but"));
    sentence.role == Role::Fragment && (tokens.start == 0 || tokens.start == 1 && is_tied())
}

/// Manuals describe a thing with no subject, as in "Adds a user", where the checker wants "Adding".
fn is_verb_without_subject(found: &Found<'_>, tokens: &Range<usize>) -> bool {
    *tokens == (0..1) && found.text().ends_with('s') && found.finding.fixes.iter().any(|fix| fix.ends_with("ing"))
}

/// Whether a finding is in something like `{tls.Server}`, `a, [b]`, `:smile:` or `:(`, which has punctuation of its own.
fn is_in_notation(Found { sentence, finding, .. }: &Found<'_>) -> bool {
    let (text, span) = (&sentence.text, &finding.span);
    let start = text[..span.start].rfind(' ').map_or(0, |at| at + 1);
    let end = text[span.end..].find(' ').map_or(text.len(), |length| span.end + length);
    let chunk = &text[start..end];
    let is_face = || [" :(", " :)", " ;)", " :-"].iter().any(|face| chunk.contains(face));
    chunk.contains(['{', '}', '[', ']']) || chunk.matches(':').count() > 1 || is_face()
}

/// Whether a word stands alone in a cell, an item, a link or emphasis, as a code or a program's name does.
fn is_label(found: &Found<'_>) -> bool {
    found.sentence.role == Role::Fragment && found.sentence.tokens.len() == 1 || found.is_set_apart()
}

/// Whether a doubted word starts a name in a list of people. Inside a sentence its capital would have let it pass.
fn is_listed_name(Found { sentence, finding, .. }: &Found<'_>) -> bool {
    let words = || sentence.tokens.iter().filter(|token| token.kind == TokenKind::Word);
    finding.kind == "spelling"
        && finding.confidence < LIKELY_MISSPELLING
        && sentence.block == Block::Item
        && finding.span.start == 0
        && words().count() > 1
        && words().all(|word| word.text(&sentence.text).starts_with(char::is_uppercase))
}
