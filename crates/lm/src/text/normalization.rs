//! The normalisations that published perplexity filters apply before they cut a document into pieces.

use std::borrow::Cow;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::Error;

/// What datatrove takes for a decimal separator.
const DECIMAL_MARKS: [char; 7] = ['.', ',', '،', '٫', '⎖', '⎗', '⎘'];

/// What is done to a document before it is tokenized. A model needs the one that its training text had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Normalization {
    /// Nothing.
    #[default]
    None,
    /// CCNet's: lower case, no accents, `0` for each digit, ASCII punctuation and no control characters. Line ends
    /// go too, and leave no space.
    CcNet,
    /// datatrove's: the same, but with one `0` for a whole number and its decimal part.
    Datatrove,
}

impl Normalization {
    /// The normalised text.
    pub fn apply(self, text: &str) -> Cow<'_, str> {
        // The order of the steps shows, as in a digit with an accent or a space before one.
        match self {
            Self::None => text.into(),
            Self::CcNet => simplified(&without_accents(&trimmed(text).to_lowercase())).into(),
            Self::Datatrove => simplified(trimmed(&without_accents(&without_numbers(&text.to_lowercase())))).into(),
        }
    }
}

impl FromStr for Normalization {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match &*name.to_lowercase() {
            "none" => Ok(Self::None),
            "ccnet" => Ok(Self::CcNet),
            "datatrove" => Ok(Self::Datatrove),
            _ => Err(Error::InvalidOption("the normalisations are `ccnet`, `datatrove` and `none`".into())),
        }
    }
}

/// As Python's `strip` does it, which counts four control characters as white space.
fn trimmed(text: &str) -> &str {
    text.trim_matches(|character: char| character.is_whitespace() || ('\x1C'..='\x1F').contains(&character))
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
        || character.is_numeric() && character.general_category() == GeneralCategory::DecimalNumber
}

/// Copies the runs of bytes that are `plain`, which must be ASCII. At any other, `change` writes something for the
/// start of the text and returns the rest.
fn rewritten(
    mut text: &str,
    plain: impl Fn(u8) -> bool,
    change: impl for<'a> Fn(&'a str, &mut String) -> &'a str,
) -> String {
    let mut out = String::with_capacity(text.len());
    while let Some(at) = text.bytes().position(|byte| !plain(byte)) {
        out.push_str(&text[..at]);
        text = change(&text[at..], &mut out);
    }
    out + text
}

fn without_accents(text: &str) -> String {
    rewritten(
        text,
        |byte| byte.is_ascii(),
        |text, out| {
            let (run, rest) = text.split_at(text.bytes().position(|byte| byte.is_ascii()).unwrap_or(text.len()));
            out.extend(run.nfd().filter(|character| character.general_category() != GeneralCategory::NonspacingMark));
            rest
        },
    )
}

fn without_numbers(text: &str) -> String {
    rewritten(
        text,
        |byte| byte.is_ascii() && !byte.is_ascii_digit(),
        |text, out| {
            let (first, rest) = split_first(text);
            if !is_digit(first) {
                out.push(first);
                return rest;
            }
            out.push('0');
            let rest = rest.trim_start_matches(is_digit);
            let decimals = rest.strip_prefix(DECIMAL_MARKS).filter(|decimals| decimals.starts_with(is_digit));
            decimals.map_or(rest, |decimals| decimals.trim_start_matches(is_digit))
        },
    )
}

/// With zeros for digits, ASCII for punctuation, and no control characters.
fn simplified(text: &str) -> String {
    rewritten(
        text,
        |byte| matches!(byte, b' '..=b'0' | b':'..=b'~'),
        |text, out| {
            let (first, rest) = split_first(text);
            match ascii_punctuation(first) {
                Some(mark) => out.push_str(mark),
                None if is_digit(first) => out.push('0'),
                None if first.is_control() => {}
                None => out.push(first),
            }
            rest
        },
    )
}

fn split_first(text: &str) -> (char, &str) {
    let mut characters = text.chars();
    (characters.next().expect("`rewritten` found a character here"), characters.as_str())
}

fn ascii_punctuation(character: char) -> Option<&'static str> {
    Some(match character {
        '«' | '»' | '“' | '”' | '„' | '《' | '》' | '「' | '」' => "\"",
        '´' | '’' => "'",
        '、' | '，' => ",",
        '∶' | '：' => ":",
        '。' => ".",
        '．' => ". ",
        '–' | '━' | '►' => "-",
        '—' => " - ",
        '…' => "...",
        '\u{3008}' => "<",
        '\u{3009}' => ">",
        '【' => "[",
        '】' => "]",
        '！' => "!",
        '％' => "%",
        '（' => "(",
        '）' => ")",
        '；' => ";",
        '？' => "?",
        '～' => "~",
        _ => return None,
    })
}
