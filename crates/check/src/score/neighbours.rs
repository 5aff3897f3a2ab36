//! Predicts a number from the nearest of some examples, which a k-d tree finds.

use bytemuck::{Pod, Zeroable};
use sentval_store::{Array, Result, Store, Writer};

pub const DIMENSIONS: usize = 12;
pub type Point = [f32; DIMENSIONS];

/// How many neighbours are averaged.
const NEIGHBOURS: usize = 20;
/// A range of the tree with no more examples than this is scanned.
const LEAF: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Example {
    pub point: Point,
    pub value: f32,
    /// Its place among the examples as they were given.
    pub number: u32,
    /// The dimension along which it divides the range that it is the middle of.
    axis: u32,
}

impl Example {
    pub fn new(point: Point, value: f32, number: usize) -> Self {
        Self { point, value, number: number as u32, axis: 0 }
    }
}

/// How the dimensions count.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Weights {
    /// What a step along each adds to a distance.
    pub distance: Point,
    /// 1 for a dimension that is taken off each neighbour's value and added back at the point asked for, else 0.
    pub divided: Point,
}

pub struct Neighbours {
    /// The middle example of each range divides the others.
    examples: Array<Example>,
    weights: Weights,
}

impl Neighbours {
    pub fn new(mut examples: Vec<Example>, weights: Weights) -> Self {
        arrange(&mut examples, &weights.distance);
        Self { examples: examples.into(), weights }
    }

    /// The nearest examples with their distances, nearest first.
    pub fn nearest(&self, point: &Point) -> Vec<(f32, &Example)> {
        let mut search = Search { point, weights: &self.weights.distance, found: Vec::with_capacity(NEIGHBOURS + 1) };
        search.visit(&self.examples, 0.0, &mut [0.0; DIMENSIONS]);
        search.found.into_iter().map(|(square, example)| (square.sqrt(), example)).collect()
    }

    /// The value to expect at `point`, given its [`nearest`](Self::nearest) examples.
    pub fn expected(&self, point: &Point, nearest: &[(f32, &Example)]) -> f32 {
        let carried = |(_, example): &(f32, &Example)| {
            let steps = point.iter().zip(example.point).map(|(own, theirs)| own - theirs);
            example.value + steps.zip(self.weights.divided).map(|(step, share)| step * share).sum::<f32>()
        };
        nearest.iter().map(carried).sum::<f32>() / nearest.len().max(1) as f32
    }

    pub fn examples(&self) -> &[Example] {
        &self.examples
    }

    pub fn read(store: &Store, name: &str) -> Result<Self> {
        let section = format!("{name}.weights");
        let weights = store.array(&section)?.first().copied().ok_or_else(|| store.corrupt(&section, "is empty"))?;
        Ok(Self { examples: store.array(&format!("{name}.examples"))?, weights })
    }

    pub fn write(&self, writer: &mut Writer, name: &str) -> Result<()> {
        writer.add(&format!("{name}.weights"), &[self.weights])?;
        writer.add(&format!("{name}.examples"), &self.examples)
    }
}

fn arrange(examples: &mut [Example], weights: &Point) {
    if examples.len() <= LEAF {
        return;
    }
    let spread = |axis: usize| {
        let along = || examples.iter().map(|example| example.point[axis]);
        let mean = along().sum::<f32>() / examples.len() as f32;
        weights[axis] * along().map(|value| (value - mean).abs()).sum::<f32>()
    };
    let spreads: Point = std::array::from_fn(spread);
    let axis = (0..DIMENSIONS).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).expect("there are dimensions");
    let by_axis = |a: &Example, b: &Example| a.point[axis].total_cmp(&b.point[axis]);
    let (below, middle, above) = examples.select_nth_unstable_by(examples.len() / 2, by_axis);
    middle.axis = axis as u32;
    arrange(below, weights);
    arrange(above, weights);
}

struct Search<'a, 'p> {
    point: &'p Point,
    weights: &'p Point,
    /// The nearest so far with their squared distances, in order.
    found: Vec<(f32, &'a Example)>,
}

impl<'a> Search<'a, '_> {
    fn limit(&self) -> f32 {
        self.found.get(NEIGHBOURS - 1).map_or(f32::INFINITY, |&(square, _)| square)
    }

    fn offer(&mut self, example: &'a Example) {
        let steps = self.point.iter().zip(example.point).zip(self.weights);
        let square: f32 = steps.map(|((own, theirs), weight)| ((own - theirs) * weight).powi(2)).sum();
        if square < self.limit() {
            self.found.insert(self.found.partition_point(|&(other, _)| other <= square), (square, example));
            self.found.truncate(NEIGHBOURS);
        }
    }

    /// `gaps` are the squared distances along each axis to the box that holds `examples`, and `least` is their sum.
    fn visit(&mut self, examples: &'a [Example], least: f32, gaps: &mut Point) {
        if examples.len() <= LEAF {
            return examples.iter().for_each(|example| self.offer(example));
        }
        let (below, rest) = examples.split_at(examples.len() / 2);
        let (middle, above) = (&rest[0], &rest[1..]);
        let axis = middle.axis as usize % DIMENSIONS;
        let step = (self.point[axis] - middle.point[axis]) * self.weights[axis];
        let (near, far) = if step < 0.0 { (below, above) } else { (above, below) };
        self.offer(middle);
        self.visit(near, least, gaps);
        let (gap, least) = (gaps[axis], least - gaps[axis] + step * step);
        if least < self.limit() {
            gaps[axis] = step * step;
            self.visit(far, least, gaps);
            gaps[axis] = gap;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_tree_finds_what_a_scan_finds() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let mut point = || -> Point { std::array::from_fn(|_| random.random_range(0..8) as f32) };
        let examples: Vec<Example> = (0..2000).map(|number| Example::new(point(), 0.0, number)).collect();
        let distance = std::array::from_fn(|axis| [3.0, 1.0, 0.5, 0.0][axis / 3]);
        let tree = Neighbours::new(examples.clone(), Weights { distance, divided: [0.0; DIMENSIONS] });
        for asked in (0..50).map(|_| point()) {
            let square = |example: &Example| -> f32 {
                (0..DIMENSIONS).map(|axis| ((asked[axis] - example.point[axis]) * distance[axis]).powi(2)).sum()
            };
            let mut scanned: Vec<f32> = examples.iter().map(|example| square(example).sqrt()).collect();
            scanned.sort_by(f32::total_cmp);
            let found: Vec<f32> = tree.nearest(&asked).iter().map(|&(distance, _)| distance).collect();
            assert_eq!(found, scanned[..NEIGHBOURS]);
        }
    }
}
