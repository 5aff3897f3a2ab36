//! Prose out of markup. Each reader tells a [`Prose`] what it meets, so that all formats give the same sentences.

pub(crate) mod docx;
pub(crate) mod html;
pub(crate) mod latex;
mod latex_commands;
pub(crate) mod markdown;
mod masks;
pub(crate) mod rst;
mod rst_inline;

use std::ops::Range;

pub use latex_commands::Macros;

use crate::paragraph::Paragraph;
use crate::token::OBJECT;
use crate::{Block, Problem, Role};

/// How deep lists, quotations, elements and groups may lie inside each other.
pub(crate) const MAX_NESTING: usize = 256;

/// A comment in a document's markup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    /// Its bytes in the source, delimiters included.
    pub span: Range<usize>,
    /// What it says, trimmed.
    pub text: String,
}

/// Where a document's markup is broken. The prose after that place may be missing.
#[derive(Debug)]
pub struct Fault {
    /// The byte of the source.
    pub offset: usize,
    /// What is wrong there.
    pub problem: Problem,
}

/// Gathers paragraphs, with each run of white space as one space.
#[derive(Default)]
pub(crate) struct Prose {
    pub paragraphs: Vec<Paragraph>,
    pub comments: Vec<Comment>,
    pub fault: Option<Fault>,
    /// What the next paragraph is.
    pub block: Block,
    /// Whether a change to the text that comes now would break the markup.
    pub locked: bool,
    open: Open,
    /// Whether code, a list or a quotation has just ended; a sentence may go on after one.
    after_display: bool,
}

/// The paragraph that is being read.
#[derive(Default)]
pub(crate) struct Open {
    paragraph: Paragraph,
    /// White space that counts only if more text follows.
    space: Option<Range<usize>>,
    /// Whether something unseen, such as a label, has come since the last text.
    after_unseen: bool,
    /// The footnotes, which are to follow it.
    notes: Vec<Paragraph>,
}

