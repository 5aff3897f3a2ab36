//! Annotating sentences, which are cut from texts or come as words.

use anyhow::{Context, ensure};
use pyo3::prelude::*;
use rayon::prelude::*;
use sentval_corpus::Sentence;
use sentval_text::Offsets;

use crate::texts::{Texts, span_in};
use crate::work;

/// The span of each token in its text, if it was cut from one, and each column's name and values.
pub type SentenceRow = (Vec<(usize, usize)>, Vec<(String, Vec<String>)>);
/// A sentence that is cut already: its words, and then any other columns.
pub type Columns = Vec<Vec<String>>;
/// Sentences, each with what annotating it returned.
pub type Annotated<T> = Vec<(SentenceRow, T)>;

pub fn each_in_texts<T: Send>(
    py: Python<'_>,
    texts: &Texts,
    cut: impl Fn(&str) -> Vec<Sentence> + Sync,
    annotate: impl Fn(&mut Sentence) -> anyhow::Result<T> + Sync,
) -> PyResult<Vec<Option<Annotated<T>>>> {
    work::run(py, |interruption| {
        let in_text = |text: &str| {
            interruption.check()?;
            let (mut sentences, mut offsets) = (cut(text), Offsets::in_code_points(text));
            let results = sentences.par_iter_mut().map(|one| interruption.check().and_then(|()| annotate(one)));
            let results: Vec<T> = results.collect::<anyhow::Result<_>>()?;
            Ok(sentences.into_iter().map(|sentence| row(sentence, &mut offsets)).zip(results).collect())
        };
        Ok(texts.in_rows(texts.present().into_par_iter().map(in_text).collect::<anyhow::Result<Vec<_>>>()?))
    })
}

pub fn each_of<T: Send>(
    py: Python<'_>,
    sentences: &[Columns],
    annotate: impl Fn(&mut Sentence) -> anyhow::Result<T> + Sync,
) -> PyResult<Annotated<T>> {
    work::each(py, sentences, |_, columns| {
        let mut sentence = sentence_of(columns)?;
        let result = annotate(&mut sentence)?;
        Ok((row(sentence, &mut Offsets::in_code_points("")), result))
    })
}

/// The columns after the words go by number, as in a column file.
pub fn sentence_of(columns: &Columns) -> anyhow::Result<Sentence> {
    let (words, others) = columns.split_first().context("a token must have a word")?;
    ensure!(others.iter().all(|column| column.len() == words.len()), "the tokens must have equally many columns");
    let add = |sentence: Sentence, (number, values): (usize, _)| sentence.with(&number.to_string(), values);
    Ok((2..).zip(others).fold(Sentence::new(words), add))
}

fn row(sentence: Sentence, offsets: &mut Offsets) -> SentenceRow {
    let in_text = sentence
        .source
        .iter()
        .flat_map(|source| source.tokens.iter().map(|token| source.offset + token.start..source.offset + token.end));
    let strings = |cells: &[sentval_corpus::Cell]| cells.iter().map(|cell| cell.as_str().into()).collect();
    let columns = sentence.columns().iter().map(|column| (column.name.clone(), strings(&column.values)));
    (in_text.map(|span| span_in(offsets, span)).collect(), columns.collect())
}
