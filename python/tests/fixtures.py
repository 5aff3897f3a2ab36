"""What the tests share."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TINY = ROOT / "tests/lm_data/tiny"
TOY = TINY / "toy.o3.arpa"
GRAMMARS = ROOT / "examples/grammars"
SENTENCES = (ROOT / "crates/check/tests/sentences.txt").read_text(encoding="utf-8").splitlines()


def command(*arguments: object, stdin: str = "") -> str:
    """The output of the `sentval` command."""
    done = subprocess.run(
        [sys.executable, "-m", "sentval", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def records(*arguments: object, stdin: str = "") -> list[dict[str, Any]]:
    return [json.loads(line) for line in command(*arguments, stdin=stdin).splitlines()]


class InFolder(unittest.TestCase):
    """Gives each test an empty folder."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
