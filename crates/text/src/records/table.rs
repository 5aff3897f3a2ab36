//! Tables with a header, as spreadsheets save them: with commas, semicolons or tabs, and perhaps under a title.

use csv_core::{ReadRecordResult, ReaderBuilder, Terminator};

use super::{Fields, Found, Record, decoded, is_blank};
use crate::{Problem, normalize};

/// How many lines of one cell may stand above the header.
const MAX_TITLES: usize = 10;
/// A row that goes on to yet another line after this much has a quotation mark that was never closed.
const MAX_ROW_BYTES: usize = 64 << 20;

/// What is wrong, and on which line.
type Fault = (u64, Problem);

pub(super) struct Table {
    /// The delimiter if the header shows none.
    usual: u8,
    /// The lines that were taken for titles, each with what it lacks as a header.
    titles: Vec<(u64, String)>,
    body: Option<(Header, Rows)>,
}

struct Header {
    row: Record<'static>,
    text: usize,
    label: Option<usize>,
}

/// Cuts lines into rows, since a quoted cell may go on over several.
struct Rows {
    reader: csv_core::Reader,
    delimiter: u8,
    is_quoting: bool,
    /// The row so far: its first line, its bytes, its cells end to end, and where each ends.
    first_line: Option<u64>,
    bytes: Vec<u8>,
    cells: Vec<u8>,
    ends: Vec<usize>,
}

/// Whether a line is a header with the columns that are wanted, or the hint that a spreadsheet puts above one.
pub(super) fn starts_with(line: &[u8], fields: &Fields) -> bool {
    line.starts_with(b"sep=")
        || Rows::like(line, b',').add_line(1, line).is_some_and(|row| Header::new(row, fields).is_ok())
}

impl Table {
    pub fn new(usual: u8) -> Box<Self> {
        Box::new(Self { usual, titles: Vec::new(), body: None })
    }

