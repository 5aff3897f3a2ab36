//! Shakti Standard Format: chunks that name their parents. Within a chunk, words depend on its head.

mod write;

use std::ops::Range;

use foldhash::HashMap;
pub(crate) use write::write;

use super::Parse;
use crate::headed::top_down;
use crate::labels::{AUXILIARY, CONNECTIVE, MODIFIER, POSTPOSITION, PUNCTUATION, ROOT, UNKNOWN};
use crate::lines::Lines;
use crate::{BLANK, Error, ExtraRow, Problem, Sentence, column};

/// The word that stands for elided material.
const NULL: &str = "NULL";
/// The parent of a root that has a relation of its own.
const ROOT_NAME: &str = "ROOT";
/// How many colons of a link are tried as the one between its relation and its parent.
const MAX_COLONS: usize = 8;
/// The column with a word's morphology, as SSF writes it.
const ANALYSIS: &str = "af";

pub(crate) struct Parser;

pub(crate) fn starts_sentence(line: &str) -> bool {
    let name = line.trim_start().get(..10).unwrap_or_default();
    name.eq_ignore_ascii_case("<sentence ") && attribute(line, "id").is_some()
}

pub(crate) fn ends_sentence(line: &str) -> bool {
    line.trim().eq_ignore_ascii_case("</sentence>")
}

/// Whether a line opens a chunk.
pub(crate) fn opens_chunk(line: &str) -> bool {
    let mut cells = line.split_ascii_whitespace();
    cells.next().is_some_and(is_address) && cells.next() == Some("((")
}

fn is_address(cell: &str) -> bool {
    cell.split('.').all(|part| part.parse::<usize>().is_ok())
}

/// Quotes within a value are not escaped, so it ends at the first quote before the next attribute or the end.
fn attribute<'a>(features: &'a str, name: &str) -> Option<&'a str> {
    let mut starts = features.match_indices(name).filter(|(at, _)| features[..*at].ends_with([' ', '\t']));
    let rest = starts.find_map(|(at, _)| features[at + name.len()..].strip_prefix('='))?;
    let Some(quote) = rest.chars().next().filter(|sign| matches!(sign, '\'' | '"')) else {
        return rest.split([' ', '\t', '>']).next();
    };
    let ends_value = |after: &str| {
        let (next, is_in_name) = (after.trim_start(), |sign: char| sign.is_ascii_alphanumeric() || "_-".contains(sign));
        let closes = next.strip_prefix('>').is_some_and(|rest| rest.trim_start().is_empty() || rest.starts_with('|'));
        closes || after.starts_with([' ', '\t']) && next.trim_start_matches(is_in_name).starts_with('=')
    };
    let end = rest[1..].match_indices(quote).find(|(at, _)| ends_value(&rest[at + 2..]))?.0;
    Some(&rest[1..=end])
}

/// A row: a word, or the opening of a chunk.
#[derive(Clone, Copy)]
struct Node<'a> {
    word: &'a str,
    tag: &'a str,
    features: &'a str,
}

impl<'a> Node<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_ascii();
        let (cells, features) = line.find("<fs").map_or((line, ""), |at| line.split_at(at));
        let has_tabs = cells.trim_ascii().contains('\t');
        let mut cells = super::columns::cells(cells.trim_ascii(), has_tabs);
        cells.next().filter(|address| is_address(address))?;
        Some(Self { word: cells.next()?, tag: cells.next().filter(|tag| !tag.is_empty()).unwrap_or(BLANK), features })
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        attribute(self.features, name).filter(|value| !value.is_empty())
    }

    /// The relation and the parent's name, as `k1:VGF`. Empty chunks have theirs in `dmrel`.
    fn link(&self) -> Option<&'a str> {
        self.get("drel").or_else(|| self.get("dmrel"))
    }
}

/// Which of a chunk's words heads it: its main verb, or else the last that is no postposition, particle or sign.
fn head_of(tags: &[&str]) -> usize {
    let first_noun = tags.iter().position(|tag| matches!(*tag, "PSP" | "PRP") || tag.starts_with("NN"));
    let is_content = |word: usize| match tags[word] {
        "PSP" | "RP" | "SYM" | "VAUX" | "NEG" => false,
        "NST" => first_noun.is_none_or(|noun| noun > word),
        _ => true,
    };
    let verb = tags.iter().position(|tag| *tag == "VM");
    verb.or_else(|| (0..tags.len()).rfind(|&word| is_content(word))).unwrap_or(0)
}

