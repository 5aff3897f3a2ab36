//! Cross-validation, for corpora too small to spare a test part.

use std::fmt;

use crate::Problem;

/// The training and test items of each of `count` folds. A test part is a stretch of the corpus, so that few
/// documents are on both sides.
pub fn folds<T: Clone>(items: &[T], count: usize) -> Result<impl ExactSizeIterator<Item = (Vec<T>, &[T])>, Problem> {
    if !(2..=items.len()).contains(&count) {
        return Err(Problem::Folds { folds: count, sentences: items.len() });
    }
    Ok((0..count).map(move |fold| {
        let (start, end) = (fold * items.len() / count, (fold + 1) * items.len() / count);
        ([&items[..start], &items[end..]].concat(), &items[start..end])
    }))
}

/// How a figure varies from fold to fold.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[allow(missing_docs)]
pub struct Spread {
    pub mean: f64,
    /// The sample standard deviation; 0 for a single figure.
    pub deviation: f64,
    pub min: f64,
    pub max: f64,
}

impl Spread {
    /// Summarises one or more figures.
    pub fn of(figures: &[f64]) -> Self {
        let count = figures.len() as f64;
        let mean = figures.iter().sum::<f64>() / count;
        let squares: f64 = figures.iter().map(|figure| (figure - mean).powi(2)).sum();
        Self {
            mean,
            deviation: (squares / (count - 1.0).max(1.0)).sqrt(),
            min: figures.iter().copied().fold(f64::INFINITY, f64::min),
            max: figures.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.2} ± {:.2} ({:.2} to {:.2})", self.mean, self.deviation, self.min, self.max)
    }
}
