//! Trees in which every phrase knows its head, and the way between them and a treebank's own notation.

use std::borrow::Cow;

use sentval_corpus::{Cell, Problem, Sentence, Tree, column};
use serde::{Deserialize, Serialize};

use super::rules::{ON_LEFT, ON_RIGHT};
use super::{Error, HeadRules};

/// The labels of an outer bracket that is no phrase.
const WRAPPERS: [&str; 4] = ["", "ROOT", "TOP", "S1"];
/// The phrase that holds the pieces of a sentence with no parse.
pub const FALLBACK: &str = "FALLBACK";

/// The relation of a word that heads no phrase.
const LONE_WORD: &str = "dep";
/// The relation of the word that heads the sentence, and of no other.
const TOP_WORD: &str = "root";

/// A phrase, or a tag if it has no children.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Headed {
    pub label: String,
    pub head: usize,
    pub children: Vec<Headed>,
}

impl Headed {
    pub fn tag(label: &str) -> Self {
        Self { label: label.into(), head: 0, children: Vec::new() }
    }

    pub fn is_tag(&self) -> bool {
        self.children.is_empty()
    }

    /// Visits each node, the tags from left to right.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Self)) {
        visitor(self);
        self.children.iter().for_each(|child| child.visit(visitor));
    }

    /// The side and the place of each child but the head: those on the right and then on the left, the nearest first.
    pub fn outwards(&self) -> impl Iterator<Item = (u16, usize)> + use<> {
        let right = (self.head + 1..self.children.len()).map(|child| (ON_RIGHT, child));
        right.chain((0..self.head).rev().map(|child| (ON_LEFT, child)))
    }

    pub fn tags(&self) -> Vec<&str> {
        let mut tags = Vec::new();
        self.visit(&mut |node| tags.extend(node.is_tag().then_some(node.label.as_str())));
        tags
    }

    /// Adds each word's head, counted from 1, and its relation, which is the label of the largest phrase that it heads.
    /// Returns the place of this node's head word.
    fn add_arcs<'a>(&'a self, arcs: &mut Vec<(usize, &'a str)>) -> usize {
        if self.is_tag() {
            arcs.push((0, LONE_WORD));
            return arcs.len() - 1;
        }
        let words = Vec::from_iter(self.children.iter().map(|child| child.add_arcs(arcs)));
        let head = words[self.head];
        words.iter().for_each(|&word| arcs[word].0 = head + 1);
        arcs[head] = (0, if self.label.is_empty() { arcs[head].1 } else { &self.label });
        head
    }
}

/// A sentence with its tree, whose root is always an outer bracket without a label.
pub(super) struct Example<'a> {
    pub words: &'a [Cell],
    pub tree: Headed,
}

/// How a treebank writes its trees, so that a parser writes the same.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Notation {
    /// The label of the outer bracket, if trees have one.
    wrapper: Option<String>,
    /// Whether the trees stand for dependencies.
    pub marks_heads: bool,
    tag_column: String,
    heads: HeadRules,
}

fn is_wrapped(tree: &Tree) -> bool {
    !tree.is_tag() && WRAPPERS.contains(&tree.label.as_str())
}

/// The sentences, with the dependencies that the rules find in any trees of phrases.
pub(super) fn with_dependencies<'a>(
    sentences: &'a [Sentence],
    rules: &HeadRules,
) -> Result<Cow<'a, [Sentence]>, Error> {
    let lacks_heads = |sentence: &Sentence| sentence.tree.is_some() && sentence.heads().is_none();
    let Some(first) = sentences.iter().position(lacks_heads) else { return Ok(sentences.into()) };
    let fault = |index| move |problem| Error::Sentence { index, problem };
    let (notation, mut converted) =
        (Notation::of(&sentences[first], rules.clone()).map_err(fault(first))?, sentences.to_vec());
    for (index, sentence) in sentences.iter().enumerate().filter(|(_, sentence)| lacks_heads(sentence)) {
        if let Some(Example { words, tree }) = notation.read(sentence).map_err(fault(index))? {
            converted[index] = notation.sentence(&tree, &Vec::from_iter(words.iter().map(Cell::as_str)));
        }
    }
    Ok(converted.into())
}

