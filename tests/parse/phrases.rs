//! Training, running and drawing with the PCFG and the lexicalized parser.

use crate::Folder;

const TREES: &str = "(ROOT (S (NP (PRP We)) (VP (VBD saw) (NP (NN owls)) (PP (IN with) (NP (NN lenses)))) (. .)))
(ROOT (S (NP (PRP We)) (VP (VBD saw) (NP (NP (NN nests)) (PP (IN of) (NP (NN owls))))) (. .)))
";
const TEXT: &str = "We saw owls with lenses. We saw nests of owls.";
const ARCS: &str = "# text = Owls hoot.
1\tOwls\towl\tNOUN\tNNS\t_\t2\tnsubj\t_\t_
2\thoot\thoot\tVERB\tVBP\t_\t0\troot\t_\tSpaceAfter=No
3\t.\t.\tPUNCT\t.\t_\t2\tpunct\t_\t_

";

fn trained(treebank: &str, method: &str) -> Folder {
    let folder = Folder::with(&[("treebank", &treebank.repeat(30))]);
    folder.run(&format!("parse train treebank --method {method} --output model"), "");
    folder
}

#[test]
fn raw_text_tokens_and_trees_are_parsed_alike() {
    for method in ["pcfg", "lexicalized"] {
        let folder = trained(TREES, method);
        assert_eq!(folder.run("parse run --model model", TEXT), TREES);
        assert_eq!(folder.run("parse run --model model --threads 1", TREES), TREES);
        let tokens = "\u{FEFF}We saw owls with lenses .\r\n\r\nWe saw nests of owls .\r\n";
        assert_eq!(folder.run("parse run --model model --tokenized", tokens), TREES);
    }
}

#[test]
fn conllu_comes_back_with_its_other_columns() {
    let unparsed =
        ARCS.replace("2\tnsubj", "_\t_").replace("0\troot", "_\t_").replace("2\tpunct", "_\t_").replace("NNS", "_");
    let folder = trained(ARCS, "lexicalized");
    assert_eq!(folder.run("parse run --model model", &unparsed), ARCS);
    let with_figures = folder.run("parse run --model model --probabilities", &unparsed);
    assert!(with_figures.contains("\n# log10 = -") && with_figures.contains("\n# sentence_log10 = -"));
    assert_eq!(folder.run("parse run --model model", &with_figures), ARCS);
}

#[test]
fn enhanced_dependencies_go_with_the_tree_that_they_describe() {
    let enhanced =
        ARCS.replace("nsubj\t_", "obj\t2:obj|2.1:obj").replace("3\t.", "2.1\thoot\t_\t_\t_\t_\t_\t_\t2:conj\t_\n3\t.");
    assert_eq!(trained(ARCS, "pcfg").run("parse run --model model", &enhanced), ARCS);
}

#[test]
fn a_tree_may_be_a_single_bracket() {
    let trees = format!("(UH Yes)\n(S owls hoot)\n{TREES}");
    let folder = trained(&trees, "pcfg");
    assert_eq!(folder.run("parse run --model model", "(UH Yes)\n(UH Yes)"), "(UH Yes)\n(UH Yes)\n");
    assert_eq!(folder.run("parse draw --first 1", &trees), "UH\n │\nYes\n");
    folder.write("gold", &trees);
    let figures = folder.json("parse eval gold - --format json", &trees.replace("UH", "RB"));
    assert_eq!([&figures["valid_sentences"], &figures["gold"], &figures["correct"]], [4, 14, 14]);
}

#[test]
fn a_parse_is_never_too_deep_to_be_read() {
    let chain = |last: &str| format!("{}(N a) {last}{}", "(S ".repeat(40), ")".repeat(40));
    let folder = Folder::with(&[("text", &"a ".repeat(100))]);
    folder.run("parse train --grammars 0 --output model", &chain(&chain("(N a)")));
    let parse = folder.run("parse run --model model --tokenized text", "");
    assert!(parse.matches("(S").count() > 490, "{parse}");
    assert_eq!(folder.run("corpus convert --to text", &parse).split_whitespace().count(), 100);
}

