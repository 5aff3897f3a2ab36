"""Samples of the corpora in SENTVAL_DATA."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from running import DATA


def paragraphs(name: str) -> Iterator[str]:
    with (DATA / f"{name}.txt").open(newline="\n") as lines:
        yield from filter(None, map(str.strip, lines))


def first_words(texts: Iterable[str], words: int) -> Iterator[str]:
    for text in texts:
        yield text
        if (words := words - len(text.split())) <= 0:
            return


def write_records(path: Path, texts: Iterable[str]) -> None:
    path.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in enumerate(texts)))


def labelled_sentences(name: str) -> list[str]:
    """The sentences of a set of labelled errors."""
    with (DATA / f"errors/{name}.jsonl").open(encoding="utf-8") as records:
        return [json.loads(record)["text"] for record in records]


def as_lines(texts: Iterable[str]) -> str:
    return "".join(f"{text}\n" for text in texts)
