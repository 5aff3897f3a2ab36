//! Grammars, and the parsers' models.

use crate::Target;

pub const TARGETS: &[Target] = &[];
