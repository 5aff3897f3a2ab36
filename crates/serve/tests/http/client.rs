//! A server on a free port, and a client that sends exactly the bytes that it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::LazyLock;
use std::thread::{self, JoinHandle};

use sentval_check::Checker;
use sentval_project::Config;
use sentval_serve::http::{Access, Limits, Server, Stopper};
use sentval_store::Store;
use serde_json::Value;

pub static CHECKER: LazyLock<Checker> =
    LazyLock::new(|| Checker::new(&Store::from_static(sentval_english::ALL).unwrap()).unwrap());
/// For the tests that need no settings of their own.
pub static SERVER: LazyLock<Running> = LazyLock::new(|| Running::new(Limits::DEFAULT, Access::default()));

pub struct Running {
    pub address: SocketAddr,
    pub stopper: Stopper,
    pub thread: JoinHandle<()>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    head: Vec<String>,
    pub body: String,
}

pub struct Connection(BufReader<TcpStream>);

impl Running {
    pub fn new(limits: Limits, access: Access) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Server::new(listener, CHECKER.clone(), Config::default(), limits, access).unwrap();
        Self { address: server.address().unwrap(), stopper: server.stopper(), thread: thread::spawn(|| server.run()) }
    }

    pub fn connect(&self) -> Connection {
        Connection(BufReader::new(TcpStream::connect(self.address).unwrap()))
    }

    /// Sends a request that starts with `line`, such as `GET /`.
    pub fn ask(&self, line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Reply {
        let length = format!("Content-Length: {}", body.as_ref().len());
        self.connect().head(line, &[headers, &[&length]].concat()).write(body).reply()
    }

    pub fn check(&self, request: Value) -> Reply {
        self.ask("POST /api/check", &[], request.to_string())
    }

    pub fn form(&self, fields: &[(&str, &str)]) -> Reply {
        self.ask("POST /v2/check", &[], form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish())
    }
}

impl Connection {
    pub fn head(&mut self, line: &str, headers: &[&str]) -> &mut Self {
        let host =
            if headers.iter().any(|header| header.starts_with("Host:")) { None } else { Some(&"Host: localhost") };
        let headers: String = headers.iter().chain(host).map(|header| format!("{header}\r\n")).collect();
        self.write(format!("{line} HTTP/1.1\r\n{headers}\r\n"))
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    pub fn reply(&mut self) -> Reply {
        let head: Vec<String> =
            self.0.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let mut reply = Reply { status: head[0][9..12].parse().unwrap(), head, body: String::new() };
        let length = reply.header("content-length").map_or(0, |length| length.parse().unwrap());
        self.0.by_ref().take(length).read_to_string(&mut reply.body).unwrap();
        reply
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!((self.status, self.header("content-type")), (200, Some("application/json")), "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, reason: &str) {
        assert!(self.status == status && self.body.contains(reason), "{self:?}");
    }
}
