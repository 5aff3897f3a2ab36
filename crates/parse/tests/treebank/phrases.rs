//! The PCFG and the lexicalized parser, as their users see them.

use sentval_corpus::{Sentence, column};
use sentval_parse::treebank::{FALLBACK, HeadRules, MAX_WORDS, Method, Parser, PcfgOptions, Search, Training};
use sentval_store::{Store, Writer};
use sentval_tag::Decoding;

use crate::{read, train, with_grammars};

const METHODS: [Method; 2] = [Method::Pcfg, Method::Lexicalized];
/// What is `with` a verb's tool goes to the verb, and what is `of` a noun goes to the noun.
const TREES: &str = "( (S (NP-SBJ (PRP we)) (VP (VBD saw) (NP (NN owls)) (PP (IN with) (NP (NN lenses)))) (. .)))
( (S (NP-SBJ (PRP we)) (VP (VBD saw) (NP (NP (NN nests)) (PP (IN of) (NP (NN owls))))) (. .)))
( (S (NP-SBJ (DT the) (JJ old) (NN owls)) (VP (VBD slept) (S (-NONE- *))) (. .)))
";
const ARCS: &str = "1\tराम\t_\tPROPN\t_\t_\t4\tnsubj\t_\t_
2\tने\t_\tADP\t_\t_\t1\tcase\t_\t_
3\tफ\u{93C}सल\t_\tNOUN\t_\t_\t4\tobj\t_\t_
4\tकाटी\t_\tVERB\t_\t_\t0\troot\t_\t_

";

fn likeliest(parser: &Parser, text: &str) -> String {
    let search = Search { decoding: Decoding::Path, ..Search::default() };
    parser.parse(&Vec::from_iter(text.split(' ')), &search).best[0].tree().unwrap().to_string()
}

fn saved(parser: &Parser) -> Vec<u8> {
    let mut writer = Writer::in_memory();
    parser.save(&mut writer).unwrap();
    writer.finish().unwrap()
}

#[test]
fn the_preposition_decides_the_attachment() {
    for (method, grammars) in [(Method::Pcfg, 2), (Method::Lexicalized, 0)] {
        let parser = train(
            &TREES.replace("nests", "owls").replace("lenses", "owls").repeat(30),
            method,
            with_grammars(grammars),
        );
        let by_verb = "( (S (NP (PRP we)) (VP (VBD saw) (NP (NN owls)) (PP (IN with) (NP (NN owls)))) (. .)))";
        let by_noun = "( (S (NP (PRP we)) (VP (VBD saw) (NP (NP (NN owls)) (PP (IN of) (NP (NN owls))))) (. .)))";
        assert_eq!(
            [likeliest(&parser, "we saw owls with owls ."), likeliest(&parser, "we saw owls of owls .")],
            [by_verb, by_noun]
        );
    }
}

#[test]
fn parents_and_siblings_rule_out_what_was_never_seen() {
    let log10 = |options, tree| train(TREES, Method::Pcfg, options).log10_of(&read(tree)[0]).unwrap();
    let pronoun_as_object = "( (S (NP (PRP we)) (VP (VBD saw) (NP (PRP we))) (. .)))";
    assert!(log10(with_grammars(0), pronoun_as_object).is_finite());
    assert!(log10(PcfgOptions { parents: 1, ..with_grammars(0) }, pronoun_as_object).is_infinite());

    let flat = "(A (x a) (y b) (z c) (w d))";
    let log10 = |options| train(flat, Method::Pcfg, options).log10_of(&read("(A (x a) (y b) (w d))")[0]).unwrap();
    assert!(log10(with_grammars(0)).is_finite());
    assert!(log10(PcfgOptions { siblings: 1, ..with_grammars(0) }).is_infinite());
}

