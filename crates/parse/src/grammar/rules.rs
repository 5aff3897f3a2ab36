//! A grammar as it was written, in one form for every notation.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::term::{Name, Names, Term, Terms};
use super::unify::Overrun;
use super::{Diagnostic, Error, Place, Problem};

pub(super) type SymbolId = u32;
pub(super) type RuleId = u32;

/// How a grammar is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `s --> np(N), vp(N).`
    Prolog,
    /// `S -> NP VP`, as in NLTK's `.cfg` and `.pcfg` files.
    Nltk,
    /// `S -> NP[NUM=?n] VP[NUM=?n]`, as in NLTK's `.fcfg` files.
    Features,
}

/// A byte in one of the [`Rules::sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    pub source: u32,
    pub offset: u32,
}

/// A problem whose line has not been looked up yet.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fault(pub Spot, pub Problem);

/// How many bytes of a line are quoted on each side of a place, and how many of a rule.
const QUOTED_BYTES: usize = 200;
const BLOCK_BYTES: usize = 1024;

pub(super) struct Source {
    pub name: String,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// The characters before each block, so that a long line is not counted again for each of its warnings.
    block_starts: OnceLock<Vec<usize>>,
}

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl Source {
    pub fn new(name: &str, text: String) -> Self {
        Self { name: name.into(), text, line_starts: OnceLock::new(), block_starts: OnceLock::new() }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let (bytes, block) = (self.text.as_bytes(), offset / BLOCK_BYTES);
        let starts = self.block_starts.get_or_init(|| {
            let mut starts = vec![0];
            bytes.chunks(BLOCK_BYTES).for_each(|block| starts.push(starts[starts.len() - 1] + characters(block)));
            starts
        });
        starts[block] + characters(&bytes[block * BLOCK_BYTES..offset])
    }

    fn place(&self, offset: usize) -> Place {
        let after_line_ends = || self.text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = self.line_starts.get_or_init(|| std::iter::once(0).chain(after_line_ends()).collect());
        let line = starts.partition_point(|&start| start <= offset);
        let column = self.characters_before(offset) - self.characters_before(starts[line - 1]) + 1;
        let first = self.text.floor_char_boundary(offset.saturating_sub(QUOTED_BYTES)).max(starts[line - 1]);
        let text = self.text[first..self.text.floor_char_boundary(offset + QUOTED_BYTES)].lines().next();
        Place { file: self.name.clone(), line, column, text: text.unwrap_or("").into(), offset: offset - first }
    }
}

impl Fault {
    pub fn located(self, sources: &[Source]) -> Diagnostic {
        Diagnostic { place: sources[self.0.source as usize].place(self.0.offset as usize), problem: self.1 }
    }

    pub fn into_error(self, sources: &[Source]) -> Error {
        Error::Grammar(Box::new(self.located(sources)))
    }
}

/// A category, or a Prolog predicate that rules call in braces.
#[derive(Clone)]
pub(super) struct Symbol {
    pub name: Name,
    pub arity: usize,
    /// Whether it is a predicate: it reads no words, and trees leave it out.
    pub is_condition: bool,
    pub rules: Vec<RuleId>,
    pub first_mention: Spot,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Element {
    Word(Name),
    /// A variable in a list of words, which is bound to the word that stands there.
    Slot(Term),
    Call(SymbolId, Term),
}

impl Element {
    pub fn term(self) -> Term {
        match self {
            Self::Word(word) => Term::constant(word),
            Self::Slot(term) | Self::Call(_, term) => term,
        }
    }

    pub fn symbol(self) -> Option<SymbolId> {
        if let Self::Call(symbol, _) = self { Some(symbol) } else { None }
    }
}

#[derive(Clone)]
pub(super) struct Rule {
    pub symbol: SymbolId,
    /// The symbol with its arguments.
    pub head: Term,
    pub body: Vec<Element>,
    /// The name of each variable that has one.
    pub variables: Vec<Option<Name>>,
    pub probability: f64,
    pub spot: Spot,
}

impl Rule {
    pub fn calls(&self) -> impl Iterator<Item = SymbolId> {
        self.body.iter().filter_map(|element| element.symbol())
    }

    /// The word, if the rule is an entry of the lexicon.
    pub fn only_word(&self) -> Option<Name> {
        if let [Element::Word(word)] = self.body[..] { Some(word) } else { None }
    }
}

#[derive(Clone)]
pub(super) struct Rules {
    pub notation: Notation,
    pub sources: Arc<[Source]>,
    pub names: Names,
    pub terms: Terms<'static>,
    /// A feature structure is a compound with an argument for every feature that its name is ever seen with.
    pub features: HashMap<Name, Vec<Name>>,
    pub symbols: Vec<Symbol>,
    pub all: Vec<Rule>,
    /// What a sentence must be, as the head of a rule without a body.
    pub start: Rule,
    pub has_probabilities: bool,
    /// The most steps for a sentence.
    pub steps: usize,
    /// The warnings that only reading can give.
    pub remarks: Vec<Fault>,
}

impl Rules {
    pub fn rule(&self, rule: RuleId) -> &Rule {
        &self.all[rule as usize]
    }

    pub fn symbol(&self, symbol: SymbolId) -> &Symbol {
        &self.symbols[symbol as usize]
    }

    pub fn symbol_name(&self, symbol: SymbolId) -> &str {
        self.names.text(self.symbol(symbol).name)
    }

    pub fn rules_of(&self, symbol: SymbolId) -> impl Iterator<Item = &Rule> {
        self.symbol(symbol).rules.iter().map(|&rule| self.rule(rule))
    }

    pub fn place(&self, rule: RuleId) -> Place {
        let spot = self.rule(rule).spot;
        self.sources[spot.source as usize].place(spot.offset as usize)
    }

    /// An error at a rule, whose message quotes it.
    pub fn blame(&self, rule: &Rule, problem: impl Fn(String) -> Problem) -> Error {
        let mut text = self.rule_text(rule);
        if text.len() > QUOTED_BYTES {
            text.replace_range(text.floor_char_boundary(QUOTED_BYTES).., "…");
        }
        Fault(rule.spot, problem(text)).into_error(&self.sources)
    }

    pub fn overrun(&self, rule: RuleId, overrun: Overrun) -> Error {
        match overrun {
            Overrun::Depth => self.blame(self.rule(rule), Problem::Growth),
            Overrun::Steps => self.blame(self.rule(rule), |rule| Problem::Endless { rule, limit: self.steps }),
        }
    }
}
