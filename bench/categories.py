#!/usr/bin/env python3
"""Measures category models on the Brown corpus, and prints the tables of docs/figures.md.

    SENTVAL_DATA=data python3 bench/categories.py [quality|pure|speed ...]

It reads annotated/brown-split, and annotated/brown for where each document ends. Times are processor times on one
thread. With KENLM_BIN, the folder of KenLM's `query` and `build_binary`, it times those too.
"""

import argparse
import itertools
import json
import math
import os
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from running import CORPORA, SENTVAL, run
from tables import heading, row

Record = dict[str, Any]
REPEATS = 5
COPIES = 20


def read(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write(path: Path, records: Iterable[Record]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def documents(sentences: Iterable[tuple[str, Record]]) -> Iterator[Record]:
    """Joins the sentences of each named document into one record."""
    for _, group in itertools.groupby(sentences, key=lambda pair: pair[0]):
        records = [record for _, record in group]
        yield {"text": "\n".join(record["text"] for record in records), "category": records[0]["category"]}


class Bench:
    def __init__(self, work: Path) -> None:
        self.work, self.brown, self.split = work, CORPORA / "brown", CORPORA / "brown-split"
        self.train, self.test = self.split / "train.jsonl", self.split / "test.jsonl"
        self.model = work / "brown.lm"
        self.training_seconds = self.seconds("train", self.train, "--by", "category", "--output", self.model)

    def lm(self, *arguments: object) -> list[Record]:
        return run(SENTVAL, "lm", *arguments, "--threads", 1).records()

    def seconds(self, *arguments: object) -> float:
        return run(SENTVAL, "lm", *arguments, "--threads", 1).processor_seconds

    def perplexity(self, model: Path, text: Path, mode: str) -> str:
        totals = self.lm("perplexity", model, text, "--category", *mode.split())[0]
        return f"{totals['perplexity_without_oovs']:.1f}"

    def wins(self, first: str, second: str) -> str:
        """The share of sentences on which the second mode beats the first."""
        options = []
        for side, mode in ("a", first), ("b", second):
            category, *flags = mode.split()
            options += [f"--category-{side}", category, *(f"{flag}-{side}" for flag in flags)]
        compared = self.lm("compare", self.model, self.model, self.test, "--format", "json", *options)[0]
        return f"{compared['b']['wins']:.1%}"

    def named_sentences(self) -> Iterator[tuple[str, bool, Record]]:
        """Each sentence in the corpus's order, with its document and whether it is a test sentence."""
        parts = {False: iter(read(self.train)), True: iter(read(self.test))}
        files = sorted(self.brown.glob("c[a-r][0-9][0-9]"))
        names = (path.name for path in files for line in path.read_text().splitlines() if line.strip())
        for number, name in enumerate(names):
            is_test = number % 20 >= 17
            yield name, is_test, next(parts[is_test])

    def cluster(self, text: Path, *options: object) -> Path:
        self.lm("cluster", text, "--no-pure", "--output", self.work / "clusters.lm", *options)
        return self.work / "clusters.lm"

    def quality(self) -> None:
        named = list(self.named_sentences())
        joined = write(self.work / "joined.jsonl", documents((name, one) for name, is_test, one in named if is_test))
        heading("Model", "Perplexity", "Sentences won from the general model")
        row("General", self.perplexity(self.model, self.test, "none"), "")
        for mode in "known --pure", "progressive --pure", "known", "progressive":
            row(f"`{mode}`", self.perplexity(self.model, self.test, mode), self.wins("none", mode))
        row("`progressive --carry`", self.perplexity(self.model, joined, "progressive --carry"), "")

        sentences, control = read(self.train), self.work / "control.lm"
        alike = write(self.work / "alike.jsonl", (sentence | {"category": "all"} for sentence in sentences))
        self.lm("train", alike, "--by", "category", "--no-pure", "--output", control)
        row("One category for all text", self.perplexity(control, self.test, "progressive"), "")
        random.Random(1).shuffle(sentences)
        shuffled = write(self.work / "shuffled.jsonl", sentences)
        for name, text, count in ("", self.train, 15), ("", self.train, 32), (", shuffled", shuffled, 32):
            model = self.cluster(text, "--clusters", count)
            row(f"{count} clusters{name}", self.perplexity(model, self.test, "progressive"), "")

        held_out = set(sorted({name for name, _, _ in named})[3::7])
        train, test = (
            write(self.work / file, documents((name, one) for name, _, one in named if (name in held_out) == wanted))
            for file, wanted in (("old.jsonl", False), ("new.jsonl", True))
        )
        self.lm("train", train, "--by", "category", "--no-pure", "--output", control)
        clusters = self.cluster(train)
        heading(f"On {len(held_out)} new documents", "Categories", "Clusters")
        for mode in "none", "known", "progressive", "progressive --carry":
            clustered = "" if mode == "known" else self.perplexity(clusters, test, mode)
            row(f"`{mode}`", self.perplexity(control, test, mode), clustered)

    def pure(self) -> None:
        test, textbook = read(self.test), NaiveBayes(read(self.train))

        def error(guesses: Iterable[str]) -> str:
            wrong = sum(guess != record["category"] for guess, record in zip(guesses, test, strict=True))
            return f"{wrong / len(test):.1%}"

        choices = [textbook.choices([*record["text"].split(), "</s>"]) for record in test]
        heading("Classifier", "Sentences misclassified")
        row("Add-one Naive Bayes, after five words", error(own[min(5, len(own) - 1)] for own in choices))
        row("Add-one Naive Bayes", error(own[-1] for own in choices))
        for flags in ["--pure"], []:
            guesses = (line["category"] for line in self.lm("classify", self.model, self.test, *flags))
            row("`" + " ".join(["lm classify", *flags]) + "`", error(guesses))

        def word_scores(category: str) -> list[list[float]]:
            lines = self.lm("score", self.model, self.test, "--words", "--pure", "--category", category)
            return [[0.0 if word["oov"] else word["log10"] for word in line["words"]] for line in lines]

        scores = {category: word_scores(category) for category in textbook.counts}

        def wins(paths: Iterable[list[str]]) -> str:
            won = 0
            for number, (record, path) in enumerate(zip(test, paths, strict=True)):
                chosen = sum(scores[category][number][place] for place, category in enumerate(path))
                won += chosen > sum(scores[record["category"]][number]) + 1e-6
            return f"{won / len(test):.1%}"

        heading("Pure progressive, choosing by", "Sentences won from pure known")
        row("`--pure`: the words before", self.wins("known --pure", "progressive --pure"))
        row("Add-one Naive Bayes: the words before", wins(own[:-1] for own in choices))
        row("The same, and the word being scored", wins(own[1:] for own in choices))

    def speed(self) -> None:
        text, empty, plain = self.work / "long.txt", self.work / "empty.txt", self.work / "plain.lm"
        text.write_text((self.split / "test.txt").read_text() * COPIES)
        empty.write_text("\n")
        plain_seconds = self.seconds("train", self.train, "--output", plain)
        tokens = self.lm("perplexity", plain, text)[0]["tokens"]
        perplexity = [SENTVAL, "lm", "perplexity", "--threads", 1]
        commands: dict[str, list[object]] = {
            "One plain model": [*perplexity, plain],
            "Progressive": [*perplexity, self.model, "--category", "progressive"],
            "Known": [*perplexity, self.model, "--category", "news"],
            "Pure progressive": [*perplexity, self.model, "--category", "progressive", "--pure"],
        }
        if kenlm := os.environ.get("KENLM_BIN"):
            arpa, binary = self.work / "plain.arpa", self.work / "plain.bin"
            self.lm("convert", plain, arpa)
            run(f"{kenlm}/build_binary", arpa, binary)
            commands["KenLM's `query`, one plain model"] = [f"{kenlm}/query", "-v", "summary", binary]
        times = defaultdict(list)
        for _, (name, command), source in itertools.product(range(REPEATS), commands.items(), (text, empty)):
            times[name, source].append(run(*command, source=source).processor_seconds)
        heading(f"{tokens:,} tokens", "Million tokens a second", "Time against one plain model", "Start-up")
        for name in commands:
            seconds, start = min(times[name, text]), min(times[name, empty])
            ratio = seconds / min(times["One plain model", text])
            row(name, f"{tokens / seconds / 1e6:.1f}", f"{ratio:.1f}×", f"{start * 1000:.0f} ms")

        small = self.work / "small.lm"
        heading("Training", "Seconds", "File")
        for name, seconds, model in (
            ("One plain model", plain_seconds, plain),
            ("`--by category`", self.training_seconds, self.model),
            (
                "With `--no-pure`",
                self.seconds("train", self.train, "--by=category", "--no-pure", "--output", small),
                small,
            ),
        ):
            row(name, f"{seconds:.1f}", f"{model.stat().st_size / 1e6:.0f} MB")


class NaiveBayes:
    """The textbook classifier over words, with one added to every count."""

    def __init__(self, records: list[Record]) -> None:
        self.sentences = Counter(record["category"] for record in records)
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        for record in records:
            self.counts[record["category"]].update([*record["text"].split(), "</s>"])
        self.words = set().union(*self.counts.values())
        self.totals = {category: counts.total() + len(self.words) for category, counts in self.counts.items()}

    def choices(self, words: list[str]) -> list[str]:
        """The likeliest category before any word and after each."""
        logs = {category: math.log(count) for category, count in self.sentences.items()}
        chosen = [max(logs, key=logs.__getitem__)]
        for word in words:
            for category, counts in self.counts.items() if word in self.words else ():
                logs[category] += math.log((counts[word] + 1) / self.totals[category])
            chosen.append(max(logs, key=logs.__getitem__))
        return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", help="quality, pure or speed; all by default")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(Path(work))
        tables = {"quality": bench.quality, "pure": bench.pure, "speed": bench.speed}
        for name in arguments.tables or tables:
            tables[name]()


if __name__ == "__main__":
    main()
