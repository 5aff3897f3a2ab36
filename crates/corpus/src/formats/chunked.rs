//! The form in which a tagger sees AnnCorra: `word//tag//chunk`, where `cb` is within square brackets and `co` outside.

use super::anncorra::syntax::{Body, Bracket, Mark, Unit};
use super::anncorra::{layout, resolve};
use super::{Parse, push_cell};
use crate::detect::mostly;
use crate::labels::{CONNECTIVE, MODIFIER, PUNCTUATION, VERB, connected_label, joins_chunk};
use crate::lines::Lines;
use crate::{BLANK, Error, Problem, Sentence, column};

const SEPARATOR: &str = "//";
const INSIDE: &str = "cb";
const OUTSIDE: &str = "co";

/// The tag and the chunk of a label such as `k1//cb`.
pub fn supertag_parts(label: &str) -> Option<(&str, &str)> {
    label.rsplit_once(SEPARATOR).filter(|(tag, chunk)| !tag.is_empty() && [INSIDE, OUTSIDE].contains(chunk))
}

/// The word and the label of a token.
pub(crate) fn split(token: &str) -> Option<(&str, &str)> {
    let (word, _) =
        supertag_parts(token)?.0.rsplit_once(SEPARATOR).filter(|(word, tag)| !word.is_empty() && !tag.is_empty())?;
    Some((word, &token[word.len() + SEPARATOR.len()..]))
}

pub(crate) struct Parser {
    /// Whether each line has one token, and a blank line ends a sentence.
    is_vertical: bool,
}

impl Parser {
    pub fn new(head: &[&str]) -> Self {
        let rows = || head.iter().filter(|row| !is_comment(row));
        Self { is_vertical: rows().count() > 2 && rows().all(|row| row.split_ascii_whitespace().count() == 1) }
    }
}

pub(crate) fn is_form<'a>(rows: impl Iterator<Item = &'a str>) -> bool {
    mostly(rows.flat_map(str::split_ascii_whitespace), |token| split(token).is_some())
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#') && line.split_ascii_whitespace().next().and_then(split).is_none()
}

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        let (mut words, mut labels, mut line) = (Vec::<String>::new(), Vec::<String>::new(), 0);
        while lines.advance()? {
            line = if words.is_empty() { lines.number() } else { line };
            for token in lines.line().split_ascii_whitespace().filter(|_| !is_comment(lines.line())) {
                let (word, label) = split(token).ok_or_else(|| lines.error(Problem::Unchunked(token.into())))?;
                words.push(word.into());
                labels.push(label.into());
            }
            if !words.is_empty() && (!self.is_vertical || lines.line().is_empty()) {
                break;
            }
        }
        let mut sentence = Sentence::new(words).with(column::SUPERTAG, labels);
        sentence.line = line;
        Ok(Some(sentence).filter(|sentence| !sentence.is_empty()))
    }
}

impl Sentence {
    /// Gives a sentence in the tagger's form the tree that AnnCorra's default rules make of it as one clause. A chunk
    /// ends at its first word that is no modifier.
    pub fn attach_by_default_rules(&mut self) -> Result<(), Problem> {
        let labels = self.annotation(column::SUPERTAG).ok_or(Problem::NoTree)?;
        let labels: Vec<_> = labels.into_iter().map(supertag_parts).collect::<Option<_>>().ok_or(Problem::NoTree)?;
        let (mut units, mut chunk) = (Vec::new(), Vec::new());
        for (place, (word, &(tag, side))) in self.words().iter().zip(&labels).enumerate() {
            let is_continued = labels.get(place + 1).is_some_and(|(_, next)| *next == INSIDE);
            let is_modifier = side == INSIDE && is_continued && joins_chunk(tag, false);
            let mut unit = Unit::new(Body::Word(word.to_string()));
            if side == INSIDE && !is_modifier {
                chunk.push(unit);
                unit = Unit::new(Body::Group(Bracket::Chunk, std::mem::take(&mut chunk)));
            }
            let is_implied = if is_modifier { tag == MODIFIER } else { tag == PUNCTUATION && unit.is_danda() };
            let mark = if matches!(tag, VERB | CONNECTIVE | "adv") { Mark::Node } else { Mark::Relation };
            unit.set(mark, Some(tag).filter(|_| !is_implied));
            if is_modifier { &mut chunk } else { &mut units }.push(unit);
        }
        if units.is_empty() {
            return Err(Problem::NoWords);
        }
        let tree = resolve(&[Unit::new(Body::Group(Bracket::Clause, units))])?;
        for own in tree.columns().iter().filter(|own| own.name != column::SUPERTAG) {
            self.set(&own.name, &own.values);
        }
        Ok(())
    }
}

/// Each word's relation and whether it is in a chunk, from the sentence's tree.
pub(crate) fn supertags(sentence: &Sentence) -> Result<Vec<String>, Problem> {
    let mut chunks = vec![OUTSIDE; sentence.len()];
    for (words, _) in
        layout(sentence, &sentence.tree_heads()?).into_iter().filter(|(_, bracket)| *bracket == Bracket::Chunk)
    {
        chunks[words].fill(INSIDE);
    }
    let tags = sentence.relations().into_iter().map(|relation| connected_label(relation).unwrap_or(relation));
    Ok(tags.zip(chunks).map(|(tag, chunk)| format!("{}{SEPARATOR}{chunk}", tag.replace('/', BLANK))).collect())
}

pub(crate) fn write(sentence: &Sentence, out: &mut String) -> Result<(), Problem> {
    let given = sentence
        .annotation(column::SUPERTAG)
        .filter(|labels| labels.iter().all(|label| supertag_parts(label).is_some()));
    let labels =
        given.map_or_else(|| supertags(sentence), |labels| Ok(labels.into_iter().map(String::from).collect()))?;
    for (position, (word, label)) in sentence.words().iter().zip(&labels).enumerate() {
        for (value, after) in
            [(word.as_str(), SEPARATOR), (label, if position + 1 == labels.len() { "\n" } else { " " })]
        {
            push_cell(out, if value.is_empty() { BLANK } else { value }, |c| c.is_ascii_whitespace());
            out.push_str(after);
        }
    }
    Ok(())
}