/// The relation of a word to the head of its chunk.
fn inner_relation(tag: &str, follows_head: bool) -> &'static str {
    match tag {
        "PSP" | "NST" if follows_head => POSTPOSITION,
        "VAUX" => AUXILIARY,
        "RP" => "lwg__rp",
        "NEG" => "lwg__neg",
        "SYM" => PUNCTUATION,
        _ => MODIFIER,
    }
}

/// A sentence's rows. A word outside all chunks is a chunk of its own, without a row.
#[derive(Default)]
struct Rows<'a> {
    words: Vec<Node<'a>>,
    chunks: Vec<(Option<Node<'a>>, Range<usize>)>,
}

impl<'a> Rows<'a> {
    /// A fault comes with the index of its line.
    fn parse(text: &'a str) -> Result<Self, (usize, Problem)> {
        let (mut rows, mut open) = (Self::default(), Vec::new());
        for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            if starts_sentence(line) || ends_sentence(line) {
                continue;
            } else if line.split_ascii_whitespace().next() == Some("))") {
                let (_, chunk, start): (usize, Node, usize) = open.pop().ok_or((index, Problem::UnopenedBracket))?;
                // A chunk within a chunk is part of it, and one around the whole sentence is none.
                if start < rows.words.len() && chunk.tag != "SSF" {
                    rows.chunks.truncate(rows.chunks.partition_point(|(_, words)| words.start < start));
                    rows.chunks.push((Some(chunk), start..rows.words.len()));
                }
                continue;
            }
            let node =
                Node::parse(line).ok_or_else(|| (index, Problem::SsfRow(line.trim().chars().take(40).collect())))?;
            if node.word == "((" {
                open.push((index, node, rows.words.len()));
            } else {
                rows.chunks.push((None, rows.words.len()..rows.words.len() + 1));
                rows.words.push(node);
            }
        }
        open.pop().map_or(Ok(rows), |(index, ..)| Err((index, Problem::UnclosedBracket)))
    }

    /// Each word's head, from 1, and relation.
    fn arcs(&self) -> Result<(Vec<usize>, Vec<String>), Problem> {
        let (mut heads, mut relations) = (vec![0; self.words.len()], vec![ROOT.to_owned(); self.words.len()]);
        let mut links: Vec<Option<&str>> = self.words.iter().map(Node::link).collect();
        let mut named = HashMap::default();
        for (chunk, words) in &self.chunks {
            let nodes = &self.words[words.clone()];
            let given = chunk.and_then(|chunk| chunk.get("head"));
            let given = nodes.iter().position(|word| given.is_some() && word.get("name") == given);
            let head =
                words.start + given.unwrap_or_else(|| head_of(&nodes.iter().map(|word| word.tag).collect::<Vec<_>>()));
            for word in words.clone().filter(|&word| word != head) {
                (heads[word], relations[word]) = (head + 1, inner_relation(self.words[word].tag, word > head).into());
            }
            links[head] = chunk.and_then(|chunk| chunk.link()).or(links[head]);
            if let Some(name) = chunk.and_then(|chunk| chunk.get("name"))
                && named.insert(name, head + 1).is_some()
            {
                return Err(Problem::RepeatedIndex(name.into()));
            }
        }
        let names = self.words.iter().zip(1..).filter_map(|(word, number)| Some((word.get("name")?, number)));
        names.chain([(ROOT_NAME, 0)]).for_each(|(name, number)| _ = named.entry(name).or_insert(number));
        for (word, link) in links.into_iter().enumerate().filter_map(|(word, link)| Some((word, link?))) {
            // Relations and names may both hold colons.
            let mut splits = link.match_indices(':').take(MAX_COLONS).map(|(at, _)| (&link[..at], &link[at + 1..]));
            let found =
                splits.find_map(|(relation, name)| Some((relation, named.get(name).or(named.get(unquoted(name)))?)));
            let (relation, &head) =
                found.ok_or_else(|| Problem::UnknownIndex(link.rsplit(':').next().unwrap_or(link).into()))?;
            (heads[word], relations[word]) =
                (head, Some(unquoted(relation)).filter(|name| !name.is_empty()).unwrap_or(UNKNOWN).into());
        }
        Ok((heads, relations))
    }

    fn sentence(&self) -> Result<Sentence, Problem> {
        let (mut heads, mut relations) = self.arcs()?;
        let is_null = |word: usize| self.words[word].word == NULL;
        let (kept, nulls): (Vec<usize>, Vec<usize>) = (0..heads.len()).partition(|&word| !is_null(word));
        if kept.is_empty() {
            return Err(Problem::NoWords);
        }
        let mut dependents = vec![Vec::new(); heads.len() + 1];
        for word in top_down(&heads)?.into_iter().rev() {
            let mut orphans: Vec<usize> = std::mem::take(&mut dependents[word + 1]);
            orphans.sort_unstable();
            let heir =
                if is_null(word) { self.promote(word, &orphans, &mut heads, &mut relations) } else { Some(word) };
            dependents[heads[word]].extend(heir);
        }
        let number = |head: usize| kept.partition_point(|&word| word < head);
        let mut chunks = vec![String::from(crate::OUTSIDE); heads.len()];
        for (chunk, words) in self.chunks.iter().filter_map(|(chunk, words)| Some(((*chunk)?, words))) {
            for (place, word) in words.clone().filter(|&word| !is_null(word)).enumerate() {
                chunks[word] = format!("{}-{}", if place == 0 { 'B' } else { 'I' }, chunk.tag);
            }
        }
        let cells = |cell: fn(&Node<'a>) -> Option<&'a str>| {
            kept.iter().map(move |&word| cell(&self.words[word]).unwrap_or(BLANK))
        };
        let mut sentence = Sentence::new(cells(|node| Some(node.word)))
            .with(column::LEMMA, cells(|node| node.get(ANALYSIS)?.split(',').next().filter(|root| !root.is_empty())))
            .with(column::HEAD, kept.iter().map(|&word| number(heads[word]).to_string()))
            .with(column::DEPREL, kept.iter().map(|&word| &relations[word]))
            .with(column::CHUNK, kept.iter().map(|&word| &chunks[word]))
            .with(ANALYSIS, cells(|node| node.get(ANALYSIS)))
            .with(column::XPOS, cells(|node| Some(node.tag)));
        for same_place in nulls.chunk_by(|one, other| number(*one) == number(*other)) {
            for (&word, rank) in same_place.iter().zip(1..) {
                let (position, tag) = (number(word), self.words[word].tag);
                let text = format!("{position}.{rank}\t{NULL}\t_\t_\t{tag}\t_\t_\t_\t_\t_");
                sentence.extra_rows.push(ExtraRow { position, text });
            }
        }
        Ok(sentence)
    }

    /// Gives an empty word's place to its first conjunct, or else to its last dependent that is no punctuation.
    fn promote(&self, null: usize, orphans: &[usize], heads: &mut [usize], relations: &mut [String]) -> Option<usize> {
        let conjunct = orphans.iter().find(|&&word| relations[word] == "ccof");
        let heir =
            *conjunct.or_else(|| orphans.iter().rfind(|&&word| relations[word] != PUNCTUATION)).or(orphans.last())?;
        for &word in orphans.iter().filter(|&&word| word != heir) {
            heads[word] = heir + 1;
            if relations[word] == "ccof" {
                relations[word] = format!("{CONNECTIVE}:{}", relations[null]);
            }
        }
        (heads[heir], relations[heir]) = (heads[null], relations[null].clone());
        Some(heir)
    }
}

