//! The taggers of one model file, run in turn so that each may read what those before it wrote.

use sentval_corpus::{Cut, Problem, Sentence};
use sentval_store::{Store, Writer};

use crate::{Error, Tagger, WordClasses};

/// The section that lists the taggers' columns.
const COLUMNS: &str = "tag.columns";

/// Taggers in the order in which they run; there is at least one.
pub struct Pipeline {
    taggers: Vec<Tagger>,
}

fn section_of(column: &str) -> String {
    format!("tag.tagger.{column}")
}

impl From<Tagger> for Pipeline {
    fn from(tagger: Tagger) -> Self {
        Self { taggers: vec![tagger] }
    }
}

impl Pipeline {
    /// Reads a model's taggers in place.
    pub fn load(store: &Store) -> Result<Self, Error> {
        let columns: Vec<String> = if store.contains(COLUMNS) { store.json(COLUMNS)? } else { Vec::new() };
        if columns.is_empty() {
            return Err(Error::NoTagger(store.name().into()));
        }
        let classes = WordClasses::is_in(store).then(|| WordClasses::load(store)).transpose()?;
        let taggers = columns.iter().map(|column| Tagger::load(store, &section_of(column), classes.as_ref()));
        Ok(Self { taggers: taggers.collect::<Result<_, _>>()? })
    }

    /// Writes the taggers and their word classes, in sections whose names start with `tag.`.
    pub fn save(&self, writer: &mut Writer) -> Result<(), Error> {
        writer.add_json(COLUMNS, &self.taggers.iter().map(Tagger::column).collect::<Vec<_>>())?;
        self.classes().map(|classes| classes.save(writer)).transpose()?;
        self.taggers.iter().try_for_each(|tagger| tagger.save(writer, &section_of(tagger.column())))
    }

    /// Adds a tagger at the end, or in place of the one that fills the same column.
    pub fn push(&mut self, tagger: Tagger) -> Result<(), Error> {
        let mut others = self.taggers.iter().filter(|other| other.column() != tagger.column());
        if others.find_map(Tagger::classes).zip(tagger.classes()).is_some_and(|(ours, theirs)| ours != theirs) {
            return Err(Error::MixedClasses);
        }
        match self.taggers.iter_mut().find(|other| other.column() == tagger.column()) {
            Some(replaced) => *replaced = tagger,
            None => self.taggers.push(tagger),
        }
        Ok(())
    }

    /// The taggers, in order.
    pub fn taggers(&self) -> &[Tagger] {
        &self.taggers
    }

    /// The word classes that its taggers use.
    pub fn classes(&self) -> Option<&WordClasses> {
        self.taggers.iter().find_map(Tagger::classes)
    }

    /// How raw text must be cut for it.
    pub fn cut(&self) -> Cut {
        self.taggers[0].cut()
    }

    /// Keeps only the taggers for these columns, and those that fill the columns that they read.
    pub fn narrow(&mut self, columns: &[impl AsRef<str>]) -> Result<(), Error> {
        let mut needed: Vec<String> = columns.iter().map(|column| column.as_ref().to_lowercase()).collect();
        let known: Vec<&str> = self.taggers.iter().map(Tagger::column).collect();
        if let Some(name) = needed.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Error::UnknownTagger { name: name.clone(), known: known.join(", ") });
        }
        for tagger in self.taggers.iter().rev() {
            if needed.iter().any(|column| column == tagger.column()) {
                needed.extend(tagger.inputs().map(String::from));
            }
        }
        self.taggers.retain(|tagger| needed.is_empty() || needed.iter().any(|column| column == tagger.column()));
        Ok(())
    }

    /// Sets each tagger's column in a sentence.
    pub fn annotate(&self, sentence: &mut Sentence) -> Result<(), Problem> {
        self.taggers.iter().try_for_each(|tagger| tagger.annotate(sentence))
    }
}
