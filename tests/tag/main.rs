//! `sentval tag` and `sentval corpus`, run as a user runs them.

mod bad_input;
mod corpus;
#[cfg(feature = "english")]
mod english;
mod hindi;
mod own_models;
mod scoring;

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;

const TREEBANK: &str = "# text = Dogs don't bark.
1\tDogs\tdog\tNOUN\tNNS\t_\t4\tnsubj\t_\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tAUX\tVBP\t_\t4\taux\t_\t_
3\tn't\tnot\tPART\tRB\t_\t4\tadvmod\t_\t_
4\tbark\tbark\tVERB\tVB\t_\t0\troot\t_\tSpaceAfter=No
5\t.\t.\tPUNCT\t.\t_\t4\tpunct\t_\t_

";
const CHUNKS: &str = "the DT B-NP\ndog NN I-NP\nruns VBZ B-VP\n\nit PRP B-NP\nbites VBZ B-VP\nmen NNS B-NP\n. . O\n\n";

/// A folder to run commands in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn output(&self, arguments: &str, input: &str) -> Output {
        self.write(".input", input);
        let mut command = Command::new(env!("CARGO_BIN_EXE_sentval"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.stdin(fs::File::open(self.0.path().join(".input")).unwrap()).output().unwrap()
    }

    /// The output of a command that succeeds.
    fn run(&self, arguments: &str, input: &str) -> String {
        let output = self.output(arguments, input);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, arguments: &str, input: &str) -> Value {
        serde_json::from_str(&self.run(arguments, input)).unwrap()
    }

    /// Asserts that a command exits with status 2 and says `message`.
    fn fail(&self, arguments: &str, input: &str, message: &str) {
        let output = self.output(arguments, input);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(message), "{arguments}: {said}");
    }
}

#[test]
fn every_help_has_an_example() {
    let commands = ["tag", "tag train", "tag run", "tag eval", "tag extract", "tag classes"];
    for command in commands.into_iter().chain([
        "corpus",
        "corpus convert",
        "corpus lint",
        "parse eval",
        "corpus split",
        "corpus stats",
    ]) {
        assert!(Folder::with(&[]).run(&format!("{command} --help"), "").contains("Example"), "{command}");
    }
}
