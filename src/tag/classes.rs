//! `sentval tag classes`.

use std::path::PathBuf;

use sentval_store::Writer;
use sentval_tag::{ClassOptions, WordClasses};
use sentval_text::Input;

use crate::progress::Progress;

/// Learn word classes from plain text, for `tag train --classes`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sentval tag classes news.txt novels.txt --output classes.sentval")]
pub struct Arguments {
    /// Plain text with a paragraph or a sentence on each line [default: standard input]
    files: Vec<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// How many of the commonest words get classes
    #[arg(long, value_name = "N", default_value_t = ClassOptions::default().max_words)]
    max_words: usize,
    /// How often a word must occur
    #[arg(long, value_name = "N", default_value_t = ClassOptions::default().min_count)]
    min_count: u32,
}

pub fn run(Arguments { files, output, max_words, min_count }: Arguments) -> anyhow::Result<()> {
    let (mut writer, progress) = (Writer::create(&output)?, Progress::start());
    let options = ClassOptions { max_words, min_count };
    let classes = WordClasses::learn(&Input::all(&files), &options, |stage| progress.stage(stage))?;
    classes.save(&mut writer)?;
    writer.finish()?;
    progress.log(&format!("wrote {}: classes of {} words", output.display(), classes.words()));
    Ok(())
}
