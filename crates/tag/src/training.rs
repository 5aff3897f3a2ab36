//! From labelled sentences to a tagger: which columns are read, and by which model.

use sentval_corpus::{BLANK, Cell, Cut, Problem, Sentence, column};
use serde::{Deserialize, Serialize};

use crate::crf::Crf;
use crate::features::{Features, Sort};
use crate::hmm::Hmm;
use crate::states::{Inventory, States};
use crate::tagger::{Description, InputColumn, Model};
use crate::{CrfOptions, Epoch, Error, Subkinds, Tagger, Templates, WordClasses};

const LARGEST_ALPHABET: usize = 32;

/// A sort of model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// A trigram hidden Markov model, which reads only the words.
    Hmm,
    /// A linear-chain conditional random field.
    #[default]
    Crf,
}

/// What to train.
#[derive(Clone, Debug, Default)]
pub struct Training {
    /// The sort of model.
    pub method: Method,
    /// The name or number of the column to learn; by default [`Sentence::label_column`].
    pub column: Option<String>,
    /// A CRF's templates, if not the default ones.
    pub templates: Option<Templates>,
    /// Word classes for a CRF's features.
    pub classes: Option<WordClasses>,
    /// The settings of a CRF.
    pub crf: CrfOptions,
    /// Finer kinds of span, told by their head words.
    pub subkinds: Subkinds,
}

impl Training {
    /// The name of the column to learn. By default that is the last, or in CoNLL-U `xpos` if any sentence has it.
    fn label_column<'a>(&self, sentences: &'a [Sentence]) -> Result<&'a str, Error> {
        let name_in = |sentence: &'a Sentence| sentence.labels(self.column.as_deref()).map(|column| &column.name[..]);
        let first = sentences.first().ok_or(Error::NoSentences)?;
        let has_xpos = first.is_conllu() && sentences.iter().any(|sentence| name_in(sentence) == Ok(column::XPOS));
        let name = if has_xpos { column::XPOS } else { name_in(first)? };
        if name == column::FORM { Err(Error::WordsAsLabels) } else { Ok(name) }
    }
}

/// How the tokens of some sentences were cut.
fn cut_of(sentences: &[Sentence]) -> Cut {
    let is_letter = |word: &Cell| word.chars().count() == 1;
    if [column::GAP, column::LINE].iter().all(|name| sentences[0].column(name).is_some()) {
        Cut::Document
    } else if sentences.iter().flat_map(Sentence::words).all(is_letter) {
        Cut::Letters
    } else {
        Cut::Sentences
    }
}

/// Which default templates suit some sentences. The characters of Chinese are more like words than like letters.
fn sort_of(sentences: &[Sentence], cut: Cut, training: &Training) -> Sort {
    let alphabet = || sentences.iter().flat_map(Sentence::words).collect::<foldhash::HashSet<_>>().len();
    let cut = if cut == Cut::Letters && alphabet() > LARGEST_ALPHABET { Cut::Words } else { cut };
    Sort { cut, has_classes: training.classes.is_some(), has_groups: crate::grouper::has_groups(sentences) }
}

/// The features of a CRF and the columns that they read. The default ones are those between the words and the
/// labels; in a dependency treebank, whose other columns give the answer away, none.
fn features_of(
    first: &Sentence,
    label: &str,
    sort: Sort,
    training: &Training,
) -> Result<(Features, Vec<String>), Error> {
    let (words, labels) = (first.require(column::FORM)?, first.require(label)?);
    let between =
        first.columns().get(words + 1..labels).filter(|_| first.column(column::DEPREL).is_none()).unwrap_or_default();
    let others: Vec<String> = between.iter().map(|column| column.name.clone()).collect();
    let name_of = |name: &str| match first.require(name).map_err(|problem| problem.to_string())? {
        position if position == labels => Err(format!("`{name}` is the column to learn, so it cannot be a feature")),
        position => Ok(first.columns()[position].name.clone()),
    };
    let templates = training.templates.clone().unwrap_or_else(Templates::only_defaults);
    let templates = templates.expand(sort, &others, &name_of)?;
    let mut inputs = vec![column::FORM];
    for atom in templates.iter().flat_map(|template| &template.atoms) {
        inputs.extend((!inputs.contains(&atom.column.as_str())).then_some(atom.column.as_str()));
    }
    let features =
        Features::new(templates.clone(), &inputs, training.classes.as_ref()).expect("templates were checked");
    Ok((features, inputs.into_iter().map(String::from).collect()))
}

impl Tagger {
    /// Trains on sentences that all have the same columns. A CRF calls `report` after each epoch.
    pub fn train(sentences: &[Sentence], training: &Training, report: impl FnMut(Epoch)) -> Result<Self, Error> {
        let label = training.label_column(sentences)?;
        let (first, cut) = (&sentences[0], cut_of(sentences));
        let (features, inputs) = match training.method {
            Method::Crf => features_of(first, label, sort_of(sentences, cut, training), training)
                .map(|(features, inputs)| (Some(features), inputs))?,
            Method::Hmm => (None, vec![column::FORM.into()]),
        };
        let (mut all_labels, mut all_inputs) = (Vec::new(), Vec::new());
        for sentence in sentences {
            let cells = |name: &str| Ok(&sentence.labels(Some(name))?.values[..]);
            // In CoNLL-U a sentence may be left unannotated; elsewhere `_` can be a label.
            let is_unlabelled = sentence.is_conllu() && cells(label)?.iter().all(|label| label == BLANK);
            if !sentence.is_empty() && !is_unlabelled {
                all_labels.push(cells(label)?);
                all_inputs.push(inputs.iter().map(|name| cells(name)).collect::<Result<Vec<_>, Problem>>()?);
            }
        }
        if all_labels.is_empty() {
            return Err(Error::BlankLabels(label.into()));
        }
        let states = States::new(Inventory::of(&all_labels))?;
        let inventory = states.inventory.clone();
        let is_unknown = |kind: &&String| inventory.scheme.is_none() || !inventory.names.contains(kind);
        if let Some(kind) = training.subkinds.kinds().find(is_unknown) {
            return Err(Error::UnknownKind(kind.clone()));
        }
        let sequences: Vec<_> =
            all_inputs.into_iter().zip(all_labels.iter().map(|labels| states.encode(labels))).collect();
        let model = match features {
            Some(features) => Model::Crf(Crf::train(&sequences, &states, features, &training.crf, report)?.into()),
            None => Model::Hmm(Hmm::train(&sequences, &states).into()),
        };
        let place = |name: &str| first.position_of(name)?.checked_sub(first.position_of(column::FORM)?);
        let input = |name: String| InputColumn { after_words: place(&name).filter(|_| !first.is_conllu()), name };
        let description = Description {
            column: if label.parse::<usize>().is_ok() { column::LABEL } else { label }.into(),
            inputs: inputs.into_iter().map(input).collect(),
            method: training.method,
            cut,
            inventory,
            subkinds: training.subkinds.clone(),
        };
        Ok(Self { description, states, model })
    }
}
