//! The sentences of a corpus's files, whatever their form.

use rayon::prelude::*;
use sentval_text::{Document, Fields, Format, Input, Records, Sentence};

use crate::Result;

/// The widths, in characters, at which people wrap text.
const WRAP_WIDTHS: std::ops::Range<usize> = 50..125;

/// A file's sentences, one on each line. A line that goes on with the paragraph before it starts with a space.
pub fn sentence_lines(input: &Input, field: Option<&str>) -> Result<String> {
    let format = input.path().map_or(Format::Plain, Format::of);
    if field.is_none() && format != Format::Plain {
        return Document::open(input, format)?.map(|passage| Ok(as_lines(&passage?.sentences))).collect();
    }
    let (text, fields) = (input.text()?, Fields { text: field.map(String::from), ..Fields::default() });
    let (lines, mut records) = ((1..).zip(text.lines().map(str::as_bytes)), Records::new(input, fields));
    records.recognize(lines.clone());
    if records.are_lines() {
        return Ok(of_plain(&text));
    }
    let all = records.split(lines)?;
    records.finish()?;
    all.iter().map(|record| Ok(of_plain(&records.read(record)?.text))).collect()
}

/// Each line is a paragraph, unless the text is wrapped. Documents are checked with a looser rule, which would run
/// together the lines of a corpus that has a sentence on each and no capitals.
fn of_plain(text: &str) -> String {
    let split = |paragraph: &str| as_lines(&sentval_text::sentences(paragraph));
    if !is_wrapped(text) {
        return text.par_lines().map(split).collect();
    }
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    lines.par_split(|line| line.is_empty()).map(|lines| split(&lines.join(" "))).collect()
}

/// Whether most of the lines that have another after them come close to one margin.
fn is_wrapped(text: &str) -> bool {
    let widths: Vec<usize> = text.lines().take(5000).map(|line| line.trim_end().chars().count()).collect();
    let mut inner: Vec<usize> = widths.windows(2).filter(|two| two[0] > 0 && two[1] > 0).map(|two| two[0]).collect();
    inner.sort_unstable();
    let (Some(usual), Some(margin)) = (inner.get(inner.len() / 3), inner.get(inner.len() * 9 / 10)) else {
        return false;
    };
    let closed = text.lines().take(5000).filter(|line| line.trim_end().ends_with(['.', '!', '?', '।'])).count();
    WRAP_WIDTHS.contains(margin) && 5 * usual >= 4 * margin && closed < inner.len()
}

fn as_lines(sentences: &[Sentence]) -> String {
    let mut lines = String::new();
    for paragraph in sentences.chunk_by(|first, second| first.paragraph == second.paragraph) {
        for (index, sentence) in paragraph.iter().enumerate() {
            lines.extend([if index > 0 { " " } else { "" }, &sentence.text, "\n"]);
        }
    }
    lines
}
