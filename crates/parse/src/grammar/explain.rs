//! Why a sentence was rejected.

use std::collections::BTreeSet;

use super::parses::check_length;
use super::tabled::{Settings, Tabled, Text};
use super::term::Name;
use super::write::Writer;
use super::{Error, Grammar, Place, Sentence};

/// Where every analysis of a sentence failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// The word that no analysis got past, from 0. It is the number of words if the sentence stops too soon.
    pub position: usize,
    /// Whether the grammar lacks that word altogether.
    pub is_unknown_word: bool,
    /// The words that could have stood there, sorted.
    pub expected_words: Vec<String>,
    /// The categories that the lexicon gives those words, sorted.
    pub expected_categories: Vec<String>,
    /// Whether a variable stands there that could have been other words too.
    pub expects_any_word: bool,
    /// Whether the sentence could have ended there.
    pub could_end: bool,
    /// The arguments that kept the word from fitting.
    pub clashes: Vec<Clash>,
}

/// Two uses of a category that do not unify.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clash {
    /// What the sentence so far called for, and what was there: `verb(singular)` and `verb(plural)`.
    pub categories: [String; 2],
    /// The parts of these that differ: `singular` and `plural`.
    pub values: [String; 2],
    /// The rule that they met in.
    pub place: Place,
}

impl Grammar {
    /// Why a sentence has no parse; `None` if it has one.
    pub fn explain(&self, sentence: &Sentence) -> Result<Option<Rejection>, Error> {
        check_length(sentence)?;
        let usual = self.settings(self.rules.steps);
        if usual.passes_arguments {
            return self.explain_with(sentence, usual);
        }
        // Arguments that are passed down find the fault at an earlier word, if the grammar is small enough for that.
        let passing = Settings { passes_arguments: true, steps: self.trial_steps(), ..usual };
        self.explain_with(sentence, passing).or_else(|_| self.explain_with(sentence, usual))
    }

    fn explain_with(&self, sentence: &Sentence, settings: Settings) -> Result<Option<Rejection>, Error> {
        let words = &sentence.words[..];
        let whole = Tabled::run(self, Text::Words(words), Settings { records_clashes: self.unifies, ..settings })?;
        if whole.accepts() {
            return Ok(None);
        }
        let furthest = whole.furthest as usize;
        let mut prefix = Tabled::run(self, Text::Prefix(&words[..furthest]), settings)?;
        // A word may be read and only then be found not to fit.
        let position = if furthest > 0 && !leads_on(&prefix) { furthest - 1 } else { furthest };
        if position < furthest {
            prefix = Tabled::run(self, Text::Prefix(&words[..position]), settings)?;
        }
        let found = words.get(position).copied();
        let mut expects_any_word = prefix.expected.iter().any(|(_, word)| word.is_none());
        let mut expected: BTreeSet<Name> = prefix.expected.iter().filter_map(|(_, word)| *word).collect();
        if expects_any_word || position < furthest {
            let candidates: Vec<Name> =
                if expects_any_word { self.vocabulary.iter().collect() } else { Vec::from_iter(expected.clone()) };
            if let Some(fitting) = self.fitting_words(&words[..position], &candidates, settings) {
                // A word that the grammar has no name for tells whether any word at all would do.
                let stranger = [self.rules.names.len() as Name];
                expects_any_word &=
                    self.fitting_words(&words[..position], &stranger, settings).is_some_and(|fit| !fit.is_empty());
                expected = if expects_any_word { expected } else { fitting };
            }
        }
        found.inspect(|word| _ = expected.remove(word));
        let is_entry = |rule| self.rules.rule(rule).only_word().is_some_and(|word| expected.contains(&word));
        let categories = prefix.expected.iter().filter(|(rule, _)| is_entry(*rule));
        let sorted = |texts: BTreeSet<&str>| texts.into_iter().map(String::from).collect();
        Ok(Some(Rejection {
            position,
            is_unknown_word: found.is_some_and(|word| !self.vocabulary.words.contains(word as usize)),
            expected_categories: sorted(
                categories.map(|(rule, _)| self.rules.symbol_name(self.rules.rule(*rule).symbol)).collect(),
            ),
            expected_words: sorted(expected.iter().map(|&word| self.rules.names.text(word)).collect()),
            expects_any_word,
            could_end: prefix.accepts(),
            clashes: found.map(|_| self.describe_clashes(&whole, sentence)).unwrap_or_default(),
        }))
    }

    /// The candidates after which some analysis lives on; `None` if trying them all is too much work.
    fn fitting_words(&self, prefix: &[Name], candidates: &[Name], settings: Settings) -> Option<BTreeSet<Name>> {
        let (mut fitting, mut steps) = (BTreeSet::new(), self.trial_steps());
        for &word in candidates {
            let longer = [prefix, &[word]].concat();
            let parser = Tabled::run(self, Text::Prefix(&longer), Settings { steps, ..settings }).ok()?;
            fitting.extend(leads_on(&parser).then_some(word));
            steps = parser.unifier.steps_left;
        }
        Some(fitting)
    }

    fn describe_clashes(&self, parser: &Tabled, sentence: &Sentence) -> Vec<Clash> {
        let mut clashes: Vec<Clash> = Vec::new();
        for clash in parser.last_clashes() {
            let &[wanted, found, left, right] = parser.unifier.terms.arguments(clash.terms) else { continue };
            let writer = Writer::new(&self.rules, &parser.unifier.terms, &sentence.new_words);
            let values = [left, right].map(|value| writer.value(value));
            if !clashes.iter().any(|earlier| earlier.values == values) {
                let categories = [wanted, found].map(|category| writer.category(category));
                clashes.push(Clash { categories, values, place: self.rules.place(clash.rule) });
            }
        }
        clashes
    }
}

fn leads_on(prefix: &Tabled) -> bool {
    prefix.accepts() || !prefix.expected.is_empty()
}
