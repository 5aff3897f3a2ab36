//! Spans, their schemes and their scores.

use proptest::prelude::*;
use sentval_corpus::{Evaluation, Matches, Scheme, renamed, spans};

fn labels(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

/// The counts of `conlleval`, by its own method: one pass that notices where chunks start and end.
fn conlleval(gold: &[String], predicted: &[String]) -> Matches {
    type Label<'a> = (&'a str, &'a str);
    let ends = |(before, old): Label, (tag, new): Label| {
        matches!((before, tag), ("E" | "S", _) | ("B" | "I", "B" | "S" | "O")) || before != "O" && old != new
    };
    let starts = |(before, old): Label, (tag, new): Label| {
        matches!((before, tag), (_, "B" | "S") | ("E" | "S" | "O", "E" | "I")) || tag != "O" && old != new
    };
    let (mut counts, mut is_right, mut last) = (Matches::default(), false, [("O", ""); 2]);
    for pair in gold.iter().zip(predicted).map(|(gold, guess)| [&gold[..], guess]).chain([["O", "O"]]) {
        let [right, guess] = pair.map(|label| label.split_once('-').unwrap_or((label, "")));
        let (right_ends, guess_ends) = (ends(last[0], right), ends(last[1], guess));
        counts.correct += usize::from(is_right && right_ends && guess_ends && last[0].1 == last[1].1);
        is_right &= !right_ends && !guess_ends && right.1 == guess.1;
        is_right |= starts(last[0], right) && starts(last[1], guess) && right.1 == guess.1;
        counts.gold += usize::from(starts(last[0], right));
        counts.predicted += usize::from(starts(last[1], guess));
        last = [right, guess];
    }
    counts
}

#[test]
fn each_scheme_spells_and_is_told_by_the_same_spans() {
    let spellings = [
        (Scheme::Iob1, "I-a I-a B-a O I-b-c I-a"),
        (Scheme::Iob2, "B-a I-a B-a O B-b-c B-a"),
        (Scheme::Bioes, "B-a E-a S-a O S-b-c S-a"),
    ];
    let iob2 = labels(spellings[1].1);
    for (scheme, text) in spellings {
        assert_eq!(scheme.labels(&spans(&iob2), 6), labels(text));
        assert_eq!(Scheme::detect([&labels(text)[..]]), Some(scheme));
    }
}

#[test]
fn other_labels_are_no_scheme() {
    for text in ["NN -LRB- O", "h e _", "O O", "A B", "S O", "b-x np-tl"] {
        assert_eq!(Scheme::detect([&labels(text)[..]]), None, "{text}");
    }
}

#[test]
fn renaming_keeps_prefixes() {
    let names = [("LOC", "PLACE"), ("MISC", "O"), ("NN", "NOUN")].map(|(old, new)| (old.into(), new.into()));
    let new: Vec<String> = labels("B-LOC I-MISC NN B-PER").iter().map(|label| renamed(label, &names)).collect();
    assert_eq!(new, labels("B-PLACE O NOUN B-PER"));
}

#[test]
fn a_span_with_one_wrong_end_is_wrong() {
    let mut evaluation = Evaluation::default();
    evaluation.add(&labels("B-PER I-PER O B-LOC"), &labels("B-PER O O B-LOC"));
    evaluation.add(&labels("O B-LOC"), &labels("O B-LOC"));
    evaluation.add(&labels("O O"), &labels("I-LOC O"));
    assert_eq!(evaluation.spans(), Matches { gold: 3, predicted: 4, correct: 2 });
    assert_eq!((evaluation.accuracy(), evaluation.spans().precision()), (75.0, 50.0));
    assert_eq!((evaluation.by_kind()["LOC"].f1(), evaluation.by_kind()["PER"].f1()), (80.0, 0.0));
    assert_eq!((evaluation.confusion()["I-PER"]["O"], evaluation.confusion()["O"]["O"]), (1, 3));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn counts_equal_conllevals_on_any_labels(
        pairs in prop::collection::vec(("O|[BIES]-[xy]", "O|[BIES]-[xy]"), 0..40),
    ) {
        let (gold, predicted): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let mut evaluation = Evaluation::default();
        evaluation.add(&gold, &predicted);
        prop_assert_eq!(evaluation.spans(), conlleval(&gold, &predicted));
    }

    #[test]
    fn spans_survive_every_scheme(labels in prop::collection::vec("O|[BIES]-[xy]", 0..20)) {
        for scheme in [Scheme::Iob1, Scheme::Iob2, Scheme::Bioes] {
            let written = scheme.labels(&spans(&labels), labels.len());
            prop_assert_eq!(spans(&written), spans(&labels));
        }
    }
}
