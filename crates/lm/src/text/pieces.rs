//! Cutting normalised text into SentencePiece's pieces.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::ordered;

/// How much less likely an unknown character is than the rarest piece.
const UNKNOWN_PENALTY: f32 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Scored(f32),
    /// Always kept whole.
    UserDefined,
}

/// The end of a piece of the text.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub end: usize,
    pub is_known: bool,
}

/// The pieces, as a trie of characters whose root is node 0.
pub(super) struct Pieces {
    edges: HashMap<(u32, char), (u32, Option<Kind>)>,
    /// Each scored piece's score and, once it is needed, the best score of any other way to cut its text.
    wholes: HashMap<CompactString, (f32, OnceLock<f32>)>,
    /// For each two bytes, whether a piece or a character can have the second right after the first.
    joins: Vec<[bool; 256]>,
    has_user_defined: bool,
    lowest_score: f32,
}

/// For each end in a text: the best score so far, where its last piece starts, and whether that is known.
type Lattice = Vec<Option<(f32, usize, bool)>>;

impl Pieces {
    pub fn new<'a>(all: impl Iterator<Item = (&'a str, Kind)>) -> Self {
        let (edges, wholes) = Default::default();
        let joins = vec![std::array::from_fn(|second| second & 0xC0 == 0x80); 256];
        let mut pieces = Self { edges, wholes, joins, has_user_defined: false, lowest_score: 0.0 };
        for (text, kind) in all {
            for pair in text.as_bytes().windows(2) {
                pieces.joins[usize::from(pair[0])][usize::from(pair[1])] = true;
            }
            let mut node = 0;
            for (at, character) in text.char_indices() {
                let new_node = pieces.edges.len() as u32 + 1;
                let edge = pieces.edges.entry((node, character)).or_insert((new_node, None));
                node = edge.0;
                if at + character.len_utf8() == text.len() {
                    edge.1 = Some(kind);
                }
            }
            match kind {
                Kind::Scored(score) => {
                    pieces.lowest_score = pieces.lowest_score.min(score);
                    pieces.wholes.insert(text.into(), (score, OnceLock::new()));
                }
                Kind::UserDefined => pieces.has_user_defined = true,
            }
        }
        pieces
    }

    /// The length and kind of each piece that `text` starts with, shortest first.
    fn prefixes(&self, text: &str) -> impl Iterator<Item = (usize, Kind)> {
        let step = |node: &mut u32, (at, character): (usize, char)| {
            let &(next, kind) = self.edges.get(&(*node, character))?;
            *node = next;
            Some(kind.map(|kind| (at + character.len_utf8(), kind)))
        };
        text.char_indices().scan(0, step).flatten()
    }

    fn get(&self, text: &str) -> Option<Kind> {
        self.prefixes(text).find(|&(length, _)| length == text.len()).map(|(_, kind)| kind)
    }

    /// The length of the longest user-defined piece that `text` starts with.
    pub fn user_defined_prefix(&self, text: &str) -> Option<usize> {
        let prefixes = self.has_user_defined.then(|| self.prefixes(text))?;
        prefixes.filter(|&(_, kind)| kind == Kind::UserDefined).map(|(length, _)| length).last()
    }

    /// Whether any piece is always kept whole.
    pub fn has_user_defined(&self) -> bool {
        self.has_user_defined
    }

    /// The unigram model's cuts: those with the best total score. Where no piece can join two characters the text
    /// must be cut, and most of the stretches between such places are one piece.
    pub fn likeliest(&self, text: &str) -> Vec<Cut> {
        let (mut cuts, mut lattice) = (Vec::with_capacity(text.len() / 4), Lattice::new());
        // SentencePiece adds up a whole text's scores in `f32`, and the rounding decides near ties.
        let (mut start, mut so_far) = (0, 0.0);
        for run in text.as_bytes().chunk_by(|&first, &second| self.joins[usize::from(first)][usize::from(second)]) {
            let stretch = &text[start..start + run.len()];
            if let Some(score) = self.score_if_surely_whole(stretch, so_far) {
                so_far += score;
                cuts.push(Cut { end: start + run.len(), is_known: true });
            } else {
                so_far = self.search(stretch, so_far, run.len(), &mut lattice);
                let (first, mut end) = (cuts.len(), run.len());
                while let Some((_, piece_start, is_known)) = lattice[end] {
                    cuts.push(Cut { end: start + end, is_known });
                    end = piece_start;
                }
                cuts[first..].reverse();
            }
            start += run.len();
        }
        cuts
    }

    /// The score of `text`, if it is a piece that beats every way to cut it by more than rounding could make up.
    fn score_if_surely_whole(&self, text: &str, so_far: f32) -> Option<f32> {
        let (score, rival) = self.wholes.get(text)?;
        let rival = rival.get_or_init(|| self.search(text, 0.0, text.len() - 1, &mut Lattice::new()));
        let rounding = 2.0 * f32::EPSILON * text.len() as f32 * (so_far.abs() + rival.abs());
        (score - rival > rounding).then_some(*score)
    }

    /// Fills the lattice of `text` with pieces of up to `longest` bytes. Returns the best total, counting from `base`.
    fn search(&self, text: &str, base: f32, longest: usize, best: &mut Lattice) -> f32 {
        best.clear();
        best.resize(text.len() + 1, None);
        for (start, character) in text.char_indices() {
            let so_far = best[start].map_or(base, |(score, ..)| score);
            let mut offer = |length: usize, score: f32, is_known| {
                if best[start + length].is_none_or(|(best, ..)| so_far + score > best) {
                    best[start + length] = Some((so_far + score, start, is_known));
                }
            };
            let mut knows_character = false;
            for (length, kind) in self.prefixes(&text[start..]).filter(|&(length, _)| length <= longest) {
                knows_character |= length == character.len_utf8();
                offer(length, if let Kind::Scored(score) = kind { score } else { 0.1 * (length - 1) as f32 }, true);
            }
            if !knows_character {
                offer(character.len_utf8(), self.lowest_score - UNKNOWN_PENALTY, false);
            }
        }
        best[text.len()].map_or(base, |(score, ..)| score)
    }

    /// The BPE model's cuts: those left when the best-scoring neighbours have been merged until none can be.
    pub fn merged(&self, text: &str) -> Vec<Cut> {
        // By byte: the end of the piece that starts there, or 0; and the start of the piece that ends there.
        let (mut end_of, mut start_of) = (vec![0; text.len() + 1], vec![0; text.len() + 1]);
        let mut is_frozen = vec![false; text.len() + 1];
        let mut start = 0;
        while let Some(character) = text[start..].chars().next() {
            let frozen = self.user_defined_prefix(&text[start..]);
            let end = start + frozen.unwrap_or(character.len_utf8());
            (end_of[start], start_of[end], is_frozen[start]) = (end, start, frozen.is_some());
            start = end;
        }
        let merge_at = |start: usize, end_of: &[usize]| {
            let (middle, end) = (end_of[start], end_of[end_of[start]]);
            let can_merge = middle > 0 && end > 0 && !is_frozen[start] && !is_frozen[middle];
            let Kind::Scored(score) = can_merge.then(|| self.get(&text[start..end]))?? else { return None };
            Some((ordered(score), Reverse(start), middle, end))
        };
        let mut merges: BinaryHeap<_> = (0..text.len()).filter_map(|start| merge_at(start, &end_of)).collect();
        while let Some((_, Reverse(start), middle, end)) = merges.pop() {
            if end_of[start] == middle && end_of[middle] == end {
                (end_of[start], end_of[middle], start_of[end]) = (end, 0, start);
                merges.extend([start_of[start], start].into_iter().filter_map(|start| merge_at(start, &end_of)));
            }
        }
        let pieces = end_of.iter().enumerate().filter(|&(_, &end)| end > 0);
        pieces.map(|(start, &end)| Cut { end, is_known: self.get(&text[start..end]).is_some() }).collect()
    }
}
