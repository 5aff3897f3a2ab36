//! One parse. It is kept as the rules of its leftmost derivation, and replayed to get its tree and its bindings.

use std::f64::consts::LN_10;

use foldhash::HashMap;
use sentval_corpus::Tree;

use super::rules::{Element, Rule, RuleId, Rules};
use super::term::{Name, Term};
use super::unify::{Framed, Overrun, STORING_STEPS, Unifier};
use super::write::Writer;
use super::{Error, Grammar, Notation, Sentence, limits};

/// What the nodes of a tree say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labels {
    /// Categories with their arguments, as the whole parse binds them, and `ε` under a category without words.
    Full,
    /// The same without the arguments.
    Bare,
    /// Bare, as a treebank has them: brackets and spaces are escaped, and `(-NONE- *)` stands for no words.
    Treebank,
}

const TOO_LONG: Error = Error::Limit { limit: limits::PARSE_BYTES, what: "bytes in a parse that is shown" };

/// One way to derive a sentence.
pub struct Parse<'a> {
    pub(super) grammar: &'a Grammar,
    pub(super) sentence: &'a Sentence,
    pub(super) rules: Vec<RuleId>,
}

/// A word or a category of a derivation.
#[derive(Clone, Copy)]
struct Node {
    element: Element,
    frame: u32,
    depth: usize,
}

impl Node {
    fn term(&self) -> Framed {
        Framed { term: self.element.term(), frame: self.frame }
    }
}

struct Replay<'a> {
    rules: &'a Rules,
    sentence: &'a Sentence,
    unifier: Unifier<'a>,
    /// The name that each cell has in its rule.
    cell_names: Vec<Option<Name>>,
    /// The nodes that have been passed, in preorder, and those still to come, last first.
    passed: Vec<Node>,
    ahead: Vec<Node>,
    words_read: usize,
}

impl<'a> Replay<'a> {
    fn new(parse: &Parse<'a>) -> Self {
        let rules = &parse.grammar.rules;
        let mut unifier = Unifier::new(&rules.terms, rules.steps);
        let frame = unifier.fresh(rules.start.head, rules.start.variables.len() as u32).frame;
        let ahead = vec![Node { element: Element::Call(rules.start.symbol, rules.start.head), frame, depth: 0 }];
        let cell_names = rules.start.variables.clone();
        Self { rules, sentence: parse.sentence, unifier, cell_names, passed: Vec::new(), ahead, words_read: 0 }
    }

    /// Expands the leftmost category, and reads the words up to the next one.
    fn apply(&mut self, rule: &Rule) -> Result<(), Overrun> {
        self.unifier.spend(STORING_STEPS * (rule.variables.len() + rule.body.len()))?;
        let head = self.unifier.fresh(rule.head, rule.variables.len() as u32);
        self.cell_names.extend(&rule.variables);
        let node = self.pass(head)?;
        self.ahead.extend(rule.body.iter().rev().map(|&element| Node {
            element,
            frame: head.frame,
            depth: node.depth + 1,
        }));
        while self.ahead.last().is_some_and(|node| node.element.symbol().is_none()) {
            self.pass(head.with(Term::constant(self.sentence.words[self.words_read])))?;
            self.words_read += 1;
        }
        Ok(())
    }

    fn pass(&mut self, value: Framed) -> Result<Node, Overrun> {
        let node = self.ahead.pop().expect("a derivation has a category for each of its rules");
        let fits = self.unifier.unify(node.term(), value)?;
        assert!(fits, "the parser found that this derivation unifies");
        self.passed.push(node);
        Ok(node)
    }

    fn writer(&self) -> Writer<'_> {
        Writer::new(self.rules, &self.unifier.terms, &self.sentence.new_words)
    }

    fn is_condition(&self, node: &Node) -> bool {
        node.element.symbol().is_some_and(|symbol| self.rules.symbol(symbol).is_condition)
    }

    /// The words so far and what is still to come. `names` keeps each variable's name the same from step to step.
    fn sentential_form(&mut self, names: &mut VariableNames) -> Result<String, Overrun> {
        let form = self.unifier.copy_all(self.ahead.iter().rev().map(Node::term))?;
        let mut writer = self.writer();
        for (number, &cell) in (0..).zip(&self.unifier.free_cells) {
            writer.variables.extend(self.cell_names[cell].map(|name| (number, names.of(cell, name, self.rules))));
        }
        let words = self.sentence.words[..self.words_read].iter().map(|&word| writer.name(word).to_owned());
        let ahead = self.ahead.iter().rev().zip(writer.terms.arguments(form)).map(|(node, &term)| match node.element {
            Element::Call(symbol, _) => writer.element(Element::Call(symbol, term)),
            _ => {
                term.as_constant().map_or_else(|| writer.element(Element::Slot(term)), |word| writer.name(word).into())
            }
        });
        Ok(words.chain(ahead).collect::<Vec<String>>().join(" "))
    }
}

/// Tells apart the variables that have one name in different uses of rules: `N`, `N_2`.
#[derive(Default)]
struct VariableNames {
    by_cell: HashMap<usize, String>,
    uses: HashMap<Name, usize>,
}

impl VariableNames {
    fn of(&mut self, cell: usize, name: Name, rules: &Rules) -> String {
        let new = || match *self.uses.entry(name).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => rules.names.text(name).to_owned(),
            uses => format!("{}_{uses}", rules.names.text(name)),
        };
        self.by_cell.entry(cell).or_insert_with(new).clone()
    }
}

