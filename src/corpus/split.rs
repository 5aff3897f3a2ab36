//! `sentval corpus split`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use sentval_corpus::{Format, Split, Writer};
use sentval_store::write_atomically;
use sentval_text::Input;

use super::{ReadArguments, read_all};

/// Divide a corpus into training, development and test files
#[derive(clap::Args)]
#[command(after_help = "Example:
  sentval corpus split treebank.conllu --output parts     writes parts/train.conllu, dev.conllu and test.conllu")]
pub struct Arguments {
    /// Annotated files in one format [default: standard input]
    files: Vec<PathBuf>,
    /// The folder to write to
    #[arg(long, value_name = "FOLDER")]
    output: PathBuf,
    /// The sizes of train, dev and test; or of train and test
    #[arg(long, value_delimiter = ',', default_value = "80,10,10")]
    shares: Vec<f64>,
    /// Another seed gives another division
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Make each part a stretch of the corpus
    #[arg(long, conflicts_with = "seed")]
    in_order: bool,
    /// Divide marked documents too, which are otherwise kept whole
    #[arg(long)]
    by_sentence: bool,
    /// Replace parts that are already in the folder
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    read: ReadArguments,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let shares = arguments.shares;
    let are_sizes = (2..=3).contains(&shares.len()) && shares.iter().all(|share| *share > 0.0 && share.is_finite());
    ensure!(are_sizes, "--shares takes two or three numbers above zero, such as 80,10,10");
    let names: &[&str] = if shares.len() == 2 { &["train", "test"] } else { &["train", "dev", "test"] };

    let (mut sentences, mut writer) = (Vec::new(), None::<Writer>);
    for input in Input::all(&arguments.files) {
        let mut reader = arguments.read.open(&input, None)?;
        let format = writer.get_or_insert(reader.writer()).format;
        ensure!(format == reader.format(), "{} is {}, but the first file is {format}", input.name(), reader.format());
        sentences.extend(read_all(&mut reader)?);
    }
    // A file of inline marks is one document, so several need columns.
    let writer = writer.filter(|writer| writer.format != Format::Inline).unwrap_or(Writer::new(Format::Columns));
    let by_document = !arguments.by_sentence && sentences[1..].iter().any(|sentence| sentence.starts_document());
    let parts = Split { shares, seed: (!arguments.in_order).then_some(arguments.seed), by_document }.parts(&sentences);

    let mut texts = vec![(String::new(), 0); names.len()];
    for (sentence, &part) in sentences.iter().zip(&parts) {
        writer.write(sentence, &mut texts[part].0)?;
        texts[part].1 += 1;
    }
    let path_of = |name: &str| arguments.output.join(name).with_extension(writer.format.extension());
    for (name, (_, count)) in names.iter().zip(&texts) {
        let units = if by_document { "documents; try --by-sentence" } else { "sentences" };
        ensure!(*count > 0, "the part `{name}` would be empty: there are too few {units}");
        ensure!(arguments.force || !path_of(name).exists(), "{} exists; --force replaces it", path_of(name).display());
    }
    std::fs::create_dir_all(&arguments.output)
        .with_context(|| format!("cannot make {}", arguments.output.display()))?;
    for (name, (text, count)) in names.iter().zip(texts) {
        let path = path_of(name);
        write_atomically(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        let _ = writeln!(io::stderr(), "{}: {count} sentences", path.display());
    }
    Ok(())
}
