//! Tokens: words, numbers, punctuation, and the things in a text that are not language.

use std::ops::Range;

use foldhash::HashMap;
use unicode_normalization::char::is_combining_mark;

use crate::abbreviations::{Listed, abbreviation};
use crate::normal::{is_apostrophe, is_hyphen, is_invisible, is_quote};

/// Stands in prose for something that is not text, such as a formula or an image.
pub const OBJECT: char = '\u{FFFC}';

/// What sort of thing a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Letters, with their apostrophes, and the full stops of an abbreviation. A hyphen is a token of its own.
    Word,
    /// Anything that starts with a digit: `3.14`, `1,000`, `21st`, `10:30`.
    Number,
    /// Stops, commas, quotes, brackets and dashes.
    Punctuation,
    /// Any other sign, or an emoji.
    Symbol,
    /// Inline code, a URL, an e-mail address, a path or an identifier.
    Opaque,
}

/// A token, as byte offsets into the text that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Its first byte.
    pub start: usize,
    /// The byte after its last.
    pub end: usize,
    /// What it is.
    pub kind: TokenKind,
}

impl Token {
    /// Its bytes in the text.
    pub fn span(&self) -> Range<usize> {
        self.start..self.end
    }

    /// Its part of `text`, which must be the text that it came from.
    pub fn text<'a>(&self, text: &'a str) -> &'a str {
        &text[self.span()]
    }
}

/// The tokens of `text`, in linear time. Only white space and invisible characters lie between them.
pub fn tokenize(text: &str) -> Vec<Token> {
    let mut scanner = Scanner { text, tokens: Vec::with_capacity(text.len() / 4), last_ticks: None };
    let mut at = 0;
    while let Some(skip) = text[at..].find(|c: char| !c.is_whitespace() && !is_invisible(c)) {
        at += skip;
        let rest = &text[at..];
        at = if let Some(letters) = plain_word_length(rest.as_bytes()) {
            scanner.push(at..at + letters, TokenKind::Word) + usize::from(rest.as_bytes()[letters] == b' ')
        } else if rest.starts_with('`') {
            scanner.code(at)
        } else if rest.starts_with(OBJECT) {
            scanner.push(at..at + OBJECT.len_utf8(), TokenKind::Opaque)
        } else {
            let end = at + chunk_length(rest);
            scanner.chunk(at..end);
            end
        };
    }
    scanner.tokens
}

/// The letters of a word of the commonest kind, which needs none of the rules below, if one starts `text`.
fn plain_word_length(text: &[u8]) -> Option<usize> {
    let letters = 1 + text[1..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
    (text[0].is_ascii_alphabetic() && matches!(text[letters..], [b' ', ..] | [b',', b' ', ..])).then_some(letters)
}

/// The length of the text up to white space, code or a long dash; such a dash is a chunk too.
fn chunk_length(text: &str) -> usize {
    let (mut previous, mut is_address) = (' ', false);
    for (at, character) in text.char_indices() {
        let rest = &text[at..];
        is_address |= matches!(character, '/' | '@');
        let typed_dash = previous.is_alphabetic() && rest.starts_with("--") && !is_address;
        let typed_for_apostrophe = previous.is_alphabetic() && rest[character.len_utf8()..].starts_with(is_letter);
        match character {
            '—' | '–' | '…' if at == 0 => return character.len_utf8(),
            '—' | '–' | '…' | OBJECT => return at,
            '`' if !typed_for_apostrophe => return at,
            _ if character.is_whitespace() || typed_dash => return at,
            _ => previous = character,
        }
    }
    text.len()
}

struct Scanner<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// Where the last run of backticks of each length starts. It is made once a run has no partner, so that no other
    /// is sought in vain.
    last_ticks: Option<HashMap<usize, usize>>,
}

