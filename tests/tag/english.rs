//! The built-in taggers.

use std::path::PathBuf;

use crate::Folder;

#[test]
fn the_manual_shows_what_its_first_command_prints() {
    let printed = Folder::with(&[]).run("tag run", "Mary flew to Paris.");
    assert!(printed.starts_with("Mary\tNNP\tPROPN\tB-NP\tB-PERSON\n"), "{printed}");
    assert!(include_str!("../../docs/tag.md").contains(printed.trim_end()), "{printed}");
}

#[test]
fn names_of_all_four_kinds_are_found() {
    let text = "Angela Merkel landed at Heathrow Airport on Monday. She met the head of Microsoft in London.";
    let marked = Folder::with(&[]).run("tag run --format inline", text);
    let expected = "<PERSON>Angela Merkel</PERSON> landed at <FACILITY>Heathrow Airport</FACILITY> on Monday.
She met the head of <ORGANIZATION>Microsoft</ORGANIZATION> in <PLACE>London</PLACE>.\n";
    assert_eq!(marked, expected);
}

#[test]
fn each_line_may_be_a_document_and_chunks_may_be_the_spans() {
    let printed =
        Folder::with(&[]).run("tag extract --lines --column chunk --format csv", "\nThe old dog has been sleeping.\n");
    let rows: Vec<&str> = printed.lines().skip(1).map(|row| row.rsplit_once(',').unwrap().0).collect();
    assert_eq!(rows, ["<stdin>,,NP,The old dog,0,11,2,1", "<stdin>,,VP,has been sleeping,12,29,2,13"]);
}

#[test]
fn the_model_is_whole_and_within_its_budget() {
    sentval_store::Store::from_static(&[sentval_english::TAGGERS]).unwrap().verify().unwrap();
    assert!(sentval_english::TAGGERS.len() <= 6_000_000);
}

/// Runs only where `SENTVAL_DATA` names the corpora.
#[test]
fn accuracy_on_development_data_holds() {
    let Some(data) = std::env::var_os("SENTVAL_DATA") else { return };
    let gold = std::fs::read_to_string(PathBuf::from(data).join("annotated/ud-english-ewt/dev.conllu")).unwrap();
    let folder = Folder::with(&[("gold", &gold)]);
    let predicted = folder.run("tag run gold --column xpos,upos", "");
    for (column, least) in [("xpos", 95.0), ("upos", 95.5)] {
        let record = folder.json(&format!("tag eval gold - --column {column} --format json"), &predicted);
        assert!(record["accuracy"].as_f64().unwrap() >= least, "{column}: {}", record["accuracy"]);
    }
}
