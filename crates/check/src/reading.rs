//! A sentence as the checker sees it: each token looked up once.

use std::ops::Range;

use compact_str::CompactString;
use sentval_text::{Role, Sentence, Token, TokenKind, normalize, tokenize};

use crate::lexicon::{Entry, Lexicon, WordId, class, flag};

/// Words with ids below this are the function words and punctuation, more or less.
pub const COMMONEST: WordId = 200;
/// A capital inside a sentence makes a name of any word whose [`Entry::frequency`] is lower.
const NAME_FREQUENCY: u8 = 56;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// No capitals, or no letters at all.
    Lower,
    Capital,
    Upper,
}

#[derive(Clone)]
pub struct Word {
    /// The token in normal form and lower case.
    pub key: CompactString,
    pub id: Option<WordId>,
    /// Its entry, that of the owner if it is an unlisted possessive, or an empty one; `term` suits this use of it.
    pub entry: Entry,
    pub kind: TokenKind,
    pub case: Case,
    /// Whether white space comes before it; true of the first token.
    pub spaced: bool,
    /// Whether it stands where a sentence's capital goes.
    pub opens: bool,
}

impl Word {
    pub fn is_punctuation(&self) -> bool {
        self.kind == TokenKind::Punctuation
    }

    /// About the log10 probability of this word among those that its term stands for.
    pub fn log10_within_term(&self) -> f32 {
        let is_class = self.entry.term == class::UNKNOWN || (class::RARE..class::COUNT).contains(&{ self.entry.term });
        if is_class { (f32::from(self.entry.frequency) / 26.6 - 4.5).min(-2.0) } else { 0.0 }
    }

    /// The same, but a name too is one among all names. The checker does not ask how likely a name is.
    pub fn log10_as_word(&self) -> f32 {
        match self.entry.term {
            class::NAME | class::OWNER => (f32::from(self.entry.frequency) / 26.6 - 6.5).min(-2.0),
            _ => self.log10_within_term(),
        }
    }

    pub fn is_common(&self) -> bool {
        self.id.is_some_and(|id| id < COMMONEST)
    }

    /// Whether it is a word that the lexicon does not vouch for.
    pub fn is_unknown(&self) -> bool {
        self.kind == TokenKind::Word && !self.entry.has(flag::WORD | flag::NAME)
    }

    /// Whether it is unknown, or known only as a name and yet written without a capital.
    pub fn is_doubtful(&self) -> bool {
        self.is_unknown() || self.kind == TokenKind::Word && self.case == Case::Lower && !self.entry.has(flag::WORD)
    }

    /// Whether it is written as a name or an acronym, and is not plainly an ordinary word.
    pub fn is_name(&self) -> bool {
        let capitalised = self.case == Case::Upper || self.case == Case::Capital && !self.opens;
        capitalised && !self.entry.has(flag::WORD)
    }

    pub fn ends_sentence(&self) -> bool {
        ends_sentence(&self.key)
    }
}

/// Whether a mark is written straight after the word before it.
pub fn leans_left(mark: &str) -> bool {
    mark.starts_with([',', '.', ';', ':', '!', '?', ')'])
}

pub fn ends_sentence(mark: &str) -> bool {
    matches!(mark, "." | "!" | "?" | "।")
}

/// The form in which the lexicon keeps a token.
pub fn key_of(token: &str) -> CompactString {
    if token.is_ascii() {
        let mut key = CompactString::new(token);
        key.make_ascii_lowercase();
        key
    } else {
        CompactString::from_str_to_lowercase(&normalize(token))
    }
}

pub fn case_of(token: &str) -> Case {
    let mut letters = token.chars();
    if !letters.next().is_some_and(char::is_uppercase) {
        Case::Lower
    } else if letters.any(char::is_uppercase) {
        Case::Upper
    } else {
        Case::Capital
    }
}

impl Lexicon {
    /// The words of a piece of text.
    pub fn words_of(&self, text: &str) -> Vec<Word> {
        self.words(text, &tokenize(text), false)
    }

    fn words(&self, text: &str, tokens: &[Token], shouts: bool) -> Vec<Word> {
        let (mut previous_end, mut opens) = (usize::MAX, true);
        let read = |token: &Token| {
            let word = self.word(token.text(text), token.kind, token.start != previous_end, opens, shouts);
            previous_end = token.end;
            opens = word.ends_sentence() || opens && word.is_punctuation() && word.key != ",";
            word
        };
        tokens.iter().map(read).collect()
    }

