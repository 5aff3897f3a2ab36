//! One key for the spellings of a word.

use std::borrow::Cow;

use sentval_text::normalize;

/// Joins the words of a local word group, as in `miniTa_meM`.
pub const GROUP_JOINER: char = '_';

/// What a word is matched by: [normalised](normalize), without joiners, and in Devanagari without the nukta and with
/// the anusvara for the candrabindu, since writers use or omit these at will. ASCII and plain Devanagari are borrowed.
pub fn match_key(word: &str) -> Cow<'_, str> {
    let is_plain =
        |letter: char| matches!(letter, '\0'..='\x7F' | 'ं'..='न' | 'प'..='र' | 'ल' | 'व'..='ह' | 'ा'..='्' | '।'..='९');
    if word.is_ascii() || word.chars().all(is_plain) {
        return Cow::Borrowed(word);
    }
    let folded = |letter| match letter {
        '\u{93C}' => None,
        'ँ' => Some('ं'),
        '\u{929}' => Some('न'),
        '\u{931}' => Some('र'),
        '\u{934}' => Some('ळ'),
        _ => Some(letter),
    };
    let key: String = normalize(word).chars().filter_map(folded).collect();
    if key.is_empty() { Cow::Borrowed(word) } else { Cow::Owned(key) }
}

/// The letters of a word that stay the same however its text is cut into words and groups.
pub(crate) fn letters(word: &str) -> String {
    match_key(word).replace(|letter: char| letter == GROUP_JOINER || letter.is_whitespace(), "")
}
