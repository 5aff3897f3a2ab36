#!/usr/bin/env python3
"""Compares three models on the Brown corpus, for docs/report.md: prints its table and writes its plots.

    SENTVAL_DATA=data python3 bench/report.py [--page brown.html]

The text is every twentieth sentence of annotated/brown, with its marks put back against their words.
"""

import argparse
import json
import re
import statistics
from pathlib import Path
from typing import Any

from running import DATA, ROOT, SENTVAL, run
from tables import heading, row

SIGNALS = ["ngram", "chunked", "relation"]
PLOTS = {"N-grams": "ngram", "Chunked-off": "chunked", "Relations": "relation", "Chunked-off against N-grams": "both"}
LEAST_TOKENS = 5


def as_written(words: list[str]) -> str:
    text = re.sub(r"([;?!]) \1", r"\1", " ".join(words)).replace("`` ", "“").replace(" ''", "”").replace(" -- ", "—")
    return re.sub(r" ([,.;:?!)])|(\() ", r"\1\2", text)


def sentences(data: Path) -> list[tuple[str, int, bool]]:
    """Each sentence, its number of tokens, and whether the corpus tags a proper noun in it."""
    files = sorted((data / "annotated/brown").glob("c[a-r][0-9][0-9]"))
    lines = [line.split() for path in files for line in path.read_text().splitlines() if line.strip()]
    tagged = [[token.rsplit("/", 1) for token in line] for line in lines[19::20] if len(line) >= LEAST_TOKENS]
    return [
        (as_written([word for word, _ in line]), len(line), any(tag.startswith("np") for _, tag in line))
        for line in tagged
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--page", type=Path, help="keep the whole report here")
    arguments = parser.parse_args()
    brown = sentences(DATA)

    def sentval(*options: str) -> str:
        text = "".join(sentence + "\n" for sentence, _, _ in brown)
        return run(SENTVAL, *options, "--signals", ",".join(SIGNALS), source=text).output

    page = sentval("report", "--title", "The Brown corpus", "--output", "-")
    if arguments.page:
        arguments.page.write_text(page)
    for svg, title in re.findall(r'(<svg [^>]*aria-label="([^"]*)".*?</svg>)', page, re.DOTALL):
        if title in PLOTS:
            without_sentences = re.sub(r"<title>.*?</title>", "", svg)
            (ROOT / f"docs/images/brown-{PLOTS[title]}.svg").write_text(without_sentences + "\n")

    scores: list[dict[str, Any]] = [
        json.loads(line)["signals"] for line in sentval("score", "--format", "json").splitlines()
    ]
    heading("Sentences", "Model", "Median for each token", "Worst 5%", "Below the threshold")
    for name, wanted in ("with a name", True), ("without", False):
        group = [(score, tokens) for score, (_, tokens, named) in zip(scores, brown, strict=True) if named == wanted]
        for signal in SIGNALS:
            cuts = statistics.quantiles([score[signal]["value"] / (tokens + 1) for score, tokens in group], n=20)
            below = statistics.mean(score[signal]["value"] < score[signal]["threshold"] for score, _ in group)
            row(f"{len(group):,} {name}", f"`{signal}`", f"{cuts[9]:.2f}", f"{cuts[0]:.2f}", f"{below:.1%}")


if __name__ == "__main__":
    main()
