//! Trees and automata, drawn for a terminal and as SVG, plots, and a page of plots that compares models.
//!
//! ```
//! use sentval_corpus::Tree;
//!
//! let tree = Tree::node("S", vec![Tree::tagged_word("N", "owls"), Tree::tagged_word("V", "hoot")]);
//! let drawing = sentval_draw::tree::text(&tree, 80);
//! assert_eq!(drawing, "     S\n  ┌──┴──┐\n  N     V\n  │     │\nowls  hoot\n");
//! ```

pub mod arcs;
pub mod automaton;
mod label;
pub mod plot;
pub mod report;
mod svg;
pub mod tree;
