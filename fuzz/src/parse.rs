//! Grammars, and the parsers' models.

use std::sync::LazyLock;

use sentval_corpus::{Cut, Format, Writer};
use sentval_draw::{arcs, tree};
use sentval_parse::grammar::{Error, Grammar, Labels, ReadOptions, Sentence, Splitting, TrainOptions};
use sentval_parse::treebank::{HeadRules, Parser, Search};
use sentval_tag::Decoding;
use sentval_text::Input;

use crate::damage::Models;
use crate::{Target, contents};

pub const TARGETS: &[Target] = &[
    Target { name: "grammar", seeds: grammar_seeds, run: grammar },
    Target { name: "parser-model", seeds: || MODELS.seeds(), run: parser_model },
];

/// An input that starts with this byte is head rules. Any other is a grammar, then perhaps a sentence, a lexicon and
/// a start, with a zero byte before each.
const HEAD_RULES: u8 = 1;
const STEPS: usize = 40_000;
const WORDS: usize = 5;

static MODELS: LazyLock<Models> = LazyLock::new(|| Models::open("tests/stored/parse", &[".sentval"]));

fn grammar_seeds() -> Vec<Vec<u8>> {
    let written = [
        "s --> n(N), v(N).\0Time flies!\0flies n(pl), v(sg)\n'time': n(sg) - v(pl) # both",
        "S -> N[+PL] P [1.0]\0owls,\0owls N[+PL]\n, P\0S",
        "S -> A\0“a”\0a A\nb A",
        ":- table s//1. :- start(s(T)). /* lists */ s(X^f(X)) → ([a] | \"b c\"), {p([1, 'B'|T]), T = []}. p(X) :- p(X). p(_).",
        "%start S\nS -> A[+X, -Y, Z='a b', L=(1)[F=?v], R->(1), SEM=<\\x.f(x)>]/B[X=?v] \\\n \"it's\"\nA/?x -> | 'a'",
        "s(f(X)) --> s(X) [0.5] ; [W], t [0.5]. t --> [].\0a b\0\0s(Tree)",
        "\u{1}# Heads\npunctuation , .\nNP right NN|NNS NP *\n* left *",
    ];
    [contents("examples/grammars", &["cg", "cfg"]), written.map(Vec::from).into()].concat()
}

fn grammar(input: &[u8]) -> bool {
    if let [HEAD_RULES, text @ ..] = input {
        let rules = HeadRules::parse("heads", &String::from_utf8_lossy(text));
        return rules.map(|rules| assert!(rules.head("NP", &["DT", "NN", "."]) < 3)).is_ok();
    }
    let mut parts = input.splitn(4, |&byte| byte == 0);
    let (text, line) = (parts.next().unwrap_or_default(), String::from_utf8_lossy(parts.next().unwrap_or_default()));
    let lexicons = Vec::from_iter(parts.next().map(|bytes| Input::memory("lexicon", bytes)));
    let start = parts.next().map(|bytes| String::from_utf8_lossy(bytes).into());
    let Ok(grammar) = Grammar::read(&Input::memory("grammar", text), &ReadOptions { lexicons, start }) else {
        return false;
    };
    let grammar = grammar.with_steps(STEPS);
    grammar.warnings().iter().for_each(|warning| assert!(warning.place.text.is_char_boundary(warning.place.offset)));
    assert_reads_back(&grammar);
    let _ = grammar.transitions();

    let own = grammar.sentences(WORDS).map_while(Result::ok).take(2);
    let own = own.chain(grammar.random_sentences(0, WORDS).take(1).flatten());
    let mut sentences = Vec::from_iter(own.map(|words| grammar.sentence_of(words)));
    for sentence in &sentences {
        assert_ne!(grammar.accepts(sentence), Ok(false), "it rejects its own {:?}", grammar.words(sentence));
    }
    sentences.extend(Some(grammar.sentence(&line, Splitting::default())).filter(|given| given.len() <= 2 * WORDS));
    sentences.iter().for_each(|sentence| _ = show(&grammar, sentence));
    let _ = grammar.train(&sentences, TrainOptions { iterations: 1, ..TrainOptions::default() }, |_| {});
    true
}

fn assert_reads_back(grammar: &Grammar) {
    let text = grammar.to_string();
    match text.parse::<Grammar>() {
        Ok(copy) => assert_eq!(copy.rules().len(), grammar.rules().len(), "{text}"),
        Err(error) => assert!(error.to_string().contains("limit"), "{error}\n{text}"),
    }
}

fn show(grammar: &Grammar, sentence: &Sentence) -> Result<(), Error> {
    let parses = grammar.parse(sentence)?;
    assert_eq!(parses.is_empty(), parses.count()? == 0.into());
    assert_eq!(parses.is_empty(), grammar.explain(sentence)?.is_some());
    for parse in parses.iter().take(2) {
        let parse = parse?;
        tree::text(&parse.tree(Labels::Full)?, 200);
        parse.bindings()?;
        parse.derivation()?;
    }
    parses.log10_probability().map(drop)
}

fn parser_model(input: &[u8]) -> bool {
    let Ok(parser) = Parser::load(&MODELS.damaged(input)) else { return false };
    let texts = ["We watched a well-fed fox.", "सीता ने आम खाया", "of ("];
    let searches = [Search::default(), Search { count: 3, decoding: Decoding::Path, ..Search::default() }];
    let sentences = texts.iter().flat_map(|text| Cut::Sentences.apply(text));
    for (sentence, search) in sentences.zip(searches.iter().cycle().skip(input.len() % 2)) {
        let sentence = parser.retokenized(sentence);
        let parses = parser.parse(sentence.words(), search);
        let best = &parses.best[0];
        assert_eq!(best.sentence.len(), sentence.len());
        tree::text(&best.tree().expect("a parse is a tree"), 200);
        arcs::text(&best.sentence).expect("a parse is a tree");
        let _ = Writer::new(Format::Conllu).write(&best.sentence, &mut String::new());
        let _ = parser.log10_of(&best.sentence);
        if let Some(pcfg) = parser.pcfg() {
            let words = Vec::from_iter(sentence.words().iter().map(AsRef::<str>::as_ref));
            assert_eq!(pcfg.analyse(&words).words.len(), words.len());
        }
    }
    true
}
