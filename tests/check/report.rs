//! `sentval report`.

use std::fs;

use serde_json::json;

use crate::{folder, run, run_in};

fn page(options: &[&str], input: &str) -> String {
    let outcome = run_in(folder(&[]).path(), &[&["report", "--output", "-"], options].concat(), input);
    assert_eq!((outcome.status, &outcome.errors[..]), (0, ""));
    outcome.out
}

const QUICK: [&str; 2] = ["--signals", "ngram"];

#[test]
fn labelled_errors_get_every_plot() {
    let edit = |start, end, fix| json!({"start": start, "end": end, "fix": fix});
    let records = [
        json!({"text": "The café have have two cats too.", "edits": [edit(28, 31, ""), edit(9, 13, "has"), edit(14, 18, "")]}),
        json!({"text": "We like <script>it</script>.", "edits": []}),
        json!({"text": "Of it go.", "edits": [{"start": 0, "end": 2, "fix": "Of", "type": "UNK"}]}),
    ];
    let html = page(&[], &records.map(|record| format!("{record}\r\n\r\n")).concat());
    for title in [
        "Encoder",
        "The language models by length",
        "Chunked-off against N-grams",
        "Actual against expected parse probability",
        "Corrected against original parse probability",
        "0–9 words: 2 wrong and 2 right",
    ] {
        assert!(html.contains(&format!("aria-label=\"{title}\"")), "{title}");
    }
    assert!(html.contains("<title>1: The café have have two cats too. → The café has two cats.</title>"));
    assert!(
        html.contains("<title>3: We like &lt;script&gt;it") && !html.contains("<script") && !html.contains(" src=")
    );
}

#[test]
fn lines_records_verdicts_and_pairs_are_read() {
    let plain = page(&QUICK, "She have two cats.\n{A brace} is text.\n");
    assert!(plain.contains("<mark>have</mark>") && !plain.contains("Precision and recall"));
    let records = "{\"body\": \"She have two cats.\"}\n{\"body\": \"{A brace} is text.\"}";
    assert!(page(&[&QUICK[..], &["--field", "body"]].concat(), records) == plain);
    let verdicts = "{\"text\": \"He go.\", \"acceptable\": false}\n{\"text\": \"He goes.\", \"acceptable\": true}";
    let pairs = "{\"text\": \"He goes.\", \"paradigm\": \"p\"}\n{\"text\": \"He go.\", \"paradigm\": \"p\"}";
    assert!([verdicts, pairs].iter().all(|set| page(&QUICK, set).contains("0–9 words: 1 wrong and 1 right")));
}

#[test]
fn a_fault_is_named_and_leaves_the_old_page() {
    let first = "{\"text\": \"Fine.\", \"edits\": []}\n";
    for (text, message) in [
        (format!("{first}{{\"text\": "), "a.jsonl:2: not a JSON object"),
        (format!("{first}{{\"edits\": []}}"), "a.jsonl:2: the record has no text field"),
        (first.replace("[]", "[{\"start\": 2, \"end\": 9, \"fix\": \"\"}]"), "a.jsonl:1: a span lies outside"),
        ("\n".into(), "there are no sentences"),
    ] {
        let root = folder(&[("a.jsonl", text.as_bytes()), ("old.html", b"old")]);
        let outcome = run_in(root.path(), &[&["report", "a.jsonl", "-o", "old.html"], &QUICK[..]].concat(), "");
        assert!(outcome.status == 2 && outcome.errors.contains(message), "{}", outcome.errors);
        assert_eq!(fs::read(root.path().join("old.html")).unwrap(), b"old");
    }
    assert!(run(&[("a.txt", b"Fine.")], &["report", "a.txt", "-o", "./a.txt"]).errors.contains("is an input"));
}
