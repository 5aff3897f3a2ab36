//! The findings that come only from what the checker cannot see: what code, a formula or a macro stands for, and the
//! start that an item of a list leaves out.

use sentval_check::Finding;
use sentval_text::{Role, Sentence, Token, TokenKind};

use crate::review::token_range;

/// Whether a finding may have no other cause.
pub(crate) fn may_cause(sentence: &Sentence, finding: &Finding) -> bool {
    let (tokens, range) = (&sentence.tokens, token_range(sentence, finding));
    // A stand-in is read as a noun, though it may be any kind of word, of any sound and number.
    let is_stand_in = |token: &Token| token.kind == TokenKind::Opaque;
    let before = tokens[range.start.saturating_sub(1)..range.end].iter().any(is_stand_in);
    let after = tokens.get(range.end).is_some_and(is_stand_in);
    let opens_fragment = range.start == 0 && sentence.role == Role::Fragment;
    match &*finding.kind {
        "spelling" | "dialect" | "doubled-word" => {
            let touches = |token: &Token| token.end == finding.span.start || token.start == finding.span.end;
            tokens[range.start.saturating_sub(1)..tokens.len().min(range.end + 1)]
                .iter()
                .any(|token| is_stand_in(token) && touches(token))
        }
        "capital" => before || is_in_notation(sentence, finding),
        "apostrophe" | "confused-word" | "word-boundary" => before,
        "agreement" | "verb-form" | "pronoun" => before || opens_fragment,
        "a-an" => before || after,
        "spacing" | "punctuation" => before || after || is_in_notation(sentence, finding),
        _ => before || after || opens_fragment,
    }
}

/// Whether a finding is in something like `{tls.Server}`, `a, [b]` or `:smile:`, which has punctuation of its own.
fn is_in_notation(sentence: &Sentence, finding: &Finding) -> bool {
    let (text, span) = (&sentence.text, &finding.span);
    let start = text[..span.start].rfind(' ').map_or(0, |at| at + 1);
    let end = text[span.end..].find(' ').map_or(text.len(), |length| span.end + length);
    text[start..end].contains(['{', '}', '[', ']']) || text[start..end].matches(':').count() > 1
}
