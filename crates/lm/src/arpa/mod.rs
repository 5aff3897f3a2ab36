//! The ARPA text format.

mod entries;
mod read;
mod write;

pub use read::ArpaOptions;
pub(crate) use read::read;
pub(crate) use write::write;