#[test]
fn the_n_best_come_in_order_and_add_up_to_the_sentence() {
    let folder = trained(TREES, "pcfg --grammars 0");
    let printed = folder.run("parse run --model model --n-best 9 --probabilities", "We saw owls with lenses.");
    let figures = |line: &str| Vec::from_iter(line.split('\t').take(2).map(|log10| 10f64.powf(log10.parse().unwrap())));
    let rows = Vec::from_iter(printed.trim_end().lines().map(figures));
    assert!(
        printed.ends_with(")\n\n") && rows.len() > 1 && rows.is_sorted_by(|one, next| one[0] > next[0]),
        "{printed}"
    );
    assert!((rows.iter().map(|row| row[0]).sum::<f64>() / rows[0][1] - 1.0).abs() < 1e-3, "{printed}");
    let record = folder.json("parse run --model model --format json", "We saw nests of owls.");
    assert_eq!((record["tokens"][2].as_str(), record["fallback"].as_bool()), (Some("nests"), Some(false)));
    assert_eq!(record["parses"][0]["heads"][0], 2);
}

#[test]
fn a_fall_back_is_marked_in_every_format() {
    let folder = trained(TREES, "pcfg");
    for (format, mark) in
        [("brackets", "(ROOT (FALLBACK "), ("conllu", "# fallback = yes"), ("json", "\"fallback\":true")]
    {
        let output = folder.output(&format!("parse run --model model --format {format}"), "owls");
        assert!(String::from_utf8_lossy(&output.stdout).contains(mark), "{format}");
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("no parse: 1"));
    }
}

#[test]
fn folds_report_the_spread() {
    let record = Folder::with(&[]).json("parse train --method pcfg --folds 3 --format json", &ARCS.repeat(36));
    assert_eq!((record["las"]["mean"].as_f64(), record["f1"]["folds"].as_array().unwrap().len()), (Some(100.0), 3));
}

#[test]
fn trees_and_text_are_drawn() {
    let folder = trained(TREES, "pcfg");
    assert_eq!(folder.run("parse draw --model model", TEXT), folder.run("parse draw", TREES));
    assert_eq!(folder.run("parse draw", ARCS), "  ┌> nsubj  NNS  Owls\n┌─┴─ root   VBP  hoot\n└>── punct  .    .\n");
    folder.run("parse draw treebank --first 1 --output tree.SVG", "");
    let svg = String::from_utf8(folder.read("tree.SVG")).unwrap();
    assert!(svg.starts_with("<svg") && svg.contains(">lenses<") && !svg.contains(">nests<"));
}

#[test]
fn bad_input_is_named() {
    let cycle = ARCS.replace("0\troot", "1\troot");
    let folder =
        Folder::with(&[("trees", TREES), ("arcs", ARCS), ("cycle", &(ARCS.to_owned() + &cycle)), ("heads", "S up VP")]);
    let cases = [
        ("parse train --output model", "(S (N a))\n(S (N b)", "<stdin>:2:"),
        ("parse train cycle --output model", "", "cycle:7:"),
        ("parse train trees arcs --output model", "", "arcs:2: this tree has dependencies, but the first has phrases"),
        ("parse train trees --output trees", "", "trees is training data"),
        ("parse train trees --heads heads --output model", "", "heads:1: the direction"),
        ("parse train trees --stem klingon --output model", "", "no stemmer for `klingon`"),
        ("parse train trees --folds 3", "", "3 folds"),
        ("parse run --model trees", "", "trees is not a sentval model"),
        ("parse run --beam 0", "", "use 1e-6 to 0.1"),
        ("parse draw trees --style arcs", "", "trees:1: this tree has no heads"),
        ("parse draw trees --output ./trees", "", "trees is an input"),
        ("parse eval trees -", "(S (N a))\n(S (N b) (V))", "<stdin>:2: the bracket `(V)` holds no word"),
        ("parse draw trees --output trees.png", "", "cannot draw as `.png`"),
    ];
    cases.into_iter().for_each(|(command, input, message)| folder.fail(command, input, message));
    assert!(!folder.0.path().join("model").exists());
}
