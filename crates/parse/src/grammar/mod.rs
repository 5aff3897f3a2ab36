//! Hand-written grammars: regular, context-free and definite clause grammars, with or without probabilities.
//!
//! ```
//! use sentval_parse::grammar::{Grammar, Labels, Splitting};
//!
//! let grammar: Grammar = "
//!     s --> noun(N), verb(N).
//!     noun(singular) --> [ice].     noun(plural) --> [glaciers].
//!     verb(singular) --> [melts].   verb(plural) --> [melt].
//! ".parse()?;
//! let sentence = grammar.sentence("Glaciers melt.", Splitting::default());
//! let best = grammar.parse(&sentence)?.iter().next().unwrap()?;
//! assert_eq!(best.tree(Labels::Treebank)?.to_string(), "(s (noun glaciers) (verb melt))");
//!
//! let rejection = grammar.explain(&grammar.sentence("Ice melt.", Splitting::default()))?.unwrap();
//! assert_eq!(rejection.expected_words, ["melts"]);
//! assert_eq!(rejection.clashes[0].values, ["singular", "plural"]);
//! # Ok::<(), sentval_parse::grammar::Error>(())
//! ```
//!
//! Two parsers make the same kind of packed forest: `chart` where no argument can clash, and `tabled` otherwise.
//! Counting, ranking, probabilities and training work on the forest alone.

mod automaton;
mod backbone;
mod chart;
mod error;
mod explain;
pub(crate) mod forest;
mod generate;
mod graph;
pub mod limits;
mod lint;
mod parse;
mod parses;
mod program;
mod read;
mod rules;
mod sample;
mod sentence;
mod success;
mod tabled;
mod term;
mod train;
mod treebank;
mod unify;
mod write;

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use sentval_text::Input;

pub use self::automaton::{Automaton, Transition};
use self::backbone::Backbone;
pub use self::error::{Diagnostic, Error, Place, Problem};
pub use self::explain::{Clash, Rejection};
pub use self::forest::Count;
use self::forest::Forest;
use self::graph::Components;
pub use self::parse::{Labels, Parse};
pub use self::parses::Parses;
use self::program::{Deciding, Program};
pub use self::read::ReadOptions;
pub use self::rules::Notation;
use self::rules::{Rule, Rules, SymbolId};
use self::sentence::Vocabulary;
pub use self::sentence::{Sentence, Splitting};
pub use self::success::Success;
pub use self::train::{TrainOptions, Trained};

/// The cost of a rule with probability 0, which puts its parses after all others.
const IMPOSSIBLE: f64 = 1e6;

/// The least power that a grammar needs, going by its form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It has an [`Automaton`].
    Regular,
    /// It has no arguments that could keep a sentence out.
    ContextFree,
    /// It needs unification.
    DefiniteClause,
}

/// A grammar, ready for use by any number of threads. What only some jobs need is worked out on first use.
pub struct Grammar {
    rules: Rules,
    backbone: Backbone,
    vocabulary: Vocabulary,
    deciding: Deciding,
    /// Whether parsing needs unification.
    unifies: bool,
    tables: OnceLock<chart::Tables>,
    program: OnceLock<Program>,
    automaton: OnceLock<Result<Automaton, Error>>,
    weights: OnceLock<Vec<f64>>,
    costs: OnceLock<Vec<f64>>,
    whole_language: OnceLock<Option<Forest>>,
    success: OnceLock<Result<Success, Error>>,
}

impl Grammar {
    /// Reads a grammar in any [`Notation`].
    pub fn read(input: &Input, options: &ReadOptions) -> Result<Self, Error> {
        read::read(input, options).map(Self::new)
    }

    fn new(rules: Rules) -> Self {
        let (vocabulary, deciding) = (Vocabulary::new(&rules), Deciding::new(&rules));
        Self {
            backbone: Backbone::new(&rules),
            unifies: vocabulary.has_slots || deciding.any(),
            vocabulary,
            deciding,
            rules,
            tables: OnceLock::new(),
            program: OnceLock::new(),
            automaton: OnceLock::new(),
            weights: OnceLock::new(),
            costs: OnceLock::new(),
            whole_language: OnceLock::new(),
            success: OnceLock::new(),
        }
    }

    /// The same grammar, which gives up after fewer steps than [`limits::STEPS`], as suits one from a stranger.
    pub fn with_steps(mut self, steps: usize) -> Self {
        self.rules.steps = steps.min(limits::STEPS);
        Self::new(self.rules)
    }

    /// The steps for an attempt that has a cheaper way to fall back on.
    fn trial_steps(&self) -> usize {
        self.rules.steps / 20
    }

    /// What kind of grammar it is.
    pub fn kind(&self) -> Kind {
        match self.unifies {
            true => Kind::DefiniteClause,
            false if self.is_regular() => Kind::Regular,
            false => Kind::ContextFree,
        }
    }

    /// The start symbol, with its arguments.
    pub fn start(&self) -> String {
        self.rules.head_text(&self.rules.start)
    }

    /// Whether some rule was given a probability. If none was, the rules of a symbol are equally likely.
    pub fn has_probabilities(&self) -> bool {
        self.rules.has_probabilities
    }

    /// Each rule as text, with its probability. Alternatives are rules of their own.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = (String, f64)> {
        self.rules.all.iter().map(|rule| (self.rules.rule_text(rule), rule.probability))
    }

    /// The words that it names.
    pub fn vocabulary(&self) -> impl Iterator<Item = &str> {
        self.vocabulary.iter().map(|word| self.rules.names.text(word))
    }

    /// The whole grammar in another notation, if that can say it.
    pub fn text_in(&self, notation: Notation) -> Option<String> {
        self.rules.fits(notation).then(|| Rules { notation, ..self.rules.clone() }.to_string())
    }

    fn probabilities(&self) -> Vec<f64> {
        self.rules.all.iter().map(|rule| rule.probability).collect()
    }

    fn with_probabilities(&self, probabilities: &[f64]) -> Self {
        let mut rules = Rules { has_probabilities: true, remarks: Vec::new(), ..self.rules.clone() };
        rules.all.iter_mut().zip(probabilities).for_each(|(rule, &probability)| rule.probability = probability);
        Self::new(rules)
    }

    /// The natural logarithm of each rule's probability.
    fn weights(&self) -> &[f64] {
        self.weights.get_or_init(|| self.rules.all.iter().map(|rule| rule.probability.ln()).collect())
    }

    /// What orders parses.
    fn costs(&self) -> &[f64] {
        let cost = |weight: &f64| if self.rules.has_probabilities { weight.abs().min(IMPOSSIBLE) } else { 1.0 };
        self.costs.get_or_init(|| self.weights().iter().map(cost).collect())
    }

    fn program(&self) -> &Program {
        self.program.get_or_init(|| Program::new(&self.rules, &self.backbone, &self.deciding))
    }

    /// The rules of a symbol that can end in words.
    fn usable_rules(&self, symbol: SymbolId) -> impl Iterator<Item = &Rule> {
        self.rules.rules_of(symbol).filter(|rule| self.backbone.is_usable(rule))
    }

    /// The symbols that sentences use, and which of them recur.
    fn components(&self) -> Components {
        let calls = |symbol| self.usable_rules(symbol).flat_map(Rule::calls);
        Components::new(self.rules.symbols.len(), self.rules.start.symbol, calls)
    }
}

impl FromStr for Grammar {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::read(&Input::memory("<grammar>", text), &ReadOptions::default())
    }
}

/// The whole grammar in its own notation, a rule on each line.
impl fmt::Display for Grammar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.rules.fmt(out)
    }
}
