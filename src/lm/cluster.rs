//! `sentval lm cluster`.

use std::path::PathBuf;

use clap::Args;

use super::estimation::Estimation;
use super::labelled::{Storing, create, table};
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
