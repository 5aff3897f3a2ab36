//! Documents, configuration and the servers' requests.

use crate::Target;

pub const TARGETS: &[Target] = &[];
