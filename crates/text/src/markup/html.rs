//! The prose of HTML, alone or inside Markdown.

use std::ops::Range;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::{MAX_NESTING, Prose, is_among, masks};
use crate::Block;

/// Classes with which generators mark formulas, and what is not meant to be read.
const OBJECT_CLASSES: &str = "math katex MathJax notranslate";
const UNSEEN_CLASSES: &str = "headerlink footnote-reference footnote-ref footnote-backref";

pub(crate) fn read(source: &str) -> Prose {
    let (mut prose, start) = (Prose::default(), crate::plain::front_matter_length(source));
    Elements::default().read(&source[start..], start, Block::Text, &mut prose);
    prose
}

/// What an element is to the prose around it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Its text is part of the sentence.
    Inline,
    /// Its text is part of the sentence, and somebody else's words.
    Quote,
    Code,
    /// It is a word of the sentence, but not text.
    Object,
    Unseen,
    Break,
    Block(Block),
    /// A list or a table, after which a sentence may go on.
    Display,
    /// A block that holds no prose.
    Hidden,
}

impl Kind {
    fn of(name: &str) -> Option<Self> {
        Some(match name {
            "a" | "abbr" | "acronym" | "b" | "bdi" | "bdo" | "big" | "cite" | "data" | "dfn" | "em" | "font" | "i"
            | "ins" | "mark" | "nobr" | "ruby" | "s" | "small" | "span" | "strike" | "strong" | "time" | "u"
            | "wbr" | "picture" => Self::Inline,
            "q" => Self::Quote,
            "code" | "kbd" | "samp" | "tt" | "var" => Self::Code,
            "audio" | "canvas" | "embed" | "iframe" | "img" | "input" | "math" | "object" | "select" | "svg"
            | "textarea" | "video" => Self::Object,
            "area" | "base" | "col" | "del" | "link" | "meta" | "noscript" | "param" | "rp" | "rt" | "script"
            | "source" | "style" | "sub" | "sup" | "template" | "track" => Self::Unseen,
            "br" => Self::Break,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "title" | "summary" | "caption" | "figcaption" | "legend" => {
                Self::Block(Block::Heading)
            }
            "li" | "dt" | "dd" | "nav" | "address" | "button" | "label" | "option" => Self::Block(Block::Item),
            "td" | "th" => Self::Block(Block::Cell),
            "blockquote" => Self::Block(Block::Quotation),
            "article" | "aside" | "body" | "center" | "colgroup" | "details" | "dialog" | "div" | "fieldset"
            | "figure" | "footer" | "form" | "head" | "header" | "hgroup" | "hr" | "html" | "main" | "p"
            | "section" | "tbody" | "tfoot" | "thead" | "tr" => Self::Block(Block::Text),
            "dl" | "menu" | "ol" | "table" | "ul" => Self::Display,
            "pre" | "xmp" | "listing" => Self::Hidden,
            _ => return None,
        })
    }

    /// The same, as the element's attributes change it.
    fn marked(self, tag: &StartTag<usize>) -> Self {
        let value = |name: &str| tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value));
        let has_class = |list| value("class").is_some_and(|all| all.split(' ').any(|class| is_among(class, list)));
        let is_off = value("translate").is_some_and(|value| value == "no") || has_class(OBJECT_CLASSES);
        match self {
            Self::Inline if has_class(UNSEEN_CLASSES) => Self::Unseen,
            Self::Inline if is_off => Self::Object,
            // On a whole page the mark only turns a browser's translator off.
            Self::Block(_) | Self::Display if is_off && !matches!(&tag.name[..], b"html" | b"body") => Self::Hidden,
            _ => self,
        }
    }

    fn is_block(self) -> bool {
        matches!(self, Self::Block(_) | Self::Display | Self::Hidden)
    }
}

struct Element {
    name: String,
    kind: Kind,
    start: usize,
    /// What the paragraphs inside it are.
    block: Block,
}

/// The open elements.
#[derive(Default)]
pub(crate) struct Elements {
    open: Vec<Element>,
    /// The index of the outermost open element whose text is not prose.
    hiding: Option<usize>,
    /// The text so far of that element, if it is code.
    code: String,
    /// Whether an unknown tag is a word, as `<path>` is in Markdown.
    has_placeholders: bool,
    /// The block of Markdown that holds the HTML.
    outer: Block,
}

impl Elements {
    pub fn in_markdown() -> Self {
        Self { has_placeholders: true, ..Self::default() }
    }

    pub fn block(&self) -> Block {
        self.open.last().map_or(Block::Text, |element| element.block)
    }

    /// Whether text that comes now is inside an element that holds no prose. If that is code, the text is added to it.
    pub fn takes(&mut self, text: &str) -> bool {
        if self.hiding.is_some_and(|index| self.open[index].kind == Kind::Code) {
            self.code.push_str(text);
        }
        self.hiding.is_some()
    }

