//! The way of a sentence through a trained parser.

use std::cell::RefCell;
use std::f64::consts::LN_10;

use sentval_corpus::{Problem, Sentence, column};
use sentval_tag::Decoding;

use super::inventory::Side;
use super::labels::Labeller;
use super::lattice::{Beam, Edge, Lattice};
use super::shape::shape;
use super::tokens::{Reading, tagged};
use super::transitions::{Action, Link, derivation, words_of};
use super::votes::{Vote, Votes};
use super::weights::{argmax, entropy};
use super::{DependencyParser, crossing};
use crate::treebank::{Parse, Parses, Search};

/// A longer sentence is parsed in pieces, which keeps every tree shallow enough to be written in brackets.
const MAX_WORDS: usize = 400;
/// The relation of each later piece to the first.
const UNSPECIFIED: &str = "dep";
/// A search for several trees is widened to at most this, and narrowed until it holds at most so many partial trees.
const WIDEST: usize = 96;
const MOST_PARTIAL_TREES: usize = 10_000_000;
/// For the tags and slots that go with given heads.
const GIVEN_TREE: Beam = Beam { width: 4, depth: 3.0, slot_depth: 0.1 };

/// A word's tag, head and relation.
#[derive(Clone, Copy, PartialEq)]
struct Dependent<'a> {
    tag: usize,
    head: usize,
    relation: &'a str,
}

/// A tree, and the natural log of its probability.
type Scored<'a> = (Vec<Dependent<'a>>, f64);

thread_local! {
    static SCRATCH: RefCell<(Lattice, Labeller)> = RefCell::default();
}

/// Each tenth of [`Search::beam`] doubles the width, which is 12 at 1e-4.
fn beam_of(search: &Search, words: usize) -> Beam {
    let tenths = -search.beam.clamp(1e-7, 0.1).log10();
    let beam = Beam { width: (0.75 * tenths.exp2()).round() as usize, depth: 0.5 * tenths, slot_depth: 0.1 };
    match search.count {
        ..2 => beam,
        count => {
            let widest = (MOST_PARTIAL_TREES / count / (2 * words)).clamp(1, WIDEST);
            Beam { width: beam.width.max(count.saturating_mul(2)).min(widest), depth: 20.0, ..beam }
        }
    }
}

impl DependencyParser {
    fn reading(&self, words: &[impl AsRef<str>]) -> Reading {
        let tokens = tagged(words, &self.tagger, &self.description.tags);
        Reading::new(&tokens, &self.description.relations, self.tagger.classes().is_some())
    }

    pub fn parse(&self, words: &[&str], search: &Search) -> Parses {
        if words.is_empty() {
            return Parses::default();
        }
        let is_fallback = words.len() > MAX_WORDS;
        let search = Search { count: if is_fallback { 1 } else { search.count.max(1) }, ..*search };
        let mut pieces = words.chunks(MAX_WORDS).map(|piece| self.parse_piece(piece, &search));
        let (mut trees, mut bits) = pieces.next().expect("there are words");
        let (first, log) = &mut trees[0];
        let root = 1 + first.iter().position(|word| word.head == 0).expect("a tree has a root");
        for (piece, piece_bits) in pieces {
            let ((tree, piece_log), offset) = (&piece[0], first.len());
            first.extend(tree.iter().map(|&word| match word.head {
                0 => Dependent { head: root, relation: UNSPECIFIED, ..word },
                head => Dependent { head: head + offset, ..word },
            }));
            (*log, bits) = (*log + piece_log, bits + piece_bits);
        }
        let parse = |(tree, log): &Scored| Parse { sentence: self.sentence(words, tree), log10: log.min(0.0) / LN_10 };
        let best = trees.iter().map(parse).collect();
        Parses { best, log10: None, is_fallback, uncertainty: bits / words.len() as f64 }
    }

