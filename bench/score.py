"""Measures the signals of `sentval score`: unseen names, subjects and verbs, corrections, and speed.

SENTVAL_DATA names the folder that holds annotated/, errors/ and text/:

    python3 bench/score.py
"""

import argparse
import json
import math
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from running import DATA, SENTVAL, Argument, run
from tables import heading, row
from texts import as_lines, labelled_sentences

SIGNALS = ["ngram", "chunked", "category", "relation", "parse", "encoder"]
SWAPS = 3
MATCHED_RANKS = 5
TIMED_SENTENCES = 1_500

Record = dict[str, Any]


def records(command: list[Argument], texts: list[str]) -> list[Record]:
    return run(*command, source=as_lines(texts)).records()


def values(scored: list[Record], signal: str) -> list[float]:
    return [
        record["probability"] if signal == "probability" else record["signals"][signal]["value"] for record in scored
    ]


def blocks(path: Path) -> Iterator[tuple[str, list[list[str]]]]:
    """The text and the rows of each sentence of a file with CoNLL-U's comments."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        text = next(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
        yield text, [line.split("\t") for line in lines if line.split("\t")[0].isdigit()]


def invented_name(chance: random.Random) -> str:
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4)).capitalize()


def with_unseen_names(text: str, rows: list[list[str]], chance: random.Random) -> str:
    """The text with each capitalised word of a marked name replaced by an invented one."""
    swapped, rest = "", text
    for _, word, tag, *_ in rows:
        before, found, rest = rest.partition(word)
        swapped += before + (invented_name(chance) if found and tag != "O" and word[0].isupper() else found)
    return swapped + rest


def names(score: list[Argument], plain: Path, split: str) -> None:
    chance = random.Random(1)
    marked = blocks(DATA / "annotated" / "uner-english-ewt" / f"{split}.iob2")
    pairs = [(text, with_unseen_names(text, rows, chance)) for text, rows in marked for _ in range(SWAPS)]
    texts = [text for pair in pairs if pair[0] != pair[1] for text in pair]
    scored = records([*score, "--signals", "ngram,chunked"], texts)
    models = {
        "plain trigrams": [record["log10"] for record in records([SENTVAL, "lm", "score", str(plain)], texts)],
        "`ngram`": values(scored, "ngram"),
        "`chunked`": values(scored, "chunked"),
    }
    heading(f"Names swapped in {len(texts) // 2 // SWAPS} sentences", "Root mean square change", "Mean change")
    for model, log10s in models.items():
        changes = [swapped - original for original, swapped in zip(log10s[::2], log10s[1::2], strict=True)]
        spread = math.sqrt(sum(change**2 for change in changes) / len(changes))
        row(model, f"{spread:.2f}", f"{sum(changes) / len(changes):.2f}")


def preferred(first: list[float], second: list[float]) -> str:
    """The percentage of pairs whose first is higher; a tie counts as half."""
    wins = sum((one > other) + (one == other) / 2 for one, other in zip(first, second, strict=True))
    return f"{100 * wins / len(first):.1f}"


def subjects(score: list[Argument]) -> None:
    """Subjects and verbs as annotators marked them, so that the chunk grammar does not choose its own test."""
    pairs = []
    for corpus, split in [(corpus, split) for corpus in ("gum-open", "ud-english-ewt") for split in ("dev", "test")]:
        for _, rows in blocks(DATA / "annotated" / corpus / f"{split}.conllu"):
            for _, word, _, kind, _, _, head, relation, *_ in rows:
                verb = rows[int(head) - 1]
                if relation == "nsubj" and verb[3] == "VERB" and kind in ("NOUN", "PROPN"):
                    pairs.append((f"The {word.lower()}" if kind == "NOUN" else word, verb[2].lower()))
    ranked = [verb for verb, _ in Counter(verb for _, verb in pairs).most_common()]
    chance = random.Random(1)

    def rival(verb: str) -> str:
        rank = ranked.index(verb)
        return chance.choice(ranked[max(0, rank - MATCHED_RANKS) : rank] + ranked[rank + 1 :][:MATCHED_RANKS])

    texts = [f"{noun} will {own}." for noun, verb in pairs for own in (verb, rival(verb))]
    scored = values(records([*score, "--signals", "relation"], texts), "relation")
    heading("Nouns and names as subjects", "Real verb preferred, %")
    row(str(len(pairs)), preferred(scored[::2], scored[1::2]))


def corrected(record: Record) -> str:
    text: str = record["text"]
    for edit in sorted(record["edits"], key=lambda edit: -edit["start"]):
        text = text[: edit["start"]] + edit["fix"] + text[edit["end"] :]
    return " ".join(text.split())


def corrections(score: list[Argument], path: Path) -> None:
    labelled = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    labelled = [record for record in labelled if corrected(record) != " ".join(record["text"].split())]
    originals = records([*score, "--explain"], [record["text"] for record in labelled])
    mended = records(score, [corrected(record) for record in labelled])
    heading(f"{len(labelled)} sentences of {path.stem}", "Correction preferred, %")
    for signal in [*SIGNALS, "probability"]:
        row(f"`{signal}`", preferred(values(mended, signal), values(originals, signal)))

    hits, by_chance = [], []
    for record, scored in zip(labelled, originals, strict=True):
        if len(record["edits"]) == 1 and (weakest := scored["explanation"]["parse"]["weakest"]):
            text, edit, length = record["text"], record["edits"][0], len(weakest["text"])
            starts = range(len(text) - length + 1)
            touching = [start for start in starts if start <= edit["end"] and edit["start"] <= start + length]
            hits.append(text.find(weakest["text"]) in touching)
            by_chance.append(len(touching) / len(starts))
    heading("Sentences with one error", "Weakest phrase holds it, %", "Any span of that length, %")
    row(str(len(hits)), f"{100 * sum(hits) / len(hits):.1f}", f"{100 * sum(by_chance) / len(hits):.1f}")


def speed(score: list[Argument]) -> None:
    text = as_lines(labelled_sentences("cweb-dev")[:TIMED_SENTENCES])
    heading("Signals", "Words a second of processor time")
    for signals in [",".join(SIGNALS), *SIGNALS]:
        took = run(*score, "--threads", 1, "--signals", signals, source=text)
        row(
            "all" if "," in signals else f"`{signals}`",
            f"{len(text.split()) / took.processor_seconds:,.0f}",
        )


def main() -> None:
    parts = ["names", "subjects", "corrections", "speed"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="english")
    parser.add_argument("--plain", type=Path, help="a plain trigram model; by default one is trained on text/")
    parser.add_argument("--split", default="test", help="of the sentences with names")
    parser.add_argument("--errors", type=Path, help="labelled errors, in place of wi-dev")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    arguments = parser.parse_args()
    score: list[Argument] = [SENTVAL, "score", "--format", "json", "--model", arguments.model]
    with tempfile.TemporaryDirectory() as folder:
        if "names" in arguments.only:
            plain = arguments.plain or Path(folder) / "plain.lm"
            if not arguments.plain:
                options = ["--order", "3", "--tokenizer", "sentval-lower", "--prune", "0", "5", "10"]
                corpus = sorted((DATA / "text").glob("*.txt"))
                run(SENTVAL, "lm", "train", *corpus, *options, "--output", plain)
            names(score, plain, arguments.split)
        if "subjects" in arguments.only:
            subjects(score)
        if "corrections" in arguments.only:
            corrections(score, arguments.errors or DATA / "errors" / "wi-dev.jsonl")
        if "speed" in arguments.only:
            speed(score)


if __name__ == "__main__":
    main()
