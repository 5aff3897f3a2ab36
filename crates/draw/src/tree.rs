//! Phrase-structure trees, with the root on top and the words in one row.

use std::borrow::Cow;

use sentval_corpus::Tree;

use crate::label::{columns, printable};
use crate::svg::{COLUMN, Style, Svg};

/// The columns between neighbouring subtrees.
const GAP: usize = 2;
const ROW_PIXELS: f64 = 44.0;

/// A node with its place. Columns count from the left edge of its subtree, so that subtrees are laid out alone.
struct Placed<'a> {
    label: &'a str,
    width: usize,
    centre: usize,
    /// How many rows it stands above the words.
    level: usize,
    /// Each child, and where its left edge is.
    children: Vec<(usize, Placed<'a>)>,
}

impl<'a> Placed<'a> {
    fn new(tree: &'a Tree) -> Self {
        let mut children: Vec<(usize, Self)> = tree.children.iter().map(|child| (0, Self::new(child))).collect();
        let mut end = 0;
        for (edge, child) in &mut children {
            *edge = end;
            end += child.width + GAP;
        }
        let own = columns(&tree.label).max(1);
        let centre_of = |child: Option<&(usize, Self)>| child.map_or(0, |(edge, child)| edge + child.centre);
        let middle = (centre_of(children.first()) + centre_of(children.last())) / 2;
        // A label that would stick out on the left pushes the children to the right.
        let shift = (own / 2).saturating_sub(middle);
        children.iter_mut().for_each(|(edge, _)| *edge += shift);
        let centre = middle + shift;
        let width = (end.saturating_sub(GAP) + shift).max(centre - own / 2 + own);
        let level = children.iter().map(|(_, child)| child.level + 1).max().unwrap_or(0);
        Self { label: &tree.label, width, centre, level, children }
    }

    /// Visits each node with its left edge; within a row, from left to right.
    fn visit(&self, edge: usize, visitor: &mut impl FnMut(&Self, usize)) {
        visitor(self, edge);
        self.children.iter().for_each(|(offset, child)| child.visit(edge + offset, visitor));
    }
}

/// A drawing in box characters. A tree wider than `max_columns` is drawn as an [`outline`].
pub fn text(tree: &Tree, max_columns: usize) -> String {
    let root = Placed::new(tree);
    if root.width > max_columns {
        return outline(tree);
    }
    // From the words upwards, a row of labels and then a row of branches.
    let mut rows: Vec<Vec<(usize, Cow<str>)>> = vec![Vec::new(); 2 * root.level + 1];
    root.visit(0, &mut |node, edge| {
        let label = if node.label.is_empty() { "·".into() } else { printable(node.label) };
        rows[2 * node.level].push((edge + node.centre - columns(&label) / 2, label));
        let centres: Vec<usize> = node.children.iter().map(|(offset, child)| edge + offset + child.centre).collect();
        let Some(&first) = centres.first() else { return };
        rows[2 * node.level - 1].push((first, branches(edge + node.centre, &centres).into()));
        for (&centre, (_, child)) in centres.iter().zip(&node.children) {
            rows[2 * child.level + 1..2 * node.level - 1].iter_mut().for_each(|row| row.push((centre, "│".into())));
        }
    });
    let mut drawing = String::new();
    for mut row in rows.into_iter().rev() {
        row.sort();
        let mut end = 0;
        for (column, piece) in row {
            drawing.extend(std::iter::repeat_n(' ', column - end));
            drawing += &piece;
            end = column + columns(&piece);
        }
        drawing.push('\n');
    }
    drawing
}

/// The line from the first child to the last.
fn branches(parent: usize, children: &[usize]) -> String {
    let (first, last) = (children[0], children[children.len() - 1]);
    let piece = |column| match (column == parent, children.binary_search(&column).is_ok()) {
        _ if first == last => '│',
        _ if column == first => '┌',
        _ if column == last => '┐',
        (true, true) => '┼',
        (true, false) => '┴',
        (false, true) => '┬',
        (false, false) => '─',
    };
    (first..=last).map(piece).collect()
}

/// A drawing with a line for each node, as folders are listed. A word shares the line of its tag.
pub fn outline(tree: &Tree) -> String {
    fn write(tree: &Tree, indent: &str, drawing: &mut String) {
        *drawing += &printable(&tree.label);
        if tree.is_tag() {
            *drawing += &format!(" ─ {}\n", printable(&tree.children[0].label));
            return;
        }
        drawing.push('\n');
        for (index, child) in tree.children.iter().enumerate() {
            let (branch, below) =
                if index + 1 == tree.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            drawing.extend([indent, branch]);
            write(child, &format!("{indent}{below}"), drawing);
        }
    }
    let mut drawing = String::new();
    write(tree, "", &mut drawing);
    drawing
}

/// One SVG document with the trees under each other, each below its caption, which may be empty.
pub fn svg<'a>(figures: impl IntoIterator<Item = (&'a str, &'a Tree)>) -> String {
    let (mut svg, mut top) = (Svg::default(), 0.0);
    for (caption, tree) in figures {
        top += svg.caption(top, caption);
        let root = Placed::new(tree);
        let point = |node: &Placed, edge: usize| {
            [(edge + node.centre) as f64 * COLUMN, top + (root.level - node.level) as f64 * ROW_PIXELS]
        };
        root.visit(0, &mut |node, edge| {
            let [x, y] = point(node, edge);
            svg.text([x, y], node.label, if node.children.is_empty() { Style::Word } else { Style::Category });
            for (offset, child) in &node.children {
                let [child_x, child_y] = point(child, edge + offset);
                // A branch slants for one row only, so that it crosses no deeper sibling.
                svg.line(&[[x, y + 10.0], [child_x, y + ROW_PIXELS - 11.0], [child_x, child_y - 11.0]], false);
            }
        });
        top += (root.level as f64 + 1.5) * ROW_PIXELS;
    }
    svg.finish()
}
