//! Reading the word lists that feed the lexicon.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use compact_str::CompactString;
use sentval_text::Input;

use super::Sources;
use crate::language::{Form, Language};
use crate::lexicon::flag;
use crate::reading::{Case, case_of, key_of};
use crate::{Error, Result};

#[derive(Default)]
pub struct Lists {
    /// What the word lists say of each word.
    pub flags: BTreeMap<CompactString, u8>,
    /// Each word's sounds, without stress, for each way to say it, and whether the first is a vowel.
    pub pronunciations: BTreeMap<CompactString, Vec<(String, bool)>>,
    pub lemmas: BTreeMap<Form, BTreeSet<CompactString>>,
    /// For each file, its pairs of a wrong spelling and a right one.
    pub misspellings: Vec<Vec<(CompactString, CompactString)>>,
}

impl Lists {
    pub fn read(sources: &Sources) -> Result<Self> {
        let mut lists = Self::default();
        let [common, rare, us, gb] =
            [&sources.words, &sources.rare_words, &sources.us_words, &sources.gb_words].map(|inputs| words(inputs));
        let (common, us, gb) = (common?, us?, gb?);
        for word in common.iter().chain(&us).chain(&gb) {
            let dialect = match (common.contains(word), us.contains(word), gb.contains(word)) {
                (false, true, false) => flag::ONLY_US,
                (false, false, true) => flag::ONLY_GB,
                _ => 0,
            };
            let case = if case_of(word) == Case::Lower { flag::WORD | dialect } else { flag::NAME };
            *lists.flags.entry(key_of(word)).or_default() |= case;
        }
        for word in rare?.iter().filter(|word| case_of(word) == Case::Lower) {
            *lists.flags.entry(key_of(word)).or_default() |= flag::RARE;
        }
        for input in &sources.misspellings {
            lists.misspellings.push(rows(input, "a misspelling, a tab and its fix", misspelling)?);
        }
        if let Some(input) = &sources.pronunciations {
            for (word, sounds) in rows(input, "a word and its sounds", pronunciation)? {
                lists.pronunciations.entry(word).or_default().push(sounds);
            }
        }
        if let Some(folder) = &sources.wordnet {
            lists.lemmas = wordnet_lemmas(folder)?;
        }
        Ok(lists)
    }
}

/// The language file, with messages that suit any language if it has none.
pub fn language(input: Option<&Input>) -> Result<Language> {
    let mut language = input.map(read_language).transpose()?.unwrap_or_default();
    if language.messages.rules.is_empty() {
        language.messages = toml::from_str(include_str!("../../data/messages.toml")).expect("the tests read them");
    }
    Ok(language)
}

fn read_language(input: &Input) -> Result<Language> {
    let text = input.text()?;
    let language: Language = toml::from_str(&text).map_err(|error| {
        let line = error.span().map(|span| text[..span.start].matches('\n').count() as u64 + 1);
        Error::content(input.name(), line, error.message())
    })?;
    if language.morphology.irregular.iter().any(|table| table.forms.is_empty()) {
        return Err(Error::content(input.name(), None, "a table of `morphology.irregular` has no `forms`"));
    }
    match language.messages.undefined_class() {
        Some(class) => {
            Err(Error::content(input.name(), None, format!("a message rule names the undefined class “{class}”")))
        }
        None => Ok(language),
    }
}

/// Parses each line that is not blank or a comment; one that `parse` refuses should have been `expected`.
fn rows<T>(input: &Input, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
    let (mut lines, mut rows) = (input.lines()?, Vec::new());
    while let Some(line) = lines.next_line()? {
        if !line.trim().is_empty() && !line.starts_with(['#', ';']) {
            let row = parse(line);
            rows.push(
                row.ok_or_else(|| Error::content(input.name(), Some(lines.number()), format!("expected {expected}")))?,
            );
        }
    }
    Ok(rows)
}

fn words(inputs: &[Input]) -> Result<BTreeSet<String>> {
    let lists = inputs.iter().map(|input| rows(input, "a word", |line| Some(line.trim().to_owned())));
    Ok(lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// A wrong spelling and a right one, as a spreadsheet or a published list separates them.
fn misspelling(line: &str) -> Option<(CompactString, CompactString)> {
    let (wrong, right) = ["\t", "->", ",", ";"].into_iter().find_map(|separator| line.split_once(separator))?;
    let [wrong, right] = [wrong, right].map(|cell| key_of(cell.trim().trim_matches('"')));
    Some((wrong, right))
}

/// A line in the CMU dictionary's form, `read(2) R EH1 D`, where a vowel is a sound with a stress digit.
fn pronunciation(line: &str) -> Option<(CompactString, (String, bool))> {
    let (word, sounds) = line.split('#').next()?.trim().split_once(char::is_whitespace)?;
    let starts_with_vowel = sounds.split_whitespace().next()?.ends_with(char::is_numeric);
    Some((key_of(word.split('(').next()?), (sounds.trim().replace(char::is_numeric, ""), starts_with_vowel)))
}

fn wordnet_lemmas(folder: &Path) -> Result<BTreeMap<Form, BTreeSet<CompactString>>> {
    let files = [(Form::Noun, "noun"), (Form::Verb, "verb"), (Form::Adjective, "adj"), (Form::Adverb, "adv")];
    let read = |(form, name)| {
        let input = Input::new(folder.join(format!("index.{name}")));
        // The lines of the licence start with a space, and so give an empty lemma.
        let lemmas = rows(&input, "a lemma", |line| line.split(' ').next().map(key_of))?;
        Ok((
            form,
            lemmas.into_iter().filter(|lemma| lemma.len() > 1 && lemma.chars().all(char::is_alphabetic)).collect(),
        ))
    };
    files.into_iter().map(read).collect()
}
