//! Documents, read a passage at a time so that plain text of any size takes little memory.

use std::path::Path;

use crate::{Error, Input, Lines, Locator, Position, Problem, Sentence, markdown, plain, sentence};

/// Markdown is parsed whole, up to this size.
pub const MAX_MARKDOWN_BYTES: usize = 64 << 20;
const PASSAGE_BYTES: usize = 1 << 18;

/// How a document's prose is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Plain text.
    Plain,
    /// CommonMark with tables, footnotes, maths and front matter.
    Markdown,
    /// Plain text in which each line, even an empty one, is one sentence.
    Lines,
}

impl Format {
    /// The format that a file's extension names, in any letter case and under that of a compressor.
    pub fn of(path: &Path) -> Self {
        match &*path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase() {
            "md" | "markdown" | "mdown" | "mkd" => Self::Markdown,
            "gz" | "zst" | "xz" | "bz2" => Self::of(&path.with_extension("")),
            _ => Self::Plain,
        }
    }
}

/// A stretch of a document and the sentences in it.
#[derive(Debug)]
pub struct Passage {
    /// The source text, which [`Sentence::source_span`] indexes.
    pub source: String,
    /// Where it starts in the document.
    pub start: Position,
    /// Its sentences, in order.
    pub sentences: Vec<Sentence>,
}

impl Passage {
    /// A whole document that is in memory.
    pub fn new(source: impl Into<String>, format: Format) -> Self {
        Self::at(source.into(), format, Position::START)
    }

    fn at(source: String, format: Format, start: Position) -> Self {
        let sentences = match format {
            Format::Plain => {
                let paragraphs = plain::paragraphs(&source, start == Position::START);
                paragraphs.iter().flat_map(|(_, paragraph)| sentence::split(paragraph)).collect()
            }
            Format::Markdown => markdown::paragraphs(&source).iter().flat_map(sentence::split).collect(),
            Format::Lines => {
                let offset = |line: &str| line.as_ptr().addr() - source.as_ptr().addr();
                source.lines().map(|line| Sentence::at(line.into(), offset(line))).collect()
            }
        };
        Self { source, start, sentences }
    }

    /// Gives the lines and columns of offsets into the source.
    pub fn locator(&self) -> Locator<'_> {
        Locator::new(&self.source, self.start)
    }

    /// Removes and returns the end of plain text that may go on in what is yet to be read.
    fn take_unfinished(&mut self) -> String {
        let start_of = |sentence: &Sentence| sentence.source_span(0..sentence.text.len()).start;
        let last_paragraph = plain::paragraphs(&self.source, self.start == Position::START).last().map(|last| last.0);
        let near_end = |&at: &usize| at > self.source.len() / 2;
        let cut = last_paragraph.filter(near_end).or(self.sentences.last().map(start_of).filter(near_end));
        let cut = cut.unwrap_or(self.source.len());
        self.sentences.retain(|sentence| start_of(sentence) < cut);
        self.source.split_off(cut)
    }
}

/// An input as a series of passages. It ends after an error.
pub struct Document {
    lines: Lines,
    format: Format,
    unfinished: String,
    position: Position,
    /// A fault in the input, kept until the text before it has been given out.
    fault: Option<Error>,
    ended: bool,
}

impl Document {
    /// Opens `input` to be read as `format`.
    pub fn open(input: &Input, format: Format) -> Result<Self, Error> {
        let lines = input.lines()?;
        Ok(Self { lines, format, unfinished: String::new(), position: Position::START, fault: None, ended: false })
    }

    /// Reads one passage's text; false if the input has ended.
    fn fill(&mut self, source: &mut String) -> Result<bool, Error> {
        loop {
            if self.format == Format::Lines {
                let Some(line) = self.lines.next_line()? else { return Ok(false) };
                source.extend([line, "\n"]);
            } else if !self.lines.append_piece(source, PASSAGE_BYTES)? {
                return Ok(false);
            }
            match self.format {
                Format::Markdown if source.len() > MAX_MARKDOWN_BYTES => {
                    source.clear();
                    return Err(self
                        .lines
                        .error(Problem::TooLarge { what: "Markdown file", limit: MAX_MARKDOWN_BYTES }));
                }
                Format::Lines if !self.lines.has_line_ready() => return Ok(true),
                Format::Lines | Format::Plain if source.len() >= PASSAGE_BYTES => return Ok(true),
                _ => {}
            }
        }
    }
}

impl Iterator for Document {
    type Item = Result<Passage, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut source = std::mem::take(&mut self.unfinished);
        if !self.ended {
            match self.fill(&mut source) {
                Ok(more) => self.ended = !more,
                Err(error) if matches!(error.problem, Problem::Binary) && self.position == Position::START => {
                    self.ended = true;
                    return Some(Err(error));
                }
                Err(error) => (self.ended, self.fault) = (true, Some(error)),
            }
        }
        if source.is_empty() {
            return self.fault.take().map(Err);
        }
        let mut passage = Passage::at(source, self.format, self.position);
        if !self.ended && self.format == Format::Plain {
            self.unfinished = passage.take_unfinished();
        }
        self.position = passage.locator().locate(passage.source.len());
        Some(Ok(passage))
    }
}
