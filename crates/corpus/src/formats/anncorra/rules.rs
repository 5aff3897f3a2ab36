//! The default rules, which find the parents that the notation leaves unsaid. `docs/hindi.md` lists them.

use std::borrow::Cow;

use foldhash::HashMap;

use super::syntax::{Body, Bracket, Mark, Unit};
use crate::Problem;
use crate::labels::{self, CONNECTIVE, MODIFIER, PUNCTUATION, ROOT, UNKNOWN, VERB};

/// `->0` makes a unit the root, whatever its tags.
pub(super) const ROOT_INDEX: &str = "0";

/// A word, with the marks of all the units that it heads.
#[derive(Default)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub node: Option<&'a str>,
    /// From 1, with 0 for the root; `None` where no rule applies.
    pub head: Option<usize>,
    relation: Option<&'a str>,
    parent: Option<&'a str>,
    /// The label of a word without tags, which depends on where it stands.
    unmarked: Option<&'static str>,
    is_later_unit: bool,
}

impl<'a> Word<'a> {
    pub fn label(&self) -> Cow<'a, str> {
        let label = self.relation.or(self.node).or(self.unmarked).unwrap_or(UNKNOWN);
        if self.is_later_unit { format!("{CONNECTIVE}:{label}").into() } else { label.into() }
    }

    fn is_untagged(&self) -> bool {
        self.relation.or(self.node).is_none()
    }

    fn is_verb(&self) -> bool {
        self.node.is_some_and(labels::is_verb) || self.relation == Some(VERB)
    }

    fn is_nominal(&self) -> bool {
        self.relation.is_some_and(|relation| labels::is_karaka(relation) || labels::is_genitive(relation))
            || self.node.is_some_and(labels::is_noun)
    }
}

/// A unit of a clause.
#[derive(Clone, Copy)]
struct Member {
    head: usize,
    is_clause: bool,
}

/// The words of a sentence with their heads, and the first reason why that is not the whole truth.
#[derive(Default)]
pub(super) struct Resolution<'a> {
    pub words: Vec<Word<'a>>,
    pub fault: Option<Problem>,
    indices: HashMap<&'a str, usize>,
}

impl<'a> Resolution<'a> {
    pub fn of(units: &'a [Unit]) -> Self {
        let mut resolution = Self::default();
        let members = resolution.members(units);
        if let Some(root) = resolution.attach_clause(&members) {
            resolution.words[root].head = Some(0);
        }
        let Self { words, fault, indices } = &mut resolution;
        for word in words.iter_mut() {
            let Some(index) = word.parent else { continue };
            word.head = indices.get(index).map(|head| head + 1).or((index == ROOT_INDEX).then_some(0));
            if word.head.is_none() {
                fault.get_or_insert(Problem::UnknownIndex(index.into()));
            }
        }
        if let Some(word) = words.iter().find(|word| word.head.is_none()) {
            fault.get_or_insert(Problem::NoVerb(word.text.into()));
        }
        resolution
    }

    fn members(&mut self, units: &'a [Unit]) -> Vec<Member> {
        let member =
            |unit| Member { head: self.add(unit), is_clause: matches!(unit.body, Body::Group(Bracket::Clause, _)) };
        units.iter().map(member).collect()
    }

    /// Adds the words of a unit, and returns its head.
    fn add(&mut self, unit: &'a Unit) -> usize {
        let head = match &unit.body {
            Body::Word(text) => {
                self.words.push(Word { text, ..Word::default() });
                self.words.len() - 1
            }
            Body::Group(bracket, units) => {
                let members = self.members(units);
                if *bracket == Bracket::Chunk {
                    self.attach_chunk(&members)
                } else {
                    self.attach_inner_clause(&members)
                }
            }
        };
        let word = &mut self.words[head];
        word.relation = unit.mark(Mark::Relation).or(word.relation);
        word.node = unit.mark(Mark::Node).or(word.node);
        word.parent = unit.mark(Mark::Parent).or(word.parent);
        if let Some(index) = unit.mark(Mark::Index)
            && self.indices.insert(index, head).is_some_and(|other| other != head)
        {
            self.fault.get_or_insert(Problem::RepeatedIndex(index.into()));
        }
        head
    }

