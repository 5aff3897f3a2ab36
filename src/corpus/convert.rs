//! `sentval corpus convert`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use sentval_corpus::{Format, Problem, Scheme, Script, Sentence, Writer, is_span_label, renamed, spans};
use sentval_store::AtomicFile;
use sentval_text::Input;

use super::{ReadArguments, format_names, read_all};

/// Write annotated files in another format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sentval corpus convert train.conllu --to tagged --column upos
  sentval corpus convert names.conll --to columns --scheme bioes --rename LOC=PLACE,MISC=O
  sentval corpus convert trees.mrg --chunks --to columns
  sentval corpus convert hindi.conllu --to anncorra --script itrans")]
pub struct Arguments {
    /// Annotated files [default: standard input]
    files: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = format_names())]
    to: Format,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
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
    /// What to do with word groups such as ghara_meM [default: join for anncorra and chunked, split for ssf, else keep]
    #[arg(long, value_enum)]
    groups: Option<Groups>,
    /// Write brackets without tags, and AnnCorra with no labels inside chunks and no node tag but v
    #[arg(long)]
    bare: bool,
    /// Write Hindi words in devanagari, wx or itrans
    #[arg(long)]
    script: Option<Script>,
    /// The script of the input [default: recognised from its words]
    #[arg(long, value_name = "SCRIPT", requires = "script")]
    from_script: Option<Script>,
    #[command(flatten)]
    read: ReadArguments,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Groups {
    /// Join each word of a tree to its postpositions or auxiliaries
    Join,
    /// Cut each group into its words
    Split,
    Keep,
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
    let mut print = |file: &str, mut sentence: Sentence| {
        let line = sentence.line;
        let holds_trees = matches!(arguments.to, Format::Conllu | Format::Brackets | Format::Anncorra | Format::Ssf);
        if holds_trees
            && sentence.is_grouped()
            && sentence.heads().is_none()
            && let Err(problem) = sentence.attach_by_default_rules()
        {
            // Only CoNLL-U can hold the sentence without its tree.
            let is_kept = arguments.to == Format::Conllu;
            let fate = if is_kept { "written without heads" } else { "left out" };
            crate::report(&anyhow::anyhow!("{}; the sentence is {fate}", problem.at(file, line)));
            if !is_kept {
                return Ok(());
            }
        }
        text.clear();
        regroup(arguments, &mut sentence)
            .and_then(|()| write(arguments, &mut sentence, &mut text))
            .map_err(|problem| problem.at(file, line))?;
        Ok(out.write_all(text.as_bytes())?)
    };
    match arguments.script {
        None => arguments.read.for_each(&arguments.files, print)?,
        // A file's script shows only in many words, so the file is read whole.
        Some(into) => {
            for input in Input::all(&arguments.files) {
                let sentences = read_all(&mut arguments.read.open(&input, None)?)?;
                let words = sentences.iter().flat_map(Sentence::words).map(AsRef::as_ref);
                let from = arguments.from_script.or_else(|| Script::detect(words));
                let from =
                    from.with_context(|| format!("{} does not look like Hindi; give --from-script", input.name()))?;
                for mut sentence in sentences {
                    sentence.transliterate(from, into);
                    print(input.name(), sentence)?;
                }
            }
        }
    }
    Ok(out.flush()?)
}

fn regroup(arguments: &Arguments, sentence: &mut Sentence) -> Result<(), Problem> {
    let is_notation = matches!(arguments.to, Format::Anncorra | Format::Chunked);
    let is_grouped = sentence.is_grouped() || sentence.tree.is_some() && sentence.has_groups();
    match arguments.groups {
        Some(Groups::Join) => *sentence = sentence.joined_into_groups()?,
        None if is_notation && !is_grouped => *sentence = sentence.joined_into_groups()?,
        Some(Groups::Split) => *sentence = sentence.split_into_words(),
        None if arguments.to == Format::Ssf && is_grouped => *sentence = sentence.split_into_words(),
        _ => {}
    }
    if arguments.bare && is_notation {
        *sentence = sentence.simplified()?;
    }
    Ok(())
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
    if arguments.bare && arguments.to == Format::Brackets {
        sentence.tree = Some(sentence.bracketed()?.without_tags());
    }
    Writer { column, ..Writer::new(arguments.to) }.write(sentence, text)
}
