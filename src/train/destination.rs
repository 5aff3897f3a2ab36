//! Where a new checker goes: into one file, or into a folder with a file for each part.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sentval_check::train::{PARTS, write_part};
use sentval_store::{AtomicFile, Store, Writer};

use crate::model::part_file;

pub enum Destination {
    File(Writer),
    Folder(PathBuf),
}

impl Destination {
    /// Fails now, before the long work, if the model could not be written.
    pub fn open(path: &Path, has_encoder: bool) -> anyhow::Result<Self> {
        if !path.is_dir() {
            return Ok(Self::File(Writer::create(path)?));
        }
        Writer::create(part_file(path, PARTS[0]))?;
        let encoder = part_file(path, "encoder");
        ensure!(
            has_encoder || !encoder.exists(),
            "{} would be left without its judge; name it with --encoder, or remove it",
            encoder.display()
        );
        Ok(Self::Folder(path.into()))
    }

    pub fn write(self, parts: &[(&str, Store)]) -> anyhow::Result<()> {
        match self {
            Self::File(mut writer) => {
                parts.iter().try_for_each(|(_, part)| write_part(part, &mut writer))?;
                writer.finish()?;
            }
            Self::Folder(folder) => {
                // No part is replaced until all are on the disk, or a full one would leave parts of two models.
                let drafts = parts.iter().map(|(name, part)| draft(part_file(&folder, name), part));
                for (path, file) in drafts.collect::<anyhow::Result<Vec<_>>>()? {
                    file.commit().with_context(|| path.display().to_string())?;
                }
            }
        }
        Ok(())
    }
}

fn draft(path: PathBuf, part: &Store) -> anyhow::Result<(PathBuf, AtomicFile)> {
    let mut writer = Writer::in_memory();
    write_part(part, &mut writer)?;
    let bytes = writer.finish()?;
    let write = || -> io::Result<AtomicFile> {
        let mut file = AtomicFile::create(&path)?;
        file.write_all(&bytes).and_then(|()| file.flush()).map(|()| file)
    };
    let file = write().with_context(|| path.display().to_string())?;
    Ok((path, file))
}