impl Scanner<'_> {
    fn push(&mut self, span: Range<usize>, kind: TokenKind) -> usize {
        self.tokens.push(Token { start: span.start, end: span.end, kind });
        span.end
    }

    /// Inline code runs to the next run of as many backticks.
    fn code(&mut self, start: usize) -> usize {
        let text = self.text;
        let mut runs = tick_runs(text, start);
        let ticks = runs.next().expect("a run starts here").len();
        let may_close = self.last_ticks.as_ref().is_none_or(|last| last.get(&ticks).is_some_and(|&at| at > start));
        if may_close && let Some(partner) = runs.find(|run| run.len() == ticks) {
            return self.push(start..partner.end, TokenKind::Opaque);
        }
        self.last_ticks.get_or_insert_with(|| tick_runs(text, start).map(|run| (run.len(), run.start)).collect());
        self.push(start..start + ticks, TokenKind::Symbol)
    }

    /// Takes the punctuation off both ends of a chunk, and reads what is left.
    fn chunk(&mut self, span: Range<usize>) {
        let chunk = &self.text[span.clone()];
        let joined_to_word = self.tokens.last().is_some_and(|last| last.end == span.start);
        let start = span.start + leading_marks(chunk, joined_to_word);
        let mut end = start + without_trailing_marks(&self.text[start..span.end]).len();
        self.marks(span.start..start);
        if self.owns_full_stop(start..end) {
            end = self.push(start..end + 1, TokenKind::Word);
        } else if let Some(kind) = whole_kind(&self.text[start..end]) {
            self.push(start..end, kind);
        } else {
            self.pieces(start..end);
        }
        self.marks(end..span.end);
    }

    fn owns_full_stop(&self, word: Range<usize>) -> bool {
        let Some(after) = self.text[word.end..].strip_prefix('.') else { return false };
        !after.starts_with("..")
            && match abbreviation(&self.text[word]) {
                Some(Listed::BeforeNumber) => after.trim_start().starts_with(char::is_numeric),
                class => class.is_some(),
            }
    }

    /// Words and numbers with punctuation between them: "well-known", "yes,please".
    fn pieces(&mut self, span: Range<usize>) {
        let mut at = span.start;
        while at < span.end {
            let rest = &self.text[at..span.end];
            let length = word_length(rest);
            if length == 0 {
                let end = at + rest.find(char::is_alphanumeric).unwrap_or(rest.len());
                self.marks(at..end);
                at = end;
            } else {
                at = self.push(at..at + length, word_kind(&rest[..length]));
            }
        }
    }

    /// One token for each mark, or for a run such as "..." or "?!".
    fn marks(&mut self, span: Range<usize>) {
        let mut previous = ' ';
        for (offset, mark) in self.text[span.clone()].char_indices().filter(|&(_, mark)| !is_invisible(mark)) {
            let (start, end) = (span.start + offset, span.start + offset + mark.len_utf8());
            let punctuation = is_punctuation(mark);
            let continues = mark == previous && matches!(mark, '.' | '-' | '*' | '=' | '_' | '#')
                || matches!((previous, mark), ('!' | '?', '!' | '?'))
                || !punctuation && !mark.is_ascii() && !previous.is_ascii() && !is_punctuation(previous);
            match self.tokens.last_mut() {
                Some(last) if continues => last.end = end,
                _ => _ = self.push(start..end, if punctuation { TokenKind::Punctuation } else { TokenKind::Symbol }),
            }
            previous = mark;
        }
    }
}

/// The runs of backticks from the byte `at` on.
fn tick_runs(text: &str, mut at: usize) -> impl Iterator<Item = Range<usize>> + use<'_> {
    std::iter::from_fn(move || {
        let start = at + text[at..].find('`')?;
        at = text.len() - text[start..].trim_start_matches('`').len();
        Some(start..at)
    })
}

