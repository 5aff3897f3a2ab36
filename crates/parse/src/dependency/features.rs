//! The features of a state, and the scores of its actions.
//!
//! In the templates `s0`, `s1` and `s2` are the words on the stack from the top, `w0` and `w1` the tokens of the first
//! two, and `b0` to `b3` the tokens still to be read.

use super::tokens::{CHOICES, Choice, Reading};
use super::transitions::{FINISH, LEFT, RIGHT, SLOTS, State};
use super::weights::{Key, Learner, NARROW, NEGLIGIBLE, WIDE, Weights, keys, mix};

/// What the tagger's odds add to a shift's score. It is not learned, since training would sooner memorise the tags.
const ODDS_WEIGHT: f32 = 1.75;

/// A distance in a few steps.
#[inline]
pub(super) fn bucket(distance: usize) -> Key {
    const BUCKETS: [Key; 16] = [0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, 8];
    BUCKETS[distance.min(15)]
}

/// Calls `visit` with sets of keys, and whether they have wide rows. A narrow row scores shifting, the arcs in each
/// direction and finishing; a wide row adds a score for each slot.
#[inline(always)]
fn extract(states: &[State], from: usize, reading: &Reading, mut visit: impl FnMut(&[Key], bool)) {
    let first = &states[from];
    let second = &states[first.below as usize];
    let third = &states[second.below as usize];
    let (s0, s1, s2, s3) = (&first.top, &second.top, &third.top, &states[third.below as usize].top);
    let tokens = &reading.tokens[..];
    let (p0, p1, next) = (s0.position as usize, s1.position as usize, first.read as usize + 1);
    let (w0, w1, w2) = (&tokens[p0], &tokens[p1], &tokens[s2.position as usize]);
    let [b0, b1, b2, b3] = tokens[next..].first_chunk().expect("the tokens are padded");
    // The edges of the two phrases on top, and the neighbours of their heads.
    let (start0, end0) = (&tokens[second.read as usize + 1], &tokens[next - 1]);
    let (start1, end1) = (&tokens[third.read as usize + 1], &tokens[second.read as usize]);
    let (before0, after0) = (tokens[p0.saturating_sub(1)].coarse(), tokens[p0 + 1].coarse());
    let (before1, after1) = (tokens[p1.saturating_sub(1)].coarse(), tokens[p1 + 1].coarse());
    let verb = &tokens[b0.next_verb as usize];
    let to_verb = if b0.next_verb == 0 { 9 } else { bucket(b0.next_verb as usize - next) };
    let verbs_left = (tokens[reading.words].verbs - end0.verbs).min(3);
    let distance = if p1 == 0 { 0 } else { bucket(p0 - p1) };
    let (size0, to_next) = (bucket(next - 1 - second.read as usize), bucket(next - p0));
    let between = mix((w0.marks - w1.marks).min(3), (w0.verbs - w1.verbs).min(3));
    let (tags, coarse, markers) = (mix(s0.tag, s1.tag), mix(s0.coarse, s1.coarse), mix(s0.marker, s1.marker));
    let (t0, t1, t2) = (b0.tag(), b1.tag(), b2.tag());
    let (c0, c1, c2) = (b0.coarse(), b1.coarse(), b2.coarse());

    let wide = keys![1;
        [s0.tag], [s1.tag], [tags], [w0.word], [w1.word], [w0.word, s1.coarse], [w1.word, s0.coarse],
        [w0.stem, s1.marker, s1.coarse], [w1.stem, s0.marker, s0.coarse], [w0.ending, s0.coarse], [w1.ending, s1.coarse],
        [s0.marker, coarse], [s1.marker, coarse], [s0.helper, coarse], [s1.helper, coarse], [coarse, distance],
        [s0.left.slots, coarse], [s1.left.slots, coarse], [s0.right.slots, coarse], [s1.right.slots, coarse],
        [s0.left.slot, s1.marker, coarse], [s1.right.slot, s0.marker, coarse],
        [start0.word, coarse], [end1.word, coarse], [coarse, b0.word], [coarse, t0], [coarse, s2.tag],
        [w0.word, w1.word], [start1.word, coarse], [end0.word, coarse],
        [], [s0.coarse], [s1.coarse], [coarse], [s0.marker], [s1.marker], [s0.left.slots], [s1.left.slots],
        [s0.left.word], [s0.left.slot, s0.left.inner], [w0.stem], [w1.stem], [distance],
    ];
    visit(&wide, true);

    let narrow = keys![2;
        // Single words and pairs.
        [w0.word, s0.tag], [w1.word, s1.tag], [b0.word], [b0.ambiguity], [b1.word], [b1.ambiguity],
        [w0.word, tags], [w1.word, tags], [w0.stem, w1.stem], [w0.ending, w1.ending, coarse],
        [w0.word, b0.word], [w0.word, t0], [s0.tag, b0.word], [s0.tag, b0.ambiguity], [w1.word, b0.word],
        [s1.tag, b0.word], [w1.word, t0], [s0.coarse, b0.word, b1.word], [s0.coarse, c0, b1.word], [w0.stem, b0.stem],
        // Runs of tags.
        [tags, t0], [tags, s2.tag], [s0.tag, t0, t1], [t0, t1, t2], [coarse, c0, c1], [coarse, s2.coarse, c0],
        [s0.coarse, c0, c1, c2], [c0, c1, c2, b3.coarse()], [coarse, s2.coarse, s3.coarse], [coarse, b0.word, t1],
        [w0.word, s1.coarse, c0], [w1.word, s0.coarse, c0], [w0.word, c0, c1], [w2.word, coarse],
        // Distances.
        [tags, distance], [w0.word, distance], [w1.word, distance], [coarse, between], [s0.tag, t0, to_next],
        [coarse, size0, c0], [s0.marker, coarse, distance], [s1.marker, coarse, distance],
        // Dependents.
        [tags, s0.left.tag], [tags, s0.right.tag], [tags, s1.left.tag], [tags, s1.right.tag],
        [coarse, s0.left.slot, s0.left.inner], [coarse, s0.right.slot, s0.right.inner],
        [coarse, s1.left.slot, s1.left.inner], [coarse, s1.right.slot, s1.right.inner],
        [coarse, s0.left.word], [coarse, s0.right.word], [coarse, s1.left.word], [coarse, s1.right.word],
        [w0.word, s0.left.slots], [w0.word, s0.right.slots], [w1.word, s1.left.slots], [w1.word, s1.right.slots],
        [s0.tag, s0.left.count, s0.right.count], [s1.tag, s1.left.count, s1.right.count],
        [coarse, s0.left.slots, s1.left.slots], [coarse, s0.right.slots, s1.right.slots],
        [s0.tag, s0.left.slots, t0], [s0.tag, s0.right.slots, t0], [s0.tag, s0.left.slot, s1.tag, s1.right.slot],
        // Markers.
        [markers, coarse], [s0.marker, w1.word], [s1.marker, w0.word], [s0.marker, w0.word, s1.coarse],
        [s1.marker, w1.word, s0.coarse], [s1.marker, w0.ending, s0.coarse], [s0.marker, w1.ending, s1.coarse],
        [s0.marker, s1.right.marker, coarse], [s1.marker, s0.left.marker, coarse], [s1.marker, s0.tag, b0.word],
        [s0.marker, s0.coarse, b0.word], [s0.marker, coarse, s2.tag], [s1.marker, s2.marker, coarse, s2.coarse],
        [s0.marker, w2.stem], [s1.marker, s0.helper, coarse], [s0.marker, s1.helper, coarse],
        [s0.helper, s1.helper, coarse], [s0.helper, s0.coarse, b0.word],
        // Edges and neighbours.
        [coarse, before0, after1], [coarse, after0, before1], [coarse, before0, before1], [coarse, after0, after1],
        [end1.tag(), start0.tag(), coarse], [start0.word, b0.word], [start1.word, end0.word], [end0.word, b0.word],
        [start0.tag(), start1.tag(), coarse], [end0.tag(), end1.tag(), coarse],
        // What is still to come.
        [coarse, verb.tag(), to_verb], [s1.marker, coarse, verbs_left], [s0.marker, s0.tag, verb.stem],
        [s1.marker, coarse, verb.stem], [s0.tag, s0.left.slots, verbs_left], [b0.word, s0.coarse, verb.tag(), to_verb],
    ];
    visit(&narrow, false);

    let (head, after_head) = (&tokens[b0.next_head as usize], &tokens[b0.next_head as usize + 1]);
    let verb_first = Key::from(b0.next_verb != 0 && (b1.next_mark == 0 || b0.next_verb < b1.next_mark));
    let likeness = [w0.stem == w1.stem, w0.ending == w1.ending, s0.marker == s1.marker, s0.tag == s1.tag];
    let likeness = likeness.iter().fold(0, |bits, &is_same| 2 * bits + Key::from(is_same));
    let narrow = keys![11;
        // The next phrase.
        [s0.tag, b0.word, head.tag()], [s0.coarse, b0.word, head.word], [s1.tag, s0.coarse, c0, head.tag()],
        [s0.coarse, c0, head.coarse(), after_head.coarse()], [s0.marker, s0.coarse, c0, c1, verb_first],
        [s0.tag, t0, verb_first, tokens[b1.next_mark as usize].word],
        // Names, lists and clauses.
        [w0.shape, w1.shape, coarse], [w0.shape, b0.shape, s0.coarse, c0], [likeness, s0.left.slot],
        [coarse, Key::from(third.read == 0), verbs_left, s0.left.slots],
        [coarse, s1.right.slot, s1.left.slots, s0.left.slot],
        // Plain features to fall back on.
        [c0], [s0.coarse, c0], [coarse, c0], [s0.tag, t0], [s0.coarse, c0, c1], [coarse, s2.coarse], [s0.right.slot],
        [s1.right.slot], [s0.right.slots], [s0.left.slots, s1.coarse], [s0.left.slots, c0],
    ];
    visit(&narrow, false);

    if reading.has_classes {
        let ([a0, z0], [a1, z1], [next_a, next_z]) = (w0.classes, w1.classes, b0.classes);
        visit(&keys![3; [a0, s1.coarse], [a1, s0.coarse], [z0, s1.marker], [z1, s0.marker]], true);
        let narrow = keys![4;
            [a0, a1], [z0, z1], [a0, next_a], [z0, next_z], [a0, a1, markers], [z0, s0.marker, s1.coarse],
            [z1, s1.marker, s0.coarse], [coarse, next_z], [z0, w1.word], [z1, w0.word], [s0.coarse, next_a, b1.classes[0]],
        ];
        visit(&narrow, false);
    }
}

