//! The directives of site generators, hidden from a parser that does not know them. Each byte keeps its offset.

use std::ops::Range;

use super::{Prose, is_among};
use crate::Format;

/// A run of these hides something that stands in its sentence as a word. It is allowed in a link's address.
pub const OPAQUE: char = '\u{7F}';
/// A run of these hides something that takes no part in its sentence.
pub const UNSEEN: char = '\u{2}';

/// A tag that is not closed within this many bytes is text.
const MAX_TAG_BYTES: usize = 4096;
/// Liquid, Jinja and Hugo tags whose contents, up to their closing tag, are not prose.
const VERBATIM_TAGS: &str = "highlight comment code codeblock mermaid math katex latex plantuml graphviz";

struct Masker<'a> {
    source: &'a str,
    masked: Vec<u8>,
    /// Where `source` starts in its document.
    offset: usize,
    prose: &'a mut Prose,
    is_mdx: bool,
    /// Nothing that opens before this offset is taken for a tag, so that unclosed ones cost linear time.
    text_until: usize,
    /// The verbatim tags that are known to have no closing tag further on.
    unclosed: Vec<&'a str>,
}

/// Masks the template tags and MathJax formulas in the text between two HTML tags.
pub fn html_text(text: &str, offset: usize, prose: &mut Prose) -> String {
    let mut masker = Masker::new(text, offset, prose, false);
    let mut at = 0;
    while let Some(start) = text[at..].find(['{', '\\', '$']).map(|skip| at + skip) {
        at = masker.template(start).or_else(|| masker.formula(start)).unwrap_or(start + 1);
    }
    masker.finish()
}

/// Masks the directives of Hugo, Liquid, Jinja, MkDocs, Docusaurus, Pandoc and MDX outside code.
pub fn markdown(source: &str, offset: usize, format: Format, prose: &mut Prose) -> String {
    let mut masker = Masker::new(source, offset, prose, format == Format::Mdx);
    let (mut at, mut fence) = (0, None::<&str>);
    while at < source.len() {
        let end = line_end(source, at);
        let line = source[at..end].trim_start_matches([' ', '\t', '>']).trim_end();
        let marks = ['`', '~'].map(|mark| &line[..line.len() - line.trim_start_matches(mark).len()]);
        let marks = marks.into_iter().find(|marks| marks.len() >= 3 && !line[marks.len()..].contains('`'));
        let end = match (fence, marks) {
            (Some(open), Some(marks)) if marks == line && marks.starts_with(open) => {
                fence = None;
                end
            }
            (Some(_), _) => end,
            (None, Some(marks)) => {
                fence = Some(marks);
                end
            }
            (None, None) => masker.line(at..end),
        };
        at = end + 1;
    }
    masker.finish()
}

fn line_end(source: &str, at: usize) -> usize {
    source[at..].find('\n').map_or(source.len(), |length| at + length)
}

impl<'a> Masker<'a> {
    fn new(source: &'a str, offset: usize, prose: &'a mut Prose, is_mdx: bool) -> Self {
        Self { source, masked: source.into(), offset, prose, is_mdx, text_until: 0, unclosed: Vec::new() }
    }

    fn finish(self) -> String {
        String::from_utf8(self.masked).expect("whole characters are replaced, by ASCII")
    }

    /// Masks a line, and returns the end of the last line that its directives reach.
    fn line(&mut self, span: Range<usize>) -> usize {
        let whole = self.source[span.clone()].trim_end();
        let line = whole.trim_start();
        let (start, end) = (span.start + whole.len() - line.len(), span.start + whole.len());
        let starts = |openings: &[&str]| openings.iter().any(|opening| line.starts_with(opening));
        if starts(&["!!! ", "??? ", "???+ ", "=== \"", "===! \"", "===+ \""]) {
            // As an item of a list, an admonition keeps its indented body from being read as code.
            self.fill(start..end, UNSEEN);
            self.masked[start..start + 4].copy_from_slice(b"-   ");
        } else if starts(&[":::", "///", "--8<--", "*["]) && (!line.starts_with('*') || line.contains("]:"))
            || line.eq_ignore_ascii_case("[toc]")
        {
            self.blank(start..end);
        } else if self.is_mdx && start == span.start && starts(&["import ", "export "]) && self.opens_block(start) {
            let length = self.source[start..].split_inclusive('\n').take_while(|line| !line.trim().is_empty());
            let end = start + length.map(str::len).sum::<usize>();
            self.blank(start..end);
            return end - 1;
        } else {
            if self.is_mdx && line.starts_with(char::is_alphabetic) && start >= span.start + 4 {
                // MDX has no indented code.
                self.fill(span.start..start, UNSEEN);
            }
            // The key that types `#` on some keyboards, held a moment too long, makes the next space a no-break one.
            let after_marks = line.trim_start_matches('#');
            if after_marks.len() < line.len() && after_marks.starts_with('\u{A0}') {
                let space = end - after_marks.len();
                self.blank(space..space + '\u{A0}'.len_utf8());
            }
            return self.inline(start..span.end);
        }
        span.end
    }

