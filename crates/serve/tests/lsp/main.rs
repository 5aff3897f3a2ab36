//! The language server, through its protocol.

mod editor;

use std::fs;
use std::io::Write;

use lsp_server::ErrorCode;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sentval_serve::lsp::Error;
use serde_json::{Value, json};

use editor::Editor;

const NONE: [&str; 0] = [];

fn misspelt_paragraphs(count: usize) -> String {
    (2..count + 2).map(|number| format!("We did not recieve the {number} letters.\n\n")).collect()
}

#[test]
fn a_finding_is_shown_and_fixed_in_place() {
    for encoding in ["utf-8", "utf-16"] {
        let mut editor = Editor::start(encoding);
        editor.open("a.md", "# Café\r\n\r\n☀️ 🙂 She *have* two cats. Run `teh teh` now.\r\n");
        assert_eq!(editor.next_underlines(), ["have"]);
        let diagnostic = &editor.diagnostics[0];
        assert_eq!([&diagnostic["code"], &diagnostic["source"]], ["agreement", "sentval"]);
        assert_eq!(diagnostic["range"]["start"]["character"], if encoding == "utf-8" { 17 } else { 11 });
        assert!(editor.actions("cats").is_empty());
        assert_eq!(editor.act("have", "Change “have” to “has”").next_underlines(), NONE);
        assert_eq!(editor.text, "# Café\r\n\r\n☀️ 🙂 She *has* two cats. Run `teh teh` now.\r\n");
    }
}

#[test]
fn the_language_names_the_format_of_a_document_with_no_file() {
    let mut editor = Editor::start("utf-16");
    editor.open_uri("untitled:Untitled-1".into(), "latex", "We did not \\emph{recieve} it. % It is wrnog.\n");
    assert_eq!(editor.next_underlines(), ["recieve"]);
}

#[test]
fn an_edit_keeps_the_verdicts_on_all_other_sentences() {
    let mut editor = Editor::start("utf-16");
    editor.open("a.txt", &misspelt_paragraphs(40));
    assert!(editor.next_underlines().len() < 40, "the document must take more than one slice");
    let misspellings = |underlines: &[String]| underlines.iter().filter(|word| *word == "recieve").count();
    while misspellings(&editor.next_underlines()) < 40 {}
    let underlines = editor.replace(0..0, "She have two cats.\n\n").next_underlines();
    assert_eq!((&*underlines[0], misspellings(&underlines)), ("have", 40));
}

#[test]
fn an_edit_goes_before_the_rest_of_a_first_check() {
    let (mut editor, text) = (Editor::start("utf-16"), misspelt_paragraphs(4000));
    let underlines =
        editor.open("a.txt", &text).replace(text.len()..text.len(), "She have two cats.").next_underlines();
    assert!(underlines.len() < 4000 && underlines.last().unwrap() == "have");
}

#[test]
fn fixing_all_leaves_quotations_alone() {
    let (mut editor, quotation) = (Editor::start("utf-16"), "She wrote “we will definately come” on the form.");
    editor.open("a.md", &format!("We will definately come.\n\n{quotation}")).next_underlines();
    let params = json!({"textDocument": {"uri": editor.uri}, "context": {"only": ["source.fixAll"]}});
    let actions = editor.ask("textDocument/codeAction", params).unwrap();
    assert_eq!(actions.as_array().unwrap().len(), 1);
    assert_eq!(actions[0]["title"], "Make all safe fixes (1)");
    editor.act("definately", "all safe fixes");
    assert_eq!(editor.text, format!("We will definitely come.\n\n{quotation}"));
}

#[test]
fn words_are_added_to_either_dictionary() {
    let mut editor = Editor::start("utf-16");
    editor.save("my book/sentval.toml", "");
    editor.open("my book/part/a.md", "We did not recieve it. It is beutiful.");
    assert_eq!(editor.next_underlines(), ["recieve", "beutiful"]);
    assert_eq!(editor.act("recieve", "the project's dictionary").next_underlines(), ["beutiful"]);
    assert_eq!(editor.act("beutiful", "your dictionary").next_underlines(), NONE);
    let lists =
        ["my book/sentval-words.txt", "home/words.txt"].map(|name| fs::read_to_string(editor.path(name)).unwrap());
    assert_eq!(lists, ["recieve\n", "beutiful\n"]);
}

#[test]
fn an_ignored_finding_stays_hidden_as_its_sentence_moves() {
    let mut editor = Editor::start("utf-16");
    editor.open("a.txt", "She have two cats.\n\nHe have a dog.").next_underlines();
    assert_eq!(editor.act("have", "for now").next_underlines(), ["have"]);
    assert_eq!(editor.replace(0..0, "Hello.\n\n").next_underlines(), ["have"]);
    assert_eq!(editor.diagnostics[0]["range"]["start"]["line"], 4);
}

