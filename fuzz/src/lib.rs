//! Fuzz targets. Each reads some bytes as one of the project's formats, and uses whatever it could read.
//!
//! A target may be refused with an error, but must not panic, hang or exhaust memory. `fuzz/run` searches for inputs that
//! do, and the tests replay those that were found.

mod check;
mod damage;
mod lm;
mod parse;
mod tag;
mod text;

use std::fs;
use std::path::{Path, PathBuf};

/// One parser or loader to fuzz.
pub struct Target {
    /// What `fuzz/run` and the folder of its finds call it.
    pub name: &'static str,
    /// Sound inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Reads an input and uses the result. Returns whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
}

/// Every target.
pub fn targets() -> impl Iterator<Item = &'static Target> {
    [check::TARGETS, lm::TARGETS, parse::TARGETS, tag::TARGETS, text::TARGETS].into_iter().flatten()
}

/// The files in a folder of the repository whose names end in one of these ways, in order of name.
pub fn files(folder: &str, endings: &[&str]) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder)).into_iter().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("the repository can be read").path()).collect();
    paths.retain(|path| endings.iter().any(|ending| path.to_string_lossy().ends_with(ending)));
    paths.sort();
    paths
}

/// The contents of those [`files`].
fn contents(folder: &str, endings: &[&str]) -> Vec<Vec<u8>> {
    files(folder, endings).iter().map(|path| fs::read(path).expect("the repository can be read")).collect()
}
