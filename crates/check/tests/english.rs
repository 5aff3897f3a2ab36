//! The built-in model, through the library. Each catch stands beside right sentences that are like it.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sentval_check::eval::{Figure, Set};
use sentval_check::{Checker, Dialect, Marked, Settings, Verdict};
use sentval_store::Store;
use sentval_text::{Format, Input, Passage, Sentence};

fn store() -> Store {
    Store::from_static(sentval_english::ALL).unwrap()
}

fn checker() -> &'static Checker {
    static CHECKER: LazyLock<Checker> = LazyLock::new(|| Checker::new(&store()).unwrap());
    &CHECKER
}

fn verdict(text: &str, settings: Settings) -> Verdict {
    checker().check(&[Sentence::new(text)], &settings).remove(0)
}

/// The sentence after the first fix of each finding, and the findings' kinds.
fn fixed(text: &str, settings: Settings) -> (String, Vec<String>) {
    let (findings, mut text) = (verdict(text, settings).findings, text.to_owned());
    for finding in findings.iter().rev() {
        text.replace_range(finding.span.clone(), finding.fixes.first().map_or("?", String::as_str));
    }
    (text, findings.into_iter().map(|finding| finding.kind).collect())
}

#[test]
fn the_model_matches_its_checksums() {
    store().verify().unwrap();
}

#[test]
fn a_sentence_that_no_edit_mends_is_unlikely_at_its_weakest_span() {
    for text in
        ["Mirror tax climbs cabbage with idea loudly shoe.", "Garden seven whisper engine upon yellow decides fork."]
    {
        let Verdict { probability, findings } = verdict(text, Settings::default());
        let [finding] = &findings[..] else { panic!("{findings:?}") };
        assert!(finding.kind == "unlikely" && finding.fixes.is_empty() && probability < 0.1, "{finding:?}");
        assert!((2..=4).contains(&text[finding.span.clone()].split(' ').count()), "{finding:?}");
    }
    assert_eq!(verdict("Banana plants grow in warm and wet places.", Settings::default()).findings, []);
    assert_ne!(verdict("I swerve to smell de soup", Settings::default()).findings, []);
}

#[test]
fn each_kind_of_error_is_found_named_and_fixed() {
    let mut failures = Vec::new();
    for line in include_str!("sentences.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (kind, sentence) = line.split_once(": ").unwrap();
        let marked = Marked::parse(sentence);
        let right = marked.reversed().text;
        let found = [fixed(&marked.text, Settings::default()), fixed(&right, Settings::default())];
        if found != [(right.clone(), vec![kind.to_owned(); marked.edits.len()]), (right, Vec::new())] {
            failures.push(format!("{line} gave {found:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_dialect_picks_one_spelling() {
    let text = "We realize that the colour of the theater was analysed.";
    let fix = |dialect| fixed(text, Settings { dialect, ..Settings::default() }).0;
    assert_eq!(fix(Dialect::Any), text);
    let prized = "It is her most prized possession.";
    assert_eq!(fixed(prized, Settings { dialect: Dialect::Gb, ..Settings::default() }).0, prized);
    assert_eq!(fix(Dialect::Us), "We realize that the color of the theater was analyzed.");
    assert_eq!(fix(Dialect::Gb), "We realize that the colour of the theatre was analysed.");
}

#[test]
fn quotes_and_accents_in_either_form_give_the_same_verdict() {
    let summary = |text| {
        let Verdict { probability, findings } = verdict(text, Settings::default());
        (probability, findings.into_iter().map(|finding| (finding.kind, finding.confidence)).collect::<Vec<_>>())
    };
    let plain = summary("She said, \"The caf\u{E9} don't open untill ten.\"");
    assert!(!plain.1.is_empty());
    assert_eq!(summary("She said, “The cafe\u{301} don’t open untill ten.”"), plain);
}

#[test]
fn items_and_continuations_need_no_capital() {
    let count = |source: &str| {
        let verdicts = checker().check(&Passage::new(source, Format::Markdown).sentences, &Settings::default());
        verdicts.iter().map(|verdict| verdict.findings.len()).sum::<usize>()
    };
    assert_eq!(count("then we add the same line to the other file."), 1);
    assert_eq!(count("- then we add the same line to the other file."), 0);
    assert_eq!(count("```\ncode\n```\nthen we add the same line to the other file."), 0);
}

#[test]
fn a_wrong_sentence_is_less_probable_than_its_correction() {
    let probability = |text| verdict(text, Settings::default()).probability;
    assert!(probability("The children plays in a garden.") < 0.5);
    assert!(probability("The children play in a garden.") > 0.5);
}

#[test]
fn quality_on_the_development_sets_keeps_its_floor() {
    let Some(data) = std::env::var_os("SENTVAL_DATA") else { return };
    let fast = Checker::fast(&store()).unwrap();
    let floors = [
        (checker(), "fce-dev", 54.5, 36.0, 10.0),
        (checker(), "wi-dev", 50.0, 33.0, 7.0),
        (checker(), "cweb-dev", 19.8, 12.0, 5.0),
        (&fast, "fce-dev", 47.0, 32.9, 7.0),
        (&fast, "wi-dev", 35.1, 24.6, 7.0),
        (&fast, "cweb-dev", 11.0, 7.2, 7.0),
    ];
    for (checker, name, detection, correction, flagged) in floors {
        let set = Set::read(&Input::new(format!("{}/errors/{name}.jsonl", data.display()))).unwrap();
        let figures = set.score(&set.predict(checker, &Settings::default())).overall;
        let of = |name| match figures.iter().find(|figure| figure.0 == name) {
            Some((_, Figure::Ratio(value))) => *value,
            _ => panic!("no {name}"),
        };
        let holds =
            of("detection_f05") >= detection && of("correction_f05") >= correction && of("clean_flagged") <= flagged;
        assert!(holds, "{name}: {figures:?}");
    }
}

const PIECES: &[&str] = &[
    " ", " ", " ", " ", " ", " ", "the", "a", "an", "The", "I", "i", "go", "is", "cats", "teh", "it's", "its", "É",
    "ß", "İ", "😀", "\u{301}", "\u{AD}", "’", "'", ",", ".", "?", "-", "(", ")", "\"", "`x`", "8", "US", "to", "NOT",
    "'s",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 60, ..ProptestConfig::default() })]

    #[test]
    fn findings_are_well_formed_and_do_not_depend_on_other_sentences(
        texts in prop::collection::vec(prop::collection::vec(prop::sample::select(PIECES), 0..24), 1..20),
    ) {
        let sentences: Vec<_> = texts.iter().map(|pieces| Sentence::new(pieces.concat())).collect();
        let settings = Settings { min_confidence: Some(0.0), ..Settings::default() };
        for (sentence, together) in sentences.iter().zip(checker().check(&sentences, &settings)) {
            prop_assert_eq!(&verdict(&sentence.text, settings), &together);
            prop_assert!((0.0..=1.0).contains(&together.probability));
            prop_assert!(together.findings.is_sorted_by(|a, b| a.span.end <= b.span.start));
            for finding in &together.findings {
                let wrong = &sentence.text[finding.span.clone()];
                prop_assert!(!wrong.is_empty(), "{finding:?}");
                prop_assert!(finding.fixes.iter().all(|fix| fix != wrong), "{finding:?}");
                prop_assert!(finding.fixes.iter().all(|fix| fix.contains("`x`") == wrong.contains("`x`")), "{finding:?}");
            }
        }
    }
}
