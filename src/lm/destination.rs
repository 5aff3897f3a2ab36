//! The arguments that say how to write a model, and the file that is written.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Args, ValueEnum};
use sentval_lm::{Bits, Layout, PREFIX, Table, Tokenizer};
use sentval_store::{AtomicFile, Writer};

use super::note;
use crate::files::{cannot_write, ensure_unread};
use crate::packer::{Packer, is_packed};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LayoutName {
    /// Exact, and the quickest to query: about 14 bytes an n-gram
    Fast,
    /// Quantized: about 3 bytes an n-gram
    Compact,
    /// Text that other tools read
    Arpa,
}

#[derive(Args)]
pub struct LayoutArguments {
    /// What to write [default: arpa for standard output, *.arpa, *.gz and *.zst; otherwise fast]
    #[arg(long)]
    pub layout: Option<LayoutName>,
    /// The compact layout's bits for a probability and for a back-off, from 2 to 16 [default: 8,8]
    #[arg(long, value_name = "P[,B]", value_parser = parse_bits)]
    bits: Option<Bits>,
}

fn parse_bits(text: &str) -> Result<Bits, String> {
    let bits = |text: &str| text.parse().ok().filter(|bits| (2..=16).contains(bits)).ok_or("bits are from 2 to 16");
    let (probability, backoff) = text.split_once(',').unwrap_or((text, text));
    Ok(Bits { probability: bits(probability)?, backoff: bits(backoff)? })
}

/// Where a model goes. It is opened before the work, so that a wrong path fails at once.
pub enum Destination {
    Model(Layout, Writer),
    Arpa(PathBuf, Box<Packer<AtomicFile>>),
    StandardOutput,
}

impl LayoutArguments {
    /// Starts the file, unless it is one of `inputs`.
    pub fn create<'a>(
        &self,
        path: &Path,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> anyhow::Result<Destination> {
        ensure_unread(path, inputs)?;
        let (is_standard_output, is_packed) = (path == Path::new("-"), is_packed(path));
        let is_named_arpa = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("arpa"));
        let layout = match (self.layout, self.bits) {
            (Some(layout), _) => layout,
            _ if is_standard_output || is_named_arpa || is_packed => LayoutName::Arpa,
            (None, Some(_)) => LayoutName::Compact,
            (None, None) => LayoutName::Fast,
        };
        ensure!(self.bits.is_none() || layout == LayoutName::Compact, "--bits is only for the compact layout");
        Ok(match layout {
            LayoutName::Arpa if is_standard_output => Destination::StandardOutput,
            LayoutName::Arpa => {
                let file = AtomicFile::create(path).and_then(|file| Packer::new(path, file));
                Destination::Arpa(path.into(), file.with_context(|| cannot_write(path))?.into())
            }
            _ if is_standard_output => bail!("only ARPA can go to standard output; name a file"),
            _ if is_packed => {
                bail!("{}: only ARPA is compressed, since the others are read in place", cannot_write(path))
            }
            LayoutName::Fast => Destination::Model(Layout::Fast, Writer::create(path)?),
            LayoutName::Compact => {
                Destination::Model(Layout::Compact(self.bits.unwrap_or_default()), Writer::create(path)?)
            }
        })
    }
}

impl Destination {
    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::StandardOutput) && io::stdout().is_terminal()
    }

    /// Writes `model` with whichever of the two functions suits, and puts the file in place.
    pub fn write<M, T>(
        self,
        (model, tokenizer): (M, &Tokenizer),
        write_layout: impl FnOnce(M, Layout, &mut Writer, &str) -> sentval_lm::Result<T>,
        write_arpa: impl FnOnce(M, &mut (dyn Write + Send)) -> sentval_lm::Result<T>,
    ) -> anyhow::Result<T> {
        if !matches!(self, Self::Model(..)) && *tokenizer != Tokenizer::Whitespace {
            note("ARPA cannot record the tokenizer, so give the same --tokenizer when you use this model");
        }
        match self {
            Self::Model(layout, mut writer) => {
                let result = write_layout(model, layout, &mut writer, PREFIX)?;
                writer.finish()?;
                Ok(result)
            }
            Self::Arpa(path, mut file) => match write_arpa(model, &mut file) {
                Err(sentval_lm::Error::Write(error)) => Err(error).context(cannot_write(&path)),
                Err(error) => Err(error.into()),
                Ok(result) => file.finish().and_then(AtomicFile::commit).map(|()| result).context(cannot_write(&path)),
            },
            Self::StandardOutput => Ok(write_arpa(model, &mut io::stdout())?),
        }
    }

    pub fn write_table(self, table: Table) -> anyhow::Result<()> {
        let tokenizer = table.tokenizer.clone();
        self.write((table, &tokenizer), Table::write, Table::write_arpa)
    }
}
