//! Finding categories in text without labels.
//!
//! Each cluster is a distribution over words and pairs of words. Documents are taken out and put back where the
//! others' counts suit them (collapsed Gibbs sampling). Where neighbours share their topics, as in running text, a run
//! of them is taken out at once and put back as a Markov chain that tends to stay in its cluster.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::CategoryTrainer;
use super::lists::MAX_CATEGORIES;
use super::reader::normalize_logs;
use crate::{BEGIN, Error, Result, WordId};

const ROUNDS: usize = 20;
/// A small text is clustered several times, within this many words in all, and the best result is kept.
const ATTEMPTS: (usize, usize) = (8, 500_000);
/// The least counts at which a word and a pair of words are features.
const LEAST_COUNTS: [u32; 2] = [2, 5];
/// Bounds the table of counts, a cell for each feature in each cluster.
const MAX_CELLS: usize = 1 << 26;
/// Each cluster starts with this share of an average cluster's features, in the proportions of the whole text.
const SMOOTHING: f64 = 0.5;
/// In running text, the most documents that move together, and how many features the chain stays in a cluster for.
const RUN_DOCUMENTS: usize = 64;
const STAY_FEATURES: f64 = 1e4;
/// Neighbours are related if they share rare words this many times more often than distant documents do.
const RELATED_RATIO: usize = 2;
const RELATED_LEAST: usize = 100;
/// A rare word is at most one in this many.
const RARE_ONE_IN: usize = 2000;

/// What [`CategoryTrainer::cluster`] did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clustering {
    /// How many clusters have any text.
    pub clusters: usize,
    /// Whether neighbouring documents were found to be related, and so were drawn to the same cluster.
    pub used_order: bool,
}

/// The documents as features, numbered from the commonest.
struct Features {
    documents: Vec<Vec<u32>>,
    counts: Vec<u32>,
}

impl Features {
    fn new<'a>(documents: impl Iterator<Item = &'a [WordId]> + Clone, most: usize) -> Self {
        let grams = |words: &'a [WordId]| {
            let pairs = words.windows(2).map(|pair| [pair[0], pair[1]]);
            words.iter().map(|&word| [BEGIN, word]).chain(pairs)
        };
        let mut counts: HashMap<[WordId; 2], u32> = HashMap::default();
        documents.clone().flat_map(grams).for_each(|gram| *counts.entry(gram).or_default() += 1);
        let is_feature = |&([first, _], count): &([WordId; 2], u32)| count >= LEAST_COUNTS[usize::from(first != BEGIN)];
        let mut kept: Vec<_> = counts.into_iter().filter(is_feature).collect();
        kept.sort_unstable_by_key(|&(gram, count)| (Reverse(count), gram));
        kept.truncate(most);
        let numbers: HashMap<_, u32> = kept.iter().map(|&(gram, _)| gram).zip(0..).collect();
        let number = |words| grams(words).filter_map(|gram| numbers.get(&gram).copied()).collect();
        Self { documents: documents.map(number).collect(), counts: kept.iter().map(|&(_, count)| count).collect() }
    }

    fn total(&self) -> usize {
        self.documents.iter().map(Vec::len).sum()
    }

    fn neighbours_are_related(&self) -> bool {
        let most = (self.total() / RARE_ONE_IN) as u32;
        let shared = |distance: usize| -> usize {
            let mut last_seen = vec![usize::MAX; self.counts.len()];
            let count = |(number, document): (usize, &Vec<u32>)| {
                document.iter().for_each(|&feature| last_seen[feature as usize] = number);
                let other =
                    self.documents[(number + distance) % self.documents.len()].iter().map(|&feature| feature as usize);
                other.filter(|&feature| last_seen[feature] == number && self.counts[feature] <= most).count()
            };
            self.documents.iter().enumerate().map(count).sum()
        };
        shared(1) >= RELATED_LEAST.max(RELATED_RATIO * shared(self.documents.len() / 3 + 1))
    }
}

