//! Serves a checker: over HTTP, in a web page and to editors.

pub mod http;
pub mod lsp;
mod offsets;
