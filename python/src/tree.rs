//! Trees, to and from the class `sentval.Tree`, in which a word is a string.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyTuple, PyType};

pub struct Tree(pub sentval_corpus::Tree);

impl<'py> IntoPyObject<'py> for Tree {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let sentval_corpus::Tree { label, children } = self.0;
        if children.is_empty() {
            return Ok(PyString::new(py, &label).into_any());
        }
        let children = PyTuple::new(py, children.into_iter().map(Self))?;
        CLASS.import(py, "sentval.tree", "Tree")?.call1((label, children))
    }
}

impl FromPyObject<'_, '_> for Tree {
    type Error = PyErr;

    fn extract(tree: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        read(&tree, 0).map(Self)
    }
}

fn read(node: &Bound<'_, PyAny>, depth: usize) -> PyResult<sentval_corpus::Tree> {
    use sentval_corpus::Tree;
    if depth > Tree::MAX_DEPTH {
        return Err(PyValueError::new_err(sentval_corpus::Problem::TooDeep.to_string()));
    } else if let Ok(word) = node.cast::<PyString>() {
        return Ok(Tree::node(word.to_str()?, Vec::new()));
    }
    let children = node.getattr("children")?.try_iter()?.map(|child| read(&child?, depth + 1));
    Ok(Tree::node(node.getattr("label")?.extract::<String>()?, children.collect::<PyResult<_>>()?))
}

#[pyfunction]
pub fn brackets(tree: Tree) -> String {
    tree.0.to_string()
}

#[pyfunction]
pub fn draw_text(tree: Tree, width: usize) -> String {
    sentval_draw::tree::text(&tree.0, width)
}

/// Trees under their captions.
#[pyfunction]
pub fn draw_svg(figures: Vec<(String, Tree)>) -> String {
    sentval_draw::tree::svg(figures.iter().map(|(caption, tree)| (caption.as_str(), &tree.0)))
}
