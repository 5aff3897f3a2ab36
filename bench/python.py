#!/usr/bin/env python3
"""Measures the Python package beside KenLM's module, for docs/figures.md.

    pip install . kenlm pyarrow && cargo build --release
    KENLM_BIN=kenlm/build/bin SENTVAL_DATA=data python3 bench/python.py --work /tmp/lm-bench

The texts are those of bench/lm.py, and the models are kept in the work folder. Every time is processor time on one thread, the best of some rounds in which the rivals take turns.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import kenlm as real
import pyarrow
from lm import prepare_text
from running import SENTVAL, run
from tables import heading, row
from texts import first_words

import sentval
from sentval import kenlm

MILLIONS, ORDER, TEST_WORDS = 5, 5, 500_000


def best_of(rounds: int, rivals: list[Callable[[], float]]) -> list[float]:
    return [min(times) for times in zip(*([rival() for rival in rivals] for _ in range(rounds)), strict=True)]


def timed(work: Callable[..., object], *arguments: object) -> Callable[[], float]:
    def seconds() -> float:
        start = time.process_time()
        work(*arguments)
        return time.process_time() - start

    return seconds


def each_sentence(_module: Any, model: Any, lines: list[str]) -> None:
    for line in lines:
        model.score(line)


def each_word(module: Any, model: Any, sentences: list[list[str]]) -> None:
    before, after = module.State(), module.State()
    for words in sentences:
        model.BeginSentenceWrite(before)
        for word in words:
            model.BaseScore(before, word, after)
            before, after = after, before


def each_word_with_new_states(module: Any, model: Any, sentences: list[list[str]]) -> None:
    for words in sentences:
        model.BeginSentenceWrite(before := module.State())
        for word in words:
            model.BaseScore(before, word, after := module.State())
            before = after


def full_scores(_module: Any, model: Any, lines: list[str]) -> None:
    for line in lines:
        list(model.full_scores(line))


def models(work: Path) -> tuple[Path, Path]:
    """One model as KenLM's quickest file, and as ours."""
    probing, fast, arpa = work / "python.probing.bin", work / "python.lm", work / "python.arpa"
    if not (probing.exists() and fast.exists()):
        for output in (arpa, fast):
            run(SENTVAL, "lm", "train", work / f"{MILLIONS}m.txt", "--order", ORDER, "--output", output)
        run(Path(os.environ["KENLM_BIN"], "build_binary"), arpa, probing)
        arpa.unlink()
    return probing, fast


def scoring(work: Path, rounds: int) -> None:
    prepare_text(work, [MILLIONS])
    probing, fast = models(work)
    with (work / "test.txt").open(encoding="utf-8", newline="\n") as test:
        lines = list(first_words((line.removesuffix("\n") for line in test), TEST_WORDS))
    sentences = [[*line.split(" "), "</s>"] for line in lines]
    theirs, tokens = real.Model(str(probing)), sum(map(len, sentences))
    rivals = [(real, theirs), (kenlm, kenlm.Model(fast)), (kenlm, kenlm.Model(probing))]
    batches = [sentval.LanguageModel(fast), sentval.LanguageModel(probing)]
    expected = list(map(theirs.score, lines))
    if any(model.score_batch(lines) != expected for model in batches):
        sys.exit("the scores differ from KenLM's")

    def report(name: str, timers: list[Callable[[], float]]) -> None:
        peer, *ours = (seconds / tokens * 1e9 for seconds in best_of(rounds, timers))
        row(name, f"{peer:.0f}", *(f"{own:.0f} = **{peer / own:.2f}×**" for own in ours))

    heading("Nanoseconds a word", "KenLM", "sentval", "sentval on KenLM's file")
    loops: list[tuple[str, Callable[..., None], object]] = [
        ("`score` for each sentence", each_sentence, lines),
        ("`full_scores`", full_scores, lines),
        ("`BaseScore` for each word", each_word, sentences),
        ("The same with a new `State`, as in pyctcdecode", each_word_with_new_states, sentences),
    ]
    for name, loop, data in loops:
        report(name, [timed(loop, module, model, data) for module, model in rivals])
    for name, rows in [("a list", lines), ("an Arrow array", pyarrow.array(lines))]:
        ours = [timed(model.score_batch, rows) for model in batches]
        report(f"`score_batch` on {name}; KenLM loops", [timed(each_sentence, real, theirs, lines), *ours])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="the folder for texts and models")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    sentval.set_threads(1)
    scoring(arguments.work, rounds=7)


if __name__ == "__main__":
    main()
