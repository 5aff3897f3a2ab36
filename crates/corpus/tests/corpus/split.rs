//! Dividing a corpus.

use sentval_corpus::{Sentence, Split};

fn documents_of_five() -> Vec<Sentence> {
    let mut sentences = vec![Sentence::new(["word"]); 100];
    sentences.iter_mut().step_by(5).for_each(|first| first.comments.push("# newdoc".into()));
    sentences
}

fn parts(seed: Option<u64>, by_document: bool) -> Vec<usize> {
    Split { shares: vec![8.0, 1.0, 1.0], seed, by_document }.parts(&documents_of_five())
}

#[test]
fn parts_have_their_shares_and_documents_stay_whole() {
    let parts = parts(Some(1), true);
    assert_eq!([0, 1, 2].map(|part| parts.iter().filter(|own| **own == part).count()), [80, 10, 10]);
    assert!(parts.chunks(5).all(|document| document.iter().all(|part| *part == document[0])));
}

#[test]
fn the_seed_alone_decides_the_division() {
    assert_eq!(parts(Some(1), false), parts(Some(1), false));
    assert_ne!(parts(Some(1), false), parts(Some(2), false));
    assert!(parts(None, false).is_sorted());
}
