//! How unlikely it is that one word comes out as another: an edit distance with a learned cost for each slip.

use sentval_store::Array;

/// Longer words are not compared.
pub const MAX_LETTERS: usize = 30;
/// Letters are told apart by the low bits of their code, which is exact for a to z.
const SYMBOLS: usize = 32;
pub const SLIPS: usize = 4 * SYMBOLS * SYMBOLS;

/// One mistake in typing a word. A space stands for the start of the word.
#[derive(Clone, Copy)]
pub enum Slip {
    Substitute { meant: char, typed: char },
    Insert { after: char, typed: char },
    Omit { after: char, meant: char },
    Transpose { first: char, second: char },
}

fn symbol(letter: char) -> usize {
    if letter.is_ascii() && !letter.is_ascii_lowercase() {
        usize::from(letter != ' ') * 31
    } else {
        letter as usize % SYMBOLS
    }
}

impl Slip {
    pub fn index(self) -> usize {
        let (table, row, column) = match self {
            Self::Substitute { meant, typed } => (0, meant, typed),
            Self::Insert { after, typed } => (1, after, typed),
            Self::Omit { after, meant } => (2, after, meant),
            Self::Transpose { first, second } => (3, first, second),
        };
        (table * SYMBOLS + symbol(row)) * SYMBOLS + symbol(column)
    }
}

/// A word's letters, after a space.
#[derive(Clone, Copy)]
pub struct Letters {
    all: [char; MAX_LETTERS + 1],
    pub count: usize,
}

impl Letters {
    pub fn new(word: &str) -> Option<Self> {
        let mut letters = Self { all: [' '; MAX_LETTERS + 1], count: 0 };
        for letter in word.chars() {
            letters.count += 1;
            *letters.all.get_mut(letters.count)? = letter;
        }
        Some(letters)
    }

    pub fn with_start(&self) -> &[char] {
        &self.all[..=self.count]
    }

    pub fn text(&self) -> String {
        self.with_start()[1..].iter().collect()
    }

    /// Every slip that can be made at letter `at`, counting from 1, with the letters of `alphabet`.
    pub fn slips_at(&self, at: usize, alphabet: impl Iterator<Item = char>) -> impl Iterator<Item = Slip> {
        let (meant, next) = (self.all[at], self.with_start().get(at + 1).copied());
        let typing = move |typed| {
            [
                Some(Slip::Insert { after: meant, typed }),
                (at > 0 && typed != meant).then_some(Slip::Substitute { meant, typed }),
            ]
        };
        let omission = next.map(|next| Slip::Omit { after: meant, meant: next });
        let transposition =
            next.filter(|&next| at > 0 && next != meant).map(|second| Slip::Transpose { first: meant, second });
        alphabet.flat_map(typing).chain([omission, transposition]).flatten()
    }

    /// The word after one of the slips at letter `at`.
    pub fn with(&self, at: usize, slip: Slip) -> Option<Self> {
        let mut letters = self.with_start().to_vec();
        match slip {
            Slip::Substitute { typed, .. } => letters[at] = typed,
            Slip::Insert { typed, .. } => letters.insert(at + 1, typed),
            Slip::Omit { .. } => _ = letters.remove(at + 1),
            Slip::Transpose { .. } => letters.swap(at, at + 1),
        }
        Self::new(&String::from_iter(&letters[1..]))
    }
}

/// The cost of each [`Slip`]: minus the base-10 logarithm of its chance in a word that is misspelt.
#[derive(Clone)]
pub struct TypoModel {
    pub costs: Array<f32>,
}

impl Default for TypoModel {
    fn default() -> Self {
        Self { costs: vec![1.0; SLIPS].into() }
    }
}

/// The cheapest way to type each prefix of one word for each prefix of another.
type Table = [[f32; MAX_LETTERS + 1]; MAX_LETTERS + 1];

impl TypoModel {
    /// The cost of the likeliest slips that turn `meant` into `typed`.
    pub fn cost(&self, meant: &Letters, typed: &Letters) -> f32 {
        let (meant, typed) = differing_parts(meant.with_start(), typed.with_start());
        self.table(meant, typed)[meant.len() - 1][typed.len() - 1]
    }

    /// Those slips, last first.
    pub fn slips(&self, meant: &Letters, typed: &Letters) -> Vec<Slip> {
        let (meant, typed) = differing_parts(meant.with_start(), typed.with_start());
        let table = self.table(meant, typed);
        let (mut slips, mut cell) = (Vec::new(), (meant.len() - 1, typed.len() - 1));
        while cell != (0, 0) {
            let (_, slip, from) = self.best_step(&table, meant, typed, cell);
            slips.extend(slip);
            cell = from;
        }
        slips
    }

    fn table(&self, meant: &[char], typed: &[char]) -> Table {
        let mut table = [[0.0; MAX_LETTERS + 1]; MAX_LETTERS + 1];
        for row in 0..meant.len() {
            for column in usize::from(row == 0)..typed.len() {
                table[row][column] = self.best_step(&table, meant, typed, (row, column)).0;
            }
        }
        table
    }

    #[inline(always)]
    fn best_step(
        &self,
        table: &Table,
        meant: &[char],
        typed: &[char],
        (row, column): (usize, usize),
    ) -> (f32, Option<Slip>, (usize, usize)) {
        let mut best = (f32::INFINITY, None, (0, 0));
        let mut consider = |slip: Option<Slip>, from: (usize, usize)| {
            let cost = table[from.0][from.1] + slip.map_or(0.0, |slip| self.costs[slip.index()]);
            if cost < best.0 {
                best = (cost, slip, from);
            }
        };
        let (wanted, given) = (meant[row], typed[column]);
        if row > 0 {
            consider(Some(Slip::Omit { after: meant[row - 1], meant: wanted }), (row - 1, column));
        }
        if column > 0 {
            consider(Some(Slip::Insert { after: wanted, typed: given }), (row, column - 1));
        }
        if row > 0 && column > 0 {
            consider(
                (wanted != given).then_some(Slip::Substitute { meant: wanted, typed: given }),
                (row - 1, column - 1),
            );
        }
        if row > 1 && column > 1 && wanted == typed[column - 1] && given == meant[row - 1] {
            consider(Some(Slip::Transpose { first: given, second: wanted }), (row - 2, column - 2));
        }
        best
    }
}

/// Both words without what they share at either end, save one letter of context before.
fn differing_parts<'a>(first: &'a [char], second: &'a [char]) -> (&'a [char], &'a [char]) {
    let shared = first.iter().zip(second).take_while(|(a, b)| a == b).count();
    let ending = first[shared..].iter().rev().zip(second[shared..].iter().rev()).take_while(|(a, b)| a == b).count();
    (&first[shared - 1..first.len() - ending], &second[shared - 1..second.len() - ending])
}
