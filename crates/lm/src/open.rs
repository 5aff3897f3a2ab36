//! Opening a model of any format, which is recognised by its content.

use std::io::{BufRead, Read};
use std::path::Path;

use sentval_store::{Bytes, Store, is_model_file};
use sentval_text::Input;

use crate::text::Blocks;
use crate::{ArpaOptions, Categories, Error, Layout, Model, PREFIX, Result, Table, arpa, kenlm};

/// A model in the form that its file is nearest to.
enum Opened {
    Stored(Store),
    Kenlm(Model),
    Arpa(Table),
}

fn open(input: &Input, options: ArpaOptions) -> Result<Opened> {
    let name = input.name();
    let unreadable = |source| Error::from(sentval_store::Error::Read { file: name.into(), source });
    let is_binary = |start: &[u8]| is_model_file(start) || kenlm::is_binary(start);
    let bytes = match input.path().filter(|path| path.is_file()).map(Bytes::map).transpose().map_err(unreadable)? {
        Some(mapped) if is_binary(&mapped) => mapped,
        _ => {
            let (mut reader, mut start) = (input.bytes()?, Vec::new());
            reader.by_ref().take(64).read_to_end(&mut start).map_err(unreadable)?;
            if !is_binary(&start) {
                let whole: Box<dyn BufRead + Send> = Box::new(std::io::Cursor::new(start).chain(reader));
                return arpa::read(Blocks::new(name, whole)?, name, options).map(Opened::Arpa);
            }
            reader.read_to_end(&mut start).map_err(unreadable)?;
            start.into()
        }
    };
    Ok(match is_model_file(&bytes) {
        true => Opened::Stored(Store::from_named_bytes(bytes, name)?),
        false => Opened::Kenlm(Model::from_kenlm(kenlm::open(bytes, name)?, name)),
    })
}

impl Model {
    /// Opens a model file, a KenLM binary or an ARPA file, compressed or not. The first two are read in place unless
    /// they are compressed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(&Input::new(path))
    }

    /// The same from any input.
    pub fn read(input: &Input) -> Result<Self> {
        match open(input, ArpaOptions::default())? {
            Opened::Stored(store) => Self::from_store(&store, PREFIX),
            Opened::Kenlm(model) => Ok(model),
            Opened::Arpa(table) => Ok(table.into_model(Layout::Fast)?.described_as(input.name().into(), "ARPA")),
        }
    }
}

impl Table {
    /// Reads any file that [`Model::open`] does, if its n-grams can be listed.
    pub fn open(path: impl AsRef<Path>, options: ArpaOptions) -> Result<Self> {
        match open(&Input::new(path), options)? {
            Opened::Stored(store) => Self::from_model(&Model::from_store(&store, PREFIX)?),
            Opened::Kenlm(model) => Self::from_model(&model),
            Opened::Arpa(table) => Ok(table),
        }
    }
}

impl Categories {
    /// Opens the categories of a model file, compressed or not.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        match open(&Input::new(&path), ArpaOptions::default())? {
            Opened::Stored(store) => Self::from_any(&store),
            _ => Err(Error::NoCategories { file: path.as_ref().display().to_string() }),
        }
    }
}
