//! `--folds`: measuring a model on a corpus too small to spare a test set.

use std::io::{self, Write};

use sentval_corpus::{Sentence, Spread, folds};
use serde_json::{Map, json};

use crate::output::Figures;
use crate::progress::Progress;

/// Percentages, by name.
pub type Measures = Vec<(&'static str, f64)>;

/// Prints the spread of each figure that `measure` gives for the training and test sentences of every fold.
pub fn report_folds(
    sentences: &[Sentence],
    count: usize,
    format: Figures,
    progress: &Progress,
    measure: impl Fn(&[Sentence], &[Sentence]) -> anyhow::Result<Measures>,
) -> anyhow::Result<()> {
    let mut by_fold = Vec::new();
    for (number, (train, test)) in (1..).zip(folds(sentences, count)?) {
        progress.stage(format!("fold {number} of {count}"));
        by_fold.push(measure(&train, test)?);
    }
    let width = by_fold[0].iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let (mut table, mut record) = (String::new(), Map::new());
    for &(name, _) in &by_fold[0] {
        let figures: Vec<f64> =
            by_fold.iter().flatten().filter(|(own, _)| *own == name).map(|(_, figure)| *figure).collect();
        let spread = Spread::of(&figures);
        table += &format!("{name:<width$}  {spread}\n");
        record.insert(name.into(), json!(spread));
        record[name]["folds"] = figures.into();
    }
    let text = if format == Figures::Json { format!("{}\n", json!(record)) } else { table };
    Ok(progress.suspend(|| io::stdout().write_all(text.as_bytes()))?)
}
