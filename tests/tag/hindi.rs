//! From an AnnCorra file to the tags and trees of raw Hindi text.

use crate::Folder;

const STORIES: &str = include_str!("../../examples/hindi/stories.anncorra");
const RAW: &str = "किसान ने बाग में मीठा फल खाया। लड़का घर से आया है।\n";
const GOLD: &str = "{ किसान_ने/k1 बाग_में/k7 [मीठा फल]/k2 खाया::v } ।\n{ लड़का/k1 घर_से/k5 आया_है::v } ।\n";

fn folder() -> Folder {
    Folder::with(&[("stories", STORIES), ("gold", GOLD)])
}

#[test]
fn raw_text_is_grouped_and_tagged_whatever_the_script_of_the_corpus() {
    let folder = folder();
    let expected = folder.run("corpus convert gold --to tagged", "");
    assert!(expected.starts_with("किसान_ने//k1//co बाग_में//k7//co मीठा//adj//cb फल//k2//cb"), "{expected}");
    for (script, method) in [("devanagari", "hmm"), ("wx", "crf"), ("itrans", "hmm")] {
        let corpus = folder.run(&format!("corpus convert stories --to anncorra --script {script}"), "");
        folder.run(&format!("tag train --method {method} -o model"), &corpus);
        assert_eq!(folder.run("tag run -m model", RAW), expected, "{script}");
    }
    let figures = folder.json("tag eval gold - --format json", &expected.replace("k5//co", "k3//co"));
    assert_eq!([&figures["tag_accuracy"], &figures["chunk_accuracy"], &figures["groups"]["f1"]], [90.0, 100.0, 100.0]);
    let figures = folder.json("tag eval gold - --format json", &expected.replace("घर_से//", "घर//k5//co से//"));
    assert_eq!([&figures["groups"]["correct"], &figures["groups"]["predicted"]], [9, 11]);
}

#[test]
fn raw_text_is_parsed_with_no_gold_input() {
    let folder = folder();
    for script in ["devanagari", "itrans"] {
        let corpus = folder.run(&format!("corpus convert stories --to anncorra --script {script}"), "");
        folder.run("parse train --method pcfg -o model", &corpus);
        let trees = folder.run("parse run -m model", RAW);
        assert_eq!(trees, folder.run("corpus convert gold --to brackets", ""), "{script}");
        let figures = folder.json("parse eval gold - --format json", &trees);
        assert_eq!([&figures["f1"], &figures["las"]], [100.0; 2]);
    }
    let written = folder.run("parse run -m model --format anncorra", RAW);
    assert!(written.ends_with("{ लड़का/k1 घर_से/k5 आया_है::v । }\n"), "{written}");
}

#[test]
fn folds_report_the_spread() {
    let figures = folder().json("tag train stories --method hmm --folds 3 --format json", "");
    for name in ["tag_accuracy", "chunk_accuracy", "group_f1"] {
        let folds: Vec<f64> = serde_json::from_value(figures[name]["folds"].clone()).unwrap();
        let mean = figures[name]["mean"].as_f64().unwrap();
        assert!(folds.len() == 3 && (mean - folds.iter().sum::<f64>() / 3.0).abs() < 1e-9 && mean > 55.0, "{figures}");
    }
    folder().fail("tag train gold --folds 3", "", "2 sentences cannot be divided into 3 folds");
}

#[test]
fn every_conversion_comes_back() {
    let folder = folder();
    let expected = folder.run("corpus convert stories --to brackets --bare", "");
    for options in ["conllu", "brackets", "brackets --bare", "ssf", "anncorra --script wx", "anncorra --script itrans"]
    {
        let converted = folder.run(&format!("corpus convert stories --to {options}"), "");
        let back = folder.run("corpus convert --to anncorra --script devanagari", &converted);
        assert_eq!(folder.run("corpus convert --to brackets --bare", &back), expected, "{options}");
    }
    assert_eq!(
        folder.run("corpus convert gold --to text --groups split", ""),
        RAW.replace('।', " ।").replace("। ", "।\n")
    );
}

#[test]
fn unresolved_sentences_are_reported() {
    let folder = Folder::with(&[("file", &format!("{GOLD}{{ राम/k1 फल/k2 }}\n"))]);
    let output = folder.output("corpus convert file --to brackets", "");
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.success() && said.contains("file:3: `राम` has no parent") && said.contains("1 of 3"),
        "{said}"
    );
    folder.fail("corpus convert --to conllu", "{ राम/k1 फल/k2 }", "no sentence of the file is a tree");
}

#[test]
fn lint_mends_a_file_as_it_was_saved() {
    let folder = folder();
    assert_eq!(folder.run("corpus lint stories", ""), "");
    let saved = |text: &str| {
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    folder.write("file", saved("{ राम_ने/k1 खाया::v }\n{ [सीता ने]/K1 फल/k9 खाया::v\n"));
    let output = folder.output("corpus lint file", "");
    assert_eq!((output.status.code(), &output.stdout[..18]), (Some(1), &b"file:2: brackets: "[..]));
    let output = folder.output("corpus lint file --fix", "");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "file:2: tag: `k9` is not among the Paninian relations\n");
    assert_eq!(folder.read("file"), saved("{ राम_ने/k1 खाया::v }\n{ [सीता_ने]/k1 फल/k9 खाया::v }\n"));
    assert_eq!(folder.run("corpus lint file --ignore tag", ""), "");
    assert_eq!(folder.run("corpus lint --fix", "{ राम/K1 घर/k2 आया::v }\n"), "{ राम/k1 घर/k2 आया::v }\n");
}
