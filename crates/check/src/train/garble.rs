//! Makes nonsense of good sentences, for the judge to learn what no edit can mend.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::fluency::MIN_WORDS;

/// The sentence with its words shuffled, or with half of them taken from `others`. Its capital and its last mark stay
/// in place, so that they give nothing away. `None` if it is too short.
pub fn garble(text: &str, others: &[&str], random: &mut impl Rng) -> Option<String> {
    let body = text.trim_end_matches(|character: char| !character.is_alphanumeric());
    let opened = recased(body, char::to_lowercase);
    let mut words: Vec<&str> = opened.split_whitespace().collect();
    if words.len() < MIN_WORDS {
        return None;
    }
    if random.random_bool(0.5) {
        words.shuffle(random);
    } else {
        for at in rand::seq::index::sample(random, words.len(), words.len().div_ceil(2)) {
            let theirs: Vec<&str> = others.choose(random)?.split_whitespace().skip(1).collect();
            words[at] = theirs.choose(random).map_or(words[at], |word| word.trim_end_matches(['.', '?', '!']));
        }
    }
    let garbled = words.join(" ") + &text[body.len()..];
    Some(if opened == body { garbled } else { recased(&garbled, char::to_uppercase) })
}

fn recased<Letters: Iterator<Item = char>>(text: &str, recase: impl Fn(char) -> Letters) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(recase).chain(characters).collect()
}
