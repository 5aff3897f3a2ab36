//! The states that a model tells apart, and the labels that it writes for them.
//!
//! A plain label is one state. A kind of span has a state for each [`Role`] whatever its scheme, since knowing where
//! spans end helps to find them, and only the orders that spell well-formed spans are allowed.

use std::collections::BTreeSet;

use sentval_corpus::{Cell, OUTSIDE, Role, Scheme, spans};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The most states that a model may have: one for each plain label, four for each kind of span, six in IOB1.
pub const MAX_STATES: usize = 1024;

/// The state of `O`, where labels spell spans.
pub(crate) const OUTSIDE_STATE: u16 = 0;

/// Each role, and whether its span starts where one of the same kind ends, which only IOB1 shows.
const PLACES: [(Role, bool); 6] = [
    (Role::Begin, false),
    (Role::Inside, false),
    (Role::End, false),
    (Role::Single, false),
    (Role::Begin, true),
    (Role::Single, true),
];

/// What a model file keeps of its [`States`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Inventory {
    pub scheme: Option<Scheme>,
    /// The labels, or with a scheme the kinds of span, sorted.
    pub names: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct States {
    pub inventory: Inventory,
    /// The distinct written labels, sorted.
    pub labels: Vec<String>,
    /// For each state, an index into `labels`.
    written: Vec<usize>,
}

impl Inventory {
    pub fn of(sequences: &[&[Cell]]) -> Self {
        let scheme = Scheme::detect(sequences.iter().copied());
        let names: foldhash::HashSet<&str> = match scheme {
            Some(_) => sequences.iter().flat_map(|labels| spans(labels)).map(|span| span.kind).collect(),
            None => sequences.iter().copied().flatten().map(Cell::as_str).collect(),
        };
        Self { scheme, names: BTreeSet::from_iter(names).into_iter().map(String::from).collect() }
    }

    fn places(&self) -> &'static [(Role, bool)] {
        if self.scheme == Some(Scheme::Iob1) { &PLACES } else { &PLACES[..4] }
    }
}

impl States {
    pub fn new(inventory: Inventory) -> Result<Self, Error> {
        let mut by_state = inventory.names.clone();
        if let Some(scheme) = inventory.scheme {
            let of_kind =
                |kind| inventory.places().iter().map(move |&(role, follows)| scheme.label(kind, role, follows));
            by_state = [OUTSIDE.into()].into_iter().chain(inventory.names.iter().flat_map(|k| of_kind(k))).collect();
        }
        if !(1..=MAX_STATES).contains(&by_state.len()) {
            return Err(Error::TooManyStates(by_state.len()));
        }
        let labels: Vec<String> = BTreeSet::from_iter(by_state.clone()).into_iter().collect();
        let written = by_state.iter().map(|label| labels.partition_point(|other| other < label)).collect();
        Ok(Self { inventory, labels, written })
    }

    /// The number of states, which is also the state that stands for either end of a sequence.
    pub fn len(&self) -> usize {
        self.written.len()
    }

    /// The index into `labels` of a state's label.
    pub fn written(&self, state: usize) -> usize {
        self.written[state]
    }

    /// The states of one of the sequences that the inventory was made from.
    pub fn encode(&self, labels: &[Cell]) -> Vec<u16> {
        let Inventory { scheme, names } = &self.inventory;
        let index_of = |name: &str| names.partition_point(|other| other.as_str() < name);
        if scheme.is_none() {
            return labels.iter().map(|label| index_of(label) as u16).collect();
        }
        let (mut states, spans, places) = (vec![OUTSIDE_STATE; labels.len()], spans(labels), self.inventory.places());
        for (index, span) in spans.iter().enumerate() {
            let follows = *scheme == Some(Scheme::Iob1) && index > 0 && spans[index - 1].touches(span);
            for position in span.tokens.clone() {
                let role = Role::within(&span.tokens, position);
                let place = places.iter().position(|&place| place == (role, follows && role.opens()));
                states[position] =
                    (1 + index_of(span.kind) * places.len() + place.expect("every role has a state")) as u16;
            }
        }
        states
    }

    /// A state's kind of span, role and whether it follows its own kind; `None` outside spans and at the ends.
    pub fn in_span(&self, state: usize) -> Option<(usize, Role, bool)> {
        let places = self.inventory.places();
        let index = state.checked_sub(1).filter(|_| self.inventory.scheme.is_some() && state < self.len())?;
        let (role, follows) = places[index % places.len()];
        Some((index / places.len(), role, follows))
    }

    /// Whether `to` may come next after `from`.
    pub fn allows(&self, from: usize, to: usize) -> bool {
        match (self.in_span(from), self.in_span(to)) {
            (Some((kind, role, _)), next) if !role.closes() => {
                next.is_some_and(|(next_kind, next_role, _)| next_kind == kind && !next_role.opens())
            }
            (before, Some((kind, role, follows))) => {
                let is_same_kind = before.is_some_and(|before| before.0 == kind);
                role.opens() && (self.inventory.scheme != Some(Scheme::Iob1) || follows == is_same_kind)
            }
            (_, None) => true,
        }
    }
}
