//! `--method dependency`, `parse select` and `parse rerank`.

use serde_json::Value;

use crate::Folder;

/// CoNLL-U from words written `form/tag/head/relation`.
fn conllu(words: &str) -> String {
    let row = |(number, word): (usize, &str)| {
        let [form, tag, head, relation] = word.split('/').collect::<Vec<_>>()[..] else { panic!("{word}") };
        format!("{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n")
    };
    (1..).zip(words.split(' ')).map(row).collect::<String>() + "\n"
}

fn clause(subject: &str, object: &str) -> String {
    conllu(&format!("{subject}/NOUN/2/nsubj hunt/VERB/0/root {object}/NOUN/2/obj"))
}

fn trained() -> Folder {
    let nouns = ["owls", "mice", "cats", "voles"];
    let treebank: String = nouns.iter().flat_map(|subject| nouns.map(|object| clause(subject, object))).collect();
    let folder = Folder::with(&[("train.conllu", &treebank)]);
    folder.run("parse train train.conllu --method dependency --output model", "");
    folder
}

#[test]
fn text_comes_back_as_conllu() {
    let output = trained().run("parse run --model model --tokenized", "herons hunt fish\n");
    assert_eq!(output, format!("# text = herons hunt fish\n{}", clause("herons", "fish")));
}

#[test]
fn a_sentence_too_long_for_brackets_still_has_its_arcs() {
    let (folder, long) = (trained(), "owls hunt mice ".repeat(3400));
    let parse = &folder.json("parse run --model model --tokenized --format json", &long)["parses"][0];
    assert_eq!((parse["heads"].as_array().unwrap().len(), &parse["tree"]), (10_200, &Value::Null));
    folder.fail("parse run --model model --tokenized --format brackets", &long, ":1: the sentence has more than 10000");
    let chain = conllu(&Vec::from_iter((0..600).map(|head| format!("a/X/{head}/dep"))).join(" "));
    assert_eq!(folder.run("parse draw", &chain).lines().count(), 600);
    let flat = conllu(&format!("a/X/0/root{}", " a/X/1/dep".repeat(1000)));
    let trained = folder.output("parse train train.conllu - --method dependency --output other", &flat);
    assert!(String::from_utf8_lossy(&trained.stderr).contains("more than 1000 words: 1"));
}

#[test]
fn a_cycle_is_refused_with_its_line() {
    let treebank = clause("owls", "mice") + &conllu("a/X/0/root b/X/3/dep c/X/2/dep");
    Folder::with(&[]).fail(
        "parse train --method dependency --output model",
        &treebank,
        "<stdin>:5: the heads form a cycle",
    );
}

#[test]
fn select_picks_the_unfamiliar_within_a_budget() {
    let (folder, pool) = (trained(), "owls hunt mice\nwhy not sing , Ida ?\nwhy not sing , Ida ?\nowls hunt fish\n");
    let select = |options: &str| folder.run(&format!("parse select --model model --tokenized {options}"), pool);
    assert_eq!(select("--count 1"), "why not sing , Ida ?\n");
    assert_eq!(select("--tokens 6"), select("--count 1"));
    assert_eq!(select("--tokens 7").lines().count(), 2);
    assert_eq!(select("--annotated train.conllu"), "why not sing , Ida ?\nowls hunt fish\n");
    assert!(select("--format conllu").contains(&clause("owls", "fish")));
    let record: Value = serde_json::from_str(&select("--count 1 --format json")).unwrap();
    assert!(record["line"] == 2 && record["uncertainty"].as_f64() > Some(0.0), "{record}");
    folder.fail("parse select --method dependency", pool, "--simulate");
    folder.fail("parse select --model model --method dependency", pool, "cannot be used with");
}

#[test]
fn a_simulation_prints_and_draws_both_curves() {
    let folder = trained();
    folder.write("test.conllu", clause("herons", "fish"));
    let simulate = "parse select train.conllu --simulate test.conllu --method dependency --seeds 2";
    let curves = folder.json(&format!("{simulate} --steps 2 --format json --plot curves.svg"), "");
    assert!(curves["figure"] == "las" && curves["random"][1]["tokens"] == 24.0, "{curves}");
    assert_eq!(curves["active"][1]["score"]["mean"], 100.0);
    assert_eq!(String::from_utf8(folder.read("curves.svg")).unwrap().matches("<circle").count(), 4);
    assert!(folder.run(&format!("{simulate} --steps 2"), "").contains("100.00 ± 0.00"));
    folder.fail(&format!("{simulate} --steps 9"), "", "the pool has 16 trees, but 9 steps need 18");
    folder.fail(&format!("{simulate} --plot test.conllu"), "", "test.conllu is an input");
}

#[test]
fn rerank_chooses_among_dependency_trees() {
    let (folder, right) = (trained(), clause("owls", "mice") + &clause("cats", "voles"));
    let candidates = conllu("owls/NOUN/0/root hunt/VERB/1/acl mice/NOUN/2/obj") + &right;
    assert_eq!(folder.run("parse rerank --model model", &candidates), right);
    folder.write("gold", &right);
    let scores = folder.json("parse rerank --model model --gold gold --format json", &candidates);
    assert!((scores["first"].as_f64().unwrap() - 400.0 / 6.0).abs() < 0.01 && scores["chosen"] == 100.0, "{scores}");
    folder.fail(
        "parse rerank --model model --gold train.conllu",
        &candidates,
        "has 16 sentences, but there are candidates for 2",
    );
    folder.fail("parse rerank --model model", "", "<stdin>:1: the file has no sentences");
    folder.fail("parse rerank --model model", "(S (N owls))\n", "<stdin>:1: this candidate has phrases");
}

#[test]
fn rerank_chooses_among_the_parses_of_a_grammar() {
    let grammar = "S -> NP VP\nNP -> NP PP | NNS\nVP -> VBP NP | VBP NP PP\nPP -> IN NP
NNS -> 'owls' | 'mice' | 'fields'\nVBP -> 'hunt'\nIN -> 'in' | 'of'\n";
    let tree = |object: &str| format!("(S (NP (NNS owls)) (VP (VBP hunt) {object}))\n");
    let high = tree("(NP (NNS mice)) (PP (IN in) (NP (NNS fields)))");
    let low = tree("(NP (NP (NNS mice)) (PP (IN of) (NP (NNS fields))))");
    let folder = Folder::with(&[("rules.cfg", grammar), ("trees", &format!("{high}{low}").repeat(10))]);
    folder.run("parse train trees --method lexicalized --output model", "");
    let sentences = "owls hunt mice in fields\nhunt owls\nowls hunt mice of fields\n";
    let candidates =
        String::from_utf8(folder.output("grammar parse rules.cfg --format brackets", sentences).stdout).unwrap();
    assert_eq!(candidates.matches("(S ").count(), 4);
    for by in ["agreement", "probability"] {
        assert_eq!(folder.run(&format!("parse rerank --model model --by {by}"), &candidates), format!("{high}\n{low}"));
    }
    let records = folder.run("parse rerank --model model --format json", &candidates);
    assert_eq!(records.lines().nth(1), Some(r#"{"candidates":0}"#));
    folder.fail("parse rerank --model model", &format!("{high}{low}\n"), "<stdin>:2: this tree has other words");
}
