//! The general model's n-grams, each with what the categories know of it.

use super::weights::{Case, Followers, Situation, Step, Weights};
use crate::category::lists::{ContextWeights, LevelBuilder, Mixture, rounded, width_for};
use crate::category::path::Path;
use crate::{BEGIN, Model, Result, UNKNOWN, WordId};

/// A category's liking for a word is `FLOOR + (count - DISCOUNT) / expected count`, scaled to sum to one.
const FLOOR: f32 = 0.45;
const DISCOUNT: f32 = 0.8;
/// A category counts as this many words larger than it is, so that a tiny one stays near the general model. In a small
/// corpus the words are a share of the average category's.
const SHRINKING_WORDS: f32 = 2000.0;
const SHRINKING_SHARE: f32 = 0.1;
/// An n-gram that repeats within one category says less about the others than one that is spread over them. In its
/// general share, each category's count is raised to this power.
const REPEATS_POWER: f32 = 0.8;
/// A list of at least this many categories, and this share of them, is filled up, to be read as one vector.
const FILLED_FROM: (usize, f32) = (4, 0.25);

/// An n-gram of some model, at its place in the general one.
#[derive(Clone, Copy, Default)]
struct Gram {
    place: u32,
    context: u32,
    word: WordId,
    /// The part of its probability that does not come from backing off.
    share: f32,
    count: u32,
}

/// An n-gram in one category.
#[derive(Clone, Copy, Default)]
struct Own {
    place: u32,
    category: u32,
    /// For a unigram, what the category's liking has above its floor.
    share: f32,
    count: u32,
    followers: Followers,
    /// The sum of the followers' general shares, each times the category's liking for its word.
    liked_mass: f32,
}

/// The n-grams of one order.
#[derive(Default)]
struct Level {
    /// By place, as are the followers and the starts of the lists in `own`.
    general: Vec<Gram>,
    followers: Vec<Followers>,
    starts: Vec<usize>,
    own: Vec<Own>,
}

impl Level {
    fn range(&self, place: u32) -> std::ops::Range<usize> {
        self.starts[place as usize]..self.starts[place as usize + 1]
    }

    fn find(&self, place: u32, category: u32) -> Option<usize> {
        let range = self.range(place);
        Some(range.start + self.own[range].binary_search_by_key(&category, |own| own.category).ok()?)
    }

    fn arrange(&mut self, categories: usize) {
        self.own.sort_unstable_by_key(|own| (own.place, own.category));
        let sorted = std::mem::take(&mut self.own);
        for list in sorted.chunk_by(|one, other| one.place == other.place) {
            let (place, start) = (list[0].place, self.own.len());
            self.starts.resize(place as usize + 1, start);
            if list.len() < FILLED_FROM.0 || (list.len() as f32) < FILLED_FROM.1 * categories as f32 {
                self.own.extend_from_slice(list);
                continue;
            }
            self.own.extend((0..width_for(categories) as u32).map(|category| Own {
                place,
                category,
                ..Own::default()
            }));
            list.iter().for_each(|own| self.own[start + own.category as usize] = *own);
        }
        self.starts.resize(self.general.len() + 1, self.own.len());
    }

    fn discount_repeats(&mut self) {
        for (gram, list) in self.general.iter_mut().zip(self.starts.windows(2)).filter(|(gram, _)| gram.count > 1) {
            let counts = self.own[list[0]..list[1]].iter().filter(|own| own.count > 1).map(|own| own.count as f32);
            let repeats: f32 = counts.map(|count| count - count.powf(REPEATS_POWER)).sum();
            gram.share = rounded(gram.share * (1.0 - repeats / gram.count as f32));
        }
    }
}

/// Everything that the weights are computed from.
pub(super) struct Tally {
    general: Model,
    levels: Vec<Level>,
    /// For each category, and for the padding: its liking for an unseen word, and its share of the text.
    floors: Vec<f32>,
    sizes: Vec<f32>,
}

/// A [`Tally`] that lacks some categories.
pub(super) struct Builder {
    tally: Tally,
    categories: usize,
}

