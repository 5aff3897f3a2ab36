//! The model file, and the formats of n-gram models.

use crate::Target;

pub const TARGETS: &[Target] = &[];
