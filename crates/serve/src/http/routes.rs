//! From a request to its reply.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request, Response, StatusCode};
use sentval_check::{Checker, Settings};
use sentval_project::{Config, Review, Selection};
use sentval_text::Format;
use serde::Serialize;
use serde_json::json;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::engine::{Engine, Ticket};
use super::{Access, Limits, Refusal, api, body, languagetool, page};

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// In a form one UTF-16 unit takes up to nine bytes, and markup comes on top.
const BODY_BYTES_PER_UNIT: usize = 12;
const BODY_BYTES_FOR_OPTIONS: usize = 1 << 16;
/// A request of up to this size is read and answered on the thread that moves the bytes, which is quicker than waking
/// another.
const SMALL_REQUEST_BYTES: usize = 4096;
/// The page may load from and talk to this server only, and runs no inline script.
const CONTENT_POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(super) type Reply = Response<Full<Bytes>>;

pub(super) struct Service {
    config: Arc<Config>,
    max_length: usize,
    engine: Engine,
    places: Arc<Semaphore>,
    access: Access,
    on_loopback: bool,
}

/// What a request to either API asks for.
pub(super) struct Order {
    pub text: String,
    pub format: Format,
    /// All but its settings apply.
    pub config: Arc<Config>,
    pub settings: Settings,
    pub reply: Box<dyn FnOnce(&Review) -> Reply + Send>,
}

/// Reads the head and the body of a request, given the server's own configuration.
type ReadOrder = fn(&Parts, &[u8], &Arc<Config>) -> Result<Order, Refusal>;

impl Service {
    pub fn new(
        checker: Checker,
        config: Config,
        limits: Limits,
        access: Access,
        on_loopback: bool,
    ) -> io::Result<Self> {
        let (engine, places) = (Engine::start(checker, &limits)?, Arc::new(Semaphore::new(limits.max_requests)));
        Ok(Self { config: config.into(), max_length: limits.max_length, engine, places, access, on_loopback })
    }

    pub async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Reply {
        let (head, mut body) = request.into_parts();
        let admitted = self.access.check_host(&head.headers, self.on_loopback);
        let (outcome, origin) = match admitted.and_then(|()| self.access.check_origin(&head.headers)) {
            Ok(origin) => (self.route(&head, &mut body).await, origin),
            Err(refusal) => (Err(refusal), None),
        };
        // A client that asked before sending its body must not be told to go on.
        if !head.headers.contains_key(header::EXPECT) && !matches!(outcome, Err(Refusal::Slow)) {
            body::discard(body);
        }
        let mut reply = outcome.unwrap_or_else(|refusal| refuse(&refusal, head.uri.path()));
        let headers = reply.headers_mut();
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(CONTENT_POLICY));
        headers.extend(origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
        reply
    }

    async fn route(self: &Arc<Self>, head: &Parts, body: &mut Incoming) -> Result<Reply, Refusal> {
        let path = head.uri.path().trim_end_matches('/');
        match (&head.method, path) {
            (&Method::OPTIONS, _) => Ok(preflight(head)),
            (&Method::POST, "/api/check") => self.check(head, body, api::order).await,
            (&Method::GET | &Method::POST, "/v2/check") => self.check(head, body, languagetool::order).await,
            (_, "/api/check") => Err(Refusal::Method("POST")),
            (_, "/v2/check") => Err(Refusal::Method("GET, POST")),
            (method, _) => {
                let reply = self.resource(path).ok_or(Refusal::NotFound)?;
                let reads = matches!(*method, Method::GET | Method::HEAD);
                if reads { Ok(reply) } else { Err(Refusal::Method("GET, HEAD")) }
            }
        }
    }

