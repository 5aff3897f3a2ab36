//! `sentval lm predict` and `sentval lm sample`.

use std::io::Write;

use clap::Args;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use sentval_lm::{Markers, Model, Predictor, Scored, ScoredWord, State, Tokenizer, WordId};
use serde_json::json;

use super::source::{ModelArgument, TextArgument};
use super::{Format, append_json, print, print_json};

/// How many sentences are drawn before they are printed.
const SAMPLED_AT_ONCE: usize = 256;

/// Print the likeliest words after each line
#[derive(Args)]
#[command(after_help = "Examples:
  sentval lm predict english --text 'I would like to' --top 5
  sentval lm predict english --text 'I would like to th' --complete
  sentval lm predict model.lm held-out.txt --ranks --summary")]
pub struct Predict {
    #[command(flatten)]
    model: ModelArgument,
    #[command(flatten)]
    text: TextArgument,
    /// How many words to give
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Take the last word of each line as unfinished, and complete it
    #[arg(long)]
    complete: bool,
    /// Instead, give the rank that each word of the text had among the predictions before it
    #[arg(long, conflicts_with = "complete")]
    ranks: bool,
    /// Sum those ranks up in one JSON object
    #[arg(long, requires = "ranks")]
    summary: bool,
    /// How to print
    #[arg(long, default_value = "json")]
    format: Format,
}

/// Print random sentences
#[derive(Args)]
#[command(after_help = "Example:
  sentval lm sample english --count 3 --seed 7 --start 'The river'")]
pub struct Sample {
    #[command(flatten)]
    model: ModelArgument,
    /// How many sentences
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    count: usize,
    /// The same seed gives the same sentences
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Start every sentence with this text
    #[arg(long, value_name = "TEXT")]
    start: Option<String>,
    /// Cut a sentence off once this many words have been drawn
    #[arg(long, value_name = "N", default_value_t = 200)]
    max_words: usize,
    /// How to print
    #[arg(long, default_value = "text")]
    format: Format,
}

fn state_after(model: &Model, mut state: State, words: impl IntoIterator<Item = WordId>) -> State {
    for word in words {
        model.advance(&mut state, word);
    }
    state
}

/// A model with what predicting needs.
struct Oracle {
    model: Model,
    predictor: Predictor,
    markers: Markers,
}

impl Oracle {
    fn start(&self) -> State {
        if self.markers == Markers::Sentence { self.model.begin() } else { State::default() }
    }

    fn ranks<'a>(&self, line: &Scored<'a>) -> impl Iterator<Item = (&'a [u8], Option<usize>)> {
        let rank = |state: &mut State, word: ScoredWord<'a>| {
            let rank = self.predictor.after(state).rank(word.id);
            self.model.advance(state, word.id);
            Some((word.text, rank))
        };
        line.sentences().flat_map(move |words| words.scan(self.start(), rank))
    }
}

impl Predict {
    pub fn run(self) -> anyhow::Result<()> {
        let (model, markers) = (self.model.open()?, self.text.markers());
        let oracle = Oracle { predictor: Predictor::new(&model)?, model, markers };
        if self.summary {
            return self.summarize(&oracle);
        }
        let describe = if self.ranks { Self::describe_ranks } else { Self::describe_next };
        oracle.model.score_text(&self.text.corpus(), markers, |line, out| describe(&self, &oracle, line, out), print)
    }

