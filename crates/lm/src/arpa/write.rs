//! Writing ARPA as KenLM does, to the byte: n-grams sorted by their last word, then by the one before, and so on.

use std::io::Write;

use crate::error::Spilled;
use crate::external::{Key, Mailbag, Partitions, Reader, Spool, SpoolWriter, pipeline, sort, with_key};
use crate::kenlm::word_hash;
use crate::layout::bit_width;
use crate::trie::{Context, Entry, Level, Trie};
use crate::{Error, Result, Vocabulary, WordId};

/// How many lines have their words fetched together.
const GROUP: usize = 128;

/// With `renumber`, words are ordered as in KenLM's trie and not by their ids.
pub(crate) fn write(mut trie: Trie, renumber: bool, out: &mut (dyn Write + Send)) -> Result<()> {
    let new_ids = if renumber { sort_by_hash(&mut trie.vocabulary) } else { Vec::new() };
    let counts: String = (1..).zip(trie.sizes()).map(|(order, size)| format!("ngram {order}={size}\n")).collect();
    write!(out, "\\data\\\n{counts}").map_err(Error::Write)?;
    for order in 1..=trie.order() {
        write!(out, "\n\\{order}-grams:\n").map_err(Error::Write)?;
        let word_bits = bit_width(trie.vocabulary.len() as u32 - 1);
        let line = Line { order, word_bits, has_backoff: order < trie.order(), new_ids: &new_ids };
        with_key!(order as u32 * word_bits + line.value_bits(), K => write_level::<K>(&mut trie, line, out))?;
    }
    out.write_all(b"\n\\end\\\n").and_then(|()| out.flush()).map_err(Error::Write)
}

/// Returns the new id of each old one.
fn sort_by_hash(vocabulary: &mut Vocabulary) -> Vec<WordId> {
    let mut old_ids: Vec<WordId> = (0..vocabulary.len() as WordId).collect();
    old_ids[1..].sort_by_cached_key(|&id| word_hash(vocabulary.word(id)));
    *vocabulary = Vocabulary::from_words(old_ids.iter().map(|&id| vocabulary.word(id)));
    let mut new_ids = vec![0; old_ids.len()];
    (0..).zip(old_ids).for_each(|(new, old)| new_ids[old as usize] = new);
    new_ids
}

/// How a line is packed for sorting: last word highest, then the earlier ones, the probability and the back-off.
#[derive(Clone, Copy)]
struct Line<'a> {
    order: usize,
    word_bits: u32,
    has_backoff: bool,
    /// Empty unless the words are renumbered.
    new_ids: &'a [WordId],
}