    fn attach_chunk(&mut self, members: &[Member]) -> usize {
        let (last, others) = members.split_last().expect("a bracket holds a unit");
        for member in others {
            let word = &mut self.words[member.head];
            (word.head, word.unmarked) = (Some(last.head + 1), Some(MODIFIER));
        }
        last.head
    }

    /// A clause in braces may be headed by a verb with a relation, which it then has in the outer clause.
    fn attach_inner_clause(&mut self, members: &[Member]) -> usize {
        let head = self.attach_clause(members).or_else(|| {
            let verbs = members.iter().filter(|member| self.is_verb(member));
            verbs.max_by_key(|verb| self.words[verb.head].parent.is_none()).map(|verb| verb.head)
        });
        let head = head.unwrap_or_else(|| {
            self.fault.get_or_insert(Problem::NoVerb(self.words[members[0].head].text.into()));
            members[0].head
        });
        self.words[head].head = None;
        head
    }

    /// Defaults do not look into an inner clause, so its verb is none of this clause.
    fn is_verb(&self, member: &Member) -> bool {
        !member.is_clause && self.words[member.head].is_verb()
    }

    /// The members that the marks leave without a parent: roots, or else verbs, or else inner clauses.
    fn parentless(&self, members: &[Member]) -> Vec<usize> {
        let passing = |test: &dyn Fn(&Member, &Word) -> bool| {
            let heads = members.iter().filter(|member| test(member, &self.words[member.head]));
            Some(heads.map(|member| member.head).collect::<Vec<_>>()).filter(|heads| !heads.is_empty())
        };
        let is_free = |word: &Word| word.parent.is_none() && word.relation.is_none_or(|tag| tag == VERB);
        passing(&|_, word| word.parent.map_or(word.relation == Some(ROOT), |index| index == ROOT_INDEX))
            .or_else(|| passing(&|member, word| is_free(word) && self.is_verb(member)))
            .or_else(|| passing(&|member, word| is_free(word) && member.is_clause))
            .unwrap_or_default()
    }

    /// A word tagged `yo`, or an untagged one between the units that it joins.
    fn conjunction(&self, members: &[Member], units: &[usize]) -> Option<usize> {
        let (first, last) = (*units.first()?, *units.last()?);
        let are_braced = !members.iter().any(|member| self.is_verb(member));
        members.iter().map(|member| member.head).find(|&head| {
            let word = &self.words[head];
            let is_between = are_braced && first < head && head < last;
            let is_plain = word.is_untagged() && !labels::is_punctuation(word.text);
            word.parent.is_none() && (word.relation.or(word.node) == Some(CONNECTIVE) || is_plain && is_between)
        })
    }

    /// Gives heads to the members of a clause, and returns its own head if a rule finds one.
    fn attach_clause(&mut self, members: &[Member]) -> Option<usize> {
        let units = self.parentless(members);
        let conjunction = self.conjunction(members, &units);
        let top = conjunction.or(units.first().copied());
        for (place, member) in members.iter().enumerate() {
            let (word, before, after) = (&self.words[member.head], &members[..place], &members[place + 1..]);
            let is_unit = units.binary_search(&member.head).is_ok();
            let is_stop = word.is_untagged() && labels::is_punctuation(word.text);
            let is_genitive = word.relation.is_some_and(labels::is_genitive);
            let is_parent = |other: &&Member| self.is_verb(other) || is_genitive && self.words[other.head].is_nominal();
            let nearest = || after.iter().find(is_parent).or_else(|| before.iter().rfind(|other| self.is_verb(other)));
            let head = if is_unit || is_stop { top } else { nearest().map(|other| other.head).or(top) };
            let word = &mut self.words[member.head];
            if Some(member.head) == top {
                word.unmarked = conjunction.map(|_| CONNECTIVE).or(word.unmarked);
            } else {
                word.head = head.map(|head| head + 1);
                word.unmarked = is_stop.then_some(PUNCTUATION).or(word.unmarked);
                word.is_later_unit = is_unit && conjunction.is_none();
            }
        }
        top
    }
}
