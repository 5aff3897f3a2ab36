//! The arguments that say how to write a model, and the file that is written.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Args, ValueEnum};
use flate2::Compression;
use flate2::write::GzEncoder;
use sentval_lm::{Bits, Layout, PREFIX, Table, Tokenizer};
use sentval_store::{AtomicFile, Writer};

use super::note;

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
    /// What to write [default: arpa for standard output, *.arpa and *.arpa.gz; otherwise fast]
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
    Arpa(PathBuf, AtomicFile),
    StandardOutput,
}

impl LayoutArguments {
    pub fn create(&self, path: &Path) -> anyhow::Result<Destination> {
        let (name, is_standard_output) = (path.to_string_lossy().to_lowercase(), path == Path::new("-"));
        if [".xz", ".zst", ".bz2"].iter().any(|extension| name.ends_with(extension)) {
            bail!(
                "cannot write {}: only gzip is written; write ARPA to `-` and pipe it to the compressor",
                path.display()
            );
        }
        let layout = match (self.layout, self.bits) {
            (Some(layout), _) => layout,
            _ if is_standard_output || name.ends_with(".arpa") || name.ends_with(".gz") => LayoutName::Arpa,
            (None, Some(_)) => LayoutName::Compact,
            (None, None) => LayoutName::Fast,
        };
        ensure!(self.bits.is_none() || layout == LayoutName::Compact, "--bits is only for the compact layout");
        Ok(match layout {
            LayoutName::Arpa if is_standard_output => Destination::StandardOutput,
            LayoutName::Arpa => {
                Destination::Arpa(path.into(), AtomicFile::create(path).with_context(|| cannot_write(path))?)
            }
            _ if is_standard_output => bail!("only ARPA can go to standard output; name a file"),
            LayoutName::Fast => Destination::Model(Layout::Fast, Writer::create(path)?),
            LayoutName::Compact => {
                Destination::Model(Layout::Compact(self.bits.unwrap_or_default()), Writer::create(path)?)
            }
        })
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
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
            Self::Arpa(path, mut file) => {
                let written = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
                    let mut compressed = GzEncoder::new(&mut file, Compression::new(3));
                    let result = write_arpa(model, &mut compressed);
                    result.and_then(|result| compressed.try_finish().map(|()| result).map_err(sentval_lm::Error::Write))
                } else {
                    write_arpa(model, &mut file)
                };
                match written {
                    Err(sentval_lm::Error::Write(error)) => Err(error).context(cannot_write(&path)),
                    Err(error) => Err(error.into()),
                    Ok(result) => file.commit().map(|()| result).context(cannot_write(&path)),
                }
            }
            Self::StandardOutput => Ok(write_arpa(model, &mut io::stdout())?),
        }
    }

    pub fn write_table(self, table: Table) -> anyhow::Result<()> {
        let tokenizer = table.tokenizer.clone();
        self.write((table, &tokenizer), Table::write, Table::write_arpa)
    }
}
