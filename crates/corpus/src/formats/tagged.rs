//! A sentence a line, as `word/TAG`. A word may hold slashes; its tag may not.

use super::{Parse, push_cell};
use crate::lines::Lines;
use crate::{BLANK, Cell, Error, Problem, Sentence, column};

pub(crate) struct Parser;

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        while lines.advance()? {
            let pairs = lines.line().split_ascii_whitespace().map(|token| {
                let pair = token.rsplit_once('/').filter(|(word, tag)| !word.is_empty() && !tag.is_empty());
                pair.ok_or_else(|| lines.error(Problem::Untagged(token.into())))
            });
            let (words, tags): (Vec<&str>, Vec<&str>) = pairs.collect::<Result<_, _>>()?;
            if !words.is_empty() {
                let mut sentence = Sentence::new(words).with(column::XPOS, tags);
                sentence.line = lines.number();
                return Ok(Some(sentence));
            }
        }
        Ok(None)
    }
}

pub(crate) fn write(words: &[Cell], tags: &[Cell], out: &mut String) -> Result<(), &'static str> {
    if tags.iter().any(|tag| tag.contains('/')) {
        return Err("a tag holds a slash");
    }
    for (position, (word, tag)) in words.iter().zip(tags).enumerate() {
        for (value, after) in [(word, '/'), (tag, if position + 1 == words.len() { '\n' } else { ' ' })] {
            push_cell(out, if value.is_empty() { BLANK } else { value }, |c| c.is_ascii_whitespace());
            out.push(after);
        }
    }
    Ok(())
}
