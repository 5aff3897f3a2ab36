//! The arguments that choose among a model's categories, and the model that is opened with them.

use std::path::Path;

use anyhow::{Context, bail};
use clap::Args;
use sentval_lm::{ArpaOptions, Categories, Corpus, Markers, Mode, Model, Reader, Scored, Scoring};

use super::source::{ModelArgument, TokenizerArgument, open_file};

/// What `--by` takes for the names of folders.
pub const BY_FOLDER: &str = "folder";

#[derive(Args)]
#[command(next_help_heading = "Categories")]
pub struct CategoryArguments {
    /// Use the model's categories: `known` from each record, `progressive` from the words so far, one by its name, or
    /// `none` for their general model
    #[arg(long, value_name = "MODE")]
    pub category: Option<String>,
    /// Use one category's counts alone, the known or the likeliest one's
    #[arg(long, requires = "category")]
    pub pure: bool,
}

/// The same for a text, whose sentences may make documents.
#[derive(Args)]
pub struct TextCategoryArguments {
    #[command(flatten)]
    choice: CategoryArguments,
    /// Carry the belief about the category over a document's sentences: a record's, or the lines up to an empty one
    #[arg(long, requires = "category", help_heading = "Categories")]
    carry: bool,
}

impl TextCategoryArguments {
    pub fn open(&self, model: &ModelArgument) -> anyhow::Result<Chosen> {
        self.choice.open(&model.path, &model.tokenizer, self.carry)
    }
}

/// A model, with the categories that were asked for.
pub struct Chosen {
    pub model: Model,
    categories: Option<(Categories, Wish)>,
    pure: bool,
    pub carry: bool,
}

enum Wish {
    Known,
    Progressive,
    Named(String),
}

/// Opens the categories of a model file, of a checker, or for `english` of the built-in model.
pub fn open_categories(path: &Path) -> anyhow::Result<Categories> {
    Ok(open_file(path, ArpaOptions::default())?.categories()?)
}

/// The name of the folder that a file is in.
pub fn folder_of(file: &Path) -> anyhow::Result<String> {
    let folder = Path::new(".").join(file).parent().and_then(|folder| folder.canonicalize().ok());
    let name = folder.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy().into());
    name.with_context(|| format!("{} is in no folder that could name its category", file.display()))
}

impl CategoryArguments {
    pub fn open(&self, path: &Path, tokenizer: &TokenizerArgument, carry: bool) -> anyhow::Result<Chosen> {
        let pure = self.pure;
        let Some(mode) = self.category.as_deref() else {
            return Ok(Chosen { model: tokenizer.open_model(path)?, categories: None, pure, carry });
        };
        let categories = open_categories(path)?;
        let wish = match mode {
            "none" if pure || carry => bail!("--pure and --carry need a category, not `none`"),
            "none" => None,
            "known" => Some(Wish::Known),
            "progressive" => Some(Wish::Progressive),
            name => Some(Wish::Named(categories.categories()[categories.find(name)?].name.clone())),
        };
        let model = tokenizer.apply(categories.general().clone())?;
        Ok(Chosen { model, categories: wish.map(|wish| (categories, wish)), pure, carry })
    }
}

impl Chosen {
    /// A text, with what says its category if that is known.
    pub fn labelled(&self, mut corpus: Corpus) -> anyhow::Result<Corpus> {
        match &self.categories {
            None | Some((_, Wish::Progressive)) => {}
            Some((_, Wish::Named(name))) => corpus.category = Some(name.clone()),
            Some((categories, Wish::Known)) => match (categories.field(), corpus.input.path()) {
                (Some(BY_FOLDER), Some(file)) => corpus.category = Some(folder_of(file)?),
                (Some(BY_FOLDER), None) => {
                    bail!("this model's categories are folders; name a file in one, or a category")
                }
                (Some(field), _) => corpus.fields.label = Some(field.into()),
                (None, _) => bail!("this model was not trained on labels; name a category, or use `progressive`"),
            },
        }
        Ok(corpus)
    }

    /// A reader at the start of a sentence that has no record, if there are categories.
    pub fn reader(&self) -> anyhow::Result<Option<Reader<'_>>> {
        let Some((categories, wish)) = &self.categories else { return Ok(None) };
        let category = match wish {
            Wish::Known => bail!("there is no record to take a known category from; name the category"),
            Wish::Progressive => None,
            Wish::Named(name) => Some(categories.find(name)?),
        };
        Ok(Some(categories.reader(Mode { category, pure: self.pure })?))
    }

    /// As [`Scoring::score_text`], for a [labelled](Self::labelled) text. There is a reader if there are categories.
    pub fn score<T: Send>(
        &self,
        corpus: &Corpus,
        markers: Markers,
        describe: impl Fn(&Scored, Option<&Reader>, &mut Vec<T>) + Sync,
        sink: impl FnMut(&[T]) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let Some((model, _)) = &self.categories else {
            return self.model.score_text(corpus, markers, |line, out| describe(line, None, out), sink);
        };
        let scoring = Scoring { model, tokenizer: self.model.tokenizer(), pure: self.pure, carry: self.carry, markers };
        scoring.score_text(corpus, |line, reader, out| describe(line, Some(reader), out), sink)
    }
}
