//! FASTA. A record whose header ends in `:labels` gives one label for each letter of the record before it.

use super::Parse;
use crate::lines::Lines;
use crate::{Cell, Error, Problem, Sentence, column};

const LABELS: &str = ":labels";
const LINE_LETTERS: usize = 60;

pub(crate) struct Parser;

/// Moves to the next line that is neither blank nor a comment.
fn advance(lines: &mut Lines) -> Result<bool, Error> {
    while lines.advance()? {
        if !lines.line().is_empty() && !lines.line().starts_with(';') {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The letters up to the next header.
fn letters(lines: &mut Lines) -> Result<Vec<char>, Error> {
    let mut letters = Vec::new();
    while advance(lines)? {
        if lines.line().starts_with('>') {
            lines.repeat();
            break;
        }
        letters.extend(lines.line().chars().filter(|letter| !letter.is_whitespace()));
    }
    Ok(letters)
}

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        if !advance(lines)? {
            return Ok(None);
        } else if !lines.line().starts_with('>') {
            return Err(lines.error(Problem::NoHeader));
        }
        let (header, line) = (lines.line().to_owned(), lines.number());
        // Lower case only marks repeats and doubtful stretches.
        let mut sentence =
            Sentence::new(letters(lines)?.iter().map(|letter| Cell::from_iter([letter.to_ascii_uppercase()])));
        (sentence.comments, sentence.line) = (vec![header], line);
        if sentence.is_empty() {
            return Err(lines.error_at(line, Problem::EmptyRecord));
        } else if !advance(lines)? {
            return Ok(Some(sentence));
        } else if !lines.line().ends_with(LABELS) {
            lines.repeat();
            return Ok(Some(sentence));
        }
        let (line, labels) = (lines.number(), letters(lines)?);
        if labels.len() != sentence.len() {
            return Err(lines.error_at(line, Problem::LabelCount { labels: labels.len(), letters: sentence.len() }));
        }
        Ok(Some(sentence.with(column::LABEL, labels.into_iter().map(|label| Cell::from_iter([label])))))
    }
}

pub(crate) fn write(sentence: &Sentence, labels: Option<&[Cell]>, out: &mut String) -> Result<(), &'static str> {
    let is_letter = |value: &Cell| value.chars().count() == 1 && !value.starts_with(['>', ';', ' ']);
    if !sentence.words().iter().chain(labels.into_iter().flatten()).all(is_letter) {
        return Err("every token and label must be one letter");
    }
    let given = sentence.comments.iter().find(|comment| comment.starts_with('>'));
    let header = given.cloned().unwrap_or_else(|| format!(">line{}", sentence.line));
    for (suffix, letters) in [("", Some(sentence.words())), (LABELS, labels)] {
        let Some(letters) = letters else { continue };
        out.extend([&header, suffix, "\n"]);
        letters.chunks(LINE_LETTERS).for_each(|line| out.extend([&line.concat(), "\n"]));
    }
    Ok(())
}
