//! The features of a CRF: templates say what to look at, and each feature is a 64-bit key.

mod cells;
mod template;
mod view;

pub(crate) use cells::{Cells, Features, Slot, mix};
pub use template::Templates;
pub(crate) use view::{plain, shape, suffix};
