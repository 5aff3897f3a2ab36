"""Finding errors in text."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Literal, overload

from . import _command, _html, _native
from ._batches import ArrowArray, Rows, each_with_text, numbers, only, strings
from ._model import BUILT_IN, Model, PathName

if TYPE_CHECKING:
    import pyarrow

    from ._native import _FindingRow, _ReportRow

Format = Literal["text", "markdown", "mdx", "html", "latex", "rst", "lines"]


@dataclass(slots=True)
class Finding:
    """An error. In the string that was checked, `string[:start] + fix + string[end:]` reads right."""

    start: int
    end: int
    text: str
    """What is wrong: `string[start:end]`."""
    kind: str
    """A stable name, such as `agreement`."""
    message: str
    confidence: float
    """The probability that there is an error here."""
    fixes: list[str]
    """Best first; none if no fix is likely, or each would harm the markup."""
    safe: bool
    """Whether the first fix is one that `sentval check --fix` makes."""

    def _marked(self) -> str:
        return _html.correction(self.text, self.fixes[0] if self.fixes else None, self.message)

    def _repr_html_(self) -> str:
        return _html.block(f"{self._marked()} <b>{escape(self.kind)}</b> {escape(self.message)}")


@dataclass(slots=True)
class Sentence:
    """A sentence that was checked: `string[start:end]`."""

    start: int
    end: int
    text: str
    probability: float
    """That it is right. It is continuous, so it ranks any two sentences."""
    findings: list[Finding]

    @property
    def valid(self) -> bool:
        """Whether it has no finding."""
        return not self.findings


@dataclass(slots=True)
class Report:
    """What a checker makes of a text. It iterates, indexes and counts as the list of its findings does."""

    text: str = field(repr=False)
    findings: list[Finding]
    """In the order of the text."""
    sentences: list[Sentence] = field(repr=False)
    """Those in another language, and those that comments turn off, are left out."""
    warnings: list[str] = field(repr=False)
    """Broken markup, and comments that are meant for sentval but are not understood."""

    @property
    def valid(self) -> bool:
        """Whether the text has no finding."""
        return not self.findings

    def corrected(self, *, only_safe: bool = False) -> str:
        """The text with the first fix of each finding, or only of the safe ones."""
        pieces = self._pieces(found for found in self.findings if found.fixes and (found.safe or not only_safe))
        return "".join(piece if isinstance(piece, str) else piece.fixes[0] for piece in pieces)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, index: int) -> Finding:
        return self.findings[index]

    def _pieces(self, findings: Iterable[Finding]) -> Iterator[str | Finding]:
        done = 0
        for finding in findings:
            if finding.start >= done:
                yield from (self.text[done : finding.start], finding)
                done = finding.end
        yield self.text[done:]

    def _repr_html_(self) -> str:
        text = "".join(escape(piece) if isinstance(piece, str) else piece._marked() for piece in self._pieces(self))
        rows = [(found.text, found.kind, found.message, f"{found.confidence:.0%}") for found in self]
        notes = _html.table(rows, ("Text", "Kind", "Reason", "Confidence")) if rows else "<i>No findings.</i>"
        return _html.block(f'<p style="white-space: pre-wrap; line-height: 2.2">{text}</p>{notes}')


def _finding(text: str, row: _FindingRow) -> Finding:
    start, end = row[0]
    return Finding(start, end, text[start:end], *row[1:])


def _report(text: str, row: _ReportRow) -> Report:
    rows, warnings = row
    sentences = [
        Sentence(start, end, text[start:end], probability, [_finding(text, one) for one in found])
        for (start, end), probability, found in rows
    ]
    findings = sorted((found for sentence in sentences for found in sentence.findings), key=lambda found: found.start)
    return Report(text, findings, sentences, warnings)


class Checker(Model):
    """A model that finds errors, with its settings. It reads no `sentval.toml`.

    Args:
        model: A file or folder from training, a tuned encoder, or "english" for the built-in model.
        fast: Leave out the encoder: many times as fast, but finds fewer errors.
        dialect: Which spellings pass.
        min_confidence: Report what is at least this likely to be an error; by default, the model's threshold.
        words: Words and phrases that pass.
        disable: Kinds of error that are not reported.
    """

    def __init__(
        self,
        model: PathName = BUILT_IN,
        *,
        fast: bool = False,
        dialect: Literal["any", "us", "gb"] = "any",
        min_confidence: float | None = None,
        words: Iterable[str] = (),
        disable: Iterable[str] = (),
    ) -> None:
        words, disable = tuple(strings(words, "words")), tuple(strings(disable, "disable"))
        super().__init__(model, fast=fast, dialect=dialect, min_confidence=min_confidence, words=words, disable=disable)
        self._native = _native.Checker(self._source, fast, dialect, min_confidence, words, disable)

    @classmethod
    def train(
        cls, corpus: PathName | Iterable[PathName] | Rows, output: PathName | None = None, **options: object
    ) -> Checker:
        """Make a checker from files of clean text, or from paragraphs. `options` are those of `sentval train`."""
        return cls._made(output, lambda path: _command.run_on(["train"], corpus, {"output": path, **options}))

    @property
    def threshold(self) -> float:
        """The least confidence that is reported."""
        return self._native.threshold

    def check(self, text: str, *, format: Format = "text") -> Report:
        """Find the errors in a text. With the format "lines", each line is one sentence."""
        return _report(text, only(self._native.check(_native.Texts(text), format)))

    def check_batch(self, texts: Rows, *, format: Format = "text") -> list[Report | None]:
        """Check each of many texts, on all cores. A missing text gives None."""
        return each_with_text(texts, lambda batch: self._native.check(batch, format), _report)

    def probability(self, text: str) -> float:
        """The mean probability that a plain text's sentences are right, weighted by their words; 0 if it has none."""
        return only(self._native.probabilities(_native.Texts(text)))

    @overload
    def probability_batch(self, texts: ArrowArray) -> pyarrow.Array: ...
    @overload
    def probability_batch(self, texts: Iterable[str | None]) -> list[float | None]: ...
    def probability_batch(self, texts: Rows) -> list[float | None] | pyarrow.Array:
        """The `probability` of each text, on all cores. A missing text gives None, and an Arrow array gives one."""
        return numbers(texts, self._native.probabilities)


@functools.cache
def built_in(fast: bool) -> Checker:
    return Checker(fast=fast)


def check(text: str, *, format: Format = "text", fast: bool = False) -> Report:
    """Find the errors in a text with the built-in model. `Checker` has more settings.

    >>> [(finding.text, finding.fixes[0]) for finding in check("We did not recieve your letter.")]
    [('recieve', 'receive')]
    """
    return built_in(fast).check(text, format=format)


def check_batch(texts: Rows, *, format: Format = "text", fast: bool = False) -> list[Report | None]:
    """Check each of many texts with the built-in model, on all cores."""
    return built_in(fast).check_batch(texts, format=format)
