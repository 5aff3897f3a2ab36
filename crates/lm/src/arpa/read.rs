//! Reading ARPA, with the liberties that its many writers take.

use memchr::memmem;
use rayon::prelude::*;

use super::entries::{Entries, Fault, Section, UPPER_UNKNOWN, quote};
use crate::table::{Builder, Values};
use crate::text::{Blocks, Lines};
use crate::{BEGIN, END, Error, MAX_ORDER, Result, SYMBOLS, Table, UNKNOWN};

const SHARE_BYTES: usize = 1 << 20;
/// How much text may come before `\data\`; any more and this is some other kind of file.
const MAX_PREAMBLE_LINES: u64 = 1000;

/// How to treat the gaps in an ARPA file.
#[derive(Clone, Copy, Debug)]
pub struct ArpaOptions {
    /// The log10 probability of `<unk>` if the file has none.
    pub unknown_log10: f32,
    /// Repair what would be errors: positive log probabilities, back-offs at the highest order, n-grams whose context
    /// is missing, and a missing `<s>` or `</s>`, which is then scored like `<unk>`.
    pub lenient: bool,
}

impl Default for ArpaOptions {
    fn default() -> Self {
        Self { unknown_log10: -100.0, lenient: false }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Preamble,
    Counts,
    /// In the section of this order.
    Ngrams(usize),
    Ended,
}

struct Parser<'a> {
    name: &'a str,
    options: ArpaOptions,
    stage: Stage,
    /// The header's count for each order. Nothing is allocated on their word.
    counts: Vec<u64>,
    read_in_section: u64,
    last_line: u64,
    model: Builder,
    /// The values of `<UNK>`, which wait until it is known whether there is an `<unk>` too.
    upper_unknown: Option<Values>,
}

pub(crate) fn read(blocks: Blocks, name: &str, options: ArpaOptions) -> Result<Table> {
    let (stage, model) = (Stage::Preamble, Builder::new());
    let mut parser = Parser {
        name,
        options,
        stage,
        counts: Vec::new(),
        read_in_section: 0,
        last_line: 0,
        model,
        upper_unknown: None,
    };
    blocks.for_each(SHARE_BYTES * rayon::current_num_threads(), |lines| parser.read(lines))?;
    match parser.stage {
        Stage::Ended => Ok(parser.model.finish(parser.counts.len())),
        Stage::Preamble => Err(Error::NotAModel { file: name.into() }),
        _ => Err(parser.fault((parser.last_line, "the file ends before `\\end\\`; it may be truncated".into()))),
    }
}

