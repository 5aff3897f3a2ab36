"""Measures the tools for AnnCorra on a small Hindi treebank, and prints the tables of docs/figures.md.

SENTVAL_DATA=… python bench/hindi.py
"""

import argparse
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from running import CORPORA, SENTVAL, Argument, run
from tables import heading, row

TRAINING_SENTENCES = 270
OWN = "Own labels"
# For each small treebank, the step between the sentences that it takes, and how it is written.
STYLES = {OWN: (1, []), "Bare": (1, ["--bare"]), "Every sixth": (6, [])}
CLASSES = ["--classes", "classes"]
# A mark has a bracket of its own, which is nearly always right.
WITHOUT_PUNCTUATION = "DELETE_LABEL punct\n"
PLAIN_PCFG = ["--grammars", "0"]


def cells(record: Any, *names: str) -> list[str]:
    return [f"{record[name]:.1f}" for name in names]


@dataclass
class Bench:
    work: Path

    def run(self, *arguments: Argument, output: str = "output") -> None:
        """Runs sentval in the work folder with its output in a file."""
        run(SENTVAL, "--threads", 1, *arguments, target=self.work / output, cwd=self.work)

    def json(self, *arguments: Argument) -> Any:
        self.run(*arguments, "--format", "json")
        return json.loads((self.work / "output").read_text())

    def prepare(self, classes: Path | None) -> None:
        treebank = CORPORA / "ud-hindi-hdtb"
        sentences = (treebank / "dev.conllu").read_text().split("\n\n")
        (self.work / "test.conllu").symlink_to(treebank / "test.conllu")
        (self.work / "no-punctuation.prm").write_text(WITHOUT_PUNCTUATION)
        for style, (step, options) in STYLES.items():
            (self.work / "train.conllu").write_text("\n\n".join(sentences[::step][:TRAINING_SENTENCES]) + "\n\n")
            for part in ("train", "test"):
                self.run("corpus", "convert", f"{part}.conllu", "--to", "anncorra", *options, output=f"{style}.{part}")
        self.run("corpus", "convert", "test.conllu", "--to", "text", output="words.txt")
        lines = (self.work / "words.txt").read_text().splitlines()
        (self.work / "raw.txt").write_text(" ".join(lines).replace(" ।", "।").replace(" ,", ",") + "\n")
        if classes:
            (self.work / "classes").symlink_to(classes)
        else:
            self.run("tag", "classes", *sorted((CORPORA / "hindi-text").glob("[pwx]*.txt")), "-o", "classes")

    def score(self, command: str, gold: str, *text: str) -> Any:
        """Runs the last model that `tag` or `parse` trained, on the words of `gold` unless a text is given."""
        self.run(command, "run", "-m", "model", *(text or [gold]), output="predicted")
        return self.json(command, "eval", gold, "predicted")

    def taggers(self) -> None:
        heading("Treebank", "Tagger", "Training data", "Unseen", "Unseen, own groups")
        methods = {
            "Trigram HMM": ["--method", "hmm"],
            "CRF": [],
            "CRF with classes": [*CLASSES, "--epochs", "30", "--dropout", "0.5"],
        }
        # The last tagger is the one whose grouper is measured.
        for style in reversed(STYLES):
            for method, options in methods.items():
                train, test = f"{style}.train", f"{style}.test"
                self.run("tag", "train", train, *options, "-o", "model")
                records = [
                    self.score("tag", train),
                    self.score("tag", test),
                    self.score("tag", test, "--tokenized", "words.txt"),
                ]
                row(style, method, *(", ".join(cells(one, "tag_accuracy", "chunk_accuracy")) for one in records))
        heading("Word groups", "Precision", "Recall", "F1")
        row("From the treebank's tokens", *cells(records[2]["groups"], "precision", "recall", "f1"))
        row("From raw text", *cells(self.score("tag", test, "raw.txt")["groups"], "precision", "recall", "f1"))
        ungrouped = self.json("parse", "eval", test, "test.conllu", "--from", "anncorra")["metrics"]["words"]
        row("Joining nothing", *cells(ungrouped, "precision", "recall", "f1"))

    def parsers(self) -> None:
        heading("PCFG", "Training data", "Unseen", "Unseen, without punctuation", "UAS, LAS")
        methods = {
            "Plain": PLAIN_PCFG,
            "Plain, stemmed": [*PLAIN_PCFG, "--stem", "hindi"],
            "Default": [],
            "Default, stemmed": ["--stem", "hindi"],
            "With classes": CLASSES,
        }
        train, test = f"{OWN}.train", f"{OWN}.test"
        for method, options in methods.items():
            self.run("parse", "train", train, "--method", "pcfg", *options, "-o", "model")
            seen, unseen = self.score("parse", train), self.score("parse", test)
            strict = self.json("parse", "eval", test, "predicted", "--parameters", "no-punctuation.prm")
            assert unseen["valid_sentences"] == strict["valid_sentences"] == unseen["sentences"]
            brackets = (", ".join(cells(one, "recall", "precision")) for one in (seen, unseen, strict))
            row(method, *brackets, ", ".join(cells(unseen, "uas", "las")))
        heading("Default PCFG", "Recall, precision", "UAS, LAS")
        for style in (style for style in STYLES if style != OWN):
            self.run("parse", "train", f"{style}.train", "--method", "pcfg", "-o", "model")
            unseen = self.score("parse", f"{style}.test")
            row(style, ", ".join(cells(unseen, "recall", "precision")), ", ".join(cells(unseen, "uas", "las")))

    def from_text(self) -> None:
        heading("Default PCFG, own labels", "Recall, precision", "UAS, LAS", "Sentences, F1")
        self.run("parse", "train", f"{OWN}.train", "--method", "pcfg", "-o", "model")
        for name, text in {
            "From the treebank's tokens": ["--tokenized", "words.txt"],
            "From raw text": ["raw.txt"],
        }.items():
            record = self.score("parse", f"{OWN}.test", *text)
            brackets = ", ".join(cells(record, "recall", "precision")) if "recall" in record else ""
            row(name, brackets, ", ".join(cells(record, "uas", "las")), *cells(record["metrics"]["sentences"], "f1"))

    def folds(self) -> None:
        heading("Five folds of the training sentences", "Mean", "Deviation")
        record = self.json("tag", "train", f"{OWN}.train", "--method", "hmm", "--folds", "5")
        record |= self.json("parse", "train", f"{OWN}.train", "--method", "pcfg", "--folds", "5")
        for name in ("tag_accuracy", "chunk_accuracy", "group_f1", "recall", "precision"):
            row(f"`{name}`", *cells(record[name], "mean", "deviation"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=Path, help="word classes of the plain Hindi text, if they are at hand")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(Path(work))
        bench.prepare(arguments.classes and arguments.classes.resolve())
        bench.taggers()
        bench.parsers()
        bench.from_text()
        bench.folds()


if __name__ == "__main__":
    main()
