//! Terms, stored once each, so that equal terms have equal numbers.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

/// The number of a word, a constant or a category's name.
pub(super) type Name = u32;

/// Stands for an argument that parsing leaves out.
pub(super) const BLANK: Name = 0;
pub(super) const EMPTY_LIST: Name = 1;
pub(super) const LIST: Name = 2;
pub(super) const TRUE: Name = 3;
pub(super) const FALSE: Name = 4;
/// The features that hold what NLTK writes before the brackets and after a slash.
pub(super) const TYPE: Name = 5;
pub(super) const SLASH: Name = 6;
/// The name of a feature structure that has [`TYPE`] as a feature.
pub(super) const STRUCTURE: Name = 7;
pub(super) const RESERVED: [&str; 8] = ["_", "[]", "[|]", "True", "False", "*type*", "*slash*", "*structure*"];

#[derive(Clone)]
pub(super) struct Names {
    texts: Vec<Box<str>>,
    numbers: HashMap<Box<str>, Name>,
}

impl Names {
    pub fn new() -> Self {
        let mut names = Self { texts: Vec::new(), numbers: HashMap::default() };
        for text in RESERVED {
            names.add(text);
        }
        names
    }

    pub fn add(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| {
            let name = self.texts.len() as Name;
            self.numbers.insert(text.into(), name);
            self.texts.push(text.into());
            name
        })
    }

    pub fn find(&self, text: &str) -> Option<Name> {
        self.numbers.get(text).copied()
    }

    pub fn text(&self, name: Name) -> &str {
        &self.texts[name as usize]
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }
}

/// A constant, a variable or a compound of some [`Terms`]; the top two bits say which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term(u32);

const VARIABLE: u32 = 1 << 30;
const COMPOUND: u32 = 1 << 31;

impl Term {
    pub const fn constant(name: Name) -> Self {
        Self(name)
    }

    pub const fn variable(number: u32) -> Self {
        Self(VARIABLE | number)
    }

    pub fn as_constant(self) -> Option<Name> {
        (self.0 < VARIABLE).then_some(self.0)
    }

    pub fn as_variable(self) -> Option<u32> {
        (self.0 & VARIABLE != 0).then_some(self.0 & !VARIABLE)
    }
}

#[derive(Clone, Copy)]
struct Compound {
    name: Name,
    start: u32,
    end: u32,
    depth: u32,
    size: u32,
    variables: u32,
}

/// A store of compounds. Each parse has its own on top of the grammar's, which threads share.
#[derive(Clone, Default)]
pub(super) struct Terms<'a> {
    base: Option<&'a Terms<'a>>,
    first: u32,
    compounds: Vec<Compound>,
    arguments: Vec<Term>,
    table: HashTable<(Term, u32)>,
}

impl<'a> Terms<'a> {
    pub fn above(base: &'a Terms<'a>) -> Self {
        Self { base: Some(base), first: base.compounds.len() as u32, ..Self::default() }
    }

    #[inline]
    fn compound(&self, term: Term) -> Option<(&Compound, &[Term])> {
        let index = term.0.checked_sub(COMPOUND)?;
        let store = self.base.filter(|_| index < self.first).unwrap_or(self);
        let compound = &store.compounds[(index - store.first) as usize];
        Some((compound, &store.arguments[compound.start as usize..compound.end as usize]))
    }

    /// The name and the arguments of a term that is not a variable.
    #[inline]
    pub fn parts(&self, term: Term) -> (Name, &[Term]) {
        self.compound(term).map_or((term.0, &[]), |(compound, arguments)| (compound.name, arguments))
    }

    #[inline]
    pub fn arguments(&self, term: Term) -> &[Term] {
        self.parts(term).1
    }

    pub fn depth(&self, term: Term) -> usize {
        self.compound(term).map_or(0, |(compound, _)| compound.depth as usize)
    }

    /// How many names and variables it would be written with, up to the largest `u32`.
    pub fn size(&self, term: Term) -> u32 {
        self.compound(term).map_or(1, |(compound, _)| compound.size)
    }

    /// One more than the highest number of a variable in the term; 0 if it has none.
    #[inline]
    pub fn variables(&self, term: Term) -> u32 {
        match term.as_variable() {
            Some(number) => number + 1,
            None => self.compound(term).map_or(0, |(compound, _)| compound.variables),
        }
    }

    /// Visits the constants and variables of a rule's term. Terms that parsing builds may be too large for this.
    pub fn for_each_leaf(&self, term: Term, visit: &mut impl FnMut(Term)) {
        match self.arguments(term) {
            [] => visit(term),
            arguments => arguments.iter().for_each(|&argument| self.for_each_leaf(argument, visit)),
        }
    }

    pub fn add(&mut self, name: Name, arguments: &[Term]) -> Term {
        if arguments.is_empty() {
            return Term::constant(name);
        }
        let hash = FixedState::default().hash_one((name, arguments)) as u32;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |&(term, other): &(Term, u32)| other == hash && self.parts(term) == (name, arguments);
        let find = |store: &Self| store.table.find(spread(hash), is_same).map(|entry| entry.0);
        if let Some(term) = find(self).or_else(|| find(self.base?)) {
            return term;
        }
        let depth = 1 + arguments.iter().map(|&argument| self.depth(argument)).max().unwrap_or(0) as u32;
        let variables = arguments.iter().map(|&argument| self.variables(argument)).max().unwrap_or(0);
        let size = arguments.iter().fold(1, |size: u32, &argument| size.saturating_add(self.size(argument)));
        let term = Term(COMPOUND | (self.first + self.compounds.len() as u32));
        let start = self.arguments.len() as u32;
        self.arguments.extend(arguments);
        self.compounds.push(Compound { name, start, end: self.arguments.len() as u32, depth, size, variables });
        self.table.insert_unique(spread(hash), (term, hash), |entry| spread(entry.1));
        term
    }
}
