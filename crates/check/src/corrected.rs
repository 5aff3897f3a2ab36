//! Reads files of corrected sentences: with marks, as JSON Lines, or in the M2 format.

use std::ops::Range;

use sentval_text::{Input, Problem};
use serde::Deserialize;

use crate::reading::leans_left;
use crate::{Edit, Error, Marked, Result};

/// A problem, and the index of its line.
type Fault = (usize, String);

impl Marked {
    /// Reads the texts in a file of corrected sentences. `docs/training.md` gives the three formats.
    pub fn read_texts(input: &Input) -> Result<Vec<Vec<Self>>> {
        let text = input.text()?;
        let lines: Vec<(usize, &str)> =
            text.lines().map(str::trim).enumerate().filter(|(_, line)| !line.is_empty()).collect();
        let alone = |sentences: Vec<Self>| sentences.into_iter().map(|sentence| vec![sentence]).collect();
        let texts: Result<Vec<Vec<Self>>, Fault> = match lines.first() {
            Some((_, first)) if first.starts_with('{') => {
                let record = |&(index, line)| from_json(line).map_err(|problem| (index, problem));
                lines.iter().map(record).collect::<Result<_, _>>().map(alone)
            }
            _ if lines.iter().any(|(_, line)| line.starts_with("A ") && line.contains("|||")) => {
                lines.chunk_by(|_, (_, next)| next.starts_with("A ")).map(from_m2).collect::<Result<_, _>>().map(alone)
            }
            _ if !lines.iter().any(|(_, line)| line.starts_with('#')) => {
                Ok(alone(lines.iter().map(|(_, line)| Self::parse(line)).collect()))
            }
            _ => {
                let texts = lines.split(|(_, line)| line.starts_with('#')).filter(|text| !text.is_empty());
                Ok(texts.map(|text| text.iter().map(|(_, line)| Self::parse(line)).collect()).collect())
            }
        };
        let texts = texts.map_err(|(index, problem)| Error::content(input.name(), Some(index as u64 + 1), problem))?;
        if texts.iter().flatten().all(|sentence| sentence.edits.is_empty()) {
            return Err(Error::content(input.name(), None, "no error is marked in it, as in “She [go→goes] home.”"));
        }
        Ok(texts)
    }

    pub(crate) fn read_all(inputs: &[Input]) -> Result<Vec<Vec<Self>>> {
        Ok(inputs.iter().map(Self::read_texts).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Puts the edits in order. Of two that overlap the first stays, since the sentence is right with either.
    fn new(text: String, mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        edits.dedup_by(|next, edit| next.span.start < edit.span.end);
        Self { text, edits }
    }
}

fn from_json(line: &str) -> Result<Marked, String> {
    #[derive(Deserialize)]
    struct Record {
        text: String,
        edits: Vec<RecordEdit>,
    }
    #[derive(Deserialize)]
    struct RecordEdit {
        start: usize,
        end: usize,
        fix: String,
    }

    let Record { text, edits } = serde_json::from_str(line).map_err(|error| Problem::Json(error).to_string())?;
    let offsets: Vec<usize> = text.char_indices().map(|(offset, _)| offset).chain([text.len()]).collect();
    let in_bytes = |RecordEdit { start, end, fix }| match offsets.get(start..=end) {
        Some([first, .., last] | [first @ last]) => Ok(tidied(&text, *first..*last, fix)),
        _ => Err("a span lies outside its text; offsets count code points"),
    };
    let edits = edits.into_iter().map(in_bytes).collect::<Result<_, _>>()?;
    Ok(Marked::new(text, edits))
}

/// A sentence's `S` line and the `A` lines of its first annotator.
fn from_m2(lines: &[(usize, &str)]) -> Result<Marked, Fault> {
    let (index, first) = lines[0];
    let mut tokens = first.split_whitespace();
    if tokens.next() != Some("S") {
        return Err((index, "expected a line of M2, which starts with “S ” or “A ”".into()));
    }
    let tokens: Vec<&str> = tokens.collect();
    let (text, starts) = joined(&tokens);
    let (mut edits, mut annotator) = (Vec::new(), None);
    for &(index, line) in &lines[1..] {
        let fault = || (index, "expected “A START END|||TYPE|||FIX|||…” with a span inside the sentence".into());
        let fields: Vec<&str> = line["A ".len()..].split("|||").collect();
        let [span, kind, fix, ..] = fields[..] else { return Err(fault()) };
        if *annotator.get_or_insert(fields.get(5).copied()) != fields.get(5).copied() || kind == "noop" {
            continue;
        }
        let bounds = span.split_once(' ').and_then(|(start, end)| Some((start.parse().ok()?, end.parse().ok()?)));
        let (start, end): (usize, usize) =
            bounds.filter(|&(start, end)| start <= end && end <= tokens.len()).ok_or_else(fault)?;
        let fix = fix.split("||").next().filter(|&fix| fix != "-NONE-").unwrap_or_default();
        let fixed = joined(&[&tokens[..start], &fix.split_whitespace().collect::<Vec<_>>()].concat()).0;
        // The span takes in the space before it, so that the fix can bring its own or none.
        let end_of = |count: usize| count.checked_sub(1).map_or(0, |last| starts[last] + tokens[last].len());
        let mut edit = Edit { span: end_of(start)..end_of(end), fix: fixed[end_of(start)..].into() };
        match (start, end, starts.get(end)) {
            (0, 0, _) => edit.fix.push(' '),
            (0, _, Some(&next)) if edit.fix.is_empty() => edit.span.end = next,
            _ => {}
        }
        edits.push(edit);
    }
    Ok(Marked::new(text, edits))
}

/// An edit that leaves no stray space where it takes words out.
fn tidied(text: &str, mut span: Range<usize>, fix: String) -> Edit {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    if fix.is_empty() && text[span.clone()].starts_with(|first: char| first != ' ') {
        if after.starts_with(' ') && (before.is_empty() || before.ends_with(' ')) {
            span.end += 1;
        } else if before.ends_with(' ') && leans_left(after) {
            span.start -= 1;
        }
    }
    Edit { span, fix }
}

/// Tokens as they would be typed, and where each starts. Left apart, they would teach that such spacing is right.
fn joined(tokens: &[&str]) -> (String, Vec<usize>) {
    let (mut text, mut starts, mut is_quoted, mut holds_next) = (String::new(), Vec::new(), false, true);
    for &token in tokens {
        is_quoted ^= token == "\"";
        let is_clitic = token.starts_with('\'') || token == "n't";
        let holds_last = leans_left(token) || is_clitic || matches!(token, "-" | "%") || token == "\"" && !is_quoted;
        text.extend((!holds_next && !holds_last).then_some(' '));
        starts.push(text.len());
        text += token;
        holds_next = matches!(token, "(" | "-" | "$") || token == "\"" && is_quoted;
    }
    (text, starts)
}
