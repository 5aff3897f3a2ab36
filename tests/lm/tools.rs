//! The commands that use a model.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::training::long_text;
use crate::{Scratch, command, fixture, text};

fn words(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["word"].as_str().unwrap()).collect()
}

#[test]
fn a_json_record_is_scored_as_the_sum_of_its_lines() {
    let lines =
        Scratch::new().json("score @reader/base.arpa --field text", "{\"text\": \"a b c\\nb c\"}\n{\"text\": \"z\"}");
    assert_eq!(
        lines,
        [json!({"log10": -3.1875, "oovs": 0, "tokens": 7}), json!({"log10": -2.75, "oovs": 1, "tokens": 2})]
    );
}

#[test]
fn each_line_is_answered_before_the_next_is_sent() {
    let scratch = Scratch::new();
    let mut score = command(scratch.path(), "score @reader/base.arpa --format text");
    let mut child = score.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (line, total) in [("", "-1.25"), ("a b c", "-1"), ("b c", "-2.1875")] {
        writeln!(child.stdin.as_mut().unwrap(), "{line}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), format!("Total: {total} OOV: 0"));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn predictions_completions_and_ranks() {
    let scratch = Scratch::new();
    let next = &scratch.json("predict @tiny/toy.o3.arpa --top 3", "the cat")[0]["next"];
    assert_eq!(words(next), ["saw", "ran", "sat"]);
    assert!((next[0]["probability"].as_f64().unwrap().log10() + 0.580385).abs() < 1e-6);
    assert_eq!(
        words(&scratch.json("predict @tiny/toy.o3.arpa --complete --top 2 --text the~cat~sa", "")[0]["next"]),
        ["saw", "sat"]
    );

    let ranks = scratch.run("predict @reader/base.arpa --ranks --format text", "a b a z");
    assert_eq!(text(&ranks), "a 1\tb 1\ta 2\tz -\t</s> 2\n");
    let summary = &scratch.json("predict @reader/base.arpa --ranks --summary --top 2", "a b a z")[0];
    assert_eq!([&summary["first"], &summary["in_top"], &summary["mean_reciprocal_rank"]], [0.4, 0.8, 0.6]);
}

#[test]
fn samples_depend_on_the_seed_alone() {
    let sample =
        |flags| text(&Scratch::new().run(&format!("sample @tiny/toy.o3.arpa -n 300 --start the~cat {flags}"), ""));
    let sentences = sample("--seed 1 --threads 1");
    assert_eq!(sentences, sample("--seed 1 --threads 4"));
    assert_ne!(sentences, sample("--seed 2"));
    assert_eq!(sentences.lines().filter(|line| line.starts_with("the cat") && !line.contains('<')).count(), 300);
}

#[test]
fn rescoring_kaldi_lists_tunes_the_weights() {
    let scratch = Scratch::new();
    scratch.write(
        "lists",
        "u-a-1 the cat sang on the mat\nu-a-2 the cat sat on the mat\nv-1 a bird sang\nv-2 the bird sang\n",
    );
    scratch
        .write("costs", "u-a-1 100\nu-a-2 110\nv-1 20\nv-2 90\n")
        .write("truth", "u-a the cat sat on the mat\nv a bird sang\n");
    let rescore = |flags: &str| scratch.run(&format!("rescore @tiny/toy.o3.arpa lists --costs costs {flags}"), "");
    assert_eq!(text(&rescore("--weight 0 --format text")), "u-a the cat sang on the mat\nv a bird sang\n");
    assert_eq!(text(&rescore("--weight 500 --format text")), "u-a the cat sat on the mat\nv the bird sang\n");
    assert_eq!(rescore("--references truth --format text"), scratch.read("truth"));
    let summary: Value = serde_json::from_slice(&rescore("--references truth --summary")).unwrap();
    assert_eq!([&summary["wer"], &summary["wer_before"]], [0.0, 1.0 / 9.0]);
}

#[test]
fn rescoring_json_adds_the_weighted_natural_logarithm_and_the_bonus() {
    let list = json!({"id": 7, "hypotheses": [{"text": "b c", "score": -1}, {"text": "a b c", "score": -2}]});
    let separate = "{\"id\": 7, \"text\": \"b c\", \"score\": -1}\n{\"id\": 7, \"text\": \"a b c\", \"score\": -2}";
    for input in [&list.to_string(), separate] {
        let record = &Scratch::new().json("rescore @reader/base.arpa --weight 2 --word-bonus -0.5", input)[0];
        assert_eq!([&record["id"], &record["text"], &record["hypotheses"][1]["text"]], ["7", "a b c", "b c"]);
        let total = record["hypotheses"][0]["total"].as_f64().unwrap();
        assert!((total - (-2.0 + 2.0 * 0.1f64.ln() - 1.5)).abs() < 1e-9);
    }
}

#[test]
fn a_fitted_mixture_beats_an_equal_one() {
    let (scratch, toy) = (Scratch::new(), text(&fixture("tiny/toy.txt")));
    scratch.run("train -o 2 --output other", long_text(50));
    scratch.write("held-out", toy.repeat(3) + &long_text(5));
    let weights = &scratch.json("mix @tiny/toy.o4.trie.bin other --fit held-out --output fitted", "")[0]["weights"];
    assert!((0.9..0.99).contains(&weights[0].as_f64().unwrap()), "{weights}");
    let piped = scratch.json("mix @tiny/toy.o4.trie.bin other --fit - --output fitted", scratch.read("held-out"));
    assert_eq!(&piped[0]["weights"], weights);
    scratch.run("mix @tiny/toy.o4.trie.bin other --weights 2,2 --output equal.arpa", "");
    let perplexity = |model| scratch.json(&format!("perplexity {model} held-out"), "")[0]["perplexity"].as_f64();
    assert!(perplexity("fitted") < perplexity("equal.arpa"));
}

#[test]
fn pruning_reaches_a_size_a_count_or_a_vocabulary() {
    let scratch = Scratch::new();
    scratch.run("train --output model", long_text(3000));
    scratch.run("prune model --size 60K --layout compact --output small", "");
    assert!((58 << 10..=60 << 10).contains(&scratch.read("small").len()));
    scratch.run("prune model --ngrams 5000 --output small.arpa", "");
    let info = &scratch.json("info small.arpa --format json", "")[0];
    assert_eq!(info["ngrams"].as_array().unwrap().iter().flat_map(Value::as_u64).sum::<u64>(), 5000);
    scratch
        .write("words", "\u{FEFF}cat the\r\nzebra")
        .run("prune @tiny/toy.o3.arpa --vocabulary words --output few.arpa", "");
    assert_eq!(text(&scratch.run("info few.arpa --words", "")), "<unk>\n<s>\n</s>\nthe\ncat\n");
}

#[test]
fn arpa_comes_back_from_the_fast_layout_unchanged() {
    let scratch = Scratch::new();
    let sorted = |arpa: Vec<u8>| {
        let mut lines: Vec<String> = text(&arpa).lines().map(String::from).collect();
        lines.sort();
        lines
    };
    scratch.run("convert @tiny/toy.o4.arpa model", "");
    assert_eq!(sorted(scratch.run("convert model -", "")), sorted(fixture("tiny/toy.o4.arpa")));
    assert_eq!(scratch.run("convert @tiny/toy.o4.arpa -", ""), fixture("tiny/toy.o4.arpa"));
}

#[test]
fn the_database_answers_ordinary_sql_from_its_indexes() {
    let scratch = Scratch::new();
    scratch.run("train @tiny/toy.txt - --output model", "x'); DROP TABLE ngrams; -- 007");
    scratch.run("export model --sqlite model.db", "");
    let database = rusqlite::Connection::open(scratch.path().join("model.db")).unwrap();
    let ask = |sql: &str, column: usize| -> String { database.query_row(sql, [], |row| row.get(column)).unwrap() };
    assert_eq!(ask("SELECT ngram || '=' || count FROM ngrams WHERE n = 3 ORDER BY count DESC", 0), "sat on the=5");
    assert_eq!(ask("SELECT word FROM ngrams WHERE context = 'x''); DROP'", 0), "TABLE");
    assert_eq!(ask("SELECT word FROM ngrams WHERE context = '--'", 0), "007");
    assert_eq!(ask("SELECT printf('%.4f', sum(probability)) FROM ngrams WHERE n = 1 AND word != '<s>'", 0), "1.0000");
    for column in ["context", "ngram", "word"] {
        assert!(
            ask(&format!("EXPLAIN QUERY PLAN SELECT * FROM ngrams WHERE {column} = 'the'"), 3).contains("USING INDEX")
        );
    }
}