impl<'a> Parse<'a> {
    fn replay(&self) -> Result<Replay<'a>, Error> {
        let (rules, mut replay) = (&self.grammar.rules, Replay::new(self));
        self.rules
            .iter()
            .try_for_each(|&rule| replay.apply(rules.rule(rule)).map_err(|overrun| rules.overrun(rule, overrun)))?;
        Ok(replay)
    }

    fn too_large(&self, overrun: Overrun) -> Error {
        match overrun {
            Overrun::Depth => Error::Limit { limit: limits::TERM_DEPTH, what: "levels in a term that is shown" },
            Overrun::Steps => Error::Limit { limit: self.grammar.rules.steps, what: "steps for showing a parse" },
        }
    }

    /// The logarithm of its probability: the product over its rules, divided by [`Grammar::success`].
    pub fn log10_probability(&self) -> Result<f64, Error> {
        let weight: f64 = self.rules.iter().map(|&rule| self.grammar.weights()[rule as usize]).sum();
        Ok(weight / LN_10 - self.grammar.success()?.probability.log10())
    }

    /// Its tree, if that is no deeper than [`Tree::MAX_DEPTH`].
    pub fn tree(&self, labels: Labels) -> Result<Tree, Error> {
        let mut replay = self.replay()?;
        let nodes: Vec<Node> = replay.passed.iter().copied().filter(|node| !replay.is_condition(node)).collect();
        if nodes.iter().any(|node| node.depth >= Tree::MAX_DEPTH) {
            return Err(Error::Limit { limit: Tree::MAX_DEPTH, what: "levels in a tree" });
        }
        let shown = nodes.iter().filter(|_| labels == Labels::Full).map(Node::term);
        let terms = replay.unifier.copy_all(shown).map_err(|overrun| self.too_large(overrun))?;
        let (mut writer, mut words) = (replay.writer(), self.sentence.words.iter().rev());
        let escaped =
            |text: &str| if labels == Labels::Treebank { Tree::tagged_word(text, text).label } else { text.into() };
        // From the last node to the first, so that a node's children are finished before it is.
        let (mut finished, mut bytes_left) = (Vec::<(usize, Tree)>::new(), limits::PARSE_BYTES);
        for (index, node) in nodes.iter().enumerate().rev() {
            let Element::Call(symbol, _) = node.element else {
                finished
                    .extend(words.next().map(|&word| (node.depth, Tree::node(escaped(writer.name(word)), Vec::new()))));
                continue;
            };
            let label = match writer.terms.arguments(terms).get(index) {
                Some(&term) if term.as_constant().is_none() => {
                    writer.variables.clear();
                    writer.name_shared_variables([term]);
                    writer.category(term)
                }
                _ => escaped(replay.rules.symbol_name(symbol)),
            };
            bytes_left = bytes_left.checked_sub(label.len()).ok_or(TOO_LONG)?;
            let mut children: Vec<Tree> =
                std::iter::from_fn(|| Some(finished.pop_if(|child| child.0 > node.depth)?.1)).collect();
            children.extend(children.is_empty().then(|| match labels {
                Labels::Treebank => Tree::tagged_word("-NONE-", "*"),
                _ => Tree::node("ε", Vec::new()),
            }));
            finished.push((node.depth, Tree::node(label, children)));
        }
        Ok(finished.pop().expect("the start symbol is a node").1)
    }

    /// The value of each variable of the start symbol, or with features the value of each of its features.
    pub fn bindings(&self) -> Result<Vec<(String, String)>, Error> {
        let (rules, start) = (&self.grammar.rules, &self.grammar.rules.start);
        if start.variables.is_empty() {
            return Ok(Vec::new());
        }
        let mut replay = self.replay()?;
        let goal = replay.passed[0].term();
        let variables = (0..start.variables.len() as u32).map(|number| goal.with(Term::variable(number)));
        let has_features = rules.notation == Notation::Features;
        let answer = if has_features { replay.unifier.copy(goal) } else { replay.unifier.copy_all(variables) };
        let (answer, mut writer) = (answer.map_err(|overrun| self.too_large(overrun))?, replay.writer());
        writer.name_shared_variables([answer]);
        let named = start
            .variables
            .iter()
            .zip(writer.terms.arguments(answer))
            .filter_map(|(name, &value)| Some(((*name)?, value)));
        let values: Vec<(Name, Term)> = if has_features { writer.features(answer).collect() } else { named.collect() };
        Ok(values.into_iter().map(|(name, value)| (writer.name(name).into(), writer.value(value))).collect())
    }

    /// The leftmost derivation: the start symbol, and then what each rule makes of it.
    pub fn derivation(&self) -> Result<Vec<String>, Error> {
        if self.rules.len() > limits::DERIVATION_STEPS {
            return Err(Error::Limit { limit: limits::DERIVATION_STEPS, what: "steps in a derivation that is shown" });
        }
        let (mut replay, mut names) = (Replay::new(self), VariableNames::default());
        let (mut forms, mut bytes_left) = (Vec::new(), limits::PARSE_BYTES);
        for rule in std::iter::once(None).chain(self.rules.iter().map(Some)) {
            if let Some(&rule) = rule {
                replay.apply(replay.rules.rule(rule)).map_err(|overrun| replay.rules.overrun(rule, overrun))?;
            }
            let form = replay.sentential_form(&mut names).map_err(|overrun| self.too_large(overrun))?;
            bytes_left = bytes_left.checked_sub(form.len()).ok_or(TOO_LONG)?;
            forms.push(form);
        }
        Ok(forms)
    }
}
