//! Running the command in a temporary folder. The tests of `parse` use this too.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;

/// A folder to run commands in.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn output(&self, arguments: &str, input: &str) -> Output {
        self.write(".input", input);
        let mut command = Command::new(env!("CARGO_BIN_EXE_sentval"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.stdin(fs::File::open(self.0.path().join(".input")).unwrap()).output().unwrap()
    }

    /// The output of a command that succeeds.
    pub fn run(&self, arguments: &str, input: &str) -> String {
        let output = self.output(arguments, input);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, arguments: &str, input: &str) -> Value {
        serde_json::from_str(&self.run(arguments, input)).unwrap()
    }

    /// Asserts that a command exits with status 2 and says `message`.
    pub fn fail(&self, arguments: &str, input: &str, message: &str) {
        let output = self.output(arguments, input);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(message), "{arguments}: {said}");
    }
}
