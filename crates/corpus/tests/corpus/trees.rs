//! Cleaning trees, and the chunks derived from them.

use sentval_corpus::{Format, ReadOptions, Reader, Sentence, Writer};
use sentval_text::Input;

fn read(brackets: &str) -> Sentence {
    let options = ReadOptions { chunks: true, ..ReadOptions::default() };
    Reader::open(&Input::memory("trees", brackets), &options).unwrap().next().unwrap().unwrap()
}

fn chunked(brackets: &str) -> String {
    let mut text = String::new();
    Writer::new(Format::Inline).write(&read(brackets), &mut text).unwrap();
    text.trim_end().replace("<NP>", "[").replace("</NP>", "]").replace("<VP>", "{").replace("</VP>", "}")
}

#[test]
fn cleaning_drops_traces_markup_and_function_tags() {
    let sentence = read("( (S (CODE <p>) (NP-SBJ=2 (NP (-NONE- *T*-1)))\n(VP (VB Go) (ADVP|PRT (-LRB- -LCB-)))))");
    assert_eq!(sentence.words(), ["Go", "{"]);
    assert_eq!(sentence.column("xpos").unwrap(), ["VB", "-LRB-"]);
    assert_eq!(sentence.tree.unwrap().cleaned().unwrap().to_string(), "( (S (VP (VB Go) (ADVP (-LRB- -LCB-)))))");
    assert_eq!(read("( (CODE <TURN>))").tree.unwrap().cleaned(), None);
}

#[test]
fn a_noun_chunk_runs_to_its_head() {
    let modified =
        "(NP (NP (DT a) (ADJP (RB very) (JJ old)) (NML (NN stone) (NN age)) (NN tool)) (PP (IN of) (NP (NN bone))))";
    assert_eq!(chunked(modified), "[a very old stone age tool] of [bone]");
    assert_eq!(chunked("(NP (NP (NNP Ann) (POS 's)) (JJ red) (NN car))"), "[Ann] ['s red car]");
    assert_eq!(chunked("(NP (NP (DT a) (NN cat)) (, ,) (CC and) (NP (NNS dogs)))"), "[a cat] , and [dogs]");
    assert_eq!(chunked("(NP (NN salt) (CC and) (NN pepper) (. .))"), "[salt and pepper] .");
}

#[test]
fn a_verb_chunk_joins_auxiliaries_and_the_adverbs_between() {
    let chain = "(S (NP (PRP She)) (VP (MD may) (RB not) (VP (VB want) (S (NP (-NONE- *))
        (VP (TO to) (VP (VB go) (ADVP (RB now))))))))";
    assert_eq!(chunked(chain), "[She] {may not want to go} now");
    let relative = "(S (NP (NP (NNS Dogs)) (SBAR (WHNP (WDT that)) (S (VP (VBP bark))))) (VP (VBP bite)))";
    assert_eq!(chunked(relative), "[Dogs] [that] {bark} {bite}");
    assert_eq!(chunked("(SQ (VBZ Does) (NP (PRP it)) (VP (VB run)))"), "{Does} [it] {run}");
}
