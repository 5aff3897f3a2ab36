//! A finding as one of LanguageTool's matches.

use std::ops::Range;

use sentval_project::Found;
use sentval_text::{Offsets, Token, TokenKind};
use serde::Serialize;

use super::annotated::Annotated;
use super::request::WantedRules;
use super::rules::Rule;
use crate::offsets::bytes_within;

/// How many UTF-16 units of context a match has on each side.
const CONTEXT_UNITS: usize = 40;
/// Every match repeats its sentence, so an endless one is cut.
const MAX_SENTENCE_BYTES: usize = 2000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Match<'a> {
    message: &'a str,
    short_message: String,
    replacements: Vec<Value<String>>,
    offset: usize,
    length: usize,
    context: Context,
    sentence: &'a str,
    r#type: Type,
    rule: LinkedRule<'a>,
    ignore_for_incomplete_sentence: bool,
    context_for_sure_match: u8,
}

#[derive(Serialize)]
struct Value<T> {
    value: T,
}

#[derive(Serialize)]
struct Context {
    text: String,
    offset: usize,
    length: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Type {
    type_name: &'static str,
}

#[derive(Serialize)]
struct LinkedRule<'a> {
    #[serde(flatten)]
    rule: Rule,
    urls: [Value<&'a str>; 1],
}

pub(super) struct Matcher<'a> {
    annotated: &'a Annotated,
    wanted: &'a WantedRules,
    rules_url: &'a str,
    offsets: Offsets<'a>,
}

impl<'a> Matcher<'a> {
    pub fn new(annotated: &'a Annotated, wanted: &'a WantedRules, rules_url: &'a str) -> Self {
        Self { annotated, wanted, rules_url, offsets: Offsets::in_utf16(&annotated.source) }
    }

    /// The matches for the findings of one sentence.
    pub fn matches(&mut self, findings: impl Iterator<Item = Found<'a>>) -> Vec<Match<'a>> {
        let (mut findings, mut matches, mut taken) = (findings.peekable(), Vec::new(), 0);
        while let Some(found) = findings.next() {
            let free = taken..findings.peek().map_or(found.sentence.text.len(), |next| next.finding.span.start);
            let shown = visible_span(&found, free);
            taken = shown.end;
            matches.extend(self.one(&found, shown));
        }
        matches
    }

    fn one(&mut self, found: &Found<'a>, shown: Range<usize>) -> Option<Match<'a>> {
        let (annotated, Found { sentence, finding, .. }) = (self.annotated, found);
        let rule = Some(Rule::of(&finding.kind)).filter(|rule| self.wanted.includes(rule))?;
        let mut span =
            annotated.source_span(found.span.clone()).and(annotated.source_span(sentence.source_span(shown)))?;
        // A fix that would take the client's markup with it is not offered.
        let replacement = |fix: &String| {
            let (edit, source) = (found.edit(fix)?, &annotated.source);
            let place = annotated.source_span(edit.span.clone())?;
            let is_plain = source[place.clone()].split_whitespace().eq(found.source[edit.span].split_whitespace());
            let value = [source.get(span.start..place.start)?, &edit.fix, source.get(place.end..span.end)?].concat();
            is_plain.then_some(value)
        };
        let mut values: Vec<String> = finding.fixes.iter().filter_map(replacement).collect();
        let ends_in_space = |text: &str| text.len() > 1 && text.ends_with(' ');
        if ends_in_space(&annotated.source[span.clone()]) && values.iter().all(|value| ends_in_space(value)) {
            span.end -= 1;
            values.iter_mut().for_each(|value| _ = value.pop());
        }
        let [offset, end] = [span.start, span.end].map(|offset| self.offsets.before(offset));
        let is_spelling = finding.kind == "spelling";
        Some(Match {
            message: &finding.message,
            short_message: rule.description.clone(),
            replacements: values.into_iter().map(|value| Value { value }).collect(),
            offset,
            length: end - offset,
            context: Context::around(&annotated.source, span, end - offset),
            sentence: &sentence.text[..sentence.text.floor_char_boundary(MAX_SENTENCE_BYTES)],
            r#type: Type { type_name: if is_spelling { "UnknownWord" } else { "Other" } },
            rule: LinkedRule { rule, urls: [Value { value: self.rules_url }] },
            ignore_for_incomplete_sentence: false,
            // How many more words a client should wait for, while they are being typed.
            context_for_sure_match: u8::from(!is_spelling),
        })
    }
}

/// Clients hide a blank replacement, and a lone mark is too small to tap, so these take in a neighbour that is `free`.
fn visible_span(found: &Found<'_>, free: Range<usize>) -> Range<usize> {
    let (Found { sentence, finding, .. }, wrong) = (found, found.text().trim());
    let span = finding.span.clone();
    if wrong.contains(char::is_alphanumeric) && finding.fixes.iter().all(|fix| !fix.trim().is_empty()) {
        return span;
    }
    let before = sentence.tokens.iter().rfind(|token| token.end <= span.start);
    let after = sentence.tokens.iter().find(|token| token.start >= span.end);
    let neighbours = before.into_iter().chain(after).filter(|token| free.start <= token.start && token.end <= free.end);
    // The twin of a doubled word is best, and then any word.
    let rank = |token: &&Token| (token.text(&sentence.text) != wrong, token.kind != TokenKind::Word);
    neighbours.min_by_key(rank).map_or(span.clone(), |token| span.start.min(token.start)..span.end.max(token.end))
}

impl Context {
    fn around(source: &str, span: Range<usize>, length: usize) -> Self {
        let start = span.start - bytes_within(source[..span.start].chars().rev(), CONTEXT_UNITS);
        let end = span.end + bytes_within(source[span.end..].chars(), CONTEXT_UNITS);
        let [opening, closing] = [start > 0, end < source.len()].map(|is_cut| if is_cut { "..." } else { "" });
        let text = [opening, &source[start..end].replace(['\n', '\r', '\t'], " "), closing].concat();
        Self { text, offset: opening.len() + source[start..span.start].encode_utf16().count(), length }
    }
}

#[cfg(test)]
mod tests {
    use sentval_check::Finding;
    use sentval_text::Sentence;

    use super::*;

    #[test]
    fn what_is_hard_to_see_takes_in_a_free_neighbour() {
        let sentence = &Sentence::new("It rained, we went to home.");
        for (span, fixes, free, shown) in [
            (9..10, &["."][..], 0..27, "rained,"),
            (9..10, &["."], 9..27, ", we"),
            (19..22, &[""], 0..27, "went to "),
            (19..22, &[""], 18..22, "to "),
            (14..18, &[], 0..27, "went"),
        ] {
            let (fixes, [kind, message]) = (fixes.iter().map(|&fix| fix.into()).collect(), Default::default());
            let finding = &Finding { span: span.clone(), kind, message, confidence: 1.0, fixes };
            let found = Found { source: &sentence.text, sentence, finding, span };
            assert_eq!(&sentence.text[visible_span(&found, free)], shown);
        }
    }
}
