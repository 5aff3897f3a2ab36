//! A sentence in the tokens of treebanks, with its tags and its names.

use std::ops::Range;

use sentval_corpus::{column, spans};
use sentval_store::Store;
use sentval_tag::{Labels, Pipeline, Tagger, WordClasses};
use sentval_text::{Token, TokenKind, treebank_tokens};

use crate::Result;
use crate::lexicon::{class, flag};
use crate::reading::{Case, Reading, Word};

/// The column that a name finder fills.
pub const NAME_COLUMN: &str = "name";

/// The tagger and the name finder of a model; it may have either, or neither.
#[derive(Default)]
pub struct Taggers {
    pipeline: Option<Pipeline>,
    /// The kinds of name that the finder tells apart.
    pub kinds: Vec<String>,
}

pub struct Analysis<'a> {
    pub reading: &'a Reading<'a>,
    pub tokens: Vec<Token>,
    pub words: Vec<&'a str>,
    /// For each token, the word of the reading that it is part of.
    pub origins: Vec<usize>,
    /// Empty unless they were asked for.
    pub tags: Labels<'a>,
    pub names: Vec<Name<'a>>,
}

pub struct Name<'a> {
    pub tokens: Range<usize>,
    /// `None` if the finder passed it over, and only its capital shows it to be a name.
    pub kind: Option<&'a str>,
    /// Whether it has a word that the corpus has hardly seen in a name, so that its kind is a guess.
    pub is_strange: bool,
}

impl Taggers {
    pub fn read(store: &Store) -> Result<Self> {
        let pipeline = match Pipeline::load(store) {
            Err(sentval_tag::Error::NoTagger(_)) => None,
            loaded => Some(loaded?),
        };
        let taggers = Self { pipeline, kinds: Vec::new() };
        Ok(Self { kinds: taggers.name_finder().map_or_else(Vec::new, Tagger::kinds), ..taggers })
    }

    fn filling(&self, name: &str) -> Option<&Tagger> {
        let taggers = self.pipeline.as_ref()?.taggers();
        taggers.iter().find(|tagger| tagger.column() == name && tagger.inputs().count() == 1)
    }

    pub fn tagger(&self) -> Option<&Tagger> {
        self.filling(column::XPOS).or_else(|| self.filling(column::UPOS))
    }

    pub fn name_finder(&self) -> Option<&Tagger> {
        self.filling(NAME_COLUMN)
    }

    pub fn classes(&self) -> Option<&WordClasses> {
        self.pipeline.as_ref()?.classes()
    }
}

impl<'a> Analysis<'a> {
    pub fn new(reading: &'a Reading<'a>) -> Self {
        let sentence = reading.sentence;
        let tokens = treebank_tokens(&sentence.text, &sentence.tokens);
        let words = tokens.iter().map(|token| token.text(&sentence.text)).collect();
        let mut origin = 0;
        let mut origin_of = |token: &Token| {
            origin += usize::from(sentence.tokens[origin].end <= token.start);
            origin
        };
        let origins = tokens.iter().map(&mut origin_of).collect();
        Self { reading, tokens, words, origins, tags: Vec::new(), names: Vec::new() }
    }

    pub fn with_tags(self, taggers: &'a Taggers) -> Self {
        Self { tags: taggers.tagger().map_or_else(Vec::new, |tagger| tagger.tag(&[&self.words])), ..self }
    }

    /// Adds the names that the finder knows by their words or their context, and any other strange word with a capital.
    pub fn with_names(mut self, taggers: &'a Taggers) -> Self {
        let Some(finder) = taggers.name_finder() else { return self };
        let labels = finder.tag(&[&self.words]);
        let mut found = spans(&labels).into_iter().peekable();
        let is_titled = self.is_titled();
        let mut at = 0;
        while at < self.tokens.len() {
            let span = found.next_if(|span| span.tokens.start == at);
            let tokens = span.as_ref().map_or(at..at + 1, |span| span.tokens.clone());
            let kind = span.and_then(|span| taggers.kinds.iter().find(|kind| *kind == span.kind)).map(String::as_str);
            let is_strange =
                tokens.clone().any(|at| self.is_strange(at)) || kind.is_none() && !is_titled && self.is_borrowed(at);
            at = tokens.end;
            match self.names.last_mut() {
                _ if kind.is_none() && !is_strange => {}
                Some(last) if last.tokens.end == tokens.start && (last.is_strange || is_strange) => {
                    *last = Name { tokens: last.tokens.start..at, kind: kind.or(last.kind), is_strange: true };
                }
                _ => self.names.push(Name { tokens, kind, is_strange }),
            }
        }
        self
    }

    fn is_strange(&self, at: usize) -> bool {
        let word = self.word(at);
        let starts_word = self.tokens[at].start == self.reading.sentence.tokens[self.origins[at]].start;
        let is_rare = matches!(word.entry.term, class::NAME | class::OWNER) && !word.entry.has(flag::WORD);
        starts_word && word.kind == TokenKind::Word && word.case != Case::Lower && is_rare
    }

    /// Whether a token is an ordinary word with a capital that nothing but a name explains, as in "we met at Slice Pizza".
    fn is_borrowed(&self, at: usize) -> bool {
        let word = self.word(at);
        let follows_text = at > 0 && (!self.word(at - 1).is_punctuation() || self.words[at - 1] == ",");
        let is_ordinary = word.kind == TokenKind::Word && !word.entry.is_proper() && !word.is_common();
        word.case == Case::Capital && !word.opens && follows_text && is_ordinary && self.is_whole(at)
    }

    /// Whether capitals are the rule, as in a title, and so say nothing.
    fn is_titled(&self) -> bool {
        let is_small = |word: &Word| word.kind == TokenKind::Word && word.case == Case::Lower && !word.is_common();
        !self.reading.words.iter().any(is_small) && !self.reading.words.last().is_some_and(Word::ends_sentence)
    }

    /// The word of the reading that a token is part of.
    pub fn word(&self, at: usize) -> &'a Word {
        &self.reading.words[self.origins[at]]
    }

    /// Whether a token is a whole word of the reading.
    pub fn is_whole(&self, at: usize) -> bool {
        self.tokens[at] == self.reading.sentence.tokens[self.origins[at]]
    }

    /// The bytes of a range of tokens that is not empty.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end
    }

    pub fn text(&self, tokens: Range<usize>) -> &'a str {
        &self.reading.sentence.text[self.bytes(tokens)]
    }

    /// Each name as one unit, and each other token as one.
    pub fn units(&self) -> impl Iterator<Item = (Range<usize>, Option<&Name<'a>>)> {
        let (mut at, mut names) = (0, self.names.iter().peekable());
        std::iter::from_fn(move || {
            let name = names.next_if(|name| name.tokens.start == at);
            let tokens = name.map_or(at..at + 1, |name| name.tokens.clone());
            at = tokens.end;
            (at <= self.tokens.len()).then_some((tokens, name))
        })
    }
}
