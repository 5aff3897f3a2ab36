//! Many inputs, each with outputs of its own and a bookmark from which a later run goes on.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use rayon::prelude::*;
use sentval_text::Input;

use super::Arguments;
use super::sieve::{Counts, Sieve};
use super::work::{Bookmark, Work, hidden};
use crate::Status;
use crate::files::{cannot_write, files_under, resolved};
use crate::packer::is_read_only;

pub struct Shard {
    pub path: PathBuf,
    /// The name of its outputs: its own, or its path within the folder that was given.
    name: PathBuf,
}

/// The files that the arguments name.
pub fn find(paths: &[PathBuf]) -> anyhow::Result<Vec<Shard>> {
    let mut shards = Vec::new();
    for given in paths {
        for path in files_under(given)? {
            let name =
                if path == *given { path.file_name().unwrap_or_default().as_ref() } else { path.strip_prefix(given)? };
            let name = if is_read_only(name) { name.with_extension("zst") } else { name.into() };
            shards.push(Shard { path, name });
        }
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
        ensure!(
            path.is_file() && path != Path::new("-"),
            "{}: --output-dir needs files, which can be read again",
            path.display()
        );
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
    let Arguments { min_probability, max_perplexity, fast, normalize, fields, annotate, .. } = arguments;
    let options = (min_probability, max_perplexity, fast, normalize, fields.fields(), annotate);
    let models = [&arguments.model, &arguments.lm, &arguments.tokenizer].map(|path| path.as_deref().map(stamp));
    format!("{} {options:?} {models:?} {}", env!("CARGO_PKG_VERSION"), arguments.rejected.is_some())
}

/// What changes when a file does, or one in a folder.
fn stamp(path: &Path) -> String {
    let files = files_under(path).unwrap_or_default();
    let facts = files.iter().filter_map(|file| fs::metadata(file).ok()).map(|file| (file.len(), file.modified().ok()));
    format!("{:?} {:?}", path.file_name().unwrap_or_default(), facts.collect::<Vec<_>>())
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
