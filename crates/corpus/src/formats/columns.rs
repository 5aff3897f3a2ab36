//! Column files: a token a line, and a blank line after each sentence.

use std::collections::BTreeMap;

use super::{Parse, push_cell};
use crate::detect::mostly;
use crate::lines::Lines;
use crate::{BLANK, Column, Error, OUTSIDE, Problem, Sentence, column};

const MAX_COLUMNS: usize = 100;
const DOCUMENT_START: &str = "-DOCSTART-";
/// Qian and Sejnowski's protein files put these around a sequence.
const SEQUENCE_START: &str = "<>";
const SEQUENCE_END: &str = "<end>";

pub(crate) struct Parser {
    names: Vec<String>,
    has_tabs: bool,
    is_numbered: bool,
    header: Option<String>,
}

/// The cells of a row, between tabs or else between runs of white space.
pub(crate) fn cells(row: &str, has_tabs: bool) -> impl Iterator<Item = &str> {
    let cells = row.split(move |c| c == '\t' || c == ' ' && !has_tabs);
    cells.filter(move |cell| has_tabs || !cell.is_empty()).map(str::trim_ascii)
}

/// Whether a line is a boundary, or a comment like `# text = …`. Other lines that start with `#` may be hashtags.
pub(crate) fn is_never_a_token(line: &str) -> bool {
    is_boundary(line) || line.starts_with("# ") && (line.contains(" = ") || line.starts_with("# new"))
}

fn is_boundary(line: &str) -> bool {
    line.starts_with(DOCUMENT_START) || line == SEQUENCE_START || line == SEQUENCE_END
}

/// The number of cells that most rows have; among equally common numbers, the earliest.
pub(crate) fn commonest_width(rows: &[&str], has_tabs: bool) -> usize {
    let widths = || rows.iter().map(|row| cells(row, has_tabs && row.contains('\t')).count());
    let mut counts = BTreeMap::<usize, usize>::new();
    widths().for_each(|width| *counts.entry(width).or_default() += 1);
    widths().rev().max_by_key(|width| counts[width]).unwrap_or(1)
}

fn is_header(row: &str) -> bool {
    let has = |names: &[&str]| cells(row, false).any(|cell| names.iter().any(|name| cell.eq_ignore_ascii_case(name)));
    has(&["word", "token", "form"]) && has(&["label", "tag", "pos", "upos", "xpos", "chunk", "ner"])
}

impl Parser {
    pub fn new(head: &[&str], names: &[String]) -> Result<Self, Problem> {
        let mut rows: Vec<&str> = head.iter().copied().filter(|row| !is_never_a_token(row)).collect();
        let header = rows.first().copied().filter(|row| is_header(row)).map(String::from);
        rows.drain(..usize::from(header.is_some()));
        let uncommented = || rows.iter().filter(|row| !row.starts_with('#'));
        let has_tabs = mostly(uncommented(), |row| row.contains('\t'));
        let width = commonest_width(&rows, has_tabs);
        let separates = |mark: &char| mostly(&rows, |row| row.len() > 2 && row.contains(*mark));
        if let Some(mark) = [';', ',', '|'].into_iter().find(separates).filter(|_| width == 1) {
            return Err(Problem::Separator(mark));
        }
        let is_quoted = |cell: &str| cell.len() > 2 && cell.starts_with('"') && cell.ends_with('"');
        if mostly(&rows, |row| cells(row, has_tabs).all(is_quoted)) {
            return Err(Problem::QuotedCells);
        } else if width > MAX_COLUMNS {
            return Err(Problem::TooManyColumns(MAX_COLUMNS));
        }
        let number = |row: &&str| cells(row, false).next()?.parse::<usize>().ok();
        let is_numbered = width > 2 && mostly(uncommented(), |row| number(row).is_some());
        let is_numbered = is_numbered && uncommented().next().and_then(number).is_some_and(|first| first <= 1);
        let leading = if is_numbered { &[column::ID, column::FORM][..] } else { &[column::FORM] };
        let default_name = |index: usize| leading.get(index).map_or_else(|| (index + 1).to_string(), |&n| n.into());
        let names: Vec<String> = match names.len() {
            0 => (0..width).map(default_name).collect(),
            named if named != width && !rows.is_empty() => return Err(Problem::ColumnNames { named, found: width }),
            _ => names.iter().map(|name| name.to_lowercase()).collect(),
        };
        if !names.iter().any(|name| name == column::FORM) {
            return Err(Problem::NoWordColumn);
        }
        Ok(Self { names, has_tabs, is_numbered, header })
    }

    pub fn separator(&self) -> char {
        if self.has_tabs || self.names.len() == 1 { '\t' } else { ' ' }
    }

    fn is_comment(&self, line: &str, found: usize) -> bool {
        let may_be_token = !self.has_tabs && found == self.names.len() && !is_never_a_token(line);
        line.starts_with("# ") && !may_be_token || line.starts_with('#') && self.is_numbered
    }
}

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        let empty = |name: &String| Column { name: name.clone(), values: Vec::with_capacity(24) };
        let mut columns: Vec<Column> = self.names.iter().map(empty).collect();
        let (mut comments, mut first_line) = (Vec::new(), None);
        while lines.advance()? {
            let line = lines.line();
            let row = || cells(line, self.has_tabs && line.contains('\t'));
            if line.is_empty() || is_boundary(line) {
                if first_line.is_some() {
                    lines.repeat();
                    break;
                }
                comments.extend(row().next().filter(|cell| *cell != SEQUENCE_END).map(String::from));
            } else if first_line.is_none() && line.starts_with('#') && self.is_comment(line, row().count()) {
                comments.push(line.into());
            } else if self.header.take().is_none_or(|header| header != line) {
                let mut found = 0;
                for cell in row() {
                    if let Some(column) = columns.get_mut(found) {
                        column.values.push(cell.into());
                    }
                    found += 1;
                }
                if found != columns.len() {
                    return Err(lines.error(Problem::RaggedRow { expected: columns.len(), found }));
                }
                first_line.get_or_insert(lines.number());
            }
        }
        Ok(first_line.map(|line| {
            let mut sentence = Sentence::from_columns(columns);
            (sentence.comments, sentence.line) = (comments, line);
            sentence
        }))
    }
}

/// Of the comments, only those are written that a reader can tell from tokens.
pub(crate) fn write(sentence: &Sentence, separator: char, out: &mut String) {
    let columns = sentence.columns();
    let is_numbered = columns[0].name == column::ID;
    for comment in &sentence.comments {
        if comment.starts_with(DOCUMENT_START) {
            out.push_str(DOCUMENT_START);
            columns[1..].iter().for_each(|_| out.extend([separator.to_string().as_str(), OUTSIDE]));
            out.push_str("\n\n");
        } else if is_never_a_token(comment) || is_numbered && comment.starts_with('#') {
            out.extend([comment, "\n"]);
        }
    }
    for position in 0..sentence.len() {
        for (index, column) in columns.iter().enumerate() {
            let value = &column.values[position];
            let is_last = index + 1 == columns.len();
            let would_vanish = value.is_empty() && (is_last || separator != '\t');
            push_cell(out, if would_vanish { BLANK } else { value }, |c| c == separator || c == '\t' || c == '\n');
            out.push(if is_last { '\n' } else { separator });
        }
    }
    out.push('\n');
}