/// Some labels have stray quotes.
fn unquoted(text: &str) -> &str {
    text.trim_matches(['\'', '"', '‘', '’', ' '])
}

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        loop {
            if !lines.advance()? {
                return Ok(None);
            } else if starts_sentence(lines.line()) {
                break;
            } else if opens_chunk(lines.line()) {
                return Err(lines.error(Problem::OutsideSentence));
            }
        }
        let (first_line, mut text) = (lines.number(), format!("{}\n", lines.line()));
        let comment = attribute(&text, "id").map(|id| format!("# sent_id = {id}"));
        while !ends_sentence(lines.line()) {
            if !lines.advance()? {
                return Err(lines.error_at(first_line, Problem::Unfinished));
            } else if starts_sentence(lines.line()) {
                lines.repeat();
                return Err(lines.error_at(first_line, Problem::Unfinished));
            }
            text.extend([lines.line(), "\n"]);
        }
        let rows = Rows::parse(&text).map_err(|(index, problem)| lines.error_at(first_line + index, problem))?;
        let mut sentence = rows.sentence().map_err(|problem| lines.error_at(first_line, problem))?;
        (sentence.comments, sentence.line) = (comment.into_iter().collect(), first_line);
        sentence.as_ssf = Some(text);
        Ok(Some(sentence))
    }
}
