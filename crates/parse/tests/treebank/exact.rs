//! The mathematics, against brute force.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sentval_corpus::{Sentence, Tree};
use sentval_parse::treebank::{Method, Parser, PcfgOptions, Search};

use crate::{train, with_grammars};

const TAGS: [&str; 2] = ["x", "y"];
const WORDS: [&str; 3] = ["ant", "bee", "cow"];
const TOLERANCE: f64 = 1e-4;

fn unpruned(count: usize) -> Search {
    Search { count, beam: 0.0, ..Search::default() }
}

/// A tree with at most two children in a phrase, in which only tags and `A` stand alone, and `A` only under `B`.
fn random_tree(random: &mut Pcg64, depth: usize) -> Tree {
    let word = |random: &mut Pcg64| Tree::tagged_word(TAGS.choose(random).unwrap(), WORDS.choose(random).unwrap());
    let label = *["A", "B"].choose(random).unwrap();
    match random.random_range(0..if depth == 0 { 3 } else { 8 }) {
        0 => word(random),
        1 => Tree::node(label, vec![word(random)]),
        2 => Tree::node("B", vec![Tree::node("A", vec![word(random)])]),
        _ => Tree::node(label, vec![random_tree(random, depth - 1), random_tree(random, depth - 1)]),
    }
}

/// The relative frequency of each label's lists of children.
struct Rules(BTreeMap<String, BTreeMap<Vec<String>, f64>>);

impl Rules {
    fn of(trees: &[Tree]) -> Self {
        let (mut rules, mut unvisited) = (BTreeMap::<_, BTreeMap<_, f64>>::new(), Vec::from_iter(trees));
        while let Some(tree) = unvisited.pop() {
            let children = tree.children.iter().map(|child| child.label.clone()).collect();
            *rules.entry(tree.label.clone()).or_default().entry(children).or_default() += 1.0;
            unvisited.extend(tree.children.iter().filter(|child| !child.is_tag()));
        }
        for own in rules.values_mut() {
            let total: f64 = own.values().sum();
            own.values_mut().for_each(|count| *count /= total);
        }
        Self(rules)
    }

    /// Every tree of a label over some words, with the product of its rules above the tags.
    fn trees(&self, label: &str, words: &[&str]) -> Vec<(Tree, f64)> {
        let Some(rules) = self.0.get(label) else {
            return Vec::from_iter((words.len() == 1).then(|| (Tree::tagged_word(label, words[0]), 1.0)));
        };
        let mut trees = Vec::new();
        for (children, rule) in rules {
            if let [only] = &children[..] {
                let below = self.trees(only, words).into_iter();
                trees.extend(below.map(|(tree, probability)| (Tree::node(label, vec![tree]), rule * probability)));
                continue;
            }
            for split in 1..words.len() {
                let rights = self.trees(&children[1], &words[split..]);
                for (left, on_left) in self.trees(&children[0], &words[..split]) {
                    let join = |(right, on_right): &(Tree, f64)| {
                        (Tree::node(label, vec![left.clone(), right.clone()]), rule * on_left * on_right)
                    };
                    trees.extend(rights.iter().map(join));
                }
            }
        }
        trees
    }
}

fn probability(parser: &Parser, tree: &Tree) -> f64 {
    10f64.powf(parser.log10_of(&Sentence::from_tree(tree.clone())).unwrap())
}

