//! `sentval score`.

use serde_json::Value;

use crate::{folder, run, run_in};

const TEXT: &str = "She have two cats.\n\n=1+2\nMary flew to \"Paris\", then home.\n";

fn output(args: &[&str], input: &str) -> String {
    let outcome = run_in(folder(&[]).path(), args, input);
    assert!(outcome.status < 2, "{}", outcome.errors);
    outcome.out
}

fn records(args: &[&str]) -> Vec<Value> {
    let out = output(&[args, &["--format", "json"]].concat(), TEXT);
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn signals(record: &Value) -> Vec<&str> {
    let mut names: Vec<&str> = record["signals"].as_object().unwrap().keys().map(String::as_str).collect();
    names.sort_unstable();
    names
}

#[test]
fn each_line_gets_the_verdict_of_check_and_six_signals() {
    let (scored, checked) = (records(&["score"]), records(&["check", "--lines"]));
    assert_eq!((scored.len(), checked.len()), (4, 4));
    for (scored, checked) in scored.iter().zip(checked) {
        ["text", "valid", "probability"].iter().for_each(|key| assert_eq!(scored[key], checked[key], "{key}"));
        assert_eq!(signals(scored), ["category", "chunked", "encoder", "ngram", "parse", "relation"]);
        assert!(
            scored["signals"]
                .as_object()
                .unwrap()
                .values()
                .all(|own| own["value"].is_f64() && own["percentile"].is_f64())
        );
    }
}

#[test]
fn signals_can_be_picked_and_explained() {
    let record = records(&["score", "--signals", "Relation,chunked", "--explain"]).remove(3);
    assert_eq!(signals(&record), ["chunked", "relation"]);
    assert_eq!(record["explanation"]["pairs"][0]["verb"], "fly");
    assert_eq!(record["explanation"].as_object().unwrap().len(), 2);
    assert!(!signals(&records(&["score", "--fast"])[0]).contains(&"encoder"));
}

#[test]
fn a_formula_stays_text_in_csv() {
    let out = output(&["score", "--format", "csv", "--signals", "ngram"], TEXT);
    let mut table = csv::Reader::from_reader(out.as_bytes());
    assert_eq!(table.headers().unwrap(), vec!["text", "valid", "probability", "ngram", "ngram_percentile"]);
    let texts: Vec<String> = table.records().map(|row| row.unwrap()[0].into()).collect();
    assert_eq!(texts, ["She have two cats.", "", "'=1+2", "Mary flew to \"Paris\", then home."]);
}

#[test]
fn files_as_people_save_them_score_alike() {
    let score = |bytes: &[u8]| run(&[("a.txt", bytes)], &["score", "a.txt", "--fast", "--format", "csv"]).out;
    let utf16: Vec<u8> = "\u{FEFF}Ann isn't here.\r\nIt rains.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = score(b"Ann isn't here.\nIt rains.\n");
    assert_eq!(score(&utf16), clean);
    assert_eq!(score("Ann isn’t here.\nIt rains.\n".as_bytes()).replace('’', "'"), clean);
}

#[test]
fn mistakes_are_explained_and_the_lines_before_them_are_kept() {
    for (args, message) in [
        (&["score", "--signals", "grammar"][..], "they are ngram, chunked"),
        (&["score", "--signals", "encoder", "--fast"], "--fast leaves out the encoder"),
        (&["score", "--explain", "--format", "csv"], "--explain needs"),
        (&["score", "missing.txt"], "missing.txt"),
    ] {
        let outcome = run(&[], args);
        assert!(outcome.status == 2 && outcome.errors.contains(message), "{}", outcome.errors);
    }
    let outcome = run(&[("a.txt", b"It rains.\nCaf\xE9.\n")], &["score", "a.txt", "--signals", "ngram"]);
    assert!(outcome.status == 2 && outcome.errors.contains("a.txt:2") && outcome.out.contains("It rains."));
}
