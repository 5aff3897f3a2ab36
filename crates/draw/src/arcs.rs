//! Dependency trees, as arrows from heads to their dependents. Arcs may cross.

use sentval_corpus::{Problem, Sentence};

use crate::label::{columns, printable};
use crate::svg::{COLUMN, Style, Svg};

const LEVEL_PIXELS: f64 = 24.0;
const ROW_PIXELS: f64 = 22.0;
/// The box character for each set of the directions below.
const LINES: [char; 16] = [' ', '│', '│', '│', '─', '┘', '┐', '┤', '─', '└', '┌', '├', '─', '┴', '┬', '┼'];
const UP: usize = 1;
const DOWN: usize = 2;
const LEFT: usize = 4;
const RIGHT: usize = 8;

struct Arc {
    head: usize,
    dependent: usize,
    /// From 1, and higher than that of every shorter arc that it overlaps.
    level: usize,
}

impl Arc {
    fn ends(&self) -> (usize, usize) {
        (self.head.min(self.dependent), self.head.max(self.dependent))
    }
}

/// The arcs between words. With `keeps_apart`, those that only share a word count as overlapping.
fn arcs_of(sentence: &Sentence, keeps_apart: bool) -> Result<Vec<Arc>, Problem> {
    let heads = sentence.tree_heads()?.into_iter().enumerate();
    let mut arcs = Vec::from_iter(
        heads.filter_map(|(dependent, head)| Some(Arc { head: head.checked_sub(1)?, dependent, level: 0 })),
    );
    arcs.sort_by_key(|arc| arc.head.abs_diff(arc.dependent));
    let mut heights = vec![0; sentence.len()];
    for arc in &mut arcs {
        let (first, last) = arc.ends();
        let below = &mut heights[first..last + usize::from(keeps_apart)];
        arc.level = 1 + below.iter().max().unwrap_or(&0);
        below.fill(arc.level);
    }
    Ok(arcs)
}

fn top_level(arcs: &[Arc]) -> usize {
    arcs.iter().map(|arc| arc.level).max().unwrap_or(0)
}

/// A drawing with a line for each word: the arcs, then its relation, its tag and the word.
pub fn text(sentence: &Sentence) -> Result<String, Problem> {
    let arcs = arcs_of(sentence, true)?;
    let width = 2 * top_level(&arcs);
    let mut grid = vec![vec![0; width]; sentence.len()];
    for arc in &arcs {
        let ((first, last), column) = (arc.ends(), width - 2 * arc.level);
        grid[first + 1..last].iter_mut().for_each(|row| row[column] |= UP | DOWN);
        for (word, turn) in [(first, DOWN), (last, UP)] {
            grid[word][column] |= turn | RIGHT;
            grid[word][column + 1..].iter_mut().for_each(|cell| *cell |= LEFT | RIGHT);
        }
    }
    let mut rows: Vec<Vec<char>> = grid.iter().map(|row| row.iter().map(|&cell| LINES[cell]).collect()).collect();
    arcs.iter().for_each(|arc| rows[arc.dependent][width - 2 * arc.level + 1] = '>');

    let tags = Vec::from_iter((0..sentence.len()).map(|word| sentence.part_of_speech(word).unwrap_or("")));
    let cells = [sentence.relations(), tags];
    let widths = cells.each_ref().map(|cells| cells.iter().map(|cell| columns(cell)).max().unwrap_or(0));
    let mut drawing = String::new();
    for (word, row) in rows.into_iter().enumerate() {
        drawing.extend(row);
        for (cells, width) in cells.iter().zip(widths).filter(|(_, width)| *width > 0) {
            drawing += &format!(" {}{} ", printable(cells[word]), " ".repeat(width - columns(cells[word])));
        }
        drawing += &format!(" {}\n", printable(&sentence.words()[word]));
    }
    Ok(drawing)
}

/// One SVG document with the sentences under each other, each below its caption, which may be empty.
pub fn svg<'a>(figures: impl IntoIterator<Item = (&'a str, &'a Sentence)>) -> Result<String, Problem> {
    let (mut svg, mut top) = (Svg::default(), 0.0);
    for (caption, sentence) in figures {
        top += svg.caption(top, caption);
        let (arcs, relations) = (arcs_of(sentence, false)?, sentence.relations());
        let base = top + (top_level(&arcs) + 1) as f64 * LEVEL_PIXELS;
        let (mut centres, mut end) = (Vec::new(), 0.0);
        for (at, word) in sentence.words().iter().enumerate() {
            let tag = sentence.part_of_speech(at).unwrap_or("");
            // There must be room for a relation over the shortest arc on either side.
            let width = (columns(word).max(columns(tag)).max(columns(relations[at])) + 3) as f64 * COLUMN;
            centres.push(end + width / 2.0);
            svg.text([centres[at], base + ROW_PIXELS / 2.0], word, Style::Word);
            svg.text([centres[at], base + 1.5 * ROW_PIXELS], tag, Style::Category);
            end += width;
        }
        for arc in &arcs {
            let (to, height) = (centres[arc.dependent], base - arc.level as f64 * LEVEL_PIXELS);
            let from = centres[arc.head] + COLUMN.copysign(to - centres[arc.head]);
            svg.line(&[[from, base], [from, height], [to, height], [to, base]], true);
            svg.text([(from + to) / 2.0, height - 9.0], relations[arc.dependent], Style::Category);
        }
        for root in (0..sentence.len()).filter(|&word| arcs.iter().all(|arc| arc.dependent != word)) {
            svg.line(&[[centres[root], top + 10.0], [centres[root], base]], true);
            svg.text([centres[root], top], relations[root], Style::Category);
        }
        top = base + 4.0 * ROW_PIXELS;
    }
    Ok(svg.finish())
}