#[test]
fn an_ignore_comment_goes_where_it_harms_no_markup() {
    let mut editor = Editor::start("utf-16");
    for (name, marked) in [
        ("a.md", "We did not recieve it.« <!-- sentval: ignore spelling -->»\n"),
        ("b.md", "We did not recieve«<!-- sentval: ignore spelling -->» the `long\nname` today.\n"),
        ("c.md", "| Note |\n|---|\n| We did not recieve it.« <!-- sentval: ignore spelling -->» |\n"),
        ("a.html", "<p>We did not recieve it.</p>« <!-- sentval: ignore spelling -->»\n"),
        ("a.tex", "We waited, but we\r\n«% sentval: ignore spelling\r\n»did not recieve it.\r\n"),
        ("a.rst", "Hello.\n\n«.. sentval: ignore spelling\n\n»We waited, but we\ndid not recieve it.\n"),
    ] {
        let parts: Vec<&str> = marked.split(['«', '»']).collect();
        assert_eq!(editor.open(name, &[parts[0], parts[2]].concat()).next_underlines(), ["recieve"], "{name}");
        assert_eq!(editor.act("recieve", "with a comment").next_underlines(), NONE, "{name}");
        assert_eq!(editor.text, parts.concat());
    }
}

#[test]
fn the_configuration_is_read_again_and_its_faults_are_shown() {
    let mut editor = Editor::start("utf-16");
    assert_eq!(editor.open("a.md", "Hello.\n\nShe have a colour photograph.").next_underlines(), ["have"]);
    for (config, underlines, message) in [
        ("dialect = 'us'", &["have", "colour"][..], "“has”"),
        ("dialct = 'us'", &["Hello."], "sentval.toml:1: unknown key “dialct”"),
        ("model = 'lost.sentval'", &["Hello."], "lost.sentval"),
        ("exclude = ['*.md']", &[], ""),
        ("dialect = 'us'\ndisable = ['agreement']", &["colour"], "“color”"),
    ] {
        editor.save("sentval.toml", config);
        editor.tell("textDocument/didSave", json!({"textDocument": {"uri": editor.uri}}));
        assert_eq!(editor.next_underlines(), underlines, "{config}");
        assert!(editor.diagnostics.iter().take(1).all(|first| first["message"].as_str().unwrap().contains(message)));
    }
}

#[test]
fn what_cannot_be_checked_is_said() {
    let mut editor = Editor::start("utf-8");
    for (name, text, message) in [
        ("a.md", "Hello. <!-- sentval: ignor -->", "the nearest is “ignore”"),
        ("a.tex", "Hello \\emph{there.", "closed"),
        ("a.txt", &format!("Hello.\n{}", "\n".repeat(4 << 20)), "larger than 4 MiB"),
    ] {
        editor.open(name, text).actions("Hello");
        assert!(editor.diagnostics.last().unwrap()["message"].as_str().unwrap().contains(message), "{name}");
    }
}

#[test]
fn each_stage_of_a_session_answers_as_the_protocol_says() {
    let mut editor = Editor::connect();
    let mut code = |method| editor.ask(method, json!({})).err().map(|error| error.code);
    assert_eq!(code("textDocument/codeAction"), Some(ErrorCode::ServerNotInitialized as i32));
    assert_eq!(code("initialize"), None);
    assert_eq!(code("textDocument/hover"), Some(ErrorCode::MethodNotFound as i32));
    assert_eq!(code("textDocument/codeAction"), Some(ErrorCode::InvalidParams as i32));
    assert_eq!(editor.open("a.txt", "She have two cats.").next_underlines(), ["have"]);
    editor.tell("textDocument/didClose", json!({"textDocument": {"uri": editor.uri}}));
    assert_eq!(editor.ask("shutdown", Value::Null).unwrap(), Value::Null);
    assert!(editor.diagnostics.is_empty());
    editor.tell("exit", Value::Null);
    editor.server.join().unwrap().unwrap();
}

#[test]
fn a_bad_end_is_an_error() {
    let (mut hasty, mut garbled) = (Editor::start("utf-16"), Editor::start("utf-16"));
    hasty.tell("exit", Value::Null);
    assert!(matches!(hasty.server.join().unwrap(), Err(Error::EarlyExit)));
    garbled.to_server.write_all(b"hello\n").unwrap();
    assert!(garbled.server.join().unwrap().unwrap_err().to_string().contains("malformed header"));
    let mut boastful = Editor::connect();
    boastful.to_server.write_all(b"Content-Length: 99999999999999\r\n\r\n{}").unwrap();
    drop(boastful.to_server);
    assert!(boastful.server.join().unwrap().unwrap_err().to_string().contains("shorter than its Content-Length"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_edits_leave_both_sides_with_the_same_text(
        encoding in "utf-8|utf-16",
        edits in prop::collection::vec((any::<[prop::sample::Index; 2]>(), "(🙂|€|1| |\n|\r\n|\r){0,8}"), 1..12),
    ) {
        let (mut editor, tail) = (Editor::start(&encoding), "\n\n🙂 We did not recieve it.");
        editor.open("a.txt", tail).next_underlines();
        for (ends, text) in edits {
            let mut places = editor.places();
            places.retain(|&at| at <= editor.text.len() - tail.len());
            let [first, second] = ends.map(|end| *end.get(&places));
            editor.replace(first.min(second)..first.max(second), &text);
        }
        prop_assert_eq!(editor.next_underlines().pop().unwrap(), "recieve");
    }
}
