"""KenLM's Python module, on sentval's engine: write `from sentval import kenlm` in place of `import kenlm`.

For a library that imports `kenlm` itself, such as pyctcdecode, set `sys.modules["kenlm"] = kenlm` first.
"""

from dataclasses import dataclass
from enum import IntEnum

from ._native import FullScoreReturn, Model, State

__all__ = ["ARPALoadComplain", "Config", "FullScoreReturn", "LanguageModel", "LoadMethod", "Model", "State"]


class LoadMethod(IntEnum):
    """How KenLM loads a binary model."""

    LAZY = 0
    POPULATE_OR_LAZY = 1
    POPULATE_OR_READ = 2
    READ = 3
    PARALLEL_READ = 4


class ARPALoadComplain(IntEnum):
    """When KenLM advises building a binary model."""

    ALL = 0
    EXPENSIVE = 1
    NONE = 2


@dataclass(slots=True)
class Config:
    """KenLM's settings for loading. They change nothing here: binary models are mapped, and nothing is printed."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class LanguageModel(Model):
    """An older name for `Model`."""
