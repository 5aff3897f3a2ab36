//! Listing a model's n-grams.

use crate::layout::{Children, Counts, Ngrams, Node};
use crate::{Error, MAX_ORDER, Model, Result, WordId};

/// An n-gram of a model.
#[derive(Clone, Copy, Debug)]
pub struct Ngram<'a> {
    /// Its words, in the order of the text.
    pub words: &'a [WordId],
    /// The log10 probability of the last word after the others.
    pub log10: f32,
    /// What is added to the score of a word that follows it but makes no longer n-gram.
    pub backoff: f32,
    /// How often it occurred in the training text, if the model [knows](Model::has_counts).
    pub count: Option<u32>,
}

impl Model {
    /// Gives `visit` every n-gram of `order` words. KenLM's probing files, and its files without words, cannot.
    pub fn for_each_ngram<E: From<Error>>(
        &self,
        order: usize,
        mut visit: impl FnMut(Ngram) -> Result<(), E>,
    ) -> Result<(), E> {
        if !(1..=self.order()).contains(&order) {
            return Ok(());
        }
        let mut counts = self.counts.as_ref().map(|(store, prefix)| Counts::open(store, prefix, order)).transpose()?;
        let mut visit = |words: &[WordId], node: &Node| {
            // Adding zero drops the sign that KenLM's files give to zeros.
            visit(Ngram {
                words,
                log10: node.log10 + 0.0,
                backoff: node.backoff + 0.0,
                count: counts.as_mut().map(Counts::read),
            })
        };
        let words = self.vocabulary().len() as WordId;
        let is_sound = match &*self.ngrams {
            Ngrams::Fast(fast) => walk_all(fast, words, order, &mut visit)?,
            Ngrams::Compact(compact) => walk_all(compact, words, order, &mut visit)?,
            Ngrams::KenlmProbing(_) => return Err(Error::OnlyHashes { file: self.name.clone() }.into()),
            Ngrams::KenlmTrie(trie) => {
                self.require_spellings()?;
                trie.for_each(order, visit)?
            }
        };
        let damaged = || Error::malformed(&self.name, None, &format!("the trie is damaged at or below order {order}"));
        if is_sound { Ok(()) } else { Err(damaged().into()) }
    }
}

/// Visits the n-grams of an order in the order of the trie, which is that of their counts. False if it is damaged.
fn walk_all<E>(
    trie: &impl Children,
    words: WordId,
    order: usize,
    visit: &mut impl FnMut(&[WordId], &Node) -> Result<(), E>,
) -> Result<bool, E> {
    let mut first_words: Vec<WordId> = (0..words).collect();
    first_words.sort_unstable_by_key(|&word| trie.sort_key()(word));
    let mut walk = Walk { trie, order, words: Vec::new(), reached: [0; MAX_ORDER], is_sound: true };
    first_words.into_iter().try_for_each(|word| walk.descend(&[], word..word + 1, visit))?;
    Ok(walk.is_sound)
}

struct Walk<'a, T> {
    trie: &'a T,
    order: usize,
    words: Vec<WordId>,
    /// Where the last range of children at each level ended. Ranges that overlapped could take for ever to list.
    reached: [u32; MAX_ORDER],
    is_sound: bool,
}

impl<T: Children> Walk<'_, T> {
    /// Visits the n-grams under `slots`, the children of the words so far, whose suffixes are `contexts`.
    fn descend<E>(
        &mut self,
        contexts: &[Node],
        slots: std::ops::Range<u32>,
        visit: &mut impl FnMut(&[WordId], &Node) -> Result<(), E>,
    ) -> Result<(), E> {
        let (trie, level, mut suffixes) = (self.trie, self.words.len(), [0; MAX_ORDER]);
        let mut longer = [Node::default(); MAX_ORDER];
        for slot in slots {
            let Some(word) = trie.last_word(contexts, slot, &mut suffixes) else { continue };
            let node = trie.node(level, slot);
            self.words.push(word);
            if self.words.len() == self.order {
                visit(&self.words, &node)?;
            } else if node.begin < node.end {
                self.is_sound &= std::mem::replace(&mut self.reached[level], node.end) <= node.begin;
                (0..level).for_each(|shorter| longer[shorter] = trie.node(shorter, suffixes[shorter]));
                longer[level] = node;
                if self.is_sound {
                    self.descend(&longer[..=level], node.begin..node.end, visit)?;
                }
            }
            self.words.pop();
        }
        Ok(())
    }
}
