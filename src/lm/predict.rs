//! `sentval lm predict` and `sentval lm sample`.

use std::io::Write;

use clap::Args;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use sentval_lm::{END, Markers, Model, Next, Predictor, Reader, Scored, ScoredWord, State, Tokenizer, WordId};
use serde_json::json;

use super::category::{CategoryArguments, Chosen, TextCategoryArguments};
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
    #[command(flatten)]
    categories: TextCategoryArguments,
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
    #[command(flatten)]
    categories: CategoryArguments,
}

/// A place in a sentence.
#[derive(Clone)]
enum Cursor<'a> {
    Plain(&'a Model, State),
    Categories(Box<Reader<'a>>),
}

impl Cursor<'_> {
    fn advance(&mut self, word: WordId) {
        match self {
            Self::Plain(model, state) => model.advance(state, word),
            Self::Categories(reader) => reader.advance(word),
        };
    }

    fn next<'p>(&self, predictor: &'p Predictor) -> Next<'p> {
        match self {
            Self::Plain(_, state) => predictor.after(state),
            Self::Categories(reader) => reader.next(predictor),
        }
    }
}

/// A model with what predicting needs.
struct Oracle {
    chosen: Chosen,
    predictor: Predictor,
    markers: Markers,
}

impl Oracle {
    fn new(chosen: Chosen, markers: Markers) -> anyhow::Result<Self> {
        Ok(Self { predictor: Predictor::new(&chosen.model)?, chosen, markers })
    }

    fn start<'a>(&'a self, reader: Option<&Reader<'a>>) -> Cursor<'a> {
        let model = &self.chosen.model;
        let state = || if self.markers == Markers::Sentence { model.begin() } else { State::default() };
        reader.map_or_else(|| Cursor::Plain(model, state()), |reader| Cursor::Categories(reader.clone().into()))
    }

    /// Gives `visit` each word of a line with the place before it, and returns the place after the last.
    fn read<'a, 'w>(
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

    fn ranks<'w>(&self, line: &Scored<'w>, reader: Option<&Reader>) -> Vec<(&'w [u8], Option<usize>)> {
        let mut ranks = Vec::new();
        let rank =
            |cursor: &Cursor, word: ScoredWord<'w>| ranks.push((word.text, cursor.next(&self.predictor).rank(word.id)));
        self.read(line.sentences(), reader, rank);
        ranks
    }

    fn score<T: Send>(
        &self,
        text: &TextArgument,
        describe: impl Fn(&Scored, Option<&Reader>, &mut Vec<T>) + Sync,
        sink: impl FnMut(&[T]) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.chosen.score(&self.chosen.records(text.source.corpus())?, self.markers, describe, sink)
    }
}

impl Predict {
    pub fn run(self) -> anyhow::Result<()> {
        let oracle = Oracle::new(self.categories.open(&self.model)?, self.text.markers())?;
        if self.summary {
            return self.summarize(&oracle);
        }
        let describe = if self.ranks { Self::describe_ranks } else { Self::describe_next };
        oracle.score(&self.text, |line, reader, out| describe(&self, &oracle, line, reader, out), print)
    }

    fn describe_next(&self, oracle: &Oracle, line: &Scored, reader: Option<&Reader>, out: &mut Vec<u8>) {
        let mut sentences: Vec<Vec<ScoredWord>> = line.sentences().map(Iterator::collect).collect();
        let unfinished = sentences.last_mut().and_then(|words| {
            words.pop_if(|_| oracle.markers == Markers::Sentence);
            words.pop_if(|_| self.complete)
        });
        let next = oracle.read(sentences.into_iter(), reader, |_, _| {}).next(&oracle.predictor);
        let best = unfinished.map_or_else(|| next.top(self.top), |word| next.completions(word.text, self.top));
        let best = best.iter().map(|prediction| {
            let word = String::from_utf8_lossy(oracle.chosen.model.vocabulary().word(prediction.word));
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

    fn describe_ranks(&self, oracle: &Oracle, line: &Scored, reader: Option<&Reader>, out: &mut Vec<u8>) {
        let ranks = oracle.ranks(line, reader).into_iter().map(|(word, rank)| (String::from_utf8_lossy(word), rank));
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
        let describe = |line: &Scored, reader: Option<&Reader>, ranks: &mut Vec<_>| {
            ranks.extend(oracle.ranks(line, reader).into_iter().map(|(_, rank)| rank));
        };
        oracle.score(&self.text, describe, |ranks| {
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
        let oracle =
            Oracle::new(self.categories.open(&self.model.path, &self.model.tokenizer, false)?, Markers::Sentence)?;
        let (model, vocabulary) = (&oracle.chosen.model, oracle.chosen.model.vocabulary());
        let start = model.tokenizer().words(self.start.as_deref().unwrap_or_default().as_bytes())?;
        let mut after_start = oracle.start(oracle.chosen.reader()?.as_ref());
        start.iter().for_each(|word| after_start.advance(vocabulary.id(word)));
        let draw = |mut random: Pcg64| {
            let mut cursor = after_start.clone();
            let draw_word = || {
                let word = cursor.next(&oracle.predictor).sample(&mut random);
                cursor.advance(word);
                (word != END).then(|| vocabulary.word(word))
            };
            let drawn = std::iter::from_fn(draw_word).take(self.max_words);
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
