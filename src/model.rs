//! Opens the model that an argument names.

use std::path::Path;

use sentval_check::train::PARTS;
use sentval_store::Store;

/// What stands for the built-in model in place of a path. A file of that name is `./english`.
pub const BUILT_IN: &str = "english";

/// The built-in model, a model file, or a folder with a file for each part of a checker.
pub fn open_model(path: &Path) -> anyhow::Result<Store> {
    if path == Path::new(BUILT_IN) {
        #[cfg(feature = "english")]
        return Ok(Store::from_static(&[sentval_english::CHECKER, &[sentval_english::TAGGERS]].concat())?);
        #[cfg(not(feature = "english"))]
        anyhow::bail!("this build has no built-in model; name a model file");
    }
    if path.is_dir() {
        return Ok(Store::open_all(PARTS.map(|part| path.join(format!("{part}.sentval"))))?);
    }
    Ok(Store::open(path)?)
}
