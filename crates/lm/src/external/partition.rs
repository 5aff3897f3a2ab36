//! Dividing records among ranges of words.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use rayon::prelude::*;

use super::{Spool, SpoolWriter, Workspace};
use crate::WordId;
use crate::error::Spilled;

/// Consecutive ranges of word ids. A range is one word, or has few enough records to handle in memory.
pub(crate) struct Partitions {
    ranges: Vec<Range<WordId>>,
    of_word: Vec<u32>,
}

impl Partitions {
    /// `records` says how many records each word has.
    pub fn new(records: impl Iterator<Item = usize>, most_records: usize) -> Self {
        let (mut ranges, mut of_word, mut filled) = (Vec::<Range<WordId>>::new(), Vec::new(), 0);
        for (word, count) in (0..).zip(records) {
            match ranges.last_mut() {
                Some(range) if filled + count <= most_records => range.end += 1,
                _ => {
                    ranges.push(word..word + 1);
                    filled = 0;
                }
            }
            filled += count;
            of_word.push(ranges.len() as u32 - 1);
        }
        Self { ranges, of_word }
    }

    pub fn ranges(&self) -> &[Range<WordId>] {
        &self.ranges
    }

    /// Runs `work` on every item, in up to `lanes` parallel runs of neighbouring items of about equal total `weight`.
    /// Returns its results, and for each partition the records that were posted to it, all in the items' order.
    pub fn distribute<Item: Send, Done: Send, T: Pod + Send + Sync>(
        &self,
        workspace: &Arc<Workspace>,
        lanes: usize,
        items: Vec<Item>,
        weight: impl Fn(&Item) -> usize,
        work: impl Fn(Item, &mut Mailbag<T>) -> Spilled<Done> + Sync,
    ) -> Spilled<(Vec<Done>, Vec<Spool<T>>)> {
        let run = |lane: Vec<Item>| {
            let spools = self.ranges.iter().map(|_| SpoolWriter::new(workspace)).collect();
            let mut bag = Mailbag { of_word: &self.of_word, spools };
            let done = lane.into_iter().map(|item| work(item, &mut bag)).collect::<Spilled<Vec<_>>>()?;
            Ok((done, bag.spools.iter_mut().map(SpoolWriter::take).collect::<Spilled<Vec<_>>>()?))
        };
        let lanes = Self::lanes(items, lanes, weight).into_par_iter().map(run).collect::<Spilled<Vec<_>>>()?;
        let (mut all_done, mut inboxes) = (Vec::new(), vec![Spool::default(); self.ranges.len()]);
        for (done, posted) in lanes {
            all_done.extend(done);
            inboxes.iter_mut().zip(posted).for_each(|(inbox, records)| inbox.append(records));
        }
        Ok((all_done, inboxes))
    }

    /// Cuts `items` into at most `count` runs of about equal weight.
    pub fn lanes<Item>(items: Vec<Item>, count: usize, weight: impl Fn(&Item) -> usize) -> Vec<Vec<Item>> {
        let share = items.iter().map(&weight).sum::<usize>() / count + 1;
        let mut lanes: Vec<Vec<Item>> = (0..count).map(|_| Vec::new()).collect();
        let mut before = 0;
        for item in items {
            let own = weight(&item);
            lanes[(before + own / 2) / share].push(item);
            before += own;
        }
        lanes.retain(|lane| !lane.is_empty());
        lanes
    }
}

/// Takes records to the partition of a word.
pub(crate) struct Mailbag<'a, T: Pod> {
    of_word: &'a [u32],
    spools: Vec<SpoolWriter<T>>,
}

impl<T: Pod> Mailbag<'_, T> {
    #[inline(always)]
    pub fn post(&mut self, word: WordId, record: T) -> Spilled {
        self.spools[self.of_word[word as usize] as usize].push(record)
    }
}
