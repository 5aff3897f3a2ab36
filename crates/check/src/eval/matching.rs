//! When a finding counts as detecting or correcting a labelled error. All offsets here are code points.

use std::ops::Range;

use super::{GoldEdit, PredictedFinding};

/// A finding may be this many words long, or as long as the error.
const MAX_WORDS: usize = 2;

/// Whether the finding's first fix gives the same sentence as the edit.
pub fn corrects(text: &[char], finding: &PredictedFinding, edit: &GoldEdit) -> bool {
    let expected = || applied(text, [(edit.start..edit.end, edit.fix.as_str())]);
    finding.fixes.first().is_some_and(|fix| applied(text, [(finding.start..finding.end, fix.as_str())]) == expected())
}

/// Whether the part of the finding that changes is short and touches the edit.
pub fn detects(text: &[char], finding: &PredictedFinding, edit: &GoldEdit) -> bool {
    let (found, wrong) = (changed_part(text, finding), edit.start..edit.end);
    let words =
        |span: &Range<usize>| text[span.clone()].split(|c| c.is_whitespace()).filter(|word| !word.is_empty()).count();
    let touches = if found.is_empty() && wrong.is_empty() {
        words(&(found.start.min(wrong.start)..found.start.max(wrong.start))) == 0
    } else {
        let (first, second) = (with_neighbours(text, &found), with_neighbours(text, &wrong));
        first.start < second.end && second.start < first.end
    };
    touches && words(&found) <= words(&wrong).max(MAX_WORDS) || corrects(text, finding, edit)
}

/// The words of the sentence once the edits, which are in order and apart, are made. A deletion takes the space before
/// a following mark with it.
pub fn applied<'a>(text: &[char], edits: impl IntoIterator<Item = (Range<usize>, &'a str)>) -> Vec<String> {
    let (mut fixed, mut done) = (String::new(), 0);
    for (span, fix) in edits {
        fixed.extend(&text[done..span.start]);
        fixed += fix;
        if fix.is_empty() && !span.is_empty() && text.get(span.end).is_some_and(|&next| ",.;:!?)".contains(next)) {
            fixed.truncate(fixed.trim_end().len());
        }
        done = span.end;
    }
    fixed.extend(&text[done..]);
    fixed.split_whitespace().map(String::from).collect()
}

/// An empty span grows to reach the word or mark on either side.
fn with_neighbours(text: &[char], span: &Range<usize>) -> Range<usize> {
    if !span.is_empty() {
        return span.clone();
    }
    let visible = |character: &char| !character.is_whitespace();
    let after = text[span.end..].iter().position(visible).map_or(text.len(), |skip| span.end + skip);
    text[..span.start].iter().rposition(visible).unwrap_or(0)..after + 1
}

/// The finding's span, less the words at either end that its first fix keeps.
fn changed_part(text: &[char], finding: &PredictedFinding) -> Range<usize> {
    let whole = finding.start..finding.end;
    let Some(fix) = finding.fixes.first().map(|fix| fix.chars().collect::<Vec<_>>()) else { return whole };
    let (old, new) = (pieces(text, whole.clone()), pieces(&fix, 0..fix.len()));
    let same = |(old, new): &(&Range<usize>, &Range<usize>)| text[(*old).clone()] == fix[(*new).clone()];
    let front = old.iter().zip(&new).take_while(same).count();
    if front == old.len() && front == new.len() {
        return whole;
    }
    let back = old[front..].iter().rev().zip(new[front..].iter().rev()).take_while(same).count();
    let changed = &old[front..old.len() - back];
    let gap = old[..front].last().map_or(whole.start, |kept| kept.end);
    changed.first().zip(changed.last()).map_or(gap..gap, |(first, last)| first.start..last.end)
}

/// The words and single marks in a span.
fn pieces(text: &[char], span: Range<usize>) -> Vec<Range<usize>> {
    let in_word = |at: usize| text[at].is_alphanumeric() || "_'’".contains(text[at]);
    let mut pieces: Vec<Range<usize>> = Vec::new();
    for at in span.filter(|&at| !text[at].is_whitespace()) {
        match pieces.last_mut() {
            Some(last) if last.end == at && in_word(at) && in_word(at - 1) => last.end += 1,
            _ => pieces.push(at..at + 1),
        }
    }
    pieces
}

/// For each edit, the finding that it has in a largest one-to-one matching.
pub fn matching(
    findings: &[&PredictedFinding],
    edits: &[&GoldEdit],
    fits: impl Fn(&PredictedFinding, &GoldEdit) -> bool,
) -> Vec<Option<usize>> {
    let options = |finding: &&PredictedFinding| (0..edits.len()).filter(|&edit| fits(finding, edits[edit])).collect();
    let options: Vec<Vec<usize>> = findings.iter().map(options).collect();
    let mut owners = vec![None; edits.len()];
    for finding in 0..findings.len() {
        augment(finding, &options, &mut owners, &mut vec![false; edits.len()]);
    }
    owners
}

/// Gives `finding` an edit, moving others along if need be.
fn augment(finding: usize, options: &[Vec<usize>], owners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
    options[finding].iter().any(|&edit| {
        let is_free = !std::mem::replace(&mut tried[edit], true)
            && owners[edit].is_none_or(|owner| augment(owner, options, owners, tried));
        if is_free {
            owners[edit] = Some(finding);
        }
        is_free
    })
}
