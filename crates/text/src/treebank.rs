//! Tokens as English treebanks split them.

use crate::{Token, TokenKind, normalize};

const CLITICS: [&str; 7] = ["n't", "'s", "'m", "'d", "'re", "'ve", "'ll"];
/// Words that treebanks write as two, each with the length of its first part.
const FUSED: [(&str, usize); 6] = [("cannot", 3), ("gonna", 3), ("gotta", 3), ("wanna", 3), ("lemme", 3), ("gimme", 3)];

/// The same tokens in treebank style, over the same `text`: `do|n't`, `Ann|'s`, `can|not`, `input|/|output`.
pub fn treebank_tokens(text: &str, tokens: &[Token]) -> Vec<Token> {
    let mut split = Vec::with_capacity(tokens.len() + 2);
    for token in tokens {
        let word = token.text(text);
        let part = |start, end, kind| Token { start: token.start + start, end: token.start + end, kind };
        if let Some(at) = second_word(word) {
            split.extend([part(0, at, token.kind), part(at, word.len(), TokenKind::Word)]);
        } else if let Some(at) = slash_between_words(word) {
            let (before, after) = (part(0, at, TokenKind::Word), part(at + 1, word.len(), TokenKind::Word));
            split.extend([before, part(at, at + 1, TokenKind::Symbol), after]);
        } else {
            split.push(*token);
        }
    }
    split
}

fn second_word(word: &str) -> Option<usize> {
    let is_clitic = |&at: &usize| at > 0 && CLITICS.iter().any(|c| normalize(&word[at..]).eq_ignore_ascii_case(c));
    let fused = FUSED.iter().find(|(fused, _)| word.eq_ignore_ascii_case(fused)).map(|&(_, at)| at);
    if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return fused;
    }
    word.char_indices().rev().take(3).map(|(at, _)| at).find(is_clitic)
}

fn slash_between_words(word: &str) -> Option<usize> {
    let (before, after) = word.split_once('/')?;
    let plain = |part: &str| part.len() > 1 && part.chars().all(char::is_alphabetic);
    (plain(before) && plain(after)).then_some(before.len())
}
