//! A trained model, and what can be asked of it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;

use sentval_corpus::{Cell, Cut, Problem, Scheme, Sentence, spans};
use sentval_store::{Store, Writer};
use serde::{Deserialize, Serialize};

use crate::crf::Crf;
use crate::decode::{Chain, FORBIDDEN, Lattice, Posterior, Transitions, Viterbi};
use crate::hmm::Hmm;
use crate::states::{Inventory, States};
use crate::{Error, Method, Subkinds, WordClasses};

/// One label for each token.
pub type Labels<'a> = Vec<Cow<'a, str>>;

/// Which labelling counts as the best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Decoding {
    /// The likeliest as a whole.
    #[default]
    Path,
    /// The well-formed one with the most labels expected to be right.
    Marginals,
}

/// One of the [n best](Tagger::n_best).
#[derive(Clone, Debug, PartialEq)]
pub struct Labelling<'a> {
    /// The labels.
    pub labels: Labels<'a>,
    /// The natural log of their probability, given the tokens.
    pub log_probability: f64,
}

/// The best labelling, and how likely every label is at every token.
#[derive(Clone, Debug)]
pub struct Marginals<'a> {
    /// The best labelling.
    pub best: Labels<'a>,
    /// The probability of each of its labels.
    pub confidences: Vec<f32>,
    labels: &'a [String],
    probabilities: Vec<f32>,
}

impl<'a> Marginals<'a> {
    /// Each of [`Tagger::labels`] with its probability at a token.
    pub fn at(&self, position: usize) -> impl Iterator<Item = (&'a str, f32)> {
        let row = &self.probabilities[position * self.labels.len()..];
        self.labels.iter().map(String::as_str).zip(row.iter().copied())
    }
}

/// A column that a tagger reads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InputColumn {
    pub name: String,
    /// How many columns after the words it stood in training, which finds it in a file whose columns have no names.
    pub after_words: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Description {
    pub column: String,
    pub inputs: Vec<InputColumn>,
    pub method: Method,
    pub cut: Cut,
    pub inventory: Inventory,
    pub subkinds: Subkinds,
}

pub(crate) enum Model {
    Crf(Box<Crf>),
    Hmm(Box<Hmm>),
}

/// A model that fills one column from others. It is immutable, so threads share it.
///
/// Its methods take the cells of each of its [`inputs`](Self::inputs), and panic unless there is a slice for each
/// and all are equally long.
pub struct Tagger {
    pub(crate) description: Description,
    pub(crate) states: States,
    pub(crate) model: Model,
}

#[derive(Default)]
struct Decoder {
    viterbi: Viterbi,
    posterior: Posterior,
}

thread_local! {
    static SCRATCH: RefCell<(Decoder, Vec<f32>)> = RefCell::default();
}

impl Tagger {
    /// The name of the column that it fills.
    pub fn column(&self) -> &str {
        &self.description.column
    }

