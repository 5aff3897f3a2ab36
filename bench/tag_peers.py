"""The peers that tag.py measures: CRFsuite with the usual features, and NLTK's TnT."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pycrfsuite  # type: ignore[import-untyped, import-not-found, unused-ignore]


@dataclass
class Sentence:
    """Rows of input columns, the word first, and a label for each row."""

    rows: list[list[str]]
    labels: list[str]

    @property
    def words(self) -> list[str]:
        return [row[0] for row in self.rows]


def read(path: Path, inputs: list[int], label: int) -> list[Sentence]:
    """Reads the given columns, counted from 0, of a CoNLL-U or column file."""
    text = path.read_text(encoding="utf-8")
    numbered = text.startswith(("# ", "1\t"))
    sentences = []
    for block in text.split("\n\n"):
        rows = [line.split("\t" if "\t" in line else " ") for line in block.split("\n") if line]
        rows = [row for row in rows if row[0].isdigit() or not numbered]
        if rows:
            sentences.append(Sentence([[row[i] for i in inputs] for row in rows], [row[label] for row in rows]))
    return sentences


def casing(word: str) -> str:
    return f"{word.isupper():d}{word.istitle():d}{word.isdigit():d}{'-' in word:d}"


def features(sentence: Sentence) -> list[list[str]]:
    """Words, affixes and case in a window; other columns as in CRFsuite's chunking example."""

    def cell(position: int, column: int) -> str:
        return sentence.rows[position][column] if 0 <= position < len(sentence.rows) else "<edge>"

    items = []
    for i, row in enumerate(sentence.rows):
        lower = row[0].lower()
        item = ["bias", f"word={row[0]}"]
        item += [f"suffix{n}={lower[-n:]}" for n in range(1, 5)] + [f"prefix{n}={lower[:n]}" for n in range(1, 4)]
        item += [f"lower{d}={cell(i + d, 0).lower()}" for d in range(-2, 3)]
        item += [f"case{d}={casing(cell(i + d, 0))}" for d in range(-1, 2)]
        for column in range(1, len(row)):
            item += [f"words{d}={cell(i + d, 0)}|{cell(i + d + 1, 0)}" for d in (-1, 0)]
            for size in range(1, 4):
                for start in range(-2, 4 - size):
                    item.append(f"{column}:{start}=" + "|".join(cell(i + start + k, column) for k in range(size)))
        items.append(item)
    return items


def train_crfsuite(sentences: list[Sentence], model: Path, iterations: int) -> float:
    """Trains by L-BFGS with both penalties. Returns the seconds taken, without making the features."""
    trainer = pycrfsuite.Trainer(verbose=False)
    for sentence in sentences:
        trainer.append(features(sentence), sentence.labels)
    trainer.set_params({"c1": 0.1, "c2": 0.1, "max_iterations": iterations, "feature.possible_transitions": True})
    began = time.perf_counter()
    trainer.train(str(model))
    return time.perf_counter() - began


def prepare(sentences: list[Sentence]) -> list[Any]:
    """The features, in CRFsuite's own structures."""
    return [pycrfsuite.ItemSequence(features(sentence)) for sentence in sentences]


def run_crfsuite(model: Path, ready: list[Any]) -> tuple[list[list[str]], float]:
    """Returns the labels and the seconds taken."""
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))
    began = time.perf_counter()
    labels = [tagger.tag(items) for items in ready]
    return labels, time.perf_counter() - began


def run_tnt(training: list[Sentence], sentences: list[Sentence]) -> list[list[str]]:
    from nltk.tag import tnt  # type: ignore[import-untyped, import-not-found, unused-ignore]

    tagger: Any = tnt.TnT(C=True)
    tagger.train([list(zip(sentence.words, sentence.labels)) for sentence in training])
    return [[label for _, label in tagger.tag(sentence.words)] for sentence in sentences]
