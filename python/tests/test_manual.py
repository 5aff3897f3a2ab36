"""The examples in docs/python.md."""

import contextlib
import doctest
import json
import re
import shutil
import subprocess
import sys
import warnings

from fixtures import ROOT, TINY, InFolder, command

import sentval

MANUAL = (ROOT / "docs/python.md").read_text(encoding="utf-8")


def blocks(language: str) -> list[str]:
    return re.findall(f"^```{language}\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)


class Manual(InFolder):
    def test_the_transcripts_are_true(self) -> None:
        examples = doctest.DocTestParser().get_doctest("\n".join(blocks("pycon")), {}, "python.md", None, None)
        with contextlib.chdir(self.folder), warnings.catch_warnings(action="ignore"):
            results = doctest.DocTestRunner().run(examples)
        self.assertEqual(results.failed, 0)
        self.assertGreater(results.attempted, 20)

    def test_the_perplexity_filter_keeps_what_the_command_keeps(self) -> None:
        pieces = shutil.copy(TINY.parent / "pieces/unigram.model", self.folder / "en.sp.model")
        with warnings.catch_warnings(action="ignore"):
            model = sentval.LanguageModel.train(
                TINY / "toy.txt", self.folder / "en.arpa.bin", tokenizer=pieces, vocab_pad=10**9
            )
        lines = [json.dumps({"text": text}) + "\n" for text in ("The CAT sat on the mat", "q€q z¥z", "The dög ran")]
        script = [sys.executable, "-c", *blocks("python")]
        kept = subprocess.run(script, input="".join(lines), cwd=self.folder, capture_output=True, text=True, check=True)
        flags = ["--lm", model.path, "--normalize", "ccnet", "--max-perplexity", 340]
        self.assertEqual(kept.stdout, command("filter", *flags, stdin="".join(lines)))
        self.assertEqual(kept.stdout, lines[0] + lines[2])
