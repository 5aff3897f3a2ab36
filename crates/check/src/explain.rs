//! The kind of an error and the words to say about it, by rules that the model holds.

use serde::{Deserialize, Serialize};

use crate::change::{Action, Change};
use crate::language::{Form, Messages};
use crate::reading::{Reading, Word};

/// The most characters of the writer's text that a message quotes in one place.
const MAX_QUOTED: usize = 60;

/// What an edit does, as language files name it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Deed {
    Insert,
    Delete,
    Replace,
    Respell,
    Confuse,
    Capitalize,
    Lowercase,
    AddSpace,
    RemoveSpace,
    Join,
    Split,
    Hyphenate,
    Apostrophe,
    Reorder,
    Undouble,
    Inflect,
    ToUs,
    ToGb,
    /// No edit is known, but a word is wrong, or something is missing before one.
    Doubt,
    DoubtGap,
    /// The sentence as a whole makes no sense, least of all at these words.
    DoubtSentence,
}

/// A rule applies if every condition that it states holds. The first that applies is used.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Explanation {
    kind: String,
    /// May hold `{wrong}`, `{fix}`, `{before}` and `{after}`.
    message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    does: Vec<Deed>,
    /// The classes that hold the replaced word, the fix, and the word before.
    #[serde(skip_serializing_if = "Option::is_none")]
    wrong: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<String>,
    /// Forms that the replaced word can all be, and the same for the fix.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    from: Vec<Form>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    to: Vec<Form>,
    #[serde(skip_serializing_if = "Option::is_none")]
    opens: Option<bool>,
}

impl Deed {
    pub fn of(reading: &Reading<'_>, change: &Change) -> Self {
        match change.action {
            Action::Put if change.span.is_empty() => Self::Insert,
            Action::Put if change.fix.is_empty() => Self::Delete,
            Action::Put => Self::Replace,
            Action::Respell => Self::Respell,
            Action::Confuse => Self::Confuse,
            Action::Capitalize => Self::Capitalize,
            Action::Lowercase => Self::Lowercase,
            Action::Respace if reading.words[change.span.end - 1].spaced => Self::RemoveSpace,
            Action::Respace => Self::AddSpace,
            Action::Join => Self::Join,
            Action::Split => Self::Split,
            Action::Hyphenate => Self::Hyphenate,
            Action::Apostrophe => Self::Apostrophe,
            Action::Reorder => Self::Reorder,
            Action::Undouble => Self::Undouble,
            Action::Inflect(_) => Self::Inflect,
        }
    }
}

impl Messages {
    /// The kind and the message for a change whose fix has the words `new` and is written `shown`.
    pub fn explain(
        &self,
        deed: Deed,
        reading: &Reading<'_>,
        change: &Change,
        new: &[Word],
        shown: &str,
    ) -> (&str, String) {
        let span = change.span.clone();
        let (old, before) = (&reading.words[span.clone()], &reading.words[span.start.saturating_sub(1)..span.start]);
        let in_class = |class: &Option<String>, words: &[Word]| {
            let holds = |members: &String| matches!(words, [word] if members.split_whitespace().any(|member| member == word.key));
            class.as_ref().is_none_or(|class| self.classes.get(class).is_some_and(holds))
        };
        let can_be = |forms: &[Form], words: &[Word]| {
            forms.iter().all(|form| words.first().is_some_and(|word| word.entry.forms & form.bit() != 0))
        };
        let applies = |rule: &&Explanation| {
            (rule.does.is_empty() || rule.does.contains(&deed))
                && can_be(&rule.from, old)
                && can_be(&rule.to, new)
                && rule.opens.is_none_or(|opens| opens == reading.words[span.start].opens)
                && in_class(&rule.wrong, old)
                && in_class(&rule.fix, new)
                && in_class(&rule.before, before)
        };
        let rule = self.rules.iter().find(applies);
        let is_doubt = matches!(deed, Deed::Doubt | Deed::DoubtGap | Deed::DoubtSentence);
        let wordless =
            if is_doubt { ("unlikely", "“{wrong}” → ?") } else { ("other", "“{wrong}” → “{fix}”") };
        let (kind, template) = rule.map_or(wordless, |rule| (&rule.kind, &rule.message));
        let token = |at: usize| if at < reading.words.len() { reading.written(at) } else { "" };
        let value = |name: &str| match name {
            "wrong" if span.is_empty() => Some(""),
            "wrong" => Some(&reading.sentence.text[reading.bytes(span.clone())]),
            "fix" => Some(shown),
            "before" => Some(token(span.start.wrapping_sub(1))),
            "after" => Some(token(span.end)),
            _ => None,
        };
        // One pass over the template, so that braces in the writer's text stay text.
        let mut parts = template.split('{');
        let mut message = String::from(parts.next().unwrap_or_default());
        for part in parts {
            match part.split_once('}').and_then(|(name, rest)| Some([value(name)?, rest])) {
                Some([value, rest]) => {
                    message.extend(value.chars().filter(|c| !c.is_control()).take(MAX_QUOTED).chain(rest.chars()))
                }
                None => message.extend(["{", part]),
            }
        }
        (kind, message)
    }

    /// A class that a rule names and the file does not define.
    pub fn undefined_class(&self) -> Option<&str> {
        let named = self.rules.iter().flat_map(|rule| [&rule.wrong, &rule.fix, &rule.before]).flatten();
        named.map(String::as_str).find(|class| !self.classes.contains_key(*class))
    }
}
