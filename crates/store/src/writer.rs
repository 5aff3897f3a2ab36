//! Writing a model file.

use std::io::{self, Seek, Write};
use std::path::Path;

use bytemuck::NoUninit;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3Default;

use crate::format::{Entry, Header};
use crate::{ALIGNMENT, AtomicFile, Error, Result, Store};

/// Writes sections one after another. Nothing is visible at the path until [`finish`](Self::finish).
pub struct Writer {
    sink: Sink,
    file: String,
    length: u64,
    entries: Vec<Entry>,
}

enum Sink {
    Memory(Vec<u8>),
    File(AtomicFile),
}

impl Writer {
    /// A writer whose [`finish`](Self::finish) returns the file's bytes.
    pub fn in_memory() -> Self {
        let sink = Sink::Memory(vec![0; ALIGNMENT]);
        Self { sink, file: crate::store::IN_MEMORY.into(), length: ALIGNMENT as u64, entries: Vec::new() }
    }

    /// A writer that replaces the file at `path` atomically. It fails now if the folder cannot be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let file = path.as_ref().display().to_string();
        let failed = |source| Error::Write { file: file.clone(), source };
        let mut draft = AtomicFile::create(path).map_err(failed)?;
        // The header is written last.
        draft.rewind().map_err(|_| failed(io::Error::other("a model file cannot go to a pipe")))?;
        let mut writer = Self { sink: Sink::File(draft), file, length: 0, entries: Vec::new() };
        writer.append(&[0; ALIGNMENT]).map_err(|source| writer.write_error(source))?;
        Ok(writer)
    }

    /// Adds a section of plain values; read it with [`Store::array`] or [`Store::bytes`].
    pub fn add<T: NoUninit>(&mut self, name: &str, items: &[T]) -> Result<()> {
        self.section(name)?.extend(items)
    }

    /// Adds a small section as JSON; read it with [`Store::json`].
    pub fn add_json<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
        let json = serde_json::to_vec(value).map_err(|error| self.write_error(error.into()))?;
        self.add(name, &json)
    }

    /// Copies a section from another model.
    pub fn copy(&mut self, from: &Store, name: &str) -> Result<()> {
        self.add(name, &from.bytes(name)?)
    }

    /// Copies every section of another model.
    pub fn copy_all(&mut self, from: &Store) -> Result<()> {
        from.sections().try_for_each(|(name, _)| self.copy(from, name))
    }

    /// Starts a section to be written piece by piece. It ends when the returned value is dropped.
    pub fn section(&mut self, name: &str) -> Result<SectionWriter<'_>> {
        if self.entries.iter().any(|entry| entry.name == name) {
            return Err(Error::DuplicateSection { file: self.file.clone(), name: name.into() });
        }
        let padding = self.length.next_multiple_of(ALIGNMENT as u64) - self.length;
        self.append(&[0; ALIGNMENT][..padding as usize]).map_err(|source| self.write_error(source))?;
        Ok(SectionWriter { name: name.into(), offset: self.length, checksum: Xxh3Default::new(), writer: self })
    }

    /// Completes the file. Returns its bytes if it is [in memory](Self::in_memory), and none otherwise.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let contents = serde_json::to_vec(&self.entries).expect("entries are strings and integers");
        let header = Header::new(self.length, &contents);
        let header = bytemuck::bytes_of(&header);
        self.append(&contents).map_err(|source| self.write_error(source))?;
        match self.sink {
            Sink::Memory(mut bytes) => {
                bytes[..header.len()].copy_from_slice(header);
                Ok(bytes)
            }
            Sink::File(mut draft) => {
                let written = draft.rewind().and_then(|()| draft.write_all(header)).and_then(|()| draft.commit());
                written.map(|()| Vec::new()).map_err(|source| Error::Write { file: self.file, source })
            }
        }
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &mut self.sink {
            Sink::Memory(all) => all.extend_from_slice(bytes),
            Sink::File(draft) => draft.write_all(bytes)?,
        }
        self.length += bytes.len() as u64;
        Ok(())
    }

    fn write_error(&self, source: io::Error) -> Error {
        Error::Write { file: self.file.clone(), source }
    }
}

/// One section being written; see [`Writer::section`].
pub struct SectionWriter<'a> {
    writer: &'a mut Writer,
    name: String,
    offset: u64,
    checksum: Xxh3Default,
}

impl SectionWriter<'_> {
    /// Appends plain values.
    pub fn extend<T: NoUninit>(&mut self, items: &[T]) -> Result<()> {
        self.write_all(bytemuck::cast_slice(items)).map_err(|source| self.writer.write_error(source))
    }
}

impl Write for SectionWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.append(bytes)?;
        self.checksum.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for SectionWriter<'_> {
    fn drop(&mut self) {
        let (name, length) = (std::mem::take(&mut self.name), self.writer.length - self.offset);
        self.writer.entries.push(Entry { name, offset: self.offset, length, checksum: self.checksum.digest() });
    }
}
