//! `sentval check` and `sentval eval`, as a user runs them.
#![cfg(feature = "english")]

mod report;
mod score;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

struct Outcome {
    status: i32,
    out: String,
    errors: String,
}

fn start(folder: &Path, args: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sentval"));
    command.current_dir(folder).args(args).env_remove("CLICOLOR_FORCE").env("XDG_CONFIG_HOME", folder.join(".config"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// A new folder that holds `files`.
fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }
    root
}

fn run_in(folder: &Path, args: &[&str], input: &str) -> Outcome {
    let mut child = start(folder, args);
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code().unwrap(), out, errors }
}

/// Runs the command in a new folder that holds `files`.
fn run(files: &[(&str, &[u8])], args: &[&str]) -> Outcome {
    run_in(folder(files).path(), args, "")
}

/// The places in output of `--format short`.
fn places(out: &str) -> Vec<&str> {
    out.lines().filter_map(|line| line.split(": ").next()).collect()
}

fn records(out: &str) -> Vec<Value> {
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn json_counts_code_points_and_gives_source_places() {
    let source = "# Notes\n\n> 🙂 The *café* on our street\n> is [beutiful](x.md). We like it.\n";
    let outcome = run(&[("a.MD", source.as_bytes())], &["check", "a.MD", "--format", "json"]);
    let [heading, wrong, right] = &records(&outcome.out)[..] else { panic!("{}", outcome.out) };
    assert_eq!([&heading["valid"], &wrong["valid"], &right["valid"]], [true, false, true]);
    assert_eq!([&wrong["path"], &wrong["line"], &wrong["column"]], [&json!("a.MD"), &json!(3), &json!(3)]);
    assert_eq!(wrong["text"], "🙂 The café on our street is beutiful.");
    let finding = &wrong["findings"][0];
    assert_eq!(["start", "end", "line", "column"].map(|key| &finding[key]), [28, 36, 4, 7]);
    assert_eq!([&finding["kind"], &finding["fixes"][0]], ["spelling", "beautiful"]);
}

#[test]
fn text_on_the_command_line_is_checked() {
    let outcome = run(&[], &["check", "--text", "She live here.", "--format", "short", "--fast"]);
    assert_eq!((outcome.status, &*outcome.out), (1, "<text>:1:5: With “She” as its subject, the verb is “lives”.\n"));
    assert_eq!(run(&[], &["check", "--text", "She go home.", "--min-confidence", "1"]).status, 0);
    assert_eq!(run(&[], &["check", "--text", "She goes home."]).status, 0);
    assert_eq!(run(&[], &["check", "--text", "It is a nice colour.", "--dialect", "us"]).status, 1);
    assert_eq!(run(&[], &["check", "--text", "x", "--min-confidence", "50"]).status, 2);
}

#[test]
fn each_line_gets_one_answer_without_waiting_for_the_next() {
    let mut child = start(Path::new("."), &["check", "--lines", "--format", "json"]);
    let (mut input, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (line, valid) in [("Hi", true), ("", true), ("  It is late. We should go.  ", true), ("I dont know.", false)] {
        writeln!(input, "{line}").unwrap();
        let answer = records(&answers.next().unwrap().unwrap()).remove(0);
        assert_eq!([&answer["text"], &answer["valid"]], [&json!(line), &json!(valid)]);
    }
    drop(input);
    assert!(answers.next().is_none());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn threads_and_the_way_a_file_is_saved_change_nothing() {
    let essay = include_str!("../../examples/essay.md");
    let check = |bytes: &[u8], threads| {
        run(&[("e.md", bytes)], &["check", "e.md", "--format", "json", "--threads", threads]).out
    };
    let long = essay.repeat(30);
    assert_eq!(check(long.as_bytes(), "1"), check(long.as_bytes(), "3"));
    let windows = format!("\u{FEFF}{}", essay.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!([check(windows.as_bytes(), "1"), check(&utf16, "1")], [0; 2].map(|_| check(essay.as_bytes(), "1")));
}

#[test]
fn bad_files_are_named_and_the_others_are_still_checked() {
    let files: [(&str, &[u8]); 5] = [
        ("letter.RTF", b"{\\rtf1 Fine.\\par}"),
        ("empty.txt", b""),
        ("image.png", b"\x89PNG\r\n\0\0"),
        ("latin.txt", b"Fine.\ncaf\xE9\n"),
        ("last.txt", b"I dont know."),
    ];
    assert_eq!(run(&files, &["check", "empty.txt"]).status, 0);
    let outcome = run(
        &files,
        &["check", "-q", "--format", "short", "letter.RTF", "gone.txt", "image.png", "latin.txt", "last.txt"],
    );
    assert_eq!(outcome.status, 2);
    assert!(outcome.out.starts_with("last.txt:1:3: "), "{}", outcome.out);
    let causes = [
        "letter.RTF: this kind of document is not read",
        "gone.txt: ",
        "image.png:1: this is a binary file",
        "latin.txt:2: this is not UTF-8",
    ];
    assert_eq!(outcome.errors.lines().count(), causes.len());
    assert!(outcome.errors.lines().zip(causes).all(|(line, cause)| line.contains(cause)), "{}", outcome.errors);
}

#[test]
fn a_bad_model_is_named_with_its_fault() {
    let cut = &sentval_english::ALL[0][..1000];
    for (bytes, fault) in [
        (&b"plain text, not a model"[..], "not a sentval model"),
        (cut, "truncated"),
        (sentval_english::ALL[0], "not a checker"),
    ] {
        let outcome = run(&[("m", bytes)], &["check", "--model", "m", "--text", "Hello."]);
        assert!(outcome.status == 2 && outcome.errors.contains(fault), "{}", outcome.errors);
    }
}

#[test]
fn a_very_long_line_is_checked_to_its_end_and_shown_in_part() {
    let line = "the ferry leaves the harbour and ".repeat(10_000) + "it is beutiful";
    for flags in [&[][..], &["--lines"]] {
        let outcome = run(&[("long.txt", line.as_bytes())], &[&["check", "long.txt"], flags].concat());
        assert!(outcome.out.contains("long.txt:1:330007: spelling"));
        assert!(outcome.out.lines().all(|line| line.chars().count() < 200));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = start(Path::new("."), &["check"]);
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b"I dont know.").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.stderr.is_empty() && output.status.success());
}

#[test]
fn eval_scores_the_model_as_it_scores_the_models_output() {
    let set = br#"{"text": "I dont know.", "edits": [{"start": 2, "end": 6, "fix": "don't", "type": "R:ORTH"}]}
{"text": "It is red.", "edits": [{"start": 6, "end": 9, "fix": "blue", "type": "R:ADJ"}]}"#;
    let said = run(&[], &["check", "--lines", "--format", "json", "--text", "I dont know.\nIt is red."]).out;
    let files = [("set", &set[..]), ("said", said.as_bytes())];
    let direct = run(&files, &["eval", "set", "--by-type", "--format", "json"]).out;
    assert_eq!(run(&files, &["eval", "set", "--by-type", "--format", "json", "--predictions", "said"]).out, direct);
    let figures = records(&direct).remove(0);
    assert_eq!([&figures["correction_f05"], &figures["by_type"]["R:ADJ"]["detection_recall"]], [83.33, 0.0]);
}

#[test]
fn the_checkers_ngrams_serve_the_lm_commands() {
    let scores = records(&run(&[], &["lm", "score", "english", "--text", "The cat sat down.\nDown sat cat the."]).out);
    assert_eq!([&scores[0]["oovs"], &scores[1]["oovs"]], [0, 0]);
    assert!(scores[0]["log10"].as_f64() > scores[1]["log10"].as_f64());
}

const WRONG: &[u8] = b"We did not recieve your letter.\n";

#[test]
fn the_same_prose_in_each_format_gives_the_same_findings() {
    let files: [(&str, &[u8]); 7] = [
        ("a.txt", b"She have a beutiful garden. We did not\nrecieve the `list` from her.\n"),
        ("a.md", b"She *have* a **beutiful** garden. We did not\n[recieve](x) the `list` from her.\n"),
        ("a.mdx", b"She <B>have</B> a beutiful garden. We did not\nrecieve the `list` from her.\n"),
        (
            "a.html",
            b"<p>She <em>have</em> a beu<b>tiful</b> garden. We did not\n  recieve the <code>list</code> from her.",
        ),
        ("a.tex", b"She \\emph{have} a beutiful\\label{x} garden. We did~not\nrecieve the \\texttt{list} from her.\n"),
        ("a.rst", b"She *have* a **beutiful** garden. We did not\nrecieve the ``list`` from her.\n"),
        ("a.docx", include_bytes!("../fixtures/letter.docx")),
    ];
    let said = files.map(|(name, _)| {
        let mut sentences = records(&run(&files, &["check", name, "--format", "json"]).out);
        let findings = sentences.iter_mut().flat_map(|sentence| sentence["findings"].as_array_mut().unwrap());
        findings
            .map(|finding| ["start", "kind", "confidence", "fixes"].map(|key| finding[key].take()))
            .collect::<Vec<_>>()
    });
    assert_eq!(said[0].len(), 3);
    assert!(said.iter().all(|findings| *findings == said[0]), "{said:?}");
    let piped = run_in(
        Path::new("."),
        &["check", "--input-format", "LaTeX", "--format", "short"],
        "% teh\nIt is \\emph{beutiful}.",
    );
    assert_eq!(places(&piped.out), ["<stdin>:2:13"]);
}

#[test]
fn a_project_is_walked_in_order_under_its_settings_and_summed_up() {
    let root = folder(&[
        ("sentval.toml", b"dialect = 'us'\nexclude = ['old/']"),
        ("sentval-words.txt", b"beutiful"),
        (".config/sentval/words.txt", b"becuase"),
        (".gitignore", b"built"),
        (
            "z.md",
            b"It is beutiful becuase it is new.\n\nDas ist ein Satz, der nicht englisch ist.\n\n<!-- sentval: of -->",
        ),
        ("docs/b.md", b"It is a nice colour.\nWe did not recieve it."),
        ("docs/a.txt", WRONG),
        ("built/a.md", WRONG),
        ("old/a.md", WRONG),
        ("main.rs", WRONG),
    ]);
    for threads in ["1", "3"] {
        let outcome = run_in(
            root.path(),
            &["check", ".", "docs/a.txt", "old/a.md", "--format", "short", "--threads", threads, "--fast"],
            "",
        );
        assert_eq!(
            (outcome.status, places(&outcome.out)),
            (1, vec!["docs/a.txt:1:12", "docs/b.md:1:14", "docs/b.md:2:12"])
        );
        let expected = "sentval: z.md:5: warning: unknown directive “of”; the nearest is “off”\n\
            3 findings in 2 of 3 files (spelling 2, dialect 1); --fix would mend 2; \
            1 paragraph in another language skipped; 1 file excluded.\n";
        assert_eq!(outcome.errors, expected);
    }
    let overruled = run_in(&root.path().join("docs"), &["check", "b.md", "--dialect", "gb", "--format", "short"], "");
    assert_eq!(places(&overruled.out), ["b.md:2:12"]);
}

#[test]
fn a_broken_configuration_or_document_is_named_once_and_the_rest_is_checked() {
    let files: [(&str, &[u8]); 6] = [
        ("a/sentval.toml", b"dialet = 'us'"),
        ("a/one.md", WRONG),
        ("a/two.md", WRONG),
        ("b.docx", b"PK"),
        ("c.tex", b"Fine.\n\\emph{Open."),
        ("d.md", WRONG),
    ];
    let outcome = run(&files, &["check", ".", "--format", "github"]);
    assert_eq!(outcome.status, 2);
    let causes = [
        "sentval.toml:1: unknown key “dialet”",
        "b.docx: this cannot be read",
        "c.tex:2: “{” is never closed",
        "3 failures",
    ];
    assert_eq!(outcome.errors.lines().count(), causes.len(), "{}", outcome.errors);
    assert!(outcome.errors.lines().zip(causes).all(|(line, cause)| line.contains(cause)), "{}", outcome.errors);
    assert!(outcome.out.starts_with("::warning file=d.md,") && outcome.out.matches("\n::error::").count() == 3);
}

#[test]
fn a_baseline_lets_only_new_findings_fail() {
    let root = folder(&[("docs/a.md", WRONG), ("b.md", WRONG)]);
    let check =
        |folder: &str, args: &[&str]| run_in(&root.path().join(folder), &[&["check", "--fast"], args].concat(), "");
    assert_eq!(check("", &[".", "--write-baseline"]).status, 0);
    assert_eq!(check("", &["b.md", "--write-baseline"]).status, 0);
    let written = fs::read_to_string(root.path().join("sentval-baseline.jsonl")).unwrap();
    assert_eq!(check("", &[".", "--write-baseline", "-"]).out, written);
    fs::write(root.path().join("docs/a.md"), "# News\n\nWe did not\nrecieve your letter.\n").unwrap();
    let outcome = check("docs", &["..", "--baseline", "../sentval-baseline.jsonl"]);
    assert_eq!((outcome.status, &*outcome.errors), (0, "No new findings in 2 files; 2 in the baseline.\n"));
    fs::write(root.path().join("b.md"), [b"It is beutiful.\n", WRONG].concat()).unwrap();
    let outcome = check("", &[".", "--baseline", "sentval-baseline.jsonl", "--format", "short"]);
    assert_eq!((outcome.status, places(&outcome.out)), (1, vec!["b.md:1:7"]));
    assert_eq!(
        [check("", &["--write-baseline", "b.md"]).status, check("", &[".", "--baseline", "gone"]).status],
        [2, 2]
    );
    assert!(fs::read(root.path().join("b.md")).unwrap().ends_with(WRONG));
}

#[test]
fn sarif_and_github_give_places_and_escape_names() {
    let files: [(&str, &[u8]); 1] = [("a, b%.md", "🙂 It is *beutiful*.".as_bytes())];
    let github = run(&files, &["check", ".", "--format", "github"]).out;
    assert!(
        github.starts_with("::warning file=a%2C b%25.md,line=1,col=10,endColumn=17,title=spelling::“beutiful”"),
        "{github}"
    );
    let log = records(&run(&files, &["check", ".", "gone.md", "--format", "sarif"]).out).remove(0);
    let (run, region) = (&log["runs"][0], json!({"startLine": 1, "startColumn": 10, "endLine": 1, "endColumn": 18}));
    let result = &run["results"][0];
    assert_eq!([&log["version"], &run["columnKind"]], ["2.1.0", "unicodeCodePoints"]);
    assert_eq!([&result["ruleId"], &run["tool"]["driver"]["rules"][0]["id"]], ["spelling"; 2]);
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "a%2C%20b%25.md"}, "region": region})
    );
    let replacement = &result["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(*replacement, json!({"deletedRegion": region, "insertedContent": {"text": "beautiful"}}));
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    for count in [0, 3] {
        let log = records(&self::run(&[("a.md", &WRONG.repeat(count))], &["check", ".", "--format", "sarif"]).out);
        assert_eq!(log[0]["runs"][0]["results"].as_array().unwrap().len(), count);
    }
}

