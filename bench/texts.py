"""Samples of the corpora in SENTVAL_DATA."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path


def paragraphs(name: str) -> Iterator[str]:
    with (Path(os.environ["SENTVAL_DATA"]) / f"{name}.txt").open(newline="\n") as lines:
        yield from filter(None, map(str.strip, lines))


def first_words(texts: Iterable[str], words: int) -> Iterator[str]:
    for text in texts:
        yield text
        if (words := words - len(text.split())) <= 0:
            return


def write_records(path: Path, texts: Iterable[str]) -> None:
    path.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in enumerate(texts)))
