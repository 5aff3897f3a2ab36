//! Parses a reference corpus, and fits the prediction of parse probabilities from it.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use sentval_lm::{Layout, Model, Trainer};
use sentval_parse::treebank::Pcfg;
use sentval_store::{Store, Writer};
use sentval_text::{tokenize, treebank_tokens};

use crate::Result;
use crate::reading::key_of;
use crate::score::expectation::{
    FREQUENCIES_SECTION, Frequencies, PHRASES, Parsed, SENTENCES, Surveyor, TEXTS, WORDS_PREFIX, axis, letters,
};
use crate::score::neighbours::{DIMENSIONS, Example, Neighbours, Point, Weights};
use crate::tables::Strings;
use crate::train::{made, seeded, write_part};

const FOLDS: usize = 10;
/// The trigrams are chosen among this many of the commonest.
const COMMON_TRIGRAMS: usize = 300;
const SHAPE: [usize; 3] = [axis::LENGTH, axis::HEIGHT, axis::NODES];
const MODELS: [(&str, usize); 4] =
    [("unigram", axis::UNIGRAM), ("bigram", axis::BIGRAM), ("tag", axis::TAGGED), ("terminal-rule", axis::TERMINAL)];

/// A way to predict.
#[derive(Clone, Default)]
struct Recipe {
    /// The dimensions along which distance is measured.
    axes: Vec<usize>,
    /// Whether each counts by its slope in a linear regression. If not, all count alike.
    is_weighted: bool,
    /// The language model whose probability is divided out of the neighbours' and multiplied back.
    divided: Option<usize>,
}

impl Recipe {
    fn length_alone() -> Self {
        Self { axes: vec![axis::LENGTH], ..Self::default() }
    }

    fn chosen() -> Self {
        let axes = SHAPE.into_iter().chain(axis::TRIGRAMS).collect();
        Self { axes, is_weighted: true, divided: Some(axis::TAGGED) }
    }

    /// Each refinement in turn, with its name.
    fn steps() -> Vec<(String, Self)> {
        let shape = Self { axes: SHAPE.into(), ..Self::default() };
        let weighted = Self { is_weighted: true, ..shape.clone() };
        let with = |more: &[usize]| Self { axes: [&SHAPE, more].concat(), ..weighted.clone() };
        let mut steps = vec![
            ("length alone".into(), Self::length_alone()),
            ("with tree height and internal nodes".into(), shape),
            ("with fitted weights".into(), weighted.clone()),
            ("with character trigrams".into(), with(&Vec::from_iter(axis::TRIGRAMS))),
        ];
        steps.extend(MODELS.map(|(name, model)| (format!("{name} model as a feature"), with(&[model]))));
        let divided = |model| Self { divided: Some(model), ..weighted.clone() };
        steps.extend(MODELS.map(|(name, model)| (format!("{name} model divided out"), divided(model))));
        let both = Self { divided: Some(axis::TAGGED), ..with(&[axis::TERMINAL, axis::TAGGED]) };
        steps.extend([
            ("both ways".into(), both),
            ("tag model divided out, with trigrams (the one kept)".into(), Self::chosen()),
        ]);
        steps
    }

    fn fit(&self, examples: Vec<Example>) -> Neighbours {
        let slopes = self.slopes(&examples);
        let mut weights = Weights { distance: [0.0; DIMENSIONS], divided: [0.0; DIMENSIONS] };
        for &axis in &self.axes {
            weights.distance[axis] = if self.is_weighted { slopes[axis].abs() } else { 1.0 };
        }
        self.divided.into_iter().for_each(|model| weights.divided[model] = 1.0);
        Neighbours::new(examples, weights)
    }

    fn target(&self, example: &Example) -> f32 {
        example.value - self.divided.map_or(0.0, |model| example.point[model])
    }

    /// Least squares, by Gauss–Jordan elimination. The last unknown is the intercept.
    fn slopes(&self, examples: &[Example]) -> Point {
        let size = self.axes.len() + 1;
        let mut rows = vec![vec![0.0f64; size + 1]; size];
        for example in examples {
            let values = self.axes.iter().map(|&axis| example.point[axis]).chain([1.0, self.target(example)]);
            let values: Vec<f64> = values.map(f64::from).collect();
            for (row, factor) in rows.iter_mut().zip(&values) {
                row.iter_mut().zip(&values).for_each(|(sum, value)| *sum += factor * value);
            }
        }
        // A little on the diagonal keeps a constant dimension from dividing by zero.
        (0..size).for_each(|at| rows[at][at] += 0.01);
        for at in 0..size {
            let pivot: Vec<f64> = rows[at].iter().map(|value| value / rows[at][at]).collect();
            for row in &mut rows {
                let factor = row[at];
                row.iter_mut().zip(&pivot).for_each(|(value, step)| *value -= factor * step);
            }
            rows[at] = pivot;
        }
        let mut slopes = [0.0; DIMENSIONS];
        self.axes.iter().zip(&rows).for_each(|(&axis, row)| slopes[axis] = row[size] as f32);
        slopes
    }

    /// The mean squared error of the log10 probabilities, by ten-fold cross-validation.
    fn squared_error(&self, examples: &[Example]) -> f32 {
        let of_fold = |fold: usize| -> f32 {
            let (test, rest): (Vec<_>, _) =
                examples.iter().partition(|example| example.number as usize % FOLDS == fold);
            let fitted = self.fit(rest);
            let error = |asked: &Example| asked.value - fitted.expected(&asked.point, &fitted.nearest(&asked.point));
            test.iter().map(|example| error(example).powi(2)).sum()
        };
        (0..FOLDS).into_par_iter().map(of_fold).collect::<Vec<_>>().iter().sum::<f32>() / examples.len() as f32
    }
}

