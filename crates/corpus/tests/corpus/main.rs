//! The library through its public interface.

mod corpora;
mod dependencies;
mod formats;
mod hindi;
mod lint;
mod scoring;
mod spans;
mod split;
mod trees;

use std::path::PathBuf;

use sentval_corpus::{Format, ReadOptions, Reader, Sentence, Writer};
use sentval_text::Input;

/// A file of the public corpora, if `SENTVAL_DATA` says where they are.
fn input(name: &str) -> Option<Input> {
    Some(Input::new(PathBuf::from(std::env::var_os("SENTVAL_DATA")?).join("annotated").join(name)))
}

fn corpus(name: &str) -> Option<Vec<Sentence>> {
    input(name).map(|input| read(input.text().unwrap()))
}

fn try_read(text: impl AsRef<[u8]>, options: &ReadOptions) -> Result<(Format, Vec<Sentence>), String> {
    let reader = Reader::open(&Input::memory("file", text), options).map_err(|error| error.to_string())?;
    Ok((reader.format(), reader.collect::<Result<_, _>>().map_err(|error| error.to_string())?))
}

fn read(text: impl AsRef<[u8]>) -> Vec<Sentence> {
    try_read(text, &ReadOptions::default()).unwrap().1
}

fn error(text: &str) -> String {
    try_read(text, &ReadOptions::default()).unwrap_err()
}

fn write(sentences: &[Sentence], format: Format) -> String {
    let mut text = String::new();
    sentences.iter().for_each(|sentence| Writer::new(format).write(sentence, &mut text).unwrap());
    text
}