/// The bytes of punctuation that open a chunk, short of what starts `--flag`, `.gitignore`, `$HOME` or `/etc`.
fn leading_marks(chunk: &str, joined_to_word: bool) -> usize {
    let Some(first) = chunk.find(char::is_alphanumeric) else { return chunk.len() };
    let (marks, word) = chunk.split_at(first);
    let before_digit = word.starts_with(char::is_numeric);
    let starts_name = |mark: char| match mark {
        '_' | '/' | '\\' | '@' => true,
        '#' | '$' | '%' | '&' | '~' => !before_digit,
        '-' => !before_digit && !joined_to_word,
        '.' => !marks.ends_with("...") && !is_capitalised(without_trailing_marks(word)),
        _ => false,
    };
    marks.trim_end_matches(starts_name).len()
}

/// The chunk without its closing punctuation, short of what ends `run()`, `C++` or `src/`.
fn without_trailing_marks(chunk: &str) -> &str {
    let mut end = chunk.trim_end_matches(|c| !is_letter(c) && !c.is_numeric()).len();
    if end == 0 {
        return "";
    }
    let mut open = chunk[..end].matches(['(', '[', '{']).count();
    open = open.saturating_sub(chunk[..end].matches([')', ']', '}']).count());
    for mark in chunk[end..].chars() {
        match mark {
            '(' | '[' | '{' if chunk[end + 1..].starts_with([')', ']', '}']) => open += 1,
            ')' | ']' | '}' if open > 0 => open -= 1,
            '_' | '/' | '\\' | '+' | '#' | '=' => {}
            _ => break,
        }
        end += 1;
    }
    &chunk[..end]
}

/// The kind of a chunk that must not be split, if it is one.
fn whole_kind(core: &str) -> Option<TokenKind> {
    if core.is_empty() {
        return None;
    }
    let numeric = |c: char| c.is_numeric() || matches!(c, '.' | ',' | ':' | '/');
    if core.chars().all(numeric) {
        return Some(TokenKind::Number);
    }
    let coded = core.starts_with(['-', '.']) || core.contains(|c| r"_\/@#$%^&*+=<>{}[]()|~".contains(c));
    (coded || has_inner_dot(core)).then_some(TokenKind::Opaque)
}

/// Whether a dot or colon joins the parts of a name, as in `main.rs`, rather than lacks its space, as in "end.The".
fn has_inner_dot(core: &str) -> bool {
    let Some((before, after)) = core.split_once(['.', ':']) else { return false };
    let number = before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric);
    let plain = |word: &str| word.chars().all(|c| is_letter(c) || is_apostrophe(c));
    let run_on = plain(before) && plain(after) && (is_capitalised(after) || after == "I");
    !(number && core.starts_with(char::is_numeric) || run_on || after.starts_with(".."))
}

/// The bytes of the word or number that starts `text`.
fn word_length(text: &str) -> usize {
    let (mut end, mut previous) = (0, ' ');
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let next = characters.peek().map_or(' ', |&(_, next)| next);
        let joins = end > 0
            && (is_invisible(character)
                || is_combining_mark(character)
                || (is_apostrophe(character) || character == '`') && is_letter(next)
                || matches!(character, '.' | ',' | ':') && previous.is_numeric() && next.is_numeric());
        if !character.is_alphanumeric() && !joins {
            break;
        }
        (end, previous) = (at + character.len_utf8(), character);
    }
    end
}

fn word_kind(word: &str) -> TokenKind {
    let camel_case = word.chars().skip_while(|c| !c.is_lowercase()).any(char::is_uppercase);
    if word.starts_with(char::is_numeric) {
        TokenKind::Number
    } else if camel_case || word.contains(char::is_numeric) {
        TokenKind::Opaque
    } else {
        TokenKind::Word
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphabetic() || !character.is_ascii() && is_combining_mark(character)
}

fn is_capitalised(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_uppercase) && !letters.any(char::is_uppercase)
}

fn is_punctuation(mark: char) -> bool {
    is_quote(mark) || is_hyphen(mark) || ".,;:!?()[]{}—–…¿¡।॥。、，！？".contains(mark)
}
