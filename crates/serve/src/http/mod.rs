//! The HTTP server: our JSON API, LanguageTool's, and the web page.

mod access;
mod api;
mod body;
mod engine;
mod languagetool;
mod page;
mod refusal;
mod routes;

use std::convert::Infallible;
use std::io;
use std::net::{self, SocketAddr};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use sentval_check::Checker;
use sentval_project::Config;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{self, Runtime};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

pub use access::Access;
use refusal::Refusal;
use routes::Service;

/// Further connections wait to be accepted.
const MAX_CONNECTIONS: usize = 4096;

/// How much a server takes on.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The longest text, in UTF-16 units.
    pub max_length: usize,
    /// How many checks may be open at once.
    pub max_requests: usize,
    /// The memory for verdicts on recent sentences; with none, nothing outlives a request.
    pub cache_bytes: usize,
    /// How many threads check.
    pub threads: NonZeroUsize,
}

impl Limits {
    /// The limits that suit the built-in model, on one thread.
    pub const DEFAULT: Self =
        Self { max_length: 200_000, max_requests: 128, cache_bytes: 16 << 20, threads: NonZeroUsize::MIN };
}

/// A server that has its port and is ready to run.
pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    service: Arc<Service>,
    stopper: Stopper,
}

/// Stops a server from another thread.
#[derive(Clone, Default)]
pub struct Stopper(Arc<Notify>);

impl Stopper {
    /// Makes the server close its port and finish the open requests. A second call, later, makes it drop them.
    pub fn stop(&self) {
        self.0.notify_one();
    }
}

impl Server {
    /// A server for the connections that come to `listener`.
    pub fn new(
        listener: net::TcpListener,
        checker: Checker,
        config: Config,
        limits: Limits,
        access: Access,
    ) -> io::Result<Self> {
        // One thread moves the bytes, and each long text has another on which to be parsed.
        let runtime =
            runtime::Builder::new_current_thread().max_blocking_threads(limits.max_requests).enable_all().build()?;
        let on_loopback = listener.local_addr()?.ip().is_loopback();
        let service = Arc::new(Service::new(checker, config, limits, access, on_loopback)?);
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
        Ok(Self { runtime, listener, service, stopper: Stopper::default() })
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// A way to stop it.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// From now on, takes Ctrl-C and SIGTERM as [`Stopper::stop`].
    pub fn stop_on_signals(&self) -> io::Result<()> {
        let _context = self.runtime.enter();
        #[cfg(unix)]
        let signals = {
            use tokio::signal::unix::{SignalKind, signal};
            [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]
        };
        #[cfg(windows)]
        let signals = [tokio::signal::windows::ctrl_c()?];
        for mut signal in signals {
            let stopper = self.stopper();
            tokio::spawn(async move {
                while signal.recv().await.is_some() {
                    stopper.stop();
                }
            });
        }
        Ok(())
    }

    /// Answers requests until it is stopped.
    pub fn run(self) {
        let Self { runtime, listener, service, stopper } = self;
        runtime.block_on(async {
            let (open, places) = (GracefulShutdown::new(), Arc::new(Semaphore::new(MAX_CONNECTIONS)));
            let mut protocol = http1::Builder::new();
            protocol.timer(TokioTimer::new()).header_read_timeout(body::PATIENCE);
            loop {
                let (stream, place) = tokio::select! {
                    accepted = accept(&listener, &places) => accepted,
                    () = stopper.0.notified() => break,
                };
                let service = service.clone();
                let respond = service_fn(move |request| {
                    let service = service.clone();
                    async move { Ok::<_, Infallible>(service.respond(request).await) }
                });
                let connection = open.watch(protocol.serve_connection(TokioIo::new(stream), respond));
                tokio::spawn(async move { (connection.await, drop(place)) });
            }
            drop(listener);
            tokio::select! {
                () = open.shutdown() => {}
                () = stopper.0.notified() => {}
            }
        });
        runtime.shutdown_background();
    }
}

async fn accept(listener: &TcpListener, places: &Arc<Semaphore>) -> (TcpStream, OwnedSemaphorePermit) {
    let place = places.clone().acquire_owned().await.expect("the semaphore is never closed");
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let _ = stream.set_nodelay(true);
                return (stream, place);
            }
            // Most likely there are no file descriptors left, until other connections close.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}
