//! The records of a corpus: its lines, its JSON objects or the rows of its table.

mod table;

use std::borrow::Cow;
use std::path::Path;

use serde_json::{Map, Value};
use table::Table;

use crate::{Error, Input, Problem};

/// What is wanted of each record.
#[derive(Clone, Debug, Default)]
pub struct Fields {
    /// The field or column that holds the text; `text` by default.
    pub text: Option<String>,
    /// The one that holds a label, which may be a string, a number or a truth value.
    pub label: Option<String>,
    /// If no field is named, take each line as a text, whatever the input looks like.
    pub are_lines: bool,
}

/// A record as it stands in its file.
#[derive(Clone, Debug)]
pub struct Record<'a> {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// Its bytes, without the last LF.
    pub bytes: Cow<'a, [u8]>,
    /// Empty unless it is a row of a table.
    cells: Vec<Vec<u8>>,
}

/// What a [`Record`] holds.
#[derive(Debug)]
pub struct Content<'a> {
    /// Its text, which may have several lines.
    pub text: Cow<'a, str>,
    /// Its label, if [`Fields::label`] asks for one.
    pub label: Option<String>,
}

/// Makes records of an input's lines.
///
/// The input is a table with a header if it is named `*.csv` or `*.tsv`, and JSON Lines if it is named `*.jsonl`,
/// `*.ndjson` or `*.json` or starts like `{"text":`. Otherwise each line is a record, unless a field is named: then it
/// is a table if its first line is a header with that column, and JSON Lines if not.
///
/// Records are cut out in order, and may then be [read](Self::read) on many threads.
///
/// ```
/// use sentval_text::{Fields, Input, Records};
///
/// let input = Input::memory("posts.csv", "id;Text\n7;\"One.\nTwo.\"\n");
/// let (file, mut records) = (input.text()?, Records::new(&input, Fields::default()));
/// let rows = records.split((1..).zip(file.lines().map(str::as_bytes)))?;
/// records.finish()?;
/// assert_eq!((rows[0].line, &*records.read(&rows[0])?.text), (2, "One.\nTwo."));
/// # Ok::<(), sentval_text::Error>(())
/// ```
pub struct Records {
    input: Input,
    fields: Fields,
    form: Form,
}

enum Form {
    /// Only blank lines have come so far.
    Unknown,
    Lines,
    /// `doubtful` is the first line, if nothing says that it is JSON but that it is no header.
    Json {
        doubtful: Option<u64>,
    },
    Table(Box<Table>),
}

impl Fields {
    fn text(&self) -> &str {
        self.text.as_deref().unwrap_or("text")
    }

    fn are_named(&self) -> bool {
        self.text.is_some() || self.label.is_some()
    }
}

impl Records {
    /// Starts before the first line.
    pub fn new(input: &Input, fields: Fields) -> Self {
        let form = match &*extension(Path::new(input.name())) {
            _ if fields.are_lines && !fields.are_named() => Form::Lines,
            "csv" => Form::Table(Table::new(b',')),
            "tsv" => Form::Table(Table::new(b'\t')),
            "json" | "jsonl" | "ndjson" => Form::Json { doubtful: None },
            _ => Form::Unknown,
        };
        Self { input: input.clone(), fields, form }
    }

