//! The files that a command's arguments name.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use walkdir::{DirEntry, WalkDir};

/// The path itself, or if it is a folder all the files under it that are not hidden, in order of name.
pub fn files_under(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if path == Path::new("-") || !fs::metadata(path).with_context(|| path.display().to_string())?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        // Its message holds its cause already.
        let entry = entry.map_err(|error| anyhow::anyhow!("{error}"))?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    if files.is_empty() {
        bail!("{} holds no files", path.display());
    }
    Ok(files)
}

/// A path without links, whether or not it exists yet. `-` is whatever standard input comes from.
pub fn resolved(path: &Path) -> PathBuf {
    let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
    let path = std::path::absolute(path).unwrap_or(path.into());
    let real = |ancestor: &Path| Some(ancestor.canonicalize().ok()?.join(path.strip_prefix(ancestor).ok()?));
    path.ancestors().find_map(real).unwrap_or(path.clone()).components().collect()
}

/// Refuses an output that is one of the inputs, or that the next run would find in a folder of them.
pub fn ensure_unread(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> anyhow::Result<()> {
    if output == Path::new("-") || is_device(output) {
        return Ok(());
    }
    let own = resolved(output);
    match inputs.into_iter().map(|input| resolved(input.as_ref())).find(|input| own.starts_with(input)) {
        Some(input) if input == own => bail!("{}: it is an input", cannot_write(output)),
        Some(_) => bail!("{}: it is in a folder of inputs", cannot_write(output)),
        None => Ok(()),
    }
}

pub fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
