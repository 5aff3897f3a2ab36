//! The dependency parser, and choosing sentences and parses with it.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sentval_corpus::{Problem, Sentence, Spread};
use sentval_parse::rerank::{Criterion, choose};
use sentval_parse::select::{Curves, Point, Selection, Simulation};
use sentval_parse::treebank::{Error, Method, Parser, Search, Training};
use sentval_store::{Store, Writer};

use crate::read;

fn training() -> Training {
    Training { method: Method::Dependency, ..Training::default() }
}

fn train(sentences: &[Sentence]) -> Parser {
    Parser::train(sentences, &training()).unwrap()
}

fn saved(parser: &Parser) -> Vec<u8> {
    let mut writer = Writer::in_memory();
    parser.save(&mut writer).unwrap();
    writer.finish().unwrap()
}

/// From words written `form/tag/head/relation`.
fn sentence(text: &str) -> Sentence {
    let cells = |column: usize| text.split(' ').map(move |word| word.split('/').nth(column).unwrap());
    Sentence::new(cells(0)).with("upos", cells(1)).with("head", cells(2)).with("deprel", cells(3))
}

fn with_heads(words: &[&str], heads: &[usize]) -> Sentence {
    Sentence::new(words.iter().copied()).with("head", heads.iter().map(usize::to_string))
}

/// A language in which `fish` is a noun and a verb, the noun after `with` decides what it depends on, and a clause after
/// the verb belongs to the subject, which makes arcs cross.
fn language(count: usize, seed: u64) -> Vec<Sentence> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut make = || {
        let mut any = |words: &[&'static str]| *words.choose(&mut random).unwrap();
        let (nouns, verbs) = (["owls", "mice", "cats", "fish", "herons", "voles"], ["hunt", "see", "fish", "follow"]);
        let clause = format!(
            "the/DET/2/det {}/NOUN/3/nsubj {}/VERB/0/root {}/NOUN/3/obj",
            any(&nouns),
            any(&verbs),
            any(&nouns)
        );
        sentence(&match any(&["", "tool", "part", "clause"]) {
            "tool" => format!("{clause} with/ADP/6/case {}/NOUN/3/obl", any(&["nets", "lamps"])),
            "part" => format!("{clause} with/ADP/6/case {}/NOUN/4/nmod:poss", any(&["tails", "spots"])),
            "clause" => format!("{clause} who/PRON/6/nsubj {}/VERB/2/acl", any(&verbs)),
            _ => clause,
        })
    };
    (0..count).map(|_| make()).collect()
}

const LETTERS: [&str; 6] = ["a", "b", "c", "d_e", ",", "ख"];

/// Trees of any shape over meaningless words.
fn noise(count: usize, random: &mut Pcg64Mcg) -> Vec<Sentence> {
    let mut make = || {
        let mut order: Vec<usize> = (1..=random.random_range(1..12)).collect();
        order.shuffle(random);
        let mut words = vec![String::new(); order.len()];
        for (rank, &word) in order.iter().enumerate() {
            let head = order[..rank].choose(random).unwrap_or(&0);
            let [form, tag] = [(); 2].map(|()| LETTERS.choose(random).unwrap());
            let relation = if rank == 0 { "root".into() } else { format!("r{}", random.random_range(0..40)) };
            words[word - 1] = format!("{form}/{tag}/{head}/{relation}");
        }
        sentence(&words.join(" "))
    };
    (0..count).map(|_| make()).collect()
}

#[test]
fn it_learns_tags_attachments_subtypes_and_crossing_arcs() {
    let parser = Parser::load(&Store::from_bytes(saved(&train(&language(150, 1)))).unwrap()).unwrap();
    for gold in language(60, 2) {
        assert_eq!(parser.parse(gold.words(), &Search::default()).best[0].sentence, gold);
    }
}