impl Line<'_> {
    #[inline(always)]
    fn id(self, entry: Entry) -> WordId {
        self.new_ids.get(entry.word as usize).copied().unwrap_or(entry.word)
    }

    fn value_bits(self) -> u32 {
        if self.has_backoff { 64 } else { 32 }
    }

    /// Walks a part of the trie in order and posts each n-gram to its last word.
    fn post_all<K: Key>(self, part: Vec<Level>, bag: &mut Mailbag<K>) -> Spilled {
        let (unigrams, ngrams) = (part[0].entries.len() as u32, part[self.order - 1].entries.len());
        let mut levels: Vec<(Reader<Entry>, Reader<Context>)> =
            part.into_iter().map(|level| (level.entries.reader(), level.contexts.reader())).collect();
        let (last, context) = (self.order - 1, &mut [0; crate::MAX_ORDER]);
        // How many siblings are still to come at each level.
        let (mut left, mut level) = ([unigrams; crate::MAX_ORDER], 0);
        for _ in 0..ngrams {
            while level < last || left[level] == 0 {
                if left[level] == 0 {
                    level -= 1;
                    continue;
                }
                left[level] -= 1;
                (context[level], left[level + 1]) =
                    (self.id(levels[level].0.read()?), levels[level].1.read()?.children);
                level += 1;
            }
            left[last] -= 1;
            let entry = levels[last].0.read()?;
            let last_word = K::zeroed().push(self.word_bits, self.id(entry));
            let words = context[..last].iter().rfold(last_word, |words, &word| words.push(self.word_bits, word));
            let mut line = words.push(32, entry.log10.to_bits());
            if self.has_backoff {
                line = line.push(32, levels[last].1.read()?.backoff.to_bits());
            }
            bag.post(self.id(entry), line)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn word<K: Key>(self, line: K, place: usize) -> WordId {
        line.field(self.value_bits() + place as u32 * self.word_bits, self.word_bits)
    }

    fn format<K: Key>(self, lines: &[K], vocabulary: &Vocabulary, numbers: &mut Numbers, text: &mut Vec<u8>) {
        let mut spans = vec![0..0; lines.len() * self.order];
        for (&line, spans) in lines.iter().zip(spans.chunks_exact_mut(self.order)) {
            spans.iter_mut().enumerate().for_each(|(place, span)| *span = vocabulary.span(self.word(line, place)));
        }
        for (&line, words) in lines.iter().zip(spans.chunks_exact(self.order)) {
            numbers.append(line.field(self.value_bits() - 32, 32), text);
            for (place, word) in words.iter().enumerate() {
                text.push(if place == 0 { b'\t' } else { b' ' });
                vocabulary.append(word.clone(), text);
            }
            if self.has_backoff {
                text.push(b'\t');
                numbers.append(line.field(0, 32), text);
            }
            text.push(b'\n');
        }
    }
}

/// Writes the shortest decimals that read back exactly, and remembers recent ones, since few values are common.
struct Numbers(Vec<Number>);

#[derive(Clone, Copy)]
struct Number {
    bits: u32,
    length: u8,
    digits: [u8; 24],
}

impl Numbers {
    const SLOT_BITS: u32 = 8;

    fn new() -> Self {
        Self(vec![Number::new(0); 1 << Self::SLOT_BITS])
    }

    #[inline(always)]
    fn append(&mut self, bits: u32, text: &mut Vec<u8>) {
        let number = &mut self.0[(bits.wrapping_mul(0x9E37_79B9) >> (32 - Self::SLOT_BITS)) as usize];
        if number.bits != bits {
            *number = Number::new(bits);
        }
        text.extend_from_slice(&number.digits);
        text.truncate(text.len() - number.digits.len() + usize::from(number.length));
    }
}

impl Number {
    fn new(bits: u32) -> Self {
        let (mut buffer, mut digits) = (zmij::Buffer::new(), [0; 24]);
        let shortest = buffer.format(f32::from_bits(bits));
        let shortest = shortest.strip_suffix(".0").unwrap_or(shortest);
        digits[..shortest.len()].copy_from_slice(shortest.as_bytes());
        Self { bits, length: shortest.len() as u8, digits }
    }
}

fn write_level<K: Key>(trie: &mut Trie, line: Line, out: &mut (dyn Write + Send)) -> Result<()> {
    let (workspace, level) = (trie.workspace.clone(), line.order - 1);
    let mut lines_of_word = vec![0u32; trie.vocabulary.len()];
    for part in &trie.parts {
        part[level].entries.clone().for_each(|entry| lines_of_word[line.id(entry) as usize] += 1)?;
    }
    let plan = workspace.plan(trie.vocabulary.len(), trie.sizes()[level] as usize * size_of::<K>());
    let most_lines = plan.partition_bytes / size_of::<K>();
    let partitions = Partitions::new(lines_of_word.into_iter().map(|lines| lines as usize), most_lines);
    let parts: Vec<Vec<Level>> = match line.has_backoff {
        true => trie.parts.iter().map(|part| part[..=level].to_vec()).collect(),
        false => std::mem::take(&mut trie.parts),
    };
    let weight = |part: &Vec<Level>| part[level].entries.len();
    let (_, inboxes) =
        partitions.distribute(&workspace, plan.lanes, parts, weight, |part, bag| line.post_all(part, bag))?;

    let format = |inbox: Spool<K>| -> Result<_> {
        let (mut spool, mut numbers, mut text) = (SpoolWriter::new(&workspace), Numbers::new(), Vec::new());
        sort(inbox, &workspace, plan.run_bytes, |sorted| {
            sorted.chunks(GROUP).try_for_each(|lines| {
                text.clear();
                line.format(lines, &trie.vocabulary, &mut numbers, &mut text);
                spool.extend(&text)
            })
        })?;
        Ok(spool.take()?)
    };
    pipeline(inboxes.into_iter().map(Ok), plan.lanes, format, |text| {
        text.chunks().try_for_each(|chunk| out.write_all(&chunk?).map_err(Error::Write))
    })
}
