"""Where the program and the data are, and how every benchmark runs and times a command. It needs Linux and GNU time.

SENTVAL names another program than the release build, and SENTVAL_DATA the folder of corpora.
"""

import contextlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SENTVAL = Path(os.environ.get("SENTVAL", ROOT / "target/release/sentval")).absolute()
DATA = Path(os.environ.get("SENTVAL_DATA", "data")).absolute()
CORPORA = DATA / "annotated"

Argument = str | Path


@dataclass
class Run:
    seconds: float
    processor_seconds: float
    megabytes: float
    """The peak, with the pages of mapped files that it touched."""
    output: str = ""
    messages: str = ""

    def records(self) -> list[Any]:
        return [json.loads(line) for line in self.output.split("\n") if line.startswith("{")]


def children_seconds() -> float:
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))


def run(
    *command: object,
    source: Path | str = "",
    target: Path | None = None,
    cwd: Path | None = None,
    may_find: bool = False,
) -> Run:
    """Runs a command on a file or a text. Its output is kept, unless it goes to `target`.

    An exit status of 1 means findings if the command is sentval or `may_find` is set, and otherwise failure.
    """
    with contextlib.ExitStack() as stack:
        peak = stack.enter_context(tempfile.NamedTemporaryFile("r"))
        # GNU time reports the command's own peak; a child of this process would start with ours.
        timed = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={peak.name}", *map(str, command)]
        stdin = stack.enter_context(source.open("rb")) if isinstance(source, Path) else None
        stdout = stack.enter_context(target.open("wb")) if target else subprocess.PIPE
        text = source.encode() if isinstance(source, str) else None
        began, before = time.perf_counter(), children_seconds()
        done = subprocess.run(
            timed, input=text, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, cwd=cwd, check=False
        )
        seconds, processor_seconds = time.perf_counter() - began, children_seconds() - before
        output, messages = ((stream or b"").decode(errors="replace") for stream in (done.stdout, done.stderr))
        if done.returncode not in (0, int(may_find or command[0] == SENTVAL)):
            sys.exit(f"{' '.join(map(str, command))} failed: {messages}")
        return Run(seconds, processor_seconds, int(peak.read()) / 1024, output, messages)
