//! Devanagari and its two romanisations.

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{Cell, GROUP_JOINER, Sentence, column};

const VIRAMA: &str = "्";
/// Starts a romanised word that was in Latin letters to begin with.
const FOREIGN: char = '@';
/// Parts two letters that would be read as one: `a{}i` is not `ai`.
const SEPARATOR: &str = "{}";
/// ITRANS drops a word's last `a`, so a last virama is written.
const HALANT: &str = ".h";

/// How Hindi is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Script {
    /// किताब
    Devanagari,
    /// `kiwAba`
    Wx,
    /// `kitAba`
    Itrans,
}

impl FromStr for Script {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_ascii_lowercase().as_str() {
            "devanagari" => Ok(Self::Devanagari),
            "wx" => Ok(Self::Wx),
            "itrans" => Ok(Self::Itrans),
            _ => Err("use devanagari, wx or itrans"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// With its sign.
    Vowel(&'static str),
    Consonant,
    Other,
}

struct Letter {
    kind: Kind,
    devanagari: &'static str,
    /// WX, then ITRANS.
    spellings: Vec<&'static str>,
}

static LETTERS: LazyLock<Vec<Letter>> = LazyLock::new(|| {
    let (mut letters, mut section) = (Vec::new(), "");
    for line in include_str!("../data/scripts.txt").lines().filter(|line| !line.starts_with('#')) {
        let (kind, devanagari, spellings) = match (section, &line.split_whitespace().collect::<Vec<_>>()[..]) {
            ("[vowels]", [letter, sign, rest @ ..]) => (Kind::Vowel(sign.trim_matches('-')), *letter, rest.to_vec()),
            (_, [letter, rest @ ..]) if !rest.is_empty() => {
                (if section == "[consonants]" { Kind::Consonant } else { Kind::Other }, *letter, rest.to_vec())
            }
            _ => {
                section = line;
                continue;
            }
        };
        letters.push(Letter { kind, devanagari, spellings });
    }
    letters
});

fn is_devanagari(letter: char) -> bool {
    matches!(letter, '\u{900}'..='\u{963}')
}

impl Script {
    /// The script of some Hindi words; `None` if they do not look like Hindi. Between WX and ITRANS it takes the one
    /// whose own spellings they use more, and ITRANS if they could be either.
    pub fn detect<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let (mut devanagari, mut latin, mut hindi, mut leaning) = (0, 0, 0, 0i64);
        for word in words.into_iter().flat_map(crate::group_members) {
            devanagari += usize::from(word.contains(is_devanagari));
            if word.contains(|letter: char| letter.is_ascii_alphabetic()) && !word.starts_with(FOREIGN) {
                let uses =
                    |spellings: &str| spellings.split(' ').filter(|spelling| word.contains(spelling)).count() as i64;
                leaning += uses("w W x X B P E O F Z R C K J")
                    - 2 * uses("kh gh ch jh th Th dh Dh ph bh sh Sh ai au aa .N .D RRi ~n");
                latin += 1;
                hindi += usize::from(
                    word.ends_with('a')
                        || word[word.ceil_char_boundary(1)..].contains(|letter: char| letter.is_ascii_uppercase()),
                );
            }
        }
        match () {
            () if devanagari > latin => Some(Self::Devanagari),
            () if 3 * hindi <= latin => None,
            () => Some(if leaning > 0 { Self::Wx } else { Self::Itrans }),
        }
    }

    /// A word or a word group of this script in another. Signs that are no letters stay, and joiners are dropped.
    pub fn transliterate(self, word: &str, into: Self) -> Cow<'_, str> {
        if self == into {
            return word.into();
        }
        let member = |word| into.write(&self.read(word));
        word.split(GROUP_JOINER).map(member).collect::<Vec<_>>().join(&GROUP_JOINER.to_string()).into()
    }

    fn spellings(self, letter: &Letter) -> &[&'static str] {
        if self == Self::Wx { &letter.spellings[..1] } else { &letter.spellings[1..] }
    }

    /// The letter with the longest spelling that starts a romanised text, and that spelling's length.
    fn letter_at(self, text: &str) -> Option<(&'static Letter, usize)> {
        let spellings =
            LETTERS.iter().flat_map(|letter| self.spellings(letter).iter().map(move |spelling| (letter, spelling)));
        let fitting = spellings.filter(|(_, spelling)| text.starts_with(**spelling));
        fitting.map(|(letter, spelling)| (letter, spelling.len())).max_by_key(|(_, length)| *length)
    }