    /// The best trees, and the sum of the entropies of the words' tags, heads and relations.
    fn parse_piece(&self, words: &[&str], search: &Search) -> (Vec<Scored<'_>>, f64) {
        let reading = self.reading(words);
        SCRATCH.with_borrow_mut(|(lattice, labeller)| {
            lattice.search(&reading, &self.search, beam_of(search, words.len()));
            let votes = Votes::of(lattice, words.len());
            let is_by_votes = search.count == 1 && search.decoding == Decoding::Marginals;
            let gain = |edge: &Edge| if is_by_votes { votes.gain(lattice, edge) } else { edge.score };
            let (mut trees, mut bits): (Vec<Scored>, _) = (Vec::new(), None);
            for path in lattice.best_paths(search.count, gain) {
                let links = lattice.links(&path, words.len());
                let vote = |word: usize| match is_by_votes {
                    true => votes.on(word, links[word].head),
                    false => Vote::only_for(links[word]),
                };
                let (tree, relation_bits) = self.finish(&reading, &links, vote, labeller);
                bits.get_or_insert(relation_bits);
                if trees.iter().all(|(other, _)| *other != tree) {
                    trees.push((tree, lattice.log_probability(&path)));
                }
            }
            let tag_bits: f32 = reading.tokens.iter().map(|token| token.entropy).sum();
            (trees, f64::from(tag_bits + votes.entropy() + bits.unwrap_or(0.0)))
        })
    }

    /// Names the relations and lowers arcs. Also returns the sum of the entropies of the relations.
    fn finish(
        &self,
        reading: &Reading,
        links: &[Link],
        vote: impl Fn(usize) -> Vote,
        labeller: &mut Labeller,
    ) -> (Vec<Dependent<'_>>, f32) {
        let (words, relations) = (shape(reading, links), &self.description.relations);
        let (mut is_lowered, mut bits) = (vec![false; words.len()], 0.0);
        let dependent = |position: usize| {
            let probabilities = labeller.judge(&words, position, &vote(position), relations, &self.finisher);
            let (number, mut head) = (argmax(probabilities), links[position].head);
            let relation = &relations.all[number];
            bits += entropy(probabilities.iter().copied());
            if head != 0 && relation.may_be_lifted[Side::of(position, head) as usize] {
                head = crossing::lower(&words, position, number, &mut is_lowered, &self.finisher);
            }
            Dependent { tag: words[position].tag as usize - 1, head, relation: &relation.name }
        };
        ((1..links.len()).map(dependent).collect(), bits)
    }

    fn sentence(&self, words: &[&str], tree: &[Dependent]) -> Sentence {
        let (tags, mut sentence) = (&self.description.tags, Sentence::new(words.iter().copied()));
        for (index, name) in [column::UPOS, column::XPOS].into_iter().enumerate() {
            if tags.are_given[index] {
                sentence.push(name, tree.iter().map(|word| &tags.all[word.tag].names[index]));
            }
        }
        sentence.push(column::HEAD, tree.iter().map(|word| word.head.to_string()));
        sentence.push(column::DEPREL, tree.iter().map(|word| word.relation));
        sentence
    }

    /// The log10 probability of a sentence's heads and groups of relations, given its words. Crossing arcs count as
    /// lifted, and a relation that the treebank lacked stands for any.
    pub fn log10_of(&self, sentence: &Sentence) -> Result<f64, Problem> {
        let heads = sentence.tree_heads()?;
        if heads.len() > MAX_WORDS {
            return Ok(f64::NEG_INFINITY);
        }
        let (reading, relations) = (self.reading(sentence.words()), &self.description.relations);
        let heads = crossing::lift(&[&[0], &heads[..]].concat());
        let links: Vec<Link> = heads.iter().map(|&head| Link { head, ..Link::default() }).collect();
        let (names, mut lattice) = (sentence.relations(), Lattice::default());
        lattice.start();
        for action in derivation(&links) {
            lattice.step(GIVEN_TREE, &reading, &self.search, None, |states, from, scores| {
                let (word, head) = words_of(states, from, action);
                let slot = relations.find(names[word - 1]).map(|number| relations.all[number].slot(word, head));
                for (lane, score) in scores.iter_mut().enumerate() {
                    let fits = match (Action::in_lane(lane), action) {
                        (Action::Shift(_), Action::Shift(_)) | (Action::Finish, Action::Finish) => true,
                        (Action::Left(own), Action::Left(_)) | (Action::Right(own), Action::Right(_)) => {
                            slot.is_none_or(|slot| slot == own)
                        }
                        _ => false,
                    };
                    *score = if fits { *score } else { f32::NEG_INFINITY };
                }
            });
        }
        lattice.weigh(0.0);
        let own = lattice.log_scale;
        lattice.search(&reading, &self.search, beam_of(&Search::default(), reading.words));
        // The search may have missed this tree, so the total can be too small.
        Ok((own - lattice.log_scale).min(0.0) / LN_10)
    }
}
