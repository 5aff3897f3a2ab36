"""Hand-written grammars: regular, context-free and definite clause grammars, with or without probabilities."""

from __future__ import annotations

import math
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _command, _native
from ._batches import Rows, each, only, strings
from ._model import PathName
from .tree import Tree

if TYPE_CHECKING:
    from ._native import _ParsesRow

MAX_TREES = 10_000


@dataclass(slots=True)
class Parse:
    """One way to derive a sentence."""

    tree: Tree
    log10: float | None
    """Its log10 probability, if the grammar has probabilities."""
    bindings: dict[str, str]
    """The value of each variable or feature of the start symbol."""

    def _repr_svg_(self) -> str:
        return self.tree.svg()


@dataclass(slots=True)
class Rejection:
    """Where every analysis of a sentence failed."""

    position: int
    """The word that none got past, from 0; the number of words, if the sentence stops too soon."""
    unknown_word: bool
    expected_words: list[str]
    expected_categories: list[str]
    could_end: bool
    clashes: list[tuple[str, str]]
    """The categories that were needed and found, where their arguments kept the word from fitting."""


@dataclass(slots=True)
class Parses:
    """A sentence's best parses, which it iterates and indexes. It is true if the sentence was accepted."""

    words: list[str]
    count: int | float
    """How many parses there are in all: an exact int, or `math.inf`."""
    log10: float | None
    """The sentence's log10 probability, if the grammar has probabilities."""
    best: list[Parse]
    """The most probable first, or without probabilities the smallest."""
    rejection: Rejection | None

    def __bool__(self) -> bool:
        return self.count > 0

    def __iter__(self) -> Iterator[Parse]:
        return iter(self.best)

    def __getitem__(self, index: int) -> Parse:
        return self.best[index]

    def _repr_svg_(self) -> str | None:
        captions = ("" if parse.log10 is None else f"probability {10**parse.log10:.3g}" for parse in self)
        figures = [(caption, parse.tree) for caption, parse in zip(captions, self, strict=True)]
        return _native.draw_svg(figures) if figures else None


def _parses(row: _ParsesRow) -> Parses:
    words, count, log10, best, rejection = row
    parses = [Parse(tree, own_log10, dict(bindings)) for tree, own_log10, bindings in best]
    return Parses(words, int(count, 16) if count else math.inf, log10, parses, rejection and Rejection(*rejection))


def _checked(limit: int) -> int:
    if not 0 <= limit <= MAX_TREES:
        raise ValueError(f"the limit is from 0 to {MAX_TREES} parses; they are counted whatever it is")
    return limit


def examples_as_lines(examples: Any) -> Iterator[bytes]:
    """Trees go as their brackets, NLTK's too."""
    return _command.as_lines(str(one) if hasattr(one, "leaves") else one for one in examples)


