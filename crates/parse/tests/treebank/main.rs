//! Parsers that learn from a treebank.

mod dependencies;
mod exact;
mod phrases;

use sentval_corpus::{ReadOptions, Reader, Sentence};
use sentval_parse::treebank::{Method, Parser, PcfgOptions, Training};
use sentval_text::Input;

fn read(text: &str) -> Vec<Sentence> {
    Reader::open(&Input::memory("trees", text), &ReadOptions::default()).unwrap().map(Result::unwrap).collect()
}

fn train(text: &str, method: Method, pcfg: PcfgOptions) -> Parser {
    Parser::train(&read(text), &Training { method, pcfg, ..Training::default() }).unwrap()
}

fn with_grammars(grammars: usize) -> PcfgOptions {
    PcfgOptions { grammars, ..PcfgOptions::default() }
}
