//! How a document's text was saved, so that it can be written back in the same way.

use encoding_rs::{UTF_8, UTF_16BE};

use crate::{Error, Input, MAX_MARKUP_BYTES, Problem};

/// The encoding of a document: UTF-8, or the UTF-16 that its byte-order mark names.
#[derive(Clone, Copy, Debug)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    /// The bytes of `text`.
    pub fn encode(self, text: &str) -> Vec<u8> {
        if self.0 == UTF_8 {
            return text.into();
        }
        text.encode_utf16().flat_map(if self.0 == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes }).collect()
    }
}

impl Input {
    /// All of a document's text, with its byte-order mark and its own line ends, and the encoding that it was in.
    pub fn as_saved(&self) -> Result<(String, Encoding), Error> {
        let bytes = self.whole("document", MAX_MARKUP_BYTES)?;
        let encoding = encoding_rs::Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
        match encoding.decode_without_bom_handling_and_without_replacement(&bytes) {
            Some(text) if !text.contains('\0') => Ok((text.into(), Encoding(encoding))),
            // Reading by lines names the place and the cause of all faults but this one.
            _ => Self::memory(self.name(), &bytes).text().and(Err(self.error(None, Problem::DamagedUtf16))),
        }
    }
}
