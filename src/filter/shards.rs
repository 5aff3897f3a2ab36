//! Many inputs, each with outputs of its own and a bookmark from which a later run goes on.
//!
//! An output grows under a hidden name and gets its own when it is whole. The bookmark says how many of its bytes are
//! good, so whatever a killed run wrote after that is cut off again.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use rayon::prelude::*;
use sentval_store::write_atomically;
use sentval_text::Input;
use serde::{Deserialize, Serialize};

use super::outputs::{Packer, cannot_write, is_read_only};
use super::records::{Counts, Sieve, Sifted};
use super::{Arguments, resolved};
use crate::Status;

/// About the most work that a killed run loses of each shard.
const SAVE_EVERY: Duration = Duration::from_secs(10);

pub struct Shard {
    pub path: PathBuf,
    /// The name of its outputs: its own, or its path within the folder that was given.
    name: PathBuf,
}

/// The files that the arguments name, with those of a folder in order of name, leaving out the hidden.
pub fn find(paths: &[PathBuf]) -> anyhow::Result<Vec<Shard>> {
    fn add(path: PathBuf, name: PathBuf, shards: &mut Vec<Shard>) -> anyhow::Result<()> {
        if !path.is_dir() {
            if path != Path::new("-") {
                fs::metadata(&path).with_context(|| path.display().to_string())?;
            }
            let name = if is_read_only(&name) { name.with_extension("zst") } else { name };
            shards.push(Shard { path, name });
            return Ok(());
        }
        let entries = fs::read_dir(&path).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut entries: Vec<_> = entries.with_context(|| path.display().to_string())?;
        entries.retain(|entry| !entry.as_encoded_bytes().starts_with(b"."));
        entries.sort();
        entries.iter().try_for_each(|entry| add(path.join(entry), name.join(entry), shards))
    }
    let mut shards = Vec::new();
    for path in paths.iter().cloned().chain(paths.is_empty().then(|| "-".into())) {
        let name = path.file_name().filter(|_| !path.is_dir()).unwrap_or_default().into();
        add(path, name, &mut shards)?;
    }
    Ok(shards)
}

/// Filters every shard that is not done. One that fails is reported, and the others are still filtered.
pub fn filter(sieve: &Sieve<'_>, shards: &[Shard]) -> anyhow::Result<(Counts, Status)> {
    ensure_distinct(sieve.arguments, shards)?;
    let settings = settings(sieve.arguments);
    let filter = |shard: &Shard| {
        filter_shard(sieve, shard, &settings).inspect_err(|error| sieve.note(format_args!("{error:#}"))).ok()
    };
    let outcomes: Vec<Option<(Counts, bool)>> = shards.iter().par_bridge().map(filter).collect();
    let (mut all, finished) = (Counts::default(), outcomes.iter().flatten());
    finished.clone().for_each(|&(counts, _)| all += counts);
    let (done, earlier) = (finished.clone().count(), finished.filter(|&&(_, was_done)| was_done).count());
    sieve.note(format_args!("{done} of {} files are done, {earlier} of them by an earlier run", shards.len()));
    Ok((all, if done == shards.len() { Status::Fine } else { Status::Failed }))
}

fn ensure_distinct(arguments: &Arguments, shards: &[Shard]) -> anyhow::Result<()> {
    let mut owners: HashMap<PathBuf, &Path> =
        shards.iter().map(|shard| (resolved(&shard.path), &*shard.path)).collect();
    for Shard { path, name } in shards {
        ensure!(path.is_file(), "{}: --output-dir needs files, which can be read again", path.display());
        for output in arguments.destinations().into_iter().flatten().map(|folder| folder.join(name)) {
            let own = resolved(&output);
            match owners.insert(own.clone(), path) {
                Some(input) if resolved(input) == own => bail!("{}: it is an input", cannot_write(&output)),
                Some(other) => bail!(
                    "{} and {} would both be written to {}; name the folder that holds them",
                    other.display(),
                    path.display(),
                    output.display()
                ),
                None => {}
            }
        }
    }
    Ok(())
}

/// All that decides which records go where. A bookmark counts only while it stays the same.
fn settings(arguments: &Arguments) -> String {
    let Arguments { min_probability, max_perplexity, fast, normalize, field, lines, annotate, .. } = arguments;
    let options = (min_probability, max_perplexity, fast, normalize, field, lines, annotate);
    let models = [&arguments.model, &arguments.lm, &arguments.tokenizer].map(|path| path.as_deref().map(stamp));
    format!("{} {options:?} {models:?} {}", env!("CARGO_PKG_VERSION"), arguments.rejected.is_some())
}

