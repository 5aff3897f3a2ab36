//! Estimating an interpolated modified Kneser-Ney model.
//!
//! The text becomes word ids; the window at each place is sent to the partition of its first word and sorted there;
//! one pass over the sorted windows counts every order; then the orders are interpolated from the lowest up. All that
//! grows with the text is in spools, so the steps are the same whether or not it fits in memory.

mod count;
mod discount;
mod estimate;
mod interpolate;
mod options;
mod read;
mod window;

use std::io::Write;
use std::sync::Arc;

pub use discount::Discounts;
pub use options::{ArpaStyle, Options};
use sentval_store::Writer;

use crate::external::{Spool, SpoolWriter, Workspace};
use crate::numbering::Numbering;
use crate::trie::Trie;
use crate::vocabulary::Interner;
use crate::{END, Error, Layout, Model, Result, SYMBOLS, Table, UNKNOWN, WordId, arpa};

/// About how many words one task turns into windows.
const PIECE_WORDS: usize = 1 << 16;

/// Takes text, then estimates a model on all of rayon's threads.
pub struct Trainer {
    options: Options,
    workspace: Arc<Workspace>,
    words: Interner,
    frequencies: Vec<u64>,
    /// The text so far, as whole sentences that each end in `</s>`.
    pieces: Vec<Spool<WordId>>,
    piece: Vec<WordId>,
    skipped_symbols: u64,
}

/// What training saw and did.
#[derive(Clone, Debug)]
pub struct Report {
    /// How many sentences the text has.
    pub sentences: u64,
    /// How many words it has.
    pub tokens: u64,
    /// How many `<s>`, `</s>` and `<unk>` were dropped from it.
    pub skipped_symbols: u64,
    /// The figures of each order, from unigrams up.
    pub orders: Vec<OrderReport>,
    /// How much went to the temporary file at its fullest.
    pub spilled_bytes: u64,
    /// The budget that the vocabulary needs, if it was given less and so used more.
    pub needed_memory: Option<usize>,
}

/// What training found at one order.
#[derive(Clone, Debug)]
pub struct OrderReport {
    /// How many different n-grams the text has.
    pub seen: u64,
    /// How many are left after pruning.
    pub kept: u64,
    /// The discounts that were used.
    pub discounts: Discounts,
    /// Why those are the fallback discounts, if they are.
    pub fallback_cause: Option<String>,
}

impl Trainer {
    /// Starts with no text.
    pub fn new(options: Options) -> Result<Self> {
        options.validate()?;
        Ok(Self {
            workspace: Workspace::new(&options.budget),
            options,
            words: Interner::new(),
            frequencies: vec![0; SYMBOLS.len()],
            pieces: Vec::new(),
            piece: Vec::new(),
            skipped_symbols: 0,
        })
    }

    /// Adds one sentence, without `<s>` and `</s>`. After an error the trainer holds part of the sentence.
    pub fn add_sentence(&mut self, words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<()> {
        for word in words {
            let id = self.words.intern(word.as_ref())?;
            if self.admits(id).map_err(Error::ReservedWord)? {
                self.piece.push(id);
            }
        }
        self.piece.push(END);
        self.end_piece_if_long()
    }

    /// Whether a word of the text is counted or skipped; or the symbol that may not be there.
    #[inline]
    fn admits(&mut self, id: WordId) -> Result<bool, &'static str> {
        match SYMBOLS.get(id as usize) {
            Some(_) if id == UNKNOWN && self.options.count_unknown => Ok(true),
            Some(_) if self.options.skip_symbols => {
                self.skipped_symbols += 1;
                Ok(false)
            }
            Some(symbol) => Err(symbol),
            None => Ok(true),
        }
    }

    fn end_piece_if_long(&mut self) -> Result<()> {
        if self.piece.len() >= PIECE_WORDS { self.end_piece() } else { Ok(()) }
    }

    fn end_piece(&mut self) -> Result<()> {
        self.frequencies.resize(self.words.len(), 0);
        self.piece.iter().for_each(|&id| self.frequencies[id as usize] += 1);
        let mut spool = SpoolWriter::new(&self.workspace);
        spool.extend(&self.piece)?;
        self.pieces.push(spool.take()?);
        self.piece.clear();
        Ok(())
    }

    /// Estimates the model and adds it to a model file, in sections whose names start with `prefix` and a dot.
    pub fn write(self, layout: Layout, writer: &mut Writer, prefix: &str) -> Result<Report> {
        self.options.tokenizer.write(writer, prefix)?;
        let (trie, report) = self.estimate(layout.numbering()?)?;
        layout.write(trie, writer, prefix)?;
        Ok(report)
    }

    /// Estimates the model and writes it as ARPA, with the same bytes as KenLM's `lmplz`.
    pub fn write_arpa(self, style: &ArpaStyle, out: &mut (dyn Write + Send)) -> Result<Report> {
        let (trie, report) =
            if style.collapse_values { self.estimate_collapsed() } else { self.estimate(Numbering::Unchanged) }?;
        if let Some(name) = &style.input_name {
            let tokens = report.tokens;
            let header = format!("# Input file: {name}\n# Token count: {tokens}\n# Smoothing: Modified Kneser-Ney\n");
            out.write_all(header.as_bytes()).map_err(Error::Write)?;
        }
        arpa::write(trie, style.renumber, out)?;
        Ok(report)
    }

    fn estimate_collapsed(self) -> Result<(Trie, Report)> {
        let (words, (trie, report)) = (self.words.clone(), self.estimate(Layout::Fast.numbering()?)?);
        let mut table =
            Table::from_model(&Model::from_writing(|writer, prefix| Layout::Fast.write(trie, writer, prefix))?)?;
        table.collapse_backoffs();
        let earliness = |word: &[u8], _| words.get(word).map_or(0, |id| !id);
        Ok((table.into_trie_by(Numbering::ByFrequency, earliness), report))
    }

    /// Estimates the model and keeps it in memory.
    pub fn into_model(self, layout: Layout) -> Result<Model> {
        Model::from_writing(|writer, prefix| self.write(layout, writer, prefix).map(drop))
    }
}
