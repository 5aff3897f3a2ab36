//! The linear-chain conditional random field.

mod examples;
mod objective;
mod scorer;
mod train;
mod weights;

use std::cell::RefCell;

use sentval_store::{Store, Writer};
use thread_local::ThreadLocal;
pub use train::{CrfOptions, Epoch};

use self::scorer::{Memo, Scorer};
use self::weights::Entry;
use crate::decode::{Chain, FORBIDDEN, Transitions};
use crate::features::Features;
use crate::states::States;
use crate::table::Rows;
use crate::{Error, WordClasses};

pub(crate) struct Crf {
    scorer: Scorer,
    transitions: Transitions,
    memos: ThreadLocal<RefCell<Memo>>,
}

/// The arcs with these scores, given in rows of [`Transitions::stride`], that the states allow.
fn allowed_transitions(states: &States, scores: &[f32]) -> Transitions {
    let stride = Transitions::stride_for(states.len());
    Transitions::new(
        states.len(),
        |from, to| if states.allows(from, to) { scores[from * stride + to] } else { FORBIDDEN },
    )
}

impl Crf {
    fn new(features: Features, weights: Rows<Entry>, transitions: Transitions) -> Self {
        let scorer = Scorer::new(features, weights, transitions.stride());
        Self { scorer, transitions: transitions.with_handicaps(), memos: ThreadLocal::new() }
    }

    pub fn classes(&self) -> Option<&WordClasses> {
        self.scorer.features.classes.as_ref()
    }

    /// The lattice of a sequence, whose scores go into `scores`.
    pub fn lattice<'a, S: AsRef<str>>(&'a self, columns: &[&[S]], scores: &'a mut Vec<f32>) -> Chain<'a> {
        let memo = self.memos.get_or(|| RefCell::new(self.scorer.memo()));
        self.scorer.score(columns, &mut memo.borrow_mut(), scores);
        Chain::new(&self.transitions, scores)
    }

    pub fn save(&self, writer: &mut Writer, name: &str) -> Result<(), Error> {
        let arcs: Vec<f32> =
            (0..=self.transitions.edge()).flat_map(|from| self.transitions.row(from)).copied().collect();
        writer.add_json(&format!("{name}.templates"), &self.scorer.features.templates)?;
        writer.add(&format!("{name}.transitions"), &arcs)?;
        Ok(self.scorer.weights.save(writer, &format!("{name}.weights"))?)
    }

    pub fn load(
        store: &Store,
        name: &str,
        states: &States,
        inputs: &[&str],
        classes: Option<&WordClasses>,
    ) -> Result<Self, Error> {
        let features = Features::new(store.json(&format!("{name}.templates"))?, inputs, classes);
        let features = features.ok_or_else(|| store.corrupt(name, "has templates that do not fit its inputs"))?;
        let arcs = store.array::<f32>(&format!("{name}.transitions"))?;
        let stride = Transitions::stride_for(states.len());
        // The decoder needs a way on from every state.
        let is_sound = |(at, arc): (usize, &f32)| {
            arc.is_finite() || at % stride > states.len() || !states.allows(at / stride, at % stride)
        };
        if arcs.len() != (states.len() + 1) * stride || !arcs.iter().enumerate().all(is_sound) {
            return Err(store.corrupt(name, "has transitions that do not fit its labels").into());
        }
        let weights = Rows::load(store, &format!("{name}.weights"))?;
        Ok(Self::new(features, weights, allowed_transitions(states, &arcs)))
    }
}
