//! Writing a dependency tree in SSF. What the reader would not assume about a chunk's words is written on them.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use super::{ANALYSIS, ROOT_NAME, head_of, inner_relation};
use crate::formats::anncorra;
use crate::labels::{self, ROOT};
use crate::{BLANK, Problem, Sentence, column, is_span_label, spans};

struct Chunk {
    words: Range<usize>,
    head: usize,
    tag: String,
}

/// The chunks that the sentence was read with, if they cover it and each has a word that leads out of it.
fn given_chunks(sentence: &Sentence, heads: &[usize]) -> Option<Vec<Chunk>> {
    let labels = sentence.annotation(column::CHUNK)?;
    labels.iter().all(|label| is_span_label(label) && *label != crate::OUTSIDE).then_some(())?;
    let chunk = |span: crate::Span| {
        let head =
            span.tokens.clone().find(|&word| !(span.tokens.start + 1..=span.tokens.end).contains(&heads[word]))?;
        Some(Chunk { words: span.tokens, head, tag: span.kind.into() })
    };
    spans(&labels).into_iter().map(chunk).collect()
}

/// Each head with the modifiers before it and the postpositions or auxiliaries after it.
fn derived_chunks(sentence: &Sentence, heads: &[usize], relations: &[&str]) -> Vec<Chunk> {
    let mut chunks: Vec<Chunk> = Vec::new();
    for words in anncorra::chunks(sentence, heads) {
        let head = words.end - 1;
        match chunks.last_mut() {
            Some(last) if heads[head] == last.head + 1 && labels::joins_group(relations[head]) => {
                last.words.end = words.end
            }
            _ => {
                let tag = match sentence.part_of_speech(head).unwrap_or(relations[head]) {
                    tag if labels::is_verb(tag) => "VGF",
                    "JJ" | "ADJ" | "adj" => "JJP",
                    "RB" | "ADV" | "adv" => "RBP",
                    "CC" | "CONJ" | "CCONJ" | "SCONJ" | labels::CONNECTIVE => "CCP",
                    _ if labels::is_punctuation(&sentence.words()[head]) => "BLK",
                    _ => "NP",
                };
                chunks.push(Chunk { words, head, tag: tag.into() });
            }
        }
    }
    chunks
}

/// Makes names unique, as `NP`, `NP2`.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn after(&mut self, base: &str) -> String {
        let mut name = base.to_owned();
        while self.0.contains_key(&name) || name == ROOT_NAME {
            let count = self.0.entry(base.into()).or_insert(1);
            *count += 1;
            name = format!("{base}{count}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}

pub(crate) fn write(sentence: &Sentence, out: &mut String) -> Result<(), Problem> {
    if let Some(text) = &sentence.as_ssf {
        out.extend([text, "\n"]);
        return Ok(());
    }
    let (heads, relations) = (sentence.tree_heads()?, sentence.relations());
    let chunks = given_chunks(sentence, &heads).unwrap_or_else(|| derived_chunks(sentence, &heads, &relations));
    let words: Vec<String> = sentence.words().iter().map(|word| word.replace(['\t', '\n'], BLANK)).collect();
    if words.iter().any(|word| word.trim().is_empty() || word == "((" || word == super::NULL || word.contains("<fs")) {
        return Err(Problem::Unwritable { format: crate::Format::Ssf, cause: "a word would be read as markup" });
    }
    let tags: Vec<&str> = (0..words.len()).map(|word| sentence.part_of_speech(word).unwrap_or(BLANK)).collect();
    let mut names = Names::default();
    let chunk_names: Vec<String> = chunks.iter().map(|chunk| names.after(&chunk.tag)).collect();
    let plain = |word| if str::contains(word, ['\'', '"', ' ', ':']) { "word" } else { word };
    let word_names: Vec<String> = words.iter().map(|word| names.after(plain(word.as_str()))).collect();
    let mut parent_names: Vec<&str> = [ROOT_NAME].into_iter().chain(word_names.iter().map(String::as_str)).collect();
    chunks.iter().zip(&chunk_names).for_each(|(chunk, name)| parent_names[chunk.head + 1] = name);
    let link = |word: usize| format!(" drel='{}:{}'", relations[word], parent_names[heads[word]]);
    let analyses = sentence.annotation(ANALYSIS);

    let id = sentence.comments.iter().find_map(|line| line.strip_prefix("# sent_id = "));
    let _ = writeln!(out, "<Sentence id='{}'>", id.map_or_else(|| sentence.line.to_string(), String::from));
    for ((chunk, name), number) in chunks.iter().zip(&chunk_names).zip(1..) {
        let Chunk { head, ref tag, .. } = *chunk;
        let _ = write!(out, "{number}\t((\t{tag}\t<fs name='{name}'");
        out.extend((heads[head] > 0 || relations[head] != ROOT).then(|| link(head)));
        let is_assumed = chunk.words.start + head_of(&tags[chunk.words.clone()]) == head;
        out.extend((!is_assumed).then(|| format!(" head='{}'", word_names[head])));
        out.push_str(">\n");
        for (word, rank) in chunk.words.clone().zip(1..) {
            let _ = write!(out, "{number}.{rank}\t{}\t{}\t<fs", words[word], tags[word]);
            let analysis = analyses.as_ref().map(|all| all[word]).filter(|analysis| *analysis != BLANK);
            out.extend(analysis.map(|analysis| format!(" {ANALYSIS}='{analysis}'")));
            let _ = write!(out, " name='{}'", word_names[word]);
            let is_assumed = heads[word] == head + 1 && relations[word] == inner_relation(tags[word], word > head);
            out.extend((word != head && !is_assumed).then(|| link(word)));
            out.push_str(">\n");
        }
        out.push_str("\t))\n");
    }
    out.push_str("</Sentence>\n\n");
    Ok(())
}