impl Parser<'_> {
    fn fault(&self, (line, problem): Fault) -> Error {
        Error::malformed(self.name, Some(line), &problem)
    }

    fn read(&mut self, mut lines: Lines) -> Result<()> {
        while !lines.bytes.is_empty() {
            match self.stage {
                Stage::Ngrams(order) if !lines.bytes.starts_with(b"\\") => {
                    let length = memmem::find(lines.bytes, b"\n\\").map_or(lines.bytes.len(), |at| at + 1);
                    let section =
                        Section { order, is_highest: order == self.counts.len(), is_lenient: self.options.lenient };
                    let entries = lines.split_off(length);
                    if order == 1 { self.read_unigrams(section, entries) } else { self.read_longer(section, entries) }?;
                }
                Stage::Preamble if lines.first > MAX_PREAMBLE_LINES => {
                    return Err(Error::NotAModel { file: self.name.into() });
                }
                _ => {
                    let line = lines.split_off(1);
                    self.read_heading(line.bytes.trim_ascii()).map_err(|problem| self.fault((line.first, problem)))?;
                }
            }
            self.last_line = lines.first - 1;
        }
        Ok(())
    }

    fn read_heading(&mut self, line: &[u8]) -> Result<(), String> {
        match self.stage {
            _ if line.is_empty() => {}
            Stage::Preamble if line == b"\\data\\" => self.stage = Stage::Counts,
            Stage::Preamble if line.starts_with(b"iARPA") || line.starts_with(b"qARPA") => {
                return Err("this is IRSTLM's own format; `compile-lm --text=yes` turns it into ARPA".into());
            }
            Stage::Preamble => {}
            Stage::Counts if self.counts.is_empty() || !line.starts_with(b"\\") => self.read_count(line)?,
            Stage::Counts => self.start_section(1, line)?,
            Stage::Ngrams(order) => {
                self.end_section(order)?;
                self.start_section(order + 1, line)?;
            }
            Stage::Ended => return Err(format!("{} comes after `\\end\\`", quote(line))),
        }
        Ok(())
    }

    fn read_count(&mut self, line: &[u8]) -> Result<(), String> {
        let order = self.counts.len() + 1;
        let squeezed: String = String::from_utf8_lossy(line).split_whitespace().collect();
        let count = squeezed.strip_prefix(&format!("ngram{order}=")).and_then(|count| count.parse().ok());
        self.counts.push(count.ok_or_else(|| format!("`ngram {order}=COUNT` is expected, not {}", quote(line)))?);
        if order > MAX_ORDER {
            return Err(format!("the highest order that can be read is {MAX_ORDER}"));
        } else if self.counts[order - 1] >= u32::MAX.into() {
            return Err("at most 4 billion n-grams of each order can be read".into());
        }
        Ok(())
    }

    fn start_section(&mut self, order: usize, line: &[u8]) -> Result<(), String> {
        let (expected, stage) = match order > self.counts.len() {
            true => ("\\end\\".into(), Stage::Ended),
            false => (format!("\\{order}-grams:"), Stage::Ngrams(order)),
        };
        (self.stage, self.read_in_section) = (stage, 0);
        if (2..=self.counts.len()).contains(&order) {
            self.model.reserve(order, self.counts[order - 1] as usize);
        }
        if line == expected.as_bytes() { Ok(()) } else { Err(format!("`{expected}` is expected, not {}", quote(line))) }
    }

    fn end_section(&mut self, order: usize) -> Result<(), String> {
        let (expected, found) = (self.counts[order - 1], self.read_in_section);
        if found != expected {
            return Err(format!(
                "the header counts {expected} {order}-grams, but the section that ends here has {found}"
            ));
        }
        if order == 1 { self.complete_symbols() } else { Ok(()) }
    }

    fn complete_symbols(&mut self) -> Result<(), String> {
        let unknown = match (self.model.unigram(UNKNOWN), self.upper_unknown) {
            (Some(unknown), Some(upper)) => {
                self.model.add_unigram(UPPER_UNKNOWN, upper).map_err(|error| error.to_string())?;
                unknown
            }
            (one, other) => {
                one.or(other).unwrap_or(Values { log10: self.options.unknown_log10, backoff: 0.0, count: 0 })
            }
        };
        for symbol in [UNKNOWN, BEGIN, END] {
            let name = SYMBOLS[symbol as usize];
            if symbol != UNKNOWN && self.model.unigram(symbol).is_none() && !self.options.lenient {
                return Err(format!("`{name}` is not among the unigrams; a lenient conversion scores it like `<unk>`"));
            }
            self.model.add_unigram(name.as_bytes(), unknown).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    fn read_unigrams(&mut self, section: Section, lines: Lines) -> Result<()> {
        for (number, line) in lines.numbered() {
            let mut word = &line[..0];
            let values = section.parse(line, |only| word = only).map_err(|problem| self.fault((number, problem)))?;
            self.read_in_section += u64::from(values.is_some());
            match values {
                Some(values) if word == UPPER_UNKNOWN => self.upper_unknown = Some(values),
                Some(values) => drop(self.model.add_unigram(word, values)?),
                None => {}
            }
        }
        Ok(())
    }

    fn read_longer(&mut self, section: Section, lines: Lines) -> Result<()> {
        let shares = lines.share(rayon::current_num_threads()).into_par_iter();
        for entries in shares.map(|lines| section.parse_all(lines, &self.model)).collect::<Vec<_>>() {
            let Entries { lines, words, values, places } = entries.map_err(|fault| self.fault(fault))?;
            self.read_in_section += lines.len() as u64;
            for (number, ngram) in words.chunks_exact(section.order).enumerate() {
                let context = &ngram[..section.order - 1];
                if places[number].is_none() && !section.is_lenient && self.model.find(context).is_none() {
                    let words: Vec<_> = context.iter().map(|&id| self.model.words().word(id)).collect();
                    let context = quote(&words.join(&b' '));
                    let problem = format!("the context {context} is not in the model; a lenient conversion adds it");
                    return Err(self.fault((lines[number], problem)));
                }
                self.model.add(ngram, places[number], values[number]);
            }
        }
        Ok(())
    }
}