/// Gives `visit` the level and the place in `general` of each of a model's n-grams but its unigrams.
fn for_each_gram(model: &Model, general: &Model, mut visit: impl FnMut(usize, Gram)) -> Result<()> {
    let ids: Vec<WordId> = model.vocabulary().words().map(|word| general.vocabulary().id(word)).collect();
    let mut path = Path::default();
    (1..model.order()).try_for_each(|level| {
        model.for_each_ngram(level + 1, |ngram| {
            let own = path.locate(model, ngram.words.iter().copied());
            let there = path.locate(general, ngram.words.iter().map(|&word| ids[word as usize]));
            if let Some(([context, suffix, _], [general_context, _, general_ngram])) = own.zip(there) {
                let backed_off = 10f64.powf(f64::from(context.backoff) + f64::from(suffix.log10));
                let share = (10f64.powf(ngram.log10.into()) - backed_off).max(0.0) as f32;
                let (word, count) = (ids[ngram.words[level] as usize], ngram.count.unwrap_or(1));
                visit(level, Gram { place: general_ngram.index, context: general_context.index, word, share, count });
            }
            Ok(())
        })
    })
}

impl Builder {
    /// `exact` is the general model in the fast layout.
    pub fn new(general: Model, exact: &Model, categories: usize) -> Result<Self> {
        let mut levels: Vec<Level> = (0..general.order()).map(|_| Level::default()).collect();
        let mut add = |level: usize, gram: Gram| {
            let grams = &mut levels[level].general;
            grams.resize(grams.len().max(gram.place as usize + 1), Gram::default());
            grams[gram.place as usize] = Gram { share: rounded(gram.share), ..gram };
        };
        exact.for_each_ngram(1, |ngram| -> Result<()> {
            let word = general.vocabulary().id(exact.vocabulary().word(ngram.words[0]));
            let share = if word == BEGIN { 0.0 } else { 10f32.powf(ngram.log10) };
            add(0, Gram { place: word, context: 0, word, share, count: 0 });
            Ok(())
        })?;
        for_each_gram(exact, &general, add)?;
        let width = width_for(categories);
        Ok(Self { tally: Tally { general, levels, floors: vec![0.0; width], sizes: vec![0.0; width] }, categories })
    }

    /// Adds a category's model, and the words of its text as the general model numbers them.
    pub fn add(&mut self, category: usize, model: &Model, words: impl Iterator<Item = WordId>) -> Result<()> {
        let Tally { general, levels, sizes, .. } = &mut self.tally;
        let own = |place, share, count| Own { place, category: category as u32, share, count, ..Own::default() };
        let (mut counts, unigrams) = (vec![0u32; general.vocabulary().len()], &mut levels[0]);
        words.for_each(|word| counts[word as usize] += 1);
        sizes[category] = counts.iter().map(|&count| u64::from(count)).sum::<u64>() as f32;
        for (word, &count) in (0..).zip(&counts).filter(|&(word, &count)| count > 0 || word == BEGIN) {
            unigrams.general[word as usize].count += count;
            unigrams.own.push(own(word, 0.0, count));
        }
        for_each_gram(model, general, |level, gram| levels[level].own.push(own(gram.place, gram.share, gram.count)))
    }

    pub fn finish(self) -> Tally {
        let Self { mut tally, categories } = self;
        tally.levels.iter_mut().for_each(|level| level.arrange(categories));
        tally.estimate_likings(categories);
        tally.levels[1..].iter_mut().for_each(Level::discount_repeats);
        (1..tally.levels.len()).for_each(|level| tally.count_followers(level));
        tally
    }
}

impl Tally {
    fn estimate_likings(&mut self, categories: usize) {
        let (Level { general, own, .. }, total) = (&mut self.levels[0], self.sizes.iter().sum::<f32>());
        let shrinking = SHRINKING_WORDS.min(SHRINKING_SHARE * total / categories as f32);
        let floor_mass = f64::from(FLOOR) * general.iter().map(|word| f64::from(word.share)).sum::<f64>();
        let mut masses = vec![floor_mass; self.floors.len()];
        for own in own.iter_mut().filter(|own| own.count > 0) {
            let (word, size) = (&general[own.place as usize], self.sizes[own.category as usize]);
            own.share = (own.count as f32 - DISCOUNT) / (word.count as f32 * (size + shrinking) / total);
            masses[own.category as usize] += f64::from(own.share * word.share);
        }
        own.iter_mut().for_each(|own| own.share = rounded(own.share / masses[own.category as usize] as f32));
        self.floors.iter_mut().zip(masses).for_each(|(floor, mass)| *floor = FLOOR / mass as f32);
        self.sizes.iter_mut().for_each(|size| *size = (*size + 1.0) / total);
    }

    fn liking(&self, word: WordId, category: u32) -> f32 {
        let words = &self.levels[0];
        self.floors[category as usize] + words.find(word, category).map_or(0.0, |at| words.own[at].share)
    }

