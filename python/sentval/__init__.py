"""Checks English offline, and trains and runs n-gram models, taggers, parsers and grammars.

>>> import sentval
>>> sentval.check("She have two cats.").corrected()
'She has two cats.'

`sentval.kenlm` stands in for KenLM's module, and `sentval.spark` works on DataFrames.
"""

from ._native import VERSION as __version__
from ._native import set_threads
from .category import CategoryModel
from .checker import Checker, Finding, Report, Sentence, check, check_batch
from .grammar import Grammar, Parse, Parses, Rejection
from .lm import LanguageModel, Totals, WordScore
from .parser import Parsed, Parser
from .scorer import Measure, Score, Scorer, score, score_batch
from .tagger import Span, Tagged, Tagger
from .tree import Tree

__all__ = [
    "CategoryModel",
    "Checker",
    "Finding",
    "Grammar",
    "LanguageModel",
    "Measure",
    "Parse",
    "Parsed",
    "Parser",
    "Parses",
    "Rejection",
    "Report",
    "Score",
    "Scorer",
    "Sentence",
    "Span",
    "Tagged",
    "Tagger",
    "Totals",
    "Tree",
    "WordScore",
    "__version__",
    "check",
    "check_batch",
    "score",
    "score_batch",
    "set_threads",
]
