"""N-gram language models. Scores are log10, and each line of a text is a sentence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

from . import _command, _native
from ._batches import ArrowArray, Rows, batches, numbers, only
from ._model import BUILT_IN, Model, PathName

if TYPE_CHECKING:
    import pyarrow

TOKENIZERS = ("whitespace", "sentval", "sentval-lower")
Normalization = Literal["none", "ccnet", "datatrove"]
Layout = Literal["fast", "compact", "arpa"]


class WordScore(NamedTuple):
    """A word's log10 probability, the length of the n-gram that it matched, and whether it is unknown."""

    word: str
    log10: float
    order: int
    oov: bool


@dataclass(slots=True)
class Totals:
    """The sums over a corpus. Perplexities are comparable only between models with one vocabulary."""

    log10: float
    oov_log10: float
    """The part of `log10` that is the scores of unknown words."""
    tokens: int
    """The words, and each `</s>`."""
    oovs: int

    @property
    def perplexity(self) -> float:
        """NaN if there are no tokens."""
        return _native.perplexities(self.log10, self.oov_log10, self.tokens, self.oovs)[0]

    @property
    def perplexity_without_oovs(self) -> float:
        """The perplexity of the known words alone."""
        return _native.perplexities(self.log10, self.oov_log10, self.tokens, self.oovs)[1]


def _tokenizer(name: PathName | None) -> str | Path | None:
    return name if name is None or isinstance(name, str) and name in TOKENIZERS else _command.existing(name)


