//! Rules as the readers give them, before anything is numbered.

use std::borrow::Cow;

use crate::grammar::rules::Spot;

#[derive(Clone)]
pub(super) enum Syntax<'a> {
    Variable(&'a str),
    /// A constant is a compound without arguments.
    Compound(Cow<'a, str>, Vec<Syntax<'a>>),
    Structure(Box<Structure<'a>>),
    /// `->(1)`: the same value as the structure that is marked `(1)`.
    Reference(&'a str),
    /// Logic, a tuple or a set, which is taken for any value.
    Semantics(Spot),
}

impl<'a> Syntax<'a> {
    pub fn constant(name: impl Into<Cow<'a, str>>) -> Self {
        Self::Compound(name.into(), Vec::new())
    }

    /// How many names it has, where a long one counts as several.
    pub fn size(&self) -> usize {
        let of_name = |name: &str| 1 + name.len() / 32;
        match self {
            Self::Variable(name) | Self::Reference(name) => of_name(name),
            Self::Compound(name, arguments) => of_name(name) + arguments.iter().map(Self::size).sum::<usize>(),
            Self::Structure(structure) => {
                let features = structure.features.iter().map(|(name, value)| of_name(name) + value.size());
                structure.kind.as_ref().map_or(1, Self::size) + features.sum::<usize>()
            }
            Self::Semantics(_) => 1,
        }
    }
}

/// `(mark)Kind[features]`, where each part may be missing.
#[derive(Clone, Default)]
pub(super) struct Structure<'a> {
    pub mark: Option<&'a str>,
    pub kind: Option<Syntax<'a>>,
    pub features: Vec<(&'a str, Syntax<'a>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Word,
    Category,
    Condition,
}

#[derive(Clone)]
pub(super) struct Part<'a> {
    pub role: Role,
    pub syntax: Syntax<'a>,
    pub spot: Spot,
}

pub(super) struct Draft<'a> {
    pub head: Part<'a>,
    pub body: Vec<Part<'a>>,
    pub probability: Option<f64>,
}

#[derive(Default)]
pub(super) struct Drafts<'a> {
    pub rules: Vec<Draft<'a>>,
    pub start: Option<Part<'a>>,
}
