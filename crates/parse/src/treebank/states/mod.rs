//! The grammar with each symbol split into states, and inside-outside over a forest.
//!
//! A rule is a sum of *variants*. A state of the parent chooses a variant, and the variant chooses the state of each
//! child. So a variant is two or three vectors, and a rare rule, which has one variant, takes little room and learns
//! little that is false.

mod seeds;
mod train;

use bytemuck::{Pod, Zeroable};
use sentval_store::{Array, Store, Writer};
use sentval_tag::simd::{self, LANES};
pub(super) use train::Splitting;

use super::Error;
use super::forest::{Edge, Forest, NOTHING};
use super::rules::Rules;
use super::scale::{exponent_of, power_of_two};

/// How many states a symbol has at most.
const STATES: usize = 16;
/// Edges with a lower posterior pass nothing down.
const NEGLIGIBLE: f32 = 1e-15;

/// A number for each state.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(32))]
struct Vector([f32; STATES]);

impl Vector {
    #[inline(always)]
    fn map(mut self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        for state in 0..STATES {
            self.0[state] = combine(self.0[state], other.0[state]);
        }
        self
    }

    #[inline(always)]
    fn add_scaled(&mut self, other: &Self, factor: f32) {
        *self = self.map(other, |own, other| own + other * factor);
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        self.map(other, |own, other| own * other)
    }

    #[inline(always)]
    fn scaled(&self, factor: f32) -> Self {
        self.map(self, |own, _| own * factor)
    }

    #[inline(always)]
    fn sum(&self) -> f32 {
        let (mut eight, mut four) = ([0.0; LANES], [0.0; 4]);
        for (lane, sum) in eight.iter_mut().enumerate() {
            *sum = self.0[lane] + self.0[lane + LANES];
        }
        for (lane, sum) in four.iter_mut().enumerate() {
            *sum = eight[lane] + eight[lane + 4];
        }
        (four[0] + four[2]) + (four[1] + four[3])
    }

    #[inline(always)]
    fn dot(&self, other: &Self) -> f32 {
        self.times(other).sum()
    }
}

pub(super) struct States {
    /// Where each rule's vectors start, and the last end.
    starts: Array<u32>,
    /// For each variant, its probability given each state of the parent, then that of each state of its children.
    vectors: Array<Vector>,
    /// Each symbol's distribution of states.
    priors: Array<Vector>,
}

/// The inside probabilities of a forest's nodes.
pub(super) struct Inside {
    vectors: Vec<Vector>,
    exponents: Vec<i32>,
}

impl Inside {
    #[inline(always)]
    fn exponent_below(&self, edge: &Edge) -> i32 {
        self.exponents[edge.head as usize] + self.exponents[edge.dependent as usize]
    }
}

impl States {
    #[inline(always)]
    fn variants(&self, rule: u32) -> (usize, &[Vector]) {
        let start = self.starts[rule as usize] as usize;
        (start, &self.vectors[start..self.starts[rule as usize + 1] as usize])
    }

    pub fn inside(&self, forest: &Forest) -> Inside {
        let nodes = forest.nodes.len();
        let mut inside = Inside { vectors: vec![Vector::default(); nodes], exponents: vec![0; nodes] };
        simd::vectorized(
            #[inline(always)]
            || {
                for node in forest.upwards() {
                    let edges = &forest.edges[forest.edges_of(node)];
                    let top = edges.iter().map(|edge| inside.exponent_below(edge)).max().unwrap_or(0);
                    let mut sum = Vector::default();
                    for edge in edges {
                        let factor = edge.weight * power_of_two(inside.exponent_below(edge) - top);
                        sum.add_scaled(&self.rise(edge, &inside.vectors), factor);
                    }
                    let shift = exponent_of(sum.sum());
                    (inside.vectors[node], inside.exponents[node]) = (sum.scaled(power_of_two(-shift)), top + shift);
                }
            },
        );
        inside
    }

    /// What an edge gives to each state of its parent.
    #[inline(always)]
    fn rise(&self, edge: &Edge, inside: &[Vector]) -> Vector {
        let (head, dependent) = (&inside[edge.head as usize], &inside[edge.dependent as usize]);
        let ((_, variants), mut sum) = (self.variants(edge.rule), Vector::default());
        if edge.dependent != NOTHING {
            for [parent, to_head, to_dependent] in variants.as_chunks().0 {
                sum.add_scaled(parent, to_head.dot(head) * to_dependent.dot(dependent));
            }
        } else if edge.head != NOTHING {
            for [parent, to_head] in variants.as_chunks().0 {
                sum.add_scaled(parent, to_head.dot(head));
            }
        } else {
            sum = variants[0];
        }
        sum
    }

