//! The tagger, the name finder and the parser that `--treebank` and `--entities` give.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use sentval_check::score::NAME_COLUMN;
use sentval_corpus::{BLANK, Cell, OUTSIDE, Problem, Sentence, column, is_span_label};
use sentval_parse::treebank::{self, Parser};
use sentval_store::{Store, Writer};
use sentval_tag::{Pipeline, Tagger, Training};

use crate::corpus::ReadArguments;
use crate::parse::read_treebank;
use crate::progress::Progress;

/// The parts `taggers` and `parser`, as far as the files allow.
pub fn train(treebank: &[PathBuf], entities: &[PathBuf], progress: &Progress) -> anyhow::Result<[Option<Store>; 2]> {
    let trees = if treebank.is_empty() { Vec::new() } else { read_treebank(treebank, &ReadArguments::default())? };
    let names = if entities.is_empty() { Vec::new() } else { read_names(entities)? };
    let mut taggers = Vec::new();
    for (name, sentences) in [("tagger", &tagged(&trees)), ("name finder", &names)] {
        if !sentences.is_empty() {
            let report = |epoch: sentval_tag::Epoch| progress.stage(format!("{name}: epoch {}", epoch.number));
            taggers.push(Tagger::train(sentences, &Training::default(), report).context(name)?);
            progress.log(&format!("{name}: done, from {} sentences", sentences.len()));
        }
    }
    let mut taggers = taggers.into_iter();
    let pipeline = taggers.next().map(|first| {
        let mut pipeline = Pipeline::from(first);
        part(|writer| Ok(taggers.try_for_each(|tagger| pipeline.push(tagger)).and_then(|()| pipeline.save(writer))?))
    });
    let parser = (!trees.is_empty()).then(|| {
        progress.stage("parser");
        let parser = Parser::train(&trees, &treebank::Training::default())?;
        progress.log(&format!("parser: done, from {} trees", trees.len()));
        part(|writer| Ok(parser.save(writer)?))
    });
    Ok([pipeline.transpose()?, parser.transpose()?])
}

fn part(write: impl FnOnce(&mut Writer) -> anyhow::Result<()>) -> anyhow::Result<Store> {
    let mut writer = Writer::in_memory();
    write(&mut writer)?;
    Ok(Store::from_bytes(writer.finish()?)?)
}

/// The words and tags alone, since the tagger will meet raw text. They are the language's own tags if there are any.
fn tagged(trees: &[Sentence]) -> Vec<Sentence> {
    let with = |name| {
        let has_tags = |tags: &&[Cell]| tags.iter().any(|tag| tag != BLANK);
        let own = trees.iter().filter_map(|tree| Some((tree.words(), tree.column(name).filter(has_tags)?)));
        own.map(|(words, tags)| Sentence::new(words).with(name, tags)).collect::<Vec<_>>()
    };
    [column::XPOS, column::UPOS].into_iter().map(with).find(|sentences| !sentences.is_empty()).unwrap_or_default()
}

/// The words, with the last column whose labels are those of spans, such as `B-PER` and `O`.
fn read_names(files: &[PathBuf]) -> anyhow::Result<Vec<Sentence>> {
    let mut sentences = Vec::new();
    ReadArguments::default().for_each(files, |file, sentence| {
        let columns = sentence.columns().iter().rev().take_while(|own| own.name != column::FORM);
        let Some(names) = columns.into_iter().find(|own| own.values.iter().all(|label| is_span_label(label))) else {
            let last = sentence.labels(None).map_err(|problem| problem.at(file, sentence.line))?;
            let label = last.values.iter().find(|label| !is_span_label(label)).cloned().unwrap_or_default();
            return Err(Problem::NoSpanLabel(label.into()).at(file, sentence.line).into());
        };
        sentences.push(Sentence::new(sentence.words()).with(NAME_COLUMN, &names.values));
        Ok(())
    })?;
    let mut labels = sentences.iter().filter_map(|sentence| sentence.column(NAME_COLUMN)).flatten();
    ensure!(labels.any(|label| label != OUTSIDE), "{}: no name is marked", files[0].display());
    Ok(sentences)
}
