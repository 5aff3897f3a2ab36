//! The values of settings, which mean the same in a configuration, on the command line and in a request.

use sentval_check::Dialect;

use crate::{Error, Result};

/// The dialect `any`, `us` or `gb`, in any letter case.
pub fn dialect_named(name: &str) -> Result<Dialect> {
    match &*name.to_ascii_lowercase() {
        "any" => Ok(Dialect::Any),
        "us" => Ok(Dialect::Us),
        "gb" => Ok(Dialect::Gb),
        _ => Err(Error::Setting(format!("the dialect is “any”, “us” or “gb”, not “{name:.40}”"))),
    }
}

/// `value`, if it can be a least confidence. The error calls it `name`.
pub fn confidence(name: &str, value: f32) -> Result<f32> {
    let is_probability = (0.0..=1.0).contains(&value);
    if is_probability { Ok(value) } else { Err(Error::Setting(format!("{name} is a number from 0 to 1"))) }
}
