//! The figures, against values worked out by hand.

use sentval_check::eval::{Figure, Set};
use sentval_text::Input;
use serde_json::{Value, json};

fn lines(name: &str, records: &[Value]) -> Input {
    Input::memory(name, records.iter().map(|record| format!("{record}\n")).collect::<String>())
}

fn figure(gold: &[Value], predictions: &[Value], name: &str) -> f64 {
    let set = Set::read(&lines("gold", gold)).unwrap();
    let figures = set.score(&set.read_predictions(&lines("said", predictions)).unwrap());
    match figures.overall.iter().find(|figure| figure.0 == name).unwrap().1 {
        Figure::Count(count) => count as f64,
        Figure::Ratio(ratio) => ratio,
    }
}

/// Whether a finding detects an edit, and whether it corrects it.
fn outcome(text: &str, edit: (usize, usize, &str), finding: (usize, usize, &str)) -> [f64; 2] {
    let gold = [json!({"text": text, "edits": [{"start": edit.0, "end": edit.1, "fix": edit.2, "type": "R"}]})];
    let findings = json!([{"start": finding.0, "end": finding.1, "fixes": [finding.2]}]);
    ["found", "fixed"].map(|name| figure(&gold, &[json!({"text": text, "valid": false, "findings": findings})], name))
}

#[test]
fn a_finding_counts_by_the_part_that_it_changes() {
    let text = "Él saw fox near here.";
    assert_eq!(outcome(text, (7, 7, "a "), (7, 10, "a fox")), [1.0, 1.0]);
    assert_eq!(outcome(text, (7, 7, "a "), (3, 6, "saw the")), [1.0, 0.0]);
    assert_eq!(outcome(text, (7, 7, "a "), (7, 10, "foxes")), [1.0, 0.0]);
    assert_eq!(outcome(text, (7, 7, "a "), (7, 15, "fox by")), [0.0, 0.0]);
    assert_eq!(outcome(text, (7, 10, "foxes"), (3, 15, "x y z")), [0.0, 0.0]);
    assert_eq!(outcome(text, (16, 20, ""), (15, 20, "")), [1.0, 1.0]);
}

#[test]
fn figures_weigh_precision_twice_and_excuse_errors_with_no_fix() {
    let edit = |start: usize, kind| json!({"start": start, "end": start + 1, "fix": "x", "type": kind});
    let finding = |start: usize| json!({"start": start, "end": start + 1, "fixes": ["x"]});
    let gold = [
        json!({"text": "a b c d", "edits": [edit(0, "R"), edit(2, "UNK"), edit(4, "R"), edit(6, "R")]}),
        json!({"text": "e", "edits": []}),
        json!({"text": "f", "edits": []}),
    ];
    let said = [
        json!({"text": "a b c d", "valid": false, "findings": [finding(0), finding(2)]}),
        json!({"text": "e", "valid": false, "findings": [finding(0)]}),
        json!({"text": "f", "valid": true, "findings": []}),
    ];
    let names = ["detection_f05", "correction_precision", "correction_f05", "clean_flagged", "mcc"];
    assert_eq!(names.map(|name| figure(&gold, &said, name)), [62.5, 50.0, 45.45, 50.0, 0.5]);
}

#[test]
fn pairs_are_won_by_the_higher_probability_and_ties_count_half() {
    let gold = ["a", "b", "c", "d"].map(|text| json!({"text": text}));
    let said = [("a", 0.9), ("b", 0.2), ("c", 0.5), ("d", 0.5)];
    let said = said
        .map(|(text, probability)| json!({"text": text, "valid": true, "probability": probability, "findings": []}));
    assert_eq!(figure(&gold, &said, "accuracy"), 75.0);
}

#[test]
fn a_bad_set_names_its_line_and_cause() {
    let error = |text: &str| Set::read(&Input::memory("set", text)).err().unwrap().to_string();
    assert_eq!(
        error("{\"text\": \"a\", \"edits\": []}\n\n{\"text\": 1}"),
        "set:3: not a valid record: invalid type: integer `1`, expected a string at column 10"
    );
    assert!(
        error(r#"{"text": "é", "edits": [{"start": 0, "end": 2, "fix": ""}]}"#)
            .starts_with("set:1: a span lies outside")
    );
    assert_eq!(error(""), "set: there are no sentences in it");
}