    /// Reads `html`, which starts at `offset` of the source and lies in a block of the kind `outer`.
    pub fn read(&mut self, html: &str, offset: usize, outer: Block, prose: &mut Prose) {
        let mut emitter = DefaultEmitter::<usize>::new_with_span();
        emitter.naively_switch_states(true);
        let mut done = 0;
        self.outer = outer;
        prose.block = self.block().within(outer);
        for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
            let span = match &token {
                Token::StartTag(tag) => tag.span,
                Token::EndTag(tag) => tag.span,
                Token::Comment(comment) => comment.span,
                Token::Doctype(doctype) => doctype.span,
                Token::ProcessingInstruction(instruction) => instruction.span,
                Token::String(_) | Token::Error(_) => continue,
            };
            let start = html.floor_char_boundary(span.start).max(done);
            self.text(&html[done..start], offset + done, prose);
            done = html.ceil_char_boundary(span.end).max(start);
            let span = offset + start..offset + done;
            match token {
                Token::StartTag(tag) => self.start(&tag, span, prose),
                Token::EndTag(tag) => self.end(&String::from_utf8_lossy(&tag.name), span.end, prose),
                Token::Comment(text) => {
                    prose.comment(&String::from_utf8_lossy(&text), span);
                    prose.unseen();
                }
                _ => {}
            }
            if prose.is_too_deep() {
                return;
            }
        }
        self.text(&html[done..], offset + done, prose);
    }

    /// Closes the inline elements that a paragraph of Markdown has left open at the byte `end`.
    pub fn close_inline(&mut self, end: usize, prose: &mut Prose) {
        let kept = self.open.iter().rposition(|element| element.kind.is_block()).map_or(0, |index| index + 1);
        self.close_to(kept, end, prose);
    }

    fn text(&mut self, text: &str, offset: usize, prose: &mut Prose) {
        if text.is_empty() || self.hiding.is_some_and(|index| self.open[index].kind != Kind::Code) {
            return;
        }
        if self.hiding.is_some() {
            return self.code.push_str(&decode(text));
        }
        let masked = text.contains(['{', '\\', '$']).then(|| masks::html_text(text, offset, prose));
        let (text, mut done) = (masked.as_deref().unwrap_or(text), 0);
        for (at, _) in text.match_indices('&') {
            let name = text[at + 1..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'#').count();
            let end = at + 1 + name + usize::from(text[at + 1 + name..].starts_with(';'));
            let decoded = decode(&text[at..end]);
            if decoded.chars().count() == 1 {
                prose.text(&text[done..at], offset + done);
                prose.decoded(&decoded, offset + at..offset + end);
                done = end;
            }
        }
        prose.text(&text[done..], offset + done);
    }

    fn start(&mut self, tag: &StartTag<usize>, span: Range<usize>, prose: &mut Prose) {
        let name = String::from_utf8_lossy(&tag.name).into_owned();
        let known = Kind::of(&name);
        let is_placeholder = known.is_none() && self.has_placeholders;
        let kind = known.unwrap_or(if is_placeholder { Kind::Object } else { Kind::Inline }).marked(tag);
        if let Some(index) = self.implied_end(&name, kind) {
            self.close_to(index, span.start, prose);
        }
        match kind {
            _ if self.hiding.is_some() => {}
            Kind::Object => prose.object(span.clone()),
            Kind::Quote => prose.implied("“", span.clone()),
            Kind::Unseen => prose.unseen(),
            Kind::Break => prose.line_break(),
            Kind::Block(_) | Kind::Display | Kind::Hidden => prose.end_paragraph(),
            Kind::Inline | Kind::Code => {}
        }
        let is_void = is_among(&name, "area base br col embed hr img input link meta param source track wbr");
        if is_void || is_placeholder || tag.self_closing {
            return;
        }
        if self.open.len() == MAX_NESTING {
            return prose.too_deep(span.start);
        }
        if matches!(kind, Kind::Code | Kind::Object | Kind::Unseen | Kind::Hidden) {
            self.hiding.get_or_insert(self.open.len());
        }
        let block = if let Kind::Block(block) = kind { block.within(self.block()) } else { self.block() };
        self.open.push(Element { name, kind, start: span.start, block });
        prose.block = block.within(self.outer);
    }

    /// The open element that the start of another one ends, as `<li>` ends an `<li>` and any block a `<p>`.
    fn implied_end(&self, name: &str, kind: Kind) -> Option<usize> {
        let ends = match name {
            "li" | "a" | "option" => name,
            "dt" | "dd" => "dt dd",
            "td" | "th" => "td th",
            "tr" => "tr td th",
            _ => "",
        };
        let mut ended = None;
        for (index, element) in self.open.iter().enumerate().rev() {
            if is_among(&element.name, ends) || kind.is_block() && element.name == "p" {
                ended = Some(index);
            } else if element.kind.is_block() {
                break;
            }
        }
        ended
    }

    fn end(&mut self, name: &str, end: usize, prose: &mut Prose) {
        match self.open.iter().rposition(|element| element.name == name) {
            Some(index) => self.close_to(index, end, prose),
            None if self.hiding.is_none() && Kind::of(name).is_some_and(Kind::is_block) => prose.end_paragraph(),
            None => {}
        }
    }

    /// Closes elements at the byte `end` until `count` are open.
    fn close_to(&mut self, count: usize, end: usize, prose: &mut Prose) {
        while self.open.len() > count
            && let Some(element) = self.open.pop()
        {
            self.hiding = self.hiding.filter(|&index| index < self.open.len());
            match element.kind {
                _ if self.hiding.is_some() => {}
                Kind::Code => prose.code(&std::mem::take(&mut self.code), element.start..end.max(element.start)),
                Kind::Quote => prose.implied("”", end..end),
                Kind::Display | Kind::Hidden | Kind::Block(Block::Quotation) => prose.end_display(),
                Kind::Block(_) => prose.end_paragraph(),
                _ => {}
            }
            prose.block = self.block().within(self.outer);
        }
    }
}

/// `text` with its entities replaced.
fn decode(text: &str) -> String {
    if !text.contains('&') {
        return text.into();
    }
    let string = |Ok(token): Result<Token, std::convert::Infallible>| match token {
        Token::String(text) => Some(String::from_utf8_lossy(&text).into_owned()),
        _ => None,
    };
    Tokenizer::new(text).filter_map(string).collect()
}
