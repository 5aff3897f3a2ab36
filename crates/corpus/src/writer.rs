//! Writing sentences in any format.

use crate::formats::{anncorra, chunked, columns, conllu, fasta, inline, ssf, tagged};
use crate::{Format, Problem, Sentence, column};

/// How to write sentences.
#[derive(Clone, Debug)]
pub struct Writer {
    /// The format.
    pub format: Format,
    /// What stands between the cells of a column file.
    pub separator: char,
    /// The column to write in the formats that hold only one; by default [`Sentence::label_column`].
    pub column: Option<String>,
}

impl Writer {
    /// A writer with the default settings.
    pub fn new(format: Format) -> Self {
        Self { format, separator: '\t', column: None }
    }

    /// Appends a sentence to `out`.
    pub fn write(&self, sentence: &Sentence, out: &mut String) -> Result<(), Problem> {
        let labels = || sentence.labels(self.column.as_deref()).map(|column| &column.values[..]);
        let unwritable = |cause| Problem::Unwritable { format: self.format, cause };
        match self.format {
            Format::Brackets => out.extend([&sentence.bracketed()?.to_string(), "\n"]),
            _ if sentence.is_empty() => {}
            Format::Conllu => conllu::write(sentence, out),
            Format::Columns => columns::write(sentence, self.separator, out),
            Format::Anncorra => anncorra::write(sentence, out)?,
            Format::Ssf => ssf::write(sentence, out)?,
            Format::Chunked => chunked::write(sentence, out)?,
            Format::Tagged
                if sentence.is_grouped() && self.column.as_ref().is_none_or(|name| name == column::SUPERTAG) =>
            {
                chunked::write(sentence, out)?;
            }
            Format::Tagged => tagged::write(sentence.words(), labels()?, out).map_err(unwritable)?,
            Format::Inline => inline::write(sentence, labels()?, out).map_err(unwritable)?,
            Format::Fasta if sentence.columns().len() == 1 => fasta::write(sentence, None, out).map_err(unwritable)?,
            Format::Fasta => fasta::write(sentence, Some(labels()?), out).map_err(unwritable)?,
            Format::Text => out.extend([sentence.text().trim_end(), "\n"]),
        }
        Ok(())
    }
}
