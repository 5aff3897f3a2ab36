//! The bytes around the sections: a header, and a table of contents at the end.

use std::collections::HashSet;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

/// The format that this build writes, and the newest that it reads.
const VERSION: u32 = 1;
/// Every section starts at a multiple of this: a cache line.
pub const ALIGNMENT: usize = 64;
/// The high first byte and the NUL keep text from being taken for a model, and a model for text.
const MAGIC: [u8; 12] = *b"\x89sentval\r\n\0\n";

/// Whether a file that starts with these bytes (12 are enough) is a model file, sound or not.
pub fn is_model_file(start: &[u8]) -> bool {
    !start.is_empty() && start.iter().zip(MAGIC).all(|(found, expected)| *found == expected)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    magic: [u8; 12],
    version: u32,
    file_length: u64,
    contents_offset: u64,
    contents_checksum: u64,
}

impl Header {
    pub fn new(contents_offset: u64, contents: &[u8]) -> Self {
        let file_length = contents_offset + contents.len() as u64;
        Self { magic: MAGIC, version: VERSION, file_length, contents_offset, contents_checksum: xxh3_64(contents) }
    }
}

/// One row of the table of contents.
#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: String,
    pub offset: u64,
    pub length: u64,
    pub checksum: u64,
}

/// Checks the header and returns the table of contents, whose entries lie in turn within `bytes`.
pub(crate) fn read_contents(bytes: &[u8], file: &str) -> Result<Vec<Entry>> {
    let found = bytes.len() as u64;
    let truncated = |expected| Error::Truncated { file: file.into(), found, expected };
    let corrupt = |cause: &str| Error::Corrupt { file: file.into(), cause: cause.into() };
    if !is_model_file(bytes) {
        return Err(Error::Foreign { file: file.into() });
    }
    let header = bytes.get(..size_of::<Header>()).ok_or_else(|| truncated(ALIGNMENT as u64))?;
    let header: Header = bytemuck::pod_read_unaligned(header);
    if header.version > VERSION {
        return Err(Error::Newer { file: file.into(), found: header.version, supported: VERSION });
    }
    if found < header.file_length {
        return Err(truncated(header.file_length));
    }
    if found > header.file_length {
        return Err(corrupt("it is longer than its header says"));
    }
    let damaged = || corrupt("its table of contents is damaged");
    let contents = bytes.get(header.contents_offset as usize..).ok_or_else(damaged)?;
    if header.version == 0 || xxh3_64(contents) != header.contents_checksum {
        return Err(damaged());
    }
    let entries: Vec<Entry> = serde_json::from_slice(contents).map_err(|_| damaged())?;
    let (mut end, mut names) = (0, HashSet::new());
    let is_placed_well = |entry: &Entry| {
        let follows = entry.offset.is_multiple_of(ALIGNMENT as u64) && entry.offset >= end;
        end = entry.offset.saturating_add(entry.length);
        follows && end <= header.contents_offset
    };
    let is_sound = entries.iter().all(is_placed_well) && entries.iter().all(|entry| names.insert(&entry.name));
    if is_sound { Ok(entries) } else { Err(damaged()) }
}
