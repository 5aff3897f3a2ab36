//! What the categories add to each n-gram of the general model, and every category's probability of a word at once.
//!
//! A word's probability starts as its general unigram times the category's liking for it. Each longer context then
//! makes it `own + share × general × liking + backoff × shorter`: `own` and `share` are the n-gram's discounted
//! shares in the category and in all text, and `general` and `backoff` are the context's weights.
//!
//! An n-gram's list is a head, a cell for each category that has it, and if it is a context the two weights of the
//! other categories, each listed one's `general` and each listed one's `backoff`. A list with many categories has all.

use sentval_store::{Array, Store, Writer};

use super::section;
use crate::Result;
use crate::layout::prefetch;

/// How many categories a model may have.
pub(super) const MAX_CATEGORIES: usize = 1000;

/// A cell is an `f32` whose lowest bits are a category or, in a head, the length of the list.
const NUMBER: u32 = (1 << 10) - 1;
const IS_CONTEXT: u32 = 1 << 31;
/// Rows are padded to a multiple of this.
const LANES: usize = 8;
/// Where the list of an n-gram that is absent starts.
pub(super) const EMPTY: u32 = 0;
/// The least part of its prior that a category's weight keeps, so that no text is long enough to underflow it.
const LEAST_WEIGHT: f32 = 1e-20;

pub(super) fn width_for(categories: usize) -> usize {
    categories.next_multiple_of(LANES)
}

fn pack(value: f32, number: usize) -> u32 {
    (value.to_bits() + NUMBER / 2) & !NUMBER | number as u32
}

#[inline(always)]
fn value(cell: u32) -> f32 {
    f32::from_bits(cell & !(NUMBER | IS_CONTEXT))
}

/// A share as it will be read back.
pub(super) fn rounded(share: f32) -> f32 {
    value(pack(share, 0))
}

/// What a context multiplies the general share and the shorter context's probability by.
#[derive(Clone, Copy)]
pub(super) struct ContextWeights {
    pub general: f32,
    pub backoff: f32,
}

/// The lists of one order, by the n-grams' places in the general model.
pub(super) struct Level {
    starts: Array<u32>,
    cells: Array<u32>,
}

/// Makes a [`Level`], place by place.
pub(super) struct LevelBuilder {
    starts: Vec<u32>,
    cells: Vec<u32>,
}

impl LevelBuilder {
    pub fn new() -> Self {
        Self { starts: Vec::new(), cells: vec![0] }
    }

    /// `context` has the weights of the categories that are not listed, and then of each that is.
    pub fn push(&mut self, share: f32, own: &[(usize, f32)], context: &[ContextWeights]) -> Result<()> {
        let too_large = |_| crate::Error::TooLarge("the categories take at most 16 GB at each order; prune them");
        self.starts.push(self.cells.len().try_into().map_err(too_large)?);
        self.cells.push(pack(share, own.len()) | if context.is_empty() { 0 } else { IS_CONTEXT });
        self.cells.extend(own.iter().map(|&(category, value)| pack(value, category)));
        if let [others, listed @ ..] = context {
            self.cells.extend([others.general, others.backoff].map(f32::to_bits));
            self.cells.extend(listed.iter().map(|weights| weights.general.to_bits()));
            self.cells.extend(listed.iter().map(|weights| weights.backoff.to_bits()));
        }
        Ok(())
    }

    pub fn finish(self) -> Level {
        Level { starts: self.starts.into(), cells: self.cells.into() }
    }
}

#[derive(Default)]
struct List<'a> {
    share: f32,
    own: &'a [u32],
    /// Empty unless it is a context; it may run on into other lists.
    weights: &'a [u32],
}

impl Level {
    #[inline(always)]
    fn list(&self, start: u32) -> List<'_> {
        let Some([head, rest @ ..]) = self.cells.get(start as usize..) else { return List::default() };
        let Some((own, weights)) = rest.split_at_checked((head & NUMBER) as usize) else { return List::default() };
        List { share: value(*head), own, weights: if head & IS_CONTEXT == 0 { &[] } else { weights } }
    }
}

