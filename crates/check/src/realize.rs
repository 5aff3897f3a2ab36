//! The ways of doing an action at a place. Checking and error generation both use them.

use compact_str::{CompactString, format_compact};
use sentval_text::TokenKind;

use crate::change::{Action, Change};
use crate::lexicon::{Lexicon, WordId, flag};
use crate::reading::{Case, Reading, Word, leans_left, phrase};

/// Every change that `action` can make from token `at` on. `Put` and `Respell` need more than a place, so give none.
pub fn realize(lexicon: &Lexicon, reading: &Reading<'_>, at: usize, action: Action) -> Vec<Change> {
    let change = |width: usize, fix: CompactString| Change { span: at..at + width, fix, action };
    let put = |id: WordId| change(1, lexicon.text(id).into());
    let words = &reading.words[at..];
    let Some(word) = words.first() else { return Vec::new() };
    let run = words.iter().take(3).take_while(|word| word.kind == TokenKind::Word).count();
    let key = &word.key;
    let has_set_spacing =
        |word: &Word| word.is_punctuation() && (leans_left(&word.key) && word.key.len() == 1 || word.key == "(");
    let ways = match action {
        Action::Inflect(form) => {
            let forms = word.id.into_iter().flat_map(|id| lexicon.other_forms(id));
            return forms.filter(|&(_, other)| other == form).map(|(id, _)| put(id)).collect();
        }
        Action::Confuse => {
            return word.id.into_iter().flat_map(|id| lexicon.confusions.get(id.into())).map(put).collect();
        }
        Action::Capitalize if run > 0 && word.case == Case::Lower => vec![(1, key.clone())],
        Action::Lowercase if run > 0 && word.case == Case::Capital => vec![(1, key.clone())],
        Action::Respace if words.get(1).is_some_and(|next| has_set_spacing(word) || has_set_spacing(next)) => {
            vec![(2, format_compact!("{key}{}{}", if words[1].spaced { "" } else { " " }, words[1].key))]
        }
        Action::Join => match words {
            [_, hyphen, second, ..] if hyphen.key == "-" => vec![(3, format_compact!("{key}{}", second.key))],
            [_, second, ..] if run > 1 => vec![(2, format_compact!("{key}{}", second.key))],
            _ => Vec::new(),
        },
        Action::Hyphenate if words.get(1).is_some_and(|next| next.kind == TokenKind::Word && next.spaced) => {
            vec![(2, format_compact!("{key}-{}", words[1].key))]
        }
        Action::Split if run > 0 => halves(lexicon, key).map(|(a, b)| (1, format_compact!("{a} {b}"))).collect(),
        Action::Apostrophe if run > 0 => apostrophes(lexicon, words),
        Action::Reorder if run > 1 => {
            let orders: &[&[usize]] = &[&[1, 0], &[1, 2, 0], &[2, 0, 1]];
            let arrange = |order: &[usize]| order.iter().map(|&index| &*words[index].key).collect::<Vec<_>>().join(" ");
            orders.iter().filter(|order| order.len() <= run).map(|order| (order.len(), arrange(order).into())).collect()
        }
        Action::Undouble if reading.before(at).is_some_and(|before| before.key == key) => vec![(1, "".into())],
        _ => Vec::new(),
    };
    let differs =
        |(width, fix): &(usize, CompactString)| action.changes_only_case() || *fix != phrase(&words[..*width]);
    ways.into_iter().filter(differs).map(|(width, fix)| change(width, fix)).collect()
}

/// The ways to cut a word into two, where a very short part must be a very common word.
fn halves<'a>(lexicon: &'a Lexicon, key: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let stands_alone = |part: &str| {
        let rank = [0, 40, 200, 3_000].get(part.len()).copied().unwrap_or(20_000);
        lexicon.find(part).is_some_and(|id| id < rank && lexicon.entry(id).has(flag::WORD | flag::NAME))
    };
    let cuts = key.char_indices().take(30).map(|(at, _)| key.split_at(at));
    cuts.filter(move |(first, second)| stands_alone(first) && stands_alone(second))
}

/// The first word with its apostrophe taken out, moved or put in.
fn apostrophes(lexicon: &Lexicon, words: &[Word]) -> Vec<(usize, CompactString)> {
    let width = if words.get(1).is_some_and(|next| next.key == "'" && !next.spaced) { 2 } else { 1 };
    let bare: CompactString = words[0].key.chars().filter(|&letter| letter != '\'').collect();
    let possessive = lexicon.orthography.possessive.as_deref();
    let is_known = |key: &str| lexicon.find(key).is_some_and(|id| lexicon.entry(id).has(flag::WORD | flag::NAME));
    let is_noun = |key: &str| lexicon.find(key).is_some_and(|id| lexicon.entry(id).forms & 3 != 0);
    let mut spellings = vec![bare.clone()];
    spellings
        .extend(bare.char_indices().rev().take(2).map(|(at, _)| format_compact!("{}'{}", &bare[..at], &bare[at..])));
    spellings
        .retain(|key| is_known(key) || possessive.and_then(|ending| key.strip_suffix(ending)).is_some_and(is_noun));
    if possessive.is_some_and(|ending| bare.ends_with(ending.trim_start_matches('\''))) && is_noun(&bare) {
        spellings.push(format_compact!("{bare}'"));
    }
    spellings.into_iter().map(|fix| (width, fix)).collect()
}
