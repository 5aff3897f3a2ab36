//! Choosing among the parses that another parser offers for a sentence.

use foldhash::HashSet;
use sentval_corpus::{Problem, Sentence, Tree};

use crate::treebank::{Parser, Search};

/// What makes one candidate better than another. The other measure breaks ties, and then the earlier wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Criterion {
    /// Sharing the most with the model's own parse. It works even if the model could not make any of the candidates.
    #[default]
    Agreement,
    /// Being the likeliest under the model.
    Probability,
}

/// The best of some candidates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    /// Its place among them.
    pub index: usize,
    /// The share of their parts that it and the model's own parse have in common, from 0 to 1.
    pub agreement: f64,
    /// As from [`Parser::log10_of`].
    pub log10: f64,
}

/// A part of a parse. Each counts once with its label and once without, so other labels than the model's do little harm.
#[derive(PartialEq, Eq, Hash)]
enum Part<'a> {
    Phrase { start: usize, end: usize, label: Option<&'a str> },
    Arc { word: usize, head: usize, relation: Option<&'a str> },
}

/// Adds the parts of a tree that starts at a word, and returns where it ends.
fn add_phrases<'a>(tree: &'a Tree, start: usize, parts: &mut HashSet<Part<'a>>) -> usize {
    if tree.is_leaf() {
        return start + 1;
    }
    let end = tree.children.iter().fold(start, |at, child| add_phrases(child, at, parts));
    parts.extend([None, Some(tree.label.as_str())].map(|label| Part::Phrase { start, end, label }));
    end
}

/// The parts of a tree of phrases, or else of a sentence's dependencies.
fn parts<'a>(sentence: &'a Sentence, phrases: Option<&'a Tree>) -> Result<HashSet<Part<'a>>, Problem> {
    let mut parts = HashSet::default();
    if let Some(tree) = phrases {
        add_phrases(tree, 0, &mut parts);
    } else {
        for (word, (head, relation)) in sentence.tree_heads()?.into_iter().zip(sentence.relations()).enumerate() {
            parts.extend([None, relation.split(':').next()].map(|relation| Part::Arc { word, head, relation }));
        }
    }
    Ok(parts)
}

/// Whether a sentence has a tree of phrases, rather than dependencies or a tree that stands for them.
pub fn has_phrases(sentence: &Sentence) -> bool {
    sentence.tree.as_ref().is_some_and(|tree| !tree.marks_heads())
}

/// Chooses among parses of the same words; `None` if there is none. An error comes with the candidate's place.
pub fn choose(
    parser: &Parser,
    candidates: &[Sentence],
    criterion: Criterion,
) -> Result<Option<Choice>, (usize, Problem)> {
    let Some(first) = candidates.first() else { return Ok(None) };
    let parses = parser.parse(first.words(), &Search::default());
    let Some(own) = parses.best.first().map(|parse| &parse.sentence) else {
        return Ok(Some(Choice { index: 0, agreement: 1.0, log10: 0.0 }));
    };
    let phrases = |sentence: &Sentence| sentence.tree.as_ref().filter(|_| has_phrases(first)).and_then(Tree::cleaned);
    let own_phrases = phrases(own);
    let expected = parts(own, own_phrases.as_ref()).map_err(|problem| (0, problem))?;
    let agreement = |(index, candidate): (usize, &Sentence)| {
        let tree = phrases(candidate);
        let found = parts(candidate, tree.as_ref()).map_err(|problem| (index, problem))?;
        let shared = found.iter().filter(|part| expected.contains(*part)).count();
        Ok(2.0 * shared as f64 / (found.len() + expected.len()) as f64)
    };
    let agreements: Vec<f64> = candidates.iter().enumerate().map(agreement).collect::<Result<_, _>>()?;
    let most = agreements.iter().copied().fold(0.0, f64::max);
    let mut best: Option<Choice> = None;
    for (index, &agreement) in agreements.iter().enumerate() {
        if criterion == Criterion::Probability || agreement == most {
            let log10 = parser.log10_of(&candidates[index]).map_err(|problem| (index, problem))?;
            if best.is_none_or(|best| (log10, agreement) > (best.log10, best.agreement)) {
                best = Some(Choice { index, agreement, log10 });
            }
        }
    }
    Ok(best)
}
