//! A document that is being fixed, kept as it was saved so that all else in it stays the same.

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use foldhash::HashSet;
use sentval_check::{Edit, Verdict};
use sentval_store::AtomicFile;
use sentval_text::{Document, Encoding, Format, Input, Sentence};

use crate::{Config, Error, Result, Review};

/// A fix can bring another error to light. A paragraph that is still changing after so many rounds is left alone.
const MAX_ROUNDS: usize = 8;

/// A document's text as it was read, and as it is now. Both have its byte-order mark and its own line ends.
pub struct Draft {
    name: String,
    format: Format,
    encoding: Encoding,
    original: String,
    text: String,
}

impl Draft {
    /// Reads a document that is text, with any compression undone.
    pub fn read(input: &Input, format: Format) -> Result<Self> {
        let (text, encoding) = input.as_saved()?;
        Ok(Self { name: input.name().into(), format, encoding, original: text.clone(), text })
    }

    /// The text as it was read.
    pub fn original(&self) -> &str {
        &self.original
    }

    /// The text as it is now.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same in the document's own encoding.
    pub fn bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.text)
    }

    /// A review of each passage of the text as it is now.
    pub fn review(&self, config: &Config, check: impl Fn(&[Sentence]) -> Vec<Verdict>) -> Result<Vec<Review>> {
        let passages = Document::with_macros(&Input::memory(&self.name, &self.text), self.format, &config.macros)?;
        passages.map(|passage| Ok(config.review(passage?, &check))).collect()
    }

    /// Makes [safe fixes](Review::safe_fixes) until there are no more. Returns how many, and the last review.
    /// Each round passes all sentences to `check`, which should be behind a [`Memo`](crate::Memo).
    pub fn fix(
        &mut self,
        config: &Config,
        check: impl Fn(&[Sentence]) -> Vec<Verdict>,
    ) -> Result<(usize, Vec<Review>)> {
        let (unfixed, mut restless) = (self.text.clone(), HashSet::default());
        let (mut count, mut round) = (0, 0);
        loop {
            let reviews = self.review(config, &check)?;
            let (mut edits, mut changing) = (vec![Vec::new(); reviews.len()], Vec::new());
            for (passage, review) in reviews.iter().enumerate() {
                for (found, edit) in review.safe_fixes() {
                    let paragraph = (passage, found.sentence.paragraph);
                    if !restless.contains(&paragraph) {
                        changing.push(paragraph);
                        edits[passage].push(edit);
                    }
                }
            }
            if changing.is_empty() {
                return Ok((count, reviews));
            } else if round == MAX_ROUNDS {
                restless.extend(changing);
                (self.text, count, round) = (unfixed.clone(), 0, 0);
            } else {
                self.apply(reviews.iter().zip(edits));
                (count, round) = (count + changing.len(), round + 1);
            }
        }
    }

    /// Makes edits, given each review of the text as it is now and the edits to its source.
    pub fn apply<'a>(&mut self, edits: impl IntoIterator<Item = (&'a Review, Vec<Edit>)>) {
        let (mut replacements, mut start) = (Vec::new(), 0);
        for (review, mut edits) in edits {
            edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
            edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
            replacements
                .extend(edits.into_iter().map(|Edit { span, fix }| (start + span.start..start + span.end, fix)));
            start += review.passage.source.len();
        }
        self.replace(replacements);
    }

    /// Replaces bytes of the [decoded text](Input::text), which are given in order and do not overlap.
    pub fn replace(&mut self, replacements: Vec<(Range<usize>, String)>) {
        // The decoded text has no byte-order mark, and one byte for each line end.
        let (bytes, mut saved, mut read) =
            (self.text.as_bytes(), 3 * usize::from(self.text.starts_with('\u{FEFF}')), 0);
        let mut in_saved_text = |offset: usize| {
            for _ in std::mem::replace(&mut read, offset)..offset {
                saved += 1 + usize::from(bytes[saved..].starts_with(b"\r\n"));
            }
            saved
        };
        let (mut fixed, mut done) = (String::with_capacity(self.text.len()), 0);
        for (span, text) in replacements {
            fixed.extend([&self.text[done..in_saved_text(span.start)], &text]);
            done = in_saved_text(span.end);
        }
        self.text = fixed + &self.text[done..];
    }

    /// Writes any changes over the file that was read, all at once, unless that has changed since.
    pub fn save(&self, path: &Path) -> Result<()> {
        if self.text == self.original {
            return Ok(());
        }
        let io = Error::io(path);
        let old = fs::metadata(path).map_err(&io)?;
        if old.permissions().readonly() {
            return Err(Error::refusal(&self.name, "it is read-only"));
        }
        let mut file = AtomicFile::create(path).map_err(&io)?;
        file.write_all(&self.bytes()).and_then(|()| file.flush()).map_err(&io)?;
        if fs::read(path).map_err(&io)? != self.encoding.encode(&self.original) {
            return Err(Error::refusal(&self.name, "it has changed since it was read"));
        }
        file.commit().map_err(&io)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, chown};
            // Only root may give a file away, and only a member may give it to a group.
            let _ = chown(path, Some(old.uid()), Some(old.gid())).or_else(|_| chown(path, None, Some(old.gid())));
        }
        Ok(())
    }
}
