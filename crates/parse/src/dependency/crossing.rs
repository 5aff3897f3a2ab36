//! Crossing arcs. The search learns trees in which each has been lifted to a higher head until it crosses nothing;
//! a later pass learns to lower them again.

use super::features::bucket;
use super::shape::Word;
use super::weights::{Key, Learner, NEGLIGIBLE, Weights, argmax, keys, mix, softmax};

/// An arc can be lowered by so many levels, and to one of so many words.
const MAX_LEVELS: usize = 3;
const MAX_PLACES: usize = 24;

/// The heads of a tree, by position from 1, with arcs lifted until none crosses another.
pub(super) fn lift(heads: &[usize]) -> Vec<usize> {
    let mut heads = heads.to_vec();
    let mut is_under = vec![None; heads.len()];
    loop {
        let mut crosses = |word: usize| {
            let head = heads[word];
            let mut between = word.min(head) + 1..word.max(head);
            is_under.fill(None);
            head != 0 && !between.all(|other| descends(other, head, &heads, &mut is_under))
        };
        let lifted: Vec<_> =
            (1..heads.len()).filter(|&word| crosses(word)).map(|word| (word, heads[heads[word]])).collect();
        if lifted.is_empty() {
            return heads;
        }
        lifted.into_iter().for_each(|(word, head)| heads[word] = head);
    }
}

/// Whether a word is in the phrase of `ancestor`. `known` remembers the answers.
fn descends(word: usize, ancestor: usize, heads: &[usize], known: &mut [Option<bool>]) -> bool {
    if word == ancestor || word == 0 {
        return word == ancestor;
    }
    let answer = known[word].unwrap_or_else(|| descends(heads[word], ancestor, heads, known));
    known[word] = Some(answer);
    answer
}

/// The heads that a word may have had before it was lifted, each with how many levels lower it is: first its own, and
/// then words under that head whose phrases it does not touch.
fn places(words: &[Word], position: usize) -> Vec<(usize, usize)> {
    let word = &words[position];
    let mut places = vec![(word.head, 0)];
    let mut next = 0;
    while let Some(&(parent, level)) = places.get(next).filter(|(_, level)| *level < MAX_LEVELS) {
        let children = &words[parent].children;
        let nearest = if level == 0 { word.order.saturating_sub(MAX_PLACES / 4) } else { 0 };
        let children = children[nearest..].iter().take(MAX_PLACES / 2).filter(|&&child| child != position);
        places.extend(children.map(|&child| (child, level + 1)));
        places.truncate(MAX_PLACES);
        next += 1;
    }
    let touches = |other: &Word| other.span[1] + 1 == word.span[0] || word.span[1] + 1 == other.span[0];
    places.retain(|&(place, level)| level == 0 || !touches(&words[place]));
    places
}

fn extract(words: &[Word], position: usize, relation: Key, (place, level): (usize, usize)) -> [Key; 22] {
    let (word, other) = (&words[position], &words[place]);
    let head = &words[word.head];
    let (first, other_first) = (&words[word.span[0]], &words[other.span[0]]);
    let order = Key::from(place < position) + 2 * Key::from(place < word.head) + 4 * Key::from(position < word.head);
    let kind = mix(Key::from(level > 0), relation);
    let own = mix(kind, word.coarse);
    let opener = word.children.iter().take(4).map(|&child| &words[child]).find(|child| child.children.is_empty());
    keys![10;
        [Key::from(level > 0)], [kind], [own, order, level as Key], [own, other.tag], [own, other.coarse, other.slot, order],
        [own, other.form], [own, other.stem], [own, other_first.form], [own, other_first.tag], [own, other.marker],
        [own, other.slots], [own, word.marker, other.coarse], [own, word.marker, other.form], [own, head.coarse, other.coarse],
        [own, first.form, other.coarse], [kind, first.form, other_first.form], [kind, word.form, other.coarse],
        [own, head.stem], [own, order, bucket(place.abs_diff(position))], [own, word.marker, other.slot, order],
        [own, opener.map_or(0, |opener| opener.form), other.coarse], [own, word.slots],
    ]
}

fn scores(
    words: &[Word],
    position: usize,
    relation: usize,
    places: &[(usize, usize)],
    weights: &impl Weights,
) -> Vec<f32> {
    places.iter().map(|&place| weights.one(&extract(words, position, relation as Key, place))).collect()
}

/// The likeliest head that a word had before any lifting. It is never under a word that has been lowered itself,
/// which rules out cycles.
pub(super) fn lower(
    words: &[Word],
    position: usize,
    relation: usize,
    is_lowered: &mut [bool],
    weights: &impl Weights,
) -> usize {
    let mut places = places(words, position);
    let chain = |place| std::iter::successors(Some(place), |&word: &usize| Some(words[word].head));
    places.retain(|&(place, level)| !chain(place).take(level).any(|word| is_lowered[word]));
    let (head, level) = places[argmax(&scores(words, position, relation, &places, weights))];
    is_lowered[position] = level > 0;
    head
}

/// Notes the gradient of the log loss of the right head, if the word can be lowered to it.
pub(super) fn learn(words: &[Word], position: usize, relation: usize, head: usize, learner: &mut Learner) {
    let places = places(words, position);
    let Some(right) = places.iter().position(|&(place, _)| place == head) else { return };
    let mut errors = scores(words, position, relation, &places, learner);
    softmax(&mut errors);
    errors[right] -= 1.0;
    for (&place, error) in places.iter().zip(errors).filter(|(_, error)| error.abs() > NEGLIGIBLE) {
        learner.blame(&extract(words, position, relation as Key, place), &[error, 0.0, 0.0, 0.0]);
    }
}
