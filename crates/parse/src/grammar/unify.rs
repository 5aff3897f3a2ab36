//! Unification with an occurs check. Terms are shared, not copied: each use of a term gets a frame of cells.

use super::limits;
use super::term::{Term, Terms};

/// What storing a term or an item costs in steps, so that the limit on steps bounds memory too.
pub(super) const STORING_STEPS: usize = 16;

/// A term whose variable number 0 is the cell `frame`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Framed {
    pub term: Term,
    pub frame: u32,
}

impl Framed {
    pub fn with(self, term: Term) -> Self {
        Self { term, frame: self.frame }
    }

    fn cell(self) -> Option<usize> {
        self.term.as_variable().map(|number| (self.frame + number) as usize)
    }
}

/// A limit that was met.
#[derive(Clone, Copy, Debug)]
pub(super) enum Overrun {
    Depth,
    Steps,
}

pub(super) struct Unifier<'a> {
    pub terms: Terms<'a>,
    pub steps_left: usize,
    /// The innermost pair that the last failure was about.
    pub clash: [Framed; 2],
    cells: Vec<Option<Framed>>,
    /// The cells bound by the last unification.
    trail: Vec<usize>,
    pairs: Vec<[Framed; 2]>,
    unsearched: Vec<Framed>,
    /// What each cell became in the current copy, and the cells that have such an entry.
    copies: Vec<Option<Term>>,
    copied: Vec<usize>,
    /// The cell behind each variable of the current copy.
    pub free_cells: Vec<usize>,
    arguments: Vec<Term>,
}

