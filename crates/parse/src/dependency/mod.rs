//! A discriminative dependency parser that tags as it goes; `docs/dependency.md` describes it.
//!
//! A tagger offers each word a few tags ([`tokens`]). A beam search over [`transitions`] picks tags, heads and groups
//! of relations, and leaves a [`lattice`] of trees. On the best of them, two passes name the relations ([`labels`])
//! and restore [`crossing`] arcs.

mod crossing;
mod features;
mod inventory;
mod labels;
mod lattice;
mod parse;
mod shape;
mod teacher;
mod tokens;
mod train;
mod transitions;
mod treebank;
mod votes;
mod weights;

use inventory::{Relations, Tags};
use sentval_store::{Store, Writer};
use sentval_tag::{Tagger, WordClasses};
use serde::{Deserialize, Serialize};
pub(crate) use treebank::MAX_WORDS as MAX_TRAINING_WORDS;
use weights::Table;

use crate::treebank::Error;

const SECTION: &str = "parse.dependency";
const TAGGER: &str = "parse.dependency.tagger";
const SEARCH: &str = "parse.dependency.search";
const FINISHER: &str = "parse.dependency.finisher";

#[derive(Serialize, Deserialize)]
struct Description {
    tags: Tags,
    relations: Relations,
}

impl Description {
    /// Whether every number in it and in the tagger stands for something.
    fn fits(&self, tagger: &Tagger) -> bool {
        let is_tag = |label: &String| label.parse::<u8>().is_ok_and(|number| usize::from(number) < self.tags.all.len());
        let mut slots = self.relations.all.iter().flat_map(|relation| relation.slots);
        !self.relations.all.is_empty()
            && slots.all(|slot| usize::from(slot) < transitions::SLOTS)
            && tagger.labels().iter().all(is_tag)
            && tagger.inputs().count() == 1
    }
}

pub(crate) struct DependencyParser {
    description: Description,
    tagger: Tagger,
    search: Table,
    /// The weights that name relations and lower arcs.
    finisher: Table,
}

impl DependencyParser {
    pub fn save(&self, writer: &mut Writer) -> Result<(), Error> {
        writer.add_json(SECTION, &self.description)?;
        self.tagger.save(writer, TAGGER)?;
        self.search.save(writer, SEARCH)?;
        Ok(self.finisher.save(writer, FINISHER)?)
    }

    pub fn load(store: &Store, classes: Option<&WordClasses>) -> Result<Self, Error> {
        let (description, tagger): (Description, _) = (store.json(SECTION)?, Tagger::load(store, TAGGER, classes)?);
        if !description.fits(&tagger) {
            return Err(store.corrupt(SECTION, "does not fit its tagger or its weights").into());
        }
        Ok(Self { description, tagger, search: Table::load(store, SEARCH)?, finisher: Table::load(store, FINISHER)? })
    }
}