impl List<'_> {
    #[inline(always)]
    fn add_own(&self, row: &mut [f32]) {
        if self.own.len() == row.len() {
            return row.iter_mut().zip(self.own).for_each(|(sum, &cell)| *sum += value(cell));
        }
        for &cell in self.own {
            if let Some(sum) = row.get_mut((cell & NUMBER) as usize) {
                *sum += value(cell);
            }
        }
    }

    /// As a context, turns the probabilities after its suffix into those after it, but for the categories' own shares.
    /// `None` if it is no context.
    #[inline(always)]
    fn extend(&self, share: f32, likings: &[f32], row: &mut [f32], shorter: &mut [f32]) -> Option<()> {
        let float = f32::from_bits;
        let (&[general, backoff], listed) = self.weights.split_first_chunk()?;
        let (generals, backoffs) = listed.get(..2 * self.own.len())?.split_at(self.own.len());
        if self.own.len() == row.len() {
            for ((probability, liking), (&general, &backoff)) in
                row.iter_mut().zip(likings).zip(generals.iter().zip(backoffs))
            {
                *probability = share * float(general) * liking + float(backoff) * *probability;
            }
            return Some(());
        }
        shorter.copy_from_slice(row);
        row.iter_mut().for_each(|probability| *probability = share * float(general) + float(backoff) * *probability);
        for (&cell, (&general, &backoff)) in self.own.iter().zip(generals.iter().zip(backoffs)) {
            let category = (cell & NUMBER) as usize;
            let probability = row.get_mut(category)?;
            *probability = share * float(general) * likings[category] + float(backoff) * shorter[category];
        }
        Some(())
    }
}

/// Every category's interpolated model.
pub(super) struct Mixture {
    pub levels: Vec<Level>,
    /// Each category's liking for a word that it never saw.
    pub floors: Array<f32>,
}

/// Room for the rows that [`Mixture::probabilities`] works in.
#[derive(Clone, Default)]
pub(super) struct Rows(Vec<f32>);

impl Mixture {
    pub fn open(store: &Store, prefix: &str, order: usize, categories: usize) -> Result<Self> {
        let level = |order| -> Result<Level> {
            let array = |part| store.array(&section(prefix, &format!("{order}.{part}")));
            Ok(Level { starts: array("starts")?, cells: array("cells")? })
        };
        let floors: Array<f32> = store.array(&section(prefix, "floors"))?;
        if !(1..=MAX_CATEGORIES).contains(&categories) || floors.len() != width_for(categories) {
            return Err(store.corrupt(&section(prefix, "floors"), "does not fit the categories").into());
        }
        Ok(Self { levels: (1..=order).map(level).collect::<Result<_>>()?, floors })
    }

    pub fn write(&self, writer: &mut Writer, prefix: &str) -> Result<()> {
        for (order, level) in (1..).zip(&self.levels) {
            writer.add(&section(prefix, &format!("{order}.starts")), &level.starts)?;
            writer.add(&section(prefix, &format!("{order}.cells")), &level.cells)?;
        }
        Ok(writer.add(&section(prefix, "floors"), &self.floors)?)
    }

    /// The same lists for a model whose n-grams have moved, at each order, from one place to another.
    pub fn moved(&self, places: &[Vec<(u32, u32)>]) -> Self {
        let level = |(level, places): (usize, &Vec<(u32, u32)>)| {
            let mut starts = vec![EMPTY; places.iter().map(|&(_, to)| to as usize + 1).max().unwrap_or(0)];
            places.iter().for_each(|&(from, to)| starts[to as usize] = self.start(level, from));
            Level { starts: starts.into(), cells: self.levels[level].cells.clone() }
        };
        Self { levels: places.iter().enumerate().map(level).collect(), floors: self.floors.clone() }
    }

