//! Our kinds of error as LanguageTool's rules. Clients keep these ids in their settings, so they must not change.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Category {
    pub id: &'static str,
    name: &'static str,
    #[serde(skip)]
    issue_type: &'static str,
}

const TYPOS: Category = Category { id: "TYPOS", name: "Possible Typo", issue_type: "misspelling" };
const GRAMMAR: Category = Category { id: "GRAMMAR", name: "Grammar", issue_type: "grammar" };
const CASING: Category = Category { id: "CASING", name: "Capitalization", issue_type: "typographical" };
const TYPOGRAPHY: Category = Category { id: "TYPOGRAPHY", name: "Typography", issue_type: "typographical" };
const PUNCTUATION: Category = Category { id: "PUNCTUATION", name: "Punctuation", issue_type: "typographical" };

/// Clients apply their own dictionaries only to rules whose ids are like this.
const SPELLER: &str = "MORFOLOGIK_RULE_EN_US";

/// The kinds that are not plain grammar, or that have an id that clients know. A model may have any other.
const KNOWN: [(&str, &str, Category); 9] = [
    ("spelling", SPELLER, TYPOS),
    ("dialect", "SENTVAL_DIALECT", TYPOS),
    ("word-boundary", "SENTVAL_WORD_BOUNDARY", TYPOS),
    ("a-an", "EN_A_VS_AN", GRAMMAR),
    ("doubled-word", "ENGLISH_WORD_REPEAT_RULE", GRAMMAR),
    ("capital", "SENTVAL_CAPITAL", CASING),
    ("spacing", "SENTVAL_SPACING", TYPOGRAPHY),
    ("apostrophe", "SENTVAL_APOSTROPHE", PUNCTUATION),
    ("punctuation", "SENTVAL_PUNCTUATION", PUNCTUATION),
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Rule {
    pub id: String,
    pub description: String,
    issue_type: &'static str,
    pub category: Category,
}

impl Rule {
    pub fn of(kind: &str) -> Self {
        let (id, category) = match KNOWN.iter().find(|(known, ..)| *known == kind) {
            Some(&(_, id, category)) => (id.into(), category),
            None => (format!("SENTVAL_{}", kind.to_uppercase().replace('-', "_")), GRAMMAR),
        };
        let mut description = if kind == "a-an" { "A or an".into() } else { kind.replace('-', " ") };
        if let Some(initial) = description.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        Self { id, description, issue_type: category.issue_type, category }
    }

    /// Our id for a rule that a client names. LanguageTool has a speller for each dialect, and we have one.
    pub fn own_id(id: &str) -> &str {
        if id.starts_with("MORFOLOGIK_RULE_EN") { SPELLER } else { id }
    }
}

/// What a client shows when asked for more about a rule.
pub(in crate::http) fn rule_list() -> String {
    let row = |(kind, id, category): (&str, &str, Category)| format!("{kind:<16}{id:<28}{}\n", category.id);
    let rows: String = KNOWN.into_iter().chain([("any other KIND", "SENTVAL_KIND", GRAMMAR)]).map(row).collect();
    format!(
        "sentval learns from text and has no rules. Each kind of error has a rule id and a category,\n\
         by which a LanguageTool client can turn it off.\n\n{rows}"
    )
}
