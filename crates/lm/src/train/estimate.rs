//! The stages of estimation, from numbered text to a trie.

use rayon::prelude::*;

use super::count::{CountedLevel, Counter, Rules};
use super::discount::CountsOfCounts;
use super::interpolate::Interpolation;
use super::window::{Shape, last_ngram};
use super::{Discounts, OrderReport, Report, Trainer};
use crate::error::Spilled;
use crate::external::{Key, Partitions, Plan, Spool, sort, with_key};
use crate::numbering::{Numbering, Renumbered};
use crate::trie::Trie;
use crate::{BEGIN, END, Error, MAX_ORDER, Result, UNKNOWN, WordId};

/// The text with what is known of its words.
struct Text {
    pieces: Vec<Spool<WordId>>,
    new_ids: Vec<WordId>,
    /// How often each word occurs, by new id.
    frequencies: Vec<u32>,
}

struct Counts {
    partitions: Partitions,
    plan: Plan,
    levels: Vec<Vec<CountedLevel>>,
    counts_of_counts: [CountsOfCounts; MAX_ORDER],
}

impl Trainer {
    pub(super) fn estimate(mut self, numbering: Numbering) -> Result<(Trie, Report)> {
        self.end_piece()?;
        let sentences = self.frequencies[END as usize];
        let tokens = self.frequencies.iter().sum::<u64>() - sentences;
        self.frequencies[BEGIN as usize] = sentences;
        if sentences == 0 {
            return Err(Error::NoText);
        }
        if self.frequencies.iter().any(|&frequency| frequency > u32::MAX.into()) {
            return Err(Error::TooLarge("a word may occur at most 4,294,967,295 times"));
        }
        let Renumbered { new_ids, vocabulary } = self.renumber(numbering);
        let Self { options, workspace, words, frequencies: old_frequencies, pieces, .. } = self;
        let all_words = words.len();
        drop(words);
        let mut frequencies = vec![0; all_words];
        new_ids.iter().zip(old_frequencies).for_each(|(&id, frequency)| frequencies[id as usize] = frequency as u32);

        let newest = all_words as WordId - 1;
        let last_ngrams = pieces.par_iter().map(|piece| last_ngram(piece.clone(), newest, options.order));
        let last_ngram = last_ngrams.try_reduce(Vec::new, |one, other| Ok(one.max(other)))?;
        let rules = Rules {
            options: &options,
            shape: Shape::new(options.order, all_words),
            all_words,
            kept_words: vocabulary.len() as WordId,
            last_ngram: last_ngram.iter().map(|&id| new_ids[id as usize]).collect(),
            workspace: &workspace,
        };
        let text = Text { pieces, new_ids, frequencies };
        let counts = with_key!(rules.shape.bits(), K => count::<K>(text, &rules))?;

        let report_on = |level: usize| OrderReport::new(level + 1, counts.counts_of_counts[level], options.fallback);
        let mut orders = (0..options.order).map(report_on).collect::<Result<Vec<_>>>()?;
        let discounts: Vec<Discounts> = orders.iter().map(|order| order.discounts).collect();
        let Counts { partitions, plan, levels, .. } = counts;
        let (options, lanes) = (&options, plan.lanes);
        let interpolation =
            Interpolation { options, discounts: &discounts, partitions: &partitions, lanes, workspace: &workspace };
        let trie = Trie { vocabulary, parts: interpolation.run(levels)?, has_counts: true, workspace };
        orders.iter_mut().zip(trie.sizes()).for_each(|(order, kept)| order.kept = kept);
        let (skipped_symbols, spilled_bytes) = (self.skipped_symbols, trie.workspace.spilled_bytes());
        Ok((
            trie,
            Report { sentences, tokens, skipped_symbols, orders, spilled_bytes, needed_memory: plan.needed_memory },
        ))
    }

    fn renumber(&self, numbering: Numbering) -> Renumbered {
        let mut is_listed = vec![self.options.limit_vocabulary.is_none(); self.words.len()];
        for id in self.options.limit_vocabulary.iter().flatten().filter_map(|word| self.words.get(word)) {
            is_listed[id as usize] = true;
        }
        let threshold = self.options.threshold(0);
        let frequency = |id: WordId| Some(self.frequencies[id as usize]).filter(|&count| count > threshold);
        numbering.apply(
            self.words.len(),
            |id| self.words.word(id),
            |id| frequency(id).filter(|_| is_listed[id as usize]),
        )
    }
}

impl OrderReport {
    fn new(order: usize, counts: CountsOfCounts, fallback: Option<Discounts>) -> Result<Self> {
        let (discounts, fallback_cause) = match (Discounts::estimate(counts), fallback) {
            (Ok(discounts), _) => (discounts, None),
            (Err(cause), Some(fallback)) => (fallback, Some(cause)),
            (Err(cause), None) => return Err(Error::Discounts { order, cause }),
        };
        Ok(Self { seen: counts.total(), kept: 0, discounts, fallback_cause })
    }
}

/// Sends each window to the partition of its first word, then sorts and counts each partition.
fn count<K: Key>(text: Text, rules: &Rules) -> Spilled<Counts> {
    let Text { pieces, new_ids, frequencies } = text;
    let workspace = rules.workspace;
    let windows = frequencies.iter().map(|&frequency| frequency as usize);
    let plan = workspace.plan(rules.all_words, windows.clone().sum::<usize>() * size_of::<K>());
    let partitions = Partitions::new(windows, plan.partition_bytes / size_of::<K>().max(16));
    let lacks_unknown = frequencies[UNKNOWN as usize] == 0;
    drop(frequencies);
    let (_, inboxes) = partitions.distribute(workspace, plan.lanes, pieces, Spool::len, |piece, bag| {
        rules.shape.post_windows::<K>(piece, &new_ids, bag)
    })?;
    drop(new_ids);

    let count_lane = |lane: Vec<(usize, Spool<K>)>| {
        let (mut counter, mut levels) = (Counter::new(rules), Vec::new());
        for (partition, windows) in lane {
            if partition == 0 && lacks_unknown {
                counter.add_unseen_unknown()?;
            }
            sort(windows, workspace, plan.run_bytes, |sorted| counter.add(sorted))?;
            levels.push(counter.finish_partition()?);
        }
        Ok((levels, counter.counts_of_counts()))
    };
    let lanes = Partitions::lanes(inboxes.into_iter().enumerate().collect(), plan.lanes, |(_, inbox)| inbox.len());
    let mut counts = Counts { partitions, plan, levels: Vec::new(), counts_of_counts: Default::default() };
    for (levels, tallies) in lanes.into_par_iter().map(count_lane).collect::<Spilled<Vec<_>>>()? {
        counts.levels.extend(levels);
        counts.counts_of_counts.iter_mut().zip(tallies).for_each(|(total, more)| *total += more);
    }
    Ok(counts)
}
