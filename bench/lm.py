#!/usr/bin/env python3
"""Measures `sentval lm` beside KenLM, and prints the tables of docs/figures.md.

    KENLM_BIN=kenlm/build/bin SENTVAL_DATA=data python3 bench/lm.py --work /tmp/lm-bench

KENLM_BIN is the folder with lmplz, build_binary, query and kenlm_benchmark. The text is the lines of
$SENTVAL_DATA/text/*.txt, cut into sentences, with punctuation split off, shuffled. Each case's results are kept in the
work folder, so a run that is cut short goes on where it stopped. Linux only; order 5 on 70M words needs 20 GB of disk.
"""

import argparse
import filecmp
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from running import DATA, ROOT, SENTVAL, Run, run

QUERIES = ROOT / "target/release/examples/lm_queries"
TEST_WORDS = 5_000_000
BUDGET_CASE = (70, 5)
Results = dict[str, float]


def best(repeats: int, measure: Callable[[], float]) -> float:
    return min(measure() for _ in range(repeats))


def sentences(data: Path) -> Iterator[bytes]:
    for path in sorted((data / "text").glob("*.txt")):
        text = re.sub(rb"<(/?s|unk)>", b"", path.read_bytes())
        text = re.sub(rb'(?<=[.!?]) +(?=[A-Z"])', b"\n", text)
        text = re.sub(rb'[,;:!?()"]|\.$', rb" \g<0> ", text, flags=re.MULTILINE)
        yield from (b" ".join(words) + b"\n" for line in text.split(b"\n") if (words := line.split()))


def prepare_text(work: Path, millions: list[int]) -> None:
    """Writes the training texts, which start alike, and a test text from the other end."""
    wanted = {work / f"{count}m.txt": count * 1_000_000 for count in millions} | {work / "test.txt": TEST_WORDS}
    if all(path.exists() for path in wanted):
        return
    lines = list(sentences(DATA))
    random.Random(1).shuffle(lines)
    for path, words in wanted.items():
        with path.open("wb") as out:
            for line in reversed(lines) if path.name == "test.txt" else lines:
                out.write(line)
                if (words := words - line.count(b" ") - 1) <= 0:
                    break


class Case:
    """One order and one size of text."""

    def __init__(self, work: Path, millions: int, order: int, memory: str) -> None:
        self.work, self.order, self.memory = work, order, memory
        self.text, self.test = work / f"{millions}m.txt", work / "test.txt"
        self.kenlm = Path(os.environ["KENLM_BIN"])
        self.repeats = 3 if millions < 10 else 1
        self.has_budget_row = (millions, order) == BUDGET_CASE

    def file(self, name: str) -> Path:
        return self.work / f"model.{name}"

    def train(self, name: str, *flags: str, memory: str | None = None) -> Run:
        self.file(name).unlink(missing_ok=True)
        limits = ["-S", memory or self.memory, "-T", self.work]
        return run(
            SENTVAL, "lm", "train", "-o", self.order, *limits, *flags, "--output", self.file(name), source=self.text
        )

    def to_arpa(self, *command: object, name: str) -> float:
        flags = ["-o", self.order, "-S", self.memory, "-T", self.work]
        return best(self.repeats, lambda: run(*command, *flags, source=self.text, target=self.file(name)).seconds)

    def build(self, name: str, *flags: object) -> float:
        return run(self.kenlm / "build_binary", *flags, self.file("kenlm.arpa"), self.file(name)).seconds

    def training(self) -> Results:
        results = {
            "lmplz": self.to_arpa(self.kenlm / "lmplz", name="kenlm.arpa"),
            "arpa": self.to_arpa(SENTVAL, "lm", "train", name="arpa"),
            "same_arpa": filecmp.cmp(self.file("arpa"), self.file("kenlm.arpa"), shallow=False),
        }
        self.file("arpa").unlink()
        results["build_binary"] = best(self.repeats, lambda: self.build("probing", "probing"))
        self.build("trie", "-S", self.memory, "-T", self.work, "-q", 8, "-b", 8, "-a", 22, "trie")
        self.file("kenlm.arpa").unlink()
        results["train"] = best(self.repeats, lambda: self.train("fast").seconds)
        results["train_compact"] = self.train("compact", "--layout", "compact").seconds
        ngrams = sum(run(SENTVAL, "lm", "info", self.file("fast"), "--format", "json").records()[0]["ngrams"])
        sizes = {
            f"{name}_bytes": self.file(name).stat().st_size / ngrams for name in ["probing", "trie", "fast", "compact"]
        }
        return results | sizes | {"ngrams": ngrams}

    def budget(self) -> Results:
        results: Results = {}
        for name in ["fast", "compact", "arpa"]:
            limited = self.train("limited", "--layout", name, memory="200M")
            if name != "arpa" and not filecmp.cmp(self.file("limited"), self.file(name), shallow=False):
                sys.exit(f"the memory budget changed the {name} model")
            results |= {f"budget_{name}_seconds": limited.seconds, f"budget_{name}_megabytes": limited.megabytes}
        self.file("limited").unlink()
        return results

    def kenlm_word_seconds(self, name: str) -> Callable[[], float]:
        benchmark, ids = [self.kenlm / "kenlm_benchmark", "-m", self.file(name)], self.file(f"{name}.ids")
        run(*benchmark, "-v", source=self.test, target=ids)
        pattern = r"Seconds per query excluding load, CPU: (\S+)"

        def measure() -> float:
            done = run(*benchmark, "-q", "-t", 1, source=ids)
            return float(re.findall(pattern, done.output + done.messages)[0])

        return measure

    def queries(self) -> Results:
        """Processor time on one thread: the best of three, with the programs taking turns to meet the same noise."""
        query, scores = [self.kenlm / "query", "-v", "sentence", self.file("probing")], self.file("scores")
        score = [SENTVAL, "lm", "score", "--threads", 1]
        measures = {
            "query": lambda: run(*query, source=self.test, target=scores).processor_seconds,
            "score": lambda: run(*score, self.file("fast"), source=self.test, target=scores).processor_seconds,
            "score_probing": lambda: (
                run(*score, self.file("probing"), source=self.test, target=scores).processor_seconds
            ),
            "probing_state": self.kenlm_word_seconds("probing"),
            "trie_state": self.kenlm_word_seconds("trie"),
        }
        results: Results = {}
        for _ in range(3):
            turn = {name: measure() for name, measure in measures.items()}
            for name in ["fast", "compact"]:
                own = run(QUERIES, self.file(name), self.test).records()[0]
                turn |= {f"{name}_{key}": value for key, value in own.items()}
            results = {name: min(value, results.get(name, value)) for name, value in turn.items()}
        return results

    def measure(self) -> Results:
        results = self.training() | self.queries() | (self.budget() if self.has_budget_row else {})
        for path in self.work.glob("model.*"):
            path.unlink()
        return results


