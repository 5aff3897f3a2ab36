//! The fixes that are made without asking. `bench/documents.py` measures how often they are right.

use sentval_check::{Edit, Finding};

use crate::language::is_common;
use crate::quotations::Quotations;
use crate::{Found, Review};

const MIN_CONFIDENCE: f32 = 0.95;
/// That for a fix that has rivals.
const MIN_CONFIDENCE_AMONG_RIVALS: f32 = 0.99;
/// Those that are not words without their apostrophe.
const CONTRACTIONS: &str = "dont doesnt didnt isnt arent wasnt werent hasnt havent hadnt couldnt shouldnt wouldnt";
const AFTER_I: &str = "am was have had would think thought want like love hope know went don't didn't";
const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million \
    billion trillion first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth";

impl Review {
    /// The findings whose first fix is nearly always right and alters no quotation, name or number, with that fix.
    pub fn safe_fixes(&self) -> Vec<(Found<'_>, Edit)> {
        let (mut fixes, mut first) = (Vec::new(), 0);
        for paragraph in self.passage.sentences.chunk_by(|one, next| one.paragraph == next.paragraph) {
            let findings = (first..first + paragraph.len()).flat_map(|index| self.findings_in(index));
            let mut quoted = None;
            for found in findings.filter(|found| is_reliable(found) && is_plain_wording(found)) {
                if !quoted.get_or_insert_with(|| Quotations::of(paragraph)).overlap(&found.span) {
                    fixes.extend(found.edit(&found.finding.fixes[0]).map(|edit| (found, edit)));
                }
            }
            first += paragraph.len();
        }
        fixes
    }
}

/// The rule over kind, confidence and edit.
fn is_reliable(found: &Found<'_>) -> bool {
    let Finding { kind, confidence, fixes, span, .. } = found.finding;
    let (wrong, [fix, rivals @ ..]) = (found.text(), &fixes[..]) else { return false };
    let next = found.sentence.text[span.end..].split(' ').nth(1).unwrap_or_default();
    *confidence >= if rivals.is_empty() { MIN_CONFIDENCE } else { MIN_CONFIDENCE_AMONG_RIVALS }
        && match &**kind {
            "spelling" => is_slip(wrong, fix),
            "apostrophe" => is_among(wrong, CONTRACTIONS) && fix.replace(['\'', '’'], "") == wrong,
            // A lone "i" may be a variable.
            "capital" => wrong.starts_with("i'") || wrong.starts_with("i’") || wrong == "i" && is_among(next, AFTER_I),
            _ => false,
        }
}

/// Whether `wrong` is so near `fix` that it is hardly a word of its own. Jargon is often short, or a known word with
/// another prefix, or the plural of one that has none.
fn is_slip(wrong: &str, fix: &str) -> bool {
    let allowed = match wrong.chars().count() {
        ..5 => {
            usize::from(is_common(fix) && fix.len() == wrong.len() && fix.chars().all(|letter| wrong.contains(letter)))
        }
        5..8 => 1,
        8.. => 2,
    };
    (1..=allowed).contains(&strsim::osa_distance(wrong, fix))
        && wrong.chars().next() == fix.chars().next()
        && wrong.strip_suffix('s').is_none_or(|singular| singular != fix || fix.ends_with('s'))
        && !fix.contains(char::is_uppercase)
}

/// Whether the word is not a name or a number, and is not set apart by markup as a term or an example is.
fn is_plain_wording(found: &Found<'_>) -> bool {
    let may_be_name = found.text().contains(char::is_uppercase);
    !(may_be_name || found.is_set_apart() || is_among(found.finding.fixes[0].trim_end_matches('s'), NUMBERS))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|member| member == word)
}
