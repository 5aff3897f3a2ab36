"""Labelling sequences: parts of speech, chunks, names or your own."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from . import _command, _html, _native
from ._batches import Rows, each_with_text, only, strings
from ._model import BUILT_IN, Model, PathName

if TYPE_CHECKING:
    from ._native import _SentenceRow

T = TypeVar("T")
Token = str | Sequence[str]
"""A word, or a word and the other columns that a model reads."""
SENTENCES_AT_ONCE = 4096


class Span(NamedTuple):
    """Tokens with one label, such as a name. They are `string[start:end]` of the string that was tagged."""

    kind: str
    text: str
    start: int
    end: int


@dataclass(slots=True)
class Tagged:
    """A sentence with its labels. `tagged["upos"]` is one column's."""

    text: str
    words: list[str] = field(repr=False)
    offsets: list[tuple[int, int]] = field(repr=False)
    """Each word's place in the string that was tagged; for words that were cut already, in `text`."""
    labels: dict[str, list[str]]
    start: int = field(repr=False)
    """Where `text` starts in that string."""

    def __getitem__(self, column: str) -> list[str]:
        return self.labels[column]

    def pairs(self, column: str | None = None) -> list[tuple[str, str]]:
        """Each word with its label, by default from the first column."""
        return list(zip(self.words, self.labels[column or next(iter(self.labels))], strict=True))

    def spans(self, column: str | None = None) -> list[Span]:
        """The spans that labels such as B-PER spell, or else the runs of one label; by default in the last column."""
        found = _native.spans(self.labels[column or next(reversed(self.labels))])
        places = [(kind, self.offsets[first][0], self.offsets[after - 1][1]) for kind, first, after in found]
        return [Span(kind, self.text[start - self.start : end - self.start], start, end) for kind, start, end in places]

    def _repr_html_(self) -> str:
        return _html.block(_html.table(([name, *labels] for name, labels in self.labels.items()), ["", *self.words]))


def tagged(row: _SentenceRow, source: str | None = None) -> Tagged:
    """`source` is the string that the words were cut from, if they were."""
    offsets, columns = row
    labels = {name: values for name, values in columns if not name.isdigit()}
    words = labels.pop("form")
    if source is not None:
        return Tagged(source[offsets[0][0] : offsets[-1][1]], words, offsets, labels, offsets[0][0])
    starts = itertools.accumulate((len(word) + 1 for word in words), initial=0)
    offsets = [(start, start + len(word)) for word, start in zip(words, starts, strict=False)]
    return Tagged(" ".join(words), words, offsets, labels, 0)


def _sentences(text: str | None, rows: list[tuple[_SentenceRow, object]]) -> list[Tagged]:
    return [tagged(row, text) for row, _ in rows]


def columns_of(tokens: Iterable[Token]) -> list[Sequence[str]]:
    if isinstance(tokens, str):
        raise TypeError("the words must be a list of strings, not one str")
    rows = [(token,) if isinstance(token, str) else token for token in tokens]
    if len(set(map(len, rows))) > 1:
        raise ValueError("the tokens must have equally many columns")
    return [*zip(*rows, strict=True)] if rows else [()]


def each_sentence(
    sentences: Iterable[Iterable[Token]], work: Callable[[list[list[Sequence[str]]]], Iterable[T]]
) -> list[T]:
    remaining = map(columns_of, sentences)
    results: list[T] = []
    while some := list(itertools.islice(remaining, SENTENCES_AT_ONCE)):
        results += work(some)
    return results


