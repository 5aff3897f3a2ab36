//! `sentval train`, on a small made-up language and on a made-up house style.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

/// Sentences that have a word from each slot.
fn sentences(slots: &[&str], count: usize) -> Vec<String> {
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
    let slots: Vec<Vec<&str>> = slots.iter().map(|slot| slot.split('|').collect()).collect();
    let mut sentence = |_| slots.iter().map(|words| *words.choose(&mut random).unwrap()).collect::<Vec<_>>().join(" ");
    (0..count).map(&mut sentence).collect()
}

/// A language with no capitals and no punctuation.
fn bare(count: usize) -> Vec<String> {
    let slots = [
        "mirel|tovan|kesta|orun",
        "dalumi|berakto|solivan",
        "ga|pe",
        "hostrel|vinkado|marubel",
        "nu",
        "welpara|ristona",
    ];
    sentences(&slots, count)
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sentval"));
    command.current_dir(folder).args(arguments.split(' ')).stdin(Stdio::null());
    command
}

/// The status, the output and the messages.
fn run(folder: &Path, arguments: &str) -> (i32, String, String) {
    let output = command(folder, arguments).output().unwrap();
    let [out, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, messages)
}

fn train(folder: &Path, arguments: &str) -> Value {
    let (status, out, messages) = run(folder, &format!("train {arguments} --format json"));
    assert_eq!(status, 0, "{messages}");
    serde_json::from_str(&out).unwrap()
}

/// The kind and the first fix of each finding.
fn findings(folder: &Path, model: &str, sentence: &str) -> Value {
    fs::write(folder.join("line"), sentence).unwrap();
    let (_, out, _) = run(folder, &format!("check line --lines --fast --format json --model {model}"));
    let verdict: Value = serde_json::from_str(&out).unwrap();
    verdict["findings"].as_array().unwrap().iter().map(|found| json!([found["kind"], found["fixes"][0]])).collect()
}

#[test]
fn a_corpus_without_marks_or_capitals_makes_a_checker_that_leaves_them_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, corpus) = (folder.path(), bare(20_000));
    fs::write(folder.join("corpus.txt"), corpus.join("\n")).unwrap();
    let trees = "(S (N mirel) (VP (V dalumi) (N hostrel)))\n(S (N tovan) (VP (V berakto)))\n";
    fs::write(folder.join("trees"), trees.repeat(20)).unwrap();
    fs::write(folder.join("names"), "mirel B-PER\ndalumi O\nhostrel O\n\n".repeat(20)).unwrap();
    fs::create_dir(folder.join("parts")).unwrap();
    let summary = train(folder, "corpus.txt --passes 2 --treebank trees --entities names --output parts");
    let unchecked: Vec<_> = summary["unchecked"].as_array().unwrap().iter().map(|one| &one["check"]).collect();
    assert_eq!(unchecked, ["punctuation", "spacing", "capital", "word-form"]);
    // The training text has every sentence of so small a language, which leaves none to be tried on.
    assert_eq!(summary["evaluation"]["sentences"], 0);

    assert_eq!(findings(folder, "parts", "“Mirel dalumi , ga Hostrel nu welpara!”"), json!([]));
    assert_eq!(findings(folder, "parts", "Mirle dalumi ga hostrel, nu welpara."), json!([["spelling", "Mirel"]]));
    fs::write(folder.join("line"), "mirel dalumi hostrel").unwrap();
    assert!(run(folder, "tag run --model parts line").1.contains("B-PER"));
    assert!(run(folder, "parse run --model parts line").1.contains("(S (N mirel) (VP (V dalumi) (N hostrel)))"));
    for part in fs::read_dir(folder.join("parts")).unwrap() {
        assert!(!String::from_utf8_lossy(&fs::read(part.unwrap().path()).unwrap()).contains(" nu welpara"));
    }

    let terms = "hostrek|hostren|vinkadi|vinkada|marubek|maruben|marubet|hostrel";
    let slots = ["Mirel|Tovan|Kesta|Orun", "dalumi|berakto|solivan", "ga|pe", terms, "nu", "welpara.|ristona."];
    fs::write(folder.join("house.txt"), sentences(&slots, 400).join("\n")).unwrap();
    fs::write(folder.join("list"), "ristonak\n").unwrap();
    let summary = train(folder, "house.txt --base parts --words list --output house");
    let fixed = |model: &str| summary[model]["fixed"].as_u64().unwrap();
    assert!(fixed("evaluation") > fixed("base"), "{summary}");
    // This base has never met a rare word, so its network doubts a new term even once its spelling is known.
    let is_misspelt = |model, sentence| findings(folder, model, sentence)[0][0] == "spelling";
    for sentence in ["Kesta dalumi ga hostrek nu welpara.", "Kesta dalumi ga hostrel nu ristonak."] {
        assert!(is_misspelt("parts", sentence) && !is_misspelt("house", sentence), "{sentence}");
    }
    assert_eq!(findings(folder, "house", "Mirle dalumi ga hostrel nu welpara."), json!([["spelling", "Mirel"]]));
}

