//! Dependency trees as brackets, and the keys of words.

use std::borrow::Cow;

use proptest::prelude::*;
use sentval_corpus::{Format, Problem, Sentence, column, match_key};

use crate::{corpus, read, write};

/// A sentence from words written `form/tag/head/relation`.
pub fn sentence(words: &str) -> Sentence {
    let cells = |index| words.split(' ').map(move |word| word.split('/').nth(index).unwrap());
    Sentence::new(cells(0)).with(column::XPOS, cells(1)).with(column::HEAD, cells(2)).with(column::DEPREL, cells(3))
}

pub fn arcs(sentence: &Sentence) -> (&[sentval_corpus::Cell], Vec<usize>, Vec<&str>) {
    (sentence.words(), sentence.tree_heads().unwrap(), sentence.relations())
}

/// Any tree, crossing arcs included, with these relations and tags.
pub fn any_tree(relations: &'static [&str], tags: &'static [&str]) -> impl Strategy<Value = Sentence> {
    let word = (any::<prop::sample::Index>(), prop::sample::select(relations), prop::sample::select(tags));
    let places = |length| Just((0..length).collect::<Vec<usize>>()).prop_shuffle();
    let words = prop::collection::vec(word, 1..10).prop_flat_map(move |words| (places(words.len()), Just(words)));
    words.prop_map(|(places, words)| {
        let mut cells = vec![String::new(); words.len()];
        for (rank, (head, relation, tag)) in words.into_iter().enumerate() {
            let head = if rank == 0 { 0 } else { places[head.index(rank)] + 1 };
            cells[places[rank]] = format!("w{rank}/{tag}/{head}/{relation}");
        }
        sentence(&cells.join(" "))
    })
}

#[test]
fn phrases_are_labelled_with_relations() {
    let cases = [
        ("dasa/_/2/adj miniTa/n/3/k7.1 gayA/v/0/v", "(v (k7.1 (adj dasa) (>n< miniTa)) (>v< gayA))"),
        ("a/n/2/k1 b/v/0/v c/v/2/yo:v", "(yo (v (k1 (>n< a)) (>v< b)) (v (>v< c)))"),
        ("man/N/2/nsubj came/V/0/root tall/A/1/acl", "(root (nsubj (>N< man)) (>V< came) (acl=1 (>A< tall)))"),
        ("(/-LRB-/0/root", "(root (>-LRB-< -LRB-))"),
    ];
    for (words, brackets) in cases {
        let sentence = sentence(words);
        assert_eq!(write(std::slice::from_ref(&sentence), Format::Brackets).trim_end(), brackets);
        let back = &read(brackets)[0];
        assert_eq!(arcs(back), arcs(&sentence));
        assert_eq!(back.bracketed().unwrap().cleaned().unwrap().to_string(), brackets.replace("=1", ""));
    }
}

#[test]
fn a_tree_that_marks_too_many_heads_or_too_few_still_gives_dependencies() {
    let back = &read("(ROOT (root (x (a (>N< a)) (b=9 (>N< b))) (>V< c) (>V< d)))")[0];
    assert_eq!(arcs(back).1, [2, 4, 4, 0]);
    assert_eq!(arcs(back).2, ["a", "b", "dep", "root"]);
}

#[test]
fn what_is_no_tree_is_refused() {
    assert_eq!(sentence("a/X/0/r b/X/0/r").tree_heads(), Err(Problem::SeveralRoots(1, 2)));
    assert!(matches!(sentence("a/X/0/r b/X/3/r c/X/4/r d/X/3/r").tree_heads(), Err(Problem::Cycle(3 | 4))));
    assert_eq!(sentence("a/X/_/r").bracketed(), Err(Problem::NoTree));
    let chain: Vec<String> = (0..2000).map(|head| format!("a/X/{head}/r")).collect();
    assert_eq!(sentence(&chain.join(" ")).bracketed(), Err(Problem::TooDeep));
}

#[test]
fn treebanks_come_back_from_brackets() {
    for name in ["ud-hindi-pud/test.conllu", "ud-hindi-hdtb/dev.conllu"] {
        let Some(gold) = corpus(name) else { return };
        for (back, gold) in read(write(&gold, Format::Brackets)).iter().zip(&gold) {
            let ((_, heads, relations), (_, gold_heads, gold_relations)) = (arcs(back), arcs(gold));
            assert_eq!((heads, relations), (gold_heads, gold_relations));
        }
    }
}

proptest! {
    #[test]
    fn any_tree_comes_back_from_brackets(tree in any_tree(&["k1", "adj", "yo", "yo:v", "r6-k1"], &["n", "adj", "-LRB-"])) {
        let back = &read(write(std::slice::from_ref(&tree), Format::Brackets))[0];
        prop_assert_eq!(arcs(back), arcs(&tree));
        prop_assert_eq!(back.column(column::XPOS), tree.column(column::XPOS));
    }
}

#[test]
fn spellings_of_a_word_share_a_key() {
    for spelling in ["\u{95B}्यादा", "ज\u{93C}्यादा", "ज्\u{200D}यादा", "ज्\u{200C}यादा"]
    {
        assert_eq!(match_key(spelling), "ज्यादा");
    }
    assert_eq!(match_key("हूँ"), "हूं");
    assert_eq!(match_key("cafe\u{301}"), "café");
    assert!(matches!([match_key("Dog"), match_key("राम_ने")], [Cow::Borrowed("Dog"), Cow::Borrowed("राम_ने")]));
}
