//! The paragraphs of plain text, whether it is hard-wrapped or has a paragraph on each line.

use std::ops::Range;

use crate::paragraph::Paragraph;
use crate::{Block, Role};

/// Text is wrapped at a width within these bounds, in characters.
const WRAP_WIDTHS: Range<usize> = 36..130;

/// The paragraphs of `source`, each with the offset of its first line. `at_top` says that it starts a document.
pub(crate) fn paragraphs(source: &str, at_top: bool) -> Vec<(usize, Paragraph)> {
    let mut paragraphs: Vec<(usize, Paragraph)> = Vec::new();
    let mut offset = if at_top { front_matter_length(source) } else { 0 };
    let mut previous: Option<(&str, usize)> = None;
    let mut fenced = false;
    for whole_line in source[offset..].split_inclusive('\n') {
        let line_start = offset;
        offset += whole_line.len();
        let line = whole_line.trim();
        let is_fence = line.starts_with("```") && !line[3..].trim_start_matches('`').contains('`');
        fenced ^= is_fence;
        if fenced || is_fence || !line.contains(char::is_alphanumeric) {
            previous = None;
            continue;
        }
        let unquoted = line.trim_start_matches(['>', ' ']);
        let item = after_list_marker(unquoted);
        let content = item.unwrap_or(unquoted);
        let end = line_start + whole_line.trim_end().len();
        let start = end - content.len();
        let wrapped = previous.filter(|&(before, _)| item.is_none() && continues(before, content));
        match (wrapped, paragraphs.last_mut()) {
            (Some((before, _)), Some(_)) if ends_inside_word(before) => {}
            (Some((_, previous_end)), Some((_, paragraph))) => paragraph.push(" ", previous_end..start),
            _ => {
                let role = if item.is_some() { Role::Fragment } else { Role::Body };
                let own = if item.is_some() { Block::Item } else { Block::Text };
                let block = if line.starts_with('>') { own.within(Block::Quotation) } else { own };
                paragraphs.push((line_start, Paragraph { role, block, ..Paragraph::default() }));
            }
        }
        paragraphs.last_mut().expect("one was just started").1.push(content, start..end);
        previous = (!line.starts_with('#')).then_some((line, end));
    }
    paragraphs
}

/// The bytes of a byte-order mark, and of a YAML or TOML block, that open the document.
pub(crate) fn front_matter_length(source: &str) -> usize {
    let text = source.trim_start_matches('\u{FEFF}');
    let (mark, mut lines) = (source.len() - text.len(), text.split_inclusive('\n'));
    let Some(opening) = lines.next().filter(|line| matches!(line.trim_end(), "---" | "+++")) else { return mark };
    let mut length = mark + opening.len();
    for (index, line) in lines.enumerate() {
        length += line.len();
        // A rule at the top of a page is followed by a blank line or prose, not by a setting.
        if index == 0 && !line.contains([':', '=', '#', '[']) {
            break;
        }
        if line.trim_end() == opening.trim_end() || line.trim_end() == "..." {
            return length;
        }
    }
    mark
}

/// What follows the bullet, number or heading sign that opens `line`.
fn after_list_marker(line: &str) -> Option<&str> {
    let (marker, rest) = line.split_once(char::is_whitespace)?;
    let label = marker.strip_suffix(['.', ')']).map(|label| label.trim_start_matches('('));
    let numbered = label.is_some_and(|label| {
        matches!(label.len(), 1..=2) && label.bytes().all(|byte| byte.is_ascii_digit())
            || marker.ends_with(')') && matches!(label.as_bytes(), [b'a'..=b'z'])
    });
    let bullet = matches!(marker, "-" | "*" | "+" | "•" | "◦" | "▪") || marker.bytes().all(|byte| byte == b'#');
    (numbered || bullet).then(|| rest.trim_start())
}

/// Whether a line is wrapped at a hyphen, as in "well-known".
fn ends_inside_word(line: &str) -> bool {
    line.strip_suffix('-').is_some_and(|before| before.ends_with(char::is_alphabetic))
}

/// Whether `line` goes on from the line `before`: it starts in mid-sentence, or its first word did not fit there.
fn continues(before: &str, line: &str) -> bool {
    if !line.starts_with(char::is_uppercase) {
        return true;
    }
    let width = |text: &str| crate::normalize(text).chars().take(WRAP_WIDTHS.end).count();
    let filled = width(before) + 1 + line.split_whitespace().next().map_or(0, width);
    let words = || before.split_whitespace().filter(|word| word.len() > 3);
    let title = || words().all(|word| !word.starts_with(char::is_lowercase));
    WRAP_WIDTHS.contains(&filled) && 5 * filled >= 4 * width(line) && !title()
}
