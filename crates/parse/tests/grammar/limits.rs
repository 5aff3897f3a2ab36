//! Grammars and sentences that would otherwise hang, or exhaust the memory or the stack.

use sentval_parse::grammar::{Grammar, Labels};

use crate::{answers, count, grammar, sentence, try_count};

#[track_caller]
fn assert_says(error: impl ToString, parts: &[&str]) {
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn terms_that_grow_name_their_rule() {
    for growing in ["n(s(X)) --> n(X)", "n(f(X, X)) --> n(X)", "n(f(X, _)) --> n(X)"] {
        let grammar = grammar(&format!("s --> n(X), m(X).\nn(0) --> [a].\n{growing}.\nm(stop) --> []."));
        assert_says(try_count(&grammar, "a").unwrap_err(), &["<grammar>:3:1", growing, "1000 deep"]);
        assert_says(grammar.sentences(1).last().unwrap().unwrap_err(), &[growing]);
    }
}

#[test]
fn terms_that_multiply_name_their_rule() {
    let bits = ["B"; 40].iter().enumerate().map(|(index, name)| format!("{name}{index}")).collect::<Vec<_>>();
    let calls: Vec<String> = bits.iter().map(|bit| format!("bit({bit})")).collect();
    let rules = format!(
        "s --> n(X), m(X).\nn(f({})) --> {}, [a].\nbit(0) --> []. bit(1) --> []. m(stop) --> [].",
        bits.join(", "),
        calls.join(", ")
    );
    assert_says(try_count(&grammar(&rules), "a").unwrap_err(), &["<grammar>:2:1", "n(f(B0, B1", "steps"]);
}

#[test]
fn a_result_that_grows_is_only_endless() {
    assert_eq!(count(&grammar("s(f(X)) --> s(X). s(0) --> [a]."), "a"), "infinite");
}

#[test]
fn a_binding_that_doubles_is_cut_short() {
    let found = answers(&grammar("s(f(X, X)) --> s(X), [a]. s(x) --> []."), &"a ".repeat(200));
    assert!(found[0].ends_with('…') && found[0].len() < 101_000);
}

#[test]
fn deep_trees_are_counted_but_not_built() {
    let grammar = grammar("s(f(T)) --> [a], s(T). s(x) --> [].");
    let sentence = sentence(&grammar, &"a ".repeat(20_000));
    let parses = grammar.parse(&sentence).unwrap();
    let parse = parses.iter().next().unwrap().unwrap();
    assert_says(parse.tree(Labels::Bare).unwrap_err(), &["500 levels"]);
    assert_says(parse.bindings().unwrap_err(), &["1000 levels"]);
    assert_says(parse.derivation().unwrap_err(), &["5000 steps"]);
    assert_says(try_count(&grammar, &"a ".repeat(100_001)).unwrap_err(), &["100000 words"]);
}

#[test]
fn empty_rules_that_double_meet_limits() {
    let doubling: String = (0..60).map(|level| format!("e{level} --> e{0}, e{0}.\n", level + 1)).collect();
    let grammar = grammar(&format!("{doubling} e60 --> [] ; f. f --> []."));
    assert_says(try_count(&grammar, "").unwrap_err(), &["bits"]);
    let empty = sentence(&grammar, "");
    assert_says(grammar.parse(&empty).unwrap().iter().next().unwrap().err().unwrap(), &["rules in one parse"]);
    assert_says(grammar.random_sentences(0, 0).next().unwrap().unwrap_err(), &["random derivations"]);
}

#[test]
fn rules_past_the_limits_are_refused() {
    let doubled = |mark| format!(", F{mark}=({mark})[A->({0}), B->({0})]", mark - 1);
    let cases = [
        (format!("s --> t({}", "f(".repeat(100_000)), "nesting"),
        (format!("s --> {}", "(".repeat(100_000)), "nesting"),
        (format!("s([{}a]) --> [].", "a, ".repeat(100_000)), "nesting"),
        (format!("s({}a) --> [].", "a-".repeat(100_000)), "nesting"),
        (format!("S -> A{}", "[F=".repeat(100_000)), "nesting"),
        (format!("S[F=1] -> A{}", "/A".repeat(100_000)), "nesting"),
        (format!("s --> {}[].", "([a] ; [b]), ".repeat(40)), "alternatives"),
        (format!("S -> {}", "A ".repeat(1001)), "1000 words and categories"),
        (format!("s({}a) --> [].", "a, ".repeat(1000)), "1000 arguments"),
        (format!("s --> {}.", vec![format!("t({}_)", "_, ".repeat(99)); 201].join(", ")), "20000 variables"),
        (format!("s --> {}['{}'].", "([a] ; [b]), ".repeat(10), "long".repeat(100_000)), "names in a file"),
        (format!("S[F='{}'] -> {}", "long".repeat(100_000), "| ".repeat(1000)), "names in a file"),
        ((0..4000).map(|number| format!("S[F{number}=1] -> 'a'\n")).collect(), "values of features"),
        (format!("S[F0=(0)[A=1]{}] -> 'a'", String::from_iter((1..99).map(doubled))), "values of features"),
    ];
    for (text, what) in cases {
        assert_says(text.parse::<Grammar>().err().unwrap(), &["limit", what]);
    }
}

#[test]
fn warnings_on_one_long_line_quote_only_what_is_near() {
    let warnings = grammar(&"é --> [a]. ".repeat(20_000)).warnings();
    let last = &warnings[19_998].place;
    assert_eq!((last.column, &last.text[last.offset..]), (11 * 19_999 + 1, "é --> [a]. "));
    assert!(warnings.iter().all(|warning| warning.place.text.len() <= 401));
}

#[test]
fn fewer_steps_end_the_work_sooner() {
    let grammar = grammar("s(N) --> s(N), s(N). s(x) --> [a].");
    assert_eq!(count(&grammar, &"a ".repeat(11)), "16796");
    assert_says(try_count(&grammar.with_steps(500), &"a ".repeat(11)).unwrap_err(), &["500 steps"]);
}

#[test]
fn a_long_chain_of_symbols_needs_no_deep_stack() {
    let chain: String = (0..50_000).map(|link| format!("A{link} -> 'a' A{}\n", link + 1)).collect();
    let grammar = grammar(&format!("{chain}A50000 ->"));
    assert_eq!(grammar.automaton().unwrap().accepting().len(), 50_001);
    assert!(grammar.warnings().is_empty());
}
