"""Measures `sentval tag` beside CRFsuite and NLTK's TnT, and prints the tables of docs/figures.md.

pip install python-crfsuite nltk conlleval
SENTVAL_DATA=… python bench/tag.py
"""

import argparse
import json
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import conlleval  # type: ignore[import-untyped, import-not-found, unused-ignore]
import tag_peers as peers
from running import CORPORA, ROOT, SENTVAL, Argument, run
from tables import heading, row

# CRFsuite has reached its accuracy on the English Web Treebank by then.
ITERATIONS = 50
SPEED_RUNS = 3
PROTEIN_TEMPLATES = ROOT / "examples/tag/proteins.templates"
PROTEIN_OPTIONS = ["--l2", "200", "--dropout", "0.1", "--margin", "1.5", "--epochs", "30"]
SEMINAR_OPTIONS = ["--classes", "english", "--dropout", "0.7", "--epochs", "30"]
SEMINAR_FIELDS = ["--fields", "stime,etime,location,speaker"]


@dataclass
class Task:
    """A corpus, and its input and label columns counted from 0."""

    name: str
    train: str
    test: str
    inputs: list[int]
    label: int
    has_spans: bool
    iterations: int = 100

    @property
    def column(self) -> list[str]:
        return ["--column", str(self.label + 1)]


TREEBANK = Task("Penn tags", "ud-english-ewt/train.conllu", "ud-english-ewt/test.conllu", [1], 4, False, ITERATIONS)
HINDI = Task("Hindi", "ud-hindi-hdtb/dev.conllu", "ud-hindi-hdtb/test.conllu", [1], 3, False)
CHUNKS = Task("Chunks", "conll2000/train.txt", "conll2000/test.txt", [0, 1], 2, True)
NAMES = Task("Names", "uner-english-ewt/train.iob2", "uner-english-ewt/test.iob2", [1], 2, True)


def peer_score(gold: list[peers.Sentence], predicted: list[list[str]], has_spans: bool) -> float:
    pairs = [list(zip(sentence.labels, labels)) for sentence, labels in zip(gold, predicted)]
    if not has_spans:
        return 100 * sum(right == guess for own in pairs for right, guess in own) / sum(map(len, pairs))
    lines = [line for own in pairs for line in [f"word {right} {guess}" for right, guess in own] + [""]]
    return 100 * float(conlleval.evaluate(lines)["overall"]["chunks"]["evals"]["f1"])


