//! What a search believes of each word.

use super::lattice::{Edge, Lattice};
use super::tokens::CHOICES;
use super::transitions::{Action, Link, SLOTS};
use super::weights::entropy;

/// How much a right tag or slot counts beside a right head.
const DETAIL: f32 = 0.3;

/// The probability that a word has a certain head, and that it has it in each slot.
#[derive(Clone, Copy, Default)]
pub(super) struct Vote {
    head: usize,
    pub total: f32,
    pub slots: [f32; SLOTS],
}

impl Vote {
    pub fn only_for(link: Link) -> Self {
        let mut vote = Self { head: link.head, total: 1.0, slots: [0.0; SLOTS] };
        vote.slots[usize::from(link.slot)] = 1.0;
        vote
    }
}

/// By position.
pub(super) struct Votes {
    heads: Vec<Vec<Vote>>,
    ranks: Vec<[f32; CHOICES]>,
}

impl Votes {
    /// From a lattice that has been weighed.
    pub fn of(lattice: &Lattice, words: usize) -> Self {
        let mut votes = Self { heads: vec![Vec::new(); words + 1], ranks: vec![[0.0; CHOICES]; words + 1] };
        for edge in lattice.edges.iter().filter(|edge| edge.mass > 0.0) {
            let (word, head) = lattice.words_of(edge);
            match edge.action {
                Action::Shift(rank) => votes.ranks[word][usize::from(rank)] += edge.mass,
                action => votes.add(word, head, action.slot(), edge.mass),
            }
        }
        votes
    }

    fn add(&mut self, word: usize, head: usize, slot: u8, share: f32) {
        let votes = &mut self.heads[word];
        let index = votes.iter().position(|vote| vote.head == head).unwrap_or(votes.len());
        if index == votes.len() {
            votes.push(Vote { head, ..Vote::default() });
        }
        votes[index].total += share;
        votes[index].slots[usize::from(slot)] += share;
    }

    #[inline]
    pub fn on(&self, word: usize, head: usize) -> Vote {
        self.heads[word].iter().find(|vote| vote.head == head).copied().unwrap_or_default()
    }

    /// How much of what an edge decides is expected to be right.
    #[inline]
    pub fn gain(&self, lattice: &Lattice, edge: &Edge) -> f32 {
        let (word, head) = lattice.words_of(edge);
        if let Action::Shift(rank) = edge.action {
            return DETAIL * self.ranks[word][usize::from(rank)];
        }
        let vote = self.on(word, head);
        vote.total + DETAIL * vote.slots[usize::from(edge.action.slot())]
    }

    /// The sum of the entropies of the words' heads.
    pub fn entropy(&self) -> f32 {
        self.heads.iter().map(|votes| entropy(votes.iter().map(|vote| vote.total))).sum()
    }
}
