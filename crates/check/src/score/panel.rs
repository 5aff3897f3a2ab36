//! The models beside the checker's own, of which only those that are asked for are opened and run.

use sentval_lm::{CATEGORIES_PREFIX, Categories};
use sentval_store::Store;

use super::Signal;
use super::analysis::{Analysis, Taggers};
use super::chunked::Chunked;
use super::expectation::Expectation;
use super::relation::Relations;
use crate::Result;
use crate::reading::Reading;

#[derive(Default)]
pub struct Panel {
    pub taggers: Taggers,
    pub chunked: Option<Chunked>,
    pub categories: Option<Categories>,
    pub relations: Option<Relations>,
    pub expectation: Option<Expectation>,
}

impl Panel {
    /// The store must have each of `signals`.
    pub fn read(store: &Store, signals: &[Signal]) -> Result<Self> {
        let wants = |signal| signals.contains(&signal);
        let needs_taggers = wants(Signal::Chunked) || wants(Signal::Relation);
        Ok(Self {
            taggers: if needs_taggers { Taggers::read(store)? } else { Taggers::default() },
            chunked: wants(Signal::Chunked).then(|| Chunked::read(store)).transpose()?,
            categories: wants(Signal::Category)
                .then(|| Categories::from_store(store, CATEGORIES_PREFIX))
                .transpose()?,
            relations: wants(Signal::Relation).then(|| Relations::read(store)).transpose()?,
            expectation: wants(Signal::Parse).then(|| Expectation::read(store)).transpose()?,
        })
    }

    /// The sentence's log10 probability under the category models, and then each category's probability.
    pub fn category(&self, reading: &Reading<'_>) -> Option<(f32, Vec<(&str, f32)>)> {
        let model = self.categories.as_ref()?;
        let scored = model.score_sentence(&reading.sentence.text).ok()?;
        let names = model.categories().iter().map(|category| category.name.as_str());
        Some((scored.totals.log10 as f32, names.zip(scored.posterior).collect()))
    }

    /// The sentence with the tags and names that these models need.
    pub fn analyse<'a>(&'a self, reading: &'a Reading<'a>) -> Analysis<'a> {
        let mut analysis = Analysis::new(reading);
        if self.chunked.is_some() || self.relations.is_some() {
            analysis = analysis.with_names(&self.taggers);
        }
        let needs_tags = self.relations.is_some() || self.chunked.as_ref().is_some_and(|own| !own.noun_tags.is_empty());
        if needs_tags { analysis.with_tags(&self.taggers) } else { analysis }
    }
}
