//! The arguments that name a model or a text.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use sentval_lm::{ArpaOptions, Corpus, Markers, Model, SentencePiece, Table, Tokenizer, split_words};
use sentval_text::Input;

use super::note;
use crate::model::{BUILT_IN, open_model};
use crate::progress::Progress;

#[derive(Args)]
pub struct TokenizerArgument {
    /// How to split text: `whitespace`, `sentval`, `sentval-lower`, or a SentencePiece model file [default: the model's, or whitespace]
    #[arg(long, value_name = "NAME|FILE")]
    pub tokenizer: Option<PathBuf>,
}

impl TokenizerArgument {
    pub fn open(&self) -> anyhow::Result<Option<Tokenizer>> {
        let Some(name) = &self.tokenizer else { return Ok(None) };
        Ok(Some(match name.to_str() {
            Some("whitespace") => Tokenizer::Whitespace,
            Some("sentval") => Tokenizer::Sentval,
            Some("sentval-lower") => Tokenizer::SentvalLower,
            _ => {
                let hint = "--tokenizer takes `whitespace`, `sentval`, `sentval-lower` or a SentencePiece model file";
                Tokenizer::SentencePiece(SentencePiece::open(name).context(hint)?.into())
            }
        }))
    }

    /// The model, with this tokenizer if one is given.
    pub fn apply(&self, model: Model) -> anyhow::Result<Model> {
        Ok(self.open()?.into_iter().fold(model, Model::with_tokenizer))
    }

    /// Opens a model, with this tokenizer if one is given.
    pub fn open_model(&self, path: &Path) -> anyhow::Result<Model> {
        let progress = Progress::start();
        progress.stage(format!("reading {}", path.display()));
        self.open_model_quietly(path)
    }

    fn open_model_quietly(&self, path: &Path) -> anyhow::Result<Model> {
        let tokenizer = self.open()?;
        let model = if path == Path::new(BUILT_IN) { built_in()? } else { Model::open(path)? };
        Ok(tokenizer.into_iter().fold(model, Model::with_tokenizer))
    }
}

/// Opens an n-gram model as `sentval lm` does, given its model and its `--tokenizer`.
pub fn open_language_model(path: &Path, tokenizer: Option<PathBuf>) -> anyhow::Result<Model> {
    TokenizerArgument { tokenizer }.open_model_quietly(path)
}

#[derive(Args)]
pub struct ModelArgument {
    /// A sentval model, an ARPA file, a KenLM binary, or `english` for the built-in model
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    #[command(flatten)]
    pub tokenizer: TokenizerArgument,
}

impl ModelArgument {
    pub fn open(&self) -> anyhow::Result<Model> {
        self.tokenizer.open_model(&self.path)
    }

    pub fn open_table(&self, options: ArpaOptions) -> anyhow::Result<Table> {
        let tokenizer = self.tokenizer.open()?;
        let is_built_in = self.path == Path::new(BUILT_IN);
        let mut table = if is_built_in { Table::from_model(&built_in()?)? } else { Table::open(&self.path, options)? };
        table.tokenizer = tokenizer.unwrap_or(table.tokenizer);
        Ok(table)
    }
}

fn built_in() -> anyhow::Result<Model> {
    Ok(Model::from_store(&open_model(Path::new(BUILT_IN))?, sentval_lm::PREFIX)?)
}

#[derive(Args)]
pub struct FieldArgument {
    /// Read JSON Lines or CSV, and take the text from this field; each of its lines is a sentence [default for *.jsonl and *.csv: text]
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
}

impl FieldArgument {
    pub fn corpus(&self, input: Input) -> Corpus {
        let field = self.field.clone().or_else(|| has_json_name(&input).then(|| "text".into()));
        Corpus { input, field }
    }
}

/// Plain text may look like JSON, so only the name can tell.
pub fn has_json_name(input: &Input) -> bool {
    let name = input.path().and_then(Path::file_name).unwrap_or_default().to_string_lossy().to_lowercase();
    name.split('.').skip(1).any(|extension| ["jsonl", "ndjson"].contains(&extension))
}

#[derive(Args)]
pub struct TextSource {
    /// The text, with a sentence on each line [default: standard input]
    file: Option<PathBuf>,
    /// Take the text from this argument
    #[arg(long, conflicts_with = "file", allow_hyphen_values = true)]
    text: Option<String>,
    #[command(flatten)]
    field: FieldArgument,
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
        self.field.corpus(match &self.text {
            Some(text) => Input::memory("--text", format!("{text}\n")),
            None => Input::new(self.file.as_deref().unwrap_or(Path::new("-"))),
        })
    }
}

impl TextArgument {
    pub fn markers(&self) -> Markers {
        if self.no_markers { Markers::None } else { Markers::Sentence }
    }
}

/// Warns if a text that starts with these bytes is read as plain text but seems not to be.
pub fn warn_if_json(corpus: &Corpus, start: &[u8]) {
    if corpus.field.is_none() && start.starts_with(b"{\"") {
        note(format!(
            "{} looks like JSON Lines but is read as plain text; --field reads one field",
            corpus.input.name()
        ));
    }
}

/// Warns of the commonest mistake with published models: scoring words with a model of SentencePiece's pieces.
pub fn warn_if_pieces_were_expected(model: &Model, text_has_pieces: bool) {
    let is_piece = |word: &&[u8]| word.starts_with("▁".as_bytes());
    let sample = || model.vocabulary().words().take(1000);
    if !text_has_pieces
        && *model.tokenizer() == Tokenizer::Whitespace
        && sample().filter(is_piece).count() * 10 > sample().len()
    {
        note("the model's words are SentencePiece pieces, but the text has none; give the .model file to --tokenizer");
    }
}

/// The words of a file, which white space separates.
pub fn read_words(path: &Path) -> anyhow::Result<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    Corpus::from(Input::new(path)).for_each_line(|line| words.extend(split_words(line).map(Vec::from)))?;
    Ok(words)
}