    /// Sums the n-grams of a level up in their contexts.
    fn count_followers(&mut self, level: usize) {
        let (contexts, grams) = (&self.levels[level - 1], &self.levels[level]);
        let mut followers = vec![Followers::default(); contexts.general.len()];
        let mut sums = vec![(Followers::default(), 0f64); contexts.own.len()];
        for gram in grams.general.iter().filter(|gram| gram.count > 0) {
            followers[gram.context as usize].add(gram.share, gram.count);
            for at in contexts.range(gram.context) {
                sums[at].1 += f64::from(gram.share * self.liking(gram.word, contexts.own[at].category));
            }
            for own in grams.own[grams.range(gram.place)].iter().filter(|own| own.count > 0) {
                if let Some(at) = contexts.find(gram.context, own.category) {
                    sums[at].0.add(own.share, own.count);
                }
            }
        }
        let contexts = &mut self.levels[level - 1];
        contexts.followers = followers;
        for (own, (followers, liked_mass)) in contexts.own.iter_mut().zip(sums) {
            (own.followers, own.liked_mass) = (followers, liked_mass as f32);
        }
    }

    /// A context, for the category at `own` in its level or else for those that are not listed. `None` if no word
    /// follows it.
    fn situation(&self, level: usize, place: u32, own: Option<usize>) -> Option<Situation> {
        let contexts = &self.levels[level];
        let general = *contexts.followers.get(place as usize).filter(|followers| followers.types > 0)?;
        Some(match own.map(|at| &contexts.own[at]) {
            Some(own) => {
                Situation::listed(level, general, own.followers, own.liked_mass, self.sizes[own.category as usize])
            }
            None => Situation::unlisted(level, general),
        })
    }

    /// What the probability of each known word of a held-out sentence is made of.
    pub fn cases(&self, category: usize, words: &[WordId]) -> Vec<Case> {
        let (category, mut path, mut cases) = (category as u32, Path::at_start(&self.general), Vec::new());
        for &word in words {
            let contexts = path.clone();
            path.advance(&self.general, word);
            if word == UNKNOWN {
                continue;
            }
            let liking = self.liking(word, category);
            let step = |(level, context): (usize, &crate::layout::Node)| {
                let listed = self.levels[level].find(context.index, category);
                let situation = self.situation(level, context.index, listed)?;
                let (grams, place) = (&self.levels[level + 1], path.nodes().get(level + 1).map(|node| node.index));
                let general = place.map_or(0.0, |place| grams.general[place as usize].share);
                let own = place.and_then(|place| grams.find(place, category)).map_or(0.0, |at| grams.own[at].share);
                Some(Step { situation, general: if listed.is_some() { general * liking } else { general }, own })
            };
            let steps = contexts.nodes().iter().enumerate().map_while(step).collect();
            cases.push(Case { unigram: self.levels[0].general[word as usize].share * liking, steps });
        }
        cases
    }

    pub fn mixture(&self, weights: &Weights) -> Result<Mixture> {
        // What each listed category multiplies its own shares by, in the contexts of the level below.
        let (mut levels, mut own_weights) = (Vec::new(), Vec::<f32>::new());
        let (mut own, mut context) = (Vec::new(), Vec::new());
        for (number, level) in self.levels.iter().enumerate() {
            let (mut lists, mut next_own_weights) = (LevelBuilder::new(), vec![0.0; level.own.len()]);
            for (place, gram) in (0..).zip(&level.general) {
                let weight = |category| match number.checked_sub(1) {
                    Some(below) => self.levels[below].find(gram.context, category).map_or(0.0, |at| own_weights[at]),
                    None => 1.0,
                };
                own.clear();
                let listed = level.own[level.range(place)].iter();
                own.extend(listed.map(|own| (own.category as usize, own.share * weight(own.category))));
                context.clear();
                for at in [None].into_iter().chain(level.range(place).map(Some)) {
                    let Some(situation) = self.situation(number, place, at) else { break };
                    let [general, own, backoff] = weights.of(&situation);
                    context.push(ContextWeights { general, backoff });
                    at.into_iter().for_each(|at| next_own_weights[at] = own);
                }
                lists.push(gram.share, &own, &context)?;
            }
            levels.push(lists.finish());
            own_weights = next_own_weights;
        }
        Ok(Mixture { levels, floors: self.floors.clone().into() })
    }
}