#[test]
fn unary_cycles_are_learned() {
    let trees = ["(A (B (A (A (x a)))))", "(B (A (B (x a) (x a))))"];
    let parser = train(&trees.join("\n"), Method::Pcfg, with_grammars(0));
    for (tree, words) in trees.iter().zip([&["a"][..], &["a", "a"]]) {
        let parses = parser.parse(words, &Search { count: 100, ..Search::default() });
        assert!(parses.best.iter().any(|parse| parse.tree().unwrap().to_string() == *tree), "{tree}");
    }
}

#[test]
fn dependencies_come_back_as_dependencies_whatever_the_nukta() {
    for method in METHODS {
        let parser = train(ARCS, method, with_grammars(1));
        let (gold, mut sentence) = (&read(ARCS)[0], Sentence::new(["राम", "ने", "\u{95E}सल", "काटी"]));
        parser.annotate(&mut sentence);
        for name in [column::UPOS, column::HEAD, column::DEPREL] {
            assert_eq!(sentence.column(name), gold.column(name));
        }
        assert!(parser.has_dependencies());
        let pieces = parser.parse(&[gold.words(); MAX_WORDS].concat(), &Search::default()).best.remove(0).sentence;
        assert_eq!(pieces.relations().iter().filter(|relation| **relation == "root").count(), 1);
        assert_eq!(parser.log10_of(&sentence).unwrap(), parser.log10_of(gold).unwrap());
    }
}

#[test]
fn every_sentence_gets_a_tree_over_its_words() {
    let long = ["we", "saw", "nests", "of", "owls", "."].repeat(MAX_WORDS / 3);
    let odd = ["(", "", "a b", "🦉", "\u{200D}", "``"];
    for parser in METHODS.map(|method| train(&TREES.repeat(11), method, with_grammars(1))) {
        for (words, is_fallback) in [(&long[..], true), (&["."], true), (&odd[..2], true), (&long[..6], false)] {
            let parses = parser.parse(words, &Search { count: 3, ..Search::default() });
            let (parse, marked) = (&parses.best[0], format!("( ({FALLBACK} "));
            assert_eq!(
                (parses.is_fallback, parse.tree().unwrap().to_string().starts_with(&marked)),
                (is_fallback, is_fallback)
            );
            assert_eq!(parse.tree().unwrap().tagged_words().len(), words.len());
            assert!(parse.log10.is_finite() && parse.sentence.tree_heads().is_ok());
            let analysis = parser.pcfg().unwrap().analyse(words);
            assert!(
                analysis.log10.is_finite()
                    && analysis.is_fallback == is_fallback
                    && analysis.words.len() == words.len()
            );
        }
        assert_eq!(parser.parse(&odd, &Search::default()).best[0].sentence.words(), odd);
        assert!(parser.parse(&[""; 0], &Search::default()).best.is_empty());
    }
}

#[test]
fn an_analysis_gives_the_probability_of_each_part() {
    let parser = train(TREES, Method::Pcfg, with_grammars(0));
    let analysis = parser.pcfg().unwrap().analyse(&["We", "saw", "herons", "."]);
    let words = Vec::from_iter(analysis.words.iter().map(|word| (word.tag, word.is_known)));
    assert_eq!(words, [("PRP", true), ("VBD", true), ("NN", false), (".", true)]);
    let phrase = |words| analysis.phrases.iter().find(|phrase| phrase.words == words).unwrap();
    assert_eq!([0..1, 1..3, 2..3, 0..4].map(|words| phrase(words).label), ["NP", "VP", "NP", "S"]);
    // Two of the eight noun phrases are a pronoun, and every tree is an S.
    assert!((phrase(0..1).log10 - analysis.words[0].log10 - 0.25f64.log10()).abs() < 1e-5);
    assert!((phrase(0..4).log10 - analysis.log10).abs() < 1e-5);
    assert!((parser.log10_of(&Sentence::from_tree(analysis.tree)).unwrap() - analysis.log10).abs() < 1e-5);
}

