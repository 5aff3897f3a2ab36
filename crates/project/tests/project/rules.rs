//! What a project and a document's own comments and words do to the findings.

use std::cell::RefCell;

use sentval_check::{Dialect, Settings};
use sentval_project::{Config, Memo, Review, ignore_comment};
use sentval_text::{Format, Passage, Sentence};

use crate::{configured, finder, flagged, review};

const FINDINGS: &[(&str, &str, f32, &str)] = &[
    ("wrnog", "spelling", 0.999, "wrong"),
    ("zorbit", "spelling", 0.7, "orbit"),
    ("zorbits", "spelling", 0.7, "orbits"),
    ("are", "agreement", 0.99, "is"),
    ("cache", "article", 0.99, "the cache"),
    ("pip", "capital", 0.8, "Pip"),
    ("oddly", "wrong-word", 0.99, ""),
];

fn reviewed(config: &Config, format: Format, source: &str) -> Review {
    config.review(config.parse(source, format), finder(FINDINGS))
}

fn found(source: &str) -> Vec<String> {
    flagged(&reviewed(&Config::default(), Format::Markdown, source))
}

#[test]
fn comments_silence_a_line_a_region_or_a_file_in_each_format() {
    for format in [Format::Markdown, Format::Mdx, Format::Html, Format::Latex, Format::Rst] {
        let found = |lines: &[&str]| {
            let line = |line: &&str| {
                if line.starts_with("sentval") { format.comment(line).unwrap() } else { line.to_string() }
            };
            flagged(&reviewed(&Config::default(), format, &lines.iter().map(line).collect::<Vec<_>>().join("\n\n")))
                .join(" ")
        };
        let (both, one) = ("It are wrnog.", "It is zorbit.");
        assert_eq!(found(&["sentval: ignore", both, one]), "zorbit", "{format:?}");
        assert_eq!(found(&["sentval: ignore spelling -- a quotation", both, one]), "are zorbit");
        assert_eq!(found(&[one, "sentval: off", both, both, "sentval: on", both]), "zorbit are wrnog");
        assert_eq!(found(&["sentval off agreement, spelling", both, "sentval on spelling", both]), "wrnog");
        assert_eq!(found(&[both, "sentval: ignore-file agreement", one]), "wrnog zorbit");
        assert_eq!(found(&[both, "sentval: ignore-file"]), "");
        assert_eq!(ignore_comment(format, "capital"), format.comment("sentval: ignore capital"));
    }
    assert_eq!(found("It are\nwrnog, <!-- sentval: ignore -->\nand zorbit."), ["are", "zorbit"]);
    assert_eq!(found("<!-- sentval: ignore -->\n<!-- sentval: ignore -->\nIt is wrnog.\nIt are."), ["are"]);
    assert_eq!(found("`<!-- sentval: off -->`\n\nIt is wrnog."), ["wrnog"]);
}

#[test]
fn a_comment_that_is_not_understood_is_a_warning_and_hides_nothing() {
    let source =
        "<!-- sentval: ignroe -->\nA wrnog.\n\n<!-- sentval: off speling -->\n<!-- sentval finds these -->\nA wrnog.";
    let review = reviewed(&Config::default(), Format::Markdown, source);
    let messages: Vec<_> = review.warnings.iter().map(|warning| &warning.message).collect();
    assert_eq!(
        messages,
        ["unknown directive “ignroe”; the nearest is “ignore”", "unknown kind “speling”; the nearest is “spelling”"]
    );
    assert_eq!(flagged(&review).len(), 2);
}

#[test]
fn word_lists_and_kinds_turned_off_apply_to_every_check() {
    let found = |toml, words| {
        flagged(&reviewed(&configured(toml, words), Format::Plain, "The oddly-made zorbits are in cache."))
    };
    assert_eq!(found("", ""), ["oddly", "zorbits", "are", "cache"]);
    assert_eq!(found("", "zorbit\noddly-made\ncache"), ["are", "cache"]);
    assert_eq!(found("disable = ['agreement', 'article']", "oddly-shaped"), ["oddly", "zorbits"]);
}

#[test]
fn a_repeated_term_passes_but_a_repeated_misspelling_does_not() {
    assert_eq!(found("One zorbit is here."), ["zorbit"]);
    assert_eq!(found("One zorbit is here. Two zorbits were there."), [""; 0]);
    assert_eq!(found("One zorbit is here. Call `new_zorbit` for it."), [""; 0]);
    assert_eq!(found("pip is here. Run `pip list` or `pip show`."), [""; 0]);
    assert_eq!(found("pip is here. Pip is there. Run `pip list`."), ["pip"]);
    assert_eq!(flagged(&reviewed(&Config::default(), Format::Lines, "One zorbit.\nOne zorbit.")).len(), 2);
    let letters =
        ["letter", "reply", "parcel", "money", "call"].map(|thing| format!("We did not recieve your {thing}."));
    assert_eq!(flagged(&review(&Config::default(), Format::Plain, &letters.join(" "))), ["recieve"; 5]);
}

#[test]
fn what_code_stands_for_and_what_an_item_leaves_out_cause_no_findings() {
    assert_eq!(found("Both `x` are in `hot` cache. It is `un`wrnog.\n\n- are good"), [""; 0]);
    assert_eq!(found("{pip} is here."), [""; 0]);
    assert_eq!(found("It are `x`. The `x` wrnog is in cache.\n\n- it are good"), ["are", "wrnog", "cache", "are"]);
}

