//! What `parse train --folds` measures.

use rayon::prelude::*;
use sentval_corpus::{AttachmentScores, BracketScorer, Sentence};
use sentval_parse::treebank::Parser;

use crate::corpus::Measures;

/// The percentages that a parser gets on some sentences, by name. The last sums them up.
pub fn measure(parser: &Parser, gold: &[Sentence]) -> anyhow::Result<Measures> {
    let is_comparable = !parser.has_dependencies() || gold.iter().all(|sentence| sentence.heads().is_some());
    anyhow::ensure!(is_comparable, "a parser of dependencies cannot be measured on trees of phrases");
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
