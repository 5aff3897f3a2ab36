//! Our own API: a text in, and its sentences out as `sentval check --format json` writes them.

use std::sync::Arc;

use hyper::header::CONTENT_TYPE;
use hyper::http::request::Parts;
use sentval_check::Settings;
use sentval_project::{Config, Review, SentenceRecord, confidence, dialect_named};
use sentval_text::Format;
use serde::{Deserialize, Serialize};

use super::routes::{Order, json_reply};
use super::{Refusal, body};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with the field `text`")]
struct Fields {
    text: String,
    format: Option<String>,
    dialect: Option<String>,
    min_confidence: Option<f32>,
    #[serde(default)]
    words: Vec<String>,
    #[serde(default)]
    disable: Vec<String>,
}

#[derive(Serialize)]
struct Results<'a> {
    valid: bool,
    sentences: Vec<SentenceRecord<'a>>,
}

pub(super) fn order(head: &Parts, body: &[u8], own: &Arc<Config>) -> Result<Order, Refusal> {
    let fields = Fields::read(head, body)?;
    let format = fields.format.as_deref().map_or(Ok(Format::Plain), Format::of_text).map_err(Refusal::malformed)?;
    let config = fields.config(own).map_err(Refusal::malformed)?;
    let settings = fields.settings(own.settings).map_err(Refusal::malformed)?;
    let reply = |review: &Review| {
        json_reply(&Results { valid: review.findings().next().is_none(), sentences: review.records(None).collect() })
    };
    Ok(Order { text: fields.text, format, config, settings, reply: Box::new(reply) })
}

impl Fields {
    /// A body of a `text/` type is the document itself, and any other is JSON. The query may add options to either.
    fn read(head: &Parts, body: &[u8]) -> Result<Self, Refusal> {
        let (content, _, is_damaged) = encoding_rs::UTF_8.decode(body);
        if is_damaged {
            return Err(Refusal::malformed("the body is not UTF-8 text"));
        }
        let media_type = head.headers.get(CONTENT_TYPE).and_then(|header| header.to_str().ok()?.split(';').next());
        let mut fields = match media_type.unwrap_or_default().trim().to_ascii_lowercase().strip_prefix("text/") {
            Some(_) if content.contains('\0') => return Err(Refusal::malformed(sentval_text::Problem::Binary)),
            Some(name) => Self { text: content.into(), format: Some(name.replace("x-", "")), ..Self::default() },
            None => serde_json::from_str(&content).map_err(|error| match error.is_data() {
                true => Refusal::malformed(error),
                false => Refusal::Malformed(format!("not JSON ({error}); a bare text needs Content-Type: text/plain")),
            })?,
        };
        if fields.text.starts_with('\u{FEFF}') {
            fields.text.remove(0);
        }
        for (name, value) in body::fields(head.uri.query().unwrap_or_default().as_bytes())? {
            match &*name {
                "format" => fields.format = Some(value.into()),
                "dialect" => fields.dialect = Some(value.into()),
                "min_confidence" => fields.min_confidence = Some(value.parse().unwrap_or(f32::NAN)),
                "words" => fields.words.extend(value.split(',').map(String::from)),
                "disable" => fields.disable.extend(value.split(',').map(String::from)),
                _ => return Err(Refusal::Malformed(format!("“{name:.40}” is not an option"))),
            }
        }
        Ok(fields)
    }

    fn settings(&self, own: Settings) -> sentval_project::Result<Settings> {
        let dialect = self.dialect.as_deref().map_or(Ok(own.dialect), dialect_named)?;
        let min_confidence = self.min_confidence.map(|value| confidence("min_confidence", value)).transpose()?;
        Ok(Settings { dialect, min_confidence: min_confidence.or(own.min_confidence) })
    }

    /// The server's configuration, with this request's words and kinds added.
    fn config(&self, own: &Arc<Config>) -> sentval_project::Result<Arc<Config>> {
        let mut config = own.clone();
        self.words.iter().for_each(|word| Arc::make_mut(&mut config).words.insert(word));
        self.disable.iter().try_for_each(|kind| Arc::make_mut(&mut config).disable(kind))?;
        Ok(config)
    }
}
