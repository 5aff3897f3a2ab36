//! What stands around a sentence and is no part of it. The checker seldom meets such a start, and misses errors after it.

use sentval_text::{Sentence, Token, TokenKind};

/// Drops the tokens of emoji and arrows that come before a sentence, and of brackets around it. Its text stays.
pub(crate) fn set_aside(Sentence { text, tokens, .. }: &mut Sentence) {
    let is_ornament = |token: &&Token| token.kind == TokenKind::Symbol && !token.text(text).is_ascii();
    let is_enclosed = text.starts_with('(') && text.ends_with(".)") && text.matches(['(', ')']).count() == 2;
    let opening = if is_enclosed { 1 } else { tokens.iter().take_while(is_ornament).count() };
    if tokens.get(opening).is_some_and(|first| first.text(text).starts_with(char::is_uppercase)) {
        tokens.pop_if(|last| is_enclosed && last.text(text) == ")");
        tokens.drain(..opening);
    }
}
