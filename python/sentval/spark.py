"""Check, score and filter a column of a Spark DataFrame, in Arrow batches. It needs `sentval[spark]` on every worker.

A model that is not built in is sent to each executor once, and its Python processes map that one file. A null row
gives null.
"""

import atexit
import functools
import hashlib
import operator
import os
import shutil
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

try:
    import pyarrow as pa
    from pyspark import SparkContext, SparkFiles, TaskContext
    from pyspark.sql import Column, DataFrame, SparkSession
    from pyspark.sql.functions import arrow_udf, col, when
    from pyspark.sql.pandas.types import from_arrow_type
except ImportError as missing:
    raise ImportError("sentval.spark needs pyarrow and PySpark 4.1 or later: pip install 'sentval[spark]'") from missing

from ._model import Model, reopen, version
from ._native import set_threads
from .checker import Checker, Format, Report, built_in
from .lm import LanguageModel, Normalization
from .scorer import Score, Scorer

__all__ = ["check", "filter", "perplexity", "probability", "score"]

M = TypeVar("M", bound=Model)
FINDING = pa.struct(
    {
        "start": pa.int32(),
        "end": pa.int32(),
        "text": pa.string(),
        "kind": pa.string(),
        "message": pa.string(),
        "confidence": pa.float32(),
        "fixes": pa.list_(pa.string()),
    }
)
REPORT = pa.struct({"valid": pa.bool_(), "corrected": pa.string(), "findings": pa.list_(FINDING)})
MEASURE = pa.struct({"value": pa.float64(), "percentile": pa.float64(), "threshold": pa.float64()})


def check(column: Column | str, checker: Checker | None = None, *, format: Format = "text") -> Column:
    """A struct of `valid`, `corrected` and `findings`. A finding's `start` and `end` count characters from 0."""

    def reports(model: Checker, texts: pa.Array) -> pa.Array:
        return pa.array(map(_report, model.check_batch(texts, format=format)), REPORT)

    return _apply("check", reports, REPORT, _expect(checker or built_in(fast=False), Checker), column)


def score(column: Column | str, scorer: Scorer | None = None) -> Column:
    """For a sentence in each row, a struct of `valid`, `probability` and `signals`, as in `Scorer.score`."""
    scorer = _expect(scorer or Scorer(), Scorer)
    signals = pa.struct(dict.fromkeys(scorer.signals, MEASURE))
    result = pa.struct({"valid": pa.bool_(), "probability": pa.float64(), "signals": signals})

    def scores(model: Scorer, texts: pa.Array) -> pa.Array:
        return pa.array(map(_score, model.score_batch(texts)), result)

    return _apply("score", scores, result, scorer, column)


def probability(column: Column | str, checker: Checker | None = None) -> Column:
    """The probability that each text is right, as `Checker.probability` gives it."""
    model = _expect(checker or built_in(fast=False), Checker)
    return _apply("probability", Checker.probability_batch, pa.float64(), model, column)


def perplexity(
    column: Column | str, model: LanguageModel | None = None, *, normalize: Normalization = "none"
) -> Column:
    """Each text's perplexity under an n-gram model, as `LanguageModel.perplexity` gives it."""
    work = functools.partial(LanguageModel.perplexity_batch, normalize=normalize)
    return _apply("perplexity", work, pa.float64(), _expect(model or LanguageModel(), LanguageModel), column)


def filter(
    frame: DataFrame,
    column: Column | str,
    model: Checker | LanguageModel | None = None,
    *,
    min_probability: float | None = None,
    max_perplexity: float | None = None,
    normalize: Normalization = "none",
) -> DataFrame:
    """The rows that a checker finds at least so likely to be right, or that have at most this perplexity.

    Null and empty rows are kept.
    """
    if min_probability is not None and max_perplexity is None:
        if not 0 <= min_probability <= 1 or normalize != "none":
            raise ValueError("min_probability is a number from 0 to 1, and takes no normalisation")
        passes = probability(column, model) >= min_probability  # type: ignore[arg-type]
    elif max_perplexity is not None and min_probability is None:
        passes = perplexity(column, model, normalize=normalize) <= max_perplexity  # type: ignore[arg-type]
    else:
        raise TypeError("give either min_probability or max_perplexity")
    text = col(column) if isinstance(column, str) else column
    return frame.where(when(text != "", passes).otherwise(True))


def _expect(model: M, kind: type[M]) -> M:
    if not isinstance(model, kind):
        raise TypeError(f"the model must be a sentval.{kind.__name__}, not {type(model).__name__}")
    return model


_finding = operator.attrgetter(*(field.name for field in FINDING))


def _report(report: Report | None) -> tuple[bool, str, list[tuple[Any, ...]]] | None:
    if report is None:
        return None
    return report.valid, report.corrected(), list(map(_finding, report))


def _score(score: Score | None) -> tuple[bool, float, tuple[object, ...]] | None:
    return None if score is None else (score.valid, score.probability, tuple(map(tuple, score.signals.values())))


def _apply(name: str, work: Callable[[M, Any], Any], result: pa.DataType, model: M, column: Column | str) -> Column:
    # A wrong setting should fail here, and not in every task.
    work(model, pa.array([""]))
    kind, source = type(model), _send_model(model)
    settings = {key: _send(value) if isinstance(value, Path) else value for key, value in model._settings.items()}

    def run(texts: pa.Array) -> pa.Array:
        set_threads(TaskContext.get().cpus())
        here = tuple((key, _received(value)) for key, value in settings.items())
        return work(reopen(kind, _received(source), here), texts)

    run.__name__ = name
    return arrow_udf(run, from_arrow_type(result))(column)


@dataclass(frozen=True)
class _Sent:
    """Stands for a path in what goes to the workers."""

    name: str


def _received(value: Any) -> Any:
    return Path(SparkFiles.get(value.name)).absolute() if isinstance(value, _Sent) else value


def _send_model(model: Model) -> _Sent | str:
    if isinstance(model._source, str):
        return model._source
    if isinstance(model, LanguageModel) and model.format == "ARPA":
        # Otherwise each Python process would parse it, and hold a copy of its own.
        return _send(model._source, lambda _, staged: model.convert(staged, layout="fast"))
    return _send(model._source)


def _link_or_copy(path: Path, staged: Path) -> None:
    try:
        os.link(path.resolve(), staged)
    except OSError:
        shutil.copyfile(path, staged)


def _archive(folder: Path, staged: Path) -> None:
    with tarfile.open(staged, "w", dereference=True) as archive:
        for part in folder.glob("*.sentval"):
            archive.add(part, part.name)


def _send(path: Path, stage: Callable[[Path, Path], object] = _link_or_copy) -> _Sent:
    """Spark knows a file only by its name, so each version of each file gets one of its own."""
    context = _context()
    digest = hashlib.sha256(repr((path, version(path))).encode()).hexdigest()[:16]
    staged = _staging_folder(context.applicationId) / f"sentval-{digest}{'.tar' if path.is_dir() else ''}"
    if not staged.exists():
        try:
            (_archive if path.is_dir() else stage)(path, staged)
            (context.addArchive if path.is_dir() else context.addFile)(str(staged))
        except BaseException:
            staged.unlink(missing_ok=True)
            raise
    return _Sent(staged.name)


def _context() -> SparkContext:
    """Under Spark Connect, this raises PySpark's own error."""
    return SparkSession.active().sparkContext


@functools.cache
def _staging_folder(_application: str) -> Path:
    """The driver serves the files from here, to executors that may start at any time."""
    folder = tempfile.mkdtemp(prefix="sentval-spark-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