    pub fn header(&self) -> Option<&Record<'static>> {
        self.body.as_ref().map(|(header, _)| &header.row)
    }

    /// The row that this line completes, unless it is blank or is the header.
    pub fn add_line(&mut self, number: u64, line: &[u8], fields: &Fields) -> Result<Option<Record<'static>>, Fault> {
        let Some((_, rows)) = &mut self.body else { return self.seek_header(number, line, fields).map(|()| None) };
        if rows.bytes.len() > MAX_ROW_BYTES {
            return Err((rows.first_line.unwrap_or(number), unclosed()));
        }
        Ok(rows.add_line(number, line).filter(|row| filled_cells(row) > 0))
    }

    fn seek_header(&mut self, number: u64, line: &[u8], fields: &Fields) -> Result<(), Fault> {
        if is_blank(line) {
            return Ok(());
        }
        decoded(line).map_err(|problem| (number, problem))?;
        let mut rows = Rows::like(line, self.usual);
        let row = rows.add_line(number, line).ok_or((number, unclosed()))?;
        match (filled_cells(&row), Header::new(row, fields)) {
            (0, _) => {}
            // Under a title, one cell could as well be a row of a table whose column has another name.
            (1, Ok(_)) if !self.titles.is_empty() => return self.finish(),
            (_, Ok(header)) => self.body = Some((header, rows)),
            (1, Err(lack)) if self.titles.len() < MAX_TITLES => self.titles.push((number, lack)),
            (1, Err(_)) => return self.finish(),
            (_, Err(lack)) => return Err((number, Problem::Record(lack))),
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<(), Fault> {
        match (&self.body, self.titles.first()) {
            (Some((_, rows)), _) => rows.first_line.map_or(Ok(()), |line| Err((line, unclosed()))),
            (None, Some((line, lack))) => Err((*line, Problem::Record(lack.clone()))),
            (None, None) => Ok(()),
        }
    }

    pub fn fields_of<'a>(&self, row: &'a Record<'_>) -> Result<Found<'a>, Problem> {
        let Some((header, _)) = &self.body else { return Ok((None, None)) };
        let columns = header.row.cells.len();
        if let Some(last) = row.cells.iter().rposition(|cell| !is_blank(cell)).filter(|&last| last >= columns) {
            return Err(Problem::Record(format!("the row has {} cells, but the header has {columns}", last + 1)));
        }
        let cell = |column: usize| row.cells.get(column).map(|cell| String::from_utf8_lossy(cell));
        Ok((cell(header.text), header.label.and_then(cell).map(String::from)))
    }

    /// `None` if the table has that column already.
    pub fn extended(&self, row: &Record<'_>, name: &str, value: f64) -> Option<Vec<u8>> {
        let (header, Rows { delimiter, .. }) = self.body.as_ref()?;
        let cell = match row.line == header.row.line {
            true if column(&header.row, name).is_some() => return None,
            true if name.contains([char::from(*delimiter), '"']) => format!("\"{}\"", name.replace('"', "\"\"")),
            true => name.into(),
            false => value.to_string(),
        };
        let (columns, cells) = (header.row.cells.len(), row.cells.len());
        let (bytes, ending) = row.bytes.split_at(row.bytes.len() - usize::from(row.bytes.ends_with(b"\r")));
        let within_header = bytes.rsplitn(cells.saturating_sub(columns) + 1, |byte| byte == delimiter).last()?;
        Some([within_header, &vec![*delimiter; columns.saturating_sub(cells) + 1], cell.as_bytes(), ending].concat())
    }
}

impl Header {
    /// The error says which column the row lacks.
    fn new(row: Record<'static>, fields: &Fields) -> Result<Self, String> {
        let find = |name: &str| column(&row, name).ok_or_else(|| format!("the header has no column “{name}”"));
        Ok(Self { label: fields.label.as_deref().map(find).transpose()?, text: find(fields.text())?, row })
    }
}

fn column(header: &Record<'_>, name: &str) -> Option<usize> {
    let folded = |name: &str| normalize(name.trim()).replace(char::is_whitespace, " ").to_lowercase();
    let names = || header.cells.iter().map(|cell| String::from_utf8_lossy(cell));
    names().position(|own| own == name).or_else(|| names().position(|own| folded(&own) == folded(name)))
}

fn filled_cells(row: &Record<'_>) -> usize {
    row.cells.iter().filter(|cell| !is_blank(cell)).count()
}

fn unclosed() -> Problem {
    Problem::Record("a quotation mark is never closed".into())
}

impl Rows {
    /// The commonest delimiter of the header is the file's. Between tabs, a cell may start with a quotation mark that
    /// is part of its text, so only a quoted header turns quoting on.
    fn like(header: &[u8], usual: u8) -> Self {
        let uses = |&delimiter: &u8| memchr::memchr_iter(delimiter, header).count();
        let delimiter = [b';', b'\t', b',', usual].into_iter().max_by_key(uses).unwrap_or(usual);
        let is_quoting = delimiter != b'\t' || header.starts_with(b"\"");
        let reader =
            ReaderBuilder::new().delimiter(delimiter).quoting(is_quoting).terminator(Terminator::Any(b'\n')).build();
        Self { reader, delimiter, is_quoting, first_line: None, bytes: Vec::new(), cells: Vec::new(), ends: Vec::new() }
    }

    /// The row that this line completes.
    fn add_line(&mut self, number: u64, line: &[u8]) -> Option<Record<'static>> {
        if self.first_line.is_none() && is_blank(line) {
            return None;
        }
        self.first_line.get_or_insert(number);
        self.bytes.extend_from_slice(line);
        if !self.read(&[line.strip_suffix(b"\r").unwrap_or(line), b"\n"].concat()) {
            self.bytes.push(b'\n');
            return None;
        }
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let cells = starts.zip(&self.ends).map(|(start, &end)| self.unquoted(&self.cells[start..end])).collect();
        self.cells.clear();
        self.ends.clear();
        Some(Record { line: self.first_line.take()?, bytes: std::mem::take(&mut self.bytes).into(), cells })
    }

    /// Whether the row has ended.
    fn read(&mut self, line: &[u8]) -> bool {
        let (filled, counted) = (self.cells.len(), self.ends.len());
        self.cells.resize(filled + line.len() + 1, 0);
        self.ends.resize(counted + memchr::memchr_iter(self.delimiter, line).count() + 2, 0);
        let (result, _, written, ended) =
            self.reader.read_record(line, &mut self.cells[filled..], &mut self.ends[counted..]);
        self.cells.truncate(filled + written);
        self.ends.truncate(counted + ended);
        result == ReadRecordResult::Record
    }

    /// A spreadsheet quotes a cell with quotation marks even between tabs, and doubles those.
    fn unquoted(&self, cell: &[u8]) -> Vec<u8> {
        let text = (!self.is_quoting).then(|| str::from_utf8(cell).ok()).flatten();
        let inner = text.and_then(|text| text.strip_prefix('"')?.strip_suffix('"'));
        inner.filter(|inner| inner.contains("\"\"")).map_or_else(|| cell.into(), |own| own.replace("\"\"", "\"").into())
    }
}
