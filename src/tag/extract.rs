//! `sentval tag extract`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use rayon::prelude::*;
use sentval_corpus::{Cut, Format, ReadOptions, Reader, Sentence};
use sentval_tag::Pipeline;
use sentval_text::{Input, Locator, Position};
use serde::Serialize;

use super::{BUILT_IN, Decode, open_model};
use crate::progress::Progress;
use crate::spreadsheet::as_text;

const FILES_AT_ONCE: usize = 64;

/// Print the labelled spans of documents, with their offsets
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo \"Mary flew to Paris.\" | sentval tag extract
  sentval tag extract --model mail.sentval inbox/*.txt --format csv")]
pub struct Arguments {
    /// Raw text, a document in each file; or FASTA [default: standard input]
    files: Vec<PathBuf>,
    /// A model from `tag train`, or the built-in one
    #[arg(long, default_value = BUILT_IN)]
    model: PathBuf,
    /// Which of the model's columns has the spans [default: its last; for english, name]
    #[arg(long)]
    column: Option<String>,
    /// JSON has an object for each document, CSV a row for each span
    #[arg(long, value_parser = ["json", "csv"], default_value = "json")]
    format: String,
    /// Take each line as a document
    #[arg(long)]
    lines: bool,
    /// Which labelling counts as the best
    #[arg(long, value_enum, default_value = "path")]
    decode: Decode,
}

#[derive(Serialize)]
struct Document {
    path: String,
    /// The header of a FASTA record.
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<String>,
    line: usize,
    spans: Vec<Span>,
}

/// `start` and `end` count code points in the document; `line` and `column` count from 1 in the file.
#[derive(Serialize)]
struct Span {
    label: String,
    text: String,
    start: usize,
    end: usize,
    line: usize,
    column: usize,
    confidence: f64,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let mut pipeline = Pipeline::load(&open_model(&arguments.model)?)?;
    let last = pipeline.taggers().last().map(|tagger| tagger.column().to_owned());
    pipeline.narrow(arguments.column.clone().or(last).as_slice())?;
    let (mut out, progress) = (BufWriter::new(io::stdout()), Progress::start());
    if arguments.format == "csv" {
        writeln!(out, "path,record,label,text,start,end,line,column,confidence")?;
    }
    for inputs in Input::all(&arguments.files).chunks(FILES_AT_ONCE) {
        progress.stage(inputs[0].name());
        for documents in inputs.par_iter().map(|input| documents(input, &pipeline, &arguments)).collect::<Vec<_>>() {
            for document in documents? {
                let text = if arguments.format == "csv" {
                    csv_rows(&document)?
                } else {
                    serde_json::to_string(&document)? + "\n"
                };
                out.write_all(text.as_bytes())?;
            }
        }
    }
    Ok(out.flush()?)
}

fn documents(input: &Input, pipeline: &Pipeline, arguments: &Arguments) -> anyhow::Result<Vec<Document>> {
    let document = |text: &str, sentences: Vec<Sentence>, line: usize, record: Option<String>| {
        let extracts = sentences.into_par_iter().map(|sentence| pipeline.extract(sentence, arguments.decode.into()));
        let extracts = extracts.collect::<Result<Vec<_>, _>>().map_err(|problem| problem.at(input.name(), line))?;
        let (mut locator, mut counted, mut end) = (Locator::new(text, Position::START), 0, 0);
        let spans = extracts.into_iter().flatten().map(|extract| {
            let (position, own) = (locator.locate(extract.bytes.start), &text[extract.bytes.clone()]);
            let start = end + text[counted..extract.bytes.start].chars().count();
            (counted, end) = (extract.bytes.end, start + own.chars().count());
            let (line, column) = (line + position.line as usize - 1, position.column as usize);
            let confidence = (f64::from(extract.confidence) * 1e3).round() / 1e3;
            Span { label: extract.label, text: own.into(), start, end, line, column, confidence }
        });
        anyhow::Ok(Document { path: input.name().into(), record, line, spans: spans.collect() })
    };
    let (text, cut) = (input.text()?, pipeline.cut());
    if cut == Cut::Letters && text.trim_start().starts_with('>') {
        let options = ReadOptions { format: Some(Format::Fasta), ..ReadOptions::default() };
        let records = Reader::open(&Input::memory(input.name(), &text), &options)?.map(|record| {
            let record = record?;
            let (header, line) = (record.comments[0][1..].to_owned(), record.line);
            document(&record.words().concat(), vec![record], line, Some(header))
        });
        return records.collect();
    }
    let texts: Vec<&str> = if arguments.lines { text.lines().collect() } else { vec![&text] };
    texts.par_iter().enumerate().map(|(index, text)| document(text, cut.apply(text), index + 1, None)).collect()
}

fn csv_rows(document: &Document) -> anyhow::Result<String> {
    let mut rows = csv::Writer::from_writer(Vec::new());
    for Span { label, text, start, end, line, column, confidence } in &document.spans {
        let texts = [&document.path, document.record.as_deref().unwrap_or(""), label, text].map(as_text);
        rows.serialize((texts, start, end, line, column, confidence))?;
    }
    Ok(String::from_utf8(rows.into_inner()?)?)
}
