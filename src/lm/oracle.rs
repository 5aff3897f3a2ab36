//! Predicting from a place in a sentence, with categories or without.

use sentval_lm::{Markers, Model, Next, Predictor, Reader, Scored, ScoredWord, State, WordId};

use super::category::Chosen;
use super::text::TextArgument;

/// A place in a sentence.
#[derive(Clone)]
pub enum Cursor<'a> {
    Plain(&'a Model, State),
    Categories(Box<Reader<'a>>),
}

impl Cursor<'_> {
    pub fn advance(&mut self, word: WordId) {
        match self {
            Self::Plain(model, state) => model.advance(state, word),
            Self::Categories(reader) => reader.advance(word),
        };
    }

    pub fn next<'p>(&self, predictor: &'p Predictor) -> Next<'p> {
        match self {
            Self::Plain(_, state) => predictor.after(state),
            Self::Categories(reader) => reader.next(predictor),
        }
    }
}

/// A model with what predicting needs.
pub struct Oracle {
    pub chosen: Chosen,
    pub predictor: Predictor,
    pub markers: Markers,
}

impl Oracle {
    pub fn new(chosen: Chosen, markers: Markers) -> anyhow::Result<Self> {
        Ok(Self { predictor: Predictor::new(&chosen.model)?, chosen, markers })
    }

    pub fn start<'a>(&'a self, reader: Option<&Reader<'a>>) -> Cursor<'a> {
        let model = &self.chosen.model;
        let state = || if self.markers == Markers::Sentence { model.begin() } else { State::default() };
        reader.map_or_else(|| Cursor::Plain(model, state()), |reader| Cursor::Categories(reader.clone().into()))
    }

    /// Gives `visit` each word of a line with the place before it, and returns the place after the last.
    pub fn read<'a, 'w>(
        &'a self,
        sentences: impl Iterator<Item = impl IntoIterator<Item = ScoredWord<'w>>>,
        reader: Option<&Reader<'a>>,
        mut visit: impl FnMut(&Cursor, ScoredWord<'w>),
    ) -> Cursor<'a> {
        let mut cursor = self.start(reader);
        for (number, words) in sentences.enumerate() {
            match &mut cursor {
                _ if number == 0 => {}
                Cursor::Categories(reader) if self.chosen.carry => reader.next_sentence(self.markers),
                _ => cursor = self.start(reader),
            }
            for word in words {
                visit(&cursor, word);
                cursor.advance(word.id);
            }
        }
        cursor
    }

    pub fn ranks<'w>(&self, line: &Scored<'w>, reader: Option<&Reader>) -> Vec<(&'w [u8], Option<usize>)> {
        let mut ranks = Vec::new();
        let rank =
            |cursor: &Cursor, word: ScoredWord<'w>| ranks.push((word.text, cursor.next(&self.predictor).rank(word.id)));
        self.read(line.sentences(), reader, rank);
        ranks
    }

    pub fn score<T: Send>(
        &self,
        text: &TextArgument,
        describe: impl Fn(&Scored, Option<&Reader>, &mut Vec<T>) + Sync,
        sink: impl FnMut(&[T]) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.chosen.score(&self.chosen.labelled(text.source.corpus())?, self.markers, describe, sink)
    }
}