struct Sampler<'a> {
    features: &'a Features,
    clusters: usize,
    /// How likely a document is to follow the one before it into its cluster.
    stickiness: f64,
    smoothing: f64,
    total: f64,
    /// A row for each feature, with its count in each cluster.
    counts: Vec<i32>,
    sizes: Vec<i64>,
    assignments: Vec<usize>,
    random: Pcg64,
}

impl<'a> Sampler<'a> {
    fn new(features: &'a Features, clusters: usize, is_ordered: bool, mut random: Pcg64) -> Self {
        let (documents, total) = (features.documents.len(), features.total().max(1) as f64);
        let first = |number| if is_ordered { number * clusters / documents } else { random.random_range(0..clusters) };
        let mut sampler = Self {
            features,
            clusters,
            stickiness: if is_ordered { 1.0 - (total / documents as f64 / STAY_FEATURES).min(0.9) } else { 0.0 },
            smoothing: SMOOTHING * total / clusters as f64,
            total,
            counts: vec![0; features.counts.len() * clusters],
            sizes: vec![0; clusters],
            assignments: (0..documents).map(first).collect(),
            random,
        };
        sampler.count(0..documents, 1);
        sampler
    }

    fn count(&mut self, documents: Range<usize>, change: i32) {
        for (document, &cluster) in self.features.documents[documents.clone()].iter().zip(&self.assignments[documents])
        {
            document.iter().for_each(|&feature| self.counts[feature as usize * self.clusters + cluster] += change);
            self.sizes[cluster] += document.len() as i64 * i64::from(change);
        }
    }

    /// The natural log of a document's probability in each cluster over that in the whole text.
    fn log_likelihoods(&self, document: &[u32], size_logs: &[f64]) -> Vec<f64> {
        /// This many factors, each at most about twice the number of clusters, cannot overflow.
        const FACTORS: usize = 64;
        let mut logs: Vec<f64> = size_logs.iter().map(|log| -log * document.len() as f64).collect();
        for features in document.chunks(FACTORS) {
            let mut products = vec![1.0; self.clusters];
            for feature in features.iter().map(|&feature| feature as usize) {
                let scale = self.total / (self.smoothing * f64::from(self.features.counts[feature]));
                let counts = &self.counts[feature * self.clusters..];
                products
                    .iter_mut()
                    .zip(counts)
                    .for_each(|(product, &count)| *product *= 1.0 + f64::from(count) * scale);
            }
            logs.iter_mut().zip(products).for_each(|(log, product): (_, f64)| *log += product.ln());
        }
        logs
    }

    /// Multiplies each cluster's weight by the probability of being next to a document in `neighbour`.
    fn lean_to(&self, weights: &mut [f64], neighbour: Option<usize>) {
        if let Some(neighbour) = neighbour {
            weights[neighbour] *= 1.0 + self.stickiness / (1.0 - self.stickiness) * self.clusters as f64;
        }
    }

    fn choose(&mut self, weights: &[f64], is_last: bool) -> usize {
        if is_last {
            return (0..weights.len()).max_by(|&one, &other| weights[one].total_cmp(&weights[other])).unwrap_or(0);
        }
        let mut left = self.random.random::<f64>() * weights.iter().sum::<f64>();
        let exhausts = |weight: &f64| {
            left -= weight;
            left < 0.0
        };
        weights.iter().position(exhausts).unwrap_or(0)
    }

