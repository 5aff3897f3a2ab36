//! The prose of Markdown.

use std::ops::Range;

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::html::Elements;
use super::{MAX_NESTING, Prose, masks};
use crate::plain::front_matter_length;
use crate::{Block, Format};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_DEFINITION_LIST)
    .union(Options::ENABLE_GFM);

pub(crate) fn read(source: &str, format: Format) -> Prose {
    let (start, mut prose) = (front_matter_length(source), Prose::default());
    let masked = masks::markdown(&source[start..], start, format, &mut prose);
    let elements = Elements::in_markdown();
    let mut reader = Reader { source, prose, elements, open: Vec::new(), html_block: None };
    // Links that are defined elsewhere, as in API documentation, are still links.
    let undefined = |link: BrokenLink<'_>| {
        let is_link = link.link_type != LinkType::Shortcut || link.reference.starts_with('`');
        is_link.then(|| ("".into(), "".into()))
    };
    for (event, span) in Parser::new_with_broken_link_callback(&masked, EXTENSIONS, Some(undefined)).into_offset_iter()
    {
        reader.read(event, &masked[span.clone()], start + span.start..start + span.end);
        if reader.prose.is_too_deep() {
            break;
        }
    }
    reader.prose
}

struct Reader<'a> {
    source: &'a str,
    prose: Prose,
    elements: Elements,
    /// How text is taken inside each open tag.
    open: Vec<Setting>,
    /// Where the open block of HTML starts, and its text so far.
    html_block: Option<(usize, String)>,
}

#[derive(Clone, Copy, Default)]
struct Setting {
    block: Block,
    hidden: bool,
    locked: bool,
}

impl Reader<'_> {
    fn read(&mut self, event: Event<'_>, raw: &str, span: Range<usize>) {
        let setting = self.open.last().copied().unwrap_or_default();
        self.prose.block = self.elements.block().within(setting.block);
        self.prose.locked = setting.locked;
        match event {
            Event::Start(tag) => self.start(&tag, setting, span),
            Event::End(tag) => self.end(tag, span.end),
            Event::Html(_) => {
                // Spaces stand for the marks of the quotation or list that holds the block.
                let (start, html) = self.html_block.get_or_insert((span.start, String::new()));
                html.extend(std::iter::repeat_n(' ', span.start.saturating_sub(*start + html.len())));
                html.push_str(raw);
            }
            _ if setting.hidden => {}
            Event::InlineHtml(_) => self.elements.read(raw, span.start, setting.block, &mut self.prose),
            Event::Text(text) | Event::Code(text) if self.elements.takes(&text) => {}
            Event::SoftBreak if self.elements.takes(" ") => {}
            Event::Text(text) if *text == *raw => self.prose.text(raw, span.start),
            Event::Text(text) => self.prose.decoded(&text, span),
            Event::Code(code) => self.prose.code(&code, span),
            Event::InlineMath(_) | Event::DisplayMath(_) => self.prose.object(span),
            Event::SoftBreak => self.prose.space(span),
            Event::HardBreak => self.prose.line_break(),
            Event::Rule => self.prose.end_paragraph(),
            Event::FootnoteReference(_) | Event::TaskListMarker(_) => self.prose.unseen(),
        }
    }

    fn start(&mut self, tag: &Tag<'_>, mut setting: Setting, span: Range<usize>) {
        if self.open.len() == MAX_NESTING {
            return self.prose.too_deep(span.start);
        }
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough => {}
            Tag::Image { .. } | Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => {
                if !std::mem::replace(&mut setting.hidden, true) && !self.elements.takes("") {
                    self.prose.object(span);
                }
            }
            // Such a link's text is also the name of its address.
            Tag::Link { link_type, .. } => {
                setting.locked |= matches!(link_type, LinkType::Shortcut | LinkType::Collapsed)
            }
            _ => {
                self.end_paragraph(span.start);
                setting.hidden |= matches!(tag, Tag::CodeBlock(_));
                let is_admonition = || self.source[span].trim_start().starts_with(['!', '?', '=']);
                let block = match tag {
                    Tag::Heading { .. } => Block::Heading,
                    Tag::Item if is_admonition() => Block::Text,
                    Tag::Item | Tag::DefinitionListTitle | Tag::DefinitionListDefinition => Block::Item,
                    Tag::TableCell => Block::Cell,
                    Tag::BlockQuote(None) => Block::Quotation,
                    _ => Block::Text,
                };
                setting.block = block.within(setting.block);
            }
        }
        self.open.push(setting);
    }

    fn end(&mut self, tag: TagEnd, end: usize) {
        let block = self.open.pop().unwrap_or_default().block;
        if let Some((start, html)) = self.html_block.take() {
            self.elements.read(&html, start, block, &mut self.prose);
        }
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image => {}
            TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::List(_) | TagEnd::BlockQuote(_) | TagEnd::Table => {
                self.end_paragraph(end);
                self.prose.end_display();
            }
            _ => self.end_paragraph(end),
        }
    }

    fn end_paragraph(&mut self, end: usize) {
        self.elements.close_inline(end, &mut self.prose);
        self.prose.end_paragraph();
    }
}
