//! The public corpora in `SENTVAL_DATA`, against their published sizes. Without that folder these tests do nothing.

use sentval_corpus::{ReadOptions, Reader, Sentence};

use crate::input;

#[test]
fn corpora_have_their_sentences_and_tokens() {
    let sizes = [
        ("ud-english-ewt/dev.conllu", 2001, 25_147),
        ("ud-hindi-hdtb/dev.conllu", 1659, 35_217),
        ("gum-open/dev.mrg", 438, 10_631),
        ("craft/dev.mrg", 2780, 67_652),
        ("wsj-sample/dev.mrg", 273, 6327),
        ("masc-ner/dev.conll", 708, 14_744),
        ("uner-english-ewt/dev.iob2", 2001, 25_149),
        ("wnut17/dev.conll", 1009, 15_733),
        ("wikigold/dev.conll", 195, 4116),
        ("btc/dev.conll", 2001, 29_480),
        ("sec-filings/train.conll", 1164, 41_010),
        ("conll2000/train.txt", 8936, 211_727),
        ("protein-qian-sejnowski/train.txt", 111, 18_105),
    ];
    for (name, sentences, tokens) in sizes {
        let Some(input) = input(name) else { return };
        let read: Vec<Sentence> = Reader::open(&input, &ReadOptions::default()).unwrap().map(Result::unwrap).collect();
        assert_eq!((read.len(), read.iter().map(Sentence::len).sum()), (sentences, tokens), "{name}");
    }
}

#[test]
fn every_file_of_brown_is_recognised() {
    let Some(index) = input("brown/cats.txt") else { return };
    let mut tokens = 0;
    for name in index.text().unwrap().lines().filter_map(|line| line.split(' ').next()) {
        let reader = Reader::open(&input(&format!("brown/{name}")).unwrap(), &ReadOptions::default()).unwrap();
        tokens += reader.map(|sentence| sentence.unwrap().len()).sum::<usize>();
    }
    assert_eq!(tokens, 1_161_192);
}

#[test]
fn treebanks_come_back_byte_for_byte() {
    for name in ["ud-english-ewt/dev.conllu", "gum-open/dev.conllu", "uner-english-ewt/dev.iob2"] {
        let Some(input) = input(name) else { return };
        let (reader, mut text) = (Reader::open(&input, &ReadOptions::default()).unwrap(), String::new());
        let writer = reader.writer();
        reader.for_each(|sentence| writer.write(&sentence.unwrap(), &mut text).unwrap());
        assert!(text.trim_end() == input.text().unwrap().trim_end(), "{name} changed");
    }
}
