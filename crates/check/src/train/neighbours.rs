//! Which words lie near one another in spelling and sound.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;
use rayon::prelude::*;

use super::endings::likely_forms;
use super::lists::Lists;
use crate::language::{Morphology, rows};
use crate::lexicon::{Lexicon, WordId, class, flag};
use crate::spelling::{Speller, index_keys};
use crate::tables::{Multimap, hash};
use crate::typos::{Letters, SLIPS, Slip, TypoModel};

/// Words with smaller ids are found through a letter that a misspelling lacks or changes; the rest by sound.
const INDEXED_IDS: WordId = 32_000;
/// Words with smaller ids are offered in place of a real word.
const MEANT_IDS: WordId = 25_000;
const LOOK_ALIKES: usize = 4;
/// Words with smaller ids are typed by habit, so that the fingers can finish one as another.
const HABITUAL_IDS: WordId = 500;

pub fn speller(
    lexicon: &Lexicon,
    lists: &Lists,
    over_regular: &[(CompactString, WordId)],
    keyboard: &[String],
) -> Speller {
    let is_offered = |id: &WordId| {
        let entry = lexicon.entry(*id);
        entry.has(flag::WORD) || entry.has(flag::NAME) && !entry.has(flag::ACRONYM) && *id < MEANT_IDS
    };
    let keys = |id: WordId| {
        index_keys(&lexicon.orthography, lexicon.text(id), id < INDEXED_IDS).into_iter().map(move |key| (key, id))
    };
    let listed = lists.misspellings.iter().flatten().filter_map(|(wrong, right)| Some((wrong, lexicon.find(right)?)));
    let mut listed: Vec<_> = over_regular.iter().map(|(wrong, id)| (wrong, *id)).chain(listed).collect();
    listed.retain(|(wrong, _)| !lexicon.is_word(wrong));
    listed.sort_unstable();
    listed.dedup();
    Speller {
        typos: learn_typos(lists, keyboard, &lexicon.alphabet()),
        near: Multimap::new(ids(lexicon).filter(is_offered).flat_map(keys)),
        listed: Multimap::new(listed.into_iter().map(|(wrong, id)| (hash(wrong), id))),
    }
}

