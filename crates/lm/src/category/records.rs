//! Text with labels: plain lines, JSON Lines or CSV.

use csv_core::ReadRecordResult;
use sentval_text::Problem;
use serde_json::Value;

use super::folded;
use crate::text::Blocks;
use crate::{Corpus, Error, Result};

const DEFAULT_FIELD: &str = "text";

/// Where the records' categories come from.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Label {
    /// They have none.
    #[default]
    None,
    /// This field or column. It may hold a string, a number or a truth value.
    Field(String),
    /// They all have this one.
    Fixed(String),
}

/// A file whose records may have categories.
///
/// It is CSV with a header if its name has `.csv` or `.tsv`. Otherwise, if a field is named for the text or for the
/// label, it is JSON Lines or CSV, as its name or else its first line shows. Otherwise each line is a record.
#[derive(Clone, Debug)]
pub struct Records {
    /// The input, and the field of the text; `text` by default.
    pub corpus: Corpus,
    /// Where the categories come from.
    pub label: Label,
}

/// A line of plain text, or a record.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// Its label.
    pub category: Option<&'a str>,
    /// Its sentences, with LF between them.
    pub text: &'a [u8],
}

enum Parser {
    Plain,
    Undecided,
    Json,
    Csv(Box<Csv>),
}

struct Csv {
    reader: csv_core::Reader,
    quoting: bool,
    /// The record so far: its first line, its cells end to end, and where each ends.
    first_line: Option<u64>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    header: Option<Header>,
}

struct Header {
    columns: usize,
    text: usize,
    label: Option<usize>,
}

impl Records {
    fn has_extension(&self, extensions: &[&str]) -> bool {
        let name = self.corpus.input.name().rsplit(std::path::is_separator).next().unwrap_or_default();
        name.to_lowercase().split('.').skip(1).any(|extension| extensions.contains(&extension))
    }

    /// Whether its name says that it is CSV.
    pub fn is_table(&self) -> bool {
        self.has_extension(&["csv", "tsv"])
    }

    /// Whether each line is a record.
    pub fn is_plain(&self) -> bool {
        self.corpus.field.is_none() && !matches!(self.label, Label::Field(_)) && !self.is_table()
    }

    /// Gives `visit` each record.
    pub fn for_each<E: From<Error>>(&self, mut visit: impl FnMut(Record) -> Result<(), E>) -> Result<(), E> {
        self.for_each_promptly(1 << 16, |record| record.map_or(Ok(()), &mut visit))
    }

