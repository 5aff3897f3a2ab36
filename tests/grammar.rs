//! `sentval grammar`, run as a user runs it.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// The exit status, standard output and standard error.
fn run(arguments: &[&str], input: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sentval"));
    command.current_dir("examples/grammars").arg("grammar").args(arguments).env_remove("CLICOLOR_FORCE");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that fails early does not read its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

/// Splits at spaces, except within double quotes.
fn words(line: &str) -> Vec<&str> {
    let pieces = line.split('"').enumerate();
    pieces
        .flat_map(|(index, piece)| if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() })
        .collect()
}

fn output(arguments: &str, input: &str) -> (i32, String) {
    let (status, out, _) = run(&words(arguments), input);
    (status, out)
}

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    fn file(&self, name: &str, text: &str) -> String {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }
}

#[test]
fn the_manual_runs_every_example_grammar() {
    let manual = ["", "-rules", "-probabilities"]
        .map(|page| fs::read_to_string(format!("docs/grammar{page}.md")).unwrap())
        .concat();
    for file in fs::read_dir("examples/grammars").unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(manual.lines().any(|line| line.starts_with("$ ") && line.contains(&name)), "{name}");
    }
}

#[test]
fn figures_keep_one_line_for_each_line() {
    let input = "\u{FEFF}Ice melts.\r\n\r\nice melt\r\nglaciers melted";
    assert_eq!(output("parse probabilistic.dcg --count", input), (1, "1\n0\n0\n1\n".into()));
    assert_eq!(output("parse probabilistic.dcg --accepts", input), (1, "yes\nno\nno\nyes\n".into()));
    assert_eq!(output("parse probabilistic.dcg --probability", input), (1, "0.236842\n0\n0\n0.263158\n".into()));
    assert_eq!(output("parse probabilistic.dcg --count", "ice melts\n\n"), (0, "1\n0\n".into()));
    assert_eq!(output("parse probabilistic.dcg --count --exact", "Ice melts\n"), (1, "0\n".into()));
}

#[test]
fn a_tiny_probability_is_written_in_full() {
    let scratch = Scratch::new();
    let grammar = scratch.file("g", "S -> 'a' S [0.1] | 'b' [0.25] | 'c' [0.1] | 'd' [0.55]");
    let input = format!("{0}b\n{0}c\n", "a ".repeat(400));
    assert_eq!(run(&["parse", &grammar, "--probability"], &input).1, "2.5e-401\n1e-401\n");
}

#[test]
fn json_has_the_parses_or_the_rejection() {
    let (status, out) = output("parse agreement.dcg --format json --derivation", "this otter dives\nthis otter dive\n");
    let [good, bad] = &out.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()[..] else {
        panic!()
    };
    assert_eq!((status, &good["valid"], &good["count"], &bad["line"]), (1, &json!(true), &json!("1"), &json!(2)));
    let parse = &good["parses"][0];
    assert_eq!(parse["bindings"], json!({"N": "singular"}));
    assert_eq!(parse["tree"]["children"][0]["children"][0], json!({"label": "det(singular)", "children": ["this"]}));
    assert_eq!(parse["derivation"][1], "np(N) vp(N)");
    assert_eq!((&bad["rejection"]["position"], &bad["parses"]), (&json!(2), &json!([])));
    assert_eq!(bad["rejection"]["clashes"][0]["values"], json!(["singular", "plural"]));
}

#[test]
fn a_sentence_past_a_limit_does_not_stop_the_others() {
    let scratch = Scratch::new();
    let grammar = scratch.file("g", "s --> n(X), m(X) ; [b].\nn(0) --> [a].\nn(s(X)) --> n(X).\nm(stop) --> [].");
    let (status, out, err) = run(&["parse", &grammar, "--count"], "a\nb\n");
    assert_eq!((status, out.as_str()), (2, "error\n1\n"));
    assert!(err.contains("<stdin>:1") && err.contains(":3:1") && err.contains("`n(s(X)) --> n(X)`"), "{err}");
}

#[test]
fn a_list_of_infinitely_many_parses_ends_where_trees_get_too_deep() {
    let scratch = Scratch::new();
    let grammar = scratch.file("g", "s --> t ; [a]. t --> u. u --> v. v --> s.");
    for format in ["human", "json", "brackets"] {
        let (_, out, err) = run(&["parse", &grammar, "--trees", "all", "--format", format], "a");
        assert_eq!((out + &err).matches("500 levels").count(), 1, "{format}");
    }
}