/// What changes when a file does, or one in a folder.
fn stamp(path: &Path) -> String {
    let files = find(&[path.into()]).unwrap_or_default();
    let facts =
        files.iter().filter_map(|file| fs::metadata(&file.path).ok()).map(|file| (file.len(), file.modified().ok()));
    format!("{:?} {:?}", path.file_name().unwrap_or_default(), facts.collect::<Vec<_>>())
}

#[derive(Default, Serialize, Deserialize)]
struct Bookmark {
    /// The settings and the input that it holds for.
    job: String,
    /// How many lines of the input are dealt with, and the length of each output then.
    lines: u64,
    lengths: [u64; 3],
    counts: Counts,
    is_done: bool,
}

impl Bookmark {
    /// Whether the files have all that it speaks of.
    fn fits(&self, paths: &[Option<PathBuf>; 3]) -> bool {
        let holds = |(path, length): (&Option<PathBuf>, u64)| match path {
            Some(path) if self.is_done => fs::metadata(path).map_or(0, |file| file.len()) == length,
            Some(path) => fs::metadata(hidden(path, "partial")).map_or(0, |file| file.len()) >= length,
            None => length == 0,
        };
        paths.iter().zip(self.lengths).all(holds)
            && (!self.is_done || paths[0].as_ref().is_some_and(|kept| kept.exists()))
    }
}

fn hidden(path: &Path, extension: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{extension}", path.file_name().unwrap_or_default().display()))
}

/// A shard's counts, and whether an earlier run had finished it.
fn filter_shard(sieve: &Sieve<'_>, shard: &Shard, settings: &str) -> anyhow::Result<(Counts, bool)> {
    let paths = sieve.arguments.destinations().map(|folder| folder.map(|folder| folder.join(&shard.name)));
    let place = hidden(paths[0].as_ref().expect("there is an output folder"), "bookmark");
    let job = format!("{settings} {}", stamp(&shard.path));
    let found: Option<Bookmark> = fs::read(&place).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let name = shard.path.display();
    let bookmark = match found {
        Some(found) if found.job == job && found.fits(&paths) => {
            if found.is_done {
                return Ok((found.counts, true));
            }
            sieve.note(format_args!("{name}: going on after line {}", found.lines));
            found
        }
        stale => {
            if stale.is_some() {
                sieve.note(format_args!("{name}: starting again, since it, its outputs or the settings have changed"));
            }
            Bookmark { job, ..Bookmark::default() }
        }
    };
    let mut work = Work::resume(paths, bookmark, place)?;
    let mut is_sound = true;
    let outcome = sieve.sift(&Input::new(&shard.path), work.bookmark.lines, |sifted| {
        work.write(sifted).inspect_err(|_| is_sound = false)
    });
    match outcome {
        Ok(()) => Ok((work.finish()?, false)),
        Err(error) if is_sound => work.save().and(Err(error)),
        Err(error) => Err(error),
    }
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

struct Work {
    drafts: [Option<Draft>; 3],
    bookmark: Bookmark,
    place: PathBuf,
    saved: Instant,
}

impl Work {
    fn resume(paths: [Option<PathBuf>; 3], bookmark: Bookmark, place: PathBuf) -> anyhow::Result<Self> {
        let mut drafts: [Option<Draft>; 3] = Default::default();
        for ((draft, path), length) in drafts.iter_mut().zip(paths).zip(bookmark.lengths) {
            *draft = path.map(|path| Draft::open(path.clone(), length).context(cannot_write(&path))).transpose()?;
        }
        let mut work = Self { drafts, bookmark, place, saved: Instant::now() };
        // A stale bookmark must not outlive the drafts that it spoke of.
        work.save().map(|()| work)
    }

    fn write(&mut self, sifted: &Sifted) -> anyhow::Result<()> {
        for (draft, bytes) in self.drafts.iter_mut().zip(&sifted.bytes).filter(|(_, bytes)| !bytes.is_empty()) {
            draft.as_mut().map_or(Ok(()), |draft| draft.write(bytes).with_context(|| cannot_write(&draft.path)))?;
        }
        self.bookmark.counts += sifted.counts;
        self.bookmark.lines = sifted.last_line.unwrap_or(self.bookmark.lines);
        if self.saved.elapsed() >= SAVE_EVERY { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> anyhow::Result<()> {
        for (draft, length) in self.drafts.iter_mut().zip(&mut self.bookmark.lengths) {
            *length = draft.as_mut().map_or(Ok(0), |draft| draft.save().with_context(|| cannot_write(&draft.path)))?;
        }
        self.saved = Instant::now();
        write_atomically(&self.place, serde_json::to_vec(&self.bookmark)?).with_context(|| cannot_write(&self.place))
    }

    fn finish(mut self) -> anyhow::Result<Counts> {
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