/// Compares the chart with a list of every tree, whose probabilities `weigh` gives.
fn check_against_brute_force(method: Method, grammars: usize, weigh: impl Fn(&Parser, &Rules, &Tree, f64) -> f64) {
    for seed in 0..5 {
        let mut random = Pcg64::seed_from_u64(seed);
        let mut trees = Vec::from_iter((0..40).map(|_| random_tree(&mut random, 2)));
        trees.extend(TAGS.map(|tag| Tree::tagged_word(tag, WORDS[0])));
        let trees = Vec::from_iter(trees.into_iter().map(|tree| Tree::node("ROOT", vec![tree])));
        let text: String = trees.iter().map(|tree| format!("{tree}\n")).collect();
        let (parser, rules) = (train(&text, method, with_grammars(grammars)), Rules::of(&trees));
        for length in 1..=3 {
            let words = Vec::from_iter((0..length).map(|_| *WORDS.choose(&mut random).unwrap()));
            let weighed =
                |(tree, of_rules): (Tree, f64)| (tree.to_string(), weigh(&parser, &rules, &tree, of_rules).log10());
            let all: BTreeMap<String, f64> = rules.trees("ROOT", &words).into_iter().map(weighed).collect();
            let mut ranked = Vec::from_iter(all.values().copied());
            ranked.sort_by(|one, other| other.total_cmp(one));

            let parses = parser.parse(&words, &unpruned(30));
            let sum: f64 = ranked.iter().map(|log10| 10f64.powf(*log10)).sum();
            assert!((parses.log10.unwrap() - sum.log10()).abs() < TOLERANCE, "seed {seed}: {words:?}");
            assert_eq!(parses.best.len(), all.len().min(30));
            assert!(parses.best.is_sorted_by(|one, next| one.log10 >= next.log10));
            // With states, only the trees that an approximation ranks high get their exact probabilities.
            let is_exact = grammars == 0 || all.len() <= 60;
            for (parse, expected) in parses.best.iter().zip(ranked) {
                assert!(
                    !is_exact || (parse.log10 - expected).abs() < TOLERANCE,
                    "seed {seed}: {}",
                    parse.tree().unwrap()
                );
                assert!((parse.log10 - all[&parse.tree().unwrap().to_string()]).abs() < TOLERANCE);
            }
        }
    }
}

#[test]
fn a_plain_grammar_is_its_relative_frequencies() {
    check_against_brute_force(Method::Pcfg, 0, |parser, rules, tree, of_rules| {
        let of_word = |(word, tag): (String, &str)| {
            let alone = Tree::node("ROOT", vec![Tree::tagged_word(tag, &word)]);
            probability(parser, &alone) / rules.0["ROOT"][&vec![tag.to_string()]]
        };
        of_rules * tree.tagged_words().into_iter().map(of_word).product::<f64>()
    });
}

#[test]
fn the_chart_sums_and_ranks_the_trees_of_a_grammar_with_states() {
    check_against_brute_force(Method::Pcfg, 2, |parser, _, tree, _| probability(parser, tree));
}

#[test]
fn the_search_sums_and_ranks_the_trees_of_the_lexicalized_model() {
    check_against_brute_force(Method::Lexicalized, 0, |parser, _, tree, _| probability(parser, tree));
}

/// The probability of all sentences of a treebank whose trees have at most three words.
fn mass_of_all_sentences(method: Method, options: PcfgOptions) -> f64 {
    let common = "(S (D the) (N owl) (V hoots))\n(S (NP (D the) (N owls)) (V hoot))\n(S (D the) (VP (V hoot)))\n";
    let rare = "(S (D the) (N barnaaaaaowlet) (V hoots))\n(S (D the) (VP (V screeaaaaaching)))";
    let parser = train(&(common.repeat(200) + rare), method, options);
    // The last two are unknown, but are spelt like the two that were seen once.
    let words = [
        "the",
        "owl",
        "owls",
        "hoot",
        "hoots",
        "barnaaaaaowlet",
        "screeaaaaaching",
        "barnbbbbbowlet",
        "screebbbbbching",
    ];
    let (mut sentences, mut mass) = (vec![Vec::new()], 0.0);
    for _ in 0..3 {
        sentences = sentences.iter().flat_map(|start| words.map(|word| [&start[..], &[word]].concat())).collect();
        let parsed =
            sentences.iter().map(|words| parser.parse(words, &unpruned(1))).filter(|parses| !parses.is_fallback);
        mass += parsed.map(|parses| 10f64.powf(parses.log10.unwrap())).sum::<f64>();
    }
    mass
}

#[test]
fn a_pcfg_sums_to_one() {
    for options in [with_grammars(0), with_grammars(1), PcfgOptions { parents: 1, siblings: 1, ..with_grammars(1) }] {
        let mass = mass_of_all_sentences(Method::Pcfg, options);
        assert!((mass - 1.0).abs() < TOLERANCE, "{mass}");
    }
}

/// Smoothing leaves a little to trees of every shape; the module's own test adds up each choice exactly.
#[test]
fn the_lexicalized_model_gives_nearly_all_to_trees_like_those_it_saw() {
    let mass = mass_of_all_sentences(Method::Lexicalized, with_grammars(0));
    assert!((0.98..1.0 + TOLERANCE).contains(&mass), "{mass}");
}