    /// Filters forwards through a run and chooses backwards. Returns how well its new clusters suit it.
    fn reassign(&mut self, run: Range<usize>, is_last: bool) -> f64 {
        self.count(run.clone(), -1);
        let size_logs: Vec<f64> = self.sizes.iter().map(|&size| (size as f64 / self.smoothing).ln_1p()).collect();
        let (mut before, mut filtered) = (vec![1.0; self.clusters], Vec::new());
        self.lean_to(&mut before, run.start.checked_sub(1).map(|last| self.assignments[last]));
        for document in &self.features.documents[run.clone()] {
            let logs = self.log_likelihoods(document, &size_logs);
            let mut weights = logs.clone();
            normalize_logs(&mut weights);
            weights.iter_mut().zip(&before).for_each(|(weight, before)| *weight *= before);
            let (staying, moving) =
                (self.stickiness / weights.iter().sum::<f64>(), (1.0 - self.stickiness) / self.clusters as f64);
            before.iter_mut().zip(&weights).for_each(|(next, weight)| *next = staying * weight + moving);
            filtered.push((logs, weights));
        }
        let mut fit = 0.0;
        for (number, (logs, mut weights)) in run.clone().zip(filtered).rev() {
            self.lean_to(&mut weights, self.assignments.get(number + 1).copied());
            self.assignments[number] = self.choose(&weights, is_last);
            fit += logs[self.assignments[number]];
        }
        self.count(run, 1);
        fit
    }

    /// How well the clusters suit their documents, and each document's cluster.
    fn run(mut self) -> (f64, Vec<usize>) {
        let documents = self.assignments.len();
        let longest = if self.stickiness > 0.0 { (documents / self.clusters / 4).clamp(1, RUN_DOCUMENTS) } else { 1 };
        let mut fit = 0.0;
        for round in 1..=ROUNDS {
            let mut start = 0;
            fit = 0.0;
            while start < documents {
                let end = documents.min(start + self.random.random_range(longest.div_ceil(2)..=longest));
                fit += self.reassign(start..end, round == ROUNDS);
                start = end;
            }
        }
        (fit, self.assignments)
    }
}

impl CategoryTrainer {
    /// A number of clusters that suits the amount of text: 2 for a few pages, up to 32 from a million words.
    pub fn suitable_clusters(&self) -> usize {
        (self.tokens().isqrt() / 30).clamp(2, 32).min(self.pieces.len())
    }

    /// Gives each document one of at most `clusters` new categories, in place of any label. They are named by number
    /// from the largest. The same seed gives the same ones.
    pub fn cluster(&mut self, clusters: usize, seed: u64) -> Result<Clustering> {
        if self.pieces.is_empty() {
            return Err(Error::NoText);
        }
        let most = MAX_CATEGORIES.min(self.pieces.len());
        if !(1..=most).contains(&clusters) {
            return Err(Error::InvalidOption(format!("this text can have from 1 to {most} clusters, not {clusters}")));
        }
        let features = Features::new(self.pieces.iter().map(|piece| self.text_of(piece)), MAX_CELLS / clusters);
        let (used_order, mut seeds) = (features.neighbours_are_related(), Pcg64::seed_from_u64(seed));
        let attempts = (0..(ATTEMPTS.1 / self.tokens()).clamp(1, ATTEMPTS.0)).map(|_| Pcg64::from_rng(&mut seeds));
        let attempt = |random| Sampler::new(&features, clusters, used_order, random).run();
        let results: Vec<_> = attempts.collect::<Vec<_>>().into_par_iter().map(attempt).collect();
        let (_, assignments) = results.into_iter().max_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or_default();

        let mut sizes = vec![0; clusters];
        self.pieces.iter().zip(&assignments).for_each(|(piece, &cluster)| sizes[cluster] += self.text_of(piece).len());
        let mut largest_first: Vec<usize> = (0..clusters).filter(|&cluster| sizes[cluster] > 0).collect();
        largest_first.sort_by_key(|&cluster| Reverse(sizes[cluster]));
        for (piece, cluster) in self.pieces.iter_mut().zip(assignments) {
            piece.category = largest_first.iter().position(|&other| other == cluster);
        }
        self.rename((1..=largest_first.len()).map(|number| number.to_string()).collect());
        Ok(Clustering { clusters: largest_first.len(), used_order })
    }
}
