"""Measures `sentval check` beside other checkers: quality, and time and memory on very large texts.

SENTVAL_DATA names the folder that holds errors/ and text/. A peer is a command that reads one sentence a line and
writes what `sentval check --lines --format json` writes:

    python3 bench/check.py --peer harper=path/to/harper-runner
"""

import argparse
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from running import DATA, SENTVAL, Argument, run
from tables import heading, row
from texts import as_lines, labelled_sentences

SETS = ["fce-dev", "wi-dev", "cweb-dev", "edited-prose", "cola-dev", "blimp"]
FIGURES = [
    "detection_precision",
    "detection_recall",
    "detection_f05",
    "correction_f05",
    "clean_flagged",
    "mcc",
    "accuracy",
]


def private_peak_mb(command: list[Argument]) -> float:
    """The most memory that is not a mapped file, sampled from Linux's /proc."""
    process, peak_kb = subprocess.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak_kb = max([peak_kb] + [int(line.split()[1]) for line in lines if line.startswith("RssAnon")])
        time.sleep(0.01)
    return peak_kb / 1024


def figures(name: str, *options: object) -> Any:
    return run(SENTVAL, "eval", DATA / f"errors/{name}.jsonl", "--format", "json", *options).records()[0]


def quality(checkers: dict[str, list[Argument]], sets: list[str], scratch: Path) -> None:
    heading("Set", "Checker", *FIGURES)
    for name in sets:
        for checker, command in checkers.items():
            run(*command, source=as_lines(labelled_sentences(name)), target=scratch / "predictions", may_find=True)
            found = figures(name, "--predictions", scratch / "predictions")
            row(name, checker, *(str(found.get(key, "")) for key in FIGURES))


def confidence() -> None:
    usual, sure = figures("wi-dev"), figures("wi-dev", "--min-confidence", 0.9)
    share, precision = 100 * sure["findings"] / usual["findings"], sure["detection_precision"]
    print(f"wi-dev: {share:.1f}% of findings have a confidence of 0.9 or more, and {precision}% of those are errors")


def scale(scratch: Path) -> None:
    with (DATA / "text/wikipedia.txt").open(encoding="utf-8") as wikipedia:
        text, large = wikipedia.read(100_000_000), scratch / "large.txt"
    for megabytes, flags in ((100, ["--fast"]), (1, [])):
        large.write_text(text[: megabytes * 1_000_000], encoding="utf-8")
        began, private = time.perf_counter(), private_peak_mb([SENTVAL, "check", *flags, large])
        seconds = time.perf_counter() - began
        print(f"{megabytes} MB of plain text {flags}, all cores: {seconds:.1f} s, {private:.0f} MB beyond the model")
    endless = " ".join(word for word in text[:6_000_000].lower().split() if word.isalpha())
    for size in (1_000_000, 4_000_000):
        for flags in (["--fast"], ["--fast", "--lines"]):
            seconds = run(SENTVAL, "check", *flags, source=endless[:size], target=Path(os.devnull)).processor_seconds
            print(f"One line of {size:,} characters with no stop {flags}: {seconds:.1f} s of processor time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--only", choices=["quality", "confidence", "scale"])
    parser.add_argument("--sets", nargs="+", default=SETS)
    args = parser.parse_args()
    check: list[Argument] = [SENTVAL, "check", "--lines", "--format", "json"]
    checkers = {"sentval": check, "sentval --fast": [*check, "--fast"]}
    checkers |= {name: [*shlex.split(command)] for name, _, command in (peer.partition("=") for peer in args.peer)}
    with tempfile.TemporaryDirectory() as folder:
        if args.only in (None, "quality"):
            quality(checkers, args.sets, Path(folder))
        if args.only in (None, "confidence"):
            confidence()
        if args.only in (None, "scale"):
            scale(Path(folder))


if __name__ == "__main__":
    main()
