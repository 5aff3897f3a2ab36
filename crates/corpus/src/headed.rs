//! Dependency trees as brackets, and back.
//!
//! Each word heads a phrase that is labelled with its relation, and its tag is marked: `(k1 (adj harA) (>n< bAga))`.
//! Only an `adj` word without dependents has no phrase. Brackets cannot cross, so a word whose arc crosses another is
//! lifted to the nearest ancestor that it touches, and its label names its true head: `nmod=7`.

use std::borrow::Cow;
use std::ops::Range;

use crate::labels::{CONNECTIVE, MODIFIER, UNKNOWN, connected_label};
use crate::tree::{escape, unescape};
use crate::{BLANK, Problem, Sentence, Tree, column};

/// Lifting takes time that is quadratic in a sentence's words.
const MAX_WORDS: usize = 10_000;

/// `NN` for `>NN<`.
pub(crate) fn unmarked(label: &str) -> Option<&str> {
    label.strip_prefix('>')?.strip_suffix('<').filter(|inner| !inner.is_empty())
}

fn is_given(cell: &&str) -> bool {
    !cell.is_empty() && *cell != BLANK
}

/// The words, from 0, each after its head. `heads` count from 1.
pub(crate) fn top_down(heads: &[usize]) -> Result<Vec<usize>, Problem> {
    let mut dependents = vec![Vec::new(); heads.len() + 1];
    for (word, &head) in heads.iter().enumerate() {
        let unknown = || Problem::Head { head: head.to_string(), words: heads.len() };
        dependents.get_mut(head).ok_or_else(unknown)?.push(word);
    }
    let mut order = std::mem::take(&mut dependents[0]);
    if let [first, second, ..] = order[..] {
        return Err(Problem::SeveralRoots(first + 1, second + 1));
    }
    let mut next = 0;
    while let Some(&word) = order.get(next) {
        order.append(&mut dependents[word + 1]);
        next += 1;
    }
    match dependents.iter().position(|unreached| !unreached.is_empty()) {
        // So many steps up from any word that the root does not reach must end within a cycle.
        Some(head) => Err(Problem::Cycle(heads.iter().fold(head, |word, _| heads[word - 1]))),
        None => Ok(order),
    }
}

/// A phrase that has not yet found its place.
struct Block {
    words: Range<usize>,
    head: usize,
    height: usize,
    tree: Tree,
}

impl Sentence {
    /// The [`heads`](Self::heads), if they form a tree: one root and no cycle.
    pub fn tree_heads(&self) -> Result<Vec<usize>, Problem> {
        let heads = self.heads().filter(|heads| !heads.is_empty()).ok_or(Problem::NoTree)?;
        top_down(&heads).map(|_| heads)
    }

    /// Each word's relation to its head; `dep` where it has none.
    pub fn relations(&self) -> Vec<&str> {
        let given = |word: usize| Some(self.column(column::DEPREL)?[word].as_str()).filter(is_given);
        (0..self.len()).map(|word| given(word).unwrap_or(UNKNOWN)).collect()
    }

    /// A word's part of speech: `xpos`, or else `upos`.
    pub fn part_of_speech(&self, word: usize) -> Option<&str> {
        let mut tags = [column::XPOS, column::UPOS].into_iter().filter_map(|name| self.column(name));
        tags.find_map(|tags| Some(tags[word].as_str()).filter(is_given))
    }

