//! The prose of a Word document: its body, then its footnotes and endnotes.

use std::io::Cursor;

use foldhash::HashMap;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::{MAX_NESTING, Prose};
use crate::input::read_at_most;
use crate::token::OBJECT;
use crate::{Block, Problem};

/// The largest Word file that is read, pictures and all.
pub(crate) const MAX_BYTES: usize = 512 << 20;
/// The most that its text and formatting may unpack to.
pub const MAX_UNPACKED_BYTES: usize = 128 << 20;
/// How `.doc` files and encrypted `.docx` files start.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

/// The text of a document, with a paragraph on each line, and its prose.
pub(crate) fn read(bytes: Vec<u8>) -> Result<(String, Prose), Problem> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(broken("it has a password or the old .doc format; save it as .docx with no password"));
    }
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| broken("it is not a whole zip archive"))?;
    let mut package = Package { archive, room: MAX_UNPACKED_BYTES };
    let mut reader = Reader::default();
    // Word for the web gives the body the second name.
    let body = package.part("word/document.xml")?.or(package.part("word/document2.xml")?);
    let body = body.ok_or_else(|| broken("it has no word/document.xml"))?;
    let [styles, footnotes, endnotes] =
        ["styles", "footnotes", "endnotes"].map(|name| package.part(&format!("word/{name}.xml")));
    for xml in [styles?, Some(body), footnotes?, endnotes?].into_iter().flatten() {
        reader.part(&xml)?;
    }
    Ok(lay_out(reader.paragraphs))
}

/// The prose of text that has a paragraph on each line.
pub(crate) fn read_text(source: &str) -> Prose {
    let (mut prose, mut offset) = (Prose::default(), 0);
    for line in source.split_inclusive('\n') {
        prose.text(line, offset);
        prose.end_paragraph();
        offset += line.len();
    }
    prose
}

fn broken(cause: impl ToString) -> Problem {
    Problem::Docx(cause.to_string())
}

struct Package {
    archive: ZipArchive<Cursor<Vec<u8>>>,
    /// How many more bytes may be unpacked.
    room: usize,
}