#[test]
fn any_words_get_a_tree_with_one_root() {
    let mut random = Pcg64Mcg::seed_from_u64(3);
    let parser = train(&noise(60, &mut random));
    for length in (1..40).chain([400, 401, 1300]) {
        let words: Vec<&str> = (0..length)
            .map(|_| *["", "_", "new"].iter().chain(&LETTERS).nth(random.random_range(0..9)).unwrap())
            .collect();
        let search = Search { count: length % 3 + 1, beam: [0.1, 1e-4][length % 2], ..Search::default() };
        let parses = parser.parse(&words, &search);
        assert!(!parses.best.is_empty() && parses.is_fallback == (length > 400) && parses.uncertainty >= 0.0);
        for parse in &parses.best {
            let heads = parse.sentence.tree_heads().unwrap();
            assert!(heads.iter().zip(parse.sentence.relations()).all(|(&head, name)| (head == 0) == (name == "root")));
            assert!(parse.tree().unwrap().tagged_words().len() == length && (-1e9..=0.0).contains(&parse.log10));
        }
    }
    assert!(parser.parse(&[""; 0], &Search::default()).best.is_empty());
}

/// Every tree over so many words in which no arc crosses another or passes over the root, by brute force.
fn projective_trees(words: usize) -> Vec<Vec<usize>> {
    let digits = |number: usize| (0..words as u32).map(|place| number / (words + 1).pow(place) % (words + 1)).collect();
    let is_projective_tree = |heads: &Vec<usize>| {
        let arcs = || (1..).zip(heads).map(|(word, &head): (usize, _)| (word.min(head), word.max(head)));
        let crosses = arcs().any(|one| arcs().any(|other| one.0 < other.0 && other.0 < one.1 && one.1 < other.1));
        !crosses && with_heads(&vec!["a"; words], heads).tree_heads().is_ok()
    };
    (0..(words + 1).pow(words as u32)).map(digits).filter(is_projective_tree).collect()
}

#[test]
fn a_wide_search_finds_every_tree_once_and_their_probabilities_sum_to_one() {
    let (words, mut expected) = (["a", "b", "c", "b"], projective_trees(4));
    let parser = train(&expected.iter().map(|heads| with_heads(&words, heads)).collect::<Vec<_>>());
    let parses = parser.parse(&words, &Search { count: 1000, ..Search::default() }).best;
    let mut found: Vec<_> = parses.iter().map(|parse| parse.sentence.heads().unwrap()).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    assert!(parses.is_sorted_by(|a, b| a.log10 >= b.log10 - 1e-5));
    assert!((parses.iter().map(|parse| 10f64.powf(parse.log10)).sum::<f64>() - 1.0).abs() < 1e-3);
    // Scoring a given tree divides by a narrower search's total, which moves all alike.
    let shifts = parses.iter().map(|parse| parser.log10_of(&parse.sentence).unwrap() - parse.log10);
    let shifts = Spread::of(&shifts.collect::<Vec<_>>());
    assert!(shifts.max - shifts.min < 1e-3 && shifts.min > -1e-3, "{shifts:?}");
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let sentences = noise(25, &mut Pcg64Mcg::seed_from_u64(4));
    let with = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| saved(&train(&sentences)))
    };
    assert!(with(1) == with(3));
}

#[test]
fn phrases_become_dependencies_by_the_head_rules() {
    let parser = train(&read(&"( (S (NP (DT the) (NNS owls)) (VP (VBP hunt) (NP (NNS mice)))) )\n".repeat(5)));
    let parse = &parser.parse(&["the", "owls", "hunt", "mice"], &Search::default()).best[0].sentence;
    assert_eq!((parse.heads().unwrap(), parse.relations()), (vec![2, 3, 0, 3], vec!["dep", "NP", "root", "NP"]));
    assert_eq!(parse.column("xpos").unwrap(), ["DT", "NNS", "VBP", "NNS"]);
}

#[test]
fn one_word_is_enough_to_train_on_but_a_cycle_is_refused() {
    let parse = &train(&[sentence("hoot/VERB/0/root")]).parse(&["a", "b"], &Search::default()).best[0];
    assert!(parse.sentence.tree_heads().is_ok());
    let sentences = [sentence("a/X/0/root"), sentence("a/X/0/root b/X/3/dep c/X/2/dep")];
    assert!(matches!(
        Parser::train(&sentences, &training()),
        Err(Error::Sentence { index: 1, problem: Problem::Cycle(_) })
    ));
    assert!(matches!(Parser::train(&[], &training()), Err(Error::NoTrees)));
}

