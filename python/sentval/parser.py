"""Statistical parsers, of phrases or of dependencies."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from . import _command, _native
from ._batches import Rows, each_with_text, only
from ._model import BUILT_IN, Model, PathName
from .grammar import examples_as_lines
from .tagger import Tagged, each_sentence, tagged
from .tree import Tree

if TYPE_CHECKING:
    from ._native import _ParsedRow


@dataclass(slots=True)
class Parsed:
    """A sentence with its best parse."""

    tree: Tree
    """From a parser of dependencies, a phrase is a relation and its head's tag is marked, as in `>NN<`."""
    tagged: Tagged = field(repr=False)
    """The words and their offsets, with the columns xpos and head; a parser of dependencies adds deprel."""
    best: list[tuple[Tree, float]] = field(repr=False)
    """As many trees as were asked for, each with its log10 probability."""
    log10: float | None
    """The log10 probability of the sentence, over all its trees, if the model gives one."""
    is_fallback: bool = field(repr=False)
    """Whether the sentence is too long or has no parse, so that its tree was put together from pieces."""

    @property
    def heads(self) -> list[int]:
        """Each word's head, counted from 1 with 0 for the root. A parser of phrases finds them by rule."""
        return [int(head) for head in self.tagged["head"]]

    def _repr_svg_(self) -> str:
        return self.tree.svg()


def _parsed(row: _ParsedRow, source: str | None = None) -> Parsed:
    sentence, (best, log10, is_fallback) = row
    return Parsed(best[0][0], tagged(sentence, source), best, log10, is_fallback)


def _sentences(text: str, rows: list[_ParsedRow]) -> list[Parsed]:
    return [_parsed(row, text) for row in rows]


class Parser(Model):
    """A parser that has learned from a treebank. Every sentence gets a tree; `count` asks for so many of the best.

    Args:
        model: A file from training, or "english" for the built-in model.
    """

    def __init__(self, model: PathName = BUILT_IN) -> None:
        super().__init__(model)
        self._native = _native.Parser(self._source)

    @classmethod
    def train(
        cls,
        treebank: PathName | Iterable[PathName] | Iterable[Tree | str],
        output: PathName | None = None,
        *,
        method: Literal["pcfg", "lexicalized", "dependency"] | None = None,
        **options: object,
    ) -> Parser:
        """Train on annotated files, or on trees: ours, NLTK's or brackets. `options` are `sentval parse train`'s."""
        options["method"] = method
        return cls._made(
            output,
            lambda path: _command.run_on(["parse", "train"], treebank, {"output": path, **options}, examples_as_lines),
        )

    def parse(self, text: str, count: int = 1) -> list[Parsed]:
        """Cut a text into sentences and the treebank's tokens, and parse them on all cores."""
        return _sentences(text, only(self._native.parse(_native.Texts(text), count)))

    def parse_batch(self, texts: Rows, count: int = 1) -> list[list[Parsed] | None]:
        """Parse each of many texts. A missing text gives None."""
        return each_with_text(texts, lambda batch: self._native.parse(batch, count), _sentences)

    def parse_words(self, words: Iterable[str], count: int = 1) -> Parsed:
        """Parse a sentence that is cut already."""
        return self.parse_words_batch([words], count)[0]

    def parse_words_batch(self, sentences: Iterable[Iterable[str]], count: int = 1) -> list[Parsed]:
        """Parse many such sentences, on all cores."""
        return each_sentence(sentences, lambda some: map(_parsed, self._native.parse_words(some, count)))
