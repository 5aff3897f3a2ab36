//! The documents that the arguments name, each with its configuration and its checker.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sentval_check::{Checker, Verdict};
use sentval_project::{Config, Configs, Memo, Review};
use sentval_text::{Document, Format, Input, Sentence};

use super::Arguments;
use super::report::Report;

/// Documents that people bring and that no reader takes. As plain text some would be misread with no error.
const UNREAD_EXTENSIONS: [&str; 6] = ["doc", "epub", "odt", "pages", "pdf", "rtf"];

/// One document to check.
pub struct Job {
    pub input: Input,
    pub format: Format,
    pub config: Arc<Config>,
    /// Its size, if it is a regular file that is not compressed.
    pub bytes: Option<u64>,
    engine: Arc<Engine>,
}

/// A model, and the verdicts that it has given.
struct Engine {
    checker: Checker,
    memo: Memo,
}

impl Job {
    pub fn check(&self, sentences: &[Sentence]) -> Vec<Verdict> {
        let (Engine { checker, memo }, settings) = (&*self.engine, &self.config.settings);
        memo.check(sentences, settings, |unseen| checker.check(unseen, settings))
    }

    /// Reads and checks the document, a passage at a time.
    pub fn reviews(&self) -> impl Iterator<Item = sentval_project::Result<Review>> {
        let (document, failure) = match Document::with_macros(&self.input, self.format, &self.config.macros) {
            Ok(document) => (Some(document), None),
            Err(error) => (None, Some(Err(error))),
        };
        let passages = document.into_iter().flatten().chain(failure);
        passages.map(|passage| Ok(self.config.review(passage?, |sentences| self.check(sentences))))
    }

    /// Its path, or `-`.
    pub fn path(&self) -> &Path {
        self.input.path().unwrap_or(Path::new("-"))
    }
}

pub struct Planner<'a> {
    arguments: &'a Arguments,
    configs: Configs,
    engines: HashMap<Option<PathBuf>, Arc<Engine>>,
}

impl<'a> Planner<'a> {
    pub fn new(arguments: &'a Arguments) -> Self {
        Self { arguments, configs: arguments.checking.configs(), engines: HashMap::new() }
    }

    /// The jobs in order. What cannot become one is reported; a model that cannot be opened ends the command.
    pub fn jobs(mut self, report: &mut Report<'_>) -> anyhow::Result<Vec<Job>> {
        let (mut jobs, mut seen) = (Vec::new(), HashSet::new());
        let within = |path: PathBuf| {
            if path.is_dir() { self.configs.documents_in(&path, rayon::current_num_threads()) } else { vec![Ok(path)] }
        };
        let inputs: Vec<_> = match &self.arguments.text {
            Some(text) => vec![Ok(Input::memory("<text>", text))],
            None => self.arguments.paths().into_iter().flat_map(within).map(|path| path.map(Input::new)).collect(),
        };
        for input in inputs {
            let configured =
                input.and_then(|input| Ok((self.configs.for_file(input.path().unwrap_or("-".as_ref()))?, input)));
            match configured.as_ref().map(|(config, input)| (config, input, input.path())) {
                Err(error) => report.fail(error),
                Ok((config, _, Some(path))) if config.excludes(path, false) && path.exists() => {
                    report.tally.excluded += 1
                }
                Ok((_, _, Some(path))) if !seen.insert(fs::canonicalize(path).unwrap_or(path.into())) => {}
                Ok((_, input, Some(path))) if self.arguments.input_format.is_none() && is_unread(path) => {
                    let advice = "this kind of document is not read; save it as .docx or as plain text";
                    report.fail(format_args!("{}: {advice}", input.name()))
                }
                Ok((_, _, None)) if self.arguments.interactive => anyhow::bail!("--interactive needs files to fix"),
                Ok((config, input, _)) => jobs.push(self.job(input.clone(), config.clone())?),
            }
        }
        Ok(jobs)
    }

    fn job(&mut self, input: Input, config: Arc<Config>) -> anyhow::Result<Job> {
        let stated = if self.arguments.lines { Some(Format::Lines) } else { self.arguments.input_format };
        let format = stated.or(input.path().map(Format::of)).unwrap_or(Format::Plain);
        let file = input.path().and_then(|path| fs::metadata(path).ok()).filter(fs::Metadata::is_file);
        let bytes = file.filter(|_| !input.is_compressed()).map(|file| file.len());
        Ok(Job { engine: self.engine(&config)?, input, format, config, bytes })
    }

    fn engine(&mut self, config: &Config) -> anyhow::Result<Arc<Engine>> {
        if !self.engines.contains_key(&config.model) {
            let checker = self.arguments.checking.checker_of(config.model.as_deref())?;
            self.engines.insert(config.model.clone(), Arc::new(Engine { checker, memo: Memo::default() }));
        }
        Ok(self.engines[&config.model].clone())
    }
}

fn is_unread(path: &Path) -> bool {
    path.extension().is_some_and(|own| UNREAD_EXTENSIONS.iter().any(|unread| own.eq_ignore_ascii_case(unread)))
}
