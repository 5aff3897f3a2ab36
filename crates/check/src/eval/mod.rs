//! Measures a checker on labelled sentences. `docs/evaluation.md` defines the figures.

mod figures;
mod labelled;
mod matching;

use sentval_text::{Input, Problem, Sentence};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Checker, Error, Result, Settings, Verdict};
pub use figures::{Figure, Figures};
pub use labelled::{Labelled, LabelledReader};

/// Labelled sentences: with their edits, with a verdict, or in pairs of a good one and a bad one.
pub struct Set {
    name: String,
    rows: Vec<Gold>,
}

#[derive(Deserialize)]
struct Gold {
    text: String,
    edits: Option<Vec<GoldEdit>>,
    acceptable: Option<bool>,
    paradigm: Option<String>,
}

#[derive(Deserialize)]
struct GoldEdit {
    start: usize,
    end: usize,
    fix: String,
    #[serde(rename = "type", default)]
    kind: String,
}

/// What some checker said of a sentence, in the form that `sentval check --format json` writes.
#[derive(Deserialize)]
pub struct Prediction {
    text: String,
    valid: bool,
    probability: Option<f64>,
    findings: Vec<PredictedFinding>,
}

#[derive(Deserialize)]
struct PredictedFinding {
    start: usize,
    end: usize,
    #[serde(default)]
    fixes: Vec<String>,
}

impl Gold {
    /// `labels` says whether the first record has edits and a verdict, or is `None` if this is the first.
    fn check(&self, labels: &mut Option<(bool, bool)>) -> Result<(), &'static str> {
        let own = (self.edits.is_some(), self.acceptable.is_some());
        if *labels.get_or_insert(own) != own {
            return Err("it is not labelled in the same way as the first record");
        }
        within(&self.text, self.edits.iter().flatten().map(|edit| (edit.start, edit.end)))
    }
}

impl Set {
    /// Reads JSON Lines.
    pub fn read(input: &Input) -> Result<Self> {
        let mut labels = None;
        let rows = records(input, |row: &Gold| row.check(&mut labels))?;
        match labels {
            None => Err(Error::content(input.name(), None, "there are no sentences in it")),
            Some((false, false)) if rows.len() % 2 == 1 => {
                Err(Error::content(input.name(), None, "without “edits” or “acceptable”, sentences must come in pairs"))
            }
            _ => Ok(Self { name: input.name().into(), rows }),
        }
    }

    /// What `checker` says of each sentence.
    pub fn predict(&self, checker: &Checker, settings: &Settings) -> Vec<Prediction> {
        self.predictions(checker.check(&self.sentences(), settings))
    }

    /// The sentences, in order.
    pub fn sentences(&self) -> Vec<Sentence> {
        self.rows.iter().map(|row| Sentence::new(&*row.text)).collect()
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The predictions that a verdict on each sentence makes.
    pub(crate) fn predictions(&self, verdicts: Vec<Verdict>) -> Vec<Prediction> {
        let predict = |(row, verdict): (&Gold, Verdict)| {
            let spans = verdict.character_spans(&row.text).into_iter().zip(verdict.findings);
            let findings: Vec<_> = spans
                .map(|(span, found)| PredictedFinding { start: span.start, end: span.end, fixes: found.fixes })
                .collect();
            Prediction {
                text: row.text.clone(),
                valid: findings.is_empty(),
                probability: Some(verdict.probability),
                findings,
            }
        };
        self.rows.iter().zip(verdicts).map(predict).collect()
    }

    /// Reads another checker's predictions, one for each sentence of this set.
    pub fn read_predictions(&self, input: &Input) -> Result<Vec<Prediction>> {
        let mut rows = self.rows.iter();
        let predictions = records(input, |prediction: &Prediction| {
            if rows.next().is_some_and(|row| row.text != prediction.text) {
                return Err("its text is not that of the set's sentence");
            }
            within(&prediction.text, prediction.findings.iter().map(|finding| (finding.start, finding.end)))
        })?;
        if predictions.len() != self.rows.len() {
            let problem =
                format!("{} predictions, but {} has {} sentences", predictions.len(), self.name, self.rows.len());
            return Err(Error::content(input.name(), None, problem));
        }
        Ok(predictions)
    }
}

fn within(text: &str, mut spans: impl Iterator<Item = (usize, usize)>) -> Result<(), &'static str> {
    let length = text.chars().count();
    let fits = spans.all(|(start, end)| start <= end && end <= length);
    if fits { Ok(()) } else { Err("a span lies outside its text; offsets count code points") }
}

fn records<T: DeserializeOwned>(
    input: &Input,
    mut check: impl FnMut(&T) -> Result<(), &'static str>,
) -> Result<Vec<T>> {
    let (mut lines, mut records) = (input.lines()?, Vec::new());
    while let Some(line) = lines.next_line()? {
        if !line.trim().is_empty() {
            let record = serde_json::from_str(line).map_err(|error| lines.error(Problem::Json(error)))?;
            check(&record).map_err(|problem| Error::content(input.name(), Some(lines.number()), problem))?;
            records.push(record);
        }
    }
    Ok(records)
}
