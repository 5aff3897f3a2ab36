//! Training a model for each category, for `lm train --by` and `lm cluster`.

use std::path::Path;

use anyhow::{Context, bail};
use clap::Args;
use sentval_lm::{CATEGORIES_PREFIX, Category, CategoryOptions, CategoryTrainer, Layout, Options, PREFIX};
use sentval_store::Writer;

use super::category::{BY_FOLDER, folder_of};
use super::destination::Destination;
use super::estimation::{Estimation, Source, with_remedy};
use super::note;
use crate::progress::Progress;

#[derive(Args)]
pub struct Storing {
    /// Leave out each category's model of its own text, which only --pure needs
    #[arg(long)]
    no_pure: bool,
    /// Store the categories as a part of a checker, which has a word model of its own
    #[arg(long)]
    checker_part: bool,
}

impl Storing {
    pub fn is_given(&self) -> bool {
        self.no_pure || self.checker_part
    }

    /// Trains on text whose labels are in `by`.
    pub fn train(&self, estimation: &Estimation, ngrams: Options, by: &str, output: &Path) -> anyhow::Result<()> {
        let (destination, progress) = (create(estimation, output)?, Progress::start());
        let trainer = self.read(estimation, ngrams, Some(by), &progress)?;
        let categories = self.write(&trainer, destination, &progress)?;
        drop(progress);
        note(format!("the categories are\n{}", table(&categories).trim_end()));
        Ok(())
    }

    pub fn read(
        &self,
        estimation: &Estimation,
        ngrams: Options,
        by: Option<&str>,
        progress: &Progress,
    ) -> anyhow::Result<CategoryTrainer> {
        let options = CategoryOptions { ngrams, pure: !self.no_pure, field: by.map(String::from) };
        let mut trainer = CategoryTrainer::new(options)?;
        for mut source in estimation.sources()? {
            match by {
                Some(BY_FOLDER) => source.corpus.category = Some(category_of(&source)?),
                field => source.corpus.fields.label = field.map(String::from),
            }
            progress.stage(format!("reading {}", source.corpus.input.name()));
            trainer.add_corpus(&source.corpus, source.folder.is_some()).map_err(with_remedy)?;
        }
        Ok(trainer)
    }

    pub fn write(
        &self,
        trainer: &CategoryTrainer,
        (layout, mut writer): (Layout, Writer),
        progress: &Progress,
    ) -> anyhow::Result<Vec<Category>> {
        progress.stage("estimating");
        let categories =
            trainer.write(layout, &mut writer, if self.checker_part { CATEGORIES_PREFIX } else { PREFIX })?;
        writer.finish()?;
        Ok(categories)
    }
}

pub fn create(estimation: &Estimation, output: &Path) -> anyhow::Result<(Layout, Writer)> {
    match estimation.create(output)? {
        Destination::Model(layout, writer) => Ok((layout, writer)),
        _ => bail!("ARPA cannot hold categories; name a model file with --output"),
    }
}

/// The folder just below the one that was given, or else the one that the file is in.
fn category_of(Source { corpus, folder }: &Source) -> anyhow::Result<String> {
    let file = corpus.input.path().context("--by folder needs files or folders")?;
    let is_two_below = |path: &&Path| folder.is_some() && path.parent().and_then(Path::parent) == folder.as_deref();
    folder_of(file.ancestors().find(is_two_below).unwrap_or(file))
}

/// A line for each category, under a heading.
pub fn table(categories: &[Category]) -> String {
    let width = categories.iter().map(|category| category.name.chars().count()).max().unwrap_or(0).max(8);
    let line = |Category { name, sentences, words, typical }: &Category| {
        format!("{name:<width$} {sentences:>10} {words:>10}  {}\n", typical.join(" "))
    };
    let heading = format!("{:<width$} {:>10} {:>10}  typical words\n", "category", "sentences", "words");
    heading + &categories.iter().map(line).collect::<String>()
}
