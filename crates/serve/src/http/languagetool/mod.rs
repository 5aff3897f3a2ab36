//! LanguageTool's HTTP API, so that the clients written for it work unchanged.

mod annotated;
mod matches;
mod request;
mod rules;

use std::sync::Arc;

use hyper::header::HOST;
use hyper::http::request::Parts;
use sentval_check::Settings;
use sentval_project::{Config, Review};
use sentval_text::{Format, Offsets, Sentence};
use serde::Serialize;

use super::Refusal;
use super::routes::{Order, Reply, VERSION, json_reply};
use annotated::Annotated;
use matches::{Match, Matcher};
pub(super) use request::LANGUAGES;
use request::{Parameters, WantedRules};
pub(super) use rules::rule_list;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Results<'a> {
    software: Software,
    warnings: Warnings,
    language: Language,
    matches: Vec<Match<'a>>,
    sentence_ranges: Vec<[usize; 2]>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Software {
    name: &'static str,
    version: &'static str,
    build_date: &'static str,
    api_version: u8,
    premium: bool,
    status: &'static str,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Warnings {
    incomplete_results: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Language {
    name: &'static str,
    code: &'static str,
    detected_language: DetectedLanguage,
}

#[derive(Serialize)]
struct DetectedLanguage {
    name: &'static str,
    code: &'static str,
    confidence: f32,
}

pub(super) fn order(head: &Parts, body: &[u8], config: &Arc<Config>) -> Result<Order, Refusal> {
    let mut parameters = Parameters::new(body, head.uri.query().unwrap_or_default())?;
    let mut annotated = parameters.take_text()?;
    let (language, wanted) = (parameters.language()?, parameters.wanted_rules()?);
    let text = if parameters.wants_sentences()? { std::mem::take(&mut annotated.prose) } else { String::new() };
    let settings = Settings { dialect: language.dialect.unwrap_or(config.settings.dialect), ..config.settings };
    let host = head.headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or("localhost");
    // Every match repeats this, and no real host is longer.
    let rules_url = format!("http://{host:.260}/v2/rules");
    let reply = Box::new(move |review: &Review| reply(review, &annotated, language, &wanted, &rules_url));
    Ok(Order { text, format: Format::Plain, config: config.clone(), settings, reply })
}

fn reply(
    review: &Review,
    annotated: &Annotated,
    language: &request::Language,
    wanted: &WantedRules,
    rules_url: &str,
) -> Reply {
    let mut matcher = Matcher::new(annotated, wanted, rules_url);
    let matches = (0..review.verdicts.len()).flat_map(|index| matcher.matches(review.findings_in(index))).collect();
    let mut offsets = Offsets::in_utf16(&annotated.source);
    let range = |sentence: &Sentence| {
        let span = annotated.source_span(sentence.source_span(0..sentence.text.len()))?;
        Some([span.start, span.end].map(|offset| offsets.before(offset)))
    };
    let (name, code) = (language.name, language.long_code);
    json_reply(&Results {
        software: Software { name: "sentval", version: VERSION, api_version: 1, ..Software::default() },
        warnings: Warnings::default(),
        language: Language { name, code, detected_language: DetectedLanguage { name, code, confidence: 1.0 } },
        matches,
        sentence_ranges: review.passage.sentences.iter().filter_map(range).collect(),
    })
}
