//! From cells to feature keys. Each distinct value of a column is looked at once and numbered.

use std::ops::Range;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::template::{MAX_OFFSET, Template};
use super::view::{self, View};
use crate::WordClasses;

/// The numbers of the values before and after a sequence.
const BEFORE: u32 = 0;
const AFTER: u32 = 1;
/// How many other occurrences of a word are looked at: the first in the sequence.
const ECHOES: usize = 3;

/// The key that stands for `key` followed by `value`.
#[inline(always)]
pub fn mix(key: u64, value: u64) -> u64 {
    let product = u128::from(key ^ value ^ 0x2545_F491_4F6C_DD1D) * 0x9E37_79B9_7F4A_7C15;
    (product as u64) ^ (product >> 64) as u64
}

/// An atom, by the indices of its column and of its view among that column's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probe {
    pub column: usize,
    pub view: usize,
    pub offset: isize,
}

/// A template at one shift: it gives each token one feature.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    /// The index of its template.
    pub template: usize,
    pub probes: Vec<Probe>,
    /// Which other occurrence of the word it looks at, if not at the token itself.
    pub echo: Option<usize>,
}

/// Templates, ready to be applied.
#[derive(Clone, Debug)]
pub(crate) struct Features {
    pub templates: Vec<Template>,
    pub slots: Vec<Slot>,
    pub classes: Option<WordClasses>,
    /// For each input column.
    views: Vec<Vec<View>>,
    /// The furthest that a probe looks.
    reach: usize,
    has_echoes: bool,
}

impl Features {
    /// `None` if a template reads a column that is not one of `inputs`, looks too far, or lacks its classes.
    pub fn new(templates: Vec<Template>, inputs: &[&str], classes: Option<&WordClasses>) -> Option<Self> {
        let within_reach = |offset: i32| (-MAX_OFFSET..=MAX_OFFSET).contains(&offset).then_some(offset as isize);
        let (mut views, mut slots) = (vec![Vec::new(); inputs.len()], Vec::new());
        for (index, template) in templates.iter().enumerate() {
            for shift in template.shifts.clone() {
                within_reach(shift)?;
                let mut probes = Vec::new();
                for atom in &template.atoms {
                    let column = inputs.iter().position(|input| *input == atom.column)?;
                    let known: &mut Vec<View> = &mut views[column];
                    let view = known.iter().position(|view| *view == atom.view).unwrap_or_else(|| {
                        known.push(atom.view);
                        known.len() - 1
                    });
                    probes.push(Probe { column, view, offset: within_reach(atom.offset.checked_add(shift)?)? });
                }
                let slot = |echo| Slot { template: index, probes: probes.clone(), echo };
                slots.extend(if template.is_elsewhere {
                    (0..ECHOES).map(Some).map(slot).collect()
                } else {
                    vec![slot(None)]
                });
            }
        }
        let reach = slots.iter().flat_map(|slot| &slot.probes).map(|probe| probe.offset.unsigned_abs()).max();
        let classes = match views.iter().flatten().filter_map(View::class).max() {
            Some(last) => Some(classes.filter(|_| last < WordClasses::VIEWS)?.clone()),
            None => None,
        };
        let has_echoes = templates.iter().any(|template| template.is_elsewhere);
        Some(Self { templates, slots, classes, views, reach: reach.unwrap_or(0), has_echoes })
    }
}

impl Slot {
    #[inline(always)]
    fn seed(&self) -> u64 {
        mix(0, self.template as u64)
    }

    /// The key of the feature whose probes find the values with these numbers.
    #[inline(always)]
    pub fn key(&self, cells: &Cells, number_at: impl Fn(&Probe) -> u32) -> u64 {
        self.probes.iter().fold(self.seed(), |key, probe| {
            let values = &cells.columns[probe.column];
            mix(key, values.hashes[number_at(probe) as usize * values.views + probe.view])
        })
    }
}

struct ColumnCells {
    numbers: HashMap<u64, u32>,
    views: usize,
    /// For each number, the hash of each view.
    hashes: Vec<u64>,
    /// The number of each token's value, with padding around each sequence.
    tokens: Vec<u32>,
}