impl Notation {
    pub fn of(sentence: &Sentence, heads: HeadRules) -> Result<Self, Problem> {
        let tree = sentence.bracketed()?;
        let has_only_upos = sentence.label_column().is_some_and(|tags| tags.name == column::UPOS);
        let tag_column = if has_only_upos { column::UPOS } else { column::XPOS }.into();
        Ok(Self {
            wrapper: is_wrapped(&tree).then(|| tree.label.clone()),
            marks_heads: tree.marks_heads(),
            tag_column,
            heads,
        })
    }

    /// A sentence's tree, without traces and function tags; `None` if it has no word.
    pub fn read<'a>(&self, sentence: &'a Sentence) -> Result<Option<Example<'a>>, Problem> {
        let Some(tree) = sentence.bracketed()?.cleaned() else { return Ok(None) };
        let children = if is_wrapped(&tree) { tree.children } else { vec![tree] };
        Ok(Some(Example { words: sentence.words(), tree: self.headed(&Tree::node("", children)) }))
    }

    fn headed(&self, tree: &Tree) -> Headed {
        if tree.is_tag() {
            return Headed::tag(tree.tag());
        }
        // A word that stands bare among its phrase's children takes that phrase's label for its tag.
        let child = |child: &Tree| if child.is_leaf() { Headed::tag(&tree.label) } else { self.headed(child) };
        let children: Vec<Headed> = tree.children.iter().map(child).collect();
        let by_rule = || self.heads.head(&tree.label, &Vec::from_iter(children.iter().map(|child| &child.label[..])));
        Headed { label: tree.label.clone(), head: tree.head_child().unwrap_or_else(by_rule), children }
    }

    /// The words with their tree, tags, heads and relations.
    pub fn sentence(&self, root: &Headed, words: &[&str]) -> Sentence {
        let pieces = match &root.children[..] {
            // The pieces of a fall-back keep their own relations.
            [only] if only.label == FALLBACK => &Headed { label: String::new(), ..only.clone() },
            _ => root,
        };
        let (tree, mut arcs) = (self.write(root, words), Vec::new());
        let top = pieces.add_arcs(&mut arcs);
        arcs.iter_mut().filter(|arc| arc.1 == TOP_WORD).for_each(|arc| arc.1 = LONE_WORD);
        arcs[top].1 = TOP_WORD;
        let mut sentence = Sentence::new(words.iter().copied())
            .with(&self.tag_column, root.tags())
            .with(column::HEAD, arcs.iter().map(|(head, _)| head.to_string()))
            .with(column::DEPREL, arcs.iter().map(|&(_, relation)| relation));
        // A tree with marked heads has its own conventions for bare words and for several units.
        let marked = (self.marks_heads && std::ptr::eq(pieces, root)).then(|| Sentence::from_tree(tree.clone()));
        for own in marked.iter().flat_map(Sentence::columns).filter(|own| own.values.len() == words.len()) {
            if [column::HEAD, column::DEPREL].contains(&own.name.as_str()) {
                sentence.set(&own.name, &own.values);
            }
        }
        sentence.tree = Some(tree);
        sentence
    }

    /// The tree over these words.
    pub fn write(&self, root: &Headed, words: &[impl AsRef<str>]) -> Tree {
        let mut tree = self.subtree(root, false, &mut words.iter().map(AsRef::as_ref));
        match &self.wrapper {
            None if tree.children.len() == 1 => tree.children.remove(0),
            wrapper => Tree { label: wrapper.clone().unwrap_or_default(), ..tree },
        }
    }

    fn subtree<'w>(&self, node: &Headed, is_head: bool, words: &mut impl Iterator<Item = &'w str>) -> Tree {
        if node.is_tag() {
            let word = words.next().unwrap_or_default();
            return match self.marks_heads && is_head {
                true => Tree::tagged_word(&format!(">{}<", node.label), word),
                false => Tree::tagged_word(&node.label, word),
            };
        }
        let children = node.children.iter().enumerate();
        Tree::node(&node.label, children.map(|(at, child)| self.subtree(child, at == node.head, words)).collect())
    }
}
