"""Measures the false alarms of `sentval check` in real READMEs beside Harper's, and how often `--fix` is right.

    python3 bench/documents.py --readmes FOLDER --labels FILE --harper 'python3 bench/documents_harper.py'

FOLDER holds Markdown files; FOLDER.harper.jsonl keeps Harper's findings, so that Harper runs only once. FILE says which
findings are real errors and which fixes are right. What has no label counts against sentval and for Harper, and is added
to FILE with a `?`, to be replaced by `yes` or `no`. SENTVAL_DATA names the folder that holds errors/.
"""

import argparse
import difflib
import hashlib
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from running import DATA, SENTVAL, Argument, run

SAMPLE = 100


@dataclass(frozen=True)
class Finding:
    path: str
    line: int
    wrong: str
    message: str
    context: str

    def key(self, question: str) -> str:
        return f"{question} {self.path}:{self.line} {' '.join(self.wrong.split())}"


class Labels:
    """Lines of `yes` or `no`, a key and a remark, parted by tabs."""

    def __init__(self, path: Path) -> None:
        rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()] if path.exists() else []
        self.path, self.rows = path, [row for row in rows if row[0] in ("yes", "no")]
        self.known = {row[1]: row[0] == "yes" for row in self.rows}

    def answers(self, question: str, findings: list[Finding]) -> list[bool | None]:
        unknown = [finding for finding in findings if finding.key(question) not in self.known]
        self.rows += [["?", one.key(question), " ".join(f"{one.context} | {one.message}".split())] for one in unknown]
        return [self.known.get(finding.key(question)) for finding in findings]

    def on_fixes(self, fixes: list[Finding]) -> list[bool | None]:
        return [answer for fix in fixes for answer in self.answers(f"fix {fix.message!r}", [fix])]

    def save(self) -> None:
        self.path.write_text("".join("\t".join(row) + "\n" for row in self.rows), encoding="utf-8")


def marked(text: str, start: int, end: int) -> str:
    return " ".join(f"{text[max(0, start - 80) : start]}⟦{text[start:end]}⟧{text[end : end + 80]}".split())