@dataclass
class Bench:
    work: Path

    def run(self, *arguments: Argument, output: str = "output") -> float:
        """Runs sentval with its output in a work file, and returns the seconds taken."""
        return run(SENTVAL, *arguments, target=self.work / output).seconds

    def train(self, model: str, *arguments: Argument) -> float:
        return self.run("tag", "train", *arguments, "--output", self.work / model)

    def score(self, model: str, gold: Path, column: list[str], *options: str) -> Any:
        self.run("tag", "run", "--model", self.work / model, gold, *options, output="predicted")
        self.run("tag", "eval", gold, self.work / "predicted", *column, "--format", "json")
        return json.loads((self.work / "output").read_text())

    def read(self, name: str, task: Task) -> list[peers.Sentence]:
        return peers.read(CORPORA / name, task.inputs, task.label)

    def sentval_cell(self, task: Task, model: str, *options: Argument) -> str:
        seconds = self.train(model, CORPORA / task.train, *task.column, *options)
        record = self.score(model, CORPORA / task.test, task.column)
        if task.has_spans:
            predicted = peers.read(self.work / "predicted", [0], -1)
            by_conlleval = peer_score(self.read(task.test, task), [one.labels for one in predicted], True)
            assert abs(by_conlleval - record["f1"]) < 1e-9, "sentval's F1 differs from conlleval's"
        return f"{record['f1' if task.has_spans else 'accuracy']:.2f} ({seconds:.1f} s)"

    def compare(self, task: Task, classes: Argument) -> float:
        """Prints a task's row, and returns the seconds that CRFsuite trained for."""
        model, test = self.work / f"{task.name}.crfsuite", self.read(task.test, task)
        seconds = peers.train_crfsuite(self.read(task.train, task), model, task.iterations)
        score = peer_score(test, peers.run_crfsuite(model, peers.prepare(test))[0], task.has_spans)
        plain = self.sentval_cell(task, task.name)
        with_classes = self.sentval_cell(task, f"{task.name} with classes", "--classes", classes)
        row(task.name, f"{score:.2f} ({seconds:.1f} s)", plain, with_classes)
        return seconds

    def hmm(self) -> None:
        test = self.read(TREEBANK.test, TREEBANK)
        score = peer_score(test, peers.run_tnt(self.read(TREEBANK.train, TREEBANK), test), False)
        heading("", "TnT", "sentval HMM")
        row(TREEBANK.name, f"{score:.2f}", self.sentval_cell(TREEBANK, "hmm", "--method", "hmm"))

    def training_speed(self, peer_seconds: float) -> None:
        """The fewest epochs that reach CRFsuite's accuracy on the development split, with reading and features."""
        name = "ud-english-ewt/dev.conllu"
        dev, train = self.read(name, TREEBANK), CORPORA / TREEBANK.train
        labels, _ = peers.run_crfsuite(self.work / f"{TREEBANK.name}.crfsuite", peers.prepare(dev))
        target = peer_score(dev, labels, False)
        heading("Training", "dev accuracy", "test accuracy", "seconds", "times as fast")
        row(f"CRFsuite, {ITERATIONS} iterations", f"{target:.2f}", "above", f"{peer_seconds:.1f}", "1")
        for epochs in map(str, (3, 5, 8, 15)):
            self.train("quick", train, "--epochs", epochs)
            if (accuracy := self.score("quick", CORPORA / name, [])["accuracy"]) >= target:
                break
        on_test = self.score("quick", CORPORA / TREEBANK.test, [])["accuracy"]
        for threads in map(str, sorted({1, os.cpu_count() or 1})):
            seconds = self.train("quick", train, "--epochs", epochs, "--threads", threads)
            figures = f"{accuracy:.2f}", f"{on_test:.2f}", f"{seconds:.1f}", f"{peer_seconds / seconds:.1f}"
            row(f"sentval, {epochs} epochs, --threads {threads}", *figures)

    def tagging_speed(self) -> None:
        """Text that no model has seen. sentval's time is its whole process: start, reading, features and writing."""
        sentences = peers.read(CORPORA / CHUNKS.train, [0], 0)
        words, tokens = self.work / "words", sum(len(sentence.rows) for sentence in sentences)
        words.write_text("".join("\n".join(sentence.words) + "\n\n" for sentence in sentences), encoding="utf-8")
        ready = peers.prepare(sentences)

        def rate(measure: Callable[[], float]) -> float:
            return tokens / min(measure() for _ in range(SPEED_RUNS))

        def own_rate(*options: Argument) -> float:
            return rate(lambda: self.run("tag", "run", words, "--threads", "1", *options))

        peer = rate(lambda: peers.run_crfsuite(self.work / f"{TREEBANK.name}.crfsuite", ready)[1])
        heading("Tagging on one core", "tokens a second", "times as fast")
        for name, own in [
            ("CRFsuite, features ready-made", peer),
            ("sentval CRF", own_rate("--model", self.work / TREEBANK.name)),
            ("sentval CRF with classes", own_rate("--model", self.work / f"{TREEBANK.name} with classes")),
            ("sentval HMM", own_rate("--model", self.work / "hmm")),
            ("built-in model, Penn tags", own_rate("--column", "xpos")),
            ("built-in model, names", own_rate("--column", "name")),
            ("built-in model, all four columns", own_rate()),
        ]:
            row(name, f"{round(own, -3):,.0f}", f"{own / peer:.1f}")

    def seminars(self) -> None:
        train, test = (sorted((CORPORA / "cmu-seminars" / part).glob("*.txt")) for part in ("train", "test"))
        gold, fields = self.work / "seminars", SEMINAR_FIELDS[1].split(",")
        self.run("corpus", "convert", *train, *SEMINAR_FIELDS, "--to", "columns", output="training seminars")
        self.run("corpus", "convert", *test, *SEMINAR_FIELDS, "--to", "columns", output=gold.name)

        def span_row(name: str) -> None:
            self.run("tag", "eval", gold, self.work / "predicted", "--format", "json")
            spans = json.loads((self.work / "output").read_text())["spans"]
            row(name, *(f"{spans[field]['f1']:.2f}" for field in fields))

        heading("Seminars, F1", *fields)
        documents, model = peers.read(gold, [0, 1, 2], 3), self.work / "seminars.crfsuite"
        peers.train_crfsuite(peers.read(self.work / "training seminars", [0, 1, 2], 3), model, 100)
        labelled = zip(documents, peers.run_crfsuite(model, peers.prepare(documents))[0])
        blocks = ("".join(f"{word}\t{label}\n" for word, label in zip(one.words, own)) for one, own in labelled)
        (self.work / "predicted").write_text("\n".join(blocks), encoding="utf-8")
        span_row("CRFsuite, on the same tokens and columns")
        for name, options in [("defaults", []), ("the worked example", SEMINAR_OPTIONS)]:
            self.train("mail", *train, *SEMINAR_FIELDS, *options)
            self.run("tag", "run", "--model", self.work / "mail", gold, output="predicted")
            span_row(name)

    def built_in(self) -> None:
        """No corpus labels FACILITY, so it counts as PLACE."""
        heading("Built-in model", "column", "accuracy or F1")
        kinds = "PER=PERSON,LOC=PLACE,ORG=ORGANIZATION,MISC=O,FACILITY=PLACE"
        for name, column, options in [
            ("ud-english-ewt/test.conllu", "xpos", ["--select", "xpos"]),
            ("ud-english-ewt/test.conllu", "upos", ["--select", "upos"]),
            ("gum-open/test.conllu", "xpos", ["--select", "xpos"]),
            ("gum-open/test.conllu", "upos", ["--select", "upos"]),
            ("gum-open/test.mrg", "chunk", ["--chunks", "--select", "chunk"]),
            ("masc-treebank/test.mrg", "chunk", ["--chunks", "--select", "chunk"]),
            ("uner-english-ewt/test.iob2", "name", ["--select", "3"]),
            ("masc-ner/test.conll", "name", []),
            ("wikigold/test.conll", "name", []),
        ]:
            convert = ["corpus", "convert", "--rename", kinds, "--to", "columns"]
            self.run(*convert, CORPORA / name, *options, output="gold")
            self.run("tag", "run", self.work / "gold", "--column", column, output="fine")
            self.run(*convert, self.work / "fine", output="predicted")
            self.run("tag", "eval", self.work / "gold", self.work / "predicted", "--format", "json")
            record = json.loads((self.work / "output").read_text())
            row(name, column, f"{record.get('f1', record['accuracy']):.2f}")

    def proteins(self) -> None:
        train, test = (CORPORA / "protein-qian-sejnowski" / part for part in ("train.txt", "test.txt"))
        self.train("plain", train)
        self.train("tuned", train, "--templates", PROTEIN_TEMPLATES, *PROTEIN_OPTIONS)
        heading("Proteins", "accuracy")
        row("defaults", f"{self.score('plain', test, [])['accuracy']:.2f}")
        row("the worked example", f"{self.score('tuned', test, [], '--decode', 'marginals')['accuracy']:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        hindi_classes = bench.work / "hindi classes"
        bench.run("tag", "classes", *sorted((CORPORA / "hindi-text").glob("*.txt")), "--output", hindi_classes)
        bench.seminars()
        bench.proteins()
        bench.hmm()
        heading("", "CRFsuite", "sentval CRF", "with classes")
        bench.compare(HINDI, hindi_classes)
        bench.compare(NAMES, "english")
        bench.compare(CHUNKS, "english")
        bench.training_speed(bench.compare(TREEBANK, "english"))
        bench.tagging_speed()
        bench.built_in()


if __name__ == "__main__":
    main()
