"""Hands iterables and Arrow arrays to the native module, a few megabytes at a time."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ._native import Texts

if TYPE_CHECKING:
    import pyarrow

T = TypeVar("T")
U = TypeVar("U")
ARROW_BYTES = 8 << 20


class ArrowArray(Protocol):
    """A `pyarrow.Array` or `pyarrow.ChunkedArray`."""

    @property
    def null_count(self) -> int: ...

    def to_pylist(self) -> list[Any]: ...


Rows = Iterable[str | None] | ArrowArray


def batches(rows: Rows) -> Iterator[Texts]:
    if isinstance(rows, (str, bytes, Mapping)):
        raise TypeError(f"a batch is an iterable of texts, not one {type(rows).__name__}")
    if (column := _as_arrow(rows)) is not None:
        yield from _arrow_batches(column)
        return
    iterator, first_row = iter(rows), 0  # type: ignore[arg-type]
    while texts := Texts.take(iterator, first_row):
        yield texts
        first_row += len(texts)


def each(rows: Rows, work: Callable[[Texts], Iterable[T]]) -> list[T]:
    """The result for every row."""
    results: list[T] = []
    for texts in batches(rows):
        results += work(texts)
    return results


def each_with_text(
    rows: Rows, work: Callable[[Texts], list[T | None]], finish: Callable[[str, T], U]
) -> list[U | None]:
    """What `finish` makes of each text and its result."""

    def finished(texts: Texts) -> Iterator[U | None]:
        for text, result in zip(texts.strings(), work(texts), strict=True):
            yield None if text is None or result is None else finish(text, result)

    return each(rows, finished)


def numbers(rows: Rows, work: Callable[[Texts], list[float | None]]) -> list[float | None] | pyarrow.Array:
    """The same, as an Arrow array if the rows are one."""
    arrow, results = sys.modules.get("pyarrow"), each(rows, work)
    if arrow and isinstance(rows, (arrow.Array, arrow.ChunkedArray)):
        return arrow.array(results, arrow.float64())
    return results


def only(results: list[T | None]) -> T:
    """The result for a text on its own, which is never missing."""
    (result,) = results
    assert result is not None
    return result


def strings(values: Iterable[str], name: str) -> list[str]:
    """Refuses one string where several belong, since it would be taken for its letters."""
    if isinstance(values, (str, bytes)):
        raise TypeError(f"{name} must be a list of strings, not one {type(values).__name__}")
    return list(values)


def _as_arrow(rows: object) -> pyarrow.ChunkedArray | None:
    """Also takes the columns of pandas, Polars and others, where pyarrow is installed."""
    is_stream = hasattr(rows, "__arrow_c_stream__")
    if not is_stream and not hasattr(rows, "__arrow_c_array__"):
        return None
    try:
        import pyarrow
    except ImportError:
        return None
    try:
        return pyarrow.chunked_array(rows if is_stream else [rows])
    except (pyarrow.ArrowException, UnicodeError):
        # It has objects that are not text, and iterating names the first.
        return None


def _arrow_batches(column: pyarrow.ChunkedArray) -> Iterator[Texts]:
    import pyarrow

    kind = column.type.value_type if pyarrow.types.is_dictionary(column.type) else column.type
    if str(kind) not in ("string", "large_string", "string_view") and column.null_count < len(column):
        raise TypeError(f"a batch must hold strings, not {column.type}")
    first_row = 0
    for chunk in filter(len, column.chunks):
        chunk = chunk.cast(pyarrow.large_string())
        step = max(1, len(chunk) * ARROW_BYTES // chunk.nbytes)
        for start in range(0, len(chunk), step):
            part = chunk.slice(start, step)
            _, offsets, data = part.buffers()
            ends = memoryview(offsets)[8 * part.offset : 8 * (part.offset + len(part) + 1)].cast("q")
            nulls = part.is_null().cast(pyarrow.uint8()).buffers()[1]
            text = memoryview(data or b"")[ends[0] : ends[-1]]
            yield Texts.from_arrow(bytes(text), bytes(ends), bytes(nulls), first_row)
            first_row += len(part)
