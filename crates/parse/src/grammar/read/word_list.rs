//! A lexicon with a word and its categories on each line: `flies n(plural) v(singular)`.

use super::scanner::{Read, Scanner, UNDECODED};
use super::syntax::{Draft, Drafts, Part, Role, Syntax};
use crate::grammar::Notation;

pub(super) fn read<'a>(mut scanner: Scanner<'a>, notation: Notation, drafts: &mut Drafts<'a>) -> Read<()> {
    let is_over = |scanner: &Scanner| scanner.is_at_line_end() || scanner.peek() == Some('%');
    let is_separator = |character: char| character != '\n' && (character.is_whitespace() || ":,;-".contains(character));
    loop {
        scanner.take_while(char::is_whitespace);
        if scanner.peek().is_none() {
            return Ok(());
        }
        if !is_over(&scanner) {
            let spot = scanner.spot();
            let word = Part { role: Role::Word, syntax: word(&mut scanner), spot };
            scanner.take_while(is_separator);
            loop {
                if is_over(&scanner) {
                    return Err(scanner.expected("the word's categories"));
                }
                let head = scanner.category(notation)?;
                scanner.check_copies(word.syntax.size())?;
                drafts.rules.push(Draft { head, body: vec![word.clone()], probability: None });
                scanner.take_while(is_separator);
                if is_over(&scanner) {
                    break;
                }
            }
        }
        scanner.skip_line();
    }
}

/// A word runs to white space or a separator, but may itself be punctuation, or start with an apostrophe.
fn word<'a>(scanner: &mut Scanner<'a>) -> Syntax<'a> {
    let mut ahead = *scanner;
    if let Ok(Some(word)) = ahead.quoted(false) {
        *scanner = ahead;
        return Syntax::constant(word);
    }
    let run = scanner.clone().take_while(|character| !character.is_whitespace() && character != UNDECODED);
    let is_end = |&(at, character): &(usize, char)| {
        at > 0 && ":,;".contains(character) && !run[at + 1..].starts_with(|next: char| next.is_ascii_digit())
    };
    Syntax::constant(scanner.take(run.char_indices().find(is_end).map_or(run.len(), |(at, _)| at)))
}