#[test]
fn sarif_has_a_rule_for_each_result_and_fixes_that_mend_the_file() {
    let source = "🙂 It is *beutiful*, and she\r\nhave two cats. Open the the gate. We did not recieve it.\r\n";
    let log = records(&run(&[("a.md", source.as_bytes())], &["check", "a.md", "--format", "sarif"]).out).remove(0);
    let (run, mut lines) =
        (&log["runs"][0], source.lines().map(|line| line.chars().collect()).collect::<Vec<Vec<_>>>());
    for result in run["results"].as_array().unwrap().iter().rev() {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert!(rule["id"] == result["ruleId"] && rule["shortDescription"]["text"].is_string(), "{result}");
        let replacement = &result["fixes"][0]["artifactChanges"][0]["replacements"][0];
        let [line, start, end] = ["startLine", "startColumn", "endColumn"]
            .map(|key| replacement["deletedRegion"][key].as_u64().unwrap() as usize - 1);
        lines[line].splice(start..end, replacement["insertedContent"]["text"].as_str().unwrap().chars());
    }
    let mended: Vec<String> = lines.into_iter().map(String::from_iter).collect();
    assert_eq!(mended, ["🙂 It is *beautiful*, and she", "has two cats. Open the gate. We did not receive it."]);
}

#[test]
fn colour_can_be_forced_or_forbidden_and_is_never_in_data() {
    let has_colour = |format, variables: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sentval"));
        command.args(["check", "--text", "It is beutiful.", "--format", format]).env_remove("NO_COLOR");
        command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap().stdout.contains(&0x1B)
    };
    assert!(has_colour("human", &["CLICOLOR_FORCE"]) && !has_colour("human", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!["short", "json", "sarif", "github", "html"].iter().any(|format| has_colour(format, &["CLICOLOR_FORCE"])));
}

