//! Plain text as word numbers, and where each word occurs.

use foldhash::HashMap;
use rayon::prelude::*;
use sentval_text::{Input, sentences, treebank_tokens};

use super::{ClassOptions, key_of};
use crate::Error;
use crate::features::plain;

/// Text past this many tokens is not read; a token takes about 10 bytes.
const MAX_TOKENS: usize = 500_000_000;
const BATCH_BYTES: usize = 4 << 20;
/// A common word is judged by about this many of its occurrences, evenly spread.
const SAMPLES: u32 = 10_000;
/// The key of the token that stands between sentences.
const BOUNDARY: u64 = 0;

/// What is known of a word.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    pub key: u64,
    pub count: u32,
    /// How often it stood where no rule demands a capital: in lower case, with a capital, and all in capitals.
    pub cases: [u32; 3],
}

pub(super) struct Text {
    /// The words that are common enough, commonest first. Any other has the number `words.len()`.
    pub words: Vec<Word>,
    pub tokens: Vec<u32>,
    /// For each word, positions in `tokens`.
    pub occurrences: Vec<Vec<u32>>,
}

/// Each token's key, and its index into [`Word::cases`] if it counts.
fn tokens_of(line: &str) -> Vec<(u64, Option<u8>)> {
    let mut tokens = Vec::new();
    for sentence in sentences(line) {
        let mut is_inside = false;
        for token in treebank_tokens(&sentence.text, &sentence.tokens) {
            let word = plain(token.text(&sentence.text));
            let capitals = word.chars().filter(|letter| letter.is_uppercase()).take(2).count() as u8;
            let key = if capitals == 0 { key_of(&word) } else { key_of(&word.to_lowercase()) };
            tokens.push((key, is_inside.then_some(capitals)));
            is_inside = !matches!(&*word, "\"" | "'" | ":" | "(");
        }
        tokens.push((BOUNDARY, None));
    }
    tokens
}

impl Text {
    pub fn read(inputs: &[Input], options: &ClassOptions) -> Result<Self, Error> {
        let (mut numbers, mut words, mut tokens) = (HashMap::<u64, u32>::default(), Vec::<Word>::new(), Vec::new());
        for input in inputs {
            let mut lines = input.lines()?;
            while tokens.len() < MAX_TOKENS {
                let (mut batch, mut bytes) = (Vec::new(), 0);
                while let Some(line) = (bytes < BATCH_BYTES).then(|| lines.next()).flatten().transpose()? {
                    bytes += line.len() + 1;
                    batch.push(line);
                }
                if batch.is_empty() {
                    break;
                }
                for (key, case) in
                    batch.par_iter().map(|line| tokens_of(line)).collect::<Vec<_>>().into_iter().flatten()
                {
                    let number = *numbers.entry(key).or_insert_with(|| {
                        words.push(Word { key, ..Word::default() });
                        words.len() as u32 - 1
                    });
                    let word = &mut words[number as usize];
                    word.count += 1;
                    case.into_iter().for_each(|case| word.cases[usize::from(case)] += 1);
                    tokens.push(number);
                }
            }
        }
        Ok(Self::ranked(&words, tokens, options))
    }

    fn ranked(all: &[Word], mut tokens: Vec<u32>, options: &ClassOptions) -> Self {
        let mut kept: Vec<usize> = (0..all.len()).filter(|&word| all[word].count >= options.min_count).collect();
        kept.sort_by_key(|&word| std::cmp::Reverse(all[word].count));
        kept.truncate(options.max_words);
        let mut ranks = vec![kept.len() as u32; all.len()];
        (0..).zip(&kept).for_each(|(rank, &word)| ranks[word] = rank);
        let words: Vec<Word> = kept.iter().map(|&word| all[word]).collect();
        let (mut occurrences, mut skips) = (vec![Vec::new(); words.len()], vec![0; words.len()]);
        for (position, token) in (0..).zip(&mut tokens) {
            *token = ranks[*token as usize];
            match skips.get_mut(*token as usize) {
                Some(skip @ 0) => {
                    occurrences[*token as usize].push(position);
                    *skip = words[*token as usize].count / SAMPLES;
                }
                Some(skip) => *skip -= 1,
                None => {}
            }
        }
        Self { words, tokens, occurrences }
    }
}
