//! `sentval corpus lint`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sentval_corpus::{Fault, Finding, TagSet, lint, mends};
use sentval_project::Draft;
use sentval_text::Input;
use serde_json::json;

use super::ReadArguments;
use crate::Status;

/// One mend can bring another fault to light, as a closed bracket does those within it.
const MAX_ROUNDS: usize = 5;

/// Find the faults of annotated files, and mend those that take no judgement
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sentval corpus lint treebank.anncorra
  sentval corpus lint treebank.conllu --tags tags.txt --ignore consistency --fix")]
pub struct Arguments {
    /// Annotated files, each checked by itself [default: standard input]
    files: Vec<PathBuf>,
    /// Mend the files in place; standard input is written to standard output
    #[arg(long)]
    fix: bool,
    /// A file with the allowed labels [default: the known tag set that most of the labels are in]
    #[arg(long, value_name = "FILE")]
    tags: Option<PathBuf>,
    /// Sorts of fault to leave alone
    #[arg(long, value_name = "FAULTS", value_delimiter = ',', value_parser = fault_names())]
    ignore: Vec<Fault>,
    /// How to print the faults
    #[arg(long, value_enum, default_value = "short")]
    format: Format,
    #[command(flatten)]
    read: ReadArguments,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// path:line: fault: message
    #[value(aliases = ["human", "table", "text"])]
    Short,
    /// An object on each line
    Json,
}

fn fault_names() -> impl TypedValueParser<Value = Fault> {
    let named =
        |name: String| Fault::ALL.into_iter().find(|fault| fault.name() == name).ok_or("there is no such fault");
    PossibleValuesParser::new(Fault::ALL.map(Fault::name)).try_map(named)
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let tags = arguments.tags.as_ref().map(Input::new);
    let tags = tags.map(|input| input.text().map(|text| TagSet::new(&format!("the tags of {}", input.name()), &text)));
    let tags = tags.transpose()?;
    let mut status = Status::Fine;
    for input in Input::all(&arguments.files) {
        let find = |text: &str| {
            let mut findings = lint(input.name(), text, &arguments.read.options(None), tags.as_ref())?;
            findings.retain(|finding| !arguments.ignore.contains(&finding.fault));
            anyhow::Ok(findings)
        };
        let (findings, mended) = if arguments.fix { fix(&input, find)? } else { (find(&input.text()?)?, 0) };
        let is_output_taken = arguments.fix && input.path().is_none();
        let out: Box<dyn Write> = if is_output_taken { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
        write_findings(&mut BufWriter::new(out), input.name(), &findings, arguments.format)?;
        let mendable = findings.iter().filter(|finding| finding.mend.is_some()).count();
        let remark = match (mended, mendable) {
            (0, 0) => String::new(),
            (0, _) => format!("; --fix mends {mendable}"),
            _ => format!("; {mended} mended"),
        };
        let _ = writeln!(io::stderr(), "{}: faults: {}{remark}", input.name(), findings.len());
        status = status.max(if findings.is_empty() { Status::Fine } else { Status::Findings });
    }
    Ok(status)
}

/// What is left after mending, and how many mends were made. The file keeps its encoding and its line ends.
fn fix(input: &Input, find: impl Fn(&str) -> anyhow::Result<Vec<Finding>>) -> anyhow::Result<(Vec<Finding>, usize)> {
    ensure!(!input.is_compressed(), "{} is compressed; unpack it to mend it", input.name());
    let mut draft = Draft::read(input, sentval_text::Format::Plain)?;
    let check = |draft: &Draft| find(&Input::memory(input.name(), draft.text()).text()?);
    let (mut findings, mut count) = (check(&draft)?, 0);
    for _ in 0..MAX_ROUNDS {
        let mends = mends(&findings);
        if mends.is_empty() {
            break;
        }
        count += mends.len();
        draft.replace(mends);
        findings = check(&draft)?;
    }
    match input.path() {
        Some(path) => draft.save(path)?,
        None => io::stdout().write_all(&draft.bytes())?,
    }
    Ok((findings, count))
}

fn write_findings(out: &mut impl Write, path: &str, findings: &[Finding], format: Format) -> io::Result<()> {
    for Finding { line, fault, message, mend } in findings {
        let (fault, mendable) = (fault.name(), mend.is_some());
        match format {
            Format::Short => writeln!(out, "{path}:{line}: {fault}: {message}"),
            Format::Json => {
                let record =
                    json!({"path": path, "line": line, "fault": fault, "message": message, "mendable": mendable});
                writeln!(out, "{record}")
            }
        }?;
    }
    out.flush()
}