    fn word(&self, text: &str, kind: TokenKind, spaced: bool, opens: bool, shouts: bool) -> Word {
        let (key, mut case) = (key_of(text), case_of(text));
        let id = if kind == TokenKind::Opaque { None } else { self.find(&key) };
        let mut entry = id.map(|id| self.entry(id)).unwrap_or_default();
        if shouts && case != Case::Lower && !entry.has(flag::ACRONYM) {
            case = if opens || entry.is_proper() { Case::Capital } else { Case::Lower };
        }
        let is_rare = entry.term < class::COUNT;
        let owner = || self.orthography.possessive.as_ref().and_then(|ending| key.strip_suffix(ending));
        entry.term = match kind {
            TokenKind::Word | TokenKind::Opaque if is_rare && owner().is_some() => {
                let owner = owner().and_then(|owner| self.find(owner)).map(|id| self.entry(id));
                entry = Entry { forms: 0, ..owner.unwrap_or_default() };
                class::OWNER
            }
            TokenKind::Opaque if case != Case::Lower && text.chars().all(char::is_alphanumeric) => class::NAME,
            TokenKind::Opaque => class::CODE,
            TokenKind::Word if case != Case::Lower && (id.is_none() || !opens && entry.frequency < NAME_FREQUENCY) => {
                class::NAME
            }
            TokenKind::Word => entry.term,
            _ if !is_rare => entry.term,
            TokenKind::Number if key.contains(char::is_alphabetic) => class::MEASURE,
            TokenKind::Number if key.len() == 4 && matches!(key.parse(), Ok(1000..2100)) => class::YEAR,
            TokenKind::Number => class::NUMBER,
            TokenKind::Punctuation | TokenKind::Symbol => class::SYMBOL,
        };
        if case == Case::Upper || kind == TokenKind::Number || key.len() == 1 {
            entry.flags = entry.flags & !(flag::VOWEL | flag::CONSONANT) | self.sounds_spelled_out(&key, entry);
        }
        Word { key, id, entry, kind, case, spaced, opens }
    }

    /// How a token may start when it can be read letter by letter or as a number.
    fn sounds_spelled_out(&self, key: &str, entry: Entry) -> u8 {
        let (rules, either) = (&self.orthography, flag::VOWEL | flag::CONSONANT);
        let sayable = key.len() > 3 && key.contains(|letter| rules.vowels.contains(letter));
        let as_word = if sayable && !entry.has(either) { either } else { entry.flags & either };
        match key.chars().next() {
            _ if rules.unsure_names.iter().any(|start| key.starts_with(start)) => either,
            Some(first) if rules.vowel_names.contains(first) => as_word | flag::VOWEL,
            Some(first) if first.is_alphanumeric() => as_word | flag::CONSONANT,
            _ => 0,
        }
    }

    /// The form of the article that goes before `next`, if its sound leaves no doubt.
    pub fn article_before(&self, next: &Word) -> Option<&str> {
        let (before_consonant, before_vowel) = self.orthography.article.as_ref()?;
        match next.entry.flags & (flag::VOWEL | flag::CONSONANT) {
            flag::VOWEL => Some(before_vowel),
            flag::CONSONANT => Some(before_consonant),
            _ => None,
        }
    }

    pub fn is_article(&self, key: &str) -> bool {
        self.orthography.article.as_ref().is_some_and(|(first, second)| key == first || key == second)
    }
}

/// A sentence and its words.
pub struct Reading<'a> {
    pub sentence: &'a Sentence,
    pub words: Vec<Word>,
    /// Whether it is all in capitals. Its words are then given the case that they would usually have.
    pub shouts: bool,
}

impl<'a> Reading<'a> {
    pub fn new(lexicon: &Lexicon, sentence: &'a Sentence) -> Self {
        let mut words = lexicon.words(&sentence.text, &sentence.tokens, false);
        let is_shouted = |word: &&Word| word.case == Case::Upper && word.entry.has(flag::WORD);
        let shouts = !sentence.text.contains(char::is_lowercase) && words.iter().filter(is_shouted).count() > 3;
        if shouts {
            words = lexicon.words(&sentence.text, &sentence.tokens, true);
        }
        Self { sentence, words, shouts }
    }

    /// A token as it is written.
    pub fn written(&self, index: usize) -> &'a str {
        self.sentence.tokens[index].text(&self.sentence.text)
    }

    /// The bytes of a range of tokens that is not empty.
    pub fn bytes(&self, span: Range<usize>) -> Range<usize> {
        self.sentence.tokens[span.start].start..self.sentence.tokens[span.end - 1].end
    }

    pub fn before(&self, index: usize) -> Option<&Word> {
        self.words.get(index.checked_sub(1)?)
    }

    /// Whether it is a heading, an item or the like, which need not start with a capital.
    pub fn is_fragment(&self) -> bool {
        self.sentence.role == Role::Fragment
    }
}

/// The keys of some words, spaced as they are.
pub fn phrase(words: &[Word]) -> CompactString {
    let spaced = |(index, word): (usize, _)| {
        let Word { key, spaced, .. }: &Word = word;
        [if *spaced && index > 0 { " " } else { "" }, key.as_str()]
    };
    words.iter().enumerate().flat_map(spaced).collect()
}
