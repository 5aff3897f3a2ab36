//! Against KenLM's own output: the fixtures always, and all the reference values if `SENTVAL_DATA` is set.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Scratch, assert_close, fixture, fixtures, records, run, succeed, text};

/// Models that record KenLM's faults.
const FAULTY: [&str; 3] = ["empty.o3", "toy.o2-prune12", "one-line-no-newline.o3"];

fn data() -> Option<PathBuf> {
    std::env::var_os("SENTVAL_DATA").map(PathBuf::from)
}

fn folders() -> Vec<PathBuf> {
    [fixtures()].into_iter().chain(data().map(|data| data.join("ngram"))).collect()
}

fn files(extension: &str) -> Vec<PathBuf> {
    let folders = folders().into_iter().flat_map(|folder| ["tiny", "reader", "brown2k"].map(|part| folder.join(part)));
    let files = folders.filter_map(|folder| fs::read_dir(folder).ok()).flatten().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

#[test]
fn lmplz_commands_give_the_same_models() {
    let mut compared = 0;
    for folder in folders() {
        let readme = fs::read_to_string(folder.join("README.md")).unwrap();
        for line in readme.lines().filter_map(|line| line.strip_prefix("    lmplz -o")) {
            let (flags, files) = line.split('#').next().unwrap().split_once('<').unwrap();
            let Some((corpus, model)) = files.split_once('>').map(|(corpus, model)| (corpus.trim(), model.trim()))
            else {
                continue;
            };
            if FAULTY.iter().any(|faulty| model.contains(faulty)) {
                continue;
            }
            let mut corpus = fs::read(folder.join(corpus)).unwrap();
            if corpus.starts_with("\u{FEFF}".as_bytes()) {
                // KenLM keeps a byte-order mark, and we drop the first.
                corpus.splice(..0, "\u{FEFF}".bytes());
            }
            // The end of input ends a line, and a back-off of minus infinity is written as ARPA's -99.
            let expected = text(&fs::read(folder.join(model.replace("no-newline.", "no-newline-fixed."))).unwrap());
            let found = succeed(&folder, &format!("train -o{flags}"), corpus);
            assert_close(&found, expected.replace("-inf", "-99").as_bytes(), model);
            compared += 1;
        }
    }
    assert!(compared >= 14);
}

#[test]
fn the_end_of_input_ends_a_line() {
    let found = Scratch::new().run("train -o 3", fixture("tiny/no-newline.txt"));
    assert_close(&found, &fixture("tiny/no-newline-fixed.o3.arpa"), "no-newline");
}

/// KenLM's output without its ids, which are not ours, and its summary as four numbers.
fn split_query_output(output: &str) -> (String, Vec<f64>) {
    let without_id = |field: &str| match field.rsplit_once('=') {
        Some((word, rest)) => format!("{word} {}", rest.split_once(' ').unwrap().1),
        None => field.into(),
    };
    let (lines, summary): (Vec<&str>, Vec<&str>) = output.lines().partition(|line| line.contains("Total: "));
    let lines = lines.iter().map(|line| line.split('\t').map(without_id).collect::<Vec<_>>().join("\t") + "\n");
    (lines.collect(), summary.iter().map(|line| line.split_once('\t').unwrap().1.parse().unwrap()).collect())
}

fn assert_queries_match(model: &Path, query: &Path) {
    let (expected, summary) = split_query_output(&fs::read_to_string(query).unwrap());
    let markers = if query.to_string_lossy().contains("nocontext") { "-n" } else { "" };
    let words = if expected.contains('\t') { "--words" } else { "" };
    let (folder, name) = (model.parent().unwrap(), model.file_name().unwrap().to_str().unwrap());
    let test = fs::read(query.with_file_name("test.txt")).unwrap();
    let scores = succeed(folder, &format!("score {name} --format text {markers} {words}"), &test);
    let perplexity = succeed(folder, &format!("perplexity {name} --format text {markers}"), &test);
    let (found, found_summary) = split_query_output(&text(&[scores, perplexity].concat()));
    assert_close(found.as_bytes(), expected.as_bytes(), &query.display().to_string());
    // KenLM counts a missing `</s>` as unknown in its summary, but not in its lines.
    let compared = if name.starts_with("no-eos") { 1 } else { 4 };
    for (found, expected) in found_summary.into_iter().zip(summary).take(compared) {
        assert!(found == expected || (found / expected - 1.0).abs() < 1e-6, "{query:?}: {found} {expected}");
    }
}

#[test]
fn queries_give_the_same_scores_and_orders() {
    let queries = files("query");
    assert!(queries.len() >= 11);
    for query in queries.iter().filter(|query| !query.ends_with("upper-unk.o3.query")) {
        let stem = PathBuf::from(query.to_string_lossy().replace(".nocontext", ""));
        let model =
            ["arpa", "bin"].map(|extension| stem.with_extension(extension)).into_iter().find(|path| path.exists());
        assert_queries_match(&model.unwrap(), query);
    }
}

#[test]
fn tries_convert_without_changing_a_score() {
    let scratch = Scratch::new();
    let is_listable = |name: &str| name.contains(".trie") && !name.contains("nowords");
    let tries: Vec<_> = files("bin").into_iter().filter(|path| is_listable(&path.to_string_lossy())).collect();
    assert!(tries.len() >= 2);
    for trie in tries {
        scratch.write("trie", fs::read(&trie).unwrap()).run("convert trie model.arpa", "");
        assert_queries_match(&scratch.path().join("model.arpa"), &trie.with_extension("query"));
    }
}

#[test]
fn arpa_is_read_as_other_tools_and_editors_write_it() {
    let (scratch, base) = (Scratch::new(), text(&fixture("reader/base.arpa")));
    for variant in [
        format!("\u{FEFF}{}", base.replace('\n', " \r\n")),
        format!("\nA comment\n{}", base.replace("ngram ", "ngram  ").replace('=', "=      ")),
        base.replace('\t', " ").replace("\n\n", "\n").replace("<unk>", "<UNK>"),
        base.replace("-99", "2.5e-08").trim_end().into(),
    ] {
        scratch.write("model", variant);
        assert_queries_match(&scratch.path().join("model"), &fixtures().join("reader/base.query"));
    }
}

#[test]
fn every_reader_case_loads_or_is_refused_with_its_line() {
    let Some(folder) = data().map(|data| data.join("ngram/reader")) else { return };
    for name in ["spaces.arpa", "bom.arpa", "prose.arpa", "trailing-space.arpa", "no-blank-after-counts.arpa"] {
        assert_queries_match(&folder.join(name), &folder.join("base.query"));
    }
    for name in ["base.arpa.gz", "base.arpa.bz2", "base.arpa.xz"] {
        assert_queries_match(&folder.join(name), &folder.join("base.query"));
    }
    let refused =
        "after-end count-high count-low inf-backoff missing-context missing-word no-end no-eos positive top-backoff";
    for name in refused.split(' ') {
        let message = text(&run(&folder, &format!("info {name}.arpa"), "").stderr);
        let line = message.strip_prefix(&format!("sentval: {name}.arpa:")).and_then(|rest| rest.split(':').next());
        assert!(line.is_some_and(|line| line.parse::<u32>().is_ok()), "{name}: {message}");
    }
}

#[test]
fn brown_has_the_same_perplexities() {
    let Some(brown) = data().map(|data| data.join("annotated/brown-split")) else { return };
    let scratch = Scratch::new();
    let [train, test] = ["train.txt", "test.txt"].map(|name| fs::read(brown.join(name)).unwrap());
    for (flags, with_oovs, without) in [
        ("-o 2", 331.8928, 278.6855),
        ("-o 3", 294.4510, 246.5216),
        ("-o 5", 289.2762, 242.1575),
        ("-o 5 --prune 0 0 1", 299.9229, 251.6380),
    ] {
        scratch.run(&format!("train {flags} --output model"), &train);
        let report = &records(&scratch.run("perplexity model", &test))[0];
        for (key, expected) in [("perplexity", with_oovs), ("perplexity_without_oovs", without)] {
            assert!((report[key].as_f64().unwrap() / expected - 1.0).abs() < 1e-6, "{flags}: {report}");
        }
        assert_eq!((&report["tokens"], &report["oovs"]), (&183_377.into(), &3_823.into()));
    }
}

#[test]
fn sentencepiece_models_give_the_same_pieces() {
    let scratch = Scratch::new();
    for kind in ["unigram", "bpe"] {
        scratch.run(&format!("train @tiny/toy.txt --tokenizer @pieces/{kind}.model --output model"), "");
        let expected = text(&fixture(&format!("pieces/{kind}.txt")));
        let lines = scratch.json("score model --words @pieces/test.txt", "");
        assert_eq!(lines.len(), expected.lines().count());
        for (line, expected) in lines.iter().zip(expected.lines()) {
            let pieces: Vec<_> =
                line["words"].as_array().unwrap().iter().map(|word| word["word"].as_str().unwrap()).collect();
            assert_eq!(pieces[..pieces.len() - 1].join(" "), expected);
        }
    }
}

#[test]
fn files_of_the_first_version_stay_readable() {
    assert_queries_match(&fixtures().join("../stored/lm/fast.lm"), &fixtures().join("tiny/toy.o4.query"));
    let totals = |model| {
        Scratch::new().json(&format!("perplexity @../stored/lm/{model}.lm @tiny/test.txt"), "")[0]["log10"].as_f64()
    };
    assert!((totals("fast").unwrap() - totals("compact").unwrap()).abs() < 0.01);
}
