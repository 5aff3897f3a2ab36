//! Reading n-best lists and their references, as Kaldi's text or JSON Lines.

use std::collections::HashMap;

use anyhow::{Context, anyhow, bail, ensure};
use sentval_text::Input;
use serde::Deserialize;
use serde_json::Value;

/// One utterance and the recogniser's guesses at it.
pub struct Utterance {
    pub id: String,
    pub guesses: Vec<Guess>,
    pub reference: Option<String>,
}

#[derive(Deserialize)]
pub struct Guess {
    pub text: String,
    /// Higher is better.
    pub score: Option<f64>,
}

/// A line of JSON Lines: a whole list, or one guess.
#[derive(Deserialize)]
struct Record {
    id: Value,
    hypotheses: Option<Vec<Guess>>,
    text: Option<String>,
    score: Option<f64>,
    reference: Option<String>,
}

impl Record {
    fn parse(line: &str) -> anyhow::Result<Self> {
        Ok(serde_json::from_str(line).map_err(sentval_text::Problem::Json)?)
    }

    fn id(&self) -> String {
        self.id.as_str().map_or_else(|| self.id.to_string(), String::from)
    }
}

/// Gives `visit` each line that is not blank, and adds the place to its errors.
fn for_each_line(input: &Input, mut visit: impl FnMut(&str) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut lines = input.lines()?;
    while let Some(line) = lines.next_line()? {
        if !line.trim().is_empty() {
            visit(line.trim()).with_context(|| format!("{}:{}", input.name(), lines.number()))?;
        }
    }
    Ok(())
}

fn key_and_rest(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(key, rest)| (key, rest.trim_start()))
}

/// A file of `KEY NUMBER` lines, and the sign that makes higher better.
pub struct ScoreFile {
    pub input: Input,
    pub sign: f64,
}

impl ScoreFile {
    fn read(&self) -> anyhow::Result<HashMap<String, f64>> {
        let mut scores = HashMap::new();
        for_each_line(&self.input, |line| {
            let (key, number) = key_and_rest(line);
            let score = number.parse().ok().filter(|score: &f64| score.is_finite());
            let score = self.sign * score.context("a key and a number are expected")?;
            ensure!(scores.insert(key.into(), score).is_none(), "`{key}` stands twice");
            Ok(())
        })?;
        Ok(scores)
    }
}

/// The utterances in the order of their first guesses.
pub fn read_lists(input: &Input, score_files: &[ScoreFile]) -> anyhow::Result<Vec<Utterance>> {
    let tables = score_files.iter().map(ScoreFile::read).collect::<anyhow::Result<Vec<_>>>()?;
    let (mut utterances, mut places, mut has_scores) = (Vec::new(), HashMap::new(), None);
    for_each_line(input, |line| {
        let Utterance { id, guesses, reference } = if line.starts_with('{') {
            ensure!(tables.is_empty(), "JSON Lines holds its own scores, so --costs and --scores do not apply");
            from_json(line)?
        } else {
            let (key, text) = key_and_rest(line);
            let id = key.rsplit_once('-').filter(|(_, number)| number.parse::<u64>().is_ok());
            let (id, _) = id.ok_or_else(|| anyhow!("`{key}` is not a key like `utterance-1`"))?;
            let score = |(table, file): (&HashMap<_, f64>, &ScoreFile)| {
                table.get(key).copied().ok_or_else(|| anyhow!("`{key}` is not in {}", file.input.name()))
            };
            let total = tables.iter().zip(score_files).map(score).sum::<anyhow::Result<f64>>()?;
            let score = (!tables.is_empty()).then_some(total);
            Utterance { id: id.into(), guesses: vec![Guess { text: text.into(), score }], reference: None }
        };
        for guess in &guesses {
            let is_like_first = *has_scores.get_or_insert(guess.score.is_some()) == guess.score.is_some();
            ensure!(is_like_first, "some hypotheses have a `score` and some have none");
        }
        let place = *places.entry(id.clone()).or_insert(utterances.len());
        if place == utterances.len() {
            utterances.push(Utterance { id, guesses: Vec::new(), reference: None });
        }
        utterances[place].guesses.extend(guesses);
        utterances[place].reference = reference.or(utterances[place].reference.take());
        Ok(())
    })?;
    Ok(utterances)
}

fn from_json(line: &str) -> anyhow::Result<Utterance> {
    let record = Record::parse(line)?;
    let id = record.id();
    let guesses = match (record.hypotheses, record.text) {
        (Some(guesses), _) if !guesses.is_empty() => guesses,
        (None, Some(text)) => vec![Guess { text, score: record.score }],
        _ => bail!("the record has neither `hypotheses` nor `text`"),
    };
    Ok(Utterance { id, guesses, reference: record.reference })
}

/// Gives every utterance its reference from a file.
pub fn read_references(input: &Input, utterances: &mut [Utterance]) -> anyhow::Result<()> {
    let mut references = HashMap::new();
    for_each_line(input, |line| {
        let (id, text) = if line.starts_with('{') {
            let record = Record::parse(line)?;
            (record.id(), record.reference.or(record.text).context("the record has neither `reference` nor `text`")?)
        } else {
            let (id, text) = key_and_rest(line);
            (id.into(), text.into())
        };
        let earlier = references.insert(id.clone(), text);
        ensure!(earlier.is_none_or(|earlier| earlier == references[&id]), "`{id}` has two references");
        Ok(())
    })?;
    for utterance in utterances {
        let missing = || format!("{} has no reference for `{}`", input.name(), utterance.id);
        utterance.reference = Some(references.remove(&utterance.id).with_context(missing)?);
    }
    Ok(())
}
