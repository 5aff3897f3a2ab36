//! The features of a CRF: templates say what to look at, and each feature is a 64-bit key.

mod cells;
mod template;
mod view;

pub use cells::mix;
pub(crate) use cells::{Cells, Features, Slot};
pub(crate) use template::Sort;
pub use template::Templates;
pub use view::plain;
pub(crate) use view::{shape, suffix};
