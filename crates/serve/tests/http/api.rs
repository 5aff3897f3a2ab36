use std::num::NonZeroUsize;
use std::thread;

use sentval_check::{Dialect, Settings};
use sentval_serve::http::{Access, Limits};
use serde_json::{Value, json};

use crate::client::{CHECKER, Reply, Running, SERVER};

/// The wrong text of each finding, with its line and column.
fn found(reply: &Reply) -> Vec<(String, u64, u64)> {
    let in_sentence = |sentence: &Value| {
        let describe = |finding: &Value| {
            let [start, end, line, column] =
                ["start", "end", "line", "column"].map(|key| finding[key].as_u64().unwrap());
            let text = sentence["text"].as_str().unwrap().chars();
            (text.take(end as usize).skip(start as usize).collect(), line, column)
        };
        sentence["findings"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>()
    };
    reply.json()["sentences"].as_array().unwrap().iter().flat_map(in_sentence).collect()
}

fn wrong_words(request: Value) -> Vec<String> {
    found(&SERVER.check(request)).into_iter().map(|(word, ..)| word).collect()
}

#[test]
fn a_document_is_read_in_its_format() {
    let text =
        "# Notes\n\n```\nteh teh\n```\n\n🙂 We did not **recieve** it.\n\nIt is wrnog. <!-- sentval: ignore -->\n";
    let reply = SERVER.check(json!({"text": text, "format": "markdown"}));
    assert_eq!(found(&reply), [("recieve".into(), 7, 16)]);
    assert_eq!(reply.json()["valid"], false);
    assert_eq!(SERVER.check(json!({"text": ""})).json(), json!({"valid": true, "sentences": []}));
}

#[test]
fn a_long_request_gets_what_a_short_one_does() {
    let text = "She have two cats.";
    assert_eq!(
        SERVER.check(json!({"text": format!("{text}{}", " ".repeat(10_000))})).json(),
        SERVER.check(json!({"text": text})).json()
    );
}

#[test]
fn options_apply_to_their_own_request_only() {
    let text = "She have two cats. We did not recieve the colour photographs.";
    assert_eq!(wrong_words(json!({"text": text, "dialect": "us"})), ["have", "recieve", "colour"]);
    assert_eq!(wrong_words(json!({"text": text, "words": ["recieve"]})), ["have"]);
    assert_eq!(wrong_words(json!({"text": text, "disable": ["agreement"]})), ["recieve"]);
    let eager = Settings { min_confidence: Some(0.0), ..Settings::default() };
    let doubts = CHECKER.check(&sentval_text::sentences(text), &eager).into_iter().flat_map(|verdict| verdict.findings);
    assert_eq!(wrong_words(json!({"text": text, "min_confidence": 0})).len(), doubts.count());
    assert_eq!(wrong_words(json!({"text": text})), ["have", "recieve"]);
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let clean = "# Café\n\nWe did not recieve it.\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{FEFF}{clean}")];
    let expected = SERVER.check(json!({"text": clean, "format": "md"}));
    assert_eq!(found(&expected), [("recieve".into(), 3, 12)]);
    for text in &saved {
        assert_eq!(SERVER.check(json!({"text": text, "format": "md"})).body, expected.body);
    }
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(SERVER.ask("POST /api/check", &["Content-Type: text/markdown"], &bytes).body, expected.body);
        assert_eq!(SERVER.ask("POST /api/check?format=md", &["Content-Type: text/plain"], &bytes).body, expected.body);
    }
}

#[test]
fn a_bad_request_is_told_its_cause() {
    for (request, cause) in [
        (json!({}), "missing field `text`"),
        (json!({"text": 1}), "expected a string"),
        (json!({"text": "", "dialet": "us"}), "unknown field `dialet`"),
        (json!({"text": "", "dialect": "fr"}), "“any”, “us” or “gb”"),
        (json!({"text": "", "format": "docx"}), "“docx” is not a format"),
        (json!({"text": "", "min_confidence": 80}), "from 0 to 1"),
        (json!({"text": "", "disable": ["speling"]}), "the nearest is “spelling”"),
        (json!({"text": "Fine.\n\n\\emph{Not closed.", "format": "latex"}), "line 3"),
    ] {
        let reply = SERVER.check(request);
        reply.assert_refused(400, cause);
        assert!(serde_json::from_str::<Value>(&reply.body).unwrap()["error"].is_string());
    }
    SERVER.ask("POST /api/check", &[], "She have").assert_refused(400, "Content-Type: text/plain");
    SERVER.ask("POST /api/check", &["Content-Type: text/plain"], b"caf\xE9").assert_refused(400, "not UTF-8");
    SERVER.ask("POST /api/check", &["Content-Type: text/plain"], b"H\0i\0").assert_refused(400, "binary");
    assert_eq!(SERVER.ask("GET /api/check", &[], "").header("allow"), Some("POST"));
    SERVER.ask("GET /nothing", &[], "").assert_refused(404, "/api/check");
}

#[test]
fn clients_at_once_get_what_the_checker_gives_alone() {
    let threads = NonZeroUsize::new(3).unwrap();
    // So small a cache must make room all the time.
    let server = Running::new(Limits { threads, cache_bytes: 4096, ..Limits::DEFAULT }, Access::default());
    let client = |number: usize| {
        let (name, dialect) = [("any", Dialect::Any), ("us", Dialect::Us), ("gb", Dialect::Gb)][number % 3];
        let text = format!("She have {number} cats. I like the colour. We did not recieve {} letters.", number % 5 + 2);
        let alone = CHECKER.check(&sentval_text::sentences(&text), &Settings { dialect, ..Settings::default() });
        for _ in 0..2 {
            let reply = server.check(json!({"text": text, "dialect": name})).json();
            assert_eq!(reply["sentences"].as_array().unwrap().len(), alone.len());
            for (served, alone) in reply["sentences"].as_array().unwrap().iter().zip(&alone) {
                assert!((served["probability"].as_f64().unwrap() - alone.probability).abs() < 1e-12);
                assert_eq!(served["findings"].as_array().unwrap().len(), alone.findings.len());
            }
        }
    };
    thread::scope(|scope| (2..34).for_each(|number| _ = scope.spawn(move || client(number))));
}
