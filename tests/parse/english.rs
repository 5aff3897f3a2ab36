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
fn the_manual_shows_what_its_commands_print() {
    let telescope = "I saw the man with a telescope.";
    for (command, text) in
        [("parse run", telescope), ("parse draw", telescope), ("parse draw --style arcs", "Owls hunt at night.")]
    {
        let shown = format!("$ echo \"{text}\" | sentval {command}\n{}", Folder::with(&[]).run(command, text));
        assert!(include_str!("../../docs/parse.md").contains(&shown), "{shown}");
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