/// The cells of some sequences.
pub(crate) struct Cells {
    columns: Vec<ColumnCells>,
    /// For each place, those of other occurrences of its word, if any template needs them.
    echoes: Vec<[Option<u32>; ECHOES]>,
}

impl Cells {
    pub fn new(features: &Features) -> Self {
        let column = |views: &Vec<View>| {
            let hashes = [BEFORE, AFTER].iter().flat_map(|&edge| vec![edge.into(); views.len()]).collect();
            ColumnCells { numbers: HashMap::default(), views: views.len(), hashes, tokens: Vec::new() }
        };
        Self { columns: features.views.iter().map(column).collect(), echoes: Vec::new() }
    }

    /// Forgets the sequences but keeps the numbering.
    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(|column| column.tokens.clear());
        self.echoes.clear();
    }

    /// Adds a sequence and returns the places of its tokens.
    pub fn push<S: AsRef<str>>(&mut self, features: &Features, columns: &[&[S]]) -> Range<usize> {
        let start = self.columns[0].tokens.len() + features.reach;
        for ((column, cells), views) in self.columns.iter_mut().zip(columns).zip(&features.views) {
            column.tokens.resize(start, BEFORE);
            for cell in cells.iter().map(AsRef::as_ref) {
                let next = column.numbers.len() as u32 + AFTER + 1;
                column.tokens.push(*column.numbers.entry(xxh3_64(cell.as_bytes())).or_insert_with(|| {
                    view::look(cell, views, features.classes.as_ref(), &mut column.hashes);
                    next
                }));
            }
            column.tokens.resize(start + cells.len() + features.reach, AFTER);
        }
        if features.has_echoes {
            self.find_echoes(start, columns[0]);
        }
        start..start + columns[0].len()
    }

    fn find_echoes<S: AsRef<str>>(&mut self, start: usize, words: &[S]) {
        let words = (start as u32..).zip(words.iter().map(|word| word.as_ref().to_lowercase()));
        let mut places = HashMap::<String, Vec<u32>>::default();
        words.clone().for_each(|(place, word)| places.entry(word).or_default().push(place));
        self.echoes.resize(start, [None; ECHOES]);
        self.echoes.extend(words.map(|(place, word)| {
            let mut others = places[&word].iter().copied().filter(|&other| other != place);
            std::array::from_fn(|_| others.next())
        }));
    }

    /// Roughly the memory that the numbering takes.
    pub fn bytes(&self) -> usize {
        self.columns.iter().map(|column| size_of_val(&column.hashes[..]) + 16 * column.numbers.len()).sum()
    }

    /// How many values of a column have a number.
    pub fn values(&self, column: usize) -> usize {
        self.columns[column].numbers.len() + AFTER as usize + 1
    }

    /// The number of the value in a column, at an offset from a token's place.
    #[inline(always)]
    pub fn number(&self, column: usize, place: usize, offset: isize) -> u32 {
        self.columns[column].tokens[place.wrapping_add_signed(offset)]
    }

    /// Appends the key of a slot's feature for each of these places that has one, with the index of the place.
    #[inline(always)]
    pub fn push_keys(&self, slot: &Slot, places: Range<usize>, keys: &mut Vec<(u64, usize)>) {
        if let Some(echo) = slot.echo {
            let key_at = |place: u32| slot.key(self, |probe| self.number(probe.column, place as usize, probe.offset));
            let others = self.echoes[places].iter().enumerate();
            return keys.extend(others.filter_map(|(index, others)| Some((key_at(others[echo]?), index))));
        }
        let first = keys.len();
        keys.extend((0..places.len()).map(|index| (slot.seed(), index)));
        for probe in &slot.probes {
            let ColumnCells { views, hashes, tokens, .. } = &self.columns[probe.column];
            let numbers = &tokens[places.start.wrapping_add_signed(probe.offset)..][..places.len()];
            for (key, index) in &mut keys[first..] {
                *key = mix(*key, hashes[numbers[*index] as usize * views + probe.view]);
            }
        }
    }
}
