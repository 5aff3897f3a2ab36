//! The module `sentval._native`. It turns values into Python's and runs work on all cores; the classes that users
//! see, with their documentation, are in `python/sentval`.

#![cfg(feature = "extension")]

mod category;
mod check;
mod files;
mod grammar;
mod kenlm;
mod lm;
mod parser;
mod score;
mod sentences;
mod tag;
mod texts;
mod tree;
mod work;

use pyo3::prelude::*;

#[pymodule(gil_used = true)]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        category::CategoryModel,
        check::Checker,
        files::{copy_atomically, write_atomically},
        grammar::Grammar,
        kenlm::{FullScoreReturn, Model, State},
        lm::{LanguageModel, perplexities},
        parser::Parser,
        score::Scorer,
        tag::{Tagger, spans},
        texts::Texts,
        tree::{brackets, draw_svg, draw_text},
        work::set_threads,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, whose first item is the program's name, and returns the exit status.
    #[pyfunction]
    fn run(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        // A panic ends as it does in a Rust program, which also flushes its output.
        let status = py.detach(|| std::panic::catch_unwind(|| sentval::run(arguments)).unwrap_or(101));
        let _ = std::io::stdout().flush();
        status
    }
}
