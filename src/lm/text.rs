//! The arguments that name a text.

use std::path::{Path, PathBuf};

use clap::Args;
use sentval_lm::{Corpus, Markers, split_words};
use sentval_text::{Fields, Input};

#[derive(Args)]
pub struct FieldArguments {
    /// Take the text from this field of JSON Lines or column of CSV [default: text]
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// Read plain text, even if it looks like JSON Lines or is named like CSV
    #[arg(long, conflicts_with = "field")]
    lines: bool,
}

impl FieldArguments {
    pub fn fields(&self) -> Fields {
        Fields { text: self.field.clone(), label: None, are_lines: self.lines }
    }

    pub fn corpus(&self, input: Input) -> Corpus {
        Corpus { input, fields: self.fields(), category: None }
    }
}

#[derive(Args)]
pub struct TextSource {
    /// Text with a sentence on each line, JSON Lines or CSV [default: standard input]
    file: Option<PathBuf>,
    /// Take the text from this argument
    #[arg(long, conflicts_with = "file", allow_hyphen_values = true)]
    text: Option<String>,
    #[command(flatten)]
    field: FieldArguments,
}

#[derive(Args)]
pub struct TextArgument {
    #[command(flatten)]
    pub source: TextSource,
    /// Put no <s> before a line and no </s> after it
    #[arg(short = 'n', long)]
    no_markers: bool,
}

impl TextSource {
    pub fn corpus(&self) -> Corpus {
        let Some(text) = &self.text else {
            return self.field.corpus(Input::new(self.file.as_deref().unwrap_or(Path::new("-"))));
        };
        let fields = Fields { are_lines: true, ..self.field.fields() };
        Corpus { fields, ..Input::memory("--text", format!("{text}\n")).into() }
    }
}

impl TextArgument {
    pub fn markers(&self) -> Markers {
        if self.no_markers { Markers::None } else { Markers::Sentence }
    }
}

/// The words of a file, which white space separates.
pub fn read_words(path: &Path) -> anyhow::Result<Vec<Vec<u8>>> {
    let list = Corpus { fields: Fields { are_lines: true, ..Fields::default() }, ..Input::new(path).into() };
    let mut words = Vec::new();
    list.for_each_block(64 << 10, |_, lines| {
        words.extend(lines.iter().flat_map(|line| split_words(&line.bytes)).map(Vec::from));
        anyhow::Ok(())
    })?;
    Ok(words)
}
