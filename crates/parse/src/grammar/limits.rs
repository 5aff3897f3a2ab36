//! The sizes past which work on a grammar stops with an error.

/// The bytes of a grammar's file.
pub const FILE_BYTES: usize = 64 << 20;
/// The nesting of brackets and terms in a rule; each item of a list is a level.
pub const NESTING: usize = 200;
/// The rules that one rule's alternatives multiply out to.
pub const ALTERNATIVES: usize = 100_000;
/// The names that a file's alternatives multiply out to, or its features are filled up to. Long names count as several.
pub const NAMES: usize = 10_000_000;
/// The variables of a rule, with one for each feature that it leaves out.
pub const VARIABLES: usize = 20_000;
/// The words and categories on the right of a rule, and the arguments or features of a category.
pub const RULE_LENGTH: usize = 1_000;
/// The words of a sentence, except on an automaton.
pub const WORDS: usize = 100_000;
/// The edges of a sentence's forest.
pub const EDGES: usize = 30_000_000;
/// The depth of a term that unification builds.
pub const TERM_DEPTH: usize = 1_000;
/// The steps of unification and tabling for a sentence, unless [`with_steps`](super::Grammar::with_steps) allows fewer.
pub const STEPS: usize = 200_000_000;
/// The bits of the number of parses.
pub const COUNT_BITS: usize = 1_000_000;
/// The bytes of all the numbers that go into a count.
pub const COUNT_BYTES: usize = 256 << 20;
/// The rules in one parse.
pub const PARSE_RULES: usize = 1_000_000;
/// The steps of a derivation that is written out.
pub const DERIVATION_STEPS: usize = 5_000;
/// The bytes of a term that is written out; the rest is left off.
pub const TERM_BYTES: usize = 100_000;
/// The bytes of a tree or a derivation that is written out.
pub const PARSE_BYTES: usize = 100_000_000;
/// The states of an automaton, before it is minimised.
pub const STATES: usize = 200_000;
/// The random derivations in a row that may fail.
pub const TRIES: usize = 100_000;