    /// The sentence's own tree, or else its dependencies as a tree with [marked heads](Tree::marks_heads), from which
    /// [`from_tree`](Self::from_tree) gets them back. A word without a part of speech is tagged with its relation.
    pub fn bracketed(&self) -> Result<Cow<'_, Tree>, Problem> {
        if let Some(tree) = &self.tree {
            return Ok(Cow::Borrowed(tree));
        } else if self.len() > MAX_WORDS {
            return Err(Problem::TooLong(MAX_WORDS));
        }
        let (heads, relations) = (self.tree_heads()?, self.relations());
        let order = top_down(&heads)?;
        let root = order[0];
        let unit_label = |word: usize| connected_label(relations[word]).filter(|_| heads[word] == root + 1);
        let label = |word: usize| unit_label(word).unwrap_or(relations[word]);
        let mut pending: Vec<Vec<Block>> = (0..=self.len()).map(|_| Vec::new()).collect();
        let mut units = Vec::new();
        for &word in order.iter().rev() {
            let mut blocks = std::mem::take(&mut pending[word + 1]);
            blocks.sort_by_key(|block| block.words.start);
            if word == root {
                // Units stand beside the first only if nothing of it comes after them.
                let is_unit = |block: &&Block| block.head > root && unit_label(block.head).is_some();
                let count = blocks.iter().rev().take_while(is_unit).count();
                units = blocks.split_off(blocks.len() - count);
            }
            let tag = self.part_of_speech(word).unwrap_or(label(word));
            let is_bare = word != root && relations[word] == MODIFIER && blocks.is_empty();
            let tagged = Tree::tagged_word(&format!(">{tag}<"), &self.words()[word]);
            let place = blocks.partition_point(|block| block.words.start < word);
            blocks.insert(place, Block { words: word..word + 1, head: word, height: 1, tree: tagged });
            let touches = |right: usize| blocks[right - 1].words.end == blocks[right].words.start;
            let first = (1..=place).rev().find(|&right| !touches(right)).unwrap_or(0);
            let end = (place + 1..blocks.len()).find(|&right| !touches(right)).unwrap_or(blocks.len());
            let words = blocks[first].words.start..blocks[end - 1].words.end;
            let height = 1 + blocks[first..end].iter().map(|block| block.height).max().unwrap_or(0);
            if height >= Tree::MAX_DEPTH {
                return Err(Problem::TooDeep);
            }
            let children = blocks.drain(first..end).map(|mut block| {
                let dependent = block.head;
                if dependent != word && heads[dependent] != word + 1 {
                    block.tree.label = format!("{}={}", block.tree.label, heads[dependent]);
                } else if dependent != word && block.tree.label.is_empty() {
                    block.tree = block.tree.children.remove(0);
                    block.tree.label = block.tree.tag().into();
                }
                if block.tree.label.starts_with('=') {
                    block.tree.label.insert_str(0, MODIFIER);
                }
                block.tree
            });
            let tree = Tree::node(if is_bare { String::new() } else { escape(relations[word]) }, children.collect());
            pending[heads[word]].append(&mut blocks);
            pending[heads[word]].push(Block { words, head: word, height, tree });
        }
        let whole = pending[0].remove(0).tree;
        if units.is_empty() {
            return Ok(Cow::Owned(whole));
        }
        let units = units.into_iter().map(|unit| Tree::node(escape(label(unit.head)), unit.tree.children));
        Ok(Cow::Owned(Tree::node(CONNECTIVE, std::iter::once(whole).chain(units).collect())))
    }
}

impl Tree {
    /// Whether this is a dependency tree, in which the tag of each phrase's head word is written `>TAG<`.
    pub fn marks_heads(&self) -> bool {
        self.is_marked() || self.children.iter().any(Self::marks_heads)
    }

    fn is_marked(&self) -> bool {
        self.is_tag() && unmarked(&self.label).is_some()
    }

    /// A tree that marks heads as AnnCorra draws it, without tags: `(k1 harA >bAga<)`.
    pub fn without_tags(&self) -> Self {
        match &self.children[..] {
            [word] if self.is_marked() => Self::node(format!(">{}<", word.label), Vec::new()),
            [word] if word.is_leaf() => word.clone(),
            children => Self::node(&self.label, children.iter().map(Self::without_tags).collect()),
        }
    }

