//! Parses and rejections as a person reads them.

use std::io::Write;

use annotate_snippets::Level;
use sentval_parse::grammar::{Clash, Count, Error, Grammar, Parses, Rejection, Sentence};

use super::excerpt::Excerpt;
use super::parse::{Line, TreeOptions};
use super::{counted, probability_text};
use crate::output::columns;

const WORDS_LISTED: usize = 12;
const CLASHES_LISTED: usize = 3;

/// The first `most` names, with `last` before the last of them or a count of the rest.
pub fn listed(mut names: Vec<String>, most: usize, last: &str) -> String {
    if names.len() > most {
        let rest = names.drain(most - 1..).count();
        names.push(format!("{rest} more"));
    }
    match names.split_last() {
        Some((end, before)) if !before.is_empty() => format!("{}{last}{end}", before.join(", ")),
        _ => names.concat(),
    }
}

/// `, probability 0.25`, if the grammar has probabilities.
fn probability(grammar: &Grammar, log10: impl FnOnce() -> Result<f64, Error>) -> Result<String, Error> {
    if !grammar.has_probabilities() {
        return Ok(String::new());
    }
    let about = if grammar.success()?.is_estimate { "about " } else { "" };
    Ok(format!(", probability {about}{}", probability_text(log10()?)))
}

pub fn parses(
    out: &mut dyn Write,
    grammar: &Grammar,
    line: &Line,
    parses: &Parses,
    options: &TreeOptions,
    derives: bool,
) -> anyhow::Result<()> {
    let count = parses.count()?;
    let how_many = if count == Count::Infinite { "infinitely many parses".into() } else { counted(&count, "parse") };
    writeln!(out, "{line}: accepted: {how_many}{}\n", probability(grammar, || parses.log10_probability())?)?;
    for (number, parse) in (1..).zip(parses.iter().take(options.limit())) {
        let parse = parse?;
        if count != 1.into() {
            writeln!(out, "parse {number}{}", probability(grammar, || parse.log10_probability())?)?;
        }
        if derives {
            let arrows = std::iter::once("  ").chain(std::iter::repeat("⇒ "));
            arrows.zip(parse.derivation()?).try_for_each(|(arrow, form)| writeln!(out, "{arrow}{form}"))?;
        } else {
            match parse.tree(options.labels()) {
                Ok(tree) => write!(out, "{}", sentval_draw::tree::text(&tree, columns())),
                // Of infinitely many parses, nearly all are too large, so the list ends at the first.
                Err(too_large) => return Ok(writeln!(out, "The tree is not shown: it is {too_large}.\n")?),
            }?;
        }
        match parse.bindings() {
            Ok(bindings) => bindings.iter().try_for_each(|(name, value)| writeln!(out, "{name} = {value}")),
            Err(too_large) => writeln!(out, "The bindings are not shown: they are {too_large}."),
        }?;
        writeln!(out)?;
    }
    if options.limit() > 0 && count > options.limit().into() {
        writeln!(out, "--trees shows more than the first {}.\n", options.limit())?;
    }
    Ok(())
}

/// The word where every analysis failed, marked in its sentence, and why.
pub fn rejection(grammar: &Grammar, line: &Line, sentence: &Sentence) -> Result<String, Error> {
    let Some(rejection) = grammar.explain(sentence)? else { return Ok(String::new()) };
    let words = grammar.words(sentence);
    let (start, word) =
        (words[..rejection.position].iter().map(|word| word.len() + 1).sum(), words.get(rejection.position));
    let message = match word {
        None => "the sentence stops too soon".into(),
        Some(word) if rejection.is_unknown_word => {
            format!("word {}, “{word}”, is not in the grammar", rejection.position + 1)
        }
        Some(word) => format!("word {}, “{word}”, does not fit", rejection.position + 1),
    };
    let clash = |Clash { categories: [needed, found], values: [one, other], place }: &Clash| {
        format!("`{one}` against `{other}`: {needed} is needed, but {found} is found ({}:{})", place.file, place.line)
    };
    let excerpt = Excerpt {
        heading: format!("{line}: rejected"),
        message,
        line: line.number as usize,
        text: &format!("{}  ", words.join(" ")),
        marked: start..start + word.map_or(1, |word| word.len()),
        notes: [expectation(&rejection)]
            .into_iter()
            .chain(rejection.clashes.iter().take(CLASHES_LISTED).map(clash))
            .collect(),
    };
    Ok(excerpt.render(Level::ERROR))
}

fn expectation(rejection: &Rejection) -> String {
    let mut choices = Vec::new();
    if rejection.expects_any_word {
        choices.push("a word that the rules allow".to_owned());
    } else if !rejection.expected_words.is_empty() {
        let words =
            listed(rejection.expected_words.iter().map(|word| format!("“{word}”")).collect(), WORDS_LISTED, " or ");
        let categories = listed(rejection.expected_categories.clone(), WORDS_LISTED, ", ");
        choices.push(if categories.is_empty() { words } else { format!("{words} ({categories})") });
    }
    choices.extend(rejection.could_end.then(|| "the end of the sentence".to_owned()));
    if choices.is_empty() { "no word can stand there".into() } else { format!("expected {}", choices.join(", or ")) }
}
