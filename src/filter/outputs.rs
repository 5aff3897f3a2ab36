//! Files that are compressed as their names say.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use flate2::write::GzEncoder;
use sentval_store::AtomicFile;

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

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl<W: Write> Packer<W> {
    pub fn new(name: &Path, file: W) -> io::Result<Self> {
        Ok(match &*extension(name) {
            "gz" => Self::Gzip(GzEncoder::new(file, flate2::Compression::new(3)).into()),
            "zst" | "zstd" => Self::Zstd(zstd::Encoder::new(file, 0)?),
            _ => Self::Plain(file),
        })
    }

    pub fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Plain(file) => file.write_all(bytes),
            Self::Gzip(file) => file.write_all(bytes),
            Self::Zstd(file) => file.write_all(bytes),
        }
    }

    /// Ends the compressed stream. Another may follow it in the same file.
    pub fn finish(self) -> io::Result<W> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Gzip(file) => file.finish(),
            Self::Zstd(file) => file.finish(),
        }
    }
}

/// One output for the kept records of all inputs, and perhaps one each for the rejected and the malformed.
pub struct Streams([Option<(PathBuf, Packer<AtomicFile>)>; 3]);

impl Streams {
    /// Without a path, the kept records go to standard output.
    pub fn create(paths: [Option<&Path>; 3]) -> anyhow::Result<Self> {
        let create = |path: &Path| {
            if is_read_only(path) {
                bail!("{}: only gzip and zstd are written", cannot_write(path));
            }
            let packer = AtomicFile::create(path).and_then(|file| Packer::new(path, file));
            Ok((path.into(), packer.with_context(|| cannot_write(path))?))
        };
        let [kept, rejected, bad] = paths.map(|path| path.map(create).transpose());
        Ok(Self([kept?, rejected?, bad?]))
    }

    pub fn write(&mut self, bytes: &[Vec<u8>; 3]) -> anyhow::Result<()> {
        if self.0[0].is_none() {
            let mut out = io::stdout().lock();
            out.write_all(&bytes[0]).and_then(|()| out.flush())?;
        }
        for (stream, bytes) in self.0.iter_mut().zip(bytes) {
            if let Some((path, packer)) = stream {
                packer.write_all(bytes).with_context(|| cannot_write(path))?;
            }
        }
        Ok(())
    }

    pub fn commit(self) -> anyhow::Result<()> {
        let commit = |(path, packer): (PathBuf, Packer<_>)| {
            packer.finish().and_then(AtomicFile::commit).with_context(|| cannot_write(&path))
        };
        self.0.into_iter().flatten().try_for_each(commit)
    }
}