    /// The names of the columns that it reads, the words first.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.description.inputs.iter().map(|input| input.name.as_str())
    }

    /// The labels that it learned, sorted. [`Subkinds`] may add others.
    pub fn labels(&self) -> &[String] {
        &self.states.labels
    }

    /// The kinds of span that it can find, sorted, the finer ones among them.
    pub fn kinds(&self) -> Vec<String> {
        let learned = self.labels().iter().flat_map(|label| spans(std::slice::from_ref(label))).map(|span| span.kind);
        let kinds: BTreeSet<&str> = learned.chain(self.description.subkinds.finer_kinds()).collect();
        kinds.into_iter().map(String::from).collect()
    }

    /// How its labels spell spans, if they do.
    pub fn scheme(&self) -> Option<Scheme> {
        self.states.inventory.scheme
    }

    /// How raw text must be cut to be like what it was trained on.
    pub fn cut(&self) -> Cut {
        self.description.cut
    }

    /// The word classes that it uses.
    pub fn classes(&self) -> Option<&WordClasses> {
        match &self.model {
            Model::Crf(crf) => crf.classes(),
            Model::Hmm(_) => None,
        }
    }

    /// Its input columns in a sentence. Of several columns with one name, it reads the last.
    pub fn inputs_of<'s>(&self, sentence: &'s Sentence) -> Result<Vec<&'s [Cell]>, Problem> {
        let columns = sentence.columns();
        let find = |input: &InputColumn| {
            let by_place = || {
                let column = columns[sentence.position_of(sentval_corpus::column::FORM)?..].get(input.after_words?)?;
                (column.has_no_name() || input.name.parse::<usize>().is_ok() && !sentence.is_conllu()).then_some(column)
            };
            let is_named = input.name.parse::<usize>().is_err();
            let column = columns.iter().rfind(|column| is_named && column.name == input.name).or_else(by_place);
            column.map(|column| &column.values[..]).ok_or_else(|| sentence.unknown_column(&input.name))
        };
        self.description.inputs.iter().map(find).collect()
    }

    /// Sets its column in a sentence.
    pub fn annotate(&self, sentence: &mut Sentence) -> Result<(), Problem> {
        sentence.set(self.column(), self.tag(&self.inputs_of(sentence)?));
        Ok(())
    }

    /// The likeliest labelling.
    pub fn tag<S: AsRef<str>>(&self, columns: &[&[S]]) -> Labels<'_> {
        self.write(columns[0], &self.decode(columns, |lattice, decoder| decoder.viterbi.best(lattice).labels))
    }

    /// The `count` likeliest labellings, best first; fewer if there are no more.
    pub fn n_best<S: AsRef<str>>(&self, columns: &[&[S]], count: usize) -> Vec<Labelling<'_>> {
        self.decode(columns, |lattice, Decoder { viterbi, posterior }| {
            let log_partition = posterior.compute(lattice);
            let labelling = |path: crate::decode::Path| Labelling {
                labels: self.write(columns[0], &path.labels),
                log_probability: (path.score - log_partition).min(0.0),
            };
            viterbi.n_best(lattice, count).into_iter().map(labelling).collect()
        })
    }

    /// The best labelling with the probabilities of all labels. A finer kind counts as the kind that it came from.
    pub fn marginals<S: AsRef<str>>(&self, columns: &[&[S]], decoding: Decoding) -> Marginals<'_> {
        let (labels, states) = (self.labels(), &self.states);
        self.decode(columns, |lattice, Decoder { viterbi, posterior }| {
            posterior.compute(lattice);
            let mut probabilities = vec![0.0; lattice.positions() * labels.len()];
            for (position, row) in probabilities.chunks_exact_mut(labels.len()).enumerate() {
                for (state, &share) in posterior.marginals(position).iter().enumerate().filter(|(_, p)| **p > 0.0) {
                    row[states.written(lattice.label(position, state))] += share;
                }
            }
            let path = match decoding {
                Decoding::Path => viterbi.best(lattice).labels,
                Decoding::Marginals => self.most_right(&probabilities, viterbi),
            };
            let rows = probabilities.chunks_exact(labels.len());
            let confidences = rows.zip(&path).map(|(row, &state)| row[states.written(state)].min(1.0)).collect();
            Marginals { best: self.write(columns[0], &path), confidences, labels, probabilities }
        })
    }

    /// The well-formed path whose labels' probabilities have the greatest sum.
    fn most_right(&self, probabilities: &[f32], viterbi: &mut Viterbi) -> Vec<usize> {
        let states = &self.states;
        let transitions =
            Transitions::new(states.len(), |from, to| if states.allows(from, to) { 0.0 } else { FORBIDDEN });
        let mut scores = Vec::new();
        for row in probabilities.chunks_exact(states.labels.len()) {
            scores.extend((0..states.len()).map(|state| row[states.written(state)]));
            scores.resize(scores.len().next_multiple_of(transitions.stride()), FORBIDDEN);
        }
        viterbi.best(&Chain::new(&transitions, &mut scores)).labels
    }

    fn decode<S: AsRef<str>, R>(&self, columns: &[&[S]], query: impl FnOnce(&dyn Lattice, &mut Decoder) -> R) -> R {
        assert_eq!(columns.len(), self.description.inputs.len(), "a tagger needs each of its input columns");
        assert!(columns.iter().all(|column| column.len() == columns[0].len()), "the columns must be equally long");
        SCRATCH.with_borrow_mut(|(decoder, scores)| match &self.model {
            Model::Crf(crf) => query(&crf.lattice(columns, scores), decoder),
            Model::Hmm(hmm) => query(&hmm.lattice(columns[0], &self.states), decoder),
        })
    }

    fn write<S: AsRef<str>>(&self, words: &[S], path: &[usize]) -> Labels<'_> {
        let labels = path.iter().map(|&state| self.states.labels[self.states.written(state)].as_str().into()).collect();
        match self.scheme() {
            Some(scheme) => self.description.subkinds.apply(words, labels, scheme),
            None => labels,
        }
    }

    /// Writes sections whose names start with `name`, without the word classes.
    pub fn save(&self, writer: &mut Writer, name: &str) -> Result<(), Error> {
        writer.add_json(name, &self.description)?;
        match &self.model {
            Model::Crf(crf) => crf.save(writer, name),
            Model::Hmm(hmm) => hmm.save(writer, name),
        }
    }

    /// Reads in place what [`save`](Self::save) wrote. It needs the word classes that it was trained with.
    pub fn load(store: &Store, name: &str, classes: Option<&WordClasses>) -> Result<Self, Error> {
        let description: Description = store.json(name)?;
        let states = States::new(description.inventory.clone())?;
        let inputs: Vec<&str> = description.inputs.iter().map(|input| input.name.as_str()).collect();
        let model = match description.method {
            _ if inputs.is_empty() => return Err(store.corrupt(name, "names no input").into()),
            Method::Crf => Model::Crf(Crf::load(store, name, &states, &inputs, classes)?.into()),
            Method::Hmm => Model::Hmm(Hmm::load(store, name, &states)?.into()),
        };
        Ok(Self { description, states, model })
    }
}
