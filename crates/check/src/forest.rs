//! Boosted trees, stored complete so that many can be walked at once without a branch.

use bytemuck::{Pod, Zeroable};
use sentval_store::{Array, Result, Store, Writer};

pub const DEPTH: usize = 6;
pub const LEAVES: usize = 1 << DEPTH;
/// Rows of features are padded to this length, which spares a bounds check on each step.
pub const ROW: usize = 128;
const HOPELESS: f32 = -3.3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tree {
    /// Node 1 is the root. Node n leads to 2n if its feature is below its threshold, and to 2n + 1 if not.
    pub thresholds: [f32; LEAVES],
    pub features: [u8; LEAVES],
    pub leaves: [f32; LEAVES],
}

#[derive(Clone, Default)]
pub struct Forest {
    pub trees: Array<Tree>,
}

impl Forest {
    /// The log-odds that the trees give to a row of features. Once that is hopeless, the later trees are not asked.
    pub fn score(&self, row: &[f32; ROW]) -> f32 {
        let (groups, rest) = self.trees.as_chunks::<8>();
        let mut score = 0.0;
        for (index, trees) in groups.iter().enumerate() {
            score += walk(trees, row);
            if index >= 3 && score < HOPELESS {
                return score;
            }
        }
        score + rest.iter().map(|tree| walk(std::array::from_ref(tree), row)).sum::<f32>()
    }

    pub fn read(store: &Store, name: &str) -> Result<Self> {
        Ok(Self { trees: store.array(name)? })
    }

    pub fn write(&self, writer: &mut Writer, name: &str) -> Result<()> {
        writer.add(name, &self.trees)
    }
}

/// Walks the trees in step, so that the processor overlaps their loads.
#[inline(always)]
fn walk<const N: usize>(trees: &[Tree; N], row: &[f32; ROW]) -> f32 {
    let mut nodes = [1; N];
    for _ in 0..DEPTH {
        for (node, tree) in nodes.iter_mut().zip(trees) {
            let value = row[usize::from(tree.features[*node % LEAVES]) % ROW];
            *node = 2 * *node + usize::from(value >= tree.thresholds[*node % LEAVES]);
        }
    }
    nodes.iter().zip(trees).map(|(node, tree)| tree.leaves[node % LEAVES]).sum()
}
