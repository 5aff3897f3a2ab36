//! `sentval parse train --folds`: measuring a parser on a treebank too small to spare a test set.

use std::io::{self, Write};

use rayon::prelude::*;
use sentval_corpus::{AttachmentScores, BracketScorer, Sentence, Spread, folds};
use sentval_parse::treebank::{Parser, Training};
use serde_json::{Map, json};

use crate::corpus::Figures;
use crate::progress::Progress;

/// The percentages that a parser gets on some sentences, by name.
fn measure(parser: &Parser, gold: &[Sentence]) -> anyhow::Result<Vec<(&'static str, f64)>> {
    let mut predicted = gold.to_vec();
    predicted.par_iter_mut().for_each(|sentence| parser.annotate(sentence));
    let mut scorer = BracketScorer::default();
    for (gold, predicted) in gold.iter().zip(&predicted) {
        scorer.add(&*gold.bracketed()?, &*predicted.bracketed()?);
    }
    let brackets = scorer.all().brackets;
    let mut figures = vec![("recall", brackets.recall()), ("precision", brackets.precision()), ("f1", brackets.f1())];
    if parser.has_dependencies() {
        let arcs = AttachmentScores::new(gold, &predicted)?;
        figures.extend([("uas", arcs.uas.f1()), ("las", arcs.las.f1())]);
    }
    Ok(figures)
}

/// Prints each figure's spread over the folds.
pub fn report(
    sentences: &[Sentence],
    count: usize,
    training: &Training,
    format: Figures,
    progress: &Progress,
) -> anyhow::Result<()> {
    let mut by_fold = Vec::new();
    for (number, (train, test)) in (1..).zip(folds(sentences, count)?) {
        progress.stage(format!("fold {number} of {count}"));
        by_fold.push(measure(&Parser::train(&train, training)?, test)?);
    }
    let (mut table, mut record) = (String::new(), Map::new());
    for (place, &(name, _)) in by_fold[0].iter().enumerate() {
        let figures: Vec<f64> = by_fold.iter().map(|figures| figures[place].1).collect();
        let spread = Spread::of(&figures);
        table += &format!("{name:<10} {spread}\n");
        record.insert(name.into(), json!(spread));
        record[name]["folds"] = figures.into();
    }
    let text = if format == Figures::Json { format!("{}\n", json!(record)) } else { table };
    Ok(progress.suspend(|| io::stdout().write_all(text.as_bytes()))?)
}
