//! The ways to give text to `lm train`, and to take its model.

use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::json;

use crate::{Scratch, assert_close, fixture, run, text};

/// Enough text to fill several pages, partitions and blocks.
pub fn long_text(lines: u64) -> String {
    let word = |seed: u64| format!("w{} ", (seed * seed % 10_007) % (seed % 997 + 1));
    (0..lines).map(|line| (0..line % 23).map(|place| word(line * 31 + place)).collect::<String>() + "\n").collect()
}

#[test]
fn text_gives_one_model_however_it_is_saved() {
    let (scratch, toy, expected) = (Scratch::new(), text(&fixture("tiny/toy.txt")), fixture("tiny/toy.o3.arpa"));
    let mut compressed = GzEncoder::new(Vec::new(), Default::default());
    compressed.write_all(toy.as_bytes()).unwrap();
    let utf16: Vec<u8> = format!("\u{FEFF}{toy}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{FEFF}{}", toy.trim_end().replace('\n', "\r\n"));
    for saved in [compressed.finish().unwrap(), utf16, windows.into()] {
        assert_close(&scratch.run("train", saved), &expected, "saved");
    }
    let (first, rest) = toy.split_once('\n').unwrap();
    scratch.write("first", first).write("rest", rest);
    assert_close(&scratch.run("train --discount_fallback first -", rest), &expected, "files");
    scratch.run("train --o 3 --text rest first --arpa out --vocab_estimate 9 --sort_block 1M -T ./prefix", "");
    assert_close(&scratch.read("out"), &expected, "lmplz's flags");

    let records = |field: &str| format!("{}\n\n{}\n", json!({field: first}), json!({"id": 2, field: rest}));
    assert_close(&scratch.run("train --field body", records("body")), &expected, "a field");
    assert_close(&scratch.write("posts.JSONL", records("text")).run("train posts.JSONL", ""), &expected, "JSON Lines");
}

#[test]
fn a_model_file_and_compressed_arpa_hold_the_same_model() {
    let scratch = Scratch::new();
    let scores = |model| scratch.run(&format!("score {model} @tiny/test.txt --words"), "");
    for model in ["model.lm", "model.arpa.gz", "model.arpa.zst"] {
        scratch.run(&format!("train @tiny/toy.txt --order 8 --output {model}"), "");
        assert_eq!(scores(model), scores("@tiny/toy.o8.arpa"));
    }
    assert!(scratch.read("model.arpa.gz").starts_with(&[0x1f, 0x8b]));
}

#[test]
fn the_highest_order_matches_whole_sentences() {
    let (scratch, sentence) = (Scratch::new(), ('a'..='z').map(|letter| format!("{letter} ")).collect::<String>());
    for model in ["model.lm", "model.arpa"] {
        scratch.run(&format!("train --order 24 --output {model}"), &sentence);
        assert_eq!(scratch.json(&format!("score {model} --words"), &sentence)[0]["words"][25]["order"], 24);
    }
}

#[test]
fn threads_and_memory_change_no_byte_and_leave_no_file() {
    let (scratch, corpus) = (Scratch::new(), long_text(20_000));
    for model in ["model.arpa", "model.lm", "model.lm --layout compact"] {
        let train = |flags: &str| {
            scratch.run(&format!("train -o 4 --prune 0 0 0 1 -T . {flags} --output {model}"), &corpus);
            scratch.read(model.split(' ').next().unwrap())
        };
        assert!(train("--threads 1") == train("--threads 3 -S 100K"), "{model}");
    }
    assert_eq!(scratch.files(), 2);
    assert!(scratch.run("score model.lm --threads 1", &corpus) == scratch.run("score model.lm --threads 5", &corpus));
}

#[test]
fn fallback_discounts_are_noted_or_refused() {
    let scratch = Scratch::new();
    let output = run(scratch.path(), "train -o 2", "the cat sat\nthe dog sat\n");
    assert!(output.status.success() && text(&output.stderr).contains("fallback discounts were used for order 1, 2"));
    scratch.fail("train -o 2 --strict --output model", "the cat sat\n", "the discounts of order 1 cannot be estimated");
}

#[test]
fn a_model_remembers_its_tokenizer() {
    let scratch = Scratch::new();
    scratch.run("train --tokenizer sentval --output model", "“Don’t,” she said.\n");
    scratch.run("convert model small --layout compact", "");
    let line = &scratch.json("score small", "\"Don't,\" she said.")[0];
    assert_eq!((&line["tokens"], &line["oovs"]), (&json!(8), &json!(0)));
    assert_eq!(scratch.json("score small --tokenizer whitespace", "she said.")[0]["oovs"], 1);
}

#[test]
fn unk_can_be_counted_as_a_word() {
    let scratch = Scratch::new();
    scratch.run("train --count-unk --output model", "the <unk> sat\n");
    assert_eq!(scratch.json("score model --words", "the zebra sat")[0]["words"][2]["order"], 3);
}

#[test]
fn records_are_known_by_their_name_or_their_first_line() {
    let (scratch, json) = (Scratch::new(), "\n\u{A0}\n{ \"id\" : 1, \"text\": \"a b\"}\r\n\n{\"text\": \"b, c\\n\"}");
    let mut compressed = GzEncoder::new(Vec::new(), Default::default());
    compressed.write_all("My posts;\r\n;\r\nid;\u{A0}Text\r\n1;a b\r\n\u{A0}\r\n2;b, c;;".as_bytes()).unwrap();
    scratch.write("posts", json).write("posts.NDJSON", json).write("POSTS.CSV.GZ", compressed.finish().unwrap());
    scratch.write("one column.tsv", "text\na b\nb, c").write("posts.csv.txt", "a b\nb, c");
    for command in ["train", "score @reader/base.arpa --words"] {
        let expected = scratch.run(command, "a b\nb, c");
        for file in ["-", "posts", "posts.NDJSON", "POSTS.CSV.GZ", "one~column.tsv", "posts.csv.txt"] {
            assert_eq!(text(&scratch.run(&format!("{command} {file}"), json)), text(&expected), "{command} {file}");
        }
    }
    let tokens = |flags, input| scratch.json(&format!("score @reader/base.arpa {flags}"), input)[0]["tokens"].clone();
    assert_eq!(tokens("--lines", r#"{"text": "a b"}"#), 4);
    assert_eq!(tokens("", r#"{ " text " : a }"#), 8);
    assert_eq!(tokens(r#"--text {"text":~"a~b"}"#, ""), 4);
}

#[test]
fn a_folder_stands_for_its_files() {
    let scratch = Scratch::new();
    std::fs::create_dir_all(scratch.path().join("in/deep")).unwrap();
    scratch.write("in/a.txt", "a b").write("in/deep/b.jsonl", r#"{"text": "b c"}"#).write("in/.hidden", "<s>");
    assert_eq!(scratch.run("train in", ""), scratch.run("train", "a b\nb c"));
}

#[test]
fn words_without_their_pieces_get_a_warning() {
    let scratch = Scratch::new();
    scratch.run("train @tiny/toy.txt --tokenizer @pieces/unigram.model --output model.arpa", "");
    let warning = |flags| text(&run(scratch.path(), &format!("perplexity model.arpa {flags}"), "the cat").stderr);
    assert!(warning("").contains("SentencePiece pieces"));
    assert_eq!(warning("--tokenizer @pieces/unigram.model"), "");
}
