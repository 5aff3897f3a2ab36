//! Grammars and parsers.

mod dependency;
pub mod grammar;
pub mod rerank;
pub mod select;
pub mod treebank;
