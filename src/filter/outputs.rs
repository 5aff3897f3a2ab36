//! One output for the kept records of all inputs, and perhaps one each for the rejected and the malformed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sentval_store::AtomicFile;

use super::sieve::Sifted;
use crate::files::cannot_write;
use crate::packer::Packer;

pub struct Streams {
    files: [Option<(PathBuf, Packer<AtomicFile>)>; 3],
    /// The header of the first table, which serves for all.
    header: Option<Vec<u8>>,
}

impl Streams {
    /// Without a path, the kept records go to standard output.
    pub fn create(paths: [Option<&Path>; 3]) -> anyhow::Result<Self> {
        let create = |path: &Path| {
            let packer = AtomicFile::create(path).and_then(|file| Packer::new(path, file));
            anyhow::Ok((path.into(), packer.with_context(|| cannot_write(path))?))
        };
        let [kept, rejected, bad] = paths.map(|path| path.map(create).transpose());
        Ok(Self { files: [kept?, rejected?, bad?], header: None })
    }

    /// `name` is that of the input.
    pub fn write(&mut self, Sifted { bytes, is_header, .. }: &Sifted, name: &str) -> anyhow::Result<()> {
        if *is_header && let Some(first) = self.header.replace(bytes[0].trim_ascii_end().into()) {
            let problem = "its header differs from the first table's; --output-dir keeps them apart";
            ensure!(first == bytes[0].trim_ascii_end(), "{name}: {problem}");
            return Ok(());
        }
        if self.files[0].is_none() {
            let mut out = io::stdout().lock();
            out.write_all(&bytes[0]).and_then(|()| out.flush())?;
        }
        for (file, bytes) in self.files.iter_mut().zip(bytes) {
            if let Some((path, packer)) = file {
                packer.write_all(bytes).with_context(|| cannot_write(path))?;
            }
        }
        Ok(())
    }

    /// No file is replaced until all are on the disk.
    pub fn commit(self) -> anyhow::Result<()> {
        let finish = |(path, packer): (PathBuf, Packer<AtomicFile>)| {
            let file = packer.finish().and_then(|mut file| file.sync().map(|()| file));
            file.with_context(|| cannot_write(&path)).map(|file| (path, file))
        };
        let files = self.files.into_iter().flatten().map(finish).collect::<anyhow::Result<Vec<_>>>()?;
        files.into_iter().try_for_each(|(path, file)| file.commit().with_context(|| cannot_write(&path)))
    }
}