impl<'a> Unifier<'a> {
    pub fn new(base: &'a Terms<'a>, steps: usize) -> Self {
        Self {
            terms: Terms::above(base),
            steps_left: steps,
            clash: [Framed { term: Term::constant(0), frame: 0 }; 2],
            cells: Vec::new(),
            trail: Vec::new(),
            pairs: Vec::new(),
            unsearched: Vec::new(),
            copies: Vec::new(),
            copied: Vec::new(),
            free_cells: Vec::new(),
            arguments: Vec::new(),
        }
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Overrun> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Overrun::Steps)?;
        Ok(())
    }

    /// Drops every frame.
    pub fn clear(&mut self) {
        self.cells.clear();
    }

    /// A term in a new frame of unbound variables.
    pub fn fresh(&mut self, term: Term, variables: u32) -> Framed {
        let frame = self.cells.len() as u32;
        self.cells.resize((frame + variables) as usize, None);
        Framed { term, frame }
    }

    /// A term in a new frame just large enough for it.
    pub fn alone(&mut self, term: Term) -> Framed {
        self.fresh(term, self.terms.variables(term))
    }

    /// Gives the unbound `variables` of a frame the values that [`Self::save`] took from them.
    pub fn restore(&mut self, frame: u32, variables: &[u32], values: Term) {
        let values = self.alone(values);
        for (&variable, &value) in variables.iter().zip(self.terms.arguments(values.term)) {
            self.cells[(frame + variable) as usize] = Some(values.with(value));
        }
    }

    /// The values of some variables of a frame, as the arguments of one term.
    pub fn save(&mut self, frame: u32, variables: &[u32]) -> Result<Term, Overrun> {
        self.copy_all(variables.iter().map(|&variable| Framed { term: Term::variable(variable), frame }))
    }

    #[inline]
    pub fn resolve(&self, mut term: Framed) -> Framed {
        while let Some(value) = term.cell().and_then(|cell| self.cells[cell]) {
            term = value;
        }
        term
    }

    /// Makes two terms equal. After a failure, what it had bound stays bound until [`Self::undo`].
    pub fn unify(&mut self, left: Framed, right: Framed) -> Result<bool, Overrun> {
        self.trail.clear();
        self.pairs.clear();
        self.pairs.push([left, right]);
        while let Some([left, right]) = self.pairs.pop() {
            self.spend(1)?;
            let (left, right) = (self.resolve(left), self.resolve(right));
            let fits = match (left.cell(), right.cell()) {
                (Some(one), Some(other)) if one == other => true,
                // The younger variable points to the older, which keeps chains short and names stable.
                (Some(one), Some(other)) if one < other => self.bind(other, left)?,
                (Some(cell), _) => self.bind(cell, right)?,
                (_, Some(cell)) => self.bind(cell, left)?,
                _ if left.term == right.term && (left == right || self.terms.variables(left.term) == 0) => true,
                _ => {
                    let ((name, ones), (other_name, others)) =
                        (self.terms.parts(left.term), self.terms.parts(right.term));
                    let is_open = |(one, other): &(&Term, &Term)| one != other || one.as_constant().is_none();
                    let (pairs, all) = (ones.iter().zip(others).rev().filter(is_open), self.pairs.len() + ones.len());
                    self.pairs.extend(pairs.map(|(&one, &other)| [left.with(one), right.with(other)]));
                    // Equal constants are settled here, and cost a step like any pair.
                    self.steps_left = self.steps_left.saturating_sub(all - self.pairs.len());
                    name == other_name && ones.len() == others.len()
                }
            };
            if !fits {
                self.clash = [left, right];
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes back the last unification.
    pub fn undo(&mut self) {
        self.trail.drain(..).for_each(|cell| self.cells[cell] = None);
    }

    fn bind(&mut self, cell: usize, value: Framed) -> Result<bool, Overrun> {
        self.unsearched.clear();
        // Only a compound can hold the variable, since the two are known to differ.
        self.unsearched.extend((value.cell().is_none() && self.terms.variables(value.term) > 0).then_some(value));
        while let Some(term) = self.unsearched.pop() {
            let term = self.resolve(term);
            if term.cell() == Some(cell) {
                return Ok(false);
            }
            if self.terms.variables(term.term) > 0 {
                let arguments = self.terms.arguments(term.term);
                self.unsearched.extend(arguments.iter().map(|&argument| term.with(argument)));
                self.spend(arguments.len())?;
            }
        }
        self.cells[cell] = Some(value);
        self.trail.push(cell);
        Ok(true)
    }

    /// The term as it is now bound, with its variables numbered in order, so that variants come out equal.
    pub fn copy(&mut self, term: Framed) -> Result<Term, Overrun> {
        self.start_copy();
        self.copy_part(term, 0)
    }

    /// A [copy](Self::copy) of several terms, as the arguments of one.
    pub fn copy_all(&mut self, terms: impl IntoIterator<Item = Framed>) -> Result<Term, Overrun> {
        self.start_copy();
        for term in terms {
            let copy = self.copy_part(term, 0)?;
            self.arguments.push(copy);
        }
        self.spend(self.arguments.len())?;
        Ok(self.terms.add(0, &self.arguments))
    }

    fn start_copy(&mut self) {
        self.copied.drain(..).for_each(|cell| self.copies[cell] = None);
        self.copies.resize(self.copies.len().max(self.cells.len()), None);
        self.free_cells.clear();
        self.arguments.clear();
    }

    fn copy_part(&mut self, term: Framed, depth: usize) -> Result<Term, Overrun> {
        // Copies are remembered by the last cell of a chain, so that a shared term is copied once.
        let (mut value, mut last_cell) = (term, None);
        while let Some(cell) = value.cell() {
            last_cell = Some(cell);
            let Some(next) = self.cells[cell] else { break };
            value = next;
        }
        if self.terms.variables(value.term) == 0 {
            return Ok(value.term);
        }
        if let Some(copy) = last_cell.and_then(|cell| self.copies[cell]) {
            return Ok(copy);
        }
        let copy = match value.cell() {
            Some(cell) => {
                self.free_cells.push(cell);
                Term::variable(self.free_cells.len() as u32 - 1)
            }
            None => self.copy_compound(value, depth)?,
        };
        if let Some(cell) = last_cell {
            self.copies[cell] = Some(copy);
            self.copied.push(cell);
        }
        Ok(copy)
    }

    fn copy_compound(&mut self, value: Framed, depth: usize) -> Result<Term, Overrun> {
        if depth > limits::TERM_DEPTH {
            return Err(Overrun::Depth);
        }
        let (name, arguments) = self.terms.parts(value.term);
        let (start, count) = (self.arguments.len(), arguments.len());
        self.spend(STORING_STEPS + count)?;
        self.arguments.extend(self.terms.arguments(value.term));
        for index in start..start + count {
            if self.arguments[index].as_constant().is_none() {
                self.arguments[index] = self.copy_part(value.with(self.arguments[index]), depth + 1)?;
            }
        }
        let copy = self.terms.add(name, &self.arguments[start..]);
        self.arguments.truncate(start);
        if self.terms.depth(copy) > limits::TERM_DEPTH { Err(Overrun::Depth) } else { Ok(copy) }
    }
}
