//! A model for each category of text, on top of a general one. `docs/categories.md` has the method.

mod cluster;
mod convert;
mod lists;
mod path;
mod reader;
mod score;
mod scoring;
mod train;

use std::sync::{Arc, OnceLock};

pub use cluster::Clustering;
use lists::Mixture;
pub use reader::{Mode, Reader};
pub use score::Classified;
pub use scoring::Scoring;
use sentval_store::{Array, Store};
use serde::{Deserialize, Serialize};
pub use train::{CategoryOptions, CategoryTrainer};

use crate::{Error, Model, PREFIX, Result, Score, State, UNKNOWN, WordId};

/// The section prefix of the category model that is part of a checker.
pub const CATEGORIES_PREFIX: &str = "categories";

/// A general model, one for each category over the same vocabulary, and a Naive Bayes classifier, read in place.
/// Threads may share it, and cloning is cheap.
///
/// ```
/// use sentval_lm::{Categories, CategoryOptions, CategoryTrainer, Layout};
/// use sentval_store::{Store, Writer};
///
/// let mut trainer = CategoryTrainer::new(CategoryOptions::default())?;
/// trainer.add_text(Some("pets"), "the cat sat\nthe dog sat")?;
/// trainer.add_text(Some("money"), "the bank lent\nthe bank fell")?;
/// let mut writer = Writer::in_memory();
/// trainer.write(Layout::Fast, &mut writer, "categories")?;
/// let model = Categories::from_store(&Store::from_bytes(writer.finish()?)?, "categories")?;
///
/// let scored = model.score_sentence("the cat sat")?;
/// assert_eq!(scored.totals.tokens, 4);
/// assert!(scored.posterior[model.find("pets")?] > 0.5);
/// # Ok::<(), sentval_lm::Error>(())
/// ```
#[derive(Clone)]
pub struct Categories(Arc<Parts>);

struct Parts {
    general: Model,
    header: Header,
    mixture: Mixture,
    /// A row for each category, and a last one for no category: where a sentence's weights start.
    priors: Array<f32>,
    /// The pure models are opened only if asked for.
    source: (Store, String),
    pure: OnceLock<Vec<Pure>>,
}

/// A category's model of its own text alone.
struct Pure {
    model: Model,
    /// Its id for each word of the general model. Its vocabulary is padded to that one's size, so its `<unk>` stands
    /// for each word that it lacks.
    ids: OnceLock<Vec<WordId>>,
}

impl Pure {
    fn advance(&self, general: &Model, state: &mut State, word: WordId) -> Score {
        let ids = self.ids.get_or_init(|| {
            let mut ids = vec![UNKNOWN; general.vocabulary().len()];
            for (own, word) in (0..).zip(self.model.vocabulary().words()) {
                general.vocabulary().get(word).into_iter().for_each(|id| ids[id as usize] = own);
            }
            ids
        });
        self.model.advance(state, ids[word as usize])
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    field: Option<String>,
    categories: Vec<Category>,
}

/// What is known of a category.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Category {
    /// Its label; clusters are numbered from 1, largest first.
    pub name: String,
    /// How many sentences trained it.
    pub sentences: u64,
    /// How many words they have.
    pub words: u64,
    /// The words that set it apart most.
    pub typical: Vec<String>,
}

fn section(prefix: &str, part: &str) -> String {
    format!("{prefix}.by.{part}")
}

fn pure_prefix(prefix: &str, category: usize) -> String {
    format!("{prefix}.pure.{category}")
}

/// What labels are compared by.
fn folded(name: &str) -> String {
    sentval_text::normalize(name.trim()).to_lowercase()
}

impl Categories {
    /// Opens the model that was written under `prefix`.
    pub fn from_store(store: &Store, prefix: &str) -> Result<Self> {
        if !Self::is_in(store, prefix) {
            return Err(Error::NoCategories { file: store.name().into() });
        }
        let general = Model::from_store(store, prefix)?;
        let header: Header = store.json(&section(prefix, "header"))?;
        let mixture = Mixture::open(store, prefix, general.order(), header.categories.len())?;
        let priors: Array<f32> = store.array(&section(prefix, "priors"))?;
        if priors.len() != (header.categories.len() + 1) * mixture.width() {
            return Err(store.corrupt(&section(prefix, "priors"), "does not fit the categories").into());
        }
        let source = (store.clone(), prefix.into());
        Ok(Self(Arc::new(Parts { general, header, mixture, priors, source, pure: OnceLock::new() })))
    }

    /// Opens the categories of an n-gram model or of a checker, whichever the store holds.
    pub fn from_any(store: &Store) -> Result<Self> {
        Self::from_store(store, if Self::is_in(store, PREFIX) { PREFIX } else { CATEGORIES_PREFIX })
    }

    /// Whether a category model was written under `prefix`.
    pub fn is_in(store: &Store, prefix: &str) -> bool {
        store.contains(&section(prefix, "header"))
    }

    /// The model of all the text, whose vocabulary and tokenizer the categories share.
    pub fn general(&self) -> &Model {
        &self.0.general
    }

    /// The categories, by number.
    pub fn categories(&self) -> &[Category] {
        &self.0.header.categories
    }

    /// What the training text's labels were taken from, if the trainer was told.
    pub fn field(&self) -> Option<&str> {
        self.0.header.field.as_deref()
    }

    /// The number of the category with this name, in any letter case. The error lists the names.
    pub fn find(&self, name: &str) -> Result<usize> {
        let names = || self.categories().iter().map(|category| category.name.as_str());
        let number = names().position(|own| own == name).or_else(|| {
            let wanted = folded(name);
            names().position(|own| folded(own) == wanted)
        });
        number
            .ok_or_else(|| Error::UnknownCategory { name: name.into(), known: names().collect::<Vec<_>>().join(", ") })
    }

    fn pure_models(&self) -> Result<&[Pure]> {
        if let Some(models) = self.0.pure.get() {
            return Ok(models);
        }
        let (store, prefix) = &self.0.source;
        if !store.contains(&format!("{}.header", pure_prefix(prefix, 0))) {
            return Err(Error::NoPureForm { file: store.name().into() });
        }
        let open = |category| {
            Ok(Pure { model: Model::from_store(store, &pure_prefix(prefix, category))?, ids: OnceLock::new() })
        };
        let models = (0..self.categories().len()).map(open).collect::<Result<_>>()?;
        Ok(self.0.pure.get_or_init(|| models))
    }

    /// The weights before any word, padded to the mixture's width.
    fn prior(&self, category: Option<usize>) -> &[f32] {
        let width = self.0.mixture.width();
        &self.0.priors[category.unwrap_or(self.categories().len()) * width..][..width]
    }
}