/// The features of shifting the next word with one of several tags.
fn tag_keys(states: &[State], from: usize, reading: &Reading, choice: Choice) -> [Key; 7] {
    let state = &states[from];
    let (s0, s1) = (&state.top, &states[state.below as usize].top);
    let (b0, b1) = (&reading.tokens[state.read as usize + 1], &reading.tokens[state.read as usize + 2]);
    let tag = choice.tag;
    keys![5;
        [choice.odds as Key], [tag, b0.ambiguity], [tag, s0.tag], [tag, s0.coarse, s1.coarse], [tag, b1.tag()],
        [tag, b0.word], [tag, s0.coarse, s0.left.slots],
    ]
}

/// The score of each action in a state, by lane; minus infinity if it cannot be taken.
#[inline(always)]
pub(super) fn score(states: &[State], from: usize, reading: &Reading, weights: &impl Weights) -> [f32; WIDE] {
    let mut sums = [0.0; WIDE];
    extract(
        states,
        from,
        reading,
        #[inline(always)]
        |keys, is_wide| match is_wide {
            true => weights.add(keys, &mut sums),
            false => weights.add::<NARROW>(keys, sums.first_chunk_mut().expect("a wide row starts with a narrow one")),
        },
    );
    let [shift, left, right, finish, ..] = sums;
    let state = &states[from];
    let (has_pair, next) = (state.below != 0, &reading.tokens[state.read as usize + 1]);
    let allowed = |is_allowed: bool, score: f32| if is_allowed { score } else { f32::NEG_INFINITY };
    let (left, right) = (allowed(has_pair && state.top.right.count == 0, left), allowed(has_pair, right));
    for slot in 0..SLOTS {
        sums[LEFT + slot] += left;
        sums[RIGHT + slot] += right;
    }
    sums[FINISH] = allowed(!has_pair && state.read as usize == reading.words, finish);
    for (sum, choice) in sums.iter_mut().zip(next.choices) {
        *sum = allowed(choice.tag != 0, shift);
        if choice.tag != 0 && next.is_ambiguous() {
            *sum += ODDS_WEIGHT * weights.scale() * (choice.odds - next.choices[0].odds) as f32;
            *sum += weights.one(&tag_keys(states, from, reading, choice));
        }
    }
    sums
}

/// Passes the derivatives of the loss by the [`score`]s on to the weights.
pub(super) fn blame(states: &[State], from: usize, reading: &Reading, mut errors: [f32; WIDE], learner: &mut Learner) {
    if errors.iter().all(|error| error.abs() <= NEGLIGIBLE) {
        return;
    }
    let next = &reading.tokens[states[from].read as usize + 1];
    for (choice, error) in next.choices.into_iter().zip(errors).filter(|_| next.is_ambiguous()) {
        learner.blame(&tag_keys(states, from, reading, choice), &[error, 0.0, 0.0, 0.0]);
    }
    let kinds = [0..CHOICES, LEFT..RIGHT, RIGHT..WIDE, FINISH..LEFT].map(|lanes| errors[lanes].iter().sum());
    errors[..NARROW].copy_from_slice(&kinds);
    extract(states, from, reading, |keys, is_wide| learner.blame(keys, if is_wide { &errors } else { &kinds }));
}
