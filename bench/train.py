#!/usr/bin/env python3
"""Measures `sentval train`, and prints the tables of docs/figures.md.

    SENTVAL_DATA=data python3 bench/train.py --work /tmp/train-bench [hindi] [house] [large]

Each corpus is cut into blocks, of which a tenth are `dev`, for tuning, a tenth are `test` and the rest are trained on.
The errors are made here, and share nothing with the trainer's generator. HOUSE names
another folder of HTML pages than that of Debian's postgresql-doc-15.
"""

import argparse
import itertools
import os
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from running import DATA, SENTVAL, run
from tables import heading, row

HINDI_WORD = re.compile("([\u0900-\u0963]+)")
HOUSE = "/usr/share/doc/postgresql-doc-15/html"
PARTS = {"dev": 3, "test": 7}
Verdict = dict[str, Any]


def split(path: Path, work: Path, part: str, blocks: int) -> tuple[Path, list[str]]:
    """Writes a file's training blocks, and returns them with the paragraphs of `part`."""
    lines = [line for line in path.read_text().split("\n") if line]
    tenths = [index * blocks // len(lines) % 10 for index in range(len(lines))]
    (work / path.name).write_text(
        "".join(f"{line}\n" for line, tenth in zip(lines, tenths) if tenth not in PARTS.values())
    )
    return work / path.name, [line for line, tenth in zip(lines, tenths) if tenth == PARTS[part]]


def sentences(paragraphs: Iterable[str], boundary: str) -> list[str]:
    return [one for text in paragraphs for one in re.split(boundary, text) if 4 <= len(one.split()) <= 60]


def checked(*arguments: object) -> list[Verdict]:
    return run(SENTVAL, "check", "--format", "json", *arguments).records()


def check(model: Path, texts: list[str], work: Path) -> list[Verdict]:
    (work / "input.txt").write_text("".join(f"{text}\n" for text in texts))
    return checked("--model", model, "--lines", work / "input.txt")


def percent(outcomes: Iterable[bool]) -> str:
    counts = Counter(outcomes)
    return f"{100 * counts[True] / counts.total():.1f}"


def flagged(verdicts: list[Verdict]) -> str:
    return percent(not verdict["valid"] for verdict in verdicts)


class Changes:
    """Ways to spoil a sentence that is cut into words, at odd places, and what lies between them."""

    def __init__(self, text: str) -> None:
        self.random, self.words = random.Random(1), HINDI_WORD.findall(text)
        self.by_stem: dict[str, list[str]] = defaultdict(list)
        for word, count in Counter(self.words).items():
            if count >= 5 and word[-1] in "ाीेोंँूु":
                self.by_stem[word[:-1]].append(word)

    def swap(self, parts: list[str], at: int) -> None:
        if at + 2 < len(parts) and parts[at + 1] == " ":
            parts[at], parts[at + 2] = parts[at + 2], parts[at]

    def replace(self, parts: list[str], at: int) -> None:
        parts[at] = self.random.choice(self.words)

    def inflect(self, parts: list[str], at: int) -> None:
        if parts[at] in (forms := self.by_stem[parts[at][:-1]]):
            parts[at] = self.random.choice(forms)

    def mistype(self, parts: list[str], at: int) -> None:
        place, letter = self.random.randrange(len(parts[at])), self.random.choice(self.random.choice(self.words))
        parts[at] = parts[at][:place] + letter + parts[at][place + 1 :]

    def spoil(self, text: str, change: Callable[[list[str], int], None]) -> str:
        parts = HINDI_WORD.split(text)
        for at in self.random.sample(range(1, len(parts), 2), len(parts) // 2):
            change(parts, at)
            if "".join(parts) != text:
                break
        return "".join(parts)


def hindi(work: Path, part: str) -> None:
    folder, model = DATA / "annotated/hindi-text", work / "hindi.sentval"
    sizes = {"premchand": 100, "wikipedia": 50, "xquad": 20}
    files, (stories, *articles) = zip(*(split(folder / f"{name}.txt", work, part, n) for name, n in sizes.items()))
    punctuated = sentences((text for own in articles for text in own), r"(?<=[।?!])\s+")
    unpunctuated = sentences(stories, "\n")[::6]
    print(run(SENTVAL, "train", *files, "--output", model).output)
    changes = Changes("".join(file.read_text() for file in files))
    kinds = {
        "Two neighbours swapped": changes.swap,
        "A word replaced by one drawn from the corpus": changes.replace,
        "A last vowel changed, giving a real word": changes.inflect,
        "A letter mistyped": changes.mistype,
    }
    sets = [(texts, check(model, texts, work)) for texts in (punctuated, unpunctuated)]
    heading("Hindi, %", "Punctuated: original preferred", "Flagged", "Unpunctuated: original preferred", "Flagged")
    row("As written", *(cell for texts, own in sets for cell in (f"of {len(texts):,}", flagged(own))))
    outcomes: list[list[bool]] = [[], []]
    for name, change in kinds.items():
        cells: list[str] = []
        for (texts, own), pooled in zip(sets, outcomes):
            copies = check(model, [changes.spoil(text, change) for text in texts], work)
            pairs = [(right, wrong) for right, wrong in zip(own, copies, strict=True) if right["text"] != wrong["text"]]
            pooled += (preferred := [right["probability"] > wrong["probability"] for right, wrong in pairs])
            cells += [percent(preferred), flagged([wrong for _, wrong in pairs])]
        row(name, *cells)
    row("All four", percent(outcomes[0]), "", percent(outcomes[1]), "")
    print(f"\nOf all pairs, the original is preferred in {percent(itertools.chain(*outcomes))}%.")


def figures(model: Path | str, name: str, *options: str) -> dict[str, float]:
    done = run(SENTVAL, "eval", DATA / f"errors/{name}.jsonl", "--model", model, "--format", "json", *options)
    found: dict[str, float] = done.records()[0]
    return found


def house(work: Path, part: str) -> None:
    """Adapts the built-in model to PostgreSQL's manual, whose chapters are the blocks."""
    pages, chapters = sorted(Path(os.environ.get("HOUSE", HOUSE)).glob("*.html")), defaultdict(list)
    for page in pages:
        if not page.name.startswith(("release", "bookindex")):
            chapter = "-".join(page.stem.split("-")[: 2 if page.name.startswith(("sql-", "app-")) else 1])
            chapters[zlib.crc32(chapter.encode()) % 10].append(page)
    training = [page for tenth in range(10) if tenth not in PARTS.values() for page in chapters[tenth]]
    models: dict[str, Path | str] = {"Built-in": "english", "Adapted": work / "house.sentval"}
    print(run(SENTVAL, "train", *training, "--base", "english", "--output", models["Adapted"]).output)
    heading(
        "Model", "Held-out pages: flagged, %", "Findings", "FCE dev, F0.5", "W&I dev, F0.5", "Edited prose flagged, %"
    )
    for options, (name, model) in itertools.product([["--fast"], []], models.items()):
        verdicts = checked("--model", model, *options, *chapters[PARTS[part]])
        findings = sum(len(verdict["findings"]) for verdict in verdicts)
        learners = [figures(model, name, *options)["detection_f05"] for name in ("fce-dev", "wi-dev")]
        prose = figures(model, "edited-prose", *options)["clean_flagged"]
        cells = [
            flagged(verdicts),
            f"{findings} in {len(verdicts):,} sentences",
            *(f"{n:.1f}" for n in [*learners, prose]),
        ]
        row(" ".join([name, *(f"`{option}`" for option in options)]), *cells)


def large(work: Path, part: str) -> None:
    """The first 10 million words of Wikipedia."""
    corpus, words = work / "large.txt", 0
    with (DATA / "text/wikipedia.txt").open("rb") as lines, corpus.open("wb") as out:
        while words < 10_000_000:
            out.write(line := next(lines))
            words += len(line.split())
    took = run(SENTVAL, "train", corpus, "--threads", 2, "--output", work / "large.sentval")
    print(took.output)
    heading("Words", "Processor time, s", "Time on the clock, s", "Peak memory, MB")
    row(f"{words:,}", f"{took.processor_seconds:.0f}", f"{took.seconds:.0f}", f"{took.megabytes:.0f}")


def main() -> None:
    cases = {"hindi": hindi, "house": house, "large": large}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help="which to run; all by default")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--part", choices=PARTS, default="test")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.cases or cases:
        cases[name](arguments.work, arguments.part)


if __name__ == "__main__":
    main()
