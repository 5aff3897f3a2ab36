//! The paragraphs of Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::Role;
use crate::paragraph::Paragraph;
use crate::plain::front_matter_length;
use crate::token::OBJECT;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_GFM);
const CODE_ELEMENTS: [&str; 5] = ["code", "kbd", "samp", "tt", "var"];

pub(crate) fn paragraphs(source: &str) -> Vec<Paragraph> {
    let skipped = front_matter_length(source);
    let mut reader = Reader::default();
    for (event, span) in Parser::new_ext(&source[skipped..], EXTENSIONS).into_offset_iter() {
        let span = span.start + skipped..span.end + skipped;
        reader.read(event, &source[span.clone()], span);
    }
    reader.end_paragraph();
    reader.paragraphs
}

#[derive(Default)]
struct Reader {
    paragraphs: Vec<Paragraph>,
    current: Paragraph,
    /// How many open elements hide their text, and how many hold fragments.
    hiding: usize,
    fragments: usize,
    /// For each open link, whether its text is its address.
    autolinks: Vec<bool>,
    in_html_code: bool,
    /// Whether code, a list or a quotation has just ended; a sentence may go on after one.
    after_display: bool,
}

impl Reader {
    fn read(&mut self, event: Event<'_>, raw: &str, span: Range<usize>) {
        match event {
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough) => {}
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough) => {}
            Event::Start(Tag::Link { link_type, .. }) => {
                self.autolinks.push(matches!(link_type, LinkType::Autolink | LinkType::Email));
            }
            Event::End(TagEnd::Link) => _ = self.autolinks.pop(),
            Event::Start(Tag::Image { .. }) => {
                self.object(span);
                self.hiding += 1;
            }
            Event::End(TagEnd::Image) => self.hiding -= 1,
            Event::Start(tag) => {
                self.end_paragraph();
                self.hiding += usize::from(matches!(tag, Tag::CodeBlock(_)));
                self.fragments += usize::from(holds_fragments(tag.to_end()));
            }
            Event::End(tag) => {
                self.end_paragraph();
                self.hiding -= usize::from(tag == TagEnd::CodeBlock);
                self.fragments -= usize::from(holds_fragments(tag));
                self.after_display |=
                    matches!(tag, TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::List(_) | TagEnd::BlockQuote(_));
            }
            // An escaped backtick must not open code in the prose.
            Event::Text(text) if text.contains('`') && text.len() == raw.len() => {
                self.text(&text.replace('`', "'"), span)
            }
            Event::Text(text) if self.autolinks.last() == Some(&true) && !text.contains(['/', '@']) => {
                self.object(span)
            }
            Event::Text(text) => self.text(&text, span),
            Event::Code(_) => self.text(&raw.replace(['\n', '\r'], " "), span),
            Event::InlineMath(_) | Event::DisplayMath(_) => self.object(span),
            Event::InlineHtml(html) => self.html(&html, span),
            Event::SoftBreak => self.text(" ", span),
            Event::HardBreak | Event::Rule => self.line_break(),
            Event::Html(_) | Event::FootnoteReference(_) | Event::TaskListMarker(_) => {}
        }
    }

    fn html(&mut self, tag: &str, span: Range<usize>) {
        let name = tag.trim_start_matches(['<', '/']).split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        match &*name.to_ascii_lowercase() {
            "br" | "li" | "p" | "td" => self.line_break(),
            "img" => self.object(span),
            name if CODE_ELEMENTS.contains(&name) => {
                self.object(span);
                self.in_html_code = !tag.starts_with("</");
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str, span: Range<usize>) {
        if self.hiding == 0 && !self.in_html_code {
            self.current.push(text, span);
        }
    }

    fn object(&mut self, span: Range<usize>) {
        self.text(OBJECT.encode_utf8(&mut [0; 4]), span);
    }

    /// A forced break may fall inside a sentence, so neither side is held to the rules for whole ones.
    fn line_break(&mut self) {
        self.current.role = Role::Fragment;
        self.end_paragraph();
        self.current.role = Role::Fragment;
    }

    fn end_paragraph(&mut self) {
        let mut paragraph = std::mem::take(&mut self.current);
        self.in_html_code = false;
        if !paragraph.text.is_empty() {
            let continues = std::mem::take(&mut self.after_display) && paragraph.text.starts_with(char::is_lowercase);
            if self.fragments > 0 || continues {
                paragraph.role = Role::Fragment;
            }
            self.paragraphs.push(paragraph);
        }
    }
}

fn holds_fragments(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableCell)
}
