//! The local word grouper, which joins a noun to its postpositions and a verb to its auxiliaries.

use std::borrow::Cow;

use sentval_corpus::{Cell, GROUP_JOINER, Script, Sentence, Source, Tree, group_members};
use sentval_store::{Store, Writer};

use crate::{Error, Tagger, Templates, Training};

const SECTION: &str = "grouper";
const TAGGER_SECTION: &str = "grouper.tagger";
const STARTS: &str = "starts";
const JOINS: &str = "joins";

/// Makes raw text like the AnnCorra corpus that it learned from: in word groups, and in that corpus's script.
/// It is a CRF that says of each word whether it joins the one before.
pub struct Grouper {
    tagger: Tagger,
    script: Option<Script>,
}

/// Whether the words of a corpus are groups: it has some, and it was AnnCorra or is made of that notation's trees.
pub(crate) fn has_groups(sentences: &[Sentence]) -> bool {
    let is_anncorra =
        |sentence: &Sentence| sentence.is_grouped() || sentence.tree.as_ref().is_some_and(Tree::marks_heads);
    // An odd `_` in a name makes no corpus of groups.
    10 * sentences.iter().filter(|sentence| sentence.has_groups() && is_anncorra(sentence)).count() > sentences.len()
}

impl Grouper {
    /// Learns from the `_` in some sentences; `None` unless their words are groups.
    pub fn train(sentences: &[Sentence]) -> Result<Option<Self>, Error> {
        if !has_groups(sentences) {
            return Ok(None);
        }
        let in_words = |sentence: &Sentence| {
            let members = sentence.words().iter().flat_map(|group| group_members(group).enumerate());
            let (labels, words): (Vec<_>, Vec<_>) =
                members.map(|(rank, word)| (if rank == 0 { STARTS } else { JOINS }, word)).unzip();
            Sentence::new(words).with("group", labels)
        };
        let training = Training {
            templates: Some(Templates::parse("the grouper's templates", include_str!("../templates/grouper.txt"))?),
            ..Training::default()
        };
        let tagger = Tagger::train(&sentences.iter().map(in_words).collect::<Vec<_>>(), &training, |_| {})?;
        let script = Script::detect(sentences.iter().flat_map(Sentence::words).map(Cell::as_str));
        Ok(Some(Self { tagger, script }))
    }

    /// Reads a model's grouper in place, if it has one.
    pub fn load(store: &Store) -> Result<Option<Self>, Error> {
        if !store.contains(SECTION) {
            return Ok(None);
        }
        let tagger = Tagger::load(store, TAGGER_SECTION, None)?;
        if tagger.inputs().count() != 1 {
            return Err(store.corrupt(TAGGER_SECTION, "reads more than the words").into());
        }
        Ok(Some(Self { tagger, script: store.json(SECTION)? }))
    }

    /// Writes sections whose names start with `grouper`.
    pub fn save(&self, writer: &mut Writer) -> Result<(), Error> {
        writer.add_json(SECTION, &self.script)?;
        self.tagger.save(writer, TAGGER_SECTION)
    }

    /// Some words in the script of the training corpus, if they are in another. Devanagari is always recognised;
    /// the words of one sentence are too few to tell WX from ITRANS, so neither is turned into the other.
    pub fn transliterated(&self, words: &[impl AsRef<str>]) -> Option<Vec<Cell>> {
        let (from, into) = Script::detect(words.iter().map(AsRef::as_ref)).zip(self.script)?;
        let crosses = (from == Script::Devanagari) != (into == Script::Devanagari);
        crosses.then(|| words.iter().map(|word| from.transliterate(word.as_ref(), into).into()).collect())
    }

    /// The words of a sentence joined into groups, without its other columns. One that has a group is left as it is.
    pub fn group(&self, sentence: Sentence) -> Sentence {
        if sentence.has_groups() {
            return sentence;
        }
        let known = self.transliterated(sentence.words()).map_or(Cow::Borrowed(sentence.words()), Cow::Owned);
        let labels = self.tagger.tag(&[&known]);
        let places: Vec<usize> = (0..sentence.len()).collect();
        let is_word = |place: usize| sentence.words()[place].contains(char::is_alphanumeric);
        let groups = places.chunk_by(|&before, &place| labels[place] == JOINS && is_word(before) && is_word(place));
        let groups = groups.map(|members| members[0]..members[0] + members.len());
        let mut grouped =
            Sentence::new(groups.clone().map(|words| sentence.words()[words].join(&GROUP_JOINER.to_string())));
        grouped.source = sentence.source.as_ref().map(|source| Source {
            tokens: groups.map(|words| source.tokens[words.start].start..source.tokens[words.end - 1].end).collect(),
            ..source.clone()
        });
        (grouped.comments, grouped.line) = (sentence.comments.clone(), sentence.line);
        grouped
    }
}