    /// Whether each phrase holds a word written `>word<`, as in a tree [without tags](Self::without_tags).
    pub(crate) fn marks_words(&self) -> bool {
        let (mut words, phrases) = (
            self.children.iter().filter(|child| child.is_leaf()),
            self.children.iter().filter(|child| !child.is_leaf()),
        );
        (self.is_over_units() || words.any(|word| unmarked(&word.label).is_some())) && { phrases }
            .all(Self::marks_words)
    }

    /// Such a tree with each word tagged with its relation.
    pub(crate) fn with_tags(self) -> Self {
        let tagged = |child: Self| match unmarked(&child.label) {
            _ if !child.is_leaf() => child.with_tags(),
            Some(word) => Self::node(
                format!(">{}<", self.label.split('=').next().unwrap_or("")),
                vec![Self::node(word, Vec::new())],
            ),
            None => Self::node(MODIFIER, vec![child]),
        };
        let children = self.children.into_iter().map(tagged).collect();
        Self { label: self.label, children }
    }

    fn is_over_units(&self) -> bool {
        self.label == CONNECTIVE && !self.is_leaf() && !self.children.iter().any(Self::is_leaf)
    }

    /// The [`category`](Self::category) without a head mark.
    pub fn tag(&self) -> &str {
        unmarked(&self.label).unwrap_or_else(|| self.category())
    }

    /// Which child holds the head: the last marked tag, or the first unit under `yo`.
    pub fn head_child(&self) -> Option<usize> {
        self.children.iter().rposition(Self::is_marked).or(self.is_connective().then_some(0))
    }

    fn is_connective(&self) -> bool {
        self.is_over_units() && !self.children.iter().any(Self::is_tag)
    }
}

/// The columns that a tree with marked heads stands for.
#[derive(Default)]
pub(crate) struct Arcs<'a> {
    pub words: Vec<String>,
    pub tags: Vec<String>,
    pub heads: Vec<usize>,
    pub relations: Vec<Cow<'a, str>>,
    /// Words and the heads from which they were lifted.
    lifted: Vec<(usize, usize)>,
}

impl<'a> Arcs<'a> {
    /// Any tree gives a dependency tree, since a parser's may mark no head in a phrase, or several.
    pub fn of(tree: &'a Tree) -> Self {
        let mut arcs = Self::default();
        arcs.add(tree);
        let mut heads = arcs.heads.clone();
        arcs.lifted.iter().for_each(|&(word, head)| heads[word] = head);
        if top_down(&heads).is_ok() {
            arcs.heads = heads;
        }
        arcs
    }

    /// Adds the words of a subtree, and returns its head.
    fn add(&mut self, tree: &'a Tree) -> usize {
        if tree.is_leaf() || tree.is_tag() {
            self.words.push(unescape(&tree.children.first().unwrap_or(tree).label));
            let tag = unmarked(&tree.label).unwrap_or(if tree.is_leaf() { BLANK } else { &tree.label });
            self.tags.push(tag.into());
            self.heads.push(0);
            self.relations.push(if tree.is_marked() { UNKNOWN } else { MODIFIER }.into());
            return self.words.len() - 1;
        }
        let members: Vec<usize> = tree.children.iter().map(|child| self.add(child)).collect();
        let place = tree.head_child().or_else(|| tree.children.iter().rposition(Tree::is_tag));
        let head = members[place.unwrap_or(members.len() - 1)];
        for &dependent in members.iter().filter(|&&member| member != head) {
            self.heads[dependent] = head + 1;
            if tree.is_connective() {
                self.relations[dependent] = format!("{CONNECTIVE}:{}", self.relations[dependent]).into();
            }
        }
        if place.is_some() && !tree.is_connective() && !tree.label.is_empty() {
            let lift = tree.label.rsplit_once('=').and_then(|(label, from)| Some((label, from.parse().ok()?)));
            self.relations[head] = lift.map_or(&tree.label[..], |(label, _)| label).into();
            self.lifted.extend(lift.map(|(_, from)| (head, from)));
        }
        head
    }
}
