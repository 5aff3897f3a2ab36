"""What every batch call and every model must do: take any rows, refuse bad ones, pickle, fork and stop."""

import copy
import doctest
import gc
import importlib
import itertools
import multiprocessing
import os
import pickle
import pkgutil
import shutil
import signal
import threading
import time
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas
import pyarrow
from fixtures import GRAMMARS, SENTENCES, TINY, TOY, InFolder

import sentval

CHECKER, MODEL, TAGGER = sentval.Checker(fast=True), sentval.LanguageModel(TOY), sentval.Tagger()
GRAMMAR = sentval.Grammar.read(GRAMMARS / "agreement.dcg")
CATEGORIES, PARSER, SCORER = sentval.CategoryModel(), sentval.Parser(), sentval.Scorer(signals=["ngram"])
CALLS: list[tuple[Callable[[Any], Any], Callable[[Any], Any]]] = [
    (CHECKER.check, CHECKER.check_batch),
    (CHECKER.probability, CHECKER.probability_batch),
    (SCORER.score, SCORER.score_batch),
    (MODEL.score, MODEL.score_batch),
    (MODEL.perplexity, MODEL.perplexity_batch),
    (CATEGORIES.classify, CATEGORIES.classify_batch),
    (CATEGORIES.perplexity, CATEGORIES.perplexity_batch),
    (TAGGER.tag, TAGGER.tag_batch),
    (PARSER.parse, PARSER.parse_batch),
    (GRAMMAR.accepts, GRAMMAR.accepts_batch),
    (GRAMMAR.parse, GRAMMAR.parse_batch),
]
ROWS = ["the cat sat", None, "", "The otter dives.", "Zoë have 😀\nthe dog\n", " ", "a\0b", None]


def load_tests(_loader: unittest.TestLoader, tests: unittest.TestSuite, _pattern: str) -> unittest.TestSuite:
    """Adds the examples in the docstrings."""
    for name in ["sentval", *(module.name for module in pkgutil.iter_modules(sentval.__path__, "sentval."))]:
        if name != "sentval.spark":
            tests.addTests(doctest.DocTestSuite(importlib.import_module(name)))
    return tests


def as_list(results: Any) -> list[Any]:
    return list(results.to_pylist() if isinstance(results, pyarrow.Array) else results)


def containers() -> Iterator[Any]:
    yield from (ROWS, iter(ROWS), pandas.Series(ROWS), pandas.Series(ROWS, dtype=object))
    yield [float("nan") if row is None else row for row in ROWS]
    for kind in (pyarrow.string(), pyarrow.large_string(), pyarrow.string_view()):
        yield pyarrow.array(["before", None, "these", *ROWS, "after"], kind).slice(3, len(ROWS))
    yield pyarrow.chunked_array([ROWS[:1], [], ROWS[1:2], ROWS[2:3], ROWS[3:]], pyarrow.string())
    yield pyarrow.array(ROWS).dictionary_encode()


class Rows(unittest.TestCase):
    def test_any_container_gives_what_each_text_gives_alone(self) -> None:
        for one, batch in CALLS:
            expected = [None if row is None else one(row) for row in ROWS]
            for rows in containers():
                with self.subTest(call=batch.__name__, rows=type(rows)):
                    self.assertEqual(as_list(batch(rows)), expected)
            self.assertEqual(batch([]), [])
            self.assertEqual(as_list(batch(pyarrow.nulls(2))), [None, None])

    def test_arrow_gives_arrow(self) -> None:
        self.assertEqual(MODEL.score_batch(pyarrow.array([], pyarrow.string())), pyarrow.array([], pyarrow.float64()))

    def test_many_batches_keep_their_order_on_any_number_of_threads(self) -> None:
        self.addCleanup(sentval.set_threads, None)
        some = [None, *(f"the cat {'sat ' * length}" for length in range(30))]
        expected = [row and MODEL.score(row) for row in some] * 5000
        for threads in (1, 3):
            sentval.set_threads(threads)
            self.assertTrue(MODEL.score_batch(some * 5000) == expected)
            self.assertTrue(MODEL.score_batch(pyarrow.array(some * 5000)).to_pylist() == expected)
        with self.assertRaisesRegex(TypeError, "row 155000 must be a str, not int"):
            MODEL.score_batch([*some * 5000, 1])  # type: ignore[list-item]

    def test_bad_rows_are_named(self) -> None:
        ends = pyarrow.array([0, 2, 3], pyarrow.int32()).buffers()[1]
        broken = pyarrow.Array.from_buffers(pyarrow.string(), 2, [None, ends, pyarrow.py_buffer(b"ok\xff")])
        cases: list[tuple[Any, type[Exception], str]] = [
            (["fine", "a\ud800"], ValueError, "row 1 has a lone surrogate"),
            (["fine", b"bytes"], TypeError, "row 1 must be a str, not bytes"),
            (pandas.Series(["fine", 3], dtype=object), TypeError, "row 1 must be a str, not int"),
            (broken, ValueError, "row 1 is not UTF-8"),
            (pyarrow.array([1, 2]), TypeError, "strings, not int64"),
            (pandas.DataFrame({"text": ["a"]}), TypeError, "strings, not struct"),
            ("one text", TypeError, "not one str"),
            (None, TypeError, "not iterable"),
            ((str(1 / zero) for zero in itertools.repeat(0)), ZeroDivisionError, "zero"),
        ]
        for number, (rows, kind, message) in enumerate(cases):
            for _, batch in CALLS if number < len(cases) - 1 else CALLS[:1]:
                with self.subTest(call=batch.__name__, message=message), self.assertRaisesRegex(kind, message):
                    batch(rows)

    def test_bad_texts_are_refused(self) -> None:
        for one, _ in CALLS:
            self.assertRaisesRegex(ValueError, "lone surrogate", one, "a\udc80")
            self.assertRaises(TypeError, one, None)
            self.assertRaises(TypeError, one, b"bytes")
        self.assertRaisesRegex(ValueError, "limit of 64 MiB", MODEL.score, "a" * (65 << 20))
        self.assertRaisesRegex(ValueError, "from 1 to 1024", sentval.set_threads, 0)


