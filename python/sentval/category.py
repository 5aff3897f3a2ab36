"""N-gram models that know categories of text, such as genres or topics."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, overload

from . import _command, _native
from ._batches import ArrowArray, Rows, each, numbers, only
from ._model import BUILT_IN, Model, PathName

if TYPE_CHECKING:
    import pyarrow


def _records(pairs: Iterable[tuple[str, str]]) -> Iterator[bytes]:
    for number, pair in enumerate(pairs):
        if isinstance(pair, str) or len(pair) != 2:
            raise TypeError(f"row {number} must be a text and its category")
        yield json.dumps({"text": pair[0], "category": pair[1]}, ensure_ascii=False).encode() + b"\n"


class CategoryModel(Model):
    """A model for each category, interpolated with that of all the text. Each line of a text is a sentence.

    Args:
        model: A file from training with categories, a checker's model, or "english" for the built-in one.
    """

    def __init__(self, model: PathName = BUILT_IN) -> None:
        super().__init__(model)
        self._native = _native.CategoryModel(self._source)
        self._names = list(self.categories)

    @classmethod
    def train(
        cls,
        corpus: PathName | Iterable[PathName] | Iterable[tuple[str, str]],
        output: PathName | None = None,
        *,
        by: str = "category",
        **options: object,
    ) -> CategoryModel:
        """Train on pairs of a text and its category, or on files whose records have it in the field `by`.

        `options` are those of `sentval lm train`, such as `order=3` and `tokenizer="sentval"`.
        """
        options["by"] = by
        return cls._made(
            output, lambda path: _command.run_on(["lm", "train"], corpus, {"output": path, **options}, _records)
        )

    @property
    def categories(self) -> dict[str, list[str]]:
        """Each category's name, with the words that set it apart most."""
        return dict(self._native.categories())

    def classify(self, text: str) -> dict[str, float]:
        """The probability of each category, likeliest first."""
        return self._ranked(only(self._native.classify(_native.Texts(text))))

    def classify_batch(self, texts: Rows) -> list[dict[str, float] | None]:
        """Classify each of many texts, on all cores. A missing text gives None."""
        return [None if row is None else self._ranked(row) for row in each(texts, self._native.classify)]

    def perplexity(self, text: str, category: str | None = None) -> float:
        """A text's perplexity if its category is known, or else as the category is inferred from word to word."""
        return only(self._native.perplexities(_native.Texts(text), category))

    @overload
    def perplexity_batch(self, texts: ArrowArray, category: str | None = None) -> pyarrow.Array: ...
    @overload
    def perplexity_batch(self, texts: Iterable[str | None], category: str | None = None) -> list[float | None]: ...
    def perplexity_batch(self, texts: Rows, category: str | None = None) -> list[float | None] | pyarrow.Array:
        """The `perplexity` of each text, on all cores. A missing text gives None, and an Arrow array gives one."""
        return numbers(texts, lambda batch: self._native.perplexities(batch, category))

    def _ranked(self, probabilities: list[float]) -> dict[str, float]:
        return dict(sorted(zip(self._names, probabilities, strict=True), key=lambda pair: -pair[1]))
