//! `sentval lm rescore`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;
use rayon::prelude::*;
use sentval_lm::rescore::{Hypothesis, Weights, word_errors};
use sentval_lm::{Batch, Model};
use sentval_text::Input;
use serde::Serialize;
use serde_json::json;

use super::nbest::{ScoreFile, Utterance, read_lists, read_references};
use super::source::ModelArgument;
use super::{Format, append_json, note, print, print_json};

const DEFAULT_WEIGHTS: Weights = Weights { model: 0.5, word_bonus: 0.0 };

/// Reorder a recogniser's n-best lists by: score + weight × ln probability + bonus × words
#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = r#"The lists are Kaldi's text, with lines like `utt7-2 the cat sat`, or JSON Lines like
  {"id": "utt7", "hypotheses": [{"text": "the cat sat", "score": -41.5}], "reference": "the cat sat"}

Examples:
  sentval lm rescore model.lm dev.jsonl --summary
  sentval lm rescore model.lm words.txt --costs ac_cost --weight 9 --word-bonus 1.5 --format text"#
)]
pub struct Rescore {
    #[command(flatten)]
    model: ModelArgument,
    /// The n-best lists
    #[arg(default_value = "-")]
    file: PathBuf,
    /// For Kaldi's text: `KEY COST` lines, lower being better; several files add up
    #[arg(long, value_name = "FILE")]
    costs: Vec<PathBuf>,
    /// The same, higher being better
    #[arg(long, value_name = "FILE")]
    scores: Vec<PathBuf>,
    /// `UTTERANCE TEXT` lines or JSON Lines, to report the word error rate and, unless they are given, tune the weights
    #[arg(long, value_name = "FILE")]
    references: Option<PathBuf>,
    /// The model's weight [default: 0.5, or tuned]
    #[arg(long)]
    weight: Option<f64>,
    /// What each word adds [default: 0, or tuned]
    #[arg(long, value_name = "BONUS")]
    word_bonus: Option<f64>,
    /// Print only the weights and word error rates, as JSON
    #[arg(long)]
    summary: bool,
    /// How to print; text gives each utterance's id and best hypothesis
    #[arg(long, default_value = "json")]
    format: Format,
}

/// Word error rates, as shares of the references' words.
#[derive(Serialize)]
struct Summary {
    weight: f64,
    word_bonus: f64,
    wer: f64,
    wer_before: f64,
    wer_oracle: f64,
    errors: usize,
    words: usize,
    utterances: usize,
}

impl Rescore {
    pub fn run(self) -> anyhow::Result<()> {
        ensure!(
            self.weight.into_iter().chain(self.word_bonus).all(f64::is_finite),
            "the weight and bonus must be finite"
        );
        let utterances = self.read()?;
        let has_references = utterances.iter().any(|utterance| utterance.reference.is_some());
        if let Some(lacking) = utterances.iter().find(|utterance| utterance.reference.is_none()) {
            ensure!(!has_references, "`{}` has no reference, though other utterances have", lacking.id);
        }
        ensure!(has_references || !self.summary, "--summary needs references");
        let model = self.model.open()?;
        let lists = utterances.par_iter().map_init(Batch::default, |batch, utterance| score(&model, utterance, batch));
        let lists = lists.collect::<anyhow::Result<Vec<_>>>()?;
        let weights = match (self.weight, self.word_bonus) {
            (None, None) if has_references => DEFAULT_WEIGHTS.tuned(&lists),
            (model, bonus) => Weights {
                model: model.unwrap_or(DEFAULT_WEIGHTS.model),
                word_bonus: bonus.unwrap_or(DEFAULT_WEIGHTS.word_bonus),
            },
        };
        if self.summary {
            return print_json(&Summary::new(weights, &utterances, &lists));
        }
        let mut out = Vec::new();
        utterances.iter().zip(&lists).for_each(|(utterance, list)| self.describe(utterance, list, weights, &mut out));
        print(&out)?;
        if has_references {
            let Summary { weight, word_bonus, wer, wer_before, wer_oracle, .. } =
                Summary::new(weights, &utterances, &lists);
            let [wer, before, oracle] = [wer, wer_before, wer_oracle].map(|share| format!("{:.2}%", 100.0 * share));
            let settings = format!("--weight {weight} --word-bonus {word_bonus}");
            note(format!("word error rate {wer} (before {before}, oracle {oracle}) with {settings}"));
        }
        Ok(())
    }

    fn read(&self) -> anyhow::Result<Vec<Utterance>> {
        let signed = self.costs.iter().map(|path| (path, -1.0)).chain(self.scores.iter().map(|path| (path, 1.0)));
        let score_files: Vec<_> = signed.map(|(path, sign)| ScoreFile { input: Input::new(path), sign }).collect();
        let mut utterances = read_lists(&Input::new(&self.file), &score_files)?;
        if let Some(path) = &self.references {
            read_references(&Input::new(path), &mut utterances)?;
        }
        if utterances.first().is_some_and(|utterance| utterance.guesses[0].score.is_none()) {
            note("there are no recogniser scores (--costs, --scores or `score`), so the model alone decides");
        }
        Ok(utterances)
    }

    fn describe(&self, utterance: &Utterance, list: &[Hypothesis], weights: Weights, out: &mut Vec<u8>) {
        let ranking = weights.ranking(list);
        let (id, text) = (&utterance.id, |place: usize| &utterance.guesses[place].text);
        if self.format == Format::Text {
            let _ = writeln!(out, "{id} {}", text(ranking[0]).replace(['\r', '\n'], " "));
            return;
        }
        let describe = |&place: &usize| {
            let Hypothesis { score, log10, .. } = list[place];
            json!({"text": text(place), "score": score, "log10": log10, "total": weights.total(&list[place])})
        };
        let hypotheses: Vec<_> = ranking.iter().map(describe).collect();
        append_json(out, &json!({"id": id, "text": text(ranking[0]), "hypotheses": hypotheses}));
    }
}

fn score(model: &Model, utterance: &Utterance, batch: &mut Batch) -> anyhow::Result<Vec<Hypothesis>> {
    batch.clear();
    for guess in &utterance.guesses {
        let words = model.tokenizer().words(guess.text.as_bytes()).with_context(|| utterance.id.clone())?;
        batch.push_sentence(words.iter().map(|word| model.vocabulary().id(word)));
    }
    model.score_batch(batch);
    let hypotheses = utterance.guesses.iter().enumerate().map(|(number, guess)| Hypothesis {
        score: guess.score.unwrap_or(0.0),
        log10: batch.log10(number).into(),
        words: guess.text.split_whitespace().count(),
        errors: utterance.reference.as_ref().map_or(0, |reference| word_errors(&guess.text, reference)),
    });
    Ok(hypotheses.collect())
}

impl Summary {
    fn new(weights: Weights, utterances: &[Utterance], lists: &[Vec<Hypothesis>]) -> Self {
        let references = utterances.iter().filter_map(|utterance| utterance.reference.as_ref());
        let words: usize = references.map(|reference| reference.split_whitespace().count()).sum();
        let fewest = lists.iter().filter_map(|list| list.iter().map(|hypothesis| hypothesis.errors).min()).sum();
        let (errors, rate) = (weights.errors(lists), |errors: usize| errors as f64 / words as f64);
        Self {
            weight: weights.model,
            word_bonus: weights.word_bonus,
            wer: rate(errors),
            wer_before: rate(Weights::default().errors(lists)),
            wer_oracle: rate(fewest),
            errors,
            words,
            utterances: lists.len(),
        }
    }
}
