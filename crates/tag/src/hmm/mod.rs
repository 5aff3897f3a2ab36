//! The trigram hidden Markov model.
//!
//! A state depends on the two before it, and a word on its own state and the one before. Both distributions are
//! interpolated with their shorter contexts, as Witten and Bell did: a context trusts its own counts less the more
//! distinct outcomes it has had.

mod lattice;
mod lexicon;
mod trigrams;

pub(crate) use lattice::PairLattice;
use sentval_corpus::Cell;
use sentval_store::{Store, Writer};

use self::lexicon::Lexicon;
use self::trigrams::Trigrams;
use crate::Error;
use crate::states::States;

pub(crate) struct Hmm {
    trigrams: Trigrams,
    lexicon: Lexicon,
}

impl Hmm {
    /// Each sequence is its input columns, of which the first has the words, and its states.
    pub fn train(sequences: &[(Vec<&[Cell]>, Vec<u16>)], states: &States) -> Self {
        let (trigrams, lexicon) = rayon::join(
            || Trigrams::count(sequences.iter().map(|(_, own)| &own[..]), states),
            || Lexicon::count(sequences.iter().map(|(columns, own)| (columns[0], &own[..])), states.len()),
        );
        Self { trigrams, lexicon }
    }

    pub fn lattice<S: AsRef<str>>(&self, words: &[S], states: &States) -> PairLattice<'_> {
        let mut lattice = PairLattice::new(&self.trigrams);
        for word in words {
            let emissions = self.lexicon.emissions(word.as_ref(), states);
            lattice.push(&emissions.candidates, |before, state| emissions.score(before, state));
        }
        lattice.finish()
    }

    pub fn save(&self, writer: &mut Writer, name: &str) -> Result<(), Error> {
        self.trigrams.save(writer, name)?;
        Ok(self.lexicon.save(writer, name)?)
    }

    pub fn load(store: &Store, name: &str, states: &States) -> Result<Self, Error> {
        Ok(Self {
            trigrams: Trigrams::load(store, name, states.len())?,
            lexicon: Lexicon::load(store, name, states.len())?,
        })
    }
}