#[test]
fn brackets_train_a_grammar_whatever_the_threads() {
    let scratch = Scratch::new();
    let (_, sentences) = output("generate attachment.pcfg --random 300 --seed 3 --max-length 9", "");
    assert_ne!(sentences, output("generate attachment.pcfg --random 300 --seed 4 --max-length 9", "").1);
    let fitted = ["1", "3"].map(|threads| output(&format!("train attachment.pcfg --threads {threads}"), &sentences));
    assert!(fitted[0] == fitted[1] && fitted[0].1.contains("S -> NP VP [1]"));

    let (_, trees) = output("parse attachment.pcfg --format brackets --trees 1", &sentences);
    let path = scratch.path("read-off.pcfg");
    assert_eq!(run(&["train", "-", "--output", &path], &trees).0, 0);
    assert!(fs::read_to_string(&path).unwrap().starts_with("%start S\nS -> NP VP [1]\n"));
    assert_eq!(run(&["parse", &path, "--accepts"], &sentences).1, "yes\n".repeat(300));
}

#[test]
fn pictures_are_svg() {
    let scratch = Scratch::new();
    let (path, text) = (scratch.path("picture.svg"), "we watched the heron with binoculars");
    assert_eq!(run(&["draw", "attachment.pcfg", text, "--output", &path], "").0, 0);
    let picture = fs::read_to_string(&path).unwrap();
    assert!(picture.starts_with("<svg") && picture.matches(">binoculars<").count() == 2);
    assert_eq!(output("parse attachment.pcfg --format svg", text), (0, picture.clone()));
    assert_eq!(run(&["draw", "attachment.pcfg", "we we", "--output", &path], "").0, 1);
    assert_eq!(fs::read_to_string(&path).unwrap(), picture);
    assert_eq!(output("draw regular.dcg --format svg", "").1.matches("<circle").count(), 7);
}

#[test]
fn mistakes_are_explained() {
    let wide = format!("(S (-NONE- *))\n(S {})", "(N a) ".repeat(1001));
    let cases = [
        ("train -", wide.as_str(), "<stdin>:2: past the limit of 1000 words and categories in a rule"),
        ("train -", "s --> [a].", "cannot both come from standard input"),
        ("check -", "s --> np vp.", "1 | s --> np vp. \n  |          ^^"),
        ("check missing.dcg", "", "missing.dcg: "),
        ("parse -", "s --> [a].", "cannot both come from standard input"),
        ("parse case.dcg --start verbs", "", "the start symbol `verbs` has no rule"),
        ("parse case.dcg --count --format json", "", "cannot be used with"),
        ("parse case.dcg --derivation --format svg", "", "--derivation is shown only"),
        ("draw hairpin.dcg", "", "recurs with words on both sides"),
        ("draw regular.dcg --output a.png", "", "cannot draw as `.png`"),
        ("train case.dcg", "zebras", "accepts none of the examples"),
        ("train case.dcg", "", "no sentences or trees"),
        ("train case.dcg", "(s (np he) (vp", "<stdin>:1: the bracket opened here is never closed"),
    ];
    for (arguments, input, message) in cases {
        let (status, _, err) = run(&words(arguments), input);
        assert!(status == 2 && err.contains(message), "{arguments}: {err}");
    }
    assert_eq!(output("check phrases.dcg", "").0, 1);
}

#[test]
fn no_input_is_written_over() {
    let scratch = Scratch::new();
    let texts = [("g.txt", "s --> w. % mine"), ("words.txt", "a w"), ("text.txt", "a")];
    let [grammar, words, text] = &texts.map(|(name, text)| scratch.file(name, text));
    let commands = [grammar, words].map(|output| vec!["draw", grammar, "-o", output]).into_iter();
    for command in commands.chain([grammar, words, text].map(|output| vec!["train", grammar, text, "-o", output])) {
        let (status, _, err) = run(&[&command[..], &["--lexicon", words]].concat(), "");
        assert!(status == 2 && err.contains("is an input"), "{command:?}: {err}");
    }
    texts.iter().for_each(|(name, text)| assert_eq!(fs::read_to_string(scratch.path(name)).unwrap(), *text));
}

#[test]
fn trees_of_a_single_bracket_train_a_grammar() {
    let scratch = Scratch::new();
    let (_, trees, _) = run(&["parse", &scratch.file("g", "s --> [a, b] ; [c]."), "--format", "brackets"], "a b\nc\n");
    assert_eq!(run(&["train", "-", "--output", &scratch.path("G.PCFG")], &trees).0, 0);
    assert_eq!(fs::read_to_string(scratch.path("G.PCFG")).unwrap(), "%start s\ns -> 'a' 'b' [0.5]\ns -> 'c' [0.5]\n");
    let sums = scratch.file("sums", "E -> '(' 'a' '+' 'a' ')' | 'a'");
    assert!(run(&["train", &sums], "( a + a )\n").1.contains("')' [1]"));
}
