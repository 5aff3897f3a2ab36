//! Lines to word ids.

use std::ops::Range;

use rayon::prelude::*;
use sentval_text::{Content, Problem};

use super::blocks::{MAX_LINE_BYTES, input_error};
use super::split::find_words;
use super::{Corpus, Portion, Tokenizer};
use crate::vocabulary::Dictionary;
use crate::{END, Result, SYMBOLS, UNKNOWN, WordId};

/// The cache holds words of up to this many bytes, each in one 16-byte slot with its id.
const CACHED_BYTES: usize = 12;
const CACHE_BITS: u32 = 14;
/// By length, the bits of a slot that a word fills. A longer word's mask reaches into the id, so it never matches.
const MASKS: [u128; CACHED_BYTES + 2] = {
    let (mut masks, mut length) = ([0; CACHED_BYTES + 2], 0);
    while length < masks.len() {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// One thread's lines as ids. It must always be used with the same vocabulary, though that may grow.
#[derive(Default)]
pub(crate) struct Encoder {
    /// The ids of the words, with [`END`] after each sentence.
    pub ids: Vec<WordId>,
    /// The places in `ids` of the words that are unknown or are symbols.
    pub unusual: Vec<u32>,
    /// For each sentence, the place after its [`END`].
    sentence_ends: Vec<u32>,
    /// For each record, its line and how many sentences there are up to its end. Empty for plain lines.
    records: Vec<(u64, usize)>,
    /// Each record's label, if they have labels.
    pub labels: Vec<String>,
    first_line: u64,
    /// The words with white space between, and room to read a whole slot from any of them.
    text: Vec<u8>,
    starts: Vec<u32>,
    ends: Vec<u32>,
    cache: Vec<u128>,
    uncached: Vec<u32>,
}

impl Encoder {
    fn encode(&mut self, portion: Portion, name: &str, tokenizer: &Tokenizer, words: &impl Dictionary) -> Result<()> {
        self.text.clear();
        self.records.clear();
        self.labels.clear();
        let failed = |line| move |problem| input_error(name, Some(line), problem);
        match portion {
            Portion::Lines(lines) if *tokenizer == Tokenizer::Whitespace => {
                self.first_line = lines.first;
                self.text.extend_from_slice(lines.bytes);
            }
            Portion::Lines(lines) => {
                self.first_line = lines.first;
                for (number, line) in lines.numbered() {
                    tokenizer.write_sentence(line, &mut self.text).map_err(failed(number))?;
                }
            }
            Portion::Records(records, block) => {
                for record in block {
                    let Content { text, label } = records.read(record)?;
                    self.add_record(record.line, text.as_bytes(), tokenizer).map_err(failed(record.line))?;
                    self.labels.extend(label);
                }
            }
        }
        self.look_up(words);
        Ok(())
    }

    /// Takes each text as a record.
    pub fn encode_texts<'t>(
        &mut self,
        texts: impl Iterator<Item = &'t [u8]>,
        tokenizer: &Tokenizer,
        words: &impl Dictionary,
    ) -> Result<(), Problem> {
        self.text.clear();
        self.records.clear();
        for (number, text) in (1..).zip(texts) {
            if self.text.len() + text.len() > MAX_LINE_BYTES {
                return Err(Problem::TooLarge { what: "text", limit: MAX_LINE_BYTES });
            }
            self.add_record(number, text, tokenizer)?;
        }
        self.look_up(words);
        Ok(())
    }

    fn look_up(&mut self, words: &impl Dictionary) {
        find_words(&self.text, &mut self.starts, &mut self.ends);
        self.text.extend([0; size_of::<u128>()]);
        self.look_up_in_cache();
        self.look_up_the_rest(words);
    }

    /// Each line of a record's text is a sentence.
    fn add_record(&mut self, number: u64, text: &[u8], tokenizer: &Tokenizer) -> Result<(), Problem> {
        let text = text.strip_suffix(b"\n").unwrap_or(text);
        let (mut sentences, mut start) = (self.records.last().map_or(0, |&(_, sentences)| sentences), 0);
        for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
            tokenizer.write_sentence(&text[start..end], &mut self.text)?;
            (sentences, start) = (sentences + 1, end + 1);
        }
        self.records.push((number, sentences));
        Ok(())
    }

    /// A word as it would be in the cache, without an id, and its slot there.
    #[inline(always)]
    fn cache_key(text: &[u8], start: u32, end: u32) -> (u128, usize) {
        let bytes: u128 = bytemuck::pod_read_unaligned(&text[start as usize..][..size_of::<u128>()]);
        let key = bytes & MASKS[((end - start) as usize).min(CACHED_BYTES + 1)];
        let hash = (key as u64 ^ ((key >> 64) as u64).rotate_left(29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (key, (hash >> (64 - CACHE_BITS)) as usize)
    }

    /// Finds the common words with no branch that depends on them.
    fn look_up_in_cache(&mut self) {
        let count = self.starts.len();
        self.cache.resize(1 << CACHE_BITS, 0);
        self.ids.resize(count, 0);
        self.uncached.resize(count, 0);
        self.sentence_ends.resize(count, 0);
        let (text, cache, uncached) = (&self.text[..], &self.cache[..1 << CACHE_BITS], &mut self.uncached[..]);
        let (sentence_ends, mut missed, mut sentences) = (&mut self.sentence_ends[..], 0, 0);
        for (place, ((&start, &end), id)) in (0..).zip(self.starts.iter().zip(&self.ends).zip(&mut self.ids)) {
            let (key, slot) = Self::cache_key(text, start, end);
            *id = (cache[slot] >> (8 * CACHED_BYTES)) as WordId;
            (uncached[missed], sentence_ends[sentences]) = (place, place + 1);
            missed += usize::from(cache[slot] & MASKS[CACHED_BYTES] != key);
            sentences += usize::from(key as u8 == b'\n');
        }
        self.uncached.truncate(missed);
        self.sentence_ends.truncate(sentences);
    }

    fn look_up_the_rest(&mut self, words: &impl Dictionary) {
        let Self { text, starts, ends, uncached, ids, unusual, cache, .. } = self;
        let word =
            |number: usize| &text[starts[uncached[number] as usize] as usize..ends[uncached[number] as usize] as usize];
        unusual.clear();
        words.get_all(uncached.len(), word, |number, id| {
            let (place, is_line_end) = (uncached[number] as usize, word(number) == b"\n");
            ids[place] = if is_line_end { END } else { id.unwrap_or(UNKNOWN) };
            if (ids[place] as usize) < SYMBOLS.len() && !is_line_end {
                unusual.push(place as u32);
            } else if word(number).len() <= CACHED_BYTES {
                let (key, slot) = Self::cache_key(text, starts[place], ends[place]);
                cache[slot] = key | u128::from(ids[place]) << (8 * CACHED_BYTES);
            }
        });
    }

    /// The word at a place in `ids`.
    pub fn word(&self, place: usize) -> &[u8] {
        match &self.text[self.starts[place] as usize..self.ends[place] as usize] {
            b"\n" => SYMBOLS[END as usize].as_bytes(),
            word => word,
        }
    }

    pub fn sentences(&self) -> usize {
        self.sentence_ends.len()
    }

    /// The places in `ids` of a sentence's words, without its [`END`].
    pub fn sentence(&self, number: usize) -> Range<usize> {
        let start = number.checked_sub(1).map_or(0, |previous| self.sentence_ends[previous]);
        start as usize..self.sentence_ends[number] as usize - 1
    }

    /// The sentences of each record or plain line.
    pub fn records(&self) -> impl Iterator<Item = Range<usize>> {
        let plain = if self.records.is_empty() { 1..self.sentences() + 1 } else { 0..0 };
        let ends = plain.chain(self.records.iter().map(|&(_, end)| end));
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
    }

    /// The line of the input that holds a place in `ids`.
    pub fn line_of(&self, place: usize) -> u64 {
        let sentence = self.sentence_ends.partition_point(|&end| end as usize <= place);
        let record = self.records.iter().find(|&&(_, end)| sentence < end);
        record.map_or(self.first_line + sentence as u64, |&(line, _)| line)
    }
}

/// An encoder for each thread, each with something else that the thread keeps from one block to the next.
pub(crate) struct Encoders<Extra>(pub Vec<(Encoder, Extra)>);

impl<Extra: Send> Encoders<Extra> {
    pub fn new(extras: impl IntoIterator<Item = Extra>) -> Self {
        Self(extras.into_iter().map(|extra| (Encoder::default(), extra)).collect())
    }

    /// Shares the portion out in order, and has each encoder do its share and `then` something with it.
    pub fn encode(
        &mut self,
        portion: Portion,
        (corpus, tokenizer, words): (&Corpus, &Tokenizer, &impl Dictionary),
        then: impl Fn(&Encoder, &mut Extra) -> Result<()> + Sync,
    ) -> Result<()> {
        let shares = portion.share(self.0.len()).into_par_iter().zip(&mut self.0);
        let encode = |(share, (encoder, extra)): (Portion, &mut (Encoder, Extra))| {
            encoder.encode(share, corpus.input.name(), tokenizer, words).and_then(|()| then(encoder, extra))
        };
        // Collecting them all makes the error that is reported the first in the text.
        shares.map(encode).collect::<Vec<_>>().into_iter().collect()
    }
}
