//! Each failure names its place and cause, and leaves nothing behind.

use crate::training::long_text;
use crate::{Scratch, fixture, text};

#[test]
fn training_text() {
    let scratch = Scratch::new();
    scratch.fail("train --output m", long_text(30_000) + "a <s> b\n", "<stdin>:30001: the text holds `<s>`");
    scratch.fail(
        "train --output m --field t",
        "{\"t\": \"a\\nb\"}\n\n{\"t\": \"c\\n<unk>\"}",
        "<stdin>:3: the text holds `<unk>`",
    );
    scratch.fail("train --output m --field t", "{\"t\": \"a\"}\n{}", "<stdin>:2: the record has no text field");
    scratch.fail("train --output m --tokenizer sentval", b"fine\ncaf\xE9\n", "<stdin>:2: this is not UTF-8");
    scratch.fail("train --output m", "{\"body\": \"a\"}", "<stdin>:1: the record has no text field");
    scratch.write("a.json", "[\n  \"a\"\n]").fail("train a.json", "", "a.json:1: not a JSON object");
    scratch.write("a.csv", "id,body\n1,text\n").fail("train a.csv", "", "a.csv:1: the header has no column “text”");
    scratch.write("a.csv", "body\na\ntext\nb\n").fail("train a.csv", "", "a.csv:1: the header has no column");
    scratch.fail("train --output m.gz --layout fast", "a", "only ARPA is compressed");
    scratch.fail("train --output m.xz", "a", "only gzip and zstd");
    scratch.fail("train --output folder/", "a", "cannot write folder/");
    scratch.fail("train --output m", "", "no text");
    scratch.fail("train --output m", "a b\rc d\r", "<stdin>: its lines end in CR alone");
    scratch.fail("train --output m missing.txt", "", "missing.txt");
    scratch.fail("train --output m @tiny/toy.o3.arpa", "", "is a model, not text");
    scratch.fail("train --output m --tokenizer @tiny/toy.txt", "a", "not a SentencePiece model");
    scratch.fail("train --output m --order 25", "a", "from 1 to 24");
    scratch.fail("train --output m --prune 2 1", "a", "must not decrease");
    scratch.fail("train --output m --prune 0,1", "a", "`0,1` is neither a value for --prune nor a file");
    scratch.fail("train --output missing/m", "a", "cannot write missing/m");
    scratch.fail("train --output m -T missing/", "a", "no such folder");
}

#[test]
fn arpa_files() {
    let (scratch, base) = (Scratch::new(), text(&fixture("reader/base.arpa")));
    for (from, to, message, can_be_repaired) in [
        ("2=5", "2=4000000000", ":21: the header counts 4000000000 2-grams", false),
        ("2=5", "2=five", ":3: `ngram 2=COUNT` is expected", false),
        ("-0.5\ta b", "nan\ta b", ":16: a number is expected, not `nan`", false),
        ("b a\n", "b\n", ":19: a 2-gram is expected", false),
        ("b a\n", "b z\n", ":19: `z` is not among the unigrams", false),
        ("\\3-grams", "\\4-grams", ":21: `\\3-grams:` is expected", false),
        ("\\end\\\n", "", ":24: the file ends before", false),
        ("\\data\\", "iARPA\n\\data\\", ":1: this is IRSTLM's own format", false),
        ("\\data\\", "data", " is not a language model", false),
        ("-0.5\ta b", "0.5\ta b", ":16: the log probability 0.5 is positive", true),
        ("a b c", "a c b", ":23: the context `a c` is not in the model", true),
        ("a b c", "a b c\t-1", ":23: an n-gram of the highest order has a back-off", true),
        ("</s>", "d", ":14: `</s>` is not among the unigrams", true),
    ] {
        scratch.write("bad", base.replace(from, to)).fail("convert bad new", "", &format!("bad{message}"));
        if can_be_repaired {
            assert!(scratch.run("convert bad - --lenient", "").ends_with(b"\\end\\\n"));
        }
    }
}

#[test]
fn binary_files() {
    let (scratch, trie) = (Scratch::new(), fixture("tiny/toy.o4.trie.bin"));
    scratch.fail("convert @tiny/toy.o4.probing.bin m.arpa", "", "holds only hashes");
    scratch.fail("export @tiny/toy.o4.probing.bin --sqlite m.db", "", "holds only hashes");
    scratch.fail("predict @tiny/toy.o4.trie-nowords.bin", "a", "built without its words");
    scratch.write("bad", &trie[..1000]).fail("info bad", "", "bad: the file is truncated");
    scratch.write("bad", [&trie[..34], b"incomplete", &trie[44..]].concat()).fail("info bad", "", "did not finish");
    let mut own = fixture("../stored/lm/fast.lm");
    scratch.write("bad", &own[..1000]).fail("info bad", "", "bad is truncated");
    own[1000] ^= 1;
    scratch.write("bad", own).fail("info bad", "", "bad is corrupt");
}

#[test]
fn lists_weights_and_sizes() {
    let scratch = Scratch::new();
    scratch.write("costs", "u-1 3\n");
    scratch.fail("rescore @reader/base.arpa --costs costs", "u-1 a\nu-2 b\n", "<stdin>:2: `u-2` is not in costs");
    scratch.fail("rescore @reader/base.arpa", "a b c\n", "<stdin>:1: `a` is not a key");
    scratch.fail("rescore @reader/base.arpa --references costs", "u-1 a\n", "no reference for `u`");
    let partly_scored = r#"{"id": 1, "hypotheses": [{"text": "a", "score": -1}, {"text": "b"}]}"#;
    scratch.fail("rescore @reader/base.arpa", partly_scored, "<stdin>:1: some hypotheses have a `score`");
    scratch.write("twice", "u-1 3\nu-1 4\n").fail("rescore @reader/base.arpa --costs twice", "u-1 a", "twice:2: `u-1`");
    scratch.fail("mix @reader/base.arpa @tiny/toy.o3.arpa --weights 1 --output m", "", "each model needs a weight");
    scratch.fail("prune @tiny/toy.o3.arpa --ngrams 3 --output m", "", "words alone");
    scratch.fail("prune @tiny/toy.o3.arpa --size 100 --output m", "", "words alone");
}
