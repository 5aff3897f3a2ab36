//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

/// A huge page. Linux caches a file that is written in whole ones in huge pages, which map and read faster.
const BUFFER_BYTES: usize = 2 << 20;

/// A buffered file that takes its name on [`commit`](Self::commit). Until then the old file stays as it was, and
/// dropping this leaves nothing behind. On Linux the draft has no name, so neither does a killed process.
///
/// A path that is a device or a pipe is written directly, and a symbolic link is followed.
pub struct AtomicFile {
    file: BufWriter<File>,
    target: PathBuf,
    draft: Draft,
}

enum Draft {
    Direct,
    Named(TempPath),
    #[cfg(target_os = "linux")]
    Unnamed,
}

impl AtomicFile {
    /// Starts a draft in the folder of `path`. A file that is replaced keeps its permissions.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let target = followed(path.as_ref());
        let old = fs::metadata(&target).ok();
        let (file, draft) = match &old {
            Some(old) if !old.is_file() => (File::create(&target)?, Draft::Direct),
            None if target.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            _ => open_draft(folder_of(&target))?,
        };
        if let Some(old) = old.filter(fs::Metadata::is_file) {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { file: BufWriter::with_capacity(BUFFER_BYTES, file), target, draft })
    }

    /// Puts what is written on the disk. Doing so for several files before committing any keeps a full disk from
    /// replacing only some.
    pub fn sync(&mut self) -> io::Result<()> {
        self.file.flush()?;
        if matches!(self.draft, Draft::Direct) { Ok(()) } else { self.file.get_ref().sync_all() }
    }

    /// Puts the finished file in place. It is on the disk first, so that even a power cut leaves one file whole.
    pub fn commit(mut self) -> io::Result<()> {
        self.sync()?;
        let (file, folder) = (self.file.into_inner()?, folder_of(&self.target));
        let draft = match self.draft {
            Draft::Direct => return Ok(()),
            Draft::Named(path) => path,
            #[cfg(target_os = "linux")]
            Draft::Unnamed => unnamed::link(&file, folder)?,
        };
        drop(file);
        draft.persist(&self.target)?;
        // The file is in place already, and not every system can sync a folder.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// The folder that holds the draft; `None` for a device or a pipe.
    pub fn folder(&self) -> Option<&Path> {
        (!matches!(self.draft, Draft::Direct)).then(|| folder_of(&self.target))
    }
}

/// Writes a whole file through an [`AtomicFile`].
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes.as_ref())?;
    file.commit()
}

/// Where a path leads, even through a link to a file that is not there yet.
fn followed(path: &Path) -> PathBuf {
    let linked = || fs::read_link(path).ok().filter(|_| !path.exists()).map(|link| folder_of(path).join(link));
    fs::canonicalize(path).ok().or_else(linked).unwrap_or_else(|| path.into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn open_draft(folder: &Path) -> io::Result<(File, Draft)> {
    #[cfg(target_os = "linux")]
    if let Some(file) = unnamed::open(folder) {
        return Ok((file, Draft::Unnamed));
    }
    // `tempfile`'s own opener would make the file private to its owner.
    let (file, path) = Builder::new().make_in(folder, |path| File::create_new(path))?.into_parts();
    Ok((file, Draft::Named(path)))
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::*;

    /// `None` where the file system has no unnamed files, or `/proc` is not there to name one later.
    pub fn open(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        handle(&file).exists().then_some(file)
    }

    /// Gives the file a temporary name, since a link cannot replace an existing file but a rename can.
    pub fn link(file: &File, folder: &Path) -> io::Result<TempPath> {
        let link = |path: &Path| Ok(rustix::fs::linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?);
        Ok(Builder::new().make_in(folder, link)?.into_temp_path())
    }

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = BUFFER_BYTES - self.file.buffer().len() % BUFFER_BYTES;
        self.file.write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
