//! The checker's model, its encoder and its training inputs.

use crate::Target;

pub const TARGETS: &[Target] = &[];
