//! A damaged file of any format is refused or is queried without a panic.

use std::path::Path;

use rand::{Rng, SeedableRng};
use sentval_lm::{Batch, Layout, Model, Predictor, SentencePiece, Table};

fn damaged_copies(name: &str) -> impl Iterator<Item = Vec<u8>> + use<> {
    let sound = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/lm_data").join(name)).unwrap();
    let mut random = rand_pcg::Pcg64::seed_from_u64(3);
    (0..400).map(move |copy| {
        let (mut bytes, reach) = (sound.clone(), if copy % 4 == 0 { 160 } else { sound.len() });
        for _ in 0..1 + copy % 3 {
            bytes[random.random_range(0..reach)] = [0, 0xFF, b'9', random.random()][random.random_range(0..4)];
        }
        bytes.truncate(if copy % 10 == 9 { random.random_range(0..reach) } else { usize::MAX });
        bytes
    })
}

fn use_fully(model: &Model) {
    let (mut batch, mut state) = (Batch::default(), model.begin());
    let predictor = Predictor::new(model);
    batch.push_sentence("the cat sat on the old barn zebra a dog".split(' ').map(|word| model.vocabulary().id(word)));
    model.score_batch(&mut batch);
    for &word in batch.words(0) {
        assert!(model.advance(&mut state, word).order >= 1);
        assert!(predictor.as_ref().map_or(0, |predictor| predictor.after(&state).top(3).len()) <= 3);
    }
    if let Ok(table) = Table::from_model(model) {
        assert_eq!(table.into_model(Layout::Fast).unwrap().order(), model.order());
    }
}

#[test]
fn models() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for kind in ["arpa", "probing.bin", "rest.bin", "trie.bin", "trie-a22-q8.bin", "trie-nowords.bin"] {
        let mut refused = 0;
        for bytes in damaged_copies(&format!("tiny/toy.o4.{kind}")) {
            std::fs::write(&file, bytes).unwrap();
            match Model::open(&file) {
                Ok(model) => use_fully(&model),
                Err(error) => {
                    assert!(error.to_string().contains(file.path().to_str().unwrap()), "{error}");
                    refused += 1;
                }
            }
        }
        assert!((40..400).contains(&refused), "{kind}: {refused}");
    }
}

#[test]
fn sentencepiece_models() {
    for bytes in ["unigram", "bpe"].into_iter().flat_map(|kind| damaged_copies(&format!("pieces/{kind}.model"))) {
        if let Ok(model) = SentencePiece::from_bytes(bytes, "model") {
            model.split("The ﬁrst  cat… <sep> 猫", |piece| assert!(!piece.is_empty()));
        }
    }
}
