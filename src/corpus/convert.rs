//! `sentval corpus convert`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use sentval_corpus::{Format, Problem, Scheme, Sentence, Writer, is_span_label, renamed, spans};
use sentval_store::AtomicFile;

use super::{ReadArguments, format_names};

/// Write annotated files in another format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sentval corpus convert train.conllu --to tagged --column upos
  sentval corpus convert names.conll --to columns --scheme bioes --rename LOC=PLACE,MISC=O
  sentval corpus convert trees.mrg --chunks --to columns")]
pub struct Arguments {
    /// Annotated files [default: standard input]
    files: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = format_names(), ignore_case = true)]
    to: Format,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keep only the words and these columns, by name or number
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    select: Vec<String>,
    /// The column with the labels [default: the last; in CoNLL-U, xpos]
    #[arg(long)]
    column: Option<String>,
    /// Write the spans as iob1, iob2 or bioes
    #[arg(long)]
    scheme: Option<Scheme>,
    /// New names for labels or kinds of span; the name O drops a kind
    #[arg(long, value_name = "OLD=NEW", value_delimiter = ',', value_parser = parse_renaming)]
    rename: Vec<(String, String)>,
    /// Take traces, function tags and indices out of trees
    #[arg(long)]
    clean: bool,
    #[command(flatten)]
    read: ReadArguments,
}

fn parse_renaming(text: &str) -> Result<(String, String), &'static str> {
    let names = text.split_once('=').filter(|(old, new)| !old.is_empty() && !new.is_empty());
    names.map(|(old, new)| (old.into(), new.into())).ok_or("write OLD=NEW")
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Some(path) = &arguments.output else {
        return convert(&arguments, &mut BufWriter::new(io::stdout().lock()));
    };
    let cannot_write = || format!("cannot write {}", path.display());
    let mut file = AtomicFile::create(path).with_context(cannot_write)?;
    convert(&arguments, &mut file)?;
    file.commit().with_context(cannot_write)
}

fn convert(arguments: &Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let mut text = String::new();
    arguments.read.for_each(&arguments.files, |file, mut sentence| {
        text.clear();
        write(arguments, &mut sentence, &mut text).map_err(|problem| problem.at(file, sentence.line))?;
        Ok(out.write_all(text.as_bytes())?)
    })?;
    Ok(out.flush()?)
}

fn write(arguments: &Arguments, sentence: &mut Sentence, text: &mut String) -> Result<(), Problem> {
    // By name, since selecting changes the numbers.
    let name_of = |column: &str| sentence.labels(Some(column)).map(|column| column.name.clone());
    let column = arguments.column.as_deref().map(name_of).transpose()?;
    if !arguments.select.is_empty() {
        sentence.select(&arguments.select)?;
    }
    if arguments.scheme.is_some() || !arguments.rename.is_empty() {
        let old = sentence.labels(column.as_deref())?;
        let mut labels: Vec<String> = old.values.iter().map(|label| renamed(label, &arguments.rename)).collect();
        if let Some(scheme) = arguments.scheme {
            labels.iter().find(|label| !is_span_label(label)).cloned().map(Problem::NoSpanLabel).map_or(Ok(()), Err)?;
            labels = scheme.labels(&spans(&labels), labels.len());
        }
        sentence.set(&old.name.clone(), labels);
    }
    if let Some(tree) = sentence.tree.as_mut().filter(|_| arguments.clean) {
        let Some(cleaned) = tree.cleaned() else { return Ok(()) };
        *tree = cleaned;
    }
    Writer { column, ..Writer::new(arguments.to) }.write(sentence, text)
}
