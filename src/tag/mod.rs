//! `sentval tag`: sequence labelling.

mod classes;
mod eval;
mod extract;
mod label;
mod train;

use std::path::Path;

use sentval_store::Store;

use crate::Status;

/// What stands for the built-in model in place of a path.
const BUILT_IN: &str = "english";

#[derive(clap::Subcommand)]
pub enum Command {
    Train(train::Arguments),
    Run(label::Arguments),
    Eval(eval::Arguments),
    Extract(extract::Arguments),
    Classes(classes::Arguments),
}

/// Which labelling counts as the best.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Decode {
    /// The likeliest as a whole
    Path,
    /// The one with the most labels expected to be right
    Marginals,
}

impl From<Decode> for sentval_tag::Decoding {
    fn from(decode: Decode) -> Self {
        if decode == Decode::Path { Self::Path } else { Self::Marginals }
    }
}

pub fn run(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Train(arguments) => train::run(arguments),
        Command::Run(arguments) => label::run(arguments),
        Command::Eval(arguments) => eval::run(arguments),
        Command::Extract(arguments) => extract::run(arguments),
        Command::Classes(arguments) => classes::run(arguments),
    }?;
    Ok(Status::Fine)
}

fn open_model(path: &Path) -> anyhow::Result<Store> {
    if path != Path::new(BUILT_IN) {
        return Ok(Store::open(path)?);
    }
    #[cfg(feature = "english")]
    return Ok(Store::from_static(&[sentval_english::TAGGERS])?);
    #[cfg(not(feature = "english"))]
    anyhow::bail!("this sentval was built without the English model; name a model file")
}
