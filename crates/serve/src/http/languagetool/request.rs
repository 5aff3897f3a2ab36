//! The parameters of a check, read as leniently as LanguageTool's clients need.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use sentval_check::Dialect;
use serde::Serialize;

use super::annotated::Annotated;
use super::rules::Rule;
use crate::http::{Refusal, body};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::http) struct Language {
    pub name: &'static str,
    code: &'static str,
    pub long_code: &'static str,
    /// `None` leaves it to the server's settings.
    #[serde(skip)]
    pub dialect: Option<Dialect>,
}

const fn english(name: &'static str, long_code: &'static str, dialect: Option<Dialect>) -> Language {
    Language { name, code: "en", long_code, dialect }
}

/// Sorted by name. Dialects that mix US and British spellings pass both.
pub(in crate::http) static LANGUAGES: [Language; 7] = [
    english("English", "en", None),
    english("English (Australian)", "en-AU", Some(Dialect::Any)),
    english("English (Canadian)", "en-CA", Some(Dialect::Any)),
    english("English (GB)", "en-GB", Some(Dialect::Gb)),
    english("English (New Zealand)", "en-NZ", Some(Dialect::Any)),
    english("English (South African)", "en-ZA", Some(Dialect::Any)),
    english("English (US)", "en-US", Some(Dialect::Us)),
];

pub(super) struct Parameters<'a>(HashMap<Cow<'a, str>, Cow<'a, str>>);

pub(super) struct WantedRules {
    enabled_only: bool,
    enabled_rules: HashSet<String>,
    enabled_categories: HashSet<String>,
    disabled_rules: HashSet<String>,
    disabled_categories: HashSet<String>,
}

impl<'a> Parameters<'a> {
    /// Where both name a parameter, the query wins.
    pub fn new(form: &'a [u8], query: &'a str) -> Result<Self, Refusal> {
        Ok(Self(body::fields(form)?.chain(body::fields(query.as_bytes())?).collect()))
    }

    pub fn take_text(&mut self) -> Result<Annotated, Refusal> {
        match (self.0.remove("text"), self.0.remove("data")) {
            (Some(text), None) => Ok(Annotated::plain(text.into())),
            (None, Some(data)) => Annotated::from_json(&data),
            (None, None) => Err(Refusal::malformed("send “text” or “data” as a form; JSON goes to /api/check")),
            (Some(_), Some(_)) => Err(Refusal::malformed("send “text” or “data”, not both")),
        }
    }

    pub fn language(&self) -> Result<&'static Language, Refusal> {
        let find = |code: &str| {
            let code = code.replace('_', "-");
            let is_english = code.split('-').next().is_some_and(|language| language.eq_ignore_ascii_case("en"));
            let listed = LANGUAGES.iter().find(|language| language.long_code.eq_ignore_ascii_case(&code));
            listed.or(is_english.then_some(&LANGUAGES[0]))
        };
        match self.get("language").ok_or_else(|| Refusal::malformed("“language” is missing; send en-US or auto"))? {
            "auto" => Ok(self.list("preferredVariants").find_map(find).unwrap_or(&LANGUAGES[0])),
            code => find(code).ok_or_else(|| {
                Refusal::Malformed(format!("“{code:.40}” is not a language that this server checks; see /v2/languages"))
            }),
        }
    }

    /// False if only the checks across sentences are wanted, of which we have none.
    pub fn wants_sentences(&self) -> Result<bool, Refusal> {
        match self.get("mode") {
            None | Some("all" | "allButTextLevelOnly" | "batch") => Ok(true),
            Some("textLevelOnly") => Ok(false),
            Some(_) => Err(Refusal::malformed("“mode” must be all, textLevelOnly or allButTextLevelOnly")),
        }
    }

    pub fn wanted_rules(&self) -> Result<WantedRules, Refusal> {
        let ids = |name| self.list(name).map(|id| Rule::own_id(id).into()).collect();
        let wanted = WantedRules {
            // Python's clients write `True`.
            enabled_only: matches!(self.get("enabledOnly"), Some("true" | "True" | "yes")),
            enabled_rules: ids("enabledRules"),
            enabled_categories: ids("enabledCategories"),
            disabled_rules: ids("disabledRules"),
            disabled_categories: ids("disabledCategories"),
        };
        let enables = !wanted.enabled_rules.is_empty() || !wanted.enabled_categories.is_empty();
        let disables = !wanted.disabled_rules.is_empty() || !wanted.disabled_categories.is_empty();
        if wanted.enabled_only && (disables || !enables) {
            return Err(Refusal::malformed("“enabledOnly” needs some rules or categories enabled, and none disabled"));
        }
        Ok(wanted)
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.get(name).into_iter().flat_map(|items| items.split(',').map(str::trim))
    }
}

impl WantedRules {
    pub fn includes(&self, rule: &Rule) -> bool {
        let by_category = match self.enabled_only {
            true => self.enabled_categories.contains(rule.category.id),
            false => !self.disabled_categories.contains(rule.category.id),
        };
        self.enabled_rules.contains(&rule.id) || by_category && !self.disabled_rules.contains(&rule.id)
    }
}