class LanguageModel(Model):
    """An n-gram model. `markers=False`, where a method takes it, leaves out `<s>` and `</s>`.

    Args:
        model: A sentval model, an ARPA file, a KenLM binary, or "english" for the built-in model.
        tokenizer: "whitespace", "sentval", "sentval-lower" or a SentencePiece file; by default, the model's own.

    >>> model = LanguageModel()
    >>> model.score("The cat sat on the mat.") > model.score("Mat the on sat cat the.")
    True
    """

    def __init__(self, model: PathName = BUILT_IN, *, tokenizer: PathName | None = None) -> None:
        self._tokenizer = _tokenizer(tokenizer)
        super().__init__(model, tokenizer=self._tokenizer)
        self._native = _native.LanguageModel(self._source, self._tokenizer)

    @classmethod
    def train(
        cls,
        corpus: PathName | Iterable[PathName] | Rows,
        output: PathName | None = None,
        *,
        order: int = 3,
        prune: Sequence[int] = (),
        tokenizer: PathName | None = None,
        layout: Layout | None = None,
        interpolate_unigrams: bool = True,
        **options: object,
    ) -> LanguageModel:
        """Estimate a modified Kneser-Ney model from files or from sentences.

        `prune` drops the n-grams of each order that are seen at most so often. An `output` named *.arpa is ARPA.
        `options` are those of `sentval lm train`, such as `memory="2G"` and `skip_symbols=True`.
        """
        options |= {"order": order, "prune": prune, "tokenizer": _tokenizer(tokenizer), "layout": layout}
        options["interpolate_unigrams"] = int(interpolate_unigrams)
        return cls._made(
            output,
            lambda path: _command.run_on(["lm", "train"], corpus, {"output": path, **options}),
            tokenizer=tokenizer,
        )

    @classmethod
    def mix(
        cls,
        models: Sequence[LanguageModel],
        output: PathName | None = None,
        *,
        weights: Sequence[float] = (),
        **options: object,
    ) -> LanguageModel:
        """Mix models linearly. In place of weights, `fit=path` chooses those that suit held-out text."""
        if len(models) < 2:
            raise ValueError("a mixture needs at least two models")
        sources, tokenizer = [model._source for model in models], models[0]._tokenizer
        options |= {"weights": weights, "tokenizer": tokenizer}
        return cls._made(
            output, lambda path: _command.run(["lm", "mix"], sources, {"output": path, **options}), tokenizer=tokenizer
        )

    def convert(
        self, output: PathName | None = None, *, layout: Layout | None = None, **options: object
    ) -> LanguageModel:
        """The same model in another layout, as from `sentval lm convert`."""
        options |= {"layout": layout, "tokenizer": self._tokenizer}
        return self._made(
            output, lambda path: _command.run(["lm", "convert"], [self._source, path], options), **self._settings
        )

    def prune(self, output: PathName | None = None, **options: object) -> LanguageModel:
        """A smaller model, as from `sentval lm prune`: give `ngrams=`, `size=`, `threshold=` or `vocabulary=`."""
        options["tokenizer"] = self._tokenizer
        return self._made(
            output,
            lambda path: _command.run(["lm", "prune"], [self._source], {"output": path, **options}),
            **self._settings,
        )

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self.sizes)

    @property
    def sizes(self) -> list[int]:
        """How many n-grams each order has."""
        return self._native.sizes

    @property
    def format(self) -> str:
        """The kind of file: "fast", "compact", "ARPA", "KenLM probing" and so on."""
        return self._native.format

    def vocabulary(self) -> list[str]:
        """Every word, starting with `<unk>`, `<s>` and `</s>`."""
        words = self._native.vocabulary()
        if words is None:
            raise ValueError(f"{self.path} was built without its words")
        return words

    def __contains__(self, word: str) -> bool:
        return self._native.contains(word)

    def score(self, text: str, *, markers: bool = True) -> float:
        """The log10 probability of a text."""
        return only(self._native.scores(_native.Texts(text), markers))

    def perplexity(self, text: str, *, normalize: Normalization = "none") -> float:
        """The perplexity of a text, over its words and each `</s>`.

        A published model needs the normalisation that it was made with, which also rounds the result as they do.
        """
        return only(self._native.perplexities(_native.Texts(text), normalize))

    def word_scores(self, text: str, *, markers: bool = True) -> list[WordScore]:
        """The score of each word, as the tokenizer cuts and spells it."""
        return [WordScore(*row) for row in only(self._native.word_scores(_native.Texts(text), markers))]

    @overload
    def score_batch(self, texts: ArrowArray, *, markers: bool = True) -> pyarrow.Array: ...
    @overload
    def score_batch(self, texts: Iterable[str | None], *, markers: bool = True) -> list[float | None]: ...
    def score_batch(self, texts: Rows, *, markers: bool = True) -> list[float | None] | pyarrow.Array:
        """The `score` of each text, on all cores. A missing text gives None, and an Arrow array gives one."""
        return numbers(texts, lambda batch: self._native.scores(batch, markers))

    @overload
    def perplexity_batch(self, texts: ArrowArray, *, normalize: Normalization = "none") -> pyarrow.Array: ...
    @overload
    def perplexity_batch(
        self, texts: Iterable[str | None], *, normalize: Normalization = "none"
    ) -> list[float | None]: ...
    def perplexity_batch(self, texts: Rows, *, normalize: Normalization = "none") -> list[float | None] | pyarrow.Array:
        """The `perplexity` of each text, on all cores. A missing text gives None, and an Arrow array gives one."""
        return numbers(texts, lambda batch: self._native.perplexities(batch, normalize))

    def evaluate(self, texts: Rows, *, markers: bool = True) -> Totals:
        """The sums over many texts, such as the lines of an open file, in constant memory."""
        totals = Totals(0.0, 0.0, 0, 0)
        for batch in batches(texts):
            log10, oov_log10, tokens, oovs = self._native.totals(batch, markers)
            totals = Totals(
                totals.log10 + log10, totals.oov_log10 + oov_log10, totals.tokens + tokens, totals.oovs + oovs
            )
        return totals

    def predict(self, start: str = "", count: int = 10, *, prefix: str = "") -> list[tuple[str, float]]:
        """The likeliest words after the start of a sentence, with their probabilities; `prefix` completes a word."""
        return self._native.predict(start, prefix, count)

    def sample(self, count: int = 1, *, start: str = "", max_words: int = 100, seed: int = 0) -> list[str]:
        """Random sentences. The same seed gives the same ones."""
        return self._native.sample(start, count, max_words, seed)
