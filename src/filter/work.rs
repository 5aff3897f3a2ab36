//! A shard's outputs while they are written, and its bookmark.
//!
//! An output grows under a hidden name and gets its own when it is whole. The bookmark says how many of its bytes are
//! good, so whatever a killed run wrote after that is cut off again.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use sentval_store::write_atomically;
use serde::{Deserialize, Serialize};

use super::sieve::{Counts, Sifted};
use crate::files::cannot_write;
use crate::packer::Packer;

/// About the most work that a killed run loses of each shard.
const SAVE_EVERY: Duration = Duration::from_secs(10);

#[derive(Default, Serialize, Deserialize)]
pub struct Bookmark {
    /// The settings and the input that it holds for.
    pub job: String,
    /// The line on which the last record that is dealt with starts, and the length of each output then.
    pub lines: u64,
    pub lengths: [u64; 3],
    pub counts: Counts,
    pub is_done: bool,
}

impl Bookmark {
    /// Whether the files have all that it speaks of.
    pub fn fits(&self, paths: &[Option<PathBuf>; 3]) -> bool {
        let holds = |(path, length): (&Option<PathBuf>, u64)| match path {
            Some(path) if self.is_done => fs::metadata(path).map_or(0, |file| file.len()) == length,
            Some(path) => fs::metadata(hidden(path, "partial")).map_or(0, |file| file.len()) >= length,
            None => length == 0,
        };
        paths.iter().zip(self.lengths).all(holds)
            && (!self.is_done || paths[0].as_ref().is_some_and(|kept| kept.exists()))
    }
}

pub fn hidden(path: &Path, extension: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{extension}", path.file_name().unwrap_or_default().display()))
}

/// An output that is not yet whole.
struct Draft {
    path: PathBuf,
    file: File,
    /// The stream that began after the last bookmark.
    packer: Option<Packer<File>>,
}

impl Draft {
    /// Opens it with only its first `length` bytes, and locks it against other runs.
    fn open(path: PathBuf, length: u64) -> anyhow::Result<Self> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = File::options().create(true).append(true).open(hidden(&path, "partial"))?;
        ensure!(!matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)), "another run is writing it");
        file.set_len(length)?;
        Ok(Self { path, file, packer: None })
    }

    fn write(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        let packer = self.packer.take().map_or_else(|| Packer::new(&self.path, self.file.try_clone()?), Ok)?;
        self.packer.insert(packer).write_all(bytes)
    }

    /// Puts what is written on the disk, and returns the file's length.
    fn save(&mut self) -> std::io::Result<u64> {
        self.packer.take().map(Packer::finish).transpose()?;
        self.file.sync_data()?;
        Ok(self.file.metadata()?.len())
    }
}

pub struct Work {
    drafts: [Option<Draft>; 3],
    pub bookmark: Bookmark,
    place: PathBuf,
    saved: Instant,
}

impl Work {
    pub fn resume(paths: [Option<PathBuf>; 3], bookmark: Bookmark, place: PathBuf) -> anyhow::Result<Self> {
        let mut drafts: [Option<Draft>; 3] = Default::default();
        for ((draft, path), length) in drafts.iter_mut().zip(paths).zip(bookmark.lengths) {
            *draft = path.map(|path| Draft::open(path.clone(), length).context(cannot_write(&path))).transpose()?;
        }
        let mut work = Self { drafts, bookmark, place, saved: Instant::now() };
        // A stale bookmark must not outlive the drafts that it spoke of.
        work.save().map(|()| work)
    }

    pub fn write(&mut self, sifted: &Sifted) -> anyhow::Result<()> {
        for (draft, bytes) in self.drafts.iter_mut().zip(&sifted.bytes).filter(|(_, bytes)| !bytes.is_empty()) {
            draft.as_mut().map_or(Ok(()), |draft| draft.write(bytes).with_context(|| cannot_write(&draft.path)))?;
        }
        self.bookmark.counts += sifted.counts;
        self.bookmark.lines = sifted.last_line.unwrap_or(self.bookmark.lines);
        if self.saved.elapsed() >= SAVE_EVERY { self.save() } else { Ok(()) }
    }

    pub fn save(&mut self) -> anyhow::Result<()> {
        for (draft, length) in self.drafts.iter_mut().zip(&mut self.bookmark.lengths) {
            *length = draft.as_mut().map_or(Ok(0), |draft| draft.save().with_context(|| cannot_write(&draft.path)))?;
        }
        self.saved = Instant::now();
        write_atomically(&self.place, serde_json::to_vec(&self.bookmark)?).with_context(|| cannot_write(&self.place))
    }

    pub fn finish(mut self) -> anyhow::Result<Counts> {
        for draft in self.drafts.iter_mut().flatten() {
            // Even an empty file must have a stream, if it is compressed.
            let ended = draft.write(&[]).and_then(|()| draft.save());
            ended
                .and_then(|_| fs::rename(hidden(&draft.path, "partial"), &draft.path))
                .context(cannot_write(&draft.path))?;
        }
        self.bookmark.is_done = true;
        self.save().map(|()| self.bookmark.counts)
    }
}