class Files(InFolder):
    def test_a_missing_or_wrong_model_is_an_ordinary_exception(self) -> None:
        cut = self.folder / "cut.lm"
        cut.write_bytes((TINY.parent.parent / "stored/lm/fast.lm").read_bytes()[:2000])
        for kind in (
            sentval.Checker,
            sentval.LanguageModel,
            sentval.Scorer,
            sentval.CategoryModel,
            sentval.Tagger,
            sentval.Parser,
            sentval.Grammar.read,
        ):
            self.assertRaisesRegex(FileNotFoundError, "nowhere", kind, self.folder / "nowhere")
            self.assertRaisesRegex(ValueError, "cut.lm", kind, cut)
            self.assertRaisesRegex(ValueError, "toy.txt", kind, TINY / "toy.txt")
            self.assertRaises(TypeError, kind, 3)

    def test_models_pickle_by_path_with_their_settings(self) -> None:
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(TINY)
        model, checker = (
            sentval.LanguageModel(TOY.name, tokenizer="sentval-lower"),
            sentval.Checker(fast=True, dialect="us"),
        )
        os.chdir(self.folder)
        self.assertLess(len(pickle.dumps([model, checker, TAGGER, GRAMMAR])), 1000 + 2 * len(str(TOY)))
        self.assertEqual(copy.deepcopy(model).score("The CAT"), MODEL.score("the cat"))
        self.assertEqual(pickle.loads(pickle.dumps(checker)).check("The colour is red.")[0].kind, "dialect")

    def test_a_pickled_model_is_opened_once_until_its_file_changes(self) -> None:
        path = Path(shutil.copy(TOY, self.folder))
        pickled = pickle.dumps(sentval.LanguageModel(path))
        self.assertIs(pickle.loads(pickled), pickle.loads(pickled))
        shutil.copy(TINY / "toy.o4.arpa", path)
        self.assertEqual(pickle.loads(pickled).order, 4)

    def test_a_model_without_an_output_carries_its_file(self) -> None:
        model = sentval.LanguageModel(TOY).convert()
        path, pickled = model.path, pickle.dumps(model)
        model.save(self.folder / "kept.lm")
        del model
        gc.collect()
        self.assertFalse(path is None or path.parent.exists())
        for again in (pickle.loads(pickled), sentval.LanguageModel(self.folder / "kept.lm")):
            self.assertEqual(again.score("the cat"), MODEL.score("the cat"))


def call(batch: Callable[[Any], Any]) -> Any:
    return batch(ROWS * (2000 if isinstance(getattr(batch, "__self__", None), sentval.LanguageModel) else 2))


class Processes(unittest.TestCase):
    def test_models_work_after_fork_and_spawn(self) -> None:
        batches = [batch for _, batch in CALLS]
        expected = list(map(call, batches))
        for method in {"fork", "spawn"} & set(multiprocessing.get_all_start_methods()):
            with self.subTest(method), multiprocessing.get_context(method).Pool(1) as pool:
                self.assertTrue(pool.map_async(call, batches).get(timeout=300) == expected)

    @unittest.skipUnless(hasattr(signal, "setitimer"), "needs a timer's signal")
    def test_a_signal_stops_work_that_would_take_hours(self) -> None:
        long_text = " ".join(f"{sentence[:-1]} in {year}." for year in range(9000) for sentence in SENTENCES[:10])
        endless: list[Callable[[], object]] = [
            lambda: sentval.Checker().check(long_text),
            lambda: sentval.Checker().probability(long_text),
            lambda: MODEL.evaluate(itertools.repeat("the cat sat")),
            lambda: MODEL.sample(10**12),
            lambda: sentval.Tagger.train([[("a", "B"), ("c", "D")]] * 1000, epochs=10**9),
        ]
        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, signal.default_int_handler))
        for work in endless:
            with self.assertRaises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, 0.5)
                work()
        self.assertEqual(sentval.check("She have two cats.")[0].fixes[0], "has")

    def test_other_threads_run_during_a_batch(self) -> None:
        texts = [f"{sentence[:-1]} in {year}." for year in range(20) for sentence in SENTENCES[:10]]
        worker, turns = threading.Thread(target=sentval.Checker().check_batch, args=(texts,)), 0
        worker.start()
        while worker.is_alive():
            time.sleep(0.001)
            turns += 1
        # With the GIL held there would be one turn before the work and one after.
        self.assertGreater(turns, 10)
