//! The options of every command that reads annotated files.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sentval_corpus::{Cut, Error, Format, Problem, ReadOptions, Reader, Sentence};
use sentval_text::Input;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reading")]
pub struct ReadArguments {
    /// The format of the input [default: recognised from its content]
    #[arg(long, value_name = "FORMAT", value_parser = format_names())]
    from: Option<Format>,
    /// Names for the columns of a column file, such as form,xpos,chunk [default: form, then numbers]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    /// The inline marks that are labels; the others are dropped [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    fields: Vec<String>,
    /// Give trees the column `chunk`, with their noun and verb chunks
    #[arg(long)]
    chunks: bool,
}

pub fn format_names() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| name.parse())
}

impl ReadArguments {
    /// The options for a second file, whose format and columns may differ.
    pub fn unnamed(&self) -> Self {
        Self { from: None, columns: Vec::new(), fields: self.fields.clone(), chunks: self.chunks }
    }

    /// Visits each sentence of some files, with the name of its file. An empty file among several gets a warning.
    pub fn for_each(
        &self,
        files: &[PathBuf],
        mut visit: impl FnMut(&str, Sentence) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        for input in Input::all(files) {
            let (mut reader, mut count) = (self.open(&input, None)?, 0);
            reader.by_ref().inspect(|_| count += 1).try_for_each(|sentence| visit(input.name(), sentence?))?;
            let problem = report_skipped(&mut reader, count);
            if count == 0 {
                let error = problem.at(input.name(), 1).into();
                if files.len() <= 1 {
                    return Err(error);
                }
                crate::report(&error);
            }
        }
        Ok(())
    }

    /// Opens an input, which is taken for raw text only if there is a way to `cut` it.
    pub fn open(&self, input: &Input, cut: Option<Cut>) -> Result<Reader, Error> {
        Reader::open(input, &self.options(cut))
    }

    pub fn options(&self, cut: Option<Cut>) -> ReadOptions {
        let (columns, fields) = (self.columns.clone(), self.fields.clone());
        ReadOptions { format: self.from, columns, fields, chunks: self.chunks, cut }
    }
}

/// Tells of each sentence that was left out beside the `kept` ones. Returns what is wrong if none was kept.
pub(super) fn report_skipped(reader: &mut Reader, kept: usize) -> Problem {
    let skipped = reader.take_skipped();
    let count = skipped.len();
    if count == 0 {
        return Problem::Empty;
    }
    skipped.into_iter().for_each(|error| crate::report(&error.into()));
    crate::report(&anyhow::anyhow!(
        "{}: left out {count} of {} sentences, which are unresolved",
        reader.name(),
        count + kept
    ));
    Problem::NothingResolved
}

/// Every sentence of an input that must have some.
pub fn read_all(reader: &mut Reader) -> Result<Vec<Sentence>, Error> {
    let sentences: Vec<Sentence> = reader.by_ref().collect::<Result<_, _>>()?;
    let problem = report_skipped(reader, sentences.len());
    if sentences.is_empty() { Err(problem.at(reader.name(), 1)) } else { Ok(sentences) }
}
