//! `sentval lm`, run as a user runs it.

mod bad_input;
mod categories;
mod reference;
mod tools;
mod training;
#[cfg(target_os = "linux")]
mod writing;

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lm_data")
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(fixtures().join(name)).unwrap()
}

/// `sentval lm` with these arguments, in which `~` stands for a space and `@` for the fixtures' folder.
fn command(folder: &Path, arguments: &str) -> Command {
    let root = format!("{}/", fixtures().display());
    let mut command = Command::new(env!("CARGO_BIN_EXE_sentval"));
    let expand = |argument: &str| argument.replace('~', " ").replace('@', &root);
    command.current_dir(folder).arg("lm").args(arguments.split_whitespace().map(expand));
    command
}

fn run(folder: &Path, arguments: &str, input: impl AsRef<[u8]>) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
    command(folder, arguments).stdin(file).output().unwrap()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

fn succeed(folder: &Path, arguments: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let output = run(folder, arguments, input);
    assert!(output.status.success(), "{arguments}: {}", text(&output.stderr));
    output.stdout
}

fn records(output: &[u8]) -> Vec<Value> {
    text(output).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// An empty folder to run commands in.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path().join(name), bytes).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path().join(name)).unwrap()
    }

    fn files(&self) -> usize {
        fs::read_dir(self.path()).unwrap().count()
    }

    fn run(&self, arguments: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
        succeed(self.path(), arguments, input)
    }

    fn json(&self, arguments: &str, input: impl AsRef<[u8]>) -> Vec<Value> {
        records(&self.run(arguments, input))
    }

    /// Asserts that the command exits with status 2 and this in its message, and leaves no new file.
    fn fail(&self, arguments: &str, input: impl AsRef<[u8]>, message: &str) {
        let files = self.files();
        let output = run(self.path(), arguments, input);
        assert!(text(&output.stderr).contains(message), "{arguments}: {}", text(&output.stderr));
        assert_eq!((output.status.code(), self.files()), (Some(2), files), "{arguments}");
    }
}

/// Asserts that two texts have the same words, and numbers within 1e-5.
fn assert_close(found: &[u8], expected: &[u8], what: &str) {
    let (found, expected) = (text(found), text(expected));
    assert_eq!(found.lines().count(), expected.lines().count(), "{what}");
    for (found, expected) in found.lines().zip(expected.lines()) {
        let is_close = |(one, other): (&str, &str)| match (one.parse::<f64>(), other.parse::<f64>()) {
            (Ok(one), Ok(other)) if one.is_finite() => (one - other).abs() <= 1e-5,
            _ => one == other,
        };
        let fields = [found, expected].map(|line| line.split([' ', '\t']));
        let [one, other] = fields.clone().map(Iterator::count);
        let [found_fields, expected_fields] = fields;
        assert!(one == other && found_fields.zip(expected_fields).all(is_close), "{what}:\n{found}\n{expected}");
    }
}
