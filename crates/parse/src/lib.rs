//! Grammars and parsers.

pub mod grammar;
pub mod treebank;
