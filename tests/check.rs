//! `sentval check` and `sentval eval`, as a user runs them.
#![cfg(feature = "english")]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

struct Outcome {
    status: i32,
    out: String,
    errors: String,
}

fn start(folder: &Path, args: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sentval"));
    command.current_dir(folder).args(args).env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Runs the command in a new folder that holds `files`.
fn run(files: &[(&str, &[u8])], args: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let output = start(folder.path(), args).wait_with_output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code().unwrap(), out, errors }
}

fn records(out: &str) -> Vec<Value> {
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_readme_shows_what_the_example_gives() {
    let output =
        start(Path::new(env!("CARGO_MANIFEST_DIR")), &["check", "examples/essay.md"]).wait_with_output().unwrap();
    let shown = include_str!("../README.md").split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(shown.contains("^^^") && String::from_utf8(output.stdout).unwrap().starts_with(shown));
}

#[test]
fn json_counts_code_points_and_gives_source_places() {
    let source = "# Notes\n\n> 🙂 The *café* on our street\n> is [beutiful](x.md). We like it.\n";
    let outcome = run(&[("a.MD", source.as_bytes())], &["check", "a.MD", "--format", "json"]);
    let [heading, wrong, right] = &records(&outcome.out)[..] else { panic!("{}", outcome.out) };
    assert_eq!([&heading["valid"], &wrong["valid"], &right["valid"]], [true, false, true]);
    assert_eq!([&wrong["path"], &wrong["line"], &wrong["column"]], [&json!("a.MD"), &json!(3), &json!(3)]);
    assert_eq!(wrong["text"], "🙂 The café on our street is beutiful.");
    let finding = &wrong["findings"][0];
    assert_eq!(["start", "end", "line", "column"].map(|key| &finding[key]), [28, 36, 4, 7]);
    assert_eq!([&finding["kind"], &finding["fixes"][0]], ["spelling", "beautiful"]);
}

#[test]
fn text_on_the_command_line_is_checked() {
    let outcome = run(&[], &["check", "--text", "She go home.", "--format", "short", "--fast"]);
    assert_eq!((outcome.status, &*outcome.out), (1, "<text>:1:5: With “She” as its subject, the verb is “goes”.\n"));
    assert_eq!(run(&[], &["check", "--text", "She go home.", "--min-confidence", "1"]).status, 0);
    assert_eq!(run(&[], &["check", "--text", "She goes home."]).status, 0);
    assert_eq!(run(&[], &["check", "--text", "It is a nice colour.", "--dialect", "us"]).status, 1);
    assert_eq!(run(&[], &["check", "--text", "x", "--min-confidence", "50"]).status, 2);
}

#[test]
fn each_line_gets_one_answer_without_waiting_for_the_next() {
    let mut child = start(Path::new("."), &["check", "--lines", "--format", "json"]);
    let (mut input, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (line, valid) in [("Hi", true), ("", true), ("  It is late. We should go.  ", true), ("I dont know.", false)] {
        writeln!(input, "{line}").unwrap();
        let answer = records(&answers.next().unwrap().unwrap()).remove(0);
        assert_eq!([&answer["text"], &answer["valid"]], [&json!(line), &json!(valid)]);
    }
    drop(input);
    assert!(answers.next().is_none());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn threads_and_the_way_a_file_is_saved_change_nothing() {
    let essay = include_str!("../examples/essay.md");
    let check = |bytes: &[u8], threads| {
        run(&[("e.md", bytes)], &["check", "e.md", "--format", "json", "--threads", threads]).out
    };
    let long = essay.repeat(30);
    assert_eq!(check(long.as_bytes(), "1"), check(long.as_bytes(), "3"));
    let windows = format!("\u{FEFF}{}", essay.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!([check(windows.as_bytes(), "1"), check(&utf16, "1")], [0; 2].map(|_| check(essay.as_bytes(), "1")));
}

#[test]
fn bad_files_are_named_and_the_others_are_still_checked() {
    let files: [(&str, &[u8]); 4] = [
        ("empty.txt", b""),
        ("image.png", b"\x89PNG\r\n\0\0"),
        ("latin.txt", b"Fine.\ncaf\xE9\n"),
        ("last.txt", b"I dont know."),
    ];
    assert_eq!(run(&files, &["check", "empty.txt"]).status, 0);
    let outcome = run(&files, &["check", "--format", "short", "gone.txt", "image.png", "latin.txt", "last.txt"]);
    assert_eq!(outcome.status, 2);
    assert!(outcome.out.starts_with("last.txt:1:3: "), "{}", outcome.out);
    let causes = ["gone.txt: ", "image.png:1: this is a binary file", "latin.txt:2: this is not UTF-8"];
    assert_eq!(outcome.errors.lines().count(), causes.len());
    assert!(outcome.errors.lines().zip(causes).all(|(line, cause)| line.contains(cause)), "{}", outcome.errors);
}

#[test]
fn a_bad_model_is_named_with_its_fault() {
    let cut = &sentval_english::CHECKER[0][..1000];
    for (bytes, fault) in [
        (&b"plain text, not a model"[..], "not a sentval model"),
        (cut, "truncated"),
        (sentval_english::CHECKER[0], "not a checker"),
    ] {
        let outcome = run(&[("m", bytes)], &["check", "--model", "m", "--text", "Hello."]);
        assert!(outcome.status == 2 && outcome.errors.contains(fault), "{}", outcome.errors);
    }
}

#[test]
fn a_very_long_line_is_checked_to_its_end_and_shown_in_part() {
    let line = "the ferry leaves the harbour and ".repeat(10_000) + "it is beutiful";
    for flags in [&[][..], &["--lines"]] {
        let outcome = run(&[("long.txt", line.as_bytes())], &[&["check", "long.txt"], flags].concat());
        assert!(outcome.out.contains("long.txt:1:330007: spelling"));
        assert!(outcome.out.lines().all(|line| line.chars().count() < 200));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = start(Path::new("."), &["check"]);
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b"I dont know.").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.stderr.is_empty() && output.status.success());
}

#[test]
fn eval_scores_the_model_as_it_scores_the_models_output() {
    let set = br#"{"text": "I dont know.", "edits": [{"start": 2, "end": 6, "fix": "don't", "type": "R:ORTH"}]}
{"text": "It is red.", "edits": [{"start": 6, "end": 9, "fix": "blue", "type": "R:ADJ"}]}"#;
    let said = run(&[], &["check", "--lines", "--format", "json", "--text", "I dont know.\nIt is red."]).out;
    let files = [("set", &set[..]), ("said", said.as_bytes())];
    let direct = run(&files, &["eval", "set", "--by-type", "--format", "json"]).out;
    assert_eq!(run(&files, &["eval", "set", "--by-type", "--format", "json", "--predictions", "said"]).out, direct);
    let figures = records(&direct).remove(0);
    assert_eq!([&figures["correction_f05"], &figures["by_type"]["R:ADJ"]["detection_recall"]], [83.33, 0.0]);
}

#[test]
fn the_checkers_ngrams_serve_the_lm_commands() {
    let scores = records(&run(&[], &["lm", "score", "english", "--text", "The cat sat down.\nDown sat cat the."]).out);
    assert_eq!([&scores[0]["oovs"], &scores[1]["oovs"]], [0, 0]);
    assert!(scores[0]["log10"].as_f64() > scores[1]["log10"].as_f64());
}
