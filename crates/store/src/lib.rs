//! The model file: named sections with checksums, read in place and written atomically.
//!
//! A [`Writer`] adds sections; a [`Store`] hands them out as [`Array`]s, which keep the file mapped for as long as
//! they live, so a model needs no lifetime. The layout is in `docs/model-file.md`.
//!
//! ```
//! use sentval_store::{Array, Store, Writer};
//!
//! let mut writer = Writer::in_memory();
//! writer.add("tagger.weights", &[0.5f32, -1.0])?;
//! writer.add_json("tagger.labels", &["NOUN", "VERB"])?;
//! let store = Store::from_bytes(writer.finish()?)?;
//!
//! let weights: Array<f32> = store.array("tagger.weights")?;
//! let labels: Vec<String> = store.json("tagger.labels")?;
//! assert_eq!((weights[1], labels[1].as_str()), (-1.0, "VERB"));
//! # Ok::<(), sentval_store::Error>(())
//! ```

#[cfg(target_endian = "big")]
compile_error!("model files are little-endian and are read in place");

mod array;
mod atomic;
mod error;
mod format;
mod store;
mod writer;

pub use array::{Array, Bytes};
pub use atomic::{AtomicFile, write_atomically};
pub use error::{Error, Result};
pub use format::{ALIGNMENT, is_model_file};
pub use store::Store;
pub use writer::{SectionWriter, Writer};
