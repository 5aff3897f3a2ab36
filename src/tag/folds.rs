//! What `tag train --folds` measures.

use sentval_corpus::{Evaluation, Sentence, SupertagScores, column};
use sentval_tag::{Grouper, Tagger};

use crate::corpus::Measures;

/// The figures of a tagger, and of a grouper that learns from the same sentences, on some others.
pub fn measure(
    tagger: &Tagger,
    column: Option<&str>,
    train: &[Sentence],
    test: &[Sentence],
) -> anyhow::Result<Measures> {
    let (mut evaluation, mut predicted) = (Evaluation::default(), Vec::new());
    // A tagger for a numbered column goes by another name.
    let column = if tagger.column() == column::LABEL { column } else { Some(tagger.column()) };
    for sentence in test {
        let (gold, labels) = (&sentence.labels(column)?.values, tagger.tag(&tagger.inputs_of(sentence)?));
        if !(sentence.is_conllu() && gold.iter().all(|label| label == sentval_corpus::BLANK)) {
            evaluation.add(gold, &labels);
        }
        predicted.push(Sentence::new(sentence.words()).with(column::SUPERTAG, labels));
    }
    let mut figures = vec![("accuracy", evaluation.accuracy())];
    if tagger.scheme().is_some() {
        let spans = evaluation.spans();
        figures.extend([("precision", spans.precision()), ("recall", spans.recall()), ("f1", spans.f1())]);
    }
    if tagger.column() == column::SUPERTAG {
        let scores = SupertagScores::new(test, &predicted)?;
        figures.extend([("tag_accuracy", scores.tags.f1()), ("chunk_accuracy", scores.chunks.f1())]);
        if let Some(grouper) = Grouper::train(train)? {
            let regrouped: Vec<Sentence> = test.iter().map(|gold| grouper.group(gold.split_into_words())).collect();
            figures.push(("group_f1", SupertagScores::new(test, &regrouped)?.groups.f1()));
        }
    }
    Ok(figures)
}
