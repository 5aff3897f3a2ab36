//! What holds for every corpus.

mod common;

use common::{cases, corpus, ids, options, train, trainer};
use proptest::prelude::*;
use sentval_lm::{Batch, Budget, END, Layout, Options, State};
use sentval_store::Writer;

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn probabilities_sum_to_one(text in corpus(60), other in corpus(6), options in options(7)) {
        let model = train(&text, &options, Layout::Fast);
        common::assert_sums_to_one(&model, &[&text[..text.len().min(6)], &other].concat());
    }

    #[test]
    fn batches_and_states_agree(text in corpus(200), other in corpus(60), options in options(24), compact: bool) {
        let model = train(&text, &options, if compact { Layout::COMPACT } else { Layout::Fast });
        let mut batch = Batch::default();
        for sentence in text.iter().chain(&other) {
            batch.push_sentence(ids(&model, sentence));
            batch.push(ids(&model, sentence));
        }
        model.score_batch(&mut batch);
        for sequence in 0..batch.len() {
            let mut state: State = if sequence % 2 == 0 { model.begin() } else { State::default() };
            let scores: Vec<_> = batch.words(sequence).iter().map(|&word| model.advance(&mut state, word)).collect();
            prop_assert_eq!(batch.scores(sequence), scores);
        }
    }

    #[test]
    fn a_capped_score_is_that_of_a_shorter_window(text in corpus(100), options in options(5)) {
        let model = train(&text, &options, Layout::COMPACT);
        let (words, mut batch) = (ids(&model, &text.concat()), Batch::default());
        batch.push(words.iter().copied());
        model.score_batch_by_order(&mut batch);
        for (at, row) in batch.log10_by_order(0).enumerate() {
            for (context, &log10) in row.iter().enumerate() {
                let mut state: State = State::default();
                let window = words[at.saturating_sub(context)..=at].iter();
                prop_assert_eq!(log10, window.fold(0.0, |_, &word| model.advance(&mut state, word).log10));
            }
        }
    }

    #[test]
    fn the_compact_layout_matches_the_same_ngrams_with_near_values(
        text in corpus(600), other in corpus(40), options in options(6),
    ) {
        let (fast, compact) = (train(&text, &options, Layout::Fast), train(&text, &options, Layout::COMPACT));
        for sentence in text.iter().chain(&other) {
            let mut states: [State; 2] = [fast.begin(), compact.begin()];
            for (one, other) in ids(&fast, sentence).into_iter().zip(ids(&compact, sentence)).chain([(END, END)]) {
                let (exact, near) = (fast.advance(&mut states[0], one), compact.advance(&mut states[1], other));
                prop_assert_eq!(exact.order, near.order);
                prop_assert!((exact.log10 - near.log10).abs() < 0.05, "{exact:?} {near:?}");
            }
        }
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn threads_and_memory_never_change_a_file(text in corpus(4000), options in options(9), compact: bool) {
        let file = |threads, memory| {
            let options = Options { budget: Budget { memory, ..Budget::default() }, ..options.clone() };
            let (mut writer, layout) = (Writer::in_memory(), if compact { Layout::COMPACT } else { Layout::Fast });
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let report = pool.install(|| trainer(&text, &options).write(layout, &mut writer, "words")).unwrap();
            (writer.finish().unwrap(), report.spilled_bytes > 0)
        };
        let (plain, has_spilled) = file(1, usize::MAX);
        prop_assert!(!has_spilled);
        prop_assert!(file(5, usize::MAX).0 == plain);
        prop_assert!(file(3, 1000) == (plain, true));
    }
}
