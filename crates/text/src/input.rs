//! Opening files and standard input, compressed or not.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Error, Lines, Problem};

pub(crate) const BUFFER_BYTES: usize = 1 << 18;

/// A file, standard input or text in memory, not yet opened.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    File(PathBuf),
    Standard,
    Memory(Arc<[u8]>),
}

impl Input {
    /// The file at `path`, or standard input for `-`.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self { name: "<stdin>".into(), source: Source::Standard };
        }
        Self { name: path.display().to_string(), source: Source::File(path.into()) }
    }

    /// The inputs that a command's arguments name: standard input if there are none.
    pub fn all(paths: &[PathBuf]) -> Vec<Self> {
        if paths.is_empty() { vec![Self::new("-")] } else { paths.iter().map(Self::new).collect() }
    }

    /// Bytes in memory, with a name for messages.
    pub fn memory(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self { name: name.into(), source: Source::Memory(bytes.as_ref().into()) }
    }

    /// What messages call this input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its path, if it is a file.
    pub fn path(&self) -> Option<&Path> {
        match &self.source {
            Source::File(path) => Some(path),
            _ => None,
        }
    }

    /// Its bytes, after undoing gzip, zstd, xz or bzip2, which are recognised by content.
    pub fn bytes(&self) -> Result<Box<dyn BufRead + Send>, Error> {
        self.open().map_err(|error| self.error(None, error.into()))
    }

    /// Whether it is a regular file that [`Self::bytes`] decompresses.
    pub fn is_compressed(&self) -> bool {
        let mut magic = Vec::new();
        let file = self.path().filter(|path| path.is_file()).and_then(|path| File::open(path).ok());
        file.is_some_and(|file| file.take(6).read_to_end(&mut magic).is_ok()) && Compression::of(&magic).is_some()
    }

    /// Its lines as text: UTF-8, or UTF-16 with a byte-order mark.
    pub fn lines(&self) -> Result<Lines, Error> {
        Lines::new(self.clone())
    }

    /// All of its text, with every line ended by `\n`.
    pub fn text(&self) -> Result<String, Error> {
        self.text_within(usize::MAX)
    }

    /// The same, unless it has more than `limit` bytes.
    pub fn text_within(&self, limit: usize) -> Result<String, Error> {
        let (mut lines, mut text) = (self.lines()?, String::new());
        while let Some(line) = lines.next_line()? {
            text.push_str(line);
            text.push('\n');
            if text.len() > limit {
                return Err(self.error(None, Problem::TooLarge { what: "file", limit }));
            }
        }
        Ok(text)
    }

    /// All of its [bytes](Self::bytes), unless there are more than `limit`. The error then calls it `what`.
    pub fn whole(&self, what: &'static str, limit: usize) -> Result<Vec<u8>, Error> {
        let bytes = read_at_most(self.bytes()?, limit).map_err(|error| self.error(None, error.into()))?;
        bytes.ok_or_else(|| self.error(None, Problem::TooLarge { what, limit }))
    }

    pub(crate) fn error(&self, line: Option<u64>, problem: Problem) -> Error {
        Error { name: self.name.clone(), line, problem }
    }

    fn open(&self) -> io::Result<Box<dyn BufRead + Send>> {
        let raw: Box<dyn Read + Send> = match &self.source {
            Source::File(path) => Box::new(File::open(path)?),
            Source::Standard => Box::new(io::stdin()),
            Source::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        };
        let mut raw = BufReader::with_capacity(BUFFER_BYTES, raw);
        // Stopping at a line end lets a program send one short line and wait for the answer.
        let mut magic = Vec::new();
        raw.by_ref().take(6).read_until(b'\n', &mut magic)?;
        // The first read then gives all that has arrived, as later ones do.
        let arrived = [&magic, raw.buffer()].concat();
        raw.consume(raw.buffer().len());
        let whole = Cursor::new(arrived).chain(raw);
        let plain: Box<dyn Read + Send> = match Compression::of(&magic) {
            Some(Compression::Gzip) => Box::new(flate2::bufread::MultiGzDecoder::new(whole)),
            Some(Compression::Zstd) => Box::new(zstd::Decoder::with_buffer(whole)?),
            Some(Compression::Xz) => Box::new(lzma_rust2::XzReader::new(whole, true)),
            Some(Compression::Bzip2) => Box::new(bzip2::bufread::MultiBzDecoder::new(whole)),
            None => return Ok(Box::new(whole)),
        };
        Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, plain)))
    }
}

pub(crate) fn read_at_most(input: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    input.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Compression {
    /// From the first six bytes.
    fn of(magic: &[u8]) -> Option<Self> {
        Some(match magic {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Self::Zstd,
            [0xfd, b'7', b'z', b'X', b'Z', 0] => Self::Xz,
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41] | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72] => Self::Bzip2,
            _ => return None,
        })
    }
}