/// Logs how well `model` predicts parse probabilities, beside length alone or beside every step on the way.
pub fn report(model: &Store, with_steps: bool, log: &dyn Fn(&str)) -> Result<()> {
    let (mut examples, mut steps) = (Neighbours::read(model, SENTENCES)?.examples().to_vec(), Recipe::steps());
    // In the tree's order, the neighbours that win a tie would be alike in other ways too.
    examples.shuffle(&mut seeded(9, 0));
    if !with_steps {
        steps.drain(1..steps.len() - 1);
    }
    for (name, recipe) in steps {
        log(&format!("parse: squared error {:.1}, {name}", recipe.squared_error(&examples)));
    }
    Ok(())
}

fn words(text: &str) -> Vec<&str> {
    treebank_tokens(text, &tokenize(text)).iter().map(|token| token.text(text)).collect()
}

/// Writes the model. The language models come from `others`, so that they meet the `reference` sentences as they will
/// meet new ones.
pub fn learn(pcfg: &Pcfg, reference: &[&str], others: &[&str], keep_texts: bool, writer: &mut Writer) -> Result<()> {
    let mut trainer = Trainer::new(sentval_lm::Options { order: 2, prune: vec![0, 1], ..Default::default() })?;
    others.iter().try_for_each(|text| trainer.add_sentence(words(text).into_iter().map(key_of)))?;
    let store = made(|writer| Ok(trainer.write(Layout::COMPACT, writer, WORDS_PREFIX).map(drop)?))?;
    write_part(&store, writer)?;

    let parse = |&text| {
        Some(words(text)).filter(|words| !words.is_empty()).map(|words| (text, Parsed::new(pcfg, &words), words))
    };
    let parsed: Vec<(&str, Parsed, Vec<&str>)> = reference.par_iter().filter_map(parse).collect();
    let tags = parsed.iter().flat_map(|(_, parsed, _)| &parsed.tags);
    let frequencies = Frequencies { tags: log10_shares(tags.map(String::as_str)), trigrams: Vec::new() };
    let mut surveyor = Surveyor { words: Model::from_store(&store, WORDS_PREFIX)?, frequencies };
    let survey = |surveyor: &Surveyor| {
        let (mut sentences, mut phrases) = (Vec::new(), Vec::new());
        for (number, (_, parsed, words)) in parsed.iter().enumerate() {
            let points = surveyor.points(words, parsed).into_iter().zip(&parsed.phrases);
            let mut examples = points.map(|(point, phrase)| Example::new(point, phrase.log10, number));
            sentences.extend(examples.next());
            phrases.extend(examples);
        }
        let step = (2 * phrases.len() / sentences.len().max(1)).max(1);
        (sentences, phrases.into_iter().step_by(step).collect())
    };
    let texts: Vec<String> = parsed.iter().map(|(.., words)| letters(words)).collect();
    surveyor.frequencies.trigrams = telling_trigrams(&texts, &survey(&surveyor).0);
    let (sentences, phrases) = survey(&surveyor);
    Recipe::chosen().fit(sentences).write(writer, SENTENCES)?;
    Recipe::chosen().fit(phrases).write(writer, PHRASES)?;
    if keep_texts {
        Strings::new(parsed.iter().map(|(text, ..)| *text)).write(writer, TEXTS)?;
    }
    Ok(writer.add_json(FREQUENCIES_SECTION, &surveyor.frequencies)?)
}

fn counted<'a>(items: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, u32> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn log10_shares<'a>(items: impl Iterator<Item = &'a str>) -> BTreeMap<String, f32> {
    let counts = counted(items);
    let total: u32 = counts.values().sum();
    counts.into_iter().map(|(item, count)| (item.into(), (count as f32 / total as f32).log10())).collect()
}

fn trigrams(text: &str) -> impl Iterator<Item = &str> {
    let bounds = || text.char_indices().map(|(at, _)| at).chain([text.len()]);
    bounds().zip(bounds().skip(3)).map(|(start, end)| &text[start..end])
}

/// Picks trigrams one by one, each time the one that explains most of what the other dimensions leave.
fn telling_trigrams(texts: &[String], examples: &[Example]) -> Vec<String> {
    let mut common = Vec::from_iter(counted(texts.iter().flat_map(|text| trigrams(text))));
    common.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let centred = |values: Vec<f32>| {
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        values.into_iter().map(|value| value - mean).collect::<Vec<_>>()
    };
    let product = |first: &[f32], second: &[f32]| first.iter().zip(second).map(|(a, b)| a * b).sum::<f32>();
    let column =
        |&(trigram, _): &(&str, u32)| centred(texts.iter().map(|text| text.matches(trigram).count() as f32).collect());
    let columns: Vec<Vec<f32>> = common.par_iter().take(COMMON_TRIGRAMS).map(column).collect();

    let (recipe, slopes) = (Recipe::chosen(), Recipe::chosen().slopes(examples));
    let mut left =
        centred(examples.iter().map(|example| recipe.target(example) - product(&slopes, &example.point)).collect());
    let pick = |_| {
        let slope = |column: &[f32]| product(column, &left) / (product(column, column) + 1.0);
        let gains: Vec<f32> = columns.iter().map(|column| slope(column) * product(column, &left)).collect();
        let best = (0..gains.len()).max_by(|&a, &b| gains[a].total_cmp(&gains[b]))?;
        let slope = slope(&columns[best]);
        left.iter_mut().zip(&columns[best]).for_each(|(left, count)| *left -= slope * count);
        Some(common[best].0.to_owned())
    };
    axis::TRIGRAMS.filter_map(pick).collect()
}
