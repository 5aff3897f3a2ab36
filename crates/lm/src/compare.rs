//! Two models side by side on one text.

use std::collections::VecDeque;

use serde::Serialize;

use crate::{END, Scored, UNKNOWN};

/// Where the bins of perplexity ratios meet.
const EDGES: [f64; 9] = [0.25, 0.5, 0.8, 1.0 / 1.1, 1.0, 1.1, 1.25, 2.0, 4.0];
const PERCENTS: [usize; 7] = [1, 10, 25, 50, 75, 90, 99];

/// A line as one model scored it.
#[derive(Clone)]
pub struct Line {
    text: String,
    /// Each word's log10 probability, and whether the model knows it.
    words: Vec<(f32, bool)>,
}

impl From<&Scored<'_>> for Line {
    fn from(line: &Scored) -> Self {
        let words = || line.sentences().flatten();
        let text: Vec<&[u8]> = words().filter(|word| word.id != END).map(|word| word.text).collect();
        Self {
            text: String::from_utf8_lossy(&text.join(&b' ')).into(),
            words: words().map(|word| (word.score.log10, word.id != UNKNOWN)).collect(),
        }
    }
}

/// Takes a text as a first model scores it, and then as a second does. Only the words that both know count, since an
/// unknown word is cheap in a model that knows few. Lines without such a word are left out.
pub struct Comparison {
    top: usize,
    waiting: VecDeque<Line>,
    number: usize,
    log10s: [f64; 2],
    ratios: Vec<f64>,
    compared: Compared,
}

/// The result of a [`Comparison`]. A ratio is the first model's perplexity over the second's.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Compared {
    /// How many lines or records were compared.
    pub lines: usize,
    /// How many tokens of theirs count.
    pub tokens: usize,
    /// How many of them the models split into different words. All their words count, as many as the first model has.
    pub split_differently: usize,
    /// The first model.
    pub a: Side,
    /// The second model.
    pub b: Side,
    /// The share of lines that they score alike.
    pub ties: f64,
    /// The ratios' quantiles.
    pub quantiles: Vec<Quantile>,
    /// How many ratios lie in each range.
    pub histogram: Vec<Bin>,
}

/// How one model did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Side {
    /// Its perplexity.
    pub perplexity: f64,
    /// The share of lines to which it gives the higher probability.
    pub wins: f64,
    /// Its greatest wins, greatest first.
    pub best: Vec<Differing>,
}

/// A line that the models score differently.
#[derive(Clone, Debug, Serialize)]
pub struct Differing {
    /// Its place among the lines or records, from 1.
    pub number: usize,
    /// Its words.
    pub text: String,
    /// The first model's perplexity.
    pub a: f64,
    /// The second's.
    pub b: f64,
    /// The first over the second.
    pub ratio: f64,
}

/// The ratio that some share of the lines is below.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Quantile {
    pub percent: usize,
    pub ratio: f64,
}

/// How many lines have a ratio in a range.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Bin {
    pub from: f64,
    pub below: Option<f64>,
    pub lines: usize,
}

fn perplexity(log10: f64, tokens: usize) -> f64 {
    10f64.powf(-log10 / tokens as f64)
}

impl Comparison {
    /// Keeps each model's `top` greatest wins.
    pub fn new(top: usize) -> Self {
        Self {
            top,
            waiting: VecDeque::new(),
            number: 0,
            log10s: [0.0; 2],
            ratios: Vec::new(),
            compared: Compared::default(),
        }
    }

    /// Adds the first model's next line, which is held until the second's comes.
    pub fn add_first(&mut self, line: &Line) {
        self.waiting.push_back(line.clone());
    }

    /// Adds the second model's next line.
    pub fn add_second(&mut self, second: &Line) {
        self.number += 1;
        let Some(first) = self.waiting.pop_front().filter(|first| !first.text.is_empty()) else { return };
        let is_split_alike = first.text == second.text;
        let counts = |&place: &usize| !is_split_alike || (first.words[place].1 && second.words[place].1);
        let tokens = (0..first.words.len()).filter(counts).count();
        if tokens == 0 {
            return;
        }
        let sum = |line: &Line| (0..line.words.len()).filter(counts).map(|place| f64::from(line.words[place].0)).sum();
        let log10s: [f64; 2] = [sum(&first), sum(second)];
        self.log10s = [0, 1].map(|side| self.log10s[side] + log10s[side]);
        self.compared.tokens += tokens;
        self.compared.split_differently += usize::from(!is_split_alike);
        let ([a, b], ratio) =
            (log10s.map(|log10| perplexity(log10, tokens)), perplexity(log10s[0] - log10s[1], tokens));
        self.ratios.push(ratio);
        let best = if ratio < 1.0 { &mut self.compared.a.best } else { &mut self.compared.b.best };
        let place = best.partition_point(|other| other.ratio.ln().abs() >= ratio.ln().abs());
        if place < self.top && ratio != 1.0 {
            best.insert(place, Differing { number: self.number, text: first.text, a, b, ratio });
            best.truncate(self.top);
        }
    }

    /// Sums up. With no lines the figures are NaN.
    pub fn finish(self) -> Compared {
        let Self { mut compared, mut ratios, log10s, .. } = self;
        ratios.sort_unstable_by(f64::total_cmp);
        let (lines, below) = (ratios.len(), |edge: f64| ratios.partition_point(|&ratio| ratio < edge));
        let wins = [below(1.0), lines - below(1f64.next_up())];
        for ((side, log10), wins) in [&mut compared.a, &mut compared.b].into_iter().zip(log10s).zip(wins) {
            (side.perplexity, side.wins) = (perplexity(log10, compared.tokens), wins as f64 / lines as f64);
        }
        let quantile = |percent| Some(Quantile { percent, ratio: *ratios.get(lines * percent / 100)? });
        let bin =
            |(from, end): (f64, Option<f64>)| Bin { from, below: end, lines: end.map_or(lines, below) - below(from) };
        let ranges = [0.0].into_iter().chain(EDGES).zip(EDGES.map(Some).into_iter().chain([None]));
        Compared {
            lines,
            ties: (lines - wins[0] - wins[1]) as f64 / lines as f64,
            quantiles: PERCENTS.into_iter().filter_map(quantile).collect(),
            histogram: ranges.map(bin).collect(),
            ..compared
        }
    }
}
