//! Naming the relation of each arc, with the whole tree in view.

use sentval_tag::simd::vectorized;

use super::features::bucket;
use super::inventory::{Relations, Side};
use super::shape::Word;
use super::votes::Vote;
use super::weights::{Key, Learner, WIDE, Weights, keys, mix, softmax};

/// Features look at so many children, and at so many siblings on each side.
const RELATIVES: usize = 6;
/// How much the search's votes on the slot count beside these features.
const VOTE_WEIGHT: f32 = 0.4;
/// The share of a slot that the search did not keep.
const LEAST_SHARE: f32 = 0.003;
/// By how much the right relation learns to win.
const MARGIN: f32 = 2.0;

fn extract(words: &[Word], position: usize, keys: &mut Vec<Key>) {
    let word = &words[position];
    let head = &words[word.head];
    let above = &words[head.head];
    let side = Side::of(position, word.head) as Key;
    let (own, pair) = (mix(side, word.coarse), mix(mix(side, word.coarse), head.coarse));
    let (first, last) = (&words[word.span[0]], &words[word.span[1]]);
    let (before, after) = (&words[word.span[0] - 1], &words[word.span[1] + 1]);
    let distance = bucket(position.abs_diff(word.head));
    keys.clear();
    keys.extend(keys![6;
        [side, word.tag], [side, head.tag], [side, word.tag, head.tag], [side, word.form], [side, word.form, head.coarse],
        [own, head.form], [own, head.stem], [side, word.stem], [own, word.ending], [pair, head.ending],
        [word.form, head.form], [word.stem, head.stem], [pair, distance], [pair, word.marker], [pair, word.helper],
        [own, word.marker, head.stem], [word.marker, word.form], [pair, word.marker, head.helper],
        [pair, word.marker, head.marker], [pair, word.marker, distance], [pair, word.slots], [pair, head.marker],
        [pair, first.form], [pair, last.form], [pair, before.form], [pair, after.form], [pair, before.tag, after.tag],
        [pair, above.tag], [pair, word.marker, head.slot], [own, words[position - 1].tag], [own, words[position + 1].tag],
        [own, word.marker, word.ending, head.ending], [own, head.stem, head.helper, word.marker],
    ]);
    if word.classes != [0; 2] || head.classes != [0; 2] {
        let ([a, z], [head_a, head_z]) = (word.classes, head.classes);
        keys.extend(
            keys![7; [side, a], [side, z, word.marker], [own, head_a], [own, head_z, word.marker], [a, head_a]],
        );
    }
    for child in word.children.iter().take(RELATIVES).map(|&child| &words[child]) {
        keys.extend(keys![8; [pair, child.slot, child.tag], [own, child.form]]);
    }
    let siblings = head.children.iter().enumerate().skip(word.order.saturating_sub(RELATIVES));
    for (order, &other) in siblings.take_while(|&(order, _)| order <= word.order + RELATIVES) {
        if other != position {
            let sibling = &words[other];
            let place = Key::from(order < word.order) + 2 * Key::from(other < word.head);
            let what = if sibling.children.is_empty() { sibling.form } else { sibling.marker };
            keys.extend(keys![9; [pair, word.marker, place, sibling.coarse, sibling.marker], [pair, place, what]]);
        }
    }
}

/// A row holds [`WIDE`] relations, so each further run of them has keys of its own.
fn next_run(keys: &mut [Key]) {
    keys.iter_mut().for_each(|key| *key = mix(*key, 1));
}

/// Room for the work on one word.
#[derive(Default)]
pub(super) struct Labeller {
    keys: Vec<Key>,
    run: Vec<Key>,
    scores: Vec<f32>,
}

impl Labeller {
    fn score(&mut self, words: &[Word], position: usize, relations: &Relations, weights: &impl Weights) {
        extract(words, position, &mut self.keys);
        self.run.clone_from(&self.keys);
        self.scores.clear();
        while self.scores.len() < relations.all.len() {
            let mut row = [0.0; WIDE];
            vectorized(
                #[inline(always)]
                || weights.add(&self.run, &mut row),
            );
            self.scores.extend_from_slice(&row);
            next_run(&mut self.run);
        }
        self.scores.truncate(relations.all.len());
        let is_root = words[position].head == 0;
        for (score, relation) in self.scores.iter_mut().zip(&relations.all) {
            // Not minus infinity, since a treebank of single words has no relation for a dependent.
            *score -= if is_root && relation.fits_root || !is_root && relation.fits_dependent { 0.0 } else { 1e4 };
        }
    }

    /// The probability of each relation for a word.
    pub fn judge(
        &mut self,
        words: &[Word],
        position: usize,
        vote: &Vote,
        relations: &Relations,
        weights: &impl Weights,
    ) -> &[f32] {
        self.score(words, position, relations, weights);
        let side = Side::of(position, words[position].head) as usize;
        if words[position].head != 0 {
            let least = LEAST_SHARE * vote.total + f32::MIN_POSITIVE;
            let bonus = vote.slots.map(|share| if share > 0.0 { VOTE_WEIGHT * (share / least).ln_1p() } else { 0.0 });
            for (score, relation) in self.scores.iter_mut().zip(&relations.all) {
                *score += bonus[usize::from(relation.slots[side])];
            }
        }
        softmax(&mut self.scores);
        &self.scores
    }

    /// Notes the gradient of the log loss of the right relation.
    pub fn learn(
        &mut self,
        words: &[Word],
        position: usize,
        right: usize,
        relations: &Relations,
        learner: &mut Learner,
    ) {
        self.score(words, position, relations, learner);
        self.scores[right] -= MARGIN;
        softmax(&mut self.scores);
        self.scores[right] -= 1.0;
        self.scores.resize(self.scores.len().next_multiple_of(WIDE), 0.0);
        for errors in self.scores.chunks(WIDE) {
            learner.blame(&self.keys, errors);
            next_run(&mut self.keys);
        }
    }
}