def _column_file(sentences: Iterable[Iterable[Sequence[str]]], width: int) -> Iterator[bytes]:
    # A reader skips one heading, so with this it cannot take the first token for one.
    yield b"\t".join([b"word", *[b"other"] * (width - 2), b"label\n"])
    for number, sentence in enumerate(sentences):
        for token in sentence:
            if isinstance(token, str) or len(token) != width:
                raise ValueError(f"sentence {number}: {token!r} is not a tuple of {width}, from word to label")
            if not all(isinstance(cell, str) for cell in token):
                raise TypeError(f"sentence {number}: {token!r} must hold only strings")
            if not all(cell.strip() and "\t" not in cell and "\n" not in cell and "\r" not in cell for cell in token):
                raise ValueError(f"sentence {number}: {token!r} has a cell that is blank, or has a tab or a line end")
            yield ("\t".join(token) + "\n").encode()
        yield b"\n"


class Tagger(Model):
    """The taggers of one model, which each fill a column.

    Args:
        model: A file from training, or "english" for the built-in model, which has xpos, upos, chunk and name.
        columns: Run only the taggers for these, and those that they need.

    >>> (sentence,) = Tagger().tag("Mary flew to Paris.")
    >>> sentence["upos"]
    ['PROPN', 'VERB', 'ADP', 'PROPN', 'PUNCT']
    >>> [span.text for span in sentence.spans("name")]
    ['Mary', 'Paris']
    """

    def __init__(self, model: PathName = BUILT_IN, *, columns: Iterable[str] = ()) -> None:
        columns = tuple(strings(columns, "columns"))
        super().__init__(model, columns=columns)
        self._native = _native.Tagger(self._source, columns)

    @classmethod
    def train(
        cls,
        data: PathName | Iterable[PathName] | Iterable[Iterable[Sequence[str]]],
        output: PathName | None = None,
        *,
        method: Literal["crf", "hmm"] = "crf",
        column: str | None = None,
        **options: object,
    ) -> Tagger:
        """Train on annotated files, or on sentences that are lists of (word, label) or (word, ..., label).

        `column` is the column of the files to learn, or a name for the tuples' labels in place of "label".
        `options` are those of `sentval tag train`, such as `epochs=20` and `classes="english"`.
        """
        files, sentences = _command.files_or_items(data)
        options |= {"method": method, "column": column}
        content: Iterable[bytes] = ()
        if not files:
            sentences = filter(None, map(list, sentences))
            first = next(sentences, None)
            if first is None:
                raise ValueError("there is nothing to train on")
            width = max(2, len(first[0]))
            options |= {"from": "columns", "columns": ["form", *map(str, range(2, width)), column or "label"]}
            content = _column_file(itertools.chain([first], sentences), width)

        def write(path: Path) -> None:
            _command.run(["tag", "train"], files, {"output": path, **options}, content)

        return cls._made(output, write)

    @property
    def labels(self) -> dict[str, list[str]]:
        """The labels that each column's tagger learned, in the order in which the taggers run."""
        return dict(self._native.labels())

    def tag(self, text: str) -> list[Tagged]:
        """Cut a text as the model's training data was cut, and label each sentence."""
        return _sentences(text, only(self._native.tag(_native.Texts(text))))

    def tag_batch(self, texts: Rows) -> list[list[Tagged] | None]:
        """Tag each of many texts, on all cores. A missing text gives None."""
        return each_with_text(texts, self._native.tag, _sentences)

    def tag_words(self, words: Iterable[Token]) -> Tagged:
        """Label a sentence that is cut already."""
        return self.tag_words_batch([words])[0]

    def tag_words_batch(self, sentences: Iterable[Iterable[Token]]) -> list[Tagged]:
        """Label many such sentences, on all cores."""
        return each_sentence(sentences, lambda some: _sentences(None, self._native.tag_words(some)))

    def marginals(self, words: Iterable[Token], column: str | None = None) -> list[dict[str, float]]:
        """The probability of every label at each word; by default, in the first column."""
        return [dict(row) for row in self._native.marginals(columns_of(words), column or next(iter(self.labels)))]

    def n_best(self, words: Iterable[Token], count: int, column: str | None = None) -> list[tuple[list[str], float]]:
        """The likeliest labellings of the words, with their probabilities; by default, in the first column."""
        return self._native.n_best(columns_of(words), column or next(iter(self.labels)), count)
