//! Users' text in CSV.

use std::borrow::Cow;

/// The text with an apostrophe before it, if a spreadsheet would otherwise run it as a formula.
pub fn as_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
