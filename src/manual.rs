//! `sentval completions` and `sentval manual`, both made from the definitions of the commands.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use clap_complete::Shell;

use crate::{Status, definition};

#[derive(Args)]
#[command(after_help = "Example:\n  sentval completions bash > ~/.local/share/bash-completion/completions/sentval")]
pub struct CompletionArguments {
    /// Which shell
    shell: Shell,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  sentval manual | man -l -\n  sentval manual --output ~/.local/share/man/man1")]
pub struct ManualArguments {
    /// Write a page for each command into this folder [default: the main page, to standard output]
    #[arg(long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

pub fn completions(arguments: &CompletionArguments) -> anyhow::Result<Status> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut definition(), "sentval", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Status::Fine)
}

pub fn pages(arguments: &ManualArguments) -> anyhow::Result<Status> {
    match &arguments.output {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(definition(), folder))
            .with_context(|| folder.display().to_string())?,
        None => clap_mangen::Man::new(definition()).render(&mut io::stdout())?,
    }
    Ok(Status::Fine)
}

#[cfg(test)]
mod tests {
    use clap::Command;

    use crate::definition;

    /// The faults in the `sentval` commands among some lines of shell, and how many commands there are.
    fn faults(script: &str) -> (Vec<String>, usize) {
        let script = script.replace("\\\n", " ").replace("|\n", "| ");
        let (mut faults, mut count) = (Vec::new(), 0);
        for words in script.lines().filter_map(shlex::split) {
            let ends = |word: &String| word.starts_with(['|', '>', '<', '&', ';']) || word.starts_with("2>");
            for command in words.split(ends).filter(|command| command.first().is_some_and(|name| name == "sentval")) {
                let error = definition().try_get_matches_from(command).err().filter(clap::Error::use_stderr);
                faults.extend(error.map(|error| format!("{}\n{error}", command.join(" "))));
                count += 1;
            }
        }
        (faults, count)
    }

    fn faults_in_help(command: &Command) -> Vec<String> {
        let (mut all, count) = faults(&command.get_after_help().map(ToString::to_string).unwrap_or_default());
        all.extend((count == 0).then(|| format!("{} has no example", command.get_name())));
        all.into_iter().chain(command.get_subcommands().flat_map(faults_in_help)).collect()
    }

    #[test]
    fn every_help_has_an_example_with_real_options() {
        assert_eq!(faults_in_help(&definition()).join("\n"), "");
    }

    /// These need files that only their reader has. `tests/manual.rs` runs the others.
    #[test]
    fn the_manuals_shell_blocks_have_real_options() {
        let pages =
            std::fs::read_dir("docs").unwrap().filter_map(|page| std::fs::read_to_string(page.ok()?.path()).ok());
        let manual: String = pages.collect();
        let blocks = manual.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let (faults, count) = faults(&blocks.collect::<String>());
        assert!(faults.is_empty() && count > 0, "{}", faults.join("\n"));
    }
}