impl Lexicon {
    /// The letters of the commonest words.
    pub fn alphabet(&self) -> Vec<char> {
        let letters = ids(self).take(2000).flat_map(|id| self.text(id).chars()).filter(|letter| letter.is_alphabetic());
        letters.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn ids(lexicon: &Lexicon) -> std::ops::Range<WordId> {
    class::COUNT..lexicon.entries.len() as WordId
}

/// Counts the slips in the listed misspellings, each list weighing the same, on top of a prior from the keyboard.
fn learn_typos(lists: &Lists, keyboard: &[String], alphabet: &[char]) -> TypoModel {
    let (mut made, mut chances) = (vec![0.0f32; SLIPS], vec![0.0f32; SLIPS]);
    let (mut prior, unit_costs) = (vec![0.002f32; SLIPS], TypoModel::default());
    let keys: Vec<(char, f32, f32)> = (keyboard.iter().zip(0u8..))
        .flat_map(|(row, y)| {
            row.chars().zip(0u8..).map(move |(key, x)| (key, f32::from(x) + f32::from(y) / 2.0, f32::from(y)))
        })
        .collect();
    for (&(meant, x, y), &(typed, other_x, other_y)) in keys.iter().flat_map(|a| keys.iter().map(move |b| (a, b))) {
        if (x - other_x).abs() <= 1.0 && (y - other_y).abs() <= 1.0 {
            prior[Slip::Substitute { meant, typed }.index()] = 0.02;
            prior[Slip::Insert { after: meant, typed }.index()] = 0.01;
        }
    }
    prior[SLIPS / 2..].fill(0.02);
    for list in &lists.misspellings {
        let weight = 10_000.0 / list.len() as f32;
        for (typed, meant) in list.iter().filter_map(|(wrong, right)| Letters::new(wrong).zip(Letters::new(right))) {
            let slips = unit_costs.slips(&meant, &typed);
            slips.iter().filter(|_| slips.len() < 4).for_each(|slip| made[slip.index()] += weight);
            for at in 0..=meant.count {
                meant.slips_at(at, alphabet.iter().copied()).for_each(|slip| chances[slip.index()] += weight);
            }
        }
    }
    // The prior counts for little beside the lists, and for all without them.
    let cost = |slip: usize| -((made[slip] + 100.0 * prior[slip]) / (chances[slip] + 300.0)).min(0.5).log10();
    TypoModel { costs: (0..SLIPS).map(cost).collect::<Vec<_>>().into() }
}

/// Pairs each spelling of one dialect with the word that one or two of the language's respellings make of it.
pub fn counterparts(lexicon: &Lexicon, british_and_us: &[(String, String)]) -> Multimap {
    let counterpart = |id: WordId| {
        let dialect = lexicon.entry(id).flags & (flag::ONLY_GB | flag::ONLY_US);
        let respell = |word: &String| {
            let rules =
                british_and_us.iter().map(|(gb, us)| if dialect == flag::ONLY_GB { (gb, us) } else { (us, gb) });
            let places = rules.flat_map(|(old, new)| word.match_indices(old).map(move |(at, _)| (at, old, new)));
            places.map(|(at, old, new)| [&word[..at], new, &word[at + old.len()..]].concat()).collect::<Vec<_>>()
        };
        let once = if dialect == 0 { Vec::new() } else { respell(&lexicon.text(id).into()) };
        let twice: Vec<String> = once.iter().flat_map(respell).collect();
        let mut others = once.iter().chain(&twice).filter_map(|word| lexicon.find(word));
        let other = others.find(|&other| lexicon.entry(other).has(flag::WORD) && !lexicon.entry(other).has(dialect));
        Some((u64::from(id), other?))
    };
    Multimap::new(ids(lexicon).filter_map(counterpart))
}

/// For each real word: those that the language file sets beside it, its homophones, and its likeliest look-alikes.
pub fn confusions(lexicon: &Lexicon, lists: &Lists, rules: &Morphology) -> Multimap {
    let is_meant = |id: WordId| id < MEANT_IDS && lexicon.entry(id).has(flag::WORD) && lexicon.text(id).len() > 1;
    let mut sets: Vec<Vec<WordId>> =
        rows(&rules.confusions).map(|row| row.iter().filter_map(|word| lexicon.find(word)).collect()).collect();
    let listed = sets.len();
    let mut by_sound: BTreeMap<&str, Vec<WordId>> = BTreeMap::new();
    for (word, ways) in lists.pronunciations.iter().filter(|(word, _)| lexicon.is_word(word)) {
        ways.iter().for_each(|(sounds, _)| by_sound.entry(sounds).or_default().extend(lexicon.find(word)));
    }
    sets.extend(by_sound.into_values());
    let mut pairs: Vec<(WordId, WordId)> = Vec::new();
    for (index, set) in sets.iter().enumerate() {
        let all = set.iter().flat_map(|&written| set.iter().map(move |&meant| (written, meant)));
        pairs.extend(all.filter(|&(_, meant)| index < listed || is_meant(meant)));
    }
    for (written, meant) in lists.misspellings.iter().flatten().filter(|(wrong, _)| lexicon.is_word(wrong)) {
        pairs.extend(lexicon.find(written).zip(lexicon.find(meant)));
    }
    let look_alikes = |written: WordId| {
        let (entry, word) = (lexicon.entry(written), lexicon.text(written));
        let found = if entry.has(flag::WORD | flag::NAME) && word.len() > 1 {
            lexicon.suggestions(word, 12, false)
        } else {
            Vec::new()
        };
        let near = found.into_iter().filter(move |suggestion| {
            let advantage = (f32::from(lexicon.entry(suggestion.id).frequency) - f32::from(entry.frequency)) / 27.0;
            is_meant(suggestion.id) && suggestion.cost < 3.0 + advantage.min(1.0)
        });
        let unrelated = near.filter(move |suggestion| !lexicon.other_forms(written).any(|(id, _)| id == suggestion.id));
        unrelated.take(LOOK_ALIKES).map(move |suggestion| (written, suggestion.id))
    };
    pairs.par_extend(
        ids(lexicon)
            .into_par_iter()
            .filter(|&id| id < 3 * MEANT_IDS || lexicon.entry(id).has(flag::WORD))
            .flat_map_iter(look_alikes),
    );
    let habitual = || ids(lexicon).take_while(|&id| id < HABITUAL_IDS).filter(|&id| is_meant(id));
    let starts_alike = |&(first, second): &(WordId, WordId)| {
        let [first, second] = [first, second].map(|id| lexicon.text(id).chars().collect::<Vec<_>>());
        let shared = first.iter().zip(&second).take_while(|(a, b)| a == b).count();
        first.len() == second.len() && shared >= 2 && shared + 2 >= first.len()
    };
    pairs.extend(habitual().flat_map(|written| habitual().map(move |meant| (written, meant))).filter(starts_alike));
    if rules.endings.is_empty() {
        pairs.extend(likely_forms(lexicon));
    }
    pairs.retain(|&(written, meant)| {
        written != meant && !lexicon.counterparts.get(written.into()).any(|id| id == meant)
    });
    pairs.sort_unstable();
    pairs.dedup();
    Multimap::new(pairs.into_iter().map(|(written, meant)| (written.into(), meant)))
}
