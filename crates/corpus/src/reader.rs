//! Reading any annotated file, a sentence at a time.

use sentval_text::Input;

use crate::detect::detect;
use crate::formats::{Parse, anncorra, brackets, chunked, columns, conllu, fasta, inline, ssf, tagged, text};
use crate::lines::Lines;
use crate::{Cut, Error, Format, Sentence, Writer};

/// What the content of a file cannot say.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The format, if it is not to be recognised from the content.
    pub format: Option<Format>,
    /// Names for the columns of a column file, one of them `form`. By default the words come first, or second after
    /// their numbers, and the other columns go by number.
    pub columns: Vec<String>,
    /// The inline marks that are labels; all other marks are dropped. By default all are labels, and may not overlap.
    pub fields: Vec<String>,
    /// Gives each sentence with a tree the column `chunk`, with its [`chunks`](crate::chunks).
    pub chunks: bool,
    /// How to cut raw text. Without this, a file is never taken for raw text.
    pub cut: Option<Cut>,
}

/// The sentences of one input. It ends after an error. Sentences of AnnCorra and SSF that are no trees are
/// [skipped](Self::take_skipped).
pub struct Reader {
    lines: Lines,
    format: Format,
    separator: char,
    parser: Option<Box<dyn Parse + Send>>,
    skipped: Vec<Error>,
}

impl Reader {
    /// Opens an input and recognises its format.
    pub fn open(input: &Input, options: &ReadOptions) -> Result<Self, Error> {
        Self::of(Lines::open(input)?, options)
    }

    pub(crate) fn of(lines: Lines, options: &ReadOptions) -> Result<Self, Error> {
        let head = lines.head();
        let format = options.format.unwrap_or_else(|| detect(&head, options.cut));
        let mut separator = '\t';
        let parser: Box<dyn Parse + Send> = match format {
            Format::Conllu => Box::new(conllu::Parser),
            Format::Columns => {
                let parser = columns::Parser::new(&head, &options.columns).map_err(|why| lines.error_at(1, why))?;
                separator = parser.separator();
                Box::new(parser)
            }
            Format::Tagged => Box::new(tagged::Parser),
            Format::Inline => Box::new(inline::Parser { fields: options.fields.clone() }),
            Format::Fasta => Box::new(fasta::Parser),
            Format::Brackets => Box::new(brackets::Parser::new(options.chunks)),
            Format::Anncorra => Box::new(anncorra::Parser::default()),
            Format::Ssf => Box::new(ssf::Parser),
            Format::Chunked => Box::new(chunked::Parser::new(&head)),
            Format::Text => Box::new(text::Parser::new(options.cut.unwrap_or_default())),
        };
        Ok(Self { lines, format, separator, parser: Some(parser), skipped: Vec::new() })
    }

    /// What messages call the input.
    pub fn name(&self) -> &str {
        self.lines.name()
    }

    /// The input's format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Why each sentence that was skipped since the last call is no tree.
    pub fn take_skipped(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.skipped)
    }

    /// A writer of the same format, with the same separator between columns.
    pub fn writer(&self) -> Writer {
        Writer { separator: self.separator, ..Writer::new(self.format) }
    }
}

impl Iterator for Reader {
    type Item = Result<Sentence, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.parser.as_mut()?.parse(&mut self.lines).transpose() {
                Some(Err(error)) if matches!(&error, Error::Content { problem, .. } if problem.is_unresolved()) => {
                    self.skipped.push(error);
                }
                next => {
                    self.parser.take_if(|_| !matches!(next, Some(Ok(_))));
                    return next;
                }
            }
        }
    }
}