impl Prose {
    /// Text as it stands in the source from `start` on, but for its [`masks`].
    pub fn text(&mut self, text: &str, start: usize) {
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let length = match first {
                '`' => Some(1),
                masks::OPAQUE | masks::UNSEEN => rest.find(|next| next != first),
                _ if first.is_whitespace() => rest.find(|next: char| !next.is_whitespace()),
                _ => Some(plain_length(rest)),
            };
            let length = length.unwrap_or(rest.len());
            let span = start + at..start + at + length;
            match first {
                // A backtick that is text must not open code in the prose.
                '`' => self.put("'", span),
                masks::OPAQUE => self.object(span),
                masks::UNSEEN => self.unseen(),
                _ if first.is_whitespace() => self.space(span),
                _ => self.put(&rest[..length], span),
            }
            at += length;
        }
    }

    /// What an entity or an escape stands for.
    pub fn decoded(&mut self, text: &str, span: Range<usize>) {
        match text {
            "`" => self.put("'", span),
            _ if text.trim().is_empty() => self.space(span),
            _ => self.put_piece(text, span, text.chars().nth(1).is_none(), self.locked),
        }
    }

    /// A mark that the markup in `span` implies, such as those around a quotation. It cannot be changed.
    pub fn implied(&mut self, mark: &str, span: Range<usize>) {
        self.put_piece(mark, span, false, true);
    }

    pub fn space(&mut self, span: Range<usize>) {
        self.open.space.get_or_insert(span);
    }

    /// Something that stands in its sentence as a word but is not text, such as a formula or an image.
    pub fn object(&mut self, span: Range<usize>) {
        if self.open.space.is_some() || !self.open.paragraph.text.ends_with(OBJECT) {
            self.put(OBJECT.encode_utf8(&mut [0; 4]), span);
        }
    }

    /// Inline code, which is written between backticks whatever the format.
    pub fn code(&mut self, code: &str, span: Range<usize>) {
        let words: Vec<&str> = code.split_whitespace().collect();
        // Between letters, the tokenizer would take a backtick for an apostrophe.
        let is_glued = self.open.space.is_none() && self.open.paragraph.text.ends_with(char::is_alphabetic);
        if words.is_empty() || is_glued || code.contains([masks::OPAQUE, masks::UNSEEN]) {
            self.object(span);
        } else {
            self.put_piece(&format!("`{}`", words.join(" ").replace('`', "'")), span, false, self.locked);
        }
    }

    /// Something that takes no part in its sentence, such as a footnote's mark. A space before it is not a fault.
    pub fn unseen(&mut self) {
        self.open.after_unseen = true;
    }

    pub fn comment(&mut self, text: &str, span: Range<usize>) {
        self.comments.push(Comment { span, text: text.trim().into() });
    }

    /// Notes the first fault.
    pub fn fail(&mut self, offset: usize, problem: Problem) {
        self.fault.get_or_insert(Fault { offset, problem });
    }

    pub fn is_too_deep(&self) -> bool {
        matches!(self.fault, Some(Fault { problem: Problem::TooDeep, .. }))
    }

    pub fn too_deep(&mut self, offset: usize) {
        self.fault = Some(Fault { offset, problem: Problem::TooDeep });
    }

    /// A forced break may fall inside a sentence, so neither side is held to the rules for whole ones.
    pub fn line_break(&mut self) {
        self.open.paragraph.role = Role::Fragment;
        self.end_paragraph();
        self.open.paragraph.role = Role::Fragment;
    }

    pub fn end_paragraph(&mut self) {
        let Open { paragraph, notes, .. } = std::mem::take(&mut self.open);
        self.paragraphs.extend(Some(paragraph).filter(|paragraph| !paragraph.text.is_empty()).into_iter().chain(notes));
    }

    /// Ends code, a list, a table or a quotation.
    pub fn end_display(&mut self) {
        self.end_paragraph();
        self.after_display = true;
    }

    /// Sets the open paragraph aside while a footnote is read; [`Self::end_note`] takes the result.
    pub fn start_note(&mut self) -> (Open, usize) {
        (std::mem::take(&mut self.open), self.paragraphs.len())
    }

    pub fn end_note(&mut self, (host, count): (Open, usize)) {
        self.end_paragraph();
        self.open = host;
        self.open.notes.extend(self.paragraphs.drain(count..));
        self.unseen();
    }

    fn put(&mut self, text: &str, span: Range<usize>) {
        self.put_piece(text, span, true, self.locked);
    }

    fn put_piece(&mut self, text: &str, span: Range<usize>, is_copy: bool, locked: bool) {
        let Open { paragraph, space, after_unseen, .. } = &mut self.open;
        let leans_left = std::mem::take(after_unseen) && text.starts_with([',', '.', ';', ':', '!', '?', ')']);
        let space = space.take().filter(|_| !leans_left);
        if paragraph.text.is_empty() {
            let continues = std::mem::take(&mut self.after_display) && text.starts_with(char::is_lowercase);
            paragraph.block = self.block;
            if continues || self.block.holds_fragments() {
                paragraph.role = Role::Fragment;
            }
        } else if let Some(space) = space {
            paragraph.push_piece(" ", space, true, self.locked);
        }
        paragraph.push_piece(text, span, is_copy, locked);
    }
}

/// The bytes of the words that start `text` and go into the prose as they are, with single spaces between them.
fn plain_length(text: &str) -> usize {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'`';
    let goes_on = |pair: &&[u8]| is_plain(pair[0]) || pair[0] == b' ' && is_plain(pair[1]);
    let ascii = text.as_bytes().windows(2).take_while(goes_on).count();
    let is_special = |c: char| c.is_whitespace() || matches!(c, '`' | masks::OPAQUE | masks::UNSEEN);
    text[ascii..].find(is_special).map_or(text.len(), |length| ascii + length)
}

/// Whether `name` is one of the words of `list`.
fn is_among(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|member| member == name)
}
