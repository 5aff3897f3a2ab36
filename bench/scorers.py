"""Checks `sentval parse eval` against evalb and the CoNLL 2018 scorer on damaged copies of treebanks, and times them.

SENTVAL_DATA=… python bench/scorers.py --evalb EVALB/evalb --conll conll18_ud_eval.py
"""

import argparse
import json
import random
import re
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from running import CORPORA, SENTVAL, Argument, run
from tables import heading, row

METRICS = {"UFeats": "features", "AllTags": "all_tags"}


def timed(*command: Argument) -> tuple[str, float]:
    done = run(*command)
    return done.output, done.processor_seconds


def damaged_tree(tree: str, chance: random.Random) -> str:
    """With other labels and tags, and with words moved over the end of a bracket."""

    def sometimes(pattern: str, replacement: str, share: float, text: str) -> str:
        return re.sub(pattern, lambda found: found.expand(replacement) if chance.random() < share else found[0], text)

    tree = sometimes(r"\((?:NP|PRT|PP) ", "(ADVP ", 0.1, tree)
    tree = sometimes(r"\(POS '\)", "('' ')", 0.5, tree)
    tree = sometimes(r"\((?:NN|,) ", "(JJ ", 0.01, tree)
    return sometimes(r"(\([^ ()]+ [^ ()]+\)) (\([^ ()]+ [^ ()]+\))\)", r"\1) \2", 0.2, tree)


def damaged_sentence(sentence: str, chance: random.Random) -> str:
    """With other labels, words moved up the tree, multiword tokens dissolved and letters moved between tokens."""
    rows = [line.split("\t") for line in sentence.splitlines() if not line.startswith("#")]
    words = [cells for cells in rows if cells[0].isdigit()]
    for word in words:
        head = int(word[6])
        if head and words[head - 1][6] != "0" and chance.random() < 0.15:
            word[6] = words[head - 1][6]
        for column, other in [(2, "x"), (3, "X"), (4, "X"), (5, "_"), (7, "nmod:x")]:
            word[column] = other if chance.random() < 0.05 else word[column]
    for first, second in pairwise(words):
        if len(rows) == len(words) and len(first[1]) > 1 and chance.random() < 0.03:
            first[1], second[1] = first[1][:-1], first[1][-1] + second[1]
    for place, token in enumerate(rows):
        if "-" in token[0] and rows[place + 1][1] + rows[place + 2][1] == token[1] and chance.random() < 0.5:
            token.clear()
    return "".join("\t".join(cells) + "\n" for cells in rows if cells) + "\n"


def brackets(evalb: Path, work: Path) -> None:
    trees, _ = timed(SENTVAL, "corpus", "convert", CORPORA / "wsj-sample/train.mrg", "--to", "brackets")
    # evalb's buffers hold no more.
    short = [tree for tree in trees.splitlines() if tree.count("(") < 190]
    chance = random.Random(1)
    (work / "gold").write_text("".join(f"{tree}\n" for tree in short))
    (work / "test").write_text("".join(f"{damaged_tree(tree, chance)}\n" for tree in short))
    files: list[Argument] = ["-p", CORPORA / "evalb/nk.prm", work / "gold", work / "test"]
    theirs, their_seconds = timed(evalb, *files)
    ours, seconds = timed(SENTVAL, "parse", "eval", "--format", "evalb", *files)
    # evalb has changed its totals and its rows for unscored sentences since its sample was made.
    compared = [re.findall(r"^ *\d+ +\d+ +0 .*|^\w.* = .*", report, re.MULTILINE) for report in (ours, theirs)]
    assert compared[0] == compared[1], next(pair for pair in zip(*compared) if pair[0] != pair[1])
    row("evalb", f"{len(compared[0])} lines of the report", f"{their_seconds:.2f}", f"{seconds:.2f}")


def dependencies(scorer: Path, work: Path) -> None:
    gold, chance = CORPORA / "ud-english-ewt/dev.conllu", random.Random(1)
    sentences = gold.read_text().strip().split("\n\n")
    (work / "test").write_text("".join(damaged_sentence(sentence, chance) for sentence in sentences))
    theirs, their_seconds = timed(sys.executable, scorer, "--counts", gold, work / "test")
    ours, seconds = timed(SENTVAL, "parse", "eval", "--format", "json", gold, work / "test")
    table = [[cell.strip() for cell in line.split("|")] for line in theirs.splitlines()[2:15]]
    for name, *counts in table:
        own = json.loads(ours)["metrics"][METRICS.get(name, name.lower())]
        assert [str(own[key]) for key in ("correct", "gold", "predicted")] == counts[:3], (name, own, counts)
    row("CoNLL 2018", f"the counts of {len(table)} metrics", f"{their_seconds:.2f}", f"{seconds:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evalb", type=Path, required=True)
    parser.add_argument("--conll", type=Path, required=True)
    arguments = parser.parse_args()
    heading("Scorer", "Equal", "Its seconds", "sentval's")
    with tempfile.TemporaryDirectory() as work:
        brackets(arguments.evalb.resolve(), Path(work))
        dependencies(arguments.conll, Path(work))


if __name__ == "__main__":
    main()
