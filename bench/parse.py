"""Measures the PCFG and the lexicalized parser beside NLTK's, and prints the tables of docs/figures.md.

pip install nltk
SENTVAL_DATA=… python bench/parse.py
"""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nltk  # type: ignore[import-untyped, import-not-found, unused-ignore]
from running import CORPORA, SENTVAL, Argument, run
from tables import heading, row

CLASSES = ["--classes", "english"]
PCFG = ["--method", "pcfg"]
LEXICALIZED = ["--method", "lexicalized"]
ABLATIONS = {
    "Plain symbols": ["--grammars", "0"],
    "With parents": ["--grammars", "0", "--parents", "1"],
    "With parents and siblings": ["--grammars", "0", "--parents", "1", "--siblings", "1"],
    "One grammar with learned states": ["--grammars", "1"],
    "Four, the default": [],
}
PUNCTUATION = {",", ":", "``", "''", "."}
# NLTK takes minutes for a sentence of ordinary length.
NLTK_WORDS = 10
NLTK_SENTENCES = 2


def read_trees(path: Path) -> list[Any]:
    """The trees of a file, each without its outer bracket, traces and function tags."""

    def cleaned(tree: Any) -> Any:
        if isinstance(tree, str):
            return tree
        children = [child for child in map(cleaned, tree) if child]
        label = tree.label() if tree.label().startswith("-") else re.split("[-=|]", tree.label())[0]
        return nltk.Tree(label, children if label != "-NONE-" else [])

    return [cleaned(tree[0]) for tree in nltk.Tree.fromstring(f"(ALL {path.read_text()})")]


def brackets(tree: Any, is_counted: list[bool]) -> Counter[tuple[str, int, int]]:
    found: Counter[tuple[str, int, int]] = Counter()

    def walk(node: Any, start: int) -> int:
        if isinstance(node[0], str):
            return start + 1
        end = start
        for child in node:
            end = walk(child, end)
        if any(is_counted[start:end]):
            found[node.label().replace("PRT", "ADVP"), sum(is_counted[:start]), sum(is_counted[:end])] += 1
        return end

    walk(tree, 0)
    return found


def independent_f1(gold: Path, predicted: Path) -> float:
    """Bracket F1 over every sentence, as a check on `parse eval`."""
    matched = total = 0
    for right, guess in zip(read_trees(gold), read_trees(predicted), strict=True):
        is_counted = [tag not in PUNCTUATION for _, tag in right.pos()]
        expected, found = brackets(right, is_counted), brackets(guess, is_counted)
        matched += (expected & found).total()
        total += expected.total() + found.total()
    return 200 * matched / total


@dataclass
class Bench:
    work: Path

    def run(self, *arguments: Argument, output: str = "output") -> float:
        """Runs sentval on one thread with its output in a work file, and returns its processor seconds."""
        return run(SENTVAL, *arguments, "--threads", 1, target=self.work / output).processor_seconds

    def train(self, treebank: str, *options: Argument) -> list[str]:
        """Trains the model `model`, and returns the cells for its seconds and its size."""
        seconds = self.run("parse", "train", CORPORA / treebank, *options, "--output", self.work / "model")
        return [f"{seconds:.1f}", f"{(self.work / 'model').stat().st_size / 1e6:.1f}"]

    def score(self, treebank: str, *options: str, model: Argument | None = None) -> list[str]:
        """The cells for a model's accuracy and for its tokens a second."""
        gold, predicted = CORPORA / treebank, self.work / "predicted"
        seconds = self.run("parse", "run", "--model", model or self.work / "model", gold, *options, output="predicted")
        self.run("corpus", "stats", gold, "--format", "json")
        speed = f"{round(json.loads((self.work / 'output').read_text())['tokens'] / seconds, -2):,.0f}"
        self.run("parse", "eval", gold, predicted, "--format", "json")
        record = json.loads((self.work / "output").read_text())
        if "uas" in record:
            return [f"{record['uas']:.1f}", f"{record['las']:.1f}", speed]
        if treebank.startswith("wsj"):
            assert abs(independent_f1(gold, predicted) - record["f1"]) < 0.2, "the two scorers differ"
        return [f"{record['f1']:.1f}", speed]

    def compare(self, train: str, test: str, variants: dict[str, list[str]], *measures: str) -> None:
        heading(test, *measures, "Tokens a second", "Training seconds", "MB")
        for name, method in [("PCFG", PCFG), ("Lexicalized", LEXICALIZED)]:
            for suffix, options in variants.items():
                costs = self.train(train, *method, *options)
                row(name + suffix, *self.score(test), *costs)
                if method == LEXICALIZED and not options:
                    row("The same, `--decode path`", *self.score(test, "--decode", "path"), "", "")

    def wsj(self) -> None:
        self.compare("wsj-sample/train.mrg", "wsj-sample/test.mrg", {"": [], ", with classes": CLASSES}, "F1")

    def hindi(self) -> None:
        self.compare("ud-hindi-hdtb/dev.conllu", "ud-hindi-hdtb/test.conllu", {"": []}, "UAS", "LAS")

    def ablations(self) -> None:
        heading("PCFG on wsj-sample/dev.mrg", "F1", "Tokens a second", "Training seconds", "MB")
        for name, options in ABLATIONS.items():
            costs = self.train("wsj-sample/train.mrg", *PCFG, *options)
            row(name, *self.score("wsj-sample/dev.mrg"), *costs)

    def english(self) -> None:
        heading("Built-in parser", "F1", "Tokens a second")
        for treebank in ["gum-open/test.mrg", "masc-treebank/test.mrg"]:
            row(treebank, *self.score(treebank, model="english"))

    def peer(self) -> None:
        """Times both on short sentences of the training split, since NLTK has no model of unknown words."""
        trees = read_trees(CORPORA / "wsj-sample/train.mrg")
        short = [tree.leaves() for tree in trees if tree.label() == "S" and len(tree.leaves()) == NLTK_WORDS]
        grammar = nltk.induce_pcfg(nltk.Nonterminal("S"), [rule for tree in trees for rule in tree.productions()])
        parser, began = nltk.ViterbiParser(grammar, max_time=None), time.process_time()
        for words in short[:NLTK_SENTENCES]:
            assert list(parser.parse(words))
        heading(f"Sentences of {NLTK_WORDS} words", "Tokens a second")
        row("NLTK's ViterbiParser", f"{NLTK_SENTENCES * NLTK_WORDS / (time.process_time() - began):.0f}")
        self.train("wsj-sample/train.mrg", *PCFG)
        (self.work / "short").write_text("".join(" ".join(words) + "\n" for words in short) * 10)
        seconds = self.run("parse", "run", "--model", self.work / "model", "--tokenized", self.work / "short")
        row("sentval PCFG", f"{round(10 * len(short) * NLTK_WORDS / seconds, -2):,.0f}")


def main() -> None:
    tables = ["wsj", "hindi", "ablations", "english", "peer"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(Path(work))
        for table in arguments.only:
            getattr(bench, table)()


if __name__ == "__main__":
    main()
