//! Scoring parses, as the field's two standard scorers do.

pub(crate) mod attachment;
pub(crate) mod brackets;
mod flat;
pub(crate) mod parameters;
mod report;
pub(crate) mod supertags;