class Grammar:
    """A grammar in the notation of Prolog or NLTK. A sentence is a string, or a list of exactly its words.

    Args:
        rules: The rules themselves, or a `pathlib.Path` to their file. `Grammar.read` takes any path.
        lexicons: Files with more rules, or on each line a word and its categories.
        start: What a sentence must be, such as "np"; by default, the grammar's start.
        letters: Take each character of a string for a word.
        exact: Cut strings only at white space, and do not forgive capitals, curly quotes or a final stop.

    >>> grammar = Grammar("s --> [ice], verb.  verb --> [melts] ; [floats].")
    >>> grammar.accepts("Ice melts."), grammar.parse("Ice ice.").rejection.expected_words
    (True, ['floats', 'melts'])
    """

    def __init__(
        self,
        rules: PathName,
        *,
        lexicons: Iterable[PathName] = (),
        start: str | None = None,
        letters: bool = False,
        exact: bool = False,
    ) -> None:
        source = _command.existing(rules) if isinstance(rules, os.PathLike) else rules
        if not isinstance(source, (str, Path)):
            raise TypeError(f"the rules must be a str or a path, not {type(rules).__name__}")
        files = [lexicons] if isinstance(lexicons, (str, os.PathLike)) else lexicons
        self.__setstate__((source, [_command.existing(file) for file in files], start, letters, exact))

    def __getstate__(self) -> tuple[str | Path, list[Path], str | None, bool, bool]:
        return self._arguments

    def __setstate__(self, arguments: tuple[str | Path, list[Path], str | None, bool, bool]) -> None:
        self._arguments = arguments
        self._native = _native.Grammar(*arguments)

    @classmethod
    def read(cls, path: PathName, **settings: Any) -> Grammar:
        """Read a grammar's file, with the settings of the constructor."""
        return cls(Path(path), **settings)

    @classmethod
    def from_trees(cls, trees: PathName | Iterable[PathName] | Iterable[Tree | str], **options: object) -> Grammar:
        """The rules that some trees, or files of them, use, with their relative frequencies."""
        files, items = _command.files_or_items(trees)
        content = () if files else examples_as_lines(items)
        return cls(_command.run(["grammar", "train"], files or ["-"], options, content))

    def train(self, examples: PathName | Iterable[PathName] | Iterable[Tree | str], **options: object) -> Grammar:
        """This grammar with its probabilities fitted to sentences or trees, or to files of them.

        `options` are those of `sentval grammar train`, such as `iterations=20` and `smoothing=0.5`.
        """
        _, _, start, letters, exact = self._arguments
        options |= {"start": start, "letters": letters, "exact": exact, "quiet": True}
        files, items = _command.files_or_items(examples)
        with tempfile.TemporaryDirectory() as folder:
            own = Path(folder, "grammar")
            own.write_text(str(self), encoding="utf-8")
            rules = _command.run(
                ["grammar", "train"], [own, *files], options, () if files else examples_as_lines(items)
            )
        return type(self)(rules, start=start, letters=letters, exact=exact)

    def save(self, path: PathName) -> None:
        """Write the rules, those of the lexicons too."""
        _native.write_atomically(Path(path), str(self))

    @property
    def kind(self) -> str:
        """The least power that it needs, going by its form: "regular", "context-free" or "definite clause"."""
        return self._native.kind()

    @property
    def rules(self) -> list[tuple[str, float]]:
        """Each rule with its probability. Where none were given, a symbol's rules are equally likely."""
        return self._native.rules()

    @property
    def warnings(self) -> list[str]:
        """Undefined, unreachable and unproductive symbols, and other likely mistakes."""
        return self._native.warnings()

    def accepts(self, sentence: str | Iterable[str]) -> bool:
        """Whether a sentence has a parse."""
        if isinstance(sentence, str):
            return only(self._native.accepts(_native.Texts(sentence)))
        return self._native.accepts_words(strings(sentence, "the words"))

    def accepts_batch(self, sentences: Rows) -> list[bool | None]:
        """Whether each of many strings has a parse, on all cores. A missing one gives None."""
        return each(sentences, self._native.accepts)

    def parse(self, sentence: str | Iterable[str], limit: int = 10) -> Parses:
        """Count a sentence's parses and list the best `limit`, or say why it has none."""
        if isinstance(sentence, str):
            return _parses(only(self._native.parse(_native.Texts(sentence), _checked(limit))))
        return _parses(self._native.parse_words(strings(sentence, "the words"), _checked(limit)))

    def parse_batch(self, sentences: Rows, limit: int = 10) -> list[Parses | None]:
        """Parse each of many strings, on all cores. A missing one gives None."""
        return each(
            sentences, lambda batch: (row and _parses(row) for row in self._native.parse(batch, _checked(limit)))
        )

    def generate(self, max_words: int = 6, limit: int = 100_000) -> list[str]:
        """The first `limit` sentences of at most `max_words`: the shorter first, then in the order of the alphabet."""
        return self._native.sentences(max_words, limit, None)

    def sample(self, count: int = 1, *, max_words: int = 40, seed: int = 0) -> list[str]:
        """Random sentences, by their probabilities if the grammar has any. The same seed gives the same ones."""
        return self._native.sentences(max_words, count, seed)

    def __str__(self) -> str:
        return self._native.text()

    def __repr__(self) -> str:
        return f"<Grammar: {self.kind}, {len(self.rules)} rules>"