#[test]
fn sections_that_do_not_fit_are_refused_or_harmless() {
    let models = [language(10, 5), vec![sentence("hoot/VERB/0/root")]];
    let [own, other] = models.map(|sentences| Store::from_bytes(saved(&train(&sentences))).unwrap());
    let mut refusals = 0;
    for (name, _) in own.sections() {
        for bytes in [&other.bytes(name).unwrap()[..], &own.bytes(name).unwrap()[..4], &[]] {
            let mut writer = Writer::in_memory();
            writer.add(name, bytes).unwrap();
            match Parser::load(&own.clone().overlaid(Store::from_bytes(writer.finish().unwrap()).unwrap())) {
                Ok(parser) => assert_eq!(parser.parse(&["the", "owls", "fish"], &Search::default()).best.len(), 1),
                Err(_) => refusals += 1,
            }
        }
    }
    assert!(refusals >= own.sections().count());
}

#[test]
fn selection_starts_with_the_unfamiliar_and_never_repeats_a_sentence() {
    let annotated = language(60, 6);
    let texts =
        ["the owls see voles with nets", "quickly , Ida has sung and danced", "", "Quickly , ida has sung and danced"];
    let mut pool: Vec<Sentence> = texts.iter().map(|text| Sentence::new(text.split_whitespace())).collect();
    pool.push(annotated[0].clone());
    let picks: Vec<_> = Selection::new(&train(&annotated), &pool, &annotated[..1]).collect();
    assert_eq!(picks.iter().map(|pick| pick.index).collect::<Vec<_>>(), [1, 0]);
    assert!(picks[0].uncertainty > 2.0 * picks[1].uncertainty);
}

#[test]
fn a_simulation_reveals_half_the_pool_from_a_common_start() {
    let (pool, simulation, mut calls) = (language(40, 7), Simulation { steps: 2, seeds: 2 }, 0.0);
    let count_calls = |_: &Parser| {
        calls += 1.0;
        Ok::<_, Error>(calls)
    };
    let Curves { active, random } = simulation.run(&pool, &training(), count_calls).unwrap();
    assert_eq!(calls, simulation.trainings() as f64);
    assert_eq!([&random[0], &active[0], &random[1], &active[1]].map(|point| point.score.mean), [2.5, 2.5, 3.5, 4.5]);
    let half = pool.iter().map(Sentence::len).sum::<usize>() as f64 / 2.0;
    assert!([&active[1], &random[1]].iter().all(|point| (half..half + 6.0).contains(&point.tokens)));
}

#[test]
fn active_learning_matches_random_choice_where_it_rises_above_it_for_good() {
    let curve = |scores: [f64; 4]| {
        (1..)
            .zip(scores)
            .map(|(step, score)| Point { tokens: f64::from(100 * step), score: Spread::of(&[score]) })
            .collect()
    };
    let tokens = |active| Curves { active: curve(active), random: curve([1.0, 2.0, 3.0, 5.0]) }.tokens_to_match();
    assert_eq!(tokens([1.0, 4.0, 8.0, 9.0]), Some(225.0));
    assert_eq!(tokens([1.0, 6.0, 4.0, 6.0]), Some(350.0));
    assert_eq!(tokens([1.0, 6.0, 6.0, 4.0]), None);
}

#[test]
fn reranking_finds_the_right_attachment_in_any_order() {
    let parser = train(&language(100, 8));
    let candidate = |noun: &str, arc: &str| {
        sentence(&format!("the/_/2/det owls/_/3/nsubj hunt/_/0/root mice/_/3/obj with/_/6/case {noun}/_/{arc}"))
    };
    for criterion in [Criterion::Agreement, Criterion::Probability] {
        for (noun, right) in [("nets", 1), ("tails", 2)] {
            let candidates = ["2/obl", "3/obl", "4/nmod", "3/obj"].map(|arc| candidate(noun, arc));
            let choice = choose(&parser, &candidates, criterion).unwrap().unwrap();
            assert!(choice.index == right && choice.agreement == 1.0 && choice.log10 > -0.3, "{choice:?}");
        }
        assert_eq!(choose(&parser, &[], criterion), Ok(None));
        assert!(matches!(
            choose(&parser, &[candidate("nets", "3/obl"), candidate("nets", "5/obl")], criterion),
            Err((1, _))
        ));
    }
}