#[test]
fn a_marked_copy_keeps_text_as_text_and_hints_give_no_fix_away() {
    let files: [(&str, &[u8]); 1] =
        [("a&b.txt", b"It is beutiful.\n\nType <script>alert(1)</script> or `<b>` here.\n")];
    let page = run(&files, &["check", ".", "--format", "html"]).out;
    assert!(
        page.contains("<mark data-fix=\"beautiful\">beutiful</mark>") && page.contains("<td>1<th>spelling"),
        "{page}"
    );
    assert!(
        page.contains("&lt;script&gt;alert")
            && page.contains("<code>&lt;b&gt;</code>")
            && page.contains("<h1>a&amp;b.txt")
    );
    assert!(!page.contains("<script"));
    let hints = run(&files, &["check", ".", "--format", "html", "--hints"]).out;
    assert!(hints.contains("<mark>beutiful</mark>") && !hints.contains("beautiful"));
    assert_eq!(run(&files, &["check", ".", "--hints"]).status, 2);
}

#[test]
fn a_diff_shows_what_fixing_does_and_a_second_run_does_nothing() {
    let before = "# Notes\r\n\r\nWe did not recieve your letter.\r\n";
    let root = folder(&[("a.md", before.as_bytes()), ("b.docx", include_bytes!("../fixtures/letter.docx"))]);
    let check = |args: &[&str]| run_in(root.path(), &[&["check", "--fast"], args].concat(), "");
    let text = || fs::read_to_string(root.path().join("a.md")).unwrap();
    let diff = check(&["a.md", "--diff"]);
    let expected = "--- a/a.md\n+++ b/a.md\n@@ -1,3 +1,3 @@\n # Notes\r\n \r\n-We did not recieve your letter.\r\n+We did not receive your letter.\r\n";
    assert_eq!((diff.status, &*diff.out, &*text()), (1, expected, before));
    let fixed = check(&["a.md", "--fix"]);
    assert_eq!((fixed.status, &*fixed.errors), (0, "No other findings in 1 file; 1 fixed.\n"));
    assert_eq!(text(), before.replace("recieve", "receive"));
    assert_eq!(check(&["a.md", "--diff"]).out, "");
    let word = check(&["b.docx", "--fix"]);
    assert!(word.status == 1 && word.errors.contains("Word documents are only read") && word.out.contains("recieve"));
    assert_eq!(
        run_in(root.path(), &["check", "--fix", "--fast"], "We did not recieve it.").out,
        "We did not receive it."
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_fix_or_a_baseline_that_is_killed_or_runs_out_of_room_leaves_the_old_file() {
    let (text, accepted) = (WRONG.repeat(200), br#"{"path":"a.md","kind":"k","text":"t","before":"","after":""}"#);
    let root = folder(&[("a.md", &text), ("accepted", accepted)]);
    // Writing past the limit on a file's size kills the process, or if the signal is ignored fails as on a full disk.
    for (signal, status) in [("", None), ("trap '' XFSZ;", Some(2))] {
        for option in ["--fix", "--write-baseline accepted"] {
            let script = format!("{signal} ulimit -c 0; ulimit -f 2; exec \"$0\" check a.md --fast {option}");
            let mut shell = Command::new("sh");
            let output =
                shell.current_dir(&root).args(["-c", &script, env!("CARGO_BIN_EXE_sentval")]).output().unwrap();
            let is_told = String::from_utf8(output.stderr).unwrap().contains("File too large");
            assert_eq!((output.status.code(), is_told), (status, status.is_some()), "{script}");
            assert_eq!(
                ["a.md", "accepted"].map(|name| fs::read(root.path().join(name)).unwrap()),
                [&text[..], accepted]
            );
        }
    }
}

#[test]
fn a_fix_that_is_killed_at_any_moment_leaves_each_file_old_or_new() {
    // The quotation is not fixed, so each file gives a line of output once it is saved.
    let old = [&WRONG.repeat(50), &b"\n> It is beutiful.\n"[..]].concat();
    let new = str::from_utf8(&old).unwrap().replace("recieve", "receive").into_bytes();
    let names: Vec<_> = (0..100).map(|number| format!("{number:02}.md")).collect();
    for saved in [1, 2, 7, 20, 45, 80] {
        let root = folder(&names.iter().map(|name| (&**name, &old[..])).collect::<Vec<_>>());
        let mut child = start(root.path(), &["check", ".", "--fix", "--fast", "--format", "short"]);
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.nth(saved - 1).is_some());
        child.kill().and_then(|()| child.wait()).unwrap();
        for (index, name) in names.iter().enumerate() {
            let text = fs::read(root.path().join(name)).unwrap();
            assert!(text == new || index >= saved && text == old, "{name}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_files_name_or_words_cannot_command_the_terminal() {
    let files: [(&str, &[u8]); 1] =
        [("a\x1B[2J\n.md", b"It is beutiful\x1B[2J, or beutiful. <!-- sentval: \x1B[2J -->")];
    for format in ["human", "short"] {
        let Outcome { out, errors, .. } = run(&files, &["check", ".", "--fast", "--format", format]);
        assert!(out.starts_with("a\u{FFFD}[2J\u{FFFD}.md:1:") && errors.contains("unknown directive"), "{out}");
        assert!(!(out + &errors).contains('\x1B'));
    }
}

#[test]
fn interactive_fixing_takes_a_choice_for_each_other_finding() {
    let quoted = |words: [&str; 6]| words.map(|word| format!("> It is a {word} day.\n\n")).concat();
    let before = quoted(["beutiful", "wonderfull", "terible", "terible", "horible", "beutiful"]);
    let root = folder(&[("a.md", before.as_bytes())]);
    let outcome = run_in(
        root.path(),
        &["check", "a.md", "--fix", "--interactive", "--fast", "--format", "short"],
        "9\n1\n\na\ne\nfine\nq\n",
    );
    let after = quoted(["beautiful", "wonderfull", "terible", "terible", "fine", "beutiful"]);
    let saved = ["a.md", "sentval-words.txt"].map(|name| fs::read_to_string(root.path().join(name)).unwrap());
    assert_eq!(saved, [&*after, "terible\n"], "{}", outcome.errors);
    assert_eq!((outcome.status, places(&outcome.out)), (1, vec!["a.md:3:11", "a.md:11:11"]));
}

#[test]
fn the_hooks_run_as_they_are_defined() {
    let entries =
        include_str!("../../.pre-commit-hooks.yaml").lines().filter_map(|line| line.strip_prefix("  entry: sentval "));
    let status = |entry: &str| {
        run(
            &[("a.md", WRONG), ("b.md", b"Fine.")],
            &entry.split(' ').chain(["a.md", "b.md", "--fast"]).collect::<Vec<_>>(),
        )
        .status
    };
    assert_eq!(entries.map(status).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn completions_and_manual_pages_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(run(&[], &["completions", shell]).out.contains("write-baseline"), "{shell}");
    }
    assert!(run(&[], &["manual"]).out.contains(".TH sentval 1"));
    let root = folder(&[]);
    run_in(root.path(), &["manual", "--output", "man1"], "");
    assert!(fs::read_to_string(root.path().join("man1/sentval-check.1")).unwrap().contains(r"write\-baseline"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_first_run_needs_no_set_up_and_little_memory() {
    let home = folder(&[("long.md", include_str!("../../examples/essay.md").repeat(35).as_bytes())]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_sentval"));
    command
        .current_dir(&home)
        .env_clear()
        .env("HOME", home.path())
        .args(["check", "-q", "--format", "short", "long.md", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // Its first line of output comes once the file is checked, and then it waits for standard input.
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().starts_with("long.md:"));
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak_kb: usize = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    drop(child.stdin.take());
    assert!(lines.count() > 100 && child.wait().unwrap().code() == Some(1));
    assert!(peak_kb < 400_000, "{peak_kb} kB");
    assert_eq!(fs::read_dir(&home).unwrap().count(), 1);
}