#[test]
fn an_ambiguous_sentence_is_more_uncertain() {
    let parser = train(&TREES.repeat(11), Method::Pcfg, with_grammars(0));
    let uncertainty = |text: &str| parser.parse(&Vec::from_iter(text.split(' ')), &Search::default()).uncertainty;
    assert!(3.0 * uncertainty("we slept .") < uncertainty("we saw owls with lenses ."));
}

#[test]
fn stems_make_other_forms_known() {
    for (stemming, is_known) in [(None, false), (Some("ENGLISH".parse().unwrap()), true)] {
        let parser = train(TREES, Method::Pcfg, PcfgOptions { stemming, ..with_grammars(0) });
        assert_eq!(parser.pcfg().unwrap().analyse(&["nesting"]).words[0].is_known, is_known);
    }
}

#[test]
fn hyphens_are_treated_as_in_the_treebank() {
    let splitting = "(S (A well) (H -) (A known) (A co-op))\n".repeat(3) + "(S (A x) (H -) (A y))";
    let tokens =
        |trees| train(trees, Method::Pcfg, with_grammars(0)).sentences("A co-op-run far-off 3-4 shop").remove(0);
    assert_eq!(tokens(&splitting).words().join(" "), "A co-op - run far - off 3 - 4 shop");
    assert_eq!(
        tokens("(S (A well-known) (H -) (A co-op) (A far-off))").words().join(" "),
        "A co-op-run far-off 3-4 shop"
    );
}

#[test]
fn head_rules_try_their_labels_in_turn() {
    let rules = HeadRules::parse("heads", "# Rules\npunctuation .\nA RIGHT x y|z\n* right *").unwrap();
    let heads = [("A", ["x", "y", "z"]), ("A", ["y", "z", "w"]), ("A", ["w", "w", "."]), ("B", [".", ".", "."])];
    assert_eq!(heads.map(|(phrase, children)| rules.head(phrase, &children)), [0, 1, 1, 0]);
    let fault = HeadRules::parse("heads", "A left x\nB up x").unwrap_err();
    assert_eq!(fault.to_string(), "heads:2: the direction must be `left` or `right`");
}

#[test]
fn a_model_is_the_same_on_any_number_of_threads_and_after_loading() {
    for method in METHODS {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| train(&TREES.repeat(9), method, with_grammars(3)))
        };
        let (trained, words) = (on(1), ["we", "saw", "herons", "of", "owls", "."]);
        assert!(saved(&trained) == saved(&on(3)));
        let loaded = Parser::load(&Store::from_bytes(saved(&trained)).unwrap()).unwrap();
        let [before, after] = [trained, loaded].map(|parser| format!("{:?}", parser.parse(&words, &Search::default())));
        assert_eq!(before, after);
    }
}

#[test]
fn sections_of_another_model_are_refused_or_harmless() {
    let store = |trees| Store::from_bytes(saved(&train(trees, Method::Lexicalized, with_grammars(1)))).unwrap();
    let (own, other, mut refused) = (store(ARCS), store(TREES), 0);
    for (name, _) in other.sections() {
        let mut writer = Writer::in_memory();
        writer.copy(&other, name).unwrap();
        match Parser::load(&own.clone().overlaid(Store::from_bytes(writer.finish().unwrap()).unwrap())) {
            Ok(parser) => assert_eq!(parser.parse(&["राम", "we"], &Search::default()).best.len(), 1),
            Err(_) => refused += 1,
        }
    }
    assert!(refused >= 10, "{refused}");
}

#[test]
fn training_needs_trees() {
    let fault = |sentences: &[Sentence]| Parser::train(sentences, &Training::default()).err().unwrap().to_string();
    assert_eq!(fault(&read("( (-NONE- *))")), "there is no tree to train on");
    assert!(fault(&[read(ARCS).remove(0), Sentence::new(["bare"])]).starts_with("sentence 2: "));
}
