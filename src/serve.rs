//! `sentval serve`: checks text over HTTP.

use std::io::{self, Write};
use std::net::TcpListener;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use clap::Args;
use clap::builder::RangedU64ValueParser;
use sentval_serve::http::{Access, Limits, Server};

use crate::Status;
use crate::checking::CheckingArguments;

#[derive(Args)]
#[command(
    after_help = "Example:\n  sentval serve &\n  curl --json '{\"text\": \"She have two cats.\"}' localhost:8081/api/check"
)]
pub struct Arguments {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8081)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets in anyone who can reach this machine
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
    /// Answer requests that are addressed to this host name too, as from a proxy
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = host_name)]
    allow_host: Vec<String>,
    /// Let the web pages of this origin call the server, or with `*` any page
    #[arg(long, value_name = "URL", value_delimiter = ',', value_parser = origin)]
    allow_origin: Vec<String>,
    /// Refuse a text of more characters than this
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.max_length, value_parser = within(1, 16_000_000))]
    max_length: usize,
    /// Refuse a check while this many are open
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.max_requests, value_parser = within(1, 4096))]
    max_requests: usize,
    /// Memory for the verdicts on recent sentences; with 0 nothing outlives a request
    #[arg(long, value_name = "MB", default_value_t = Limits::DEFAULT.cache_bytes >> 20, value_parser = within(0, 4095))]
    cache: usize,
    #[command(flatten)]
    checking: CheckingArguments,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Status> {
    let Arguments { port, host, allow_host, allow_origin, max_length, max_requests, cache, checking } = arguments;
    let threads = NonZeroUsize::try_from(rayon::current_num_threads())?;
    let limits = Limits { max_length, max_requests, cache_bytes: cache << 20, threads };
    let access = Access { hosts: allow_host, origins: allow_origin };
    let config = Arc::unwrap_or_clone(checking.configs().for_folder(Path::new("."))?);
    let checker = checking.checker_of(config.model.as_deref())?;
    let listener = TcpListener::bind((host.trim_matches(['[', ']']), port))
        .with_context(|| format!("cannot listen on port {port} of {host} (choose another with --port or --host)"))?;
    let server = Server::new(listener, checker, config, limits, access)?;
    server.stop_on_signals()?;
    // The message of a panic can quote the text that caused it.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let _ = writeln!(io::stderr(), "sentval: a request failed on a fault at {place}");
    }));
    // In one write, since a script may be waiting to read the port.
    let _ = io::stderr().write_all(format!("sentval: serving at http://{}/\n", server.address()?).as_bytes());
    server.run();
    Ok(Status::Fine)
}

fn within(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    (least..=most).into()
}

fn host_name(text: &str) -> Result<String, &'static str> {
    if text.contains([':', '/', '*']) {
        Err("expected a bare name, such as check.example.org")
    } else {
        Ok(text.into())
    }
}

fn origin(text: &str) -> Result<String, &'static str> {
    let origin = text.trim_end_matches('/');
    let is_origin = origin == "*" || origin.split_once("://").is_some_and(|(_, host)| !host.contains(['/', '*']));
    if is_origin { Ok(origin.into()) } else { Err("expected `*`, or a URL with no path, such as https://example.org") }
}