    /// A word of this script in Devanagari.
    fn read(self, word: &str) -> Cow<'_, str> {
        if self == Self::Devanagari {
            return sentval_text::normalize(word);
        } else if let Some(foreign) = word.strip_prefix(FOREIGN).filter(|rest| !rest.is_empty()) {
            return foreign.into();
        }
        let (mut out, mut rest, mut lacks_vowel) = (String::new(), word, false);
        while let Some(sign) = rest.chars().next() {
            // An apostrophe is the avagraha only within a word.
            let found = self.letter_at(rest).filter(|_| sign != '\'' || !out.is_empty());
            let is_halant = self == Self::Itrans && lacks_vowel && rest.starts_with(HALANT);
            let kind = found.map(|(letter, _)| letter.kind);
            if let Some(after) = rest.strip_prefix(SEPARATOR).filter(|after| !after.is_empty() && !out.is_empty()) {
                rest = after;
                continue;
            }
            let has_virama = kind == Some(Kind::Consonant) || is_halant || self == Self::Wx;
            let (text, length) = match found {
                _ if is_halant => ("", HALANT.len()),
                Some((Letter { kind: Kind::Vowel(sign), .. }, length)) if lacks_vowel => (*sign, length),
                Some((letter, length)) => (letter.devanagari, length),
                None => (&rest[..sign.len_utf8()], sign.len_utf8()),
            };
            let needs_virama = lacks_vowel && has_virama && !matches!(kind, Some(Kind::Vowel(_)));
            out.extend([if needs_virama { VIRAMA } else { "" }, text]);
            (rest, lacks_vowel) = (&rest[length..], kind == Some(Kind::Consonant));
        }
        out.push_str(if lacks_vowel && self == Self::Wx { VIRAMA } else { "" });
        out.into()
    }

    /// A Devanagari word in this script.
    fn write(self, word: &str) -> String {
        if self == Self::Devanagari {
            return word.into();
        } else if word.contains(|letter: char| letter.is_ascii_alphabetic()) {
            return format!("{FOREIGN}{word}");
        }
        let (mut pieces, mut rest) = (Vec::new(), word);
        let starting = |text: &str| {
            LETTERS
                .iter()
                .filter(|letter| text.starts_with(letter.devanagari))
                .max_by_key(|letter| letter.devanagari.len())
        };
        while let Some(sign) = rest.chars().next() {
            let letter = starting(rest);
            let (own, after) = rest.split_at(letter.map_or(sign.len_utf8(), |letter| letter.devanagari.len()));
            pieces.push(letter.map_or(own, |letter| self.spellings(letter)[0]));
            rest = after;
            if letter.is_none_or(|letter| letter.kind != Kind::Consonant) {
                continue;
            } else if let Some(after) = rest.strip_prefix(VIRAMA) {
                let is_cluster = starting(after).is_some_and(|next| next.kind == Kind::Consonant);
                pieces.extend((self == Self::Itrans && !is_cluster).then_some(HALANT));
                rest = after;
            } else {
                let signs = LETTERS
                    .iter()
                    .filter_map(|vowel| if let Kind::Vowel(sign) = vowel.kind { Some((vowel, sign)) } else { None });
                let fitting = signs.filter(|(_, sign)| rest.starts_with(sign)).max_by_key(|(_, sign)| sign.len());
                let (vowel, sign) = fitting.expect("the inherent vowel always fits");
                pieces.push(self.spellings(vowel)[0]);
                rest = &rest[sign.len()..];
            }
        }
        let mut out = String::new();
        for (place, piece) in pieces.iter().enumerate() {
            let ahead = pieces[place..pieces.len().min(place + 3)].concat();
            let merges = self.letter_at(&ahead).is_some_and(|(_, length)| length > piece.len())
                || *piece == "." && ahead.starts_with(HALANT);
            out.extend([*piece, if merges { SEPARATOR } else { "" }]);
        }
        out
    }
}

impl Sentence {
    /// Rewrites the words and the lemmas.
    pub fn transliterate(&mut self, from: Script, into: Script) {
        if from == into {
            return;
        }
        let rewritten =
            |words: &[Cell]| words.iter().map(|word| from.transliterate(word, into).into()).collect::<Vec<Cell>>();
        self.set_words(rewritten(self.words()));
        if let Some(lemmas) = self.column(column::LEMMA) {
            self.set(column::LEMMA, rewritten(lemmas));
        }
        self.comments.retain(|line| !line.starts_with("# text = "));
        self.source = None;
    }
}
