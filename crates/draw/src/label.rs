//! Users' text as it appears in a drawing.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

/// The text without the characters that would command a terminal or that XML forbids.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    if text.contains(is_forbidden) { text.replace(is_forbidden, "\u{FFFD}").into() } else { text.into() }
}

/// How many columns of a terminal the printable text takes.
pub(crate) fn columns(text: &str) -> usize {
    printable(text).width()
}

/// The printable text, safe between XML tags and in an attribute's double quotes.
pub(crate) fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
