//! The built-in parser.

use std::path::PathBuf;

use sentval_corpus::{BracketScorer, ReadOptions, Reader};
use sentval_english::{PARSER, TAGGERS};
use sentval_parse::treebank::Parser;
use sentval_store::Store;
use sentval_text::Input;

use crate::Folder;

fn built_in() -> Parser {
    Parser::load(&Store::from_static(&[PARSER, TAGGERS]).unwrap()).unwrap()
}

#[test]
fn an_aside_in_brackets_is_prose_and_keeps_its_words() {
    for (text, words) in [("(See above)", 4), ("(I agree.)", 5), ("(UH Hello)\n(UH Yes)", 1)] {
        let printed = Folder::with(&[]).run("parse run --format json", text);
        let record: serde_json::Value = serde_json::from_str(printed.lines().next().unwrap()).unwrap();
        assert_eq!(record["tokens"].as_array().unwrap().len(), words, "{text}");
    }
}

#[test]
fn a_grammatical_sentence_is_likelier_than_its_neighbour() {
    let parser = built_in();
    let log10 = |text: &str| parser.pcfg().unwrap().analyse(&Vec::from_iter(text.split(' '))).sentence_log10;
    assert!(log10("The children are playing outside .") > log10("The children is playing outside ."));
    assert!(log10("She has written a long letter .") > log10("She has write a long letter ."));
    assert!(log10("We met at the old station .") > log10("We met the at station old ."));
}

#[test]
fn the_model_is_whole_and_within_its_budget() {
    Store::from_static(&[PARSER]).unwrap().verify().unwrap();
    assert!(PARSER.len() <= 5_000_000);
}

/// Runs only where `SENTVAL_DATA` names the corpora.
#[test]
fn accuracy_on_development_data_holds() {
    let Some(data) = std::env::var_os("SENTVAL_DATA") else { return };
    let input = Input::new(PathBuf::from(data).join("annotated/gum-open/dev.mrg"));
    let (parser, mut scorer) = (built_in(), BracketScorer::default());
    for gold in Reader::open(&input, &ReadOptions::default()).unwrap().step_by(4) {
        let mut sentence = gold.unwrap();
        let gold = sentence.tree.take().unwrap();
        parser.annotate(&mut sentence);
        scorer.add(&gold, &sentence.tree.unwrap());
    }
    assert!(scorer.all().brackets.f1() > 80.0, "{}", scorer.all().brackets.f1());
}