impl Package {
    fn part(&mut self, name: &str) -> Result<Option<String>, Problem> {
        let Some(index) = self.archive.index_for_name(name) else { return Ok(None) };
        let damaged = |cause: &dyn std::fmt::Display| broken(format!("{name} is damaged ({cause})"));
        let part = self.archive.by_index(index).map_err(|error| damaged(&error))?;
        // The stated size gives a quick answer, but it may be false.
        let bytes = if part.size() > self.room as u64 { Ok(None) } else { read_at_most(part, self.room) };
        let too_large = Problem::TooLarge { what: "unpacked Word document", limit: MAX_UNPACKED_BYTES };
        let bytes = bytes.map_err(|error| damaged(&error))?.ok_or(too_large)?;
        self.room -= bytes.len();
        String::from_utf8(bytes).map(Some).map_err(|error| damaged(&error))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum RunKind {
    #[default]
    Text,
    Code,
    /// Hidden, raised or lowered.
    Unseen,
    Break,
}

#[derive(Default)]
struct Paragraph {
    block: Block,
    is_code: bool,
    runs: Vec<(RunKind, String)>,
}

/// What a style's name says about its text.
#[derive(Clone, Copy)]
struct Style {
    block: Block,
    is_code: bool,
}

#[derive(Default)]
struct Reader {
    /// By id, which unlike the name is in the language of the writer's copy of Word.
    styles: HashMap<String, Style>,
    style_id: String,
    paragraphs: Vec<Paragraph>,
    /// The indices of the open paragraphs; a text box puts some inside another.
    open: Vec<usize>,
    run: RunKind,
    cells: usize,
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let attribute = tag.attributes().flatten().find(|attribute| attribute.key.local_name().into_inner() == name)?;
    Some(attribute.value.into())
}

impl Reader {
    fn part(&mut self, xml: &str) -> Result<(), Problem> {
        let mut events = quick_xml::Reader::from_str(xml);
        events.config_mut().expand_empty_elements = true;
        let (mut depth, mut skipped_from, mut in_text) = (0, None, false);
        loop {
            match events.read_event().map_err(|error| broken(format!("its XML is damaged ({error})")))? {
                Event::Start(_) if depth == MAX_NESTING => return Err(Problem::TooDeep),
                Event::Start(tag) => {
                    depth += 1;
                    if skipped_from.is_none() {
                        in_text = tag.local_name().into_inner() == "t";
                        skipped_from = (!self.start(&tag)).then_some(depth);
                    }
                }
                Event::End(tag) => {
                    match tag.local_name().into_inner() {
                        _ if skipped_from.is_some() => {}
                        "p" => _ = self.open.pop(),
                        "tc" => self.cells -= 1,
                        _ => {}
                    }
                    (in_text, skipped_from) = (false, skipped_from.filter(|&from| from < depth));
                    depth -= 1;
                }
                Event::Text(text) if in_text => self.add(self.run, &text),
                Event::GeneralRef(name) if in_text => {
                    let character = name.resolve_char_ref().ok().flatten().map(String::from);
                    self.add(self.run, character.as_deref().or(resolve_xml_entity(&name)).unwrap_or_default());
                }
                Event::Eof if depth > 0 => return Err(broken("its XML stops in the middle")),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    /// Takes note of an element, and says whether what is in it counts.
    fn start(&mut self, tag: &BytesStart<'_>) -> bool {
        let value = || attribute(tag, "val").unwrap_or_default();
        let style = || self.styles.get(&value()).copied().unwrap_or_else(|| Style::named(&value()));
        let paragraph = self.open.last().map(|&index| &mut self.paragraphs[index]);
        match (tag.local_name().into_inner(), paragraph) {
            ("style", _) => self.style_id = attribute(tag, "styleId").unwrap_or_default(),
            ("name", None) => _ = self.styles.insert(std::mem::take(&mut self.style_id), Style::named(&value())),
            ("footnote" | "endnote", _) => return attribute(tag, "type").is_none_or(|kind| kind == "normal"),
            ("del" | "moveFrom" | "Fallback" | "tabs" | "pPrChange" | "rPrChange" | "rt", _) => return false,
            ("tc", _) => self.cells += 1,
            ("p", _) => {
                self.open.push(self.paragraphs.len());
                let block = if self.cells > 0 { Block::Cell } else { Block::Text };
                self.paragraphs.push(Paragraph { block, ..Paragraph::default() });
            }
            ("pStyle", Some(paragraph)) => {
                let Style { block, is_code } = style();
                (paragraph.block, paragraph.is_code) = (block.within(paragraph.block), is_code);
            }
            ("numPr", Some(paragraph)) if paragraph.block == Block::Text => paragraph.block = Block::Item,
            ("r", _) => self.run = RunKind::Text,
            ("rStyle", _) if style().is_code => self.run = RunKind::Code,
            ("vanish", _) if !matches!(&*value(), "0" | "false") => self.run = RunKind::Unseen,
            ("vertAlign", _) if value() != "baseline" => self.run = RunKind::Unseen,
            ("footnoteReference" | "endnoteReference", _) => self.add(RunKind::Unseen, ""),
            ("tab", _) => self.add(self.run, " "),
            ("br" | "cr", _) => self.add(RunKind::Break, " "),
            ("noBreakHyphen", _) => self.add(self.run, "-"),
            (name @ ("inline" | "object" | "sym" | "oMath"), _) => {
                self.add(RunKind::Text, OBJECT.encode_utf8(&mut [0; 4]));
                return name != "oMath";
            }
            _ => {}
        }
        true
    }

    fn add(&mut self, kind: RunKind, text: &str) {
        let Some(&index) = self.open.last() else { return };
        let (runs, text) = (&mut self.paragraphs[index].runs, text.replace(['\n', '\r'], " "));
        match runs.last_mut() {
            Some((last_kind, last)) if *last_kind == kind => last.push_str(&text),
            _ => runs.push((kind, text)),
        }
    }
}

impl Style {
    fn named(name: &str) -> Self {
        let name = name.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let block = if has(&["heading", "title", "caption", "toc"]) {
            Block::Heading
        } else if has(&["list"]) {
            Block::Item
        } else if has(&["quot", "block text"]) {
            Block::Quotation
        } else {
            Block::Text
        };
        Self { block, is_code: has(&["code", "verbatim", "preformatted"]) }
    }
}

fn lay_out(paragraphs: Vec<Paragraph>) -> (String, Prose) {
    let (mut source, mut prose) = (String::new(), Prose::default());
    for Paragraph { block, is_code, runs } in paragraphs {
        prose.block = block;
        for (kind, text) in runs {
            let start = source.len();
            source.push_str(&text);
            match kind {
                _ if is_code => prose.end_display(),
                RunKind::Text => prose.text(&text, start),
                RunKind::Code => prose.code(&text, start..source.len()),
                RunKind::Unseen => prose.unseen(),
                RunKind::Break => prose.line_break(),
            }
        }
        source.push('\n');
        if matches!(block, Block::Item | Block::Cell | Block::Quotation) {
            prose.end_display()
        } else {
            prose.end_paragraph()
        }
    }
    (source, prose)
}
