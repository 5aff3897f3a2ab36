//! A finished tree without crossing arcs, as the features of the later passes see it.

use super::inventory::{Role, Side};
use super::tokens::Reading;
use super::transitions::Link;
use super::weights::{Key, mix};

#[derive(Clone, Default)]
pub(super) struct Word {
    pub head: usize,
    /// From left to right.
    pub children: Vec<usize>,
    /// Its place among its head's children.
    pub order: usize,
    /// The first and the last position of its phrase.
    pub span: [usize; 2],
    pub form: Key,
    pub stem: Key,
    pub ending: Key,
    pub classes: [Key; 2],
    pub tag: Key,
    pub coarse: Key,
    /// Its slot and its side.
    pub slot: Key,
    /// A bit for each of its children's slots.
    pub slots: Key,
    pub marker: Key,
    pub helper: Key,
}

/// The words by position, with a blank at either end. The first blank is the head of the root.
pub(super) fn shape(reading: &Reading, links: &[Link]) -> Vec<Word> {
    let mut words = vec![Word::default(); links.len() + 1];
    for (position, (link, token)) in links.iter().zip(&reading.tokens).enumerate().skip(1) {
        let (choice, side) = (token.choices[usize::from(link.rank)], Side::of(position, link.head) as usize);
        let slot = Key::from(link.slot) + 16 * side as Key;
        let head = &mut words[link.head];
        let order = head.children.len();
        head.children.push(position);
        if link.head != 0 {
            head.slots |= 1 << slot;
            match reading.roles[side][usize::from(link.slot)] {
                Role::Marker => head.marker = mix(head.marker, token.word),
                Role::Helper => head.helper = mix(head.helper, token.word),
                Role::None => {}
            }
        }
        let word = &mut words[position];
        (word.head, word.order, word.slot, word.tag, word.coarse) = (link.head, order, slot, choice.tag, choice.coarse);
        word.marker ^= token.marker;
        (word.form, word.stem, word.ending, word.classes) = (token.word, token.stem, token.ending, token.classes);
    }
    for position in 1..links.len() {
        let first = words[position].children.first().filter(|&&child| child < position);
        words[position].span[0] = first.map_or(position, |&child| words[child].span[0]);
    }
    for position in (1..links.len()).rev() {
        let last = words[position].children.last().filter(|&&child| child > position);
        words[position].span[1] = last.map_or(position, |&child| words[child].span[1]);
    }
    words
}
