//! Opening a model of any format, which is recognised by its content.

use std::io::{BufRead, Read};
use std::path::Path;

use sentval_store::{Bytes, Store, is_model_file};
use sentval_text::Input;

use crate::text::Blocks;
use crate::{ArpaOptions, CATEGORIES_PREFIX, Categories, Error, Layout, Model, PREFIX, Result, Table, arpa, kenlm};

/// A model in the form that its file is nearest to.
pub enum ModelFile {
    /// One of ours, which may hold categories or a whole checker besides its n-grams.
    Stored(Store),
    /// A KenLM binary.
    Kenlm(Model),
    /// An ARPA file, and its name.
    Arpa(Table, String),
}

impl ModelFile {
    /// Opens any of the three, compressed or not. The first two are read in place unless they are compressed.
    pub fn read(input: &Input, options: ArpaOptions) -> Result<Self> {
        let name = input.name();
        let unreadable = |source| Error::from(sentval_store::Error::Read { file: name.into(), source });
        let is_binary = |start: &[u8]| is_model_file(start) || kenlm::is_binary(start);
        let mapped = input.path().filter(|path| path.is_file()).map(Bytes::map).transpose().map_err(unreadable)?;
        let bytes = match mapped.filter(|mapped| is_binary(mapped)) {
            Some(mapped) => mapped,
            None => {
                let (mut reader, mut start) = (input.bytes()?, Vec::new());
                reader.by_ref().take(64).read_to_end(&mut start).map_err(unreadable)?;
                if !is_binary(&start) {
                    let whole: Box<dyn BufRead + Send> = Box::new(std::io::Cursor::new(start).chain(reader));
                    return Ok(Self::Arpa(arpa::read(Blocks::new(name, whole)?, name, options)?, name.into()));
                }
                reader.read_to_end(&mut start).map_err(unreadable)?;
                start.into()
            }
        };
        Ok(match is_model_file(&bytes) {
            true => Self::Stored(Store::from_named_bytes(bytes, name)?),
            false => Self::Kenlm(Model::from_kenlm(kenlm::open(bytes, name)?, name)),
        })
    }

    /// Its n-grams, ready for queries.
    pub fn into_model(self) -> Result<Model> {
        match self {
            Self::Stored(store) => Model::from_store(&store, main_prefix(&store)),
            Self::Kenlm(model) => Ok(model),
            Self::Arpa(table, name) => Ok(table.into_model(Layout::Fast)?.described_as(name, "ARPA")),
        }
    }

    /// Its n-grams, ready to be changed, if they can be listed.
    pub fn into_table(self) -> Result<Table> {
        match self {
            Self::Arpa(table, _) => Ok(table),
            _ => Table::from_model(&self.into_model()?),
        }
    }

    /// The categories of an n-gram model or of a checker.
    pub fn categories(&self) -> Result<Categories> {
        match self {
            Self::Stored(store) => Categories::from_any(store),
            Self::Kenlm(Model { name, .. }) | Self::Arpa(_, name) => Err(Error::NoCategories { file: name.clone() }),
        }
    }

    /// The prefix of its n-grams, if they are the general model of categories. A checker's words are not.
    pub fn prefix_with_categories(&self) -> Option<&'static str> {
        let Self::Stored(store) = self else { return None };
        Some(main_prefix(store)).filter(|prefix| Categories::is_in(store, prefix))
    }
}

/// A file with only a checker's categories stands for their general model.
fn main_prefix(store: &Store) -> &'static str {
    let is_part = Categories::is_in(store, CATEGORIES_PREFIX) && !store.contains(&format!("{PREFIX}.header"));
    if is_part { CATEGORIES_PREFIX } else { PREFIX }
}

impl Model {
    /// Opens a model file, a KenLM binary or an ARPA file; see [`ModelFile::read`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        ModelFile::read(&Input::new(path), ArpaOptions::default())?.into_model()
    }
}
