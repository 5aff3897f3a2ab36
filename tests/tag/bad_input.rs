//! Faults get their file, line and cause, and cost nothing that was there.

use crate::{CHUNKS, Folder, TREEBANK};

#[test]
fn faulty_training_data_is_named_and_leaves_the_old_model() {
    let ragged = CHUNKS.replace("bites VBZ", "bites");
    let blank = TREEBANK.replace("\t_\t4", "\t_\t_");
    let folder = Folder::with(&[
        ("good", CHUNKS),
        ("ragged", &ragged),
        ("empty", "\n\n"),
        ("words", "a\nb\n"),
        ("ud", &blank),
        ("model", "old"),
    ]);
    let cases = [
        ("ragged", "ragged:6: expected 3 columns, but this row has 2"),
        ("good empty", "empty:1: the file has no sentences"),
        ("words", "words:1: there are words but no labels"),
        ("good --column ner", "good:1: there is no column `ner`; the columns are form, 2, 3"),
        ("good --columns form,tag", "good:1: 2 columns were named, but the file has 3"),
        ("good --columns a,b,c", "good:1: one of the columns must be named `form`"),
        ("good --column form", "good:1: the words cannot be the column to learn"),
        ("ud --column feats", "ud:2: the column `feats` has no labels"),
        ("good ud", "ud:2: the columns are form, lemma"),
        ("missing", "missing: No such file"),
        ("good --templates words", "words:1: `a` is not written like form[-1]"),
        ("good --subkinds words", "words:1: expected `KIND FINER-KIND: words`"),
        ("good --classes good", "good is not a sentval model"),
        ("good --method hmm --templates words", "only a CRF takes --templates"),
        ("good --l1 nan", "use 0 to"),
        ("model", "model is training data"),
    ];
    for (arguments, message) in cases {
        folder.fail(&format!("tag train {arguments} --output model"), "", message);
    }
    assert_eq!(folder.read("model"), b"old");
}

#[test]
fn a_damaged_model_is_refused() {
    let folder = Folder::with(&[("train", CHUNKS)]);
    folder.run("tag train train -o model", "");
    let mut bytes = folder.read("model");
    folder.write("short", &bytes[..bytes.len() / 2]);
    bytes[70] ^= 1;
    folder.write("flipped", bytes);
    folder.fail("tag run -m short train", "", "short is truncated");
    folder.fail("tag run -m flipped train", "", "flipped is corrupt");
    folder.fail("tag run -m model --column upos train", "", "the model has no tagger for `upos`; it has label");
    folder.fail("tag train train --classes model -o other", "", "model holds no word classes");
}

#[test]
fn sentences_before_a_fault_are_still_written() {
    let folder = Folder::with(&[("train", CHUNKS)]);
    folder.run("tag train train -o model", "");
    let output = folder.output("tag run -m model", &format!("{CHUNKS}ragged row\n"));
    assert_eq!((output.status.code(), output.stdout.iter().filter(|&&byte| byte == b'\n').count()), (Some(2), 9));
    assert_eq!(folder.run("tag run -m model", ""), "");
}

#[test]
fn eval_refuses_files_that_do_not_line_up() {
    let folder = Folder::with(&[("gold", CHUNKS)]);
    folder.fail(
        "tag eval gold -",
        &CHUNKS.replace("men", "us"),
        "<stdin>:5: this sentence has `us` where the sentence at gold:5 has `men`",
    );
    folder.fail(
        "tag eval gold -",
        &CHUNKS.replace(". . O\n", ""),
        "<stdin>:5: this sentence has 3 tokens, but the sentence at gold:5 has 4",
    );
    folder.fail("tag eval gold -", &CHUNKS.repeat(2), "<stdin> has 4 sentences, but gold has 2");
}

#[cfg(not(feature = "english"))]
#[test]
fn without_the_built_in_model_a_file_must_be_named() {
    Folder::with(&[]).fail("tag run", "Hello.", "built without the English model");
}