    fn opens_block(&self, line_start: usize) -> bool {
        self.source[..line_start].lines().next_back().is_none_or(|before| before.trim().is_empty())
    }

    fn inline(&mut self, Range { start: mut at, mut end }: Range<usize>) -> usize {
        let mut ticks_close = true;
        while let Some(start) = self.source[at..end].find(['`', '{', '<', '\\']).map(|skip| at + skip) {
            let rest = &self.source[start..end];
            let after = match rest.as_bytes()[0] {
                b'`' => {
                    let ticks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
                    let length = ticks_close.then(|| rest[ticks.len()..].find(ticks)).flatten();
                    ticks_close = length.is_some();
                    Some(start + ticks.len() + length.map_or(0, |length| length + ticks.len()))
                }
                b'\\' if rest[1..].starts_with(['`', '{', '<', '\\']) => Some(start + 2),
                b'\\' if rest[1..].starts_with('(') => self.formula(start),
                b'{' => self.template(start).or_else(|| self.braces(start)),
                b'<' if self.is_mdx => self.component(start),
                _ => None,
            };
            at = after.unwrap_or(start + 1);
            if at > end {
                end = line_end(self.source, at);
            }
        }
        end
    }

    /// The text in which whatever opens at `start` must close.
    fn reach(&self, start: usize) -> Option<&'a str> {
        let source = self.source;
        (start >= self.text_until).then(|| &source[start..source.floor_char_boundary(start + MAX_TAG_BYTES)])
    }

    /// The end of what `closing` closes before the paragraph ends.
    fn closed_by(&mut self, start: usize, closing: &str) -> Option<usize> {
        let reach = self.reach(start)?;
        let is_gap = |rest: &str| rest.starts_with("\n\n") || rest.starts_with("\n\r\n");
        let mut places = memchr::memchr2_iter(b'\n', closing.as_bytes()[0], &reach.as_bytes()[2..]).map(|at| at + 2);
        let stop = places.find(|&at| reach[at..].starts_with(closing) || is_gap(&reach[at..]));
        let stop = stop.unwrap_or(reach.len());
        if reach[stop..].starts_with(closing) {
            return Some(start + stop + closing.len());
        }
        self.text_until = start + stop;
        None
    }

    fn formula(&mut self, start: usize) -> Option<usize> {
        let pairs = [("\\(", "\\)"), ("\\[", "\\]"), ("$$", "$$")];
        let (_, closing) = pairs.into_iter().find(|(opening, _)| self.source[start..].starts_with(opening))?;
        let end = self.closed_by(start, closing)?;
        self.fill(start..end, OPAQUE);
        Some(end)
    }

    /// `{{ value }}`, `{% tag %}`, `{{< shortcode >}}` or `{# comment #}`.
    fn template(&mut self, start: usize) -> Option<usize> {
        let source = self.source;
        let pairs = [("{{", "}}"), ("{%", "%}"), ("{# ", "#}")];
        let (opening, closing) = pairs.into_iter().find(|(opening, _)| source[start..].starts_with(opening))?;
        let mut end = self.closed_by(start, closing)?;
        let inside = &source[start + 2..end - 2];
        let is_shortcode = opening == "{{" && inside.starts_with(['<', '%']);
        let call = inside.trim_start_matches(['<', '%', '-', ' ']);
        let name = call.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let is_call = is_shortcode || opening == "{%";
        let is_control = opening == "{%" && !is_among(name, "include link post_url cite url octicon data gist");
        if opening == "{# " {
            self.prose.comment(inside, self.offset + start..self.offset + end);
        }
        let verbatim_end = (is_call && is_among(name, VERBATIM_TAGS)).then(|| self.closing_tag(name, end)).flatten();
        end = verbatim_end.unwrap_or(end);
        let is_unseen = is_control && verbatim_end.is_none() || opening == "{# " || call.starts_with('/');
        self.hide(start..end, if is_unseen || name == "comment" { UNSEEN } else { OPAQUE });
        Some(end)
    }

    /// The end of `{% endname %}` or `{{< /name >}}`.
    fn closing_tag(&mut self, name: &'a str, from: usize) -> Option<usize> {
        if self.unclosed.contains(&name) {
            return None;
        }
        let closes = |&at: &usize| {
            let before = &self.source[..at];
            let before = before.strip_suffix("end").or(before.trim_end_matches(' ').strip_suffix('/'));
            before.is_some_and(|before| before.trim_end_matches([' ', '-']).ends_with(['%', '<']))
        };
        let tag = self.source[from..].match_indices(name).map(|(skip, _)| from + skip).find(closes);
        let end = tag.and_then(|tag| Some(tag + self.source[tag..].find('}')? + 1));
        self.unclosed.extend(end.is_none().then_some(name));
        end.map(|end| end + usize::from(self.source[end..].starts_with('}')))
    }

    /// An MDX expression, a list of attributes such as `{: .note}`, or a MyST role.
    fn braces(&mut self, start: usize) -> Option<usize> {
        let rest = &self.source[start + 1..];
        let is_attributes = rest.starts_with([':', '#', '.']);
        let after_name = rest.trim_start_matches(|c: char| c.is_ascii_lowercase() || matches!(c, ':' | '-'));
        let is_role = after_name.starts_with("}`");
        if !self.is_mdx && !is_attributes && !is_role {
            return None;
        }
        let end = if rest.starts_with("/*") { self.closed_by(start, "*/}") } else { self.balanced(start, b'}') }?;
        let comment = self.source[start + 1..end - 1].strip_prefix("/*").and_then(|text| text.strip_suffix("*/"));
        if let Some(text) = comment {
            self.prose.comment(text, self.offset + start..self.offset + end);
        }
        self.hide(start..end, if is_attributes || is_role || comment.is_some() { UNSEEN } else { OPAQUE });
        Some(end)
    }

    /// The tag of a JSX component.
    fn component(&mut self, start: usize) -> Option<usize> {
        let rest = &self.source[start + 1..];
        if !rest.strip_prefix('/').unwrap_or(rest).starts_with(|c: char| c.is_ascii_uppercase() || c == '>') {
            return None;
        }
        let end = self.balanced(start, b'>')?;
        self.hide(start..end, if self.source[..end].ends_with("/>") { OPAQUE } else { UNSEEN });
        Some(end)
    }

    /// The end of the first `closing` byte that is in no inner braces and no quoted attribute.
    fn balanced(&mut self, start: usize, closing: u8) -> Option<usize> {
        let (reach, mut depth, mut quoted) = (self.reach(start)?, 0usize, false);
        for (at, byte) in reach.bytes().enumerate().skip(1) {
            match byte {
                b'"' if depth == 0 => quoted = !quoted,
                _ if quoted => {}
                _ if byte == closing && depth == 0 => return Some(start + at + 1),
                b'{' => depth += 1,
                b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        self.text_until = start + reach.len();
        None
    }

    /// Masks a tag. One that has its lines to itself parts paragraphs.
    fn hide(&mut self, span: Range<usize>, mask: char) {
        let before = self.source[..span.start].trim_end_matches([' ', '\t']);
        let after = self.source[span.end..].trim_start_matches([' ', '\t', '\r']);
        // Wrapping may leave an inline tag alone on a line of a paragraph.
        let in_sentence = before.strip_suffix('\n').is_some_and(|line| line.trim_end_matches('\r').ends_with(goes_on));
        let starts_line = before.ends_with('\n') || before.is_empty() && self.offset == 0;
        if starts_line && (after.is_empty() || after.starts_with('\n')) && !in_sentence {
            self.blank(span)
        } else {
            self.fill(span, mask)
        }
    }

    fn fill(&mut self, span: Range<usize>, mask: char) {
        self.masked[span].fill(mask as u8);
    }

    fn blank(&mut self, span: Range<usize>) {
        self.masked[span].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
}

/// Whether a sentence is likely to go on after a line that ends so.
fn goes_on(character: char) -> bool {
    character.is_alphabetic() || character == ','
}
