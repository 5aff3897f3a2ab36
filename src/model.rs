//! Opens the model that an argument names.

use std::path::{Path, PathBuf};

use sentval_check::has_encoder;
use sentval_check::train::{NEEDED_PARTS, PARTS};
use sentval_store::Store;

/// What stands for the built-in model in place of a path. A file of that name is `./english`.
pub const BUILT_IN: &str = "english";

/// The built-in model, a model file, or a folder with a file for each part of a checker.
/// A file with only an encoder stands for the built-in model with that encoder.
pub fn open_model(path: &Path) -> anyhow::Result<Store> {
    if path == Path::new(BUILT_IN) {
        #[cfg(feature = "english")]
        return Ok(Store::from_static(sentval_english::ALL)?);
        #[cfg(not(feature = "english"))]
        anyhow::bail!("this build has no built-in model; name a model file");
    }
    if path.is_dir() {
        let files = PARTS.map(|part| part_file(path, part));
        let (needed, others) = files.split_at(NEEDED_PARTS);
        return Ok(Store::open_all(needed.iter().chain(others.iter().filter(|file| file.exists())))?);
    }
    let store = Store::open(path)?;
    let is_encoder = has_encoder(&store) && store.sections().all(|(name, _)| name.starts_with("encoder."));
    Ok(if is_encoder { open_model(Path::new(BUILT_IN))?.overlaid(store) } else { store })
}

/// Refuses to write a model over one of the files that it learns from.
pub fn refuse_overwriting(files: &[PathBuf], output: &Path) -> anyhow::Result<()> {
    match crate::output::same_file(files, output) {
        Some(file) => anyhow::bail!("{} is training data, so the model cannot be written there", file.display()),
        None => Ok(()),
    }
}

/// Where a part of a checker is in its folder.
pub fn part_file(folder: &Path, part: &str) -> PathBuf {
    folder.join(format!("{part}.sentval"))
}
