//! `sentval parse draw`.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::ValueEnum;
use sentval_corpus::{Problem, Sentence, Tree};
use sentval_draw::{arcs, tree};
use sentval_text::Input;

use super::TextArguments;
use crate::grammar::{columns, write_output};

/// A drawing's size can grow with the square of its words.
const MAX_WORDS: usize = 2000;

/// Draw the trees of an annotated file, or parse text and draw it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo \"I saw the man with a telescope.\" | sentval parse draw
  sentval parse draw train.conllu --first 3 --output trees.svg")]
pub struct Arguments {
    /// Trees or text [default: standard input]
    files: Vec<PathBuf>,
    /// What to write [default: by the output's extension, or text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to draw [default: arcs if the first tree has dependencies, else phrases]
    #[arg(long, value_enum, ignore_case = true)]
    style: Option<Style>,
    /// Draw only so many sentences
    #[arg(long, value_name = "N")]
    first: Option<usize>,
    #[command(flatten)]
    text: TextArguments,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A drawing for the terminal
    #[value(alias = "txt")]
    Text,
    Svg,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Style {
    /// A node for each phrase; in a dependency tree, each head's tag is marked >TAG<
    Phrases,
    /// An arrow from each head to its dependent
    Arcs,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let extension = arguments.output.as_deref().and_then(Path::extension).map(|extension| extension.to_string_lossy());
    let format = match (arguments.format, extension) {
        (Some(format), _) => format,
        (None, None) => Format::Text,
        (None, Some(extension)) => match Format::from_str(&extension, true) {
            Ok(format) => format,
            Err(_) => bail!("cannot draw as `.{extension}`; the formats are .txt and .svg"),
        },
    };
    let (sentences, style) = arguments.read()?;
    let drawing = match (style, format) {
        (Style::Arcs, Format::Text) => sentences.iter().map(arcs::text).collect::<Result<Vec<_>, _>>()?.join("\n"),
        (Style::Arcs, Format::Svg) => arcs::svg(sentences.iter().map(|sentence| ("", sentence)))?,
        (Style::Phrases, _) => {
            let trees: Vec<Tree> = sentences.iter().map(shown_tree).collect::<Result<_, _>>()?;
            match format {
                Format::Text => Vec::from_iter(trees.iter().map(|shown| tree::text(shown, columns()))).join("\n"),
                Format::Svg => tree::svg(trees.iter().map(|shown| ("", shown))),
            }
        }
    };
    write_output(arguments.output.as_deref(), &drawing)
}

/// A sentence's tree without an outer bracket that has no label.
fn shown_tree(sentence: &Sentence) -> Result<Tree, Problem> {
    let mut tree = sentence.bracketed()?.into_owned();
    Ok(if tree.label.is_empty() && tree.children.len() == 1 { tree.children.remove(0) } else { tree })
}

impl Arguments {
    /// The sentences, parsed if they come without trees, and the style that each has been checked to suit.
    fn read(&self) -> anyhow::Result<(Vec<Sentence>, Style)> {
        let (mut sentences, mut style, mut parser) = (Vec::new(), self.style, None);
        for input in Input::all(&self.files) {
            let wanted = self.first.map_or(usize::MAX, |first| first - sentences.len());
            let with_words =
                self.text.open(&input)?.filter(|sentence| !sentence.as_ref().is_ok_and(Sentence::is_empty));
            for sentence in with_words.take(wanted) {
                let mut sentence = sentence?;
                let (file, line) = (input.name(), sentence.line);
                ensure!(sentence.len() <= MAX_WORDS, "{file}:{line}: a drawing has at most {MAX_WORDS} words");
                if sentence.tree.is_none() && sentence.heads().is_none() {
                    let parser = match &mut parser {
                        Some(parser) => parser,
                        unloaded => unloaded.insert(self.text.parser()?),
                    };
                    sentence = self.text.prepared(parser, sentence);
                    parser.annotate(&mut sentence);
                }
                let has_arcs = sentence.bracketed().map_err(|problem| problem.at(file, line))?.marks_heads();
                let style = *style.get_or_insert(if has_arcs { Style::Arcs } else { Style::Phrases });
                ensure!(
                    style == Style::Phrases || sentence.heads().is_some(),
                    "{file}:{line}: this tree has no heads to draw arcs from"
                );
                sentences.push(sentence);
            }
        }
        Ok((sentences, style.unwrap_or(Style::Phrases)))
    }
}