#[test]
fn the_habits_of_manuals_cause_no_findings() {
    let table = [
        ("Adds", "verb-form", 0.9, "Adding"),
        ("Add", "verb-form", 0.9, "Adding"),
        ("as", "preposition", 0.9, ""),
        ("is", "missing-word", 0.9, "it is"),
        ("chrono", "capital", 0.9, "Chrono"),
        ("Result", "capital", 0.9, "result"),
        ("nul", "spelling", 0.99, "null"),
        ("Jonatan", "spelling", 0.8, "Jonathan"),
        ("Instalation", "spelling", 0.99, "Installation"),
    ];
    let config = Config::default();
    let found = |source: &str| flagged(&config.review(config.parse(source, Format::Markdown), finder(&table))).len();
    for (passes, fails) in [
        ("Adds a user.", "Add a user takes long."),
        ("Write it as:", "Write it as."),
        ("- and is like it", "- what is like it"),
        ("It needs [chrono](x).\n\n- chrono", "It needs chrono."),
        ("A Result holds it. Unwrap the Result with `Result::unwrap`.", "A Result holds it."),
        ("A nul byte gives `Error::Nul`, so send no nul byte.", "A nul byte ends it, so send no nul byte."),
        ("- Jonatan Heyman", "- Instalation Guide"),
    ] {
        assert!(found(passes) == 0 && found(fails) > 0, "{passes}");
    }
    assert_eq!(flagged(&review(&config, Format::Plain, "There are no notes until this point :(")), [""; 0]);
}

#[test]
fn names_are_checked_against_each_other_only_if_asked() {
    let source = "We met Okafor, then Okafor's son, then Okafor and Okafro in Crynnat.";
    let found = |toml| flagged(&reviewed(&configured(toml, "Crynant"), Format::Plain, source));
    assert_eq!(found("check-names = true"), ["Okafro", "Crynnat"]);
    assert_eq!(found(""), [""; 0]);
    let (config, slips) = (configured("check-names = true", "Émile"), ["Emile", "Éimle", "Émlie", "Émiel", "Émille"]);
    assert_eq!(flagged(&reviewed(&config, Format::Plain, &format!("Ask {}.", slips.join(" or ")))), slips);
}

#[test]
fn paragraphs_in_another_language_are_skipped_and_counted() {
    let foreign = [
        "Das ist ein kurzer Absatz, der nicht auf Englisch geschrieben wurde. Wirklich wrnog.",
        "Nous avons reçu votre lettre et nous vous remercions.",
        "Este programa busca los errores en una frase.",
        "Il programma trova gli errori nella frase.",
        "Dit is een zin die niet in het Engels staat.",
        "Ten program znajduje błędy w każdym zdaniu.",
        "Эта программа находит ошибки в README.",
        "这个程序可以检查 Markdown 文件。",
        "यह घर बहुत बड़ा है।",
    ];
    let english = [
        "Zero-copy async JSON parser",
        "We flew from Los Angeles to Las Vegas via El Paso.",
        "The café had a certain je ne sais quoi.",
        "Thanks to José de la Peña and Jürgen von Müller",
        "The sign read स्वागत है in red paint.",
        "i wnat go hom becose verry tierd",
    ];
    let source = [&english[..], &english, &english, &foreign].concat().join("\n\n");
    let review = reviewed(&Config::default(), Format::Markdown, &source);
    assert_eq!(review.passage.sentences.iter().map(|one| &*one.text).collect::<Vec<_>>(), english.repeat(3));
    assert_eq!((review.foreign_paragraphs, flagged(&review).len()), (foreign.len(), 0));
    for toml in ["skip-other-languages = false", "model = 'german.model'"] {
        assert_eq!(flagged(&reviewed(&configured(toml, ""), Format::Markdown, &source)), ["wrnog"]);
    }
    assert_eq!(found(&format!("# Schnellstart wrnog\n\n{}", foreign[0])), [""; 0]);
}

#[test]
fn a_remembered_sentence_is_not_checked_again() {
    let (memo, asked) = (Memo::new(1 << 20), RefCell::new(Vec::new()));
    let check_under = |source: &str, dialect| {
        let sentences = Passage::new(source, Format::Markdown).sentences;
        let verdicts = memo.check(&sentences, &Settings { dialect, min_confidence: None }, |unseen: &[Sentence]| {
            asked.borrow_mut().extend(unseen.iter().map(|one| one.text.clone()));
            finder(FINDINGS)(unseen)
        });
        assert_eq!(verdicts, finder(FINDINGS)(&sentences));
        asked.take()
    };
    let check = |source: &str| check_under(source, Dialect::Any);
    assert_eq!(check("One. It are. One."), ["One.", "It are."]);
    assert_eq!(check("Two. It *are*.\n\n# One."), ["Two.", "One."]);
    assert_eq!(check_under("One.", Dialect::Gb), ["One."]);
    let rows: String = (0..20_000).map(|number| format!("Row {number}.\n\n")).collect();
    assert_eq!(check(&rows).len(), 20_000);
    assert!(check(&rows).len() > 10_000, "it holds no more than it has room for");
}
