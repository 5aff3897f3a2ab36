//! One spelling for text that looks the same to a reader.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A token's text with composed accents, straight quotes, plain hyphens and no ligatures or invisible characters.
pub fn normalize(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    for character in text.chars().filter(|&character| !is_invisible(character)) {
        match character {
            '‚' | '‛' | '′' => plain.push('\''),
            _ if is_apostrophe(character) => plain.push('\''),
            '“' | '”' | '„' | '‟' | '«' | '»' | '″' => plain.push('"'),
            _ if is_hyphen(character) => plain.push('-'),
            '…' => plain.push_str("..."),
            'ﬀ'..='ﬆ' => plain.extend(std::iter::once(character).nfkc()),
            _ => plain.push(character),
        }
    }
    Cow::Owned(plain.nfc().collect())
}

/// Soft hyphens, joiners, direction marks and stray byte-order marks.
pub(crate) fn is_invisible(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}' | '\u{FEFF}')
}

pub(crate) fn is_apostrophe(character: char) -> bool {
    matches!(character, '\'' | '’' | '‘' | 'ʼ' | '´')
}

pub(crate) fn is_hyphen(character: char) -> bool {
    matches!(character, '-' | '‐' | '‑')
}

pub(crate) fn is_quote(character: char) -> bool {
    is_apostrophe(character) || matches!(character, '"' | '“' | '”' | '„' | '‟' | '«' | '»' | '‚' | '‛' | '‹' | '›')
}