    fn describe_next(&self, oracle: &Oracle, line: &Scored, out: &mut Vec<u8>) {
        let mut words: Vec<ScoredWord> = line.sentences().last().into_iter().flatten().collect();
        words.pop_if(|_| oracle.markers == Markers::Sentence);
        let unfinished = words.pop_if(|_| self.complete);
        let next =
            oracle.predictor.after(&state_after(&oracle.model, oracle.start(), words.iter().map(|word| word.id)));
        let best = unfinished.map_or_else(|| next.top(self.top), |word| next.completions(word.text, self.top));
        let best = best.iter().map(|prediction| {
            let word = String::from_utf8_lossy(oracle.model.vocabulary().word(prediction.word));
            (word, 10f64.powf(prediction.log10.into()))
        });
        if self.format == Format::Json {
            let next: Vec<_> =
                best.map(|(word, probability)| json!({"word": word, "probability": probability})).collect();
            append_json(out, &json!({ "next": next }));
        } else {
            let pairs: Vec<_> = best.map(|(word, probability)| format!("{word} {probability:.6}")).collect();
            let _ = writeln!(out, "{}", pairs.join("\t"));
        }
    }

    fn describe_ranks(&self, oracle: &Oracle, line: &Scored, out: &mut Vec<u8>) {
        let ranks = oracle.ranks(line).map(|(word, rank)| (String::from_utf8_lossy(word), rank));
        if self.format == Format::Json {
            let words: Vec<_> = ranks.map(|(word, rank)| json!({"word": word, "rank": rank})).collect();
            append_json(out, &json!({ "words": words }));
        } else {
            let text = |rank: Option<usize>| rank.map_or("-".into(), |rank| rank.to_string());
            let pairs: Vec<_> = ranks.map(|(word, rank)| format!("{word} {}", text(rank))).collect();
            let _ = writeln!(out, "{}", pairs.join("\t"));
        }
    }

    fn summarize(&self, oracle: &Oracle) -> anyhow::Result<()> {
        let (mut tokens, mut known) = (0, Vec::new());
        let describe = |line: &Scored, ranks: &mut Vec<_>| ranks.extend(oracle.ranks(line).map(|(_, rank)| rank));
        oracle.model.score_text(&self.text.corpus(), oracle.markers, describe, |ranks| {
            tokens += ranks.len();
            known.extend(ranks.iter().flatten());
            anyhow::Ok(())
        })?;
        known.sort_unstable();
        let share_within = |top: usize| known.partition_point(|&rank: &usize| rank <= top) as f64 / tokens as f64;
        print_json(&json!({
            "tokens": tokens,
            "oovs": tokens - known.len(),
            "first": share_within(1),
            "top": self.top,
            "in_top": share_within(self.top),
            "mean_reciprocal_rank": known.iter().map(|&rank| 1.0 / rank as f64).sum::<f64>() / tokens as f64,
            "median_rank": known.get(tokens / 2),
        }))
    }
}

impl Sample {
    pub fn run(self) -> anyhow::Result<()> {
        let model = self.model.open()?;
        let (predictor, vocabulary) = (Predictor::new(&model)?, model.vocabulary());
        let start = model.tokenizer().words(self.start.as_deref().unwrap_or_default().as_bytes())?;
        let state = state_after(&model, model.begin(), start.iter().map(|word| vocabulary.id(word)));
        let draw = |mut random: Pcg64| {
            let drawn = predictor.sample(state, self.max_words, &mut random).into_iter().map(|id| vocabulary.word(id));
            self.describe(start.iter().map(Vec::as_slice).chain(drawn).collect(), model.tokenizer())
        };
        // Each sentence has a generator of its own, so that the threads do not matter.
        let mut seeds = Pcg64::seed_from_u64(self.seed);
        for first in (0..self.count).step_by(SAMPLED_AT_ONCE) {
            let generators: Vec<_> =
                (first..self.count).take(SAMPLED_AT_ONCE).map(|_| Pcg64::from_rng(&mut seeds)).collect();
            print(&generators.into_par_iter().map(draw).collect::<Vec<_>>().concat())?;
        }
        Ok(())
    }

    fn describe(&self, words: Vec<&[u8]>, tokenizer: &Tokenizer) -> Vec<u8> {
        let mut text = tokenizer.join(&words);
        if self.format == Format::Json {
            let record = json!({"text": String::from_utf8_lossy(&std::mem::take(&mut text))});
            append_json(&mut text, &record);
        } else {
            text.push(b'\n');
        }
        text
    }
}
