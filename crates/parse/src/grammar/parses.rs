//! All the parses of a sentence.

use std::f64::consts::LN_10;

use super::forest::{Forest, Ranking};
use super::tabled::{Settings, Tabled, Text};
use super::{Count, Error, Grammar, Notation, Parse, Sentence, chart, limits};

/// The parses of a sentence, packed so that they can be counted and weighed without being listed.
pub struct Parses<'a> {
    grammar: &'a Grammar,
    sentence: &'a Sentence,
    derivations: Forest,
    /// Where derivations that give the same tree count once, the forest with one for each tree.
    trees: Option<Forest>,
}

impl Grammar {
    /// Parses a sentence, in cubic time at worst if the grammar is context-free.
    pub fn parse<'a>(&'a self, sentence: &'a Sentence) -> Result<Parses<'a>, Error> {
        let derivations = self.forest(sentence)?;
        let merges_trees = self.rules.notation == Notation::Features && !self.rules.has_probabilities;
        let trees = (merges_trees && self.unifies).then(|| derivations.with_distinct_trees(&self.rules)).transpose()?;
        Ok(Parses { grammar: self, sentence, derivations, trees })
    }

    /// Whether a sentence has a parse. A regular grammar runs its automaton, in linear time.
    pub fn accepts(&self, sentence: &Sentence) -> Result<bool, Error> {
        if self.unifies {
            return Ok(self.tabled(sentence, true)?.accepts());
        }
        match self.compiled() {
            Ok(automaton) => Ok(automaton.accepts(sentence)),
            Err(_) => Ok(self.forest(sentence)?.root().is_some()),
        }
    }

    fn tabled<'a>(&'a self, sentence: &'a Sentence, stops_at_first: bool) -> Result<Tabled<'a>, Error> {
        check_length(sentence)?;
        Tabled::run(self, Text::Words(&sentence.words), Settings { stops_at_first, ..self.settings(self.rules.steps) })
    }

    pub(super) fn forest(&self, sentence: &Sentence) -> Result<Forest, Error> {
        if self.unifies {
            return Ok(self.tabled(sentence, false)?.into_forest());
        }
        check_length(sentence)?;
        let tables = self.tables.get_or_init(|| chart::Tables::new(&self.rules, &self.backbone));
        chart::parse(tables, &self.backbone, self.rules.start.symbol, &sentence.words)
    }
}

pub(super) fn check_length(sentence: &Sentence) -> Result<(), Error> {
    if sentence.len() > limits::WORDS {
        Err(Error::Limit { limit: limits::WORDS, what: "words in a sentence" })
    } else {
        Ok(())
    }
}

impl<'a> Parses<'a> {
    /// Whether the sentence was rejected.
    pub fn is_empty(&self) -> bool {
        self.derivations.root().is_none()
    }

    /// How many there are.
    pub fn count(&self) -> Result<Count, Error> {
        self.trees.as_ref().unwrap_or(&self.derivations).count()
    }

    /// The logarithm of the sentence's probability: the sum over its derivations, divided by [`Grammar::success`].
    pub fn log10_probability(&self) -> Result<f64, Error> {
        let total = self.derivations.total(self.grammar.weights())?;
        Ok(if self.is_empty() { total } else { total / LN_10 - self.grammar.success()?.probability.log10() })
    }

    /// Each parse, found when it is asked for: the most probable first, or without probabilities the smallest.
    pub fn iter(&self) -> impl Iterator<Item = Result<Parse<'a>, Error>> {
        let ranking = Ranking::new(self.trees.as_ref().unwrap_or(&self.derivations), self.grammar.costs());
        ranking.map(|rules| Ok(Parse { grammar: self.grammar, sentence: self.sentence, rules: rules? }))
    }
}
