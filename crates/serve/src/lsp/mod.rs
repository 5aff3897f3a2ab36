//! The language server: diagnostics, quick fixes and word lists in any editor.

mod actions;
mod backlog;
mod document;
mod protocol;
mod session;
mod text;

use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, TryRecvError};
use std::{iter, thread};

use lsp_server::Message;
use sentval_check::Checker;
use sentval_project::{Config, Configs};

use session::{Session, Stage};

/// Where the server learns how each document is to be checked.
pub struct Projects<'a> {
    /// Finds a document's configuration.
    pub configs: Configs,
    /// The user's word list, which `configs` should read too.
    pub user_words: Option<PathBuf>,
    /// Opens the model that a configuration names, or says why it cannot.
    pub open_checker: &'a dyn Fn(&Config) -> Result<Checker, String>,
}

/// Why a session ended badly.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input is not the Language Server Protocol. The cause is cut short, since it may quote a whole document.
    #[error("cannot read the editor's message: {:.200}", .0.to_string())]
    Read(io::Error),
    /// A message could not be sent.
    #[error("cannot write to the editor")]
    Write(#[source] io::Error),
    /// The editor sent `exit` with no `shutdown` before it.
    #[error("the editor said to exit without shutting down first")]
    EarlyExit,
}

/// Serves one editor until it says to exit or its input ends. Checking uses the threads of rayon's current pool.
pub fn run(input: impl Read + Send + 'static, mut output: impl Write, projects: Projects<'_>) -> Result<(), Error> {
    let (sender, inbox) = mpsc::channel();
    thread::spawn(move || {
        let mut input = BufReader::new(input);
        iter::from_fn(|| protocol::read_message(&mut input).transpose())
            .try_for_each(|message| sender.send(message).ok())
    });
    let mut session = Session::new(projects);
    loop {
        session.send(&mut output).map_err(Error::Write)?;
        // Messages come before work, so that a burst of keystrokes is checked once.
        let next = match inbox.try_recv() {
            Err(TryRecvError::Empty) if session.work() => continue,
            Err(_) => inbox.recv().ok(),
            Ok(message) => Some(message),
        };
        match next.transpose().map_err(Error::Read)? {
            Some(Message::Notification(notification)) if notification.method == "exit" => {
                return if session.stage == Stage::ShutDown { Ok(()) } else { Err(Error::EarlyExit) };
            }
            Some(message) => session.handle(message),
            None => return Ok(()),
        }
    }
}
