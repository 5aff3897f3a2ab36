//! The options that say which grammar to read, and how to cut sentences for it.

use std::io::Write;
use std::path::PathBuf;

use sentval_parse::grammar::{Error, Grammar, Problem, ReadOptions, Splitting};
use sentval_text::Input;

use super::{counted, excerpt};

const WARNINGS_SHOWN: usize = 3;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Grammar")]
pub struct GrammarOptions {
    /// More rules, or on each line a word and its categories; may be given several times
    #[arg(long, value_name = "FILE")]
    lexicon: Vec<PathBuf>,
    /// What a sentence must be, such as `np` or `s(plural, Tree)` [default: the grammar's start]
    #[arg(long, value_name = "CATEGORY")]
    start: Option<String>,
    /// Do not show warnings about the grammar
    #[arg(long, short)]
    quiet: bool,
}

impl GrammarOptions {
    pub fn lexicons(&self) -> &[PathBuf] {
        &self.lexicon
    }

    pub fn changes_the_grammar(&self) -> bool {
        !self.lexicon.is_empty() || self.start.is_some()
    }

    pub fn read(&self, input: &Input) -> Result<Grammar, Error> {
        let lexicons = self.lexicon.iter().map(Input::new).collect();
        Grammar::read(input, &ReadOptions { lexicons, start: self.start.clone() })
    }

    /// Reads the grammar and shows its first few warnings.
    pub fn read_and_warn(&self, input: &Input) -> anyhow::Result<Grammar> {
        let grammar = self.read(input)?;
        let mut warnings = if self.quiet { Vec::new() } else { grammar.warnings() };
        // Who starts from a part of the grammar knows that the rest is out of reach.
        let is_unreachable = |problem: &_| matches!(problem, Problem::Unreachable { .. });
        warnings.retain(|warning| self.start.is_none() || !is_unreachable(&warning.problem));
        // An undefined symbol makes others unproductive, so it comes first.
        warnings.sort_by_key(|warning| !matches!(warning.problem, Problem::Undefined { .. }));
        let mut out = anstream::stderr();
        for warning in warnings.iter().take(WARNINGS_SHOWN) {
            write!(out, "{}", excerpt::diagnostic("warning", warning))?;
        }
        if warnings.len() > WARNINGS_SHOWN {
            let more = counted(warnings.len() - WARNINGS_SHOWN, "more warning");
            writeln!(out, "sentval: `sentval grammar check` shows {more}")?;
        }
        Ok(grammar)
    }
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Words")]
pub struct WordOptions {
    /// Take each character for a word, as in `gcaaagc`
    #[arg(long)]
    letters: bool,
    /// Cut only at white space, and do not forgive capitals, curly quotes or a final stop
    #[arg(long)]
    exact: bool,
}

impl WordOptions {
    pub fn splitting(&self) -> Splitting {
        Splitting { letters: self.letters, exact: self.exact }
    }
}
