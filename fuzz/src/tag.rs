//! Annotated files, and the taggers' models.

use crate::Target;

pub const TARGETS: &[Target] = &[];
