"""What all models share: they live in a file, and pickle as its path."""

from __future__ import annotations

import functools
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from . import _native
from ._command import existing

if TYPE_CHECKING:
    from typing_extensions import Self

BUILT_IN = "english"
M = TypeVar("M", bound="Model")
PathName = str | os.PathLike[str]


class Model:
    """A model that is built in, or is read in place from a file. Threads and forked processes may share it."""

    def __init__(self, model: PathName, **settings: object) -> None:
        self._source = BUILT_IN if model == BUILT_IN else existing(model)
        self._settings = settings
        self._is_temporary = False

    @property
    def path(self) -> Path | None:
        """The model's file; None if it is built in."""
        return self._source if isinstance(self._source, Path) else None

    def save(self, path: PathName) -> None:
        """Copy the model's file, as for one that was trained without an `output`."""
        if self.path is None:
            raise ValueError("the built-in model has no file to copy")
        _native.copy_atomically(self.path, Path(path))

    @classmethod
    def _made(cls, output: PathName | None, write: Callable[[Path], object], **settings: object) -> Self:
        """The model that `write` makes. Without an `output` its file lasts as long as the model."""
        if output is not None:
            write(Path(output).absolute())
            return cls(Path(output), **settings)
        folder = Path(tempfile.mkdtemp(prefix="sentval-"))
        try:
            model = cls._made(folder / "model", write, **settings)
        except BaseException:
            _remove(folder, os.getpid())
            raise
        model._is_temporary = True
        weakref.finalize(model, _remove, folder, os.getpid())
        return model

    def __reduce__(self) -> tuple[Callable[..., Model], tuple[Any, ...]]:
        settings = tuple(self._settings.items())
        if self.path and self._is_temporary:
            return _from_bytes, (type(self), self.path.read_bytes(), settings)
        return reopen, (type(self), self._source, settings)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} from {str(self._source)!r}>"


def reopen(kind: type[M], source: str | Path, settings: tuple[tuple[str, object], ...]) -> M:
    """Opens a model once in each process, however many tasks name it, and again only if its file changes."""
    model: M = _open(kind, source, settings, version(source) if isinstance(source, Path) else None)  # type: ignore[arg-type,assignment]
    return model


def version(path: Path) -> tuple[tuple[int, int, int], ...]:
    """What changes when a file, or a folder of parts, is written again."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return tuple((status.st_ino, status.st_size, status.st_mtime_ns) for status in map(os.stat, files))


@functools.lru_cache(maxsize=8)
def _open(kind: type[Model], source: str | Path, settings: tuple[tuple[str, object], ...], _version: object) -> Model:
    return kind(source, **dict(settings))


def _from_bytes(kind: type[M], content: bytes, settings: tuple[tuple[str, object], ...]) -> M:
    return kind._made(None, lambda path: path.write_bytes(content), **dict(settings))


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
