//! `sentval lm cluster`, and the part of `sentval lm train --by` that it shares.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::Args;
use sentval_lm::{
    CATEGORIES_PREFIX, Category, CategoryOptions, CategoryTrainer, Label, Layout, Options, PREFIX, Records,
};
use sentval_store::Writer;
use sentval_text::Input;
use walkdir::WalkDir;

use super::category::{BY_FOLDER, folder_of};
use super::destination::Destination;
use super::train::{Estimation, inspect, with_remedy};
use super::{Format, append_json, note, print};
use crate::progress::Progress;

/// Find categories in text without labels, show their typical words, and train a model for each
#[derive(Args)]
#[command(after_help = "Examples:
  sentval lm cluster corpus.txt --clusters 8 --output clusters.lm
  sentval lm classify clusters.lm corpus.txt")]
pub struct Cluster {
    #[command(flatten)]
    estimation: Estimation,
    /// How many clusters to look for [default: from 2 to 32, by the amount of text]
    #[arg(short = 'k', long, value_name = "N")]
    clusters: Option<usize>,
    /// The same seed gives the same clusters
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to write the model [default: only show the clusters]
    #[arg(long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    storing: Storing,
    /// How to print
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Args)]
pub struct Storing {
    /// Leave out each category's model of its own text, which only --pure needs
    #[arg(long)]
    no_pure: bool,
    /// Store the categories as a part of a checker, which has a word model of its own
    #[arg(long)]
    checker_part: bool,
}

/// A file to read, and whether it is one document.
type Source = (Records, bool);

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

    fn read(
        &self,
        estimation: &Estimation,
        ngrams: Options,
        by: Option<&str>,
        progress: &Progress,
    ) -> anyhow::Result<CategoryTrainer> {
        let options = CategoryOptions { ngrams, pure: !self.no_pure, field: by.map(String::from) };
        let (mut trainer, mut sources) = (CategoryTrainer::new(options)?, Vec::new());
        for input in estimation.inputs()? {
            add_sources(estimation, input, by, &mut sources)?;
        }
        let mut plain = sources.iter().filter(|(records, _)| !matches!(records.label, Label::Field(_)));
        plain.try_for_each(|(records, _)| inspect(&records.corpus))?;
        for (records, is_document) in &sources {
            progress.stage(format!("reading {}", records.corpus.input.name()));
            trainer.add_records(records, *is_document).map_err(with_remedy)?;
        }
        Ok(trainer)
    }

    fn write(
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

fn create(estimation: &Estimation, output: &Path) -> anyhow::Result<(Layout, Writer)> {
    match estimation.layout.create(output)? {
        Destination::Model(layout, writer) => Ok((layout, writer)),
        _ => bail!("ARPA cannot hold categories; name a model file with --output"),
    }
}

/// Adds an input, or each file under it that is not hidden. By folder, a file's category is the folder just below the
/// input, or else the one that it is in.
fn add_sources(
    estimation: &Estimation,
    input: Input,
    by: Option<&str>,
    sources: &mut Vec<Source>,
) -> anyhow::Result<()> {
    let records = |input: Input, named_by: Option<&Path>| {
        let label = match by {
            Some(BY_FOLDER) => Label::Fixed(folder_of(named_by.context("--by folder needs files or folders")?)?),
            Some(field) => Label::Field(field.into()),
            None => Label::None,
        };
        anyhow::Ok(Records { corpus: estimation.field.corpus(input), label })
    };
    let Some(root) = input.path().filter(|path| path.is_dir()) else {
        sources.push((records(input.clone(), input.path())?, false));
        return Ok(());
    };
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let before = sources.len();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let named_by = entry.path().ancestors().nth(entry.depth().saturating_sub(2));
            sources.push((records(Input::new(entry.path()), named_by)?, true));
        }
    }
    ensure!(sources.len() > before, "{} holds no files", root.display());
    Ok(())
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

impl Cluster {
    pub fn run(mut self) -> anyhow::Result<()> {
        let ngrams = self.estimation.options()?;
        let destination = self.output.as_deref().map(|output| create(&self.estimation, output)).transpose()?;
        let progress = Progress::start();
        let mut trainer = self.storing.read(&self.estimation, ngrams, None, &progress)?;
        progress.stage("clustering");
        let wanted = self.clusters.unwrap_or_else(|| trainer.suitable_clusters());
        let clustering = trainer.cluster(wanted, self.seed)?;
        let categories = match destination {
            Some(destination) => self.storing.write(&trainer, destination, &progress)?,
            None => trainer.categories(),
        };
        drop(progress);
        if clustering.used_order {
            note("neighbouring lines share their topics, so they were drawn to the same cluster");
        }
        if clustering.clusters < wanted {
            note(format!("only {} of the {wanted} clusters have any text", clustering.clusters));
        }
        let mut out = Vec::new();
        match self.format {
            Format::Json => categories.iter().for_each(|category| append_json(&mut out, category)),
            Format::Text => out = table(&categories).into(),
        }
        print(&out)
    }
}
