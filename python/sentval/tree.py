"""Phrase-structure trees."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from . import _native


@dataclass(frozen=True, slots=True, repr=False)
class Tree:
    """A node over subtrees and words. `str` gives its brackets, which NLTK's `Tree.fromstring` reads.

    >>> tree = Tree("S", (Tree("N", ("owls",)), Tree("V", ("hoot",))))
    >>> str(tree), tree.leaves()
    ('(S (N owls) (V hoot))', ['owls', 'hoot'])
    """

    label: str
    children: tuple[Tree | str, ...]

    def leaves(self) -> list[str]:
        """The words, left to right."""
        return [node for node in self._nodes() if isinstance(node, str)]

    def subtrees(self) -> Iterator[Tree]:
        """This tree and all those in it, each before its children."""
        return (node for node in self._nodes() if isinstance(node, Tree))

    def draw(self, width: int = 120) -> str:
        """A drawing for a terminal; an outline, if it would be wider than `width`."""
        return _native.draw_text(self, width)

    def svg(self) -> str:
        """A drawing as an SVG document."""
        return _native.draw_svg([("", self)])

    def _nodes(self) -> Iterator[Tree | str]:
        waiting: list[Tree | str] = [self]
        while waiting:
            yield (node := waiting.pop())
            if isinstance(node, Tree):
                waiting += reversed(node.children)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        return _native.brackets(self)

    def __repr__(self) -> str:
        return f"<Tree {self}>"