#[test]
fn every_form_of_a_corpus_gives_the_same_words() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, text) = (folder.path(), bare(50).join(" "));
    fs::create_dir_all(folder.join("docs/more")).unwrap();
    for (name, content) in [
        ("docs/a.md", format!("---\ntitle: Not prose\n---\n\n*{text}*\n\n```\nnot prose\n```\n")),
        ("docs/more/b.html", format!("<p class='a b'>{text}</p><script>not prose</script>")),
        ("docs/code.rs", "not prose".into()),
        ("c.jsonl", json!({"title": "not prose", "text": text}).to_string()),
        ("d.json", json!({"body": text}).to_string()),
    ] {
        fs::write(folder.join(name), content).unwrap();
    }
    for (corpus, words) in [("docs", 600), ("c.jsonl", 300), ("d.json --field body", 300)] {
        let (status, _, messages) = run(folder, &format!("train {corpus} --output model"));
        assert!(
            status == 2 && messages.contains(&format!("has {words} words, and training needs at least")),
            "{messages}"
        );
    }
    for (arguments, message) in [
        ("d.json --field text --output model", "d.json:1: the record has no text field"),
        ("docs --output docs/a.md", "is training data"),
        ("docs --entities docs/code.rs --output model", "docs/code.rs:1"),
    ] {
        let (status, _, messages) = run(folder, &format!("train {arguments}"));
        assert!(status == 2 && messages.contains(message), "{messages}");
    }
    assert!(!folder.join("model").exists());
}

#[test]
fn a_killed_run_leaves_the_old_model_whole() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("corpus.txt"), bare(10_000).join("\n")).unwrap();
    fs::write(folder.path().join("model"), "old").unwrap();
    let mut command = command(folder.path(), "train corpus.txt --passes 1000 --output model");
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(messages.any(|line| line.unwrap().contains("words: done")));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(fs::read(folder.path().join("model")).unwrap(), b"old");
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_every_part_of_the_old_model_whole() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("corpus.txt"), bare(4000).join("\n")).unwrap();
    fs::create_dir(folder.path().join("parts")).unwrap();
    let old = ["model", "parts/lexicon.sentval", "parts/judge.sentval"].map(|name| folder.path().join(name));
    old.iter().for_each(|file| fs::write(file, "old").unwrap());
    for output in ["model", "parts"] {
        // The lexicon fits within this limit, and the judge does not.
        let line = format!("trap '' XFSZ; ulimit -f 200; exec \"$0\" train corpus.txt --passes 0.1 --output {output}");
        let mut shell = Command::new("sh");
        let done = shell.args(["-c", &line, env!("CARGO_BIN_EXE_sentval")]).current_dir(&folder).output().unwrap();
        let messages = String::from_utf8(done.stderr).unwrap();
        assert!(done.status.code() == Some(2) && messages.contains("File too large"), "{messages}");
    }
    old.iter().for_each(|file| assert_eq!(fs::read(file).unwrap(), b"old"));
    assert_eq!(fs::read_dir(folder.path().join("parts")).unwrap().count(), 2);
}
