//! What `lint` finds, and what it mends.

use sentval_corpus::{Fault, Finding, ReadOptions, TagSet, lint, mends};

const CLEAN: &str = "{ [dasa miniTa_meM]/k7.1 [harA-bharA bAga]/k1 naShTa_ho_gayA::v }\n";

fn findings(text: &str) -> Vec<Finding> {
    lint("file", text, &ReadOptions::default(), None).unwrap()
}

fn faults(text: &str) -> Vec<(usize, Fault)> {
    findings(text).iter().map(|finding| (finding.line, finding.fault)).collect()
}

fn mended(text: &str) -> String {
    let mut mended = text.to_owned();
    mends(&findings(text)).into_iter().rev().for_each(|(bytes, new)| mended.replace_range(bytes, &new));
    mended
}

/// CoNLL-U from words written `form/upos/head/relation`.
fn conllu(words: &str) -> String {
    let row = |(word, number): (&str, usize)| {
        let cells: Vec<&str> = word.split('/').collect();
        format!("{number}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n", cells[0], cells[1], cells[2], cells[3])
    };
    words.split(' ').zip(1..).map(row).collect::<String>() + "\n"
}

#[test]
fn each_fault_of_anncorra_is_found_and_the_mechanical_ones_are_mended() {
    let cases = [
        ("{ vaha/k1 AyA::v", Fault::Brackets, Some("{ vaha/k1 AyA::v }")),
        ("vaha/k1 AyA::v }", Fault::Brackets, Some("{ vaha/k1 AyA::v }")),
        ("{ vaha/k1 AyA::v } }", Fault::Brackets, Some("{ vaha/k1 AyA::v }")),
        ("{ [vaha laDakA/k1 AyA::v }", Fault::Brackets, None),
        ("{ vaha/k1/k2 AyA::v }", Fault::Syntax, None),
        ("{ vaha/k1 ghara/k2 }", Fault::Tree, None),
        ("{ a/6->j:i b/6->i:j AyA::v }", Fault::Tree, None),
        ("{ vaha/K7.1 AyA::v }", Fault::Tag, Some("{ vaha/k7.1 AyA::v }")),
        ("{ vaha/ras_k7 AyA::v }", Fault::Tag, Some("{ vaha/ras-k7 AyA::v }")),
        ("{ vaha/k9 AyA::v }", Fault::Tag, None),
        ("{ vaha AyA::v }", Fault::Tag, None),
        ("{ [rAma ne]/k1 kahA::v }", Fault::Group, Some("{ [rAma_ne]/k1 kahA::v }")),
        ("{ [rAma_ ne]/k1 kahA::v }", Fault::Group, Some("{ [rAma_ne]/k1 kahA::v }")),
        ("{ राम__ने/k1 कहा::v }", Fault::Group, Some("{ राम_ने/k1 कहा::v }")),
        ("{ rAma/k1 ne/k1 kahA::v }", Fault::Group, None),
        ("{ [dasa miniTa_meM]/k7.1 [harA-bharA bAga]/k2 naShTa_ho_gayA::v }", Fault::Consistency, None),
    ];
    assert_eq!(faults(CLEAN), []);
    for (faulty, fault, right) in cases {
        let text = format!("{CLEAN}{faulty}\n{CLEAN}");
        assert_eq!(faults(&text), [(2, fault)], "{faulty}");
        assert_eq!(mended(&text), format!("{CLEAN}{}\n{CLEAN}", right.unwrap_or(faulty)));
    }
}

#[test]
fn like_contexts_are_matched_whatever_the_spelling() {
    let text =
        "{ वह/k1 ज़रा::adv आया::v }\n{ वह/k1 \u{95B}रा/k2 आया::v }\n{ वह/k1 जरा::adv आया::v }\n{ मैं/k1 जरा/k2 आया::v }\n";
    let messages: Vec<String> = findings(text).into_iter().map(|finding| finding.message).collect();
    assert_eq!(messages, ["in `वह \u{95B}रा आया`, `\u{95B}रा` is k2 here but adv at line 1 and in 1 more"]);
}

#[test]
fn conllu_is_checked_to_its_end() {
    let sentences =
        ["a/NOUN/2/nsubj b/VERB/1/root", "c/NOUN/9/nsubj", "Noun/Noun/2/nsubj e/VERB/0/root", "f/X/0/root g/X/0/subj"];
    let text = sentences.map(conllu).concat();
    assert_eq!(
        faults(&text),
        [(1, Fault::Tree), (4, Fault::Syntax), (6, Fault::Tag), (9, Fault::Tree), (10, Fault::Tag)]
    );
    assert_eq!(mended(&text), text.replace("_\tNoun", "_\tNOUN"));
}

#[test]
fn brackets_are_checked_to_their_end() {
    let tree = |noun: &str, end: &str| format!("(S\n  (NP (DT a) ({noun} dog))\n  (VP (VBD ran)){end}\n");
    let text = [
        tree("NN", ""),
        tree("NN", ")))"),
        tree("NN", ""),
        tree("NN", ")"),
        tree("nn", ")"),
        tree("NN", ")").replace("NP", "PP"),
    ]
    .concat();
    let expected = [
        (1, Fault::Brackets),
        (6, Fault::Brackets),
        (7, Fault::Brackets),
        (13, Fault::Consistency),
        (14, Fault::Tag),
        (16, Fault::Consistency),
    ];
    assert_eq!(faults(&text), expected);
    assert_eq!(mended(&text), text.replace("ran)))))", "ran)))").replace("nn", "NN"));
}

#[test]
fn ssf_labels_are_mended_in_place() {
    let chunk = |tag, link| format!("1\t((\t{tag}\t<fs name='{tag}'{link}>\n1.1\t{tag}\tNN\t<fs>\n\t))\n");
    let text = format!("<Sentence id='1'>\n{}{}</Sentence>\n", chunk("NP", " drel='K2U:VGF'"), chunk("VGF", ""));
    assert_eq!((faults(&text), mended(&text)), (vec![(2, Fault::Tag)], text.replace("K2U", "k2u")));
}

#[test]
fn a_given_tag_set_replaces_the_known_one() {
    let found = lint("file", CLEAN, &ReadOptions::default(), Some(&TagSet::new("ours", "k1, k2, adj, v"))).unwrap();
    assert_eq!(found.iter().map(|finding| &finding.message).collect::<Vec<_>>(), ["`k7.1` is not among ours"]);
}

#[test]
fn a_tag_set_of_its_own_and_an_auxiliary_as_main_verb_are_no_faults() {
    assert_eq!(faults("The/at dog/nn ran/vbd in/in it/ppo ./.\n"), []);
    assert_eq!(faults(&format!("{}{{ ghara/k1 thA::v }}\n", "{ vaha/k1 gayA_thA::v }\n".repeat(12))), []);
}
