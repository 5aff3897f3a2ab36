//! CoNLL-U. Comments, multiword tokens and empty nodes are kept as they were written.

use std::fmt::Write;

use super::columns::cells;
use super::{Parse, push_cell};
use crate::lines::Lines;
use crate::{BLANK, Column, Error, ExtraRow, Problem, Sentence, column};

const WIDTH: usize = 1 + column::CONLLU.len();

pub(crate) struct Parser;

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        let mut columns = column::CONLLU.map(|name| Column { name: name.into(), values: Vec::with_capacity(16) });
        let (mut comments, mut extra_rows, mut word_lines) = (Vec::new(), Vec::new(), Vec::new());
        while lines.advance()? {
            let (line, position) = (lines.line(), word_lines.len());
            if line.is_empty() && position > 0 {
                break;
            } else if line.is_empty() {
                continue;
            } else if line.starts_with('#') && position == 0 {
                comments.push(lines.raw().into());
                continue;
            }
            let row: Vec<&str> = cells(line, line.contains('\t')).collect();
            if row.len() != WIDTH && !line.starts_with('#') {
                return Err(lines.error(Problem::RaggedRow { expected: WIDTH, found: row.len() }));
            } else if line.starts_with('#') {
                extra_rows.push(ExtraRow { position, text: line.into() });
            } else if row[0].contains(['-', '.']) {
                extra_rows.push(ExtraRow { position, text: row.join("\t") });
            } else if row[0].parse() == Ok(position + 1) {
                columns.iter_mut().zip(&row[1..]).for_each(|(column, &cell)| column.values.push(cell.into()));
                word_lines.push(lines.number());
            } else {
                return Err(lines.error(Problem::WordNumber { expected: position + 1, found: row[0].into() }));
            }
        }
        let Some(&line) = word_lines.first() else { return Ok(None) };
        let mut sentence = Sentence::from_columns(columns.into());
        (sentence.comments, sentence.extra_rows, sentence.line) = (comments, extra_rows, line);
        let words = sentence.len();
        for (head, &line) in sentence.column(column::HEAD).into_iter().flatten().zip(&word_lines) {
            if head != BLANK && !head.parse().is_ok_and(|head: usize| head <= words) {
                return Err(lines.error_at(line, Problem::Head { head: head.to_string(), words }));
            }
        }
        Ok(Some(sentence))
    }
}

/// Columns that CoNLL-U lacks go into the last, as `name=value`.
pub(crate) fn write(sentence: &Sentence, out: &mut String) {
    for comment in &sentence.comments {
        match comment.as_bytes().first() {
            Some(b'#') => out.extend([comment, "\n"]),
            _ if comment.starts_with("-DOCSTART-") => out.push_str("# newdoc\n"),
            _ => out.extend(["# ", comment, "\n"]),
        }
    }
    if let Some(source) = &sentence.source {
        out.extend(["# text = ", &source.text.split_whitespace().collect::<Vec<_>>().join(" "), "\n"]);
    }
    let [standard @ .., misc] = column::CONLLU.map(|name| sentence.column(name));
    let is_other = |other: &&Column| other.name != column::ID && !column::CONLLU.contains(&other.name.as_str());
    let others: Vec<&Column> = sentence.columns().iter().filter(is_other).collect();
    let mut extra_rows = sentence.extra_rows.iter().peekable();
    for position in 0..sentence.len() {
        while let Some(row) = extra_rows.next_if(|row| row.position <= position) {
            out.extend([&row.text, "\n"]);
        }
        let _ = write!(out, "{}", position + 1);
        let misc = misc_cell(misc.map(|values| values[position].as_str()), &others, sentence, position);
        let values = standard.iter().map(|values| values.map_or("", |values| &values[position]));
        for value in values.chain([misc.as_str()]) {
            out.push('\t');
            push_cell(out, if value.is_empty() { BLANK } else { value }, |c| c == '\t' || c == '\n');
        }
        out.push('\n');
    }
    extra_rows.for_each(|row| out.extend([&row.text, "\n"]));
    out.push('\n');
}

fn misc_cell(given: Option<&str>, others: &[&Column], sentence: &Sentence, position: usize) -> String {
    let tokens = sentence.source.as_ref().map_or(&[][..], |source| &source.tokens[position..]);
    let touches_next = matches!(tokens, [this, next, ..] if this.end == next.start);
    let is_replaced = |item: &str| others.iter().any(|other| item.split('=').next() == Some(&other.name));
    let kept = given.into_iter().flat_map(|misc| misc.split('|')).filter(|item| *item != BLANK && !is_replaced(item));
    let added = others.iter().map(|other| format!("{}={}", other.name, other.values[position].replace('|', "\\p")));
    let items: Vec<String> =
        kept.chain(touches_next.then_some("SpaceAfter=No")).map(String::from).chain(added).collect();
    items.join("|")
}
