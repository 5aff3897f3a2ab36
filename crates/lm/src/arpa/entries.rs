//! The lines of an ARPA section.

use crate::table::{Builder, Values};
use crate::text::Lines;
use crate::{UNKNOWN, WordId, split_words};

/// IRSTLM rounds some certain events to slightly more than certain.
const ROUNDING: f32 = 1e-4;
/// Another spelling of `<unk>`, unless a model has both.
pub(super) const UPPER_UNKNOWN: &[u8] = b"<UNK>";

/// What is wrong, and on which line.
pub(super) type Fault = (u64, String);

/// How to read one section.
#[derive(Clone, Copy)]
pub(super) struct Section {
    pub order: usize,
    pub is_highest: bool,
    pub is_lenient: bool,
}

/// Some n-grams of a section above the first.
#[derive(Default)]
pub(super) struct Entries {
    pub lines: Vec<u64>,
    pub words: Vec<WordId>,
    pub values: Vec<Values>,
    /// See [`Builder::locate_all`].
    pub places: Vec<Option<(u32, u32)>>,
}

impl Section {
    /// Gives `visit` the line's words and returns its values, or `None` if it is blank.
    pub fn parse<'a>(self, line: &'a [u8], mut visit: impl FnMut(&'a [u8])) -> Result<Option<Values>, String> {
        let mut fields = split_words(line);
        let Some(log10) = fields.next().map(number).transpose()? else { return Ok(None) };
        if log10 > ROUNDING && !self.is_lenient {
            return Err(format!("the log probability {log10} is positive; a lenient conversion takes it as 0"));
        }
        let words = fields.by_ref().take(self.order).map(&mut visit).count();
        if words < self.order {
            return Err(format!("a {}-gram is expected, but the line has {words} words", self.order));
        }
        let backoff = fields.next().map_or(Ok(0.0), number)?;
        if fields.next().is_some() {
            return Err(format!("the line has too many fields for a {}-gram", self.order));
        } else if backoff.is_infinite() {
            return Err("the back-off is infinite".into());
        } else if self.is_highest && backoff != 0.0 && !self.is_lenient {
            return Err("an n-gram of the highest order has a back-off; a lenient conversion ignores it".into());
        }
        Ok(Some(Values { log10: log10.min(0.0), backoff: backoff + 0.0, count: 0 }))
    }

    /// Parses lines and finds their words and contexts, without changing the model, so that threads can share the work.
    pub fn parse_all(self, lines: Lines, model: &Builder) -> Result<Entries, Fault> {
        let (mut entries, mut words) = (Entries::default(), Vec::new());
        for (number, line) in lines.numbered() {
            if let Some(values) = self.parse(line, |word| words.push(word)).map_err(|problem| (number, problem))? {
                entries.lines.push(number);
                entries.values.push(values);
            }
        }
        let mut missing = None;
        crate::vocabulary::Dictionary::get_all(
            model.words(),
            words.len(),
            |at| words[at],
            |at, id| {
                if id.is_none() && words[at] != UPPER_UNKNOWN {
                    missing.get_or_insert(at);
                }
                entries.words.push(id.unwrap_or(UNKNOWN));
            },
        );
        if let Some(at) = missing {
            return Err((entries.lines[at / self.order], format!("{} is not among the unigrams", quote(words[at]))));
        }
        entries.places = model.locate_all(&entries.words, self.order);
        Ok(entries)
    }
}

fn number(field: &[u8]) -> Result<f32, String> {
    let value = str::from_utf8(field).ok().and_then(|text| text.parse::<f32>().ok());
    value.filter(|value| !value.is_nan()).ok_or_else(|| format!("a number is expected, not {}", quote(field)))
}

/// The start of some text from the file, for a message.
pub(super) fn quote(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(&text[..text.len().min(60)]);
    format!("`{}`", text.replace(char::is_control, " "))
}
