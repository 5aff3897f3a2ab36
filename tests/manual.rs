//! Runs the `console` blocks of the manual and of `tests/stored`, and compares what they print with what they show.
//!
//! Each page runs in a new folder that holds a copy of `examples/`, or of the files beside a stored model's page.
//! `…` stands for any text. `cat FILE`, where there is no such file, makes it. `PAGE=lm` runs only the pages with that in
//! their path.

#![cfg(all(unix, feature = "english"))]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use rayon::prelude::*;

/// A command, and what the page shows after it.
fn examples(page: &str) -> Vec<(String, String)> {
    let mut examples: Vec<(String, String)> = Vec::new();
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```\n").next().unwrap());
    for line in blocks.flat_map(|block| block.split_inclusive('\n')) {
        match (line.strip_prefix("$ "), examples.last_mut()) {
            (Some(command), _) => examples.push((command.into(), String::new())),
            (None, Some((command, _))) if command.trim_end().ends_with(['\\', '|']) => *command += line,
            (None, last) => last.expect("a block starts with a command").1 += line,
        }
    }
    examples
}

fn matches(printed: &str, shown: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return printed == shown };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    (0..=printed.len()).filter_map(|at| printed.get(at..)).any(|printed| matches(printed, rest))
}

fn trimmed(text: &str) -> String {
    text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

fn shell(command: &str, folder: &Path) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_sentval")).parent().unwrap();
    let output = Command::new("bash")
        .args(["-c", &format!("exec 2>&1; {command}")])
        .current_dir(folder)
        .env_clear()
        .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()))
        .env("HOME", folder)
        .env("LC_ALL", "C")
        .stdin(Stdio::null())
        .output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

/// The examples that print something else.
fn faults(page: &Path) -> Vec<String> {
    let home = tempfile::tempdir().unwrap();
    let files = if page.starts_with("tests") { page.with_file_name(".") } else { "examples".into() };
    assert!(Command::new("cp").arg("-R").args([&files, home.path()]).status().unwrap().success());
    let (mut faults, mut folder) = (Vec::new(), home.path().to_owned());
    for (command, shown) in examples(&fs::read_to_string(page).unwrap()) {
        if let Some(inner) = command.trim_end().strip_prefix("cd ") {
            folder.push(inner);
            continue;
        }
        let file = command.trim_end().strip_prefix("cat ").filter(|name| !name.contains(' '));
        if let Some(file) = file.map(|name| folder.join(name)).filter(|file| !file.exists()) {
            fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, shown)).unwrap();
            continue;
        }
        let printed = trimmed(&shell(&command, &folder));
        if !matches(&printed, &trimmed(&shown)) {
            faults.push(format!("{}: $ {command}--- shows\n{shown}--- prints\n{printed}\n", page.display()));
        }
    }
    faults
}

fn pages(places: &[&str]) -> Vec<PathBuf> {
    let files = places.iter().flat_map(walkdir::WalkDir::new).map(|entry| entry.unwrap().into_path());
    let pages: Vec<PathBuf> = files.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect();
    assert!(!pages.is_empty());
    pages
}

fn assert_true_pages(places: &[&str]) {
    let (pages, wanted) = (pages(places), env::var("PAGE").unwrap_or_default());
    let pages = pages.par_iter().filter(|page| page.to_str().unwrap().contains(&wanted));
    let faults: Vec<_> = pages.flat_map(|page| faults(page)).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn the_manual_shows_what_its_commands_print() {
    assert_true_pages(&["README.md", "docs"]);
}

#[test]
fn stored_models_give_the_results_that_they_gave() {
    assert_true_pages(&["tests/stored"]);
}

/// The names that GitHub gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let kept = |sign: &char| sign.is_alphanumeric() || " -_".contains(*sign);
    headings.map(|heading| heading.to_lowercase().chars().filter(kept).collect::<String>().replace(' ', "-")).collect()
}

#[test]
fn links_lead_somewhere() {
    let (mut broken, mut count) = (Vec::new(), 0);
    for page in pages(&["README.md", "docs"]) {
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split('`').step_by(2).collect::<String>();
        let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || anchors(&fs::read_to_string(&target).unwrap()).iter().any(|own| own == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.display()));
            }
            count += 1;
        }
    }
    assert!(broken.is_empty() && count > 0, "{broken:#?}");
}
