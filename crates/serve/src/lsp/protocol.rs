//! The parts of the Language Server Protocol that are used. What a client sends besides is ignored.

use std::io::{self, BufRead, Read};
use std::path::PathBuf;

use lsp_server::Message;
use percent_encoding::percent_decode_str;
use sentval_project::Found;
use serde::{Deserialize, Serialize};

const MAX_HEADER_BYTES: u64 = 1024;

/// The next message, or `None` at the end. `lsp_server`'s reader would set aside as much memory as a header asks for.
pub(super) fn read_message(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let (mut length, mut content) = (None, Vec::new());
    loop {
        let mut line = String::new();
        if input.by_ref().take(MAX_HEADER_BYTES).read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.strip_suffix("\r\n").map(|header| (header, header.split_once(':'))) {
            Some(("", _)) => break,
            Some((_, Some((name, value)))) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok();
            }
            Some((_, Some(_))) => {}
            _ => return Err(io::Error::other(format!("malformed header {line:?}"))),
        }
    }
    let length = length.ok_or_else(|| io::Error::other("it has no Content-Length"))?;
    if (input.take(length).read_to_end(&mut content)? as u64) < length {
        return Err(io::Error::other("it is shorter than its Content-Length"));
    }
    Ok(Some(serde_json::from_slice(&content)?))
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub(super) struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub(super) struct Range {
    pub start: Position,
    pub end: Position,
}

/// What a position's `character` counts.
#[derive(Clone, Copy, Serialize)]
pub(super) enum Encoding {
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "utf-16")]
    Utf16,
}

/// The parameters of any message about one document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DocumentParams {
    pub text_document: TextDocument,
    #[serde(default)]
    pub content_changes: Vec<Change>,
    #[serde(default)]
    pub range: Range,
    #[serde(default)]
    pub context: ActionContext,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TextDocument {
    pub uri: String,
    pub version: Option<i64>,
    #[serde(default)]
    pub language_id: String,
    #[serde(default)]
    pub text: String,
}

#[derive(Deserialize)]
pub(super) struct Change {
    /// `None` for the whole document.
    pub range: Option<Range>,
    pub text: String,
}

#[derive(Default, Deserialize)]
pub(super) struct ActionContext {
    pub only: Option<Vec<String>>,
}

impl ActionContext {
    /// Kinds nest: one who asks for `source` wants `source.fixAll` too.
    pub fn wants(&self, kind: &str) -> bool {
        let covers = |asked: &String| asked.is_empty() || format!("{kind}.").starts_with(&format!("{asked}."));
        self.only.as_ref().is_none_or(|kinds| kinds.iter().any(covers))
    }
}

#[derive(Serialize)]
pub(super) struct Diagnostic {
    range: Range,
    severity: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    source: &'static str,
    message: String,
}

impl Diagnostic {
    pub fn new(range: Range, severity: u8, message: String) -> Self {
        Self { range, severity, code: None, source: "sentval", message }
    }

    pub fn of(Found { finding, .. }: &Found<'_>, range: Range) -> Self {
        Self { code: Some(finding.kind.clone()), ..Self::new(range, severity::INFORMATION, finding.message.clone()) }
    }
}

/// All of a document's diagnostics.
#[derive(Serialize)]
pub(super) struct Publication<'a> {
    pub uri: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i64>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Publication<'_> {
    /// Going through `lsp_server`'s tree of JSON values would add a fifth to the time of a keystroke.
    pub fn write(&self, out: &mut Vec<u8>) {
        let params = serde_json::to_string(self).expect("it has only strings for keys");
        let body = format!(r#"{{"jsonrpc":"2.0","method":"textDocument/publishDiagnostics","params":{params}}}"#);
        out.extend(format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes());
    }
}

pub(super) mod severity {
    pub const ERROR: u8 = 1;
    pub const WARNING: u8 = 2;
    pub const INFORMATION: u8 = 3;
}

/// The path of a `file:` URI.
pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    // Two slashes that are left start the name of another machine, as Windows writes it.
    let path = percent_decode_str(if rest.starts_with("///") { &rest[2..] } else { rest }).decode_utf8().ok()?;
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    Some(path[usize::from(has_drive)..].into())
}
