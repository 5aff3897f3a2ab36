"""How right a sentence is, by every model."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal, NamedTuple

from . import _html, _native
from ._batches import Rows, each, only, strings
from ._model import BUILT_IN, Model, PathName

Signal = Literal["ngram", "chunked", "category", "relation", "parse", "encoder"]


class Measure(NamedTuple):
    """One signal of one sentence. Higher is better."""

    value: float
    percentile: float
    """The percentage of held-out good sentences of like length that have a lower value."""
    threshold: float
    """The value that 5% of those fall below."""


@dataclass(slots=True)
class Score:
    """What `sentval score` says of a sentence."""

    text: str
    valid: bool
    probability: float
    """That it is right."""
    signals: dict[str, Measure]
    explanation: dict[str, Any] | None = field(repr=False)
    """What lies behind the signals, if that was asked for."""

    def _repr_html_(self) -> str:
        rows = [(name, f"{one.value:.2f}", f"{one.percentile:.0f}") for name, one in self.signals.items()]
        heading = f"<p>{escape(self.text)} <b>{self.probability:.0%}</b></p>"
        return _html.block(heading + _html.table(rows, ("Signal", "Value", "Percentile")))


def _score(line: str) -> Score:
    record = json.loads(line)
    signals = {name: Measure(**measure) for name, measure in record["signals"].items()}
    return Score(record["text"], record["valid"], record["probability"], signals, record.get("explanation"))


class Scorer(Model):
    """A checker's model, asked for each of its signals. Each text is taken as one sentence.

    Args:
        model: A file or folder from training, or "english" for the built-in model.
        signals: Only these, which is quicker. Without "encoder", the probability is that of a fast checker.
    """

    def __init__(self, model: PathName = BUILT_IN, *, signals: Iterable[Signal] | None = None) -> None:
        names = None if signals is None else tuple(strings(signals, "signals"))
        super().__init__(model, signals=names)
        self._native = _native.Scorer(self._source, names)

    @property
    def signals(self) -> list[str]:
        """The signals that it gives."""
        return self._native.signals

    def score(self, sentence: str, *, explain: bool = False) -> Score:
        """A sentence's probability and signals."""
        return _score(only(self._native.score(_native.Texts(sentence), explain)))

    def score_batch(self, sentences: Rows, *, explain: bool = False) -> list[Score | None]:
        """Score each of many sentences, on all cores. A missing one gives None."""
        lines = each(sentences, lambda batch: self._native.score(batch, explain))
        return [None if line is None else _score(line) for line in lines]


@functools.cache
def built_in() -> Scorer:
    return Scorer()


def score(sentence: str, *, explain: bool = False) -> Score:
    """A sentence's probability and every signal, by the built-in model. `Scorer` has more settings.

    >>> score("She has two cats.").probability > score("She have two cats.").probability
    True
    """
    return built_in().score(sentence, explain=explain)


def score_batch(sentences: Rows, *, explain: bool = False) -> list[Score | None]:
    """Score each of many sentences with the built-in model, on all cores."""
    return built_in().score_batch(sentences, explain=explain)