    /// The log10 probability of what is below a node, given its symbol.
    pub fn log10(&self, forest: &Forest, inside: &Inside, node: usize) -> f64 {
        let scaled = inside.vectors[node].dot(&self.priors[usize::from(forest.nodes[node].symbol)]);
        f64::from(scaled).log10() + f64::from(inside.exponents[node]) * std::f64::consts::LOG10_2
    }

    /// The probability of each edge, given the root.
    pub fn posteriors(&self, forest: &Forest, inside: &Inside) -> Vec<f32> {
        self.outside(
            forest,
            inside,
            #[inline(always)]
            |_, _, _| {},
        )
    }

    /// Finds the posteriors, and tells `count(vector, states, factor)` how often each vector's states were used.
    #[inline(always)]
    fn outside(&self, forest: &Forest, inside: &Inside, mut count: impl FnMut(usize, Vector, f32)) -> Vec<f32> {
        // These are scaled so that a node's outside and inside multiply to its posterior.
        let mut outside = vec![Vector::default(); forest.nodes.len()];
        let prior = &self.priors[usize::from(forest.nodes[forest.root()].symbol)];
        outside[forest.root()] = prior.scaled(1.0 / prior.dot(&inside.vectors[forest.root()]).max(f32::MIN_POSITIVE));
        let mut posteriors = vec![0.0; forest.edges.len()];
        simd::vectorized(
            #[inline(always)]
            || {
                for node in forest.upwards().rev() {
                    let above = outside[node];
                    for at in forest.edges_of(node) {
                        let edge = &forest.edges[at];
                        let above = above
                            .scaled(edge.weight * power_of_two(inside.exponent_below(edge) - inside.exponents[node]));
                        let (posterior, passed) = self.fall(edge, &above, &inside.vectors, &mut count);
                        posteriors[at] = posterior;
                        if posterior > NEGLIGIBLE {
                            outside[edge.head as usize].add_scaled(&passed[0], 1.0);
                            outside[edge.dependent as usize].add_scaled(&passed[1], 1.0);
                        }
                    }
                }
            },
        );
        posteriors
    }

    /// An edge's posterior, and what it gives to the outside of its head and of its dependent.
    #[inline(always)]
    fn fall(
        &self,
        edge: &Edge,
        above: &Vector,
        inside: &[Vector],
        count: &mut impl FnMut(usize, Vector, f32),
    ) -> (f32, [Vector; 2]) {
        let (head, dependent) = (&inside[edge.head as usize], &inside[edge.dependent as usize]);
        let ((start, variants), mut posterior) = (self.variants(edge.rule), 0.0);
        let [mut for_head, mut for_dependent] = [Vector::default(); 2];
        if edge.dependent != NOTHING {
            for (at, [parent, to_head, to_dependent]) in variants.as_chunks().0.iter().enumerate() {
                let (outer, inner, beside) = (parent.dot(above), to_head.dot(head), to_dependent.dot(dependent));
                for_head.add_scaled(to_head, outer * beside);
                for_dependent.add_scaled(to_dependent, outer * inner);
                posterior += outer * inner * beside;
                count(start + 3 * at, parent.times(above), inner * beside);
                count(start + 3 * at + 1, to_head.times(head), outer * beside);
                count(start + 3 * at + 2, to_dependent.times(dependent), outer * inner);
            }
        } else if edge.head != NOTHING {
            for (at, [parent, to_head]) in variants.as_chunks().0.iter().enumerate() {
                let (outer, inner) = (parent.dot(above), to_head.dot(head));
                for_head.add_scaled(to_head, outer);
                posterior += outer * inner;
                count(start + 2 * at, parent.times(above), inner);
                count(start + 2 * at + 1, to_head.times(head), outer);
            }
        } else {
            posterior = variants[0].dot(above);
            count(start, variants[0].times(above), 1.0);
        }
        (posterior, [for_head, for_dependent])
    }

    pub fn save(&self, writer: &mut Writer, name: &str) -> Result<(), Error> {
        writer.add(name, &self.vectors)?;
        writer.add(&format!("{name}.starts"), &self.starts)?;
        Ok(writer.add(&format!("{name}.priors"), &self.priors)?)
    }

    pub fn load(store: &Store, name: &str, rules: &Rules) -> Result<Self, Error> {
        let (starts, priors) = (store.array(&format!("{name}.starts"))?, store.array(&format!("{name}.priors"))?);
        let states = Self { starts, vectors: store.array(name)?, priors };
        let is_sound = states.priors.len() == rules.shares.len()
            && states.starts.len() == rules.all.len() + 1
            && states.starts.is_sorted_by(|start, end| start < end)
            && states.starts.last() == Some(&(states.vectors.len() as u32));
        if is_sound { Ok(states) } else { Err(store.corrupt(name, "does not fit the rules").into()) }
    }
}
