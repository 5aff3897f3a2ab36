//! `sentval grammar draw`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::bail;
use clap::ValueEnum;
use sentval_corpus::Tree;
use sentval_draw::automaton::{Arrow, Diagram};
use sentval_parse::grammar::{Error, Grammar, Kind, Transition};
use sentval_text::Input;

use super::human;
use super::parse::{Line, TreeOptions};
use super::source::{GrammarOptions, WordOptions};
use crate::Status;
use crate::output::{Output, columns, drawing_format};

const NAMES_ON_AN_ARROW: usize = 6;

/// Draw a regular grammar's automaton, or a sentence's trees
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sentval grammar draw examples/grammars/regular.dcg --output automaton.svg
  sentval grammar draw examples/grammars/attachment.pcfg \"we watched the heron with binoculars\" --output trees.svg")]
pub struct Arguments {
    /// Rules in Prolog's or NLTK's notation
    grammar: PathBuf,
    /// The sentence whose trees to draw [default: none; the automaton is drawn]
    sentence: Option<String>,
    /// What to write [default: by the output's extension, or text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    trees: TreeOptions,
    #[command(flatten)]
    options: GrammarOptions,
    #[command(flatten)]
    words: WordOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A drawing for the terminal
    #[value(alias = "txt")]
    Text,
    Svg,
    /// An automaton for Graphviz
    #[value(alias = "gv")]
    Dot,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let format = drawing_format(arguments.format, arguments.output.as_deref())?;
    let inputs = arguments.options.lexicons().iter().chain([&arguments.grammar]);
    let output = Output::create(arguments.output.as_deref(), inputs)?;
    let grammar = arguments.options.read_and_warn(&Input::new(&arguments.grammar))?;
    let drawing = match (&arguments.sentence, format) {
        (None, Format::Text) => diagram(&grammar)?.text(),
        (None, Format::Svg) => diagram(&grammar)?.svg(),
        (None, Format::Dot) => diagram(&grammar)?.dot(),
        (Some(_), Format::Dot) => bail!("trees are drawn as text or svg; dot is for automata"),
        (Some(text), _) => {
            let line = Line { file: "<sentence>", number: 1, text: text.clone() };
            let sentence = grammar.sentence(text, arguments.words.splitting());
            let parses = grammar.parse(&sentence)?;
            if parses.is_empty() {
                write!(anstream::stderr(), "{}", human::rejection(&grammar, &line, &sentence)?)?;
                return Ok(Status::Findings);
            }
            figures(&arguments.trees.figures(&grammar, &sentence, &parses)?, format == Format::Svg)
        }
    };
    output.write(&drawing)?;
    Ok(Status::Fine)
}

/// Trees under their captions.
pub fn figures(figures: &[(String, Tree)], as_svg: bool) -> String {
    if as_svg {
        return sentval_draw::tree::svg(figures.iter().map(|(caption, tree)| (caption.as_str(), tree)));
    }
    let figure =
        |(caption, tree): &(String, Tree)| format!("{caption}\n\n{}", sentval_draw::tree::text(tree, columns()));
    figures.iter().map(figure).collect::<Vec<String>>().join("\n")
}

fn diagram(grammar: &Grammar) -> Result<Diagram, Error> {
    if grammar.kind() != Kind::Regular {
        let _ = writeln!(
            io::stderr(),
            "sentval: only a regular grammar has an automaton; give a sentence to draw its trees"
        );
    }
    let arrow = |Transition { from, to, categories, words }| {
        let names = categories.into_iter().map(String::from).chain(words.into_iter().map(|word| format!("“{word}”")));
        Arrow { from, to, label: human::listed(names.collect(), NAMES_ON_AN_ARROW, ", ") }
    };
    Ok(Diagram {
        accepting: grammar.automaton()?.accepting(),
        arrows: grammar.transitions()?.into_iter().map(arrow).collect(),
    })
}