    /// Settles the input's form by its next lines, if that is still open. [`Self::split`] does this too.
    pub fn recognize<'a>(&mut self, mut lines: impl Iterator<Item = (u64, &'a [u8])>) {
        if let Form::Unknown = self.form
            && let Some((number, line)) = lines.find(|(_, line)| !is_blank(line))
        {
            self.form = match self.fields.are_named() {
                _ if starts_object(line) => Form::Json { doubtful: None },
                false => Form::Lines,
                true if table::starts_with(line, &self.fields) => Form::Table(Table::new(b',')),
                true => Form::Json { doubtful: Some(number) },
            };
        }
    }

    /// Whether each line so far is a text as it stands.
    pub fn are_lines(&self) -> bool {
        matches!(self.form, Form::Lines | Form::Unknown) && !self.fields.are_named()
    }

    /// The records that end in the next lines, which are numbered and have no LF. Only in plain text is a blank line
    /// a record.
    pub fn split<'a>(
        &mut self,
        lines: impl Iterator<Item = (u64, &'a [u8])> + Clone,
    ) -> Result<Vec<Record<'a>>, Error> {
        self.recognize(lines.clone());
        if let Form::Table(table) = &mut self.form {
            let rows = lines.filter_map(|(number, line)| table.add_line(number, line, &self.fields).transpose());
            return rows.collect::<Result<_, _>>().map_err(|(line, problem)| self.error(line, problem));
        }
        let lines = lines.filter(|(_, line)| self.are_lines() || !is_blank(line));
        Ok(lines.map(|(line, bytes)| Record { line, bytes: bytes.into(), cells: Vec::new() }).collect())
    }

    /// Fails if the input cannot end here.
    pub fn finish(&self) -> Result<(), Error> {
        let Form::Table(table) = &self.form else { return Ok(()) };
        table.finish().map_err(|(line, problem)| self.error(line, problem))
    }

    /// A table's header, once it has come.
    pub fn header(&self) -> Option<&Record<'static>> {
        if let Form::Table(table) = &self.form { table.header() } else { None }
    }

    /// A record's text and label.
    pub fn read<'a>(&self, record: &'a Record<'_>) -> Result<Content<'a>, Error> {
        self.content(record).map_err(|problem| self.error(record.line, problem))
    }

    /// A record or the header with one more field at its end, and no other byte changed. A line gets the value and a
    /// tab before it. The record must be one that can be read.
    pub fn extended(&self, record: &Record<'_>, name: &str, value: f64) -> Result<Vec<u8>, Error> {
        let extended = match &self.form {
            Form::Unknown | Form::Lines => Some([format!("{value}\t").as_bytes(), &record.bytes].concat()),
            Form::Json { .. } => extended_object(&record.bytes, name, value),
            Form::Table(table) => table.extended(record, name, value),
        };
        extended.ok_or_else(|| self.error(record.line, Problem::Record(format!("the record has a field “{name}”"))))
    }

    /// An error at a line of the input.
    pub fn error(&self, line: u64, problem: Problem) -> Error {
        self.input.error(Some(line), problem)
    }

    fn content<'a>(&self, record: &'a Record<'_>) -> Result<Content<'a>, Problem> {
        let line = decoded(&record.bytes)?;
        let (text, label) = match &self.form {
            Form::Unknown | Form::Lines => (Some(line.trim_end_matches('\r').into()), None),
            Form::Json { doubtful } if *doubtful == Some(record.line) && !line.trim_start().starts_with('{') => {
                let name = self.fields.label.as_deref().unwrap_or(self.fields.text());
                let problem = format!("this is neither a JSON object nor a CSV header with the column “{name}”");
                return Err(Problem::Record(problem));
            }
            Form::Json { .. } => self.fields_of_object(line)?,
            Form::Table(table) => table.fields_of(record)?,
        };
        let label = label.map(|label| label.trim().to_owned()).filter(|label| !label.is_empty());
        if let (Some(field), None) = (&self.fields.label, &label) {
            return Err(Problem::Record(format!("the record has no category in the field “{field}”")));
        }
        Ok(Content { text: text.ok_or_else(|| Problem::MissingField(self.fields.text().into()))?, label })
    }

    fn fields_of_object(&self, line: &str) -> Result<Found<'static>, Problem> {
        let mut object: Map<String, Value> = serde_json::from_str(line)?;
        let label = match self.fields.label.as_ref().and_then(|field| object.get(field)) {
            Some(Value::String(name)) => Some(name.clone()),
            Some(scalar @ (Value::Number(_) | Value::Bool(_))) => Some(scalar.to_string()),
            _ => None,
        };
        match object.remove(self.fields.text()) {
            Some(Value::String(text)) => Ok((Some(text.into()), label)),
            _ => Ok((None, label)),
        }
    }
}

/// A record's text and label, where it has them.
type Found<'a> = (Option<Cow<'a, str>>, Option<String>);

/// In lower case, and under that of a compressor.
fn extension(path: &Path) -> String {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        packed if ["gz", "zst", "zstd", "xz", "bz2"].contains(&&*packed) => extension(&path.with_extension("")),
        plain => plain,
    }
}

fn decoded(bytes: &[u8]) -> Result<&str, Problem> {
    if memchr::memchr(0, bytes).is_some() {
        return Err(Problem::Binary);
    }
    str::from_utf8(bytes).map_err(|error| Problem::Encoding(bytes[error.valid_up_to()]))
}

fn is_blank(line: &[u8]) -> bool {
    // Only a line that starts with a no-break space or its like is worth decoding.
    match line.trim_ascii() {
        [first, ..] if first.is_ascii() => false,
        rest => str::from_utf8(rest).is_ok_and(|rest| rest.trim().is_empty()),
    }
}

/// Whether a line starts with a brace, a key and a colon. Tokenized text has a space after its quotation mark.
fn starts_object(line: &[u8]) -> bool {
    let key = line.trim_ascii_start().strip_prefix(b"{").and_then(|rest| rest.trim_ascii_start().strip_prefix(b"\""));
    let after_key = key.filter(|key| !key.starts_with(b" ")).and_then(|key| key.splitn(2, |&byte| byte == b'"').nth(1));
    after_key.is_some_and(|rest| rest.trim_ascii_start().starts_with(b":"))
}

/// `None` if it has that field already.
fn extended_object(object: &[u8], name: &str, value: f64) -> Option<Vec<u8>> {
    serde_json::from_slice::<Map<String, Value>>(object).ok().filter(|object| !object.contains_key(name))?;
    let (fields, closing) = object.split_at(object.trim_ascii_end().len() - 1);
    Some([fields, format!(",{}:{}", Value::from(name), Value::from(value)).as_bytes(), closing].concat())
}
