//! Grammars and probabilities from trees.

use foldhash::{HashMap, HashMapExt, HashSet};
use sentval_corpus::Tree;

use super::read::{Child, Production, from_productions};
use super::rules::Element;
use super::{Error, Grammar, Sentence, TrainOptions, Trained, limits};

/// The start symbol over trees whose own roots differ or have no label.
const ROOT: &str = "ROOT";
/// Brackets as words. No text has these, since words hold no spaces there.
const OPENING: &str = " (";
const CLOSING: &str = " )";

/// A leaf's word, with `-LRB-` and its like turned back.
fn word_of(leaf: &Tree) -> String {
    Tree::node("", vec![leaf.clone()]).tagged_words().pop().map_or_else(String::new, |(word, _)| word)
}

fn children_of(tree: &Tree) -> impl Iterator<Item = &Tree> {
    tree.children.iter().filter(|child| child.is_leaf() || child.label != "-NONE-")
}

/// The tree below any outer brackets without a label.
fn unwrapped(tree: &Tree) -> &Tree {
    match &tree.children[..] {
        [only] if tree.label.is_empty() && !only.is_leaf() => unwrapped(only),
        _ => tree,
    }
}

fn label_of(tree: &Tree) -> &str {
    if tree.label.is_empty() { ROOT } else { &tree.label }
}

impl Grammar {
    /// The grammar of the rules that some trees use, with their relative frequencies.
    pub fn from_trees<'t>(trees: &'t [Tree]) -> Result<Self, Error> {
        let roots: Vec<&Tree> = trees.iter().map(unwrapped).collect();
        let first = label_of(roots.first().ok_or(Error::NoTrees)?);
        let start = if roots.iter().all(|root| label_of(root) == first) { first } else { ROOT };
        let mut counts: HashMap<&str, HashMap<Vec<Child>, usize>> = HashMap::new();
        let mut count = |label, children| *counts.entry(label).or_default().entry(children).or_default() += 1;
        for root in roots.iter().filter(|root| label_of(root) != start) {
            count(start, vec![Child::Category(&root.label)]);
        }
        let mut unvisited = Vec::from_iter(roots.into_iter().enumerate().rev());
        while let Some((index, tree)) = unvisited.pop() {
            if children_of(tree).count() > limits::RULE_LENGTH {
                let limit = Error::Limit { limit: limits::RULE_LENGTH, what: "words and categories in a rule" };
                return Err(Error::Example(index, limit.into()));
            }
            let name = |child: &'t Tree| {
                if child.is_leaf() { Child::Word(word_of(child)) } else { Child::Category(label_of(child)) }
            };
            count(label_of(tree), children_of(tree).map(name).collect());
            unvisited.extend(children_of(tree).filter(|child| !child.is_leaf()).map(|child| (index, child)));
        }
        let mut productions: Vec<Production> = Vec::new();
        for (label, own) in &counts {
            let total = own.values().sum::<usize>() as f64;
            productions.extend(own.iter().map(|(children, &count)| Production {
                head: label,
                children,
                probability: count as f64 / total,
            }));
        }
        // The start first, then each symbol's rules together, the commonest first.
        productions.sort_by(|one, other| {
            let by_head = (one.head != start, one.head).cmp(&(other.head != start, other.head));
            by_head.then(other.probability.total_cmp(&one.probability)).then(one.children.cmp(other.children))
        });
        Ok(Self::new(from_productions(&productions)?))
    }

    /// Fits the probabilities to trees. Their labels need no arguments: where several derivations give a tree, they
    /// share its count as in [`Self::train`].
    pub fn train_on_trees(
        &self,
        trees: &[Tree],
        options: TrainOptions,
        progress: impl Fn(usize),
    ) -> Result<Trained, Error> {
        // A tree is a sentence of the grammar whose rules write their own brackets.
        let mut rules = self.rules.clone();
        for rule in rules.all.iter_mut().filter(|rule| !self.rules.symbol(rule.symbol).is_condition) {
            let opening = rules.names.add(&format!("{OPENING}{}", self.rules.symbol_name(rule.symbol)));
            rule.body.insert(0, Element::Word(opening));
            rule.body.push(Element::Word(rules.names.add(CLOSING)));
        }
        let bracketed = Self::new(rules);
        let categories: HashSet<&str> =
            self.rules.symbols.iter().map(|symbol| self.rules.names.text(symbol.name)).collect();
        let sentence = |tree: &Tree| {
            let mut words = Vec::new();
            self.spell_out(tree, &categories, true, &mut words);
            bracketed.sentence_of(words.iter().map(String::as_str))
        };
        let sentences: Vec<Sentence> = trees.iter().map(sentence).collect();
        let trained = bracketed.train(&sentences, options, progress)?;
        Ok(Trained { grammar: self.with_probabilities(&trained.grammar.probabilities()), ..trained })
    }

    fn spell_out(&self, tree: &Tree, categories: &HashSet<&str>, is_root: bool, words: &mut Vec<String>) {
        if tree.is_leaf() {
            let word = word_of(tree);
            return words.push(self.spelling(&tree.label).or(self.spelling(&word)).unwrap_or(&word).into());
        }
        let label = [label_of(tree), tree.category()].into_iter().find(|label| categories.contains(label));
        let start = self.rules.symbol_name(self.rules.start.symbol);
        if let ([only], true) = (&tree.children[..], is_root && (tree.label.is_empty() || label.is_none())) {
            return self.spell_out(only, categories, true, words);
        }
        // The root that `from_trees` adds.
        let is_wrapped = is_root && start == ROOT && label != Some(ROOT);
        words.extend(is_wrapped.then(|| format!("{OPENING}{ROOT}")));
        words.push(format!("{OPENING}{}", label.unwrap_or(&tree.label)));
        children_of(tree).for_each(|child| self.spell_out(child, categories, false, words));
        words.extend(std::iter::repeat_n(CLOSING.to_owned(), 1 + usize::from(is_wrapped)));
    }
}
