//! Output that is compressed as its name says.

use std::io::{self, Write};
use std::path::Path;

use flate2::write::GzEncoder;

pub enum Packer<W: Write> {
    Plain(W),
    Gzip(Box<GzEncoder<W>>),
    Zstd(zstd::Encoder<'static, W>),
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a name is that of a compressor whose files are read but not written.
pub fn is_read_only(path: &Path) -> bool {
    matches!(&*extension(path), "xz" | "bz2")
}

pub fn is_packed(path: &Path) -> bool {
    matches!(&*extension(path), "gz" | "zst" | "zstd") || is_read_only(path)
}

impl<W: Write> Packer<W> {
    pub fn new(name: &Path, file: W) -> io::Result<Self> {
        Ok(match &*extension(name) {
            "gz" => Self::Gzip(GzEncoder::new(file, flate2::Compression::new(3)).into()),
            "zst" | "zstd" => Self::Zstd(zstd::Encoder::new(file, 0)?),
            _ if is_read_only(name) => return Err(io::Error::other("only gzip and zstd are written")),
            _ => Self::Plain(file),
        })
    }

    /// Ends the compressed stream. Another may follow it in the same file.
    pub fn finish(self) -> io::Result<W> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Gzip(file) => file.finish(),
            Self::Zstd(file) => file.finish(),
        }
    }

    fn inner(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(file) => file,
            Self::Gzip(file) => file,
            Self::Zstd(file) => file,
        }
    }
}

impl<W: Write> Write for Packer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner().flush()
    }
}
