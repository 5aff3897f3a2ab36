//! What `parse train --folds` measures.

use rayon::prelude::*;
use sentval_corpus::{AttachmentScores, BracketScorer, Sentence};
use sentval_parse::treebank::Parser;

use crate::corpus::Measures;

/// The percentages that a parser gets on some sentences, by name.
pub fn measure(parser: &Parser, gold: &[Sentence]) -> anyhow::Result<Measures> {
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