def versus(peer: float, own: float, scale: float = 1, digits: int = 2) -> str:
    return f"{peer * scale:.{digits}f} / {own * scale:.{digits}f} = **{peer / own:.1f}×**"


ROWS: dict[str, Callable[[Results], str]] = {
    "N-grams, millions": lambda r: f"{r['ngrams'] / 1e6:.1f}",
    "ARPA files identical": lambda r: "yes" if r["same_arpa"] else "NO",
    "Text to model, s": lambda r: versus(r["lmplz"] + r["build_binary"], r["train"]),
    "Text to ARPA, s": lambda r: versus(r["lmplz"], r["arpa"]),
    "Text to compact model, s": lambda r: f"{r['train_compact']:.2f}",
    "Scoring a file, s": lambda r: versus(r["query"], r["score"]),
    "The same, on KenLM's file, s": lambda r: versus(r["query"], r["score_probing"]),
    "Fast, word by word, ns": lambda r: versus(r["probing_state"], r["fast_state"], 1e9, 0),
    "Fast, in batches, ns": lambda r: versus(r["probing_state"], r["fast_batch"], 1e9, 0),
    "Compact, word by word, ns": lambda r: versus(r["trie_state"], r["compact_state"], 1e9, 0),
    "Compact, in batches, ns": lambda r: versus(r["trie_state"], r["compact_batch"], 1e9, 0),
    "Fast, bytes an n-gram": lambda r: f"{r['probing_bytes']:.1f} / **{r['fast_bytes']:.1f}**",
    "Compact, bytes an n-gram": lambda r: f"{r['trie_bytes']:.2f} / **{r['compact_bytes']:.2f}**",
    "Compact, change in log probability": lambda r: f"{r['compact_log10'] / r['fast_log10'] - 1:+.3%}",
    "Ten next words, mean and slowest, ms": lambda r: (
        f"{r['fast_predict'] * 1e3:.2f}, {r['fast_slowest_predict'] * 1e3:.1f}"
    ),
}


def print_tables(order: int, cases: dict[int, Results]) -> None:
    print(f"\n| Order {order} | " + " | ".join(f"{millions}M words" for millions in cases) + " |")
    print("|---" * (len(cases) + 1) + "|")
    for name, cell in ROWS.items():
        print(f"| {name} | " + " | ".join(cell(results) for results in cases.values()) + " |")
    if order == BUDGET_CASE[1] and (limited := cases.get(BUDGET_CASE[0])):
        print(f"\n| Order {order}, {BUDGET_CASE[0]}M words, `-S 200M` | Peak memory, MB | Seconds |\n|---|--:|--:|")
        for name in ["fast", "compact", "arpa"]:
            print(f"| {name} | {limited[f'budget_{name}_megabytes']:.0f} | {limited[f'budget_{name}_seconds']:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the texts, models and results")
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 20, 70], help="sizes of text, in words")
    parser.add_argument("--orders", type=int, nargs="+", default=[3, 5])
    parser.add_argument("--memory", default="4G", help="-S for both programs")
    arguments = parser.parse_args()
    build = ["cargo", "build", "--release", "-p", "sentval", "-p", "sentval-lm", "--bins", "--examples"]
    subprocess.run(build, cwd=ROOT, check=True)
    arguments.work.mkdir(parents=True, exist_ok=True)
    prepare_text(arguments.work, arguments.millions)
    for order in arguments.orders:
        cases = {}
        for millions in arguments.millions:
            saved = arguments.work / f"order-{order}-{millions}m.json"
            if not saved.exists():
                saved.write_text(json.dumps(Case(arguments.work, millions, order, arguments.memory).measure()))
            cases[millions] = json.loads(saved.read_text())
        print_tables(order, cases)


if __name__ == "__main__":
    main()
