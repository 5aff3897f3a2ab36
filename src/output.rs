//! Where a command's one result goes, and in what form.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use clap::ValueEnum;
use sentval_store::AtomicFile;

/// How figures are printed.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Figures {
    #[value(aliases = ["human", "text"])]
    Table,
    Json,
}

/// A file that is replaced whole, or standard output.
pub struct Output<'a>(Option<(&'a Path, AtomicFile)>);

impl<'a> Output<'a> {
    /// Standard output for no path or `-`. It is opened before the work, so that a wrong path is reported at once.
    pub fn create<'i>(path: Option<&'a Path>, inputs: impl IntoIterator<Item = &'i PathBuf>) -> anyhow::Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else { return Ok(Self(None)) };
        if let Some(input) = same_file(inputs, path) {
            bail!("{} is an input, so the output cannot be written there", input.display());
        }
        Ok(Self(Some((path, AtomicFile::create(path).with_context(|| cannot_write(path))?))))
    }

    pub fn write(self, text: &str) -> anyhow::Result<()> {
        let Some((path, mut file)) = self.0 else { return Ok(io::stdout().write_all(text.as_bytes())?) };
        file.write_all(text.as_bytes()).and_then(|()| file.commit()).with_context(|| cannot_write(path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The one of `files` that `path` names too, by whatever way.
pub fn same_file<'a>(files: impl IntoIterator<Item = &'a PathBuf>, path: &Path) -> Option<&'a PathBuf> {
    let path = path.canonicalize().ok()?;
    files.into_iter().find(|file| file.canonicalize().is_ok_and(|file| file == path))
}

/// The format of a drawing: the one given, or else the one that the output's extension names, or else the first.
pub fn drawing_format<F: ValueEnum>(given: Option<F>, output: Option<&Path>) -> anyhow::Result<F> {
    match (given, output.and_then(Path::extension).map(|extension| extension.to_string_lossy())) {
        (Some(format), _) => Ok(format),
        (None, None) => Ok(F::value_variants()[0].clone()),
        (None, Some(extension)) => F::from_str(&extension, true).map_err(|_| {
            let values = F::value_variants().iter().filter_map(F::to_possible_value);
            let names = Vec::from_iter(values.map(|value| value.get_name().to_owned()));
            anyhow!("cannot draw as `.{extension}`; the formats are {}", names.join(", "))
        }),
    }
}

/// How wide a drawing for the terminal may be.
pub fn columns() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(120, |(width, _)| width.0.into())
}
