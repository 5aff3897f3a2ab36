//! The arguments that name a model.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use sentval_lm::{ArpaOptions, Model, ModelFile, SentencePiece, Tokenizer};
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

#[derive(Args)]
pub struct ModelArgument {
    /// A sentval model, an ARPA file, a KenLM binary, or `english` for the built-in model
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    #[command(flatten)]
    pub tokenizer: TokenizerArgument,
}

/// Opens a model of any format, a checker's folder, or for `english` the built-in model.
pub fn open_file(path: &Path, options: ArpaOptions) -> anyhow::Result<ModelFile> {
    if path == Path::new(BUILT_IN) || path.is_dir() {
        return Ok(ModelFile::Stored(open_model(path)?));
    }
    Ok(ModelFile::read(&Input::new(path), options)?)
}

/// Opens an n-gram model as `sentval lm` does, given its model and its `--tokenizer`.
pub fn open_language_model(path: &Path, tokenizer: Option<PathBuf>) -> anyhow::Result<Model> {
    // A misspelt tokenizer should fail before a long read.
    let tokenizer = TokenizerArgument { tokenizer }.open()?;
    Ok(tokenizer.into_iter().fold(open_file(path, ArpaOptions::default())?.into_model()?, Model::with_tokenizer))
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
        open_language_model(path, self.tokenizer.clone())
    }
}

impl ModelArgument {
    pub fn open_file(&self) -> anyhow::Result<ModelFile> {
        open_file(&self.path, ArpaOptions::default())
    }

    /// The files that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path].into_iter().chain(&self.tokenizer.tokenizer)
    }

    pub fn open(&self) -> anyhow::Result<Model> {
        self.tokenizer.open_model(&self.path)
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
