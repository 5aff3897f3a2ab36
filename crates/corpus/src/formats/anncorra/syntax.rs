//! The notation itself: units with their marks, from text and back.

use std::fmt;
use std::ops::Range;

use crate::Problem;

/// Deeper brackets are refused, so that code may recurse over units.
pub(crate) const MAX_NESTING: usize = 100;
const DANDAS: [char; 2] = ['।', '॥'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bracket {
    Chunk,
    Clause,
}

impl Bracket {
    pub fn signs(self) -> [char; 2] {
        if self == Self::Chunk { ['[', ']'] } else { ['{', '}'] }
    }

    /// The bracket that a sign belongs to, and whether the sign opens it.
    pub fn of(sign: char) -> Option<(Self, bool)> {
        let bracket = [Self::Chunk, Self::Clause].into_iter().find(|bracket| bracket.signs().contains(&sign))?;
        Some((bracket, sign == bracket.signs()[0]))
    }
}

/// In the order in which they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Relation,
    Parent,
    Node,
    Index,
}

impl Mark {
    const ALL: [Self; 4] = [Self::Relation, Self::Parent, Self::Node, Self::Index];

    fn sign(self) -> &'static str {
        ["/", "->", "::", ":"][self as usize]
    }

    fn starting(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mark| text.starts_with(mark.sign()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Word(String),
    Group(Bracket, Vec<Unit>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Unit {
    pub body: Body,
    marks: [Option<String>; 4],
}

impl Unit {
    pub fn new(body: Body) -> Self {
        Self { body, marks: Default::default() }
    }

    pub fn mark(&self, mark: Mark) -> Option<&str> {
        self.marks[mark as usize].as_deref()
    }

    pub fn set(&mut self, mark: Mark, value: Option<&str>) {
        self.marks[mark as usize] = value.map(String::from);
    }

    /// Outside all brackets, a danda ends its sentence. Romanised text writes it as a bar.
    pub fn is_danda(&self) -> bool {
        matches!(&self.body, Body::Word(word) if word.chars().all(|sign| sign == '|' || DANDAS.contains(&sign)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    Open(Bracket),
    Close(Bracket),
    Word(String),
    Mark(Mark, String),
}

fn is_escapable(sign: char) -> bool {
    sign.is_whitespace() || DANDAS.contains(&sign) || r"\/:>[]{}".contains(sign)
}

/// The word or the value of a mark that starts `text`, and its length. Within a word, `:` and `->` are letters.
fn name(text: &str, is_word: bool) -> (String, usize) {
    let (mut name, mut signs) = (String::new(), text.char_indices().peekable());
    while let Some((at, sign)) = signs.next() {
        let rest = &text[at..];
        let ends_here = match Mark::starting(rest) {
            // A word may end in a colon, which is typed for the visarga.
            Some(Mark::Node) => !(is_word && rest.starts_with(":::")),
            Some(mark) => !is_word || mark == Mark::Relation,
            None if DANDAS.contains(&sign) => at > 0 || !is_word,
            None => sign.is_whitespace() || Bracket::of(sign).is_some() || sign == '|' && !is_word,
        };
        if ends_here {
            return (name, at);
        }
        let escaped = signs.next_if(|&(_, next)| sign == '\\' && (is_escapable(next) || next == '|'));
        name.push(escaped.map_or(sign, |(_, next)| next));
    }
    (name, text.len())
}

/// Each symbol with its bytes.
pub(crate) fn symbols(text: &str) -> impl Iterator<Item = (Symbol, Range<usize>)> {
    let (mut end, mut is_after_word) = (0, true);
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        let (start, first) = (text.len() - rest.len(), rest.chars().next()?);
        // After a space or an opening bracket, `:` and `->` start a word.
        let is_attached = start == end && !is_after_word;
        let is_mark =
            |mark: &Mark| is_attached || *mark == Mark::Relation || *mark == Mark::Node && !rest.starts_with(":::");
        let (symbol, length) = match (Bracket::of(first), Mark::starting(rest).filter(is_mark)) {
            (Some((bracket, true)), _) => (Symbol::Open(bracket), 1),
            (Some((bracket, false)), _) => (Symbol::Close(bracket), 1),
            (None, Some(mark)) => {
                let (value, length) = name(&rest[mark.sign().len()..], false);
                (Symbol::Mark(mark, value), mark.sign().len() + length)
            }
            (None, None) => {
                let (word, length) = name(rest, true);
                (Symbol::Word(word), length)
            }
        };
        (end, is_after_word) = (start + length, matches!(symbol, Symbol::Word(_) | Symbol::Open(_)));
        Some((symbol, start..end))
    })
}

/// The units of a text, or a fault with the byte at which it is.
pub(crate) fn parse(text: &str) -> Result<Vec<Unit>, (usize, Problem)> {
    let (mut open, mut units) = (Vec::<(Bracket, usize, Vec<Unit>)>::new(), Vec::new());
    for (symbol, bytes) in symbols(text) {
        let fault = |problem| (bytes.start, problem);
        match symbol {
            Symbol::Word(word) => units.push(Unit::new(Body::Word(word))),
            Symbol::Open(_) if open.len() == MAX_NESTING => return Err(fault(Problem::NestedUnits(MAX_NESTING))),
            Symbol::Open(bracket) => open.push((bracket, bytes.start, std::mem::take(&mut units))),
            Symbol::Close(bracket) => {
                let is_open = open.iter().any(|(opened, ..)| *opened == bracket);
                let (opened, start, outer) =
                    open.pop().filter(|_| is_open).ok_or(fault(Problem::UnopenedUnit(bracket.signs()[1])))?;
                if opened != bracket {
                    return Err((start, Problem::UnclosedUnit(opened.signs()[0])));
                } else if units.is_empty() {
                    return Err(fault(Problem::EmptyUnit(bracket.signs().iter().collect())));
                }
                let inner = std::mem::replace(&mut units, outer);
                units.push(Unit::new(Body::Group(bracket, inner)));
            }
            Symbol::Mark(mark, value) => {
                let faulty = |cause| fault(Problem::Mark { mark: text[bytes.clone()].into(), cause });
                let unit = units.last_mut().ok_or_else(|| faulty("follows no word"))?;
                if value.is_empty() {
                    return Err(faulty("lacks its tag or index"));
                } else if unit.marks[mark as usize].replace(value).is_some() {
                    return Err(faulty("is the second mark of its kind on one unit"));
                }
            }
        }
    }
    open.pop().map_or(Ok(units), |(bracket, start, _)| Err((start, Problem::UnclosedUnit(bracket.signs()[0]))))
}

fn write_name(out: &mut fmt::Formatter, name: &str, is_word: bool) -> fmt::Result {
    name.char_indices().try_for_each(|(at, sign)| {
        let is_escaped = match sign {
            ':' => !is_word || name[at + 1..].chars().next().is_none_or(|next| next == ':'),
            '>' => !is_word && name[..at].ends_with('-'),
            '|' => !is_word,
            _ if DANDAS.contains(&sign) => at > 0 || !is_word,
            _ => is_escapable(sign),
        };
        write!(out, "{}{sign}", if is_escaped { "\\" } else { "" })
    })
}

impl fmt::Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.body {
            Body::Word(word) => write_name(out, word, true)?,
            Body::Group(bracket, units) => {
                let ([open, close], pad) = (bracket.signs(), if *bracket == Bracket::Clause { " " } else { "" });
                write!(out, "{open}{pad}{}", units[0])?;
                units[1..].iter().try_for_each(|unit| write!(out, " {unit}"))?;
                write!(out, "{pad}{close}")?;
            }
        }
        for (mark, value) in Mark::ALL.into_iter().filter_map(|mark| Some((mark, self.mark(mark)?))) {
            out.write_str(mark.sign())?;
            write_name(out, value, false)?;
        }
        Ok(())
    }
}
