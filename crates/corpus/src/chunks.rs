//! Noun and verb chunks, derived from trees in the style of the Penn Treebank.
//!
//! As in CoNLL-2000, a noun chunk runs from the start of a noun phrase to its head, a possessive `'s` starts the
//! chunk of what is owned, and a verb chunk joins auxiliaries, `to`, verbs and the adverbs between them.

use std::ops::Range;

use crate::{Span, Tree};

const NOUN_PHRASES: [&str; 2] = ["NP", "WHNP"];
/// Phrases that stay inside a noun chunk when they come before its head.
const MODIFIERS: [&str; 9] = ["ADJP", "NML", "NX", "QP", "NAC", "UCP", "ADVP", "WHADJP", "WHADVP"];
const LINKS: [&str; 9] = [",", ".", ":", "``", "''", "-LRB-", "-RRB-", "CC", "HYPH"];

/// What a word may be part of.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Other,
    /// The noun chunk with this number.
    Noun(usize),
    Verb,
    /// Joins a verb chunk if verbs stand on both sides.
    Adverb,
}

#[derive(Default)]
struct Chunker<'a> {
    tags: Vec<&'a str>,
    parts: Vec<Part>,
    /// Positions of verbs whose phrase continues that of the verb before.
    continuations: Vec<usize>,
}

/// The `NP` and `VP` chunks over the [words](Tree::tagged_words) of a tree.
pub fn chunks(tree: &Tree) -> Vec<Span<'static>> {
    let Some(tree) = tree.cleaned() else { return Vec::new() };
    let mut chunker = Chunker::default();
    chunker.visit(&tree, false);
    chunker.spans()
}

impl<'a> Chunker<'a> {
    fn visit(&mut self, node: &'a Tree, continues_verb: bool) {
        if NOUN_PHRASES.contains(&node.label.as_str()) {
            return self.visit_noun_phrase(node);
        }
        let is_verb_phrase = node.label == "VP";
        let mut follows_verb = continues_verb;
        for child in &node.children {
            let label = child.label.as_str();
            if child.is_leaf() {
                self.push(&node.label, if node.label.starts_with("RB") { Part::Adverb } else { Part::Other });
            } else if child.is_tag() && (label.starts_with("VB") || label == "MD" || is_verb_phrase && label == "TO") {
                self.continuations.extend(follows_verb.then_some(self.parts.len()));
                self.push(label, if is_verb_phrase || node.label.starts_with('S') { Part::Verb } else { Part::Other });
                follows_verb = true;
            } else {
                self.visit(child, follows_verb && matches!(label, "VP" | "S"));
            }
        }
    }

    fn visit_noun_phrase(&mut self, node: &'a Tree) {
        let is_head = |child: &Tree| {
            child.is_leaf() || matches!(child.label.as_str(), "NML" | "NX" | "QP") || child.is_tag() && !is_link(child)
        };
        let is_adjectival = |child: &Tree| child.label.ends_with("ADJP");
        let has_core = node.children.iter().any(|child| child.label.ends_with("NP") && !child.is_tag());
        let head = node.children.iter().rposition(|child| is_head(child) || !has_core && is_adjectival(child));
        let mut chunk = self.parts.len();
        for (index, child) in node.children.iter().enumerate() {
            let is_before_head = head.is_some_and(|head| index <= head);
            if child.is_leaf() {
                self.push(&node.label, Part::Noun(chunk));
            } else if is_before_head && (child.is_tag() || MODIFIERS.contains(&child.label.as_str())) {
                self.absorb(child, &mut chunk);
            } else {
                self.visit(child, false);
                let ends_in_possessive = self.tags.last() == Some(&"POS");
                chunk = self.parts.len() - usize::from(ends_in_possessive);
            }
        }
    }

    /// Puts every word under `node` into the current noun chunk.
    fn absorb(&mut self, node: &'a Tree, chunk: &mut usize) {
        for child in &node.children {
            if !child.is_leaf() {
                self.absorb(child, chunk);
                continue;
            }
            if node.label == "POS" {
                *chunk = self.parts.len();
            }
            self.push(&node.label, Part::Noun(*chunk));
        }
    }

    fn push(&mut self, tag: &'a str, part: Part) {
        self.tags.push(tag);
        self.parts.push(part);
    }

    fn spans(&self) -> Vec<Span<'static>> {
        let mut spans: Vec<Span> = Vec::new();
        let mut end = 0;
        for run in self.parts.chunk_by(|left, right| left == right && *left != Part::Verb) {
            let tokens = end..end + run.len();
            end = tokens.end;
            match (run[0], spans.last_mut()) {
                (Part::Noun(_), _) => spans.extend(self.trimmed(tokens).map(|tokens| Span { kind: "NP", tokens })),
                (Part::Verb, Some(last)) if self.continues(last, tokens.start) => last.tokens.end = end,
                (Part::Verb, _) => spans.push(Span { kind: "VP", tokens }),
                _ => {}
            }
        }
        spans
    }

    fn continues(&self, last: &Span, verb: usize) -> bool {
        last.kind == "VP"
            && self.continuations.binary_search(&verb).is_ok()
            && self.parts[last.tokens.end..verb].iter().all(|part| *part == Part::Adverb)
    }

    /// The tokens without punctuation and conjunctions at either end.
    fn trimmed(&self, tokens: Range<usize>) -> Option<Range<usize>> {
        let is_content = |position: &usize| !LINKS.contains(&self.tags[*position]);
        Some(tokens.clone().find(is_content)?..tokens.clone().rfind(is_content)? + 1)
    }
}

fn is_link(tag: &Tree) -> bool {
    LINKS.contains(&tag.label.as_str())
}
