//! Sentences one at a time, with whatever their file says of them.

use sentval_text::{Input, Lines, Problem};
use serde_json::{Map, Value};

use super::Gold;
use super::figures::NO_FIX;
use super::matching::applied;
use crate::{Error, Result};

/// A sentence of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Labelled {
    /// Its line, from 1.
    pub line: u64,
    /// The sentence.
    pub text: String,
    /// Whether it has no error, if the file says.
    pub is_right: Option<bool>,
    /// The sentence with all its errors mended, if it has any and each has a fix.
    pub correction: Option<String>,
}

/// Reads a sentence on each line, JSON Lines without labels, or any [`Set`](super::Set). Blank lines are passed over.
/// A pair of sentences, which needs its `paradigm` here, is its bad one with the good one for a correction.
pub struct LabelledReader {
    lines: Lines,
    field: String,
    /// The first line tells, unless a field is named.
    is_json: Option<bool>,
    labels: Option<(bool, bool)>,
}

impl LabelledReader {
    /// `field` holds the text of JSON Lines; by default it is `text`.
    pub fn open(input: &Input, field: Option<&str>) -> Result<Self> {
        Ok(Self {
            lines: input.lines()?,
            field: field.unwrap_or("text").into(),
            is_json: field.map(|_| true),
            labels: None,
        })
    }

    fn fault(&self, problem: &str) -> Error {
        Error::content(self.lines.name(), Some(self.lines.number()), problem)
    }

    fn next_row(&mut self) -> Result<Option<Gold>> {
        let line = loop {
            match self.lines.next_line()? {
                Some(line) if line.trim().is_empty() => {}
                Some(line) => break line.to_owned(),
                None => return Ok(None),
            }
        };
        let starts_object =
            || line.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
        if !*self.is_json.get_or_insert_with(starts_object) {
            return Ok(Some(Gold { text: line, edits: None, acceptable: None, paradigm: None }));
        }
        let parse = || -> Result<Gold, Problem> {
            let mut object: Map<String, Value> = serde_json::from_str(&line)?;
            let text = object.remove(&self.field).filter(Value::is_string);
            object.insert("text".into(), text.ok_or_else(|| Problem::MissingField(self.field.clone()))?);
            Ok(serde_json::from_value(object.into())?)
        };
        let row = parse().map_err(|problem| self.lines.error(problem))?;
        row.check(&mut self.labels).map_err(|problem| self.fault(problem))?;
        Ok(Some(row))
    }

    /// The next sentence, or `None` at the end.
    pub fn next_sentence(&mut self) -> Result<Option<Labelled>> {
        let Some(row) = self.next_row()? else { return Ok(None) };
        let (is_right, correction, text) = match (&row.edits, row.acceptable, &row.paradigm) {
            (Some(edits), ..) => (Some(edits.is_empty()), row.correction(), row.text),
            (None, None, Some(_)) => {
                let bad = self.next_row()?.ok_or_else(|| self.fault("the last sentence lacks its pair"))?;
                (Some(false), Some(row.text), bad.text)
            }
            (None, acceptable, _) => (acceptable, None, row.text),
        };
        Ok(Some(Labelled { line: self.lines.number(), text, is_right, correction }))
    }
}

impl Gold {
    fn correction(&self) -> Option<String> {
        let mut edits: Vec<_> = self.edits.iter().flatten().collect();
        edits.sort_by_key(|edit| (edit.start, edit.end));
        let overlap = edits.windows(2).any(|pair| pair[0].end > pair[1].start);
        if edits.is_empty() || overlap || edits.iter().any(|edit| edit.kind == NO_FIX) {
            return None;
        }
        let text: Vec<char> = self.text.chars().collect();
        Some(applied(&text, edits.iter().map(|edit| (edit.start..edit.end, edit.fix.as_str()))).join(" "))
    }
}