def changes(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the replacement of each run of words that differs."""
    before, after = (re.findall(r"[\w'’]+|.", text, re.DOTALL) for text in (old, new))
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        if tag != "equal":
            yield len("".join(before[:start])), len("".join(before[:end])), "".join(after[new_start:new_end])


def check_readmes(sentval: list[Argument], folder: Path) -> tuple[list[Finding], list[Finding], int, float]:
    """The findings that `--fix` leaves, those that it fixes, the words of prose and the processor time."""
    left, fixed, words = [], [], 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(folder, Path(scratch) / "copy"))
        done = run(*sentval, "--fix", "--format", "json", copy)
        for path in sorted(folder.iterdir()):
            old, new = (one.read_text(encoding="utf-8").split("\n") for one in (path, copy / path.name))
            for tag, first, last, new_first, new_last in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
                text = "\n".join(old[first:last])
                for start, end, fix in changes(text, "\n".join(new[new_first:new_last])) if tag != "equal" else ():
                    line = 1 + first + text.count("\n", 0, start)
                    fixed.append(Finding(path.name, line, text[start:end], fix, marked(text, start, end)))
    for record in done.records():
        text, name = record["text"], Path(record["path"]).name
        words += len(text.split())
        for found in record["findings"]:
            start, end, message = found["start"], found["end"], f"{found['kind']}: {found['message']}"
            left.append(Finding(name, found["line"], text[start:end], message, marked(text, start, end)))
    return left, fixed, words, done.processor_seconds


def harper_findings(command: str | None, folder: Path) -> tuple[list[Finding], float]:
    cache = folder.with_suffix(".harper.jsonl")
    if not cache.exists():
        paths = map(str, sorted(folder.iterdir()))
        done = run(*shlex.split(command or sys.exit("name Harper's command with --harper")), *paths)
        cache.write_text(f"{done.processor_seconds}\n{done.output}", encoding="utf-8")
    first, *records = cache.read_text(encoding="utf-8").splitlines()
    return [Finding(**json.loads(record)) for record in records], float(first)


def sample(findings: list[Finding]) -> list[Finding]:
    """Drawn by hash, so that the sample changes little when the findings do."""
    return sorted(findings, key=lambda finding: hashlib.sha256(finding.key("").encode()).digest())[:SAMPLE]


def readmes(sentval: list[Argument], folder: Path, harper: str | None, labels: Labels) -> None:
    left, fixed, words, own_seconds = check_readmes(sentval, folder)
    print(f"{len(list(folder.iterdir()))} files, {words:,} words of prose")
    print("| checker | findings | for 1,000 words | real in sample | unlabelled | false for 1,000 words | seconds |")
    rates = []
    checkers = {"sentval": (left + fixed, own_seconds), "Harper": harper_findings(harper, folder)}
    for name, (findings, seconds) in checkers.items():
        answers = labels.answers(f"{name} error", sample(findings))
        real = answers.count(True) + (answers.count(None) if name == "Harper" else 0)
        rate = 1000 * len(findings) / words
        rates.append(rate * (1 - real / len(answers)))
        counts = f"{len(findings)} | {rate:.2f} | {real} of {len(answers)} | {answers.count(None)}"
        print(f"| {name} | {counts} | {rates[-1]:.2f} | {seconds:.1f} |")
    print(f"sentval's false alarms are {rates[0] / (rates[1] or float('nan')):.3f} of Harper's")
    answers = labels.on_fixes(fixed)
    print(f"--fix: {answers.count(True)} of {len(fixed)} fixes are right; {answers.count(None)} have no label")


def essays(sentval: list[Argument], data: Path, names: list[str], labels: Labels) -> None:
    """Annotators often reword a misspelt phrase, so a fix that theirs does not confirm is judged by its label."""
    print("| set | fixes | the annotator's very edit | in a wider edit | labelled right | unlabelled | right, % |")
    for name in names:
        with (data / "errors" / f"{name}.jsonl").open(encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines]
        output = run(*sentval, "--lines", "--fix", source="".join(record["text"] + "\n" for record in records)).output
        same, wider, others = 0, 0, []
        for line, (record, new) in enumerate(zip(records, output.split("\n")[:-1], strict=True), 1):
            text, gold = record["text"], [(edit["start"], edit["end"], edit["fix"] or "") for edit in record["edits"]]
            for start, end, fix in changes(text, new) if new != text else ():
                theirs = [edit[2] for edit in gold if edit[0] < end and start < edit[1]]
                if (start, end, fix) in gold:
                    same += 1
                elif any(fix in re.findall(r"[\w'’]+", correction) for correction in theirs):
                    wider += 1
                else:
                    others.append(Finding(name, line, text[start:end], fix, f"{marked(text, start, end)} | {theirs}"))
        answers, total = labels.on_fixes(others), same + wider + len(others)
        counts = f"{total} | {same} | {wider} | {answers.count(True)} of {len(others)} | {answers.count(None)}"
        print(f"| {name} | {counts} | {100 * (same + wider + answers.count(True)) / max(total, 1):.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fast", action="store_true", help="pass --fast to sentval")
    parser.add_argument("--readmes", type=Path, metavar="FOLDER")
    parser.add_argument("--labels", type=Path, metavar="FILE", required=True)
    parser.add_argument("--harper", metavar="COMMAND")
    parser.add_argument("--sets", nargs="*", default=["fce-dev", "wi-dev"], help="the essays to fix")
    args = parser.parse_args()
    sentval: list[Argument] = [SENTVAL, "check", *(["--fast"] if args.fast else [])]
    labels = Labels(args.labels)
    # The user's own word list must not count.
    os.environ["XDG_CONFIG_HOME"] = (empty := tempfile.TemporaryDirectory()).name
    if args.readmes:
        readmes(sentval, args.readmes, args.harper, labels)
    if args.sets:
        essays(sentval, DATA, args.sets, labels)
    labels.save()
    empty.cleanup()


if __name__ == "__main__":
    main()
