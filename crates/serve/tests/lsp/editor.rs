//! An editor with one document open, in a folder of its own.

use std::fs;
use std::io::{self, BufReader, PipeReader, PipeWriter};
use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use lsp_server::{Message, Notification, Request, ResponseError};
use sentval_check::Checker;
use sentval_project::{Config, Configs, Overrides};
use sentval_serve::lsp::{self, Projects};
use sentval_store::Store;
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Editor {
    pub server: JoinHandle<Result<(), lsp::Error>>,
    pub to_server: PipeWriter,
    from_server: BufReader<PipeReader>,
    folder: TempDir,
    counts_bytes: bool,
    pub uri: String,
    pub text: String,
    version: i64,
    /// The last that were published.
    pub diagnostics: Vec<Value>,
}

impl Editor {
    /// One that has sent nothing yet.
    pub fn connect() -> Self {
        let ((input, to_server), (from_server, output)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let folder = tempfile::tempdir().unwrap();
        let user_words = Some(folder.path().join("home/words.txt"));
        let serve = move || {
            let open_checker = &|config: &Config| match &config.model {
                None => Ok(Checker::new(&Store::from_static(sentval_english::ALL).unwrap()).unwrap()),
                Some(path) => Err(format!("cannot open {}", path.display())),
            };
            let configs = Configs::new(Overrides::default(), user_words.clone());
            lsp::run(input, output, Projects { configs, user_words, open_checker })
        };
        let server = thread::spawn(|| rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(serve));
        let (from_server, [uri, text]) = (BufReader::new(from_server), Default::default());
        Self { server, to_server, from_server, folder, counts_bytes: false, uri, text, version: 0, diagnostics: vec![] }
    }

    pub fn start(encoding: &str) -> Self {
        let mut editor = Self { counts_bytes: encoding == "utf-8", ..Self::connect() };
        let params = json!({"capabilities": {"general": {"positionEncodings": [encoding]}}});
        assert_eq!(editor.ask("initialize", params).unwrap()["capabilities"]["positionEncoding"], encoding);
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn save(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.to_server).unwrap();
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.to_server).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result;
            }
        }
    }

    fn receive(&mut self) -> Message {
        let message = Message::read(&mut self.from_server).unwrap().expect("the server has ended");
        if let Message::Notification(Notification { params, .. }) = &message {
            self.diagnostics = params["diagnostics"].as_array().unwrap().clone();
        }
        message
    }

    pub fn open(&mut self, name: &str, text: &str) -> &mut Self {
        let path = self.path(name).to_str().unwrap().replace('\\', "/").replace(' ', "%20");
        self.open_uri(format!("file:///{}", path.trim_start_matches('/')), "", text)
    }

    pub fn open_uri(&mut self, uri: String, language: &str, text: &str) -> &mut Self {
        (self.uri, self.text, self.version) = (uri, text.into(), self.version + 1);
        let document = json!({"uri": self.uri, "languageId": language, "version": self.version, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
        self
    }

    pub fn replace(&mut self, span: std::ops::Range<usize>, text: &str) -> &mut Self {
        let change =
            json!({"range": {"start": self.position(span.start), "end": self.position(span.end)}, "text": text});
        self.text.replace_range(span, text);
        self.version += 1;
        let document = json!({"uri": self.uri, "version": self.version});
        self.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
        self
    }

    /// The text under each of the next diagnostics that are for the document as it now is.
    pub fn next_underlines(&mut self) -> Vec<String> {
        while !matches!(self.receive(), Message::Notification(note) if note.params["version"] == self.version) {}
        self.diagnostics.iter().map(|diagnostic| self.text[self.span(&diagnostic["range"])].into()).collect()
    }

    /// The actions that are offered with the cursor on a word.
    pub fn actions(&mut self, word: &str) -> Vec<Value> {
        let cursor = self.position(self.text.find(word).unwrap() + 1);
        let params = json!({"textDocument": {"uri": self.uri}, "range": {"start": cursor, "end": cursor}});
        self.ask("textDocument/codeAction", params).unwrap().as_array().unwrap().clone()
    }

    /// Takes the first action whose title has these words.
    pub fn act(&mut self, word: &str, title: &str) -> &mut Self {
        let actions = self.actions(word);
        let action = actions.iter().find(|action| action["title"].as_str().unwrap().contains(title));
        let action = action.unwrap_or_else(|| panic!("{title} is not among {actions:?}"));
        match action["edit"]["changes"][&self.uri].get(0) {
            Some(edit) => self.replace(self.span(&edit["range"]), edit["newText"].as_str().unwrap()),
            None => self.ask("workspace/executeCommand", action["command"].clone()).map(|_| self).unwrap(),
        }
    }

    /// The offsets where a cursor can be.
    pub fn places(&self) -> Vec<usize> {
        let starts = self.text.char_indices().filter(|&(at, next)| next != '\n' || !self.text[..at].ends_with('\r'));
        starts.map(|(at, _)| at).chain([self.text.len()]).collect()
    }

    /// Counted in the plainest way, as a reference for the server's.
    fn position(&self, offset: usize) -> Value {
        let before = self.text[..offset].replace("\r\n", "\n");
        let lines: Vec<&str> = before.split(['\n', '\r']).collect();
        let last = lines[lines.len() - 1];
        json!({"line": lines.len() - 1, "character": if self.counts_bytes { last.len() } else { last.encode_utf16().count() }})
    }

    fn span(&self, range: &Value) -> std::ops::Range<usize> {
        let offsets = self.places();
        let order = |place: &Value| (place["line"].as_u64(), place["character"].as_u64());
        let [start, end] = [&range["start"], &range["end"]].map(|place| {
            let offset = offsets[offsets.partition_point(|&at| order(&self.position(at)) < order(place))];
            assert_eq!(&self.position(offset), place);
            offset
        });
        start..end
    }
}
