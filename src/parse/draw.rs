//! `sentval parse draw`.

use std::path::PathBuf;

use anyhow::ensure;
use clap::ValueEnum;
use rayon::prelude::*;
use sentval_corpus::{Problem, Sentence, Tree};
use sentval_draw::{arcs, tree};
use sentval_text::Input;

use super::TextArguments;
use crate::output::{Output, columns, drawing_format};
use crate::progress::Progress;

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
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to draw [default: arcs if the first tree has dependencies, else phrases]
    #[arg(long, value_enum)]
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

/// What is to be drawn, in one style.
#[derive(Default)]
struct Figures {
    style: Option<Style>,
    arcs: Vec<Sentence>,
    trees: Vec<Tree>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let format = drawing_format(arguments.format, arguments.output.as_deref())?;
    let output = Output::create(arguments.output.as_deref(), arguments.files.iter().chain([&arguments.text.model]))?;
    let (mut figures, progress) = (Figures { style: arguments.style, ..Figures::default() }, Progress::start());
    for input in Input::all(&arguments.files) {
        progress.stage(input.name());
        let wanted = arguments.first.map_or(usize::MAX, |first| first - figures.arcs.len() - figures.trees.len());
        for sentence in arguments.parsed(&input, wanted)? {
            let line = sentence.line;
            figures.add(sentence).map_err(|why| anyhow::anyhow!("{}:{line}: {why}", input.name()))?;
        }
    }
    let drawing = figures.drawing(format)?;
    drop(progress);
    output.write(&drawing)
}

impl Arguments {
    /// An input's first sentences, parsed if they come without trees.
    fn parsed(&self, input: &Input, most: usize) -> anyhow::Result<Vec<Sentence>> {
        let sentences = self.text.read(input, most)?;
        if let Some(long) = sentences.iter().find(|sentence| sentence.len() > MAX_WORDS) {
            anyhow::bail!("{}:{}: a drawing has at most {MAX_WORDS} words", input.name(), long.line);
        }
        let has_tree = |sentence: &Sentence| sentence.tree.is_some() || sentence.heads().is_some();
        if sentences.iter().all(has_tree) {
            return Ok(sentences);
        }
        let parser = self.text.parser()?;
        let with_tree = |mut sentence: Sentence| {
            if !has_tree(&sentence) {
                sentence = self.text.prepared(&parser, sentence);
                parser.annotate(&mut sentence);
            }
            sentence
        };
        Ok(sentences.into_par_iter().map(with_tree).collect())
    }
}

impl Figures {
    fn add(&mut self, mut sentence: Sentence) -> anyhow::Result<()> {
        let has_arcs = sentence.tree.as_ref().is_none_or(Tree::marks_heads);
        if *self.style.get_or_insert(if has_arcs { Style::Arcs } else { Style::Phrases }) == Style::Arcs {
            ensure!(sentence.heads().is_some(), "this tree has no heads to draw arcs from");
            sentence.tree_heads()?;
            self.arcs.push(sentence);
            return Ok(());
        }
        let mut tree = match sentence.tree.take() {
            Some(tree) => tree,
            None => sentence.bracketed()?.into_owned(),
        };
        let has_blank_wrapper = tree.label.is_empty() && tree.children.len() == 1;
        self.trees.push(if has_blank_wrapper { tree.children.remove(0) } else { tree });
        Ok(())
    }

    fn drawing(&self, format: Format) -> Result<String, Problem> {
        let width = columns();
        Ok(match (self.style, format) {
            (Some(Style::Arcs), Format::Svg) => arcs::svg(self.arcs.iter().map(|sentence| ("", sentence)))?,
            (Some(Style::Arcs), _) => self.arcs.par_iter().map(arcs::text).collect::<Result<Vec<_>, _>>()?.join("\n"),
            (_, Format::Svg) => tree::svg(self.trees.iter().map(|shown| ("", shown))),
            _ => self.trees.par_iter().map(|shown| tree::text(shown, width)).collect::<Vec<_>>().join("\n"),
        })
    }
}