    async fn check(self: &Arc<Self>, head: &Parts, body: &mut Incoming, read: ReadOrder) -> Result<Reply, Refusal> {
        let place = self.places.clone().try_acquire_owned().map_err(|_| Refusal::Busy("too many requests are open"))?;
        let max_bytes = self.max_length.saturating_mul(BODY_BYTES_PER_UNIT).saturating_add(BODY_BYTES_FOR_OPTIONS);
        let body = body::read(body, max_bytes).await?;
        let is_small = body.len() + head.uri.query().map_or(0, str::len) <= SMALL_REQUEST_BYTES;
        let (service, head) = (self.clone(), head.clone());
        // The place goes with the work, which may outlast this future: that is dropped when the connection closes.
        let begin = move || {
            let Order { text, format, config, settings, reply } = read(&head, &body, &service.config)?;
            let (selection, ticket) = service.begin(text, format, &config, settings)?;
            let finish = move |verdicts| {
                let _held = place;
                Ok(reply(&config.conclude(selection, verdicts)))
            };
            Ok((ticket, finish))
        };
        let (ticket, finish) = work(is_small, begin).await?;
        let verdicts = ticket.await.map_err(|_| Refusal::Internal)?;
        work(is_small, move || finish(verdicts)).await
    }

    /// Finds the sentences to check, and hands them to the engine.
    fn begin(
        &self,
        text: String,
        format: Format,
        config: &Config,
        settings: Settings,
    ) -> Result<(Selection, Ticket), Refusal> {
        if text.len() > self.max_length && text.encode_utf16().nth(self.max_length).is_some() {
            return Err(Refusal::LongText(self.max_length));
        }
        let mut passage = config.parse(text, format);
        if let Some(fault) = passage.fault.take() {
            let line = passage.locator().locate(fault.offset).line;
            return Err(Refusal::Malformed(format!("line {line}: {}", fault.problem)));
        }
        let selection = config.select(passage);
        self.engine.submit(selection.sentences(), settings).map(|ticket| (selection, ticket))
    }

    fn resource(&self, path: &str) -> Option<Reply> {
        Some(match path {
            "/health" => json_reply(&json!({"status": "ok", "version": VERSION, "max_length": self.max_length})),
            "/v2/healthcheck" => text_reply("OK"),
            "/v2/languages" => json_reply(&languagetool::LANGUAGES),
            "/v2/maxtextlength" => text_reply(self.max_length.to_string()),
            "/v2/rules" => text_reply(languagetool::rule_list()),
            _ => page::file(path).map(|(media_type, content)| reply(media_type, content))?,
        })
    }
}

/// Does small work at once, and any other on a thread of its own. A panic fails only its request.
async fn work<T: Send + 'static>(
    is_small: bool,
    task: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let done = if is_small { catch_unwind(AssertUnwindSafe(task)).ok() } else { spawn_blocking(task).await.ok() };
    done.unwrap_or(Err(Refusal::Internal))
}

fn reply(media_type: &'static str, content: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(content.into()));
    reply.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    reply
}

fn text_reply(text: impl Into<Bytes>) -> Reply {
    reply("text/plain; charset=utf-8", text)
}

pub(super) fn json_reply(value: &impl Serialize) -> Reply {
    let mut content = serde_json::to_vec(value).expect("replies have only strings for keys");
    content.push(b'\n');
    reply("application/json", content)
}

fn preflight(head: &Parts) -> Reply {
    let mut reply = Reply::default();
    *reply.status_mut() = StatusCode::NO_CONTENT;
    let headers = reply.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST"));
    headers.insert(header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("600"));
    let asked = head.headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS);
    headers.extend(asked.map(|names| (header::ACCESS_CONTROL_ALLOW_HEADERS, names.clone())));
    reply
}

/// LanguageTool's clients need plain text: one of them takes any JSON for a result, whatever the status.
fn refuse(refusal: &Refusal, path: &str) -> Reply {
    let mut reply = match path.starts_with("/api/") {
        true => json_reply(&json!({"error": refusal.to_string()})),
        false => text_reply(format!("Error: {refusal}\n")),
    };
    *reply.status_mut() = refusal.status();
    reply.headers_mut().extend(match refusal {
        Refusal::Busy(_) => Some((header::RETRY_AFTER, HeaderValue::from_static("1"))),
        Refusal::Method(allowed) => Some((header::ALLOW, HeaderValue::from_static(allowed))),
        _ => None,
    });
    reply
}
