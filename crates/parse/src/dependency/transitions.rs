//! The arc-standard transition system, with a tag chosen at each shift.
//!
//! A word takes all its left dependents before any right one, so that a tree has one derivation, of two actions for
//! each word. The last action makes the one word that is left the root.

use bytemuck::{Pod, Zeroable};

use super::inventory::Role;
use super::tokens::{CHOICES, Choice, Reading};
use super::weights::{Key, WIDE, mix};

/// How many groups of relations an arc in either direction chooses among.
pub(super) const SLOTS: usize = (WIDE - CHOICES - 1) / 2;
/// Where each kind of action starts in a row of scores. Shifts come first.
pub(super) const FINISH: usize = CHOICES;
pub(super) const LEFT: usize = FINISH + 1;
pub(super) const RIGHT: usize = LEFT + SLOTS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Pushes the next word, with the tag of this rank.
    Shift(u8),
    /// Makes the second word on the stack a dependent of the top, in this slot.
    Left(u8),
    /// Makes the top a dependent of the second.
    Right(u8),
    Finish,
}

impl Action {
    #[inline(always)]
    pub fn lane(self) -> usize {
        match self {
            Self::Shift(rank) => rank.into(),
            Self::Finish => FINISH,
            Self::Left(slot) => LEFT + usize::from(slot),
            Self::Right(slot) => RIGHT + usize::from(slot),
        }
    }

    /// The slot of an arc, or else 0.
    #[inline(always)]
    pub fn slot(self) -> u8 {
        if let Self::Left(slot) | Self::Right(slot) = self { slot } else { 0 }
    }

    #[inline(always)]
    pub fn in_lane(lane: usize) -> Self {
        match lane {
            ..FINISH => Self::Shift(lane as u8),
            FINISH => Self::Finish,
            LEFT..RIGHT => Self::Left((lane - LEFT) as u8),
            _ => Self::Right((lane - RIGHT) as u8),
        }
    }
}

/// What features see of a word's dependents on one side. All but the last three fields describe the outermost.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Wing {
    pub word: Key,
    pub tag: Key,
    pub slot: Key,
    pub marker: Key,
    /// The slot of the one next to it.
    pub inner: Key,
    pub count: Key,
    /// A bit for each slot in use.
    pub slots: Key,
}

/// What features see of a word on the stack, with its subtree.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub position: u32,
    pub tag: Key,
    pub coarse: Key,
    /// The words of its dependents in each [`Role`].
    pub marker: Key,
    pub helper: Key,
    pub left: Wing,
    pub right: Wing,
}

impl Node {
    #[inline(always)]
    fn adopt(mut self, child: &Self, slot: u8, reading: &Reading) -> Self {
        let word = reading.tokens[child.position as usize].word;
        let is_right = child.position > self.position;
        match reading.roles[usize::from(is_right)][usize::from(slot)] {
            Role::Marker => self.marker = mix(self.marker, word),
            Role::Helper => self.helper = mix(self.helper, word),
            Role::None => {}
        }
        let wing = if is_right { &mut self.right } else { &mut self.left };
        let (count, slots) = ((wing.count + 1).min(4), wing.slots | 1 << slot);
        let slot = Key::from(slot) + 1;
        *wing = Wing { word, tag: child.tag, slot, marker: child.marker, inner: wing.slot, count, slots };
        self
    }
}

/// A stack and a place in the sentence. States share the lower parts of their stacks: state 0 has the empty one.
#[derive(Clone, Copy, Default)]
pub(super) struct State {
    pub top: Node,
    /// The number of a state whose stack is the rest of this one's.
    pub below: u32,
    /// How many words have been shifted.
    pub read: u32,
    /// Equal for states that no later action can tell apart.
    pub signature: u64,
}

/// The state that an action leads to from the state of this number.
#[inline(always)]
pub(super) fn apply(states: &[State], from: usize, action: Action, reading: &Reading) -> State {
    let state = &states[from];
    let second = &states[state.below as usize];
    let (top, below, read) = match action {
        Action::Shift(rank) => {
            let position = state.read + 1;
            let token = &reading.tokens[position as usize];
            let Choice { tag, coarse, .. } = token.choices[usize::from(rank)];
            (Node { position, tag, coarse, marker: token.marker, ..Node::default() }, from as u32, position)
        }
        Action::Left(slot) => (state.top.adopt(&second.top, slot, reading), second.below, state.read),
        Action::Right(slot) => (second.top.adopt(&state.top, slot, reading), second.below, state.read),
        Action::Finish => return State::default(),
    };
    let own = xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&top)) ^ u64::from(read);
    let signature = own ^ states[below as usize].signature.rotate_left(23).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    State { top, below, read, signature }
}

/// The position of the word that an action shifts or attaches, and of the head that it gets.
#[inline]
pub(super) fn words_of(states: &[State], from: usize, action: Action) -> (usize, usize) {
    let state = &states[from];
    let (top, second) = (state.top.position as usize, states[state.below as usize].top.position as usize);
    match action {
        Action::Shift(_) => (state.read as usize + 1, 0),
        Action::Left(_) => (second, top),
        Action::Right(_) | Action::Finish => (top, second),
    }
}

/// A word's place in a tree without crossing arcs. Lists of these start with a blank, so that positions index them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Link {
    pub head: usize,
    pub slot: u8,
    /// The rank of its tag among its choices.
    pub rank: u8,
}

/// The actions that build a tree.
pub(super) fn derivation(links: &[Link]) -> Vec<Action> {
    let mut missing = vec![0; links.len()];
    links[1..].iter().for_each(|link| missing[link.head] += 1);
    let (mut actions, mut stack) = (Vec::new(), Vec::new());
    for position in 1..links.len() {
        actions.push(Action::Shift(links[position].rank));
        stack.push(position);
        while let [.., second, top] = stack[..] {
            let (action, head) = match () {
                () if links[second].head == top => (Action::Left(links[second].slot), top),
                () if links[top].head == second && missing[top] == 0 => (Action::Right(links[top].slot), second),
                () => break,
            };
            actions.push(action);
            missing[head] -= 1;
            stack.truncate(stack.len() - 2);
            stack.push(head);
        }
    }
    actions.push(Action::Finish);
    actions
}
