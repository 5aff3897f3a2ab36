//! `sentval corpus`.

use serde_json::json;

use crate::{CHUNKS, Folder, TREEBANK};

#[test]
fn convert_goes_between_formats() {
    let folder = Folder::with(&[]);
    let tree = "( (S (NP-SBJ (NNS Dogs)) (VP (VBP bark) (NP (-NONE- *)))))";
    let cases = [
        ("--to conllu", TREEBANK, TREEBANK),
        ("--to text", TREEBANK, "Dogs don't bark.\n"),
        ("--to tagged --column upos", TREEBANK, "Dogs/NOUN do/AUX n't/PART bark/VERB ./PUNCT\n"),
        ("--to conllu", "Go/VB\n", "1\tGo\t_\t_\tVB\t_\t_\t_\t_\t_\n\n"),
        ("--to inline", CHUNKS, "<NP>the dog</NP> <VP>runs</VP>\n<NP>it</NP> <VP>bites</VP> <NP>men</NP> .\n"),
        ("--to columns --select 3 --scheme bioes --rename NP=N,VP=O", &CHUNKS[..39], "the\tB-N\ndog\tE-N\nruns\tO\n\n"),
        ("--to columns --chunks", tree, "Dogs\tNNS\tB-NP\nbark\tVBP\tB-VP\n\n"),
        ("--to brackets --clean", tree, "( (S (NP (NNS Dogs)) (VP (VBP bark))))\n"),
        ("--to fasta", "<>\nG _\nV h\n", ">line2\nGV\n>line2:labels\n_h\n"),
        ("--from text --to columns", "Don't.", "Do\nn't\n.\n\n"),
    ];
    for (arguments, input, expected) in cases {
        assert_eq!(folder.run(&format!("corpus convert {arguments}"), input), expected, "{arguments}");
    }
}

#[test]
fn a_failed_conversion_leaves_its_output_as_it_was() {
    let folder = Folder::with(&[("file", CHUNKS)]);
    folder.fail("corpus convert file --to brackets -o file", "", "file:1: the sentence has no tree");
    folder.fail(
        "corpus convert file --to columns --column 2 --scheme iob1 -o file",
        "",
        "file:1: `DT` is neither O nor",
    );
    folder.fail("corpus convert --to columns -o file", "", "<stdin>:1: the file has no sentences");
    assert_eq!(folder.read("file"), CHUNKS.as_bytes());
}

#[test]
fn an_empty_file_among_several_gets_a_warning() {
    let output = Folder::with(&[("empty", ""), ("full", CHUNKS)]).output("corpus convert empty full --to text", "");
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"the dog runs\nit bites men .\n"[..]));
    assert_eq!(output.stderr, b"sentval: empty:1: the file has no sentences\n");
}

#[test]
fn split_loses_no_sentence_and_overwrites_only_on_request() {
    let corpus: String = (10..30).map(|number| format!("w{number}/X\n")).collect();
    let folder = Folder::with(&[("all", &corpus)]);
    folder.run("corpus split all -o parts", "");
    let parts =
        ["train", "dev", "test"].map(|name| String::from_utf8(folder.read(&format!("parts/{name}.txt"))).unwrap());
    assert_eq!(parts.each_ref().map(|part| part.lines().count()), [16, 2, 2]);
    let mut lines: Vec<&str> = parts.iter().flat_map(|part| part.lines()).collect();
    lines.sort();
    assert_eq!(lines, corpus.lines().collect::<Vec<_>>());
    folder.fail("corpus split all -o parts", "", "--force replaces it");
    folder.fail("corpus split all -o other --shares 999,1", "", "the part `test` would be empty");
    folder.fail("corpus split all -o other --shares 100", "", "two or three numbers");
}

#[test]
fn stats_counts_tokens_labels_and_spans() {
    let record = Folder::with(&[]).json("corpus stats --format json", &CHUNKS.repeat(2));
    assert_eq!(["sentences", "tokens", "types", "longest"].map(|key| &record[key]), [4, 14, 7, 4]);
    assert_eq!((&record["labels"]["I-NP"], &record["spans"]), (&json!(2), &json!({"NP": 6, "VP": 4})));
}
