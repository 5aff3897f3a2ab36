//! The built-in model's signals, through the library.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sentval_check::score::{Explanation, Relation, Score, Scorer, Signal};
use sentval_check::{Checker, Settings};
use sentval_store::Store;
use sentval_text::Sentence;

fn store() -> Store {
    Store::from_static(sentval_english::ALL).unwrap()
}

fn score(text: &str) -> Score {
    static SCORER: LazyLock<Scorer> = LazyLock::new(|| Scorer::new(&store(), &Signal::ALL).unwrap());
    SCORER.explain(&[Sentence::new(text)], &Settings::default()).remove(0)
}

fn value(signal: Signal, text: &str) -> f32 {
    score(text).signals[&signal].value
}

fn explanation(text: &str) -> Explanation {
    score(text).explanation.unwrap()
}

#[test]
fn names_are_replaced_by_their_kinds() {
    for (text, chunked) in [
        ("Mary flew to Paris.", "PERSON flew to PLACE."),
        ("John’s sister works for Microsoft.", "PERSON’s sister works for ORGANIZATION."),
        ("We landed at Heathrow Airport.", "We landed at FACILITY."),
        ("Zorbla Quenthy said that she was born in Vrenshire.", "PERSON said that she was born in PLACE."),
    ] {
        assert_eq!(explanation(text).chunked.unwrap(), chunked);
    }
}

#[test]
fn an_unseen_name_sinks_the_plain_ngrams_only() {
    let drop = |signal| {
        value(signal, "John said that he lives in London.") - value(signal, "Vokka said that he lives in Tirbu.")
    };
    assert!(drop(Signal::Ngram) > 2.0, "{}", drop(Signal::Ngram));
    assert_eq!(drop(Signal::Chunked), 0.0);
}

#[test]
fn every_pair_is_found_with_its_lemmas() {
    for (text, expected) in [
        ("The children ate the apples.", "child>eat eat<apple"),
        ("The letters were written by her brothers.", "brother>write write<letter"),
        ("The price of apples has risen.", "price>rise"),
        ("She opened the door and took her coat.", "she>open open<door she>take take<coat"),
        ("The car, which is old, has been sold.", "car>be sell<car"),
        ("He says the river has flooded.", "he>say river>flood"),
        ("Does the teacher agree?", "teacher>agree"),
        ("What a day!", ""),
    ] {
        let pairs = explanation(text).pairs.unwrap().into_iter().map(|pair| match pair.relation {
            Relation::Subject => format!("{}>{}", pair.noun, pair.verb),
            Relation::Object => format!("{}<{}", pair.verb, pair.noun),
        });
        assert_eq!(pairs.collect::<Vec<_>>().join(" "), expected, "{text}");
    }
}

#[test]
fn plausible_pairs_score_higher() {
    for (better, worse) in [
        ("Mary eats.", "Paris eats."),
        ("Quenthy Vokka smiled.", "Belgium smiled."),
        ("The dog barked.", "The theory barked."),
        ("She drank the coffee.", "She drank the ladder."),
        ("The coffee was drunk by the guests.", "The guests were drunk by the coffee."),
    ] {
        assert!(value(Signal::Relation, better) > value(Signal::Relation, worse), "{better}");
    }
}

#[test]
fn the_parse_gap_sees_broken_syntax_and_points_at_it() {
    let (good, bad) =
        ("We walked home after the long meeting was over.", "We walked home after long the meeting was over.");
    assert!(value(Signal::Parse, good) > value(Signal::Parse, bad));
    let parse = explanation(bad).parse.unwrap();
    assert_eq!(value(Signal::Parse, bad), parse.actual - parse.expected);
    let weakest = parse.weakest.unwrap();
    assert!(bad[weakest.span].contains("long"), "{}", weakest.text);
    assert!(parse.neighbours.is_sorted_by_key(|neighbour| neighbour.distance));
    let length = parse.neighbours[0].text.as_deref().unwrap().split(' ').count();
    assert!((6..=12).contains(&length), "{:?}", parse.neighbours[0]);
}

#[test]
fn a_garbled_sentence_is_below_the_thresholds_and_a_plain_one_above() {
    let plain = score("The committee will meet again next week to discuss the plan.");
    let garbled = score("Week the discuss committee plan to will the again next meet.");
    for signal in [Signal::Ngram, Signal::Chunked, Signal::Category, Signal::Parse, Signal::Encoder] {
        let (plain, garbled) = (plain.signals[&signal], garbled.signals[&signal]);
        assert!(plain.value > plain.threshold && plain.percentile > 30.0, "{signal}: {plain:?}");
        assert!(garbled.value < garbled.threshold && garbled.percentile < 5.0, "{signal}: {garbled:?}");
    }
}

#[test]
fn the_verdict_is_the_checkers_and_a_signal_does_not_depend_on_the_others() {
    let (sentences, settings) = ([Sentence::new("She have two cats in Paris.")], Settings::default());
    let all = score(&sentences[0].text);
    assert_eq!(all.verdict, Checker::new(&store()).unwrap().check(&sentences, &settings)[0]);
    let fast = Checker::fast(&store()).unwrap().check(&sentences, &settings).remove(0);
    for signal in Signal::ALL {
        let alone = Scorer::new(&store(), &[signal]).unwrap().score(&sentences, &settings).remove(0);
        assert_eq!(Vec::from_iter(alone.signals), [(signal, all.signals[&signal])]);
        assert_eq!(&alone.verdict, if signal == Signal::Encoder { &all.verdict } else { &fast });
    }
}

#[test]
fn an_overlong_line_is_scored_as_running_text() {
    let sentence = "The children ate the apples. ";
    let long = score(&sentence.repeat(200)).signals[&Signal::Relation].value;
    assert!((long / value(Signal::Relation, sentence) - 200.0).abs() < 0.1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gets_finite_signals(text in "( ?(Ann's|n't|a/b|can|not|is|the|Zxq|`x`|é|[-.,()\"']|\\PC)){0,14}") {
        for (signal, measure) in score(&text).signals {
            prop_assert!(measure.value.is_finite() && measure.threshold.is_finite(), "{signal}");
            prop_assert!((0.0..=100.0).contains(&measure.percentile), "{signal}");
        }
    }
}
