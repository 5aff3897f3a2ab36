//! SARIF 2.1.0, which code scanning services read.

use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use sentval_project::Review;
use sentval_text::Position;
use serde_json::{Value, json};

use super::{Excerpts, Located, Printer, located, meaning};

/// The results come first, so that each is written as it is found.
const OPENING: &str =
    r#"{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"results":["#;

#[derive(Default)]
pub struct Sarif {
    /// The kinds that have come, in that order.
    rules: Vec<String>,
}

impl Printer for Sarif {
    fn passage(&mut self, out: &mut dyn Write, path: &str, review: &Review) -> io::Result<()> {
        let (artifact, mut locator) = (json!({"uri": uri(path)}), review.passage.locator());
        for Located { found, start, end } in located(review) {
            let finding = found.finding;
            out.write_all(if self.rules.is_empty() { OPENING } else { "," }.as_bytes())?;
            let rule = self.rules.iter().position(|kind| *kind == finding.kind).unwrap_or_else(|| {
                self.rules.push(finding.kind.clone());
                self.rules.len() - 1
            });
            let fix = |fix: &String| {
                let edit = found.edit(fix).filter(|_| review.passage.format != sentval_text::Format::Docx)?;
                let deleted = region(locator.locate(edit.span.start), locator.locate(edit.span.end));
                let replacement = json!({"deletedRegion": deleted, "insertedContent": {"text": edit.fix}});
                let change = json!({"artifactLocation": artifact, "replacements": [replacement]});
                Some(json!({"description": message(&Excerpts::quoted(fix)), "artifactChanges": [change]}))
            };
            let result = json!({
                "ruleId": finding.kind,
                "ruleIndex": rule,
                "level": "warning",
                "rank": (100.0 * finding.confidence).round(),
                "message": message(&finding.message),
                "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region(start, end)}}],
                "fixes": finding.fixes.iter().filter_map(fix).collect::<Value>(),
            });
            serde_json::to_writer(&mut *out, &result)?;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, failures: &[String]) -> io::Result<()> {
        let rules: Value =
            self.rules.iter().map(|kind| json!({"id": kind, "shortDescription": {"text": meaning(kind)}})).collect();
        let notifications: Value =
            failures.iter().map(|text| json!({"level": "error", "message": message(text)})).collect();
        let tool = json!({"driver": {"name": "sentval", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        let invocation =
            json!({"executionSuccessful": failures.is_empty(), "toolExecutionNotifications": notifications});
        let opening = if self.rules.is_empty() { OPENING } else { "" };
        writeln!(out, r#"{opening}],"tool":{tool},"columnKind":"unicodeCodePoints","invocations":[{invocation}]}}]}}"#)
    }
}

/// In a message, braces would mark a placeholder and brackets a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]")})
}

fn region(start: Position, end: Position) -> Value {
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

fn uri(path: &str) -> String {
    let escape = |byte: u8| match char::from(byte) {
        MAIN_SEPARATOR => "/".into(),
        plain if plain.is_ascii_alphanumeric() || "/-._~".contains(plain) => plain.to_string(),
        _ => format!("%{byte:02X}"),
    };
    let escaped: String = path.trim_start_matches("./").bytes().map(escape).collect();
    if Path::new(path).is_absolute() { format!("file:///{}", escaped.trim_start_matches('/')) } else { escaped }
}
