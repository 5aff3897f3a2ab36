//! Documents, read a passage at a time so that plain text of any size takes little memory.

use crate::markup::{Prose, docx, html, latex, markdown, rst};
use crate::{
    Comment, Error, Fault, Format, Input, Lines, Locator, Macros, Position, Problem, Sentence, plain, sentence,
};

/// A document with markup is parsed whole, up to this size.
pub const MAX_MARKUP_BYTES: usize = 64 << 20;
const PASSAGE_BYTES: usize = 1 << 18;

/// A stretch of a document and the sentences in it.
#[derive(Debug)]
pub struct Passage {
    /// The source text, which [`Sentence::source_span`] indexes.
    pub source: String,
    /// Where it starts in the document.
    pub start: Position,
    /// How it was read.
    pub format: Format,
    /// Its sentences, in order, but for a footnote's, which follow those of its paragraph.
    pub sentences: Vec<Sentence>,
    /// The comments in its markup, in order.
    pub comments: Vec<Comment>,
    /// Where its markup is broken, if it is.
    pub fault: Option<Fault>,
}

impl Passage {
    /// A whole document that is in memory. A carriage return that ends a line alone becomes a line feed.
    pub fn new(source: impl Into<String>, format: Format) -> Self {
        Self::with_macros(source, format, &Macros::default())
    }

    /// The same, given a project's own LaTeX commands.
    pub fn with_macros(source: impl Into<String>, format: Format, macros: &Macros) -> Self {
        Self::at(with_line_feeds(source.into()), format, macros, Position::START)
    }

    fn at(source: String, format: Format, macros: &Macros, start: Position) -> Self {
        let prose = match format {
            Format::Plain => {
                let mut prose = Prose::default();
                let paragraphs = plain::paragraphs(&source, start == Position::START);
                prose.paragraphs.extend(paragraphs.into_iter().map(|(_, paragraph)| paragraph));
                prose
            }
            Format::Markdown | Format::Mdx => markdown::read(&source, format),
            Format::Html => html::read(&source),
            Format::Latex => latex::read(&source, macros),
            Format::Rst => rst::read(&source),
            Format::Docx => docx::read_text(&source),
            Format::Lines => {
                let sentence = |(paragraph, line): (usize, &str)| Sentence {
                    paragraph,
                    ..Sentence::at(line.into(), line.as_ptr().addr() - source.as_ptr().addr())
                };
                let sentences = source.lines().enumerate().map(sentence).collect();
                return Self { source, start, format, sentences, comments: Vec::new(), fault: None };
            }
        };
        Self::of_prose(source, format, start, prose)
    }

    fn of_prose(source: String, format: Format, start: Position, mut prose: Prose) -> Self {
        prose.end_paragraph();
        let Prose { paragraphs, mut comments, fault, .. } = prose;
        comments.sort_by_key(|comment| comment.span.start);
        let sentences =
            paragraphs.into_iter().enumerate().flat_map(|(index, one)| sentence::split(index, &one)).collect();
        Self { source, start, format, sentences, comments, fault }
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

fn with_line_feeds(mut text: String) -> String {
    let is_alone = |at: &usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    for at in memchr::memchr_iter(b'\r', text.as_bytes()).filter(is_alone).collect::<Vec<_>>() {
        text.replace_range(at..=at, "\n");
    }
    text
}

/// An input as a series of passages. It ends after an error.
pub struct Document {
    /// `None` once there is no more to read.
    lines: Option<Lines>,
    /// A Word document, which is read whole on opening.
    unpacked: Option<Passage>,
    format: Format,
    macros: Macros,
    unfinished: String,
    position: Position,
    /// A fault in the input, kept until the text before it has been given out.
    fault: Option<Error>,
}

impl Document {
    /// Opens `input` to be read as `format`.
    pub fn open(input: &Input, format: Format) -> Result<Self, Error> {
        Self::with_macros(input, format, &Macros::default())
    }

    /// The same, given a project's own LaTeX commands.
    pub fn with_macros(input: &Input, format: Format, macros: &Macros) -> Result<Self, Error> {
        let (lines, unpacked) = match format {
            Format::Docx => {
                let bytes = input.whole("Word document", docx::MAX_BYTES)?;
                let (source, prose) = docx::read(bytes).map_err(|problem| input.error(None, problem))?;
                (None, Some(Passage::of_prose(source, format, Position::START, prose)))
            }
            _ => (Some(input.lines()?), None),
        };
        let (macros, unfinished) = (macros.clone(), String::new());
        Ok(Self { lines, unpacked, format, macros, unfinished, position: Position::START, fault: None })
    }
}

/// Reads one passage's text; false if the input has ended.
fn fill(lines: &mut Lines, format: Format, source: &mut String) -> Result<bool, Error> {
    loop {
        if format == Format::Lines {
            let Some(line) = lines.next_line()? else { return Ok(false) };
            source.extend([line, "\n"]);
        } else if !lines.append_piece(source, PASSAGE_BYTES)? {
            return Ok(false);
        }
        match format {
            Format::Lines if !lines.has_line_ready() => return Ok(true),
            Format::Lines | Format::Plain if source.len() >= PASSAGE_BYTES => return Ok(true),
            _ if source.len() > MAX_MARKUP_BYTES => {
                source.clear();
                let problem = Problem::TooLarge { what: "document", limit: MAX_MARKUP_BYTES };
                return Err(Error { line: None, ..lines.error(problem) });
            }
            _ => {}
        }
    }
}

impl Iterator for Document {
    type Item = Result<Passage, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Some(mut lines) = self.lines.take() else {
            return self.unpacked.take().map(Ok).or(self.fault.take().map(Err));
        };
        let mut source = std::mem::take(&mut self.unfinished);
        let has_more = match fill(&mut lines, self.format, &mut source) {
            Ok(has_more) => has_more,
            Err(error) if matches!(error.problem, Problem::Binary) && self.position == Position::START => {
                return Some(Err(error));
            }
            Err(error) => {
                self.fault = Some(error);
                false
            }
        };
        if source.is_empty() {
            return self.fault.take().map(Err);
        }
        let mut passage = Passage::at(source, self.format, &self.macros, self.position);
        if let Some(Fault { offset, problem }) = passage.fault.take() {
            let line = Some(passage.locator().locate(offset).line);
            self.fault.get_or_insert(Error { name: lines.name().into(), line, problem });
        }
        if has_more && self.format == Format::Plain {
            self.unfinished = passage.take_unfinished();
        }
        self.position = passage.locator().locate(passage.source.len());
        self.lines = has_more.then_some(lines);
        Some(Ok(passage))
    }
}
