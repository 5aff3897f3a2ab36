//! Writing files so that they appear whole or not at all.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use anyhow::Context;
use pyo3::prelude::*;
use sentval_store::AtomicFile;

use crate::work;

#[pyfunction]
pub fn copy_atomically(py: Python<'_>, source: PathBuf, target: PathBuf) -> PyResult<()> {
    let copy = || {
        let mut file = AtomicFile::create(&target)?;
        io::copy(&mut File::open(&source)?, &mut file)?;
        file.commit()
    };
    work::here(py, || copy().with_context(|| format!("cannot copy {} to {}", source.display(), target.display())))
}

#[pyfunction]
pub fn write_atomically(py: Python<'_>, path: PathBuf, text: &str) -> PyResult<()> {
    let write = || sentval_store::write_atomically(&path, text);
    work::here(py, || write().with_context(|| format!("cannot write {}", path.display())))
}
