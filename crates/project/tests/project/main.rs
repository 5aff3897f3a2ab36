//! Projects through the library, with the built-in model.

mod baselines;
mod configuration;
mod fixing;
mod reports;
mod rules;

use std::fs;
use std::sync::{Arc, LazyLock};

use sentval_check::{Checker, Finding, Verdict};
use sentval_project::{Config, Configs, Overrides, Review};
use sentval_store::Store;
use sentval_text::{Format, Sentence};
use tempfile::TempDir;

static CHECKER: LazyLock<Checker> =
    LazyLock::new(|| Checker::new(&Store::from_static(sentval_english::ALL).unwrap()).unwrap());

fn review(config: &Config, format: Format, source: &str) -> Review {
    config.review(config.parse(source, format), |sentences| CHECKER.check(sentences, &config.settings))
}

/// The source of each finding.
fn flagged(review: &Review) -> Vec<String> {
    review.findings().map(|found| found.source[found.span].into()).collect()
}

/// Stands in for a model, so that a rule can be tested whatever a model finds. It finds each word of `table`, with its
/// kind, confidence and fix.
fn finder(table: &[(&str, &str, f32, &str)]) -> impl Fn(&[Sentence]) -> Vec<Verdict> {
    let verdict = move |sentence: &Sentence| {
        let findings = sentence.tokens.iter().filter_map(|token| {
            let &(_, kind, confidence, fix) = table.iter().find(|row| row.0 == token.text(&sentence.text))?;
            let fixes = Some(fix.to_owned()).into_iter().filter(|fix| !fix.is_empty()).collect();
            Some(Finding { span: token.span(), kind: kind.into(), message: String::new(), confidence, fixes })
        });
        Verdict { probability: 0.5, findings: findings.collect() }
    };
    move |sentences| sentences.iter().map(verdict).collect()
}

/// A new folder that holds `files`.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    root
}

fn configs() -> Configs {
    Configs::new(Overrides::default(), None)
}

/// The configuration of a project with this `sentval.toml` and this word list.
fn configured(toml: &str, words: &str) -> Arc<Config> {
    configs().for_folder(folder(&[("sentval.toml", toml), ("sentval-words.txt", words)]).path()).unwrap()
}
