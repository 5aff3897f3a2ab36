//! Which full stops belong to a word.

use std::sync::LazyLock;

use foldhash::HashMap;

/// How a listed word behaves beside a full stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Listed {
    /// An abbreviation that never ends a sentence: "Dr.".
    NeverLast,
    /// An abbreviation that can, though a name often follows it: "U.S.".
    MayBeLast,
    /// One that does whenever a capital follows: "etc.".
    OftenLast,
    /// An abbreviation only when a number follows: "No. 5".
    BeforeNumber,
}

static WORDS: LazyLock<HashMap<&str, Listed>> = LazyLock::new(|| {
    let (mut words, mut class) = (HashMap::default(), Listed::NeverLast);
    for line in include_str!("../data/abbreviations.txt").lines().filter(|line| !line.starts_with('#')) {
        match line {
            "[never-last]" => class = Listed::NeverLast,
            "[may-be-last]" => class = Listed::MayBeLast,
            "[often-last]" => class = Listed::OftenLast,
            "[before-number]" => class = Listed::BeforeNumber,
            _ => words.extend(line.split_whitespace().map(|word| (word, class))),
        }
    }
    words
});

/// How `word` behaves as an abbreviation, if it is one. It comes without its last full stop.
pub(crate) fn abbreviation(word: &str) -> Option<Listed> {
    let mut letters = word.chars();
    let first = letters.next()?;
    if first.is_uppercase() && letters.as_str().is_empty() {
        return (first != 'I').then_some(Listed::MayBeLast);
    }
    if word.len() > 16 {
        return None;
    }
    let capitalised = first.is_uppercase() && !letters.any(char::is_uppercase);
    let listed = WORDS.get(word).or_else(|| capitalised.then(|| WORDS.get(&*word.to_lowercase()))?);
    let dotted = || is_dotted(word).then_some(Listed::MayBeLast);
    listed.copied().or_else(dotted)
}

/// "U.S", "p.m", "Ph.D" and "ई.पू", but not "main.c" or "is.It".
fn is_dotted(word: &str) -> bool {
    let short = |part: &str| {
        let letters = part.chars().count();
        part.chars().all(char::is_alphabetic) && (letters == 1 || letters == 2 && part.starts_with(char::is_uppercase))
            || !part.is_ascii() && WORDS.contains_key(part)
    };
    word.contains('.') && word.split('.').all(short)
}

/// Whether `word` has a capital only where a sentence begins.
pub(crate) fn opens_sentence(word: &str) -> bool {
    let word = crate::normalize(word);
    include_str!("../data/sentence-openers.txt").split_ascii_whitespace().any(|opener| opener == word)
}