    /// How long a row is.
    pub fn width(&self) -> usize {
        self.floors.len()
    }

    /// Where the list of the n-gram at a place starts.
    #[inline(always)]
    pub fn start(&self, level: usize, place: u32) -> u32 {
        self.levels[level].starts.get(place as usize).copied().unwrap_or(EMPTY)
    }

    /// Starts fetching the lists of a word's n-grams.
    #[inline(always)]
    pub fn prefetch(&self, ngrams: &[u32]) {
        for (level, &start) in self.levels.iter().zip(ngrams) {
            prefetch(&level.cells, start as usize);
            prefetch(&level.cells, start as usize + 16);
        }
    }

    /// Each category's liking for the word whose list starts at `unigram`: its probability there over that in all
    /// text. These are the Naive Bayes classifier's likelihoods.
    pub fn likings<'a>(&self, unigram: u32, rows: &'a mut Rows) -> &'a [f32] {
        rows.0.clear();
        rows.0.extend_from_slice(&self.floors);
        self.levels[0].list(unigram).add_own(&mut rows.0);
        &rows.0
    }

    /// Each category's probability of a word, from the starts of the n-grams that end before it and at it. `width` is
    /// [`Self::width`], which a caller may know as a constant.
    #[inline(always)]
    pub fn probabilities<'a>(&self, width: usize, contexts: &[u32], ngrams: &[u32], rows: &'a mut Rows) -> &'a [f32] {
        rows.0.resize(3 * width, 0.0);
        let (likings, rest) = rows.0[..3 * width].split_at_mut(width);
        let (row, shorter) = rest.split_at_mut(width);
        let unigram = self.levels[0].list(ngrams[0]);
        likings.copy_from_slice(&self.floors[..width]);
        unigram.add_own(likings);
        row.iter_mut().zip(&*likings).for_each(|(probability, liking)| *probability = unigram.share * liking);
        for ((levels, &context), &ngram) in self.levels.windows(2).zip(contexts).zip(&ngrams[1..]) {
            let ngram = levels[1].list(ngram);
            if levels[0].list(context).extend(ngram.share, likings, row, shorter).is_none() {
                break;
            }
            ngram.add_own(row);
        }
        row
    }

    /// The mixed probability of each word, by id, if it had never followed these contexts.
    pub fn backed_off(&self, contexts: &[u32], weights: &[f32]) -> impl Iterator<Item = f32> {
        let (mut weights, mut shorter) = (weights.to_vec(), weights.to_vec());
        for (level, &context) in self.levels.iter().zip(contexts) {
            level.list(context).extend(0.0, &self.floors, &mut weights, &mut shorter);
        }
        let (floor, words) = (dot(&weights, &self.floors), &self.levels[0]);
        words.starts.iter().map(move |&start| {
            let list = words.list(start);
            let weighted = |&cell: &u32| value(cell) * weights.get((cell & NUMBER) as usize).unwrap_or(&0.0);
            list.share * (floor + list.own.iter().map(weighted).sum::<f32>())
        })
    }
}

/// Summed lane by lane, so that it vectorises and is the same on every processor.
#[inline(always)]
pub(super) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    for (left, right) in left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            sums[lane] += left[lane] * right[lane];
        }
    }
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}

/// Returns the mixed probability of a word, and moves the weights to their posterior by Bayes' rule.
#[inline(always)]
pub(super) fn mix(weights: &mut [f32], prior: &[f32], probabilities: &[f32]) -> f32 {
    let mixed = dot(weights, probabilities).max(f32::MIN_POSITIVE);
    let scale = mixed.recip();
    for (weight, (probability, prior)) in weights.iter_mut().zip(probabilities.iter().zip(prior)) {
        *weight = *weight * probability * scale + LEAST_WEIGHT * prior;
    }
    mixed
}