    /// Gives `visit` each record, and `None` after about `bytes` bytes or when no more have arrived yet.
    pub(super) fn for_each_promptly<E: From<Error>>(
        &self,
        bytes: usize,
        mut visit: impl FnMut(Option<Record>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut parser = if self.is_plain() { Parser::Plain } else { Parser::Undecided };
        Blocks::open(&self.corpus.input)?.for_each_promptly(bytes, |lines| {
            for (number, line) in lines.numbered() {
                if let Parser::Plain = parser {
                    visit(Some(self.record(number, None, line)?))?;
                } else if let Some((line, category, text)) = self.parse(&mut parser, number, line)? {
                    let text = text.strip_suffix('\n').unwrap_or(&text);
                    visit(Some(self.record(line, category.as_deref(), text.as_bytes())?))?;
                }
            }
            visit(None)
        })?;
        match parser {
            Parser::Csv(csv) if let Some(line) = csv.first_line => {
                Err(self.malformed(line, "a quotation mark is never closed").into())
            }
            _ => Ok(()),
        }
    }

    /// An error in a record's text, with its place.
    pub(crate) fn located(&self, line: u64, error: Error) -> Error {
        match error {
            Error::ReservedWord(word) => Error::ReservedWordAt { file: self.corpus.input.name().into(), line, word },
            error => self.malformed(line, error),
        }
    }

    pub(crate) fn malformed(&self, line: u64, problem: impl ToString) -> Error {
        Error::malformed(self.corpus.input.name(), Some(line), &problem.to_string())
    }

    fn record<'a>(&'a self, line: u64, found: Option<&'a str>, text: &'a [u8]) -> Result<Record<'a>> {
        let category = match &self.label {
            Label::None => None,
            Label::Fixed(name) => Some(name.as_str()),
            Label::Field(field) => {
                let missing = || self.malformed(line, format!("the record has no category in the field “{field}”"));
                Some(found.map(str::trim).filter(|name| !name.is_empty()).ok_or_else(missing)?)
            }
        };
        Ok(Record { line, category, text })
    }

    fn text_field(&self) -> &str {
        self.corpus.field.as_deref().unwrap_or(DEFAULT_FIELD)
    }

    fn label_field(&self) -> Option<&str> {
        if let Label::Field(field) = &self.label { Some(field) } else { None }
    }

    /// The first line, the label and the text of the record that a line completes.
    fn parse(&self, parser: &mut Parser, number: u64, line: &[u8]) -> Result<Option<(u64, Option<String>, String)>> {
        let not_text =
            |error: std::str::Utf8Error| self.malformed(number, Problem::Encoding(line[error.valid_up_to()]));
        let line = str::from_utf8(line.strip_suffix(b"\r").unwrap_or(line)).map_err(not_text)?;
        match parser {
            Parser::Csv(csv) => {
                let Some((first_line, cells)) = csv.add_line(number, line) else { return Ok(None) };
                Ok(self.parse_row(csv, first_line, cells)?.map(|(label, text)| (first_line, label, text)))
            }
            _ if line.trim().is_empty() => Ok(None),
            Parser::Undecided => {
                let is_json = line.trim_start().starts_with('{') || self.has_extension(&["json", "jsonl", "ndjson"]);
                *parser = if is_json && !self.is_table() { Parser::Json } else { Parser::Csv(Csv::new(line).into()) };
                if line.starts_with("sep=") { Ok(None) } else { self.parse(parser, number, line.as_bytes()) }
            }
            Parser::Json | Parser::Plain => {
                let (label, text) = self.parse_json(line).map_err(|problem| self.malformed(number, problem))?;
                Ok(Some((number, label, text)))
            }
        }
    }

    fn parse_json(&self, line: &str) -> Result<(Option<String>, String), Problem> {
        let mut object: serde_json::Map<String, Value> = serde_json::from_str(line)?;
        let label = self.label_field().and_then(|field| match object.get(field)? {
            Value::String(name) => Some(name.clone()),
            scalar @ (Value::Number(_) | Value::Bool(_)) => Some(scalar.to_string()),
            _ => None,
        });
        match object.remove(self.text_field()) {
            Some(Value::String(text)) => Ok((label, text)),
            _ => Err(Problem::MissingField(self.text_field().into())),
        }
    }

    fn parse_row(&self, csv: &mut Csv, line: u64, mut cells: Vec<String>) -> Result<Option<(Option<String>, String)>> {
        let Some(last) = cells.iter().rposition(|cell| !cell.trim().is_empty()) else { return Ok(None) };
        let Some(header) = &csv.header else {
            let column = |name: &str| {
                let problem = format!("this is neither a JSON object nor a CSV header with the column “{name}”");
                cells.iter().position(|cell| folded(cell) == folded(name)).ok_or_else(|| self.malformed(line, problem))
            };
            let label = self.label_field().map(column).transpose()?;
            csv.header = Some(Header { columns: cells.len(), text: column(self.text_field())?, label });
            return Ok(None);
        };
        if last >= header.columns {
            let problem = format!("the row has {} cells, but the header has {}", last + 1, header.columns);
            return Err(self.malformed(line, problem));
        }
        let label = header.label.and_then(|column| cells.get(column).cloned());
        let missing = || self.malformed(line, Problem::MissingField(self.text_field().into()));
        Ok(Some((label, std::mem::take(cells.get_mut(header.text).ok_or_else(missing)?))))
    }
}

impl Csv {
    /// The commonest delimiter of the header is the file's. Between tabs, a cell may start with a quotation
    /// mark that is part of its text, so only a quoted header turns quoting on.
    fn new(header: &str) -> Self {
        let uses = |&delimiter: &u8| header.bytes().filter(|&byte| byte == delimiter).count();
        let delimiter = [b';', b'\t', b','].into_iter().max_by_key(uses).unwrap_or(b',');
        let quoting = delimiter != b'\t' || header.starts_with('"');
        let terminator = csv_core::Terminator::Any(b'\n');
        let reader =
            csv_core::ReaderBuilder::new().delimiter(delimiter).quoting(quoting).terminator(terminator).build();
        Self { reader, quoting, first_line: None, bytes: Vec::new(), ends: Vec::new(), header: None }
    }

    /// The first line and the cells of the row that this line completes.
    fn add_line(&mut self, number: u64, line: &str) -> Option<(u64, Vec<String>)> {
        if self.first_line.is_none() && line.is_empty() {
            return None;
        }
        let (input, first_line) = ([line.as_bytes(), b"\n"].concat(), *self.first_line.get_or_insert(number));
        let (bytes, ends) = (self.bytes.len(), self.ends.len());
        self.bytes.resize(bytes + input.len() + 1, 0);
        self.ends.resize(ends + input.len() + 1, 0);
        let (result, _, written, ended) =
            self.reader.read_record(&input, &mut self.bytes[bytes..], &mut self.ends[ends..]);
        self.bytes.truncate(bytes + written);
        self.ends.truncate(ends + ended);
        if result != ReadRecordResult::Record {
            return None;
        }
        let mut start = 0;
        let cell = |end| {
            let cell = String::from_utf8_lossy(&self.bytes[std::mem::replace(&mut start, end)..end]);
            // A spreadsheet quotes a cell with quotation marks even between tabs, and doubles those.
            let inner = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| !self.quoting);
            inner
                .filter(|inner| inner.contains("\"\""))
                .map_or_else(|| cell.to_string(), |inner| inner.replace("\"\"", "\""))
        };
        let cells = self.ends.drain(..).map(cell).collect();
        self.bytes.clear();
        self.first_line = None;
        Some((first_line, cells))
    }
}
