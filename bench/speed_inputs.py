"""The inputs of speed.py, and the models that its jobs use. Each is made once, in the work folder.

No setting of speed was chosen on these texts.
"""

import itertools
import json
import random
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from html import escape
from pathlib import Path

from running import CORPORA, ROOT, SENTVAL, run
from texts import as_lines, labelled_sentences, paragraphs

ATIS = CORPORA / "grammars/large_grammars/atis.cfg"
AGREEMENT = ROOT / "examples/grammars/agreement.dcg"
MODEL_WORDS, TREEBANK_WORDS = 1_000_000, 40_000
Pieces = Iterator[tuple[str, int]]
"""The parts of a file, each with its number of words."""


def counted(texts: Iterator[str], form: Callable[[str], str]) -> Pieces:
    return ((form(text), len(text.split())) for text in texts)


class Inputs:
    def __init__(self, work: Path) -> None:
        self.work = work
        work.mkdir(parents=True, exist_ok=True)

    def sample(self, kind: str, words: int) -> Path:
        """The first words of the method that `kind` names before its extension, or their n-grams."""
        if kind in ("lm", "arpa"):
            return self.ngrams(words, kind)
        if not (path := self.work / f"{words}-{kind}").exists():
            pieces, left = [], words
            for piece, count in itertools.cycle(getattr(self, kind.partition(".")[0])()):
                pieces.append(piece)
                if (left := left - count) <= 0:
                    break
            path.write_text("".join(pieces), encoding="utf-8")
        return path

    def made(self, name: str, *arguments: object) -> Path:
        """The file that a command of sentval writes."""
        if not (path := self.work / name).exists():
            run(SENTVAL, *arguments, "--output", path)
        return path

    @cached_property
    def exams(self) -> list[str]:
        """Only whole sentences stay apart in a paragraph, and only new ones miss the caches."""
        lines = dict.fromkeys(labelled_sentences("fce-train"))
        return [line for line in lines if line[:1].isupper() and line.endswith(".") and " " in line]

    def exam_paragraphs(self) -> Iterator[str]:
        yield self.exams[0]
        yield from (" ".join(self.exams[at : at + 5]) for at in range(1, len(self.exams), 5))

    def sentences(self) -> Pieces:
        return counted(iter(self.exams), "{}\n".format)

    def essay(self) -> Pieces:
        return counted(self.exam_paragraphs(), "{}\n\n".format)

    def page(self) -> Pieces:
        return counted(self.exam_paragraphs(), lambda text: f'<div class="entry"><p>{escape(text)}</p></div>\n')

    def paper(self) -> Pieces:
        return counted(self.exam_paragraphs(), lambda text: re.sub(r"[$%&#_{}]", r"\\\g<0>", text) + "\n\n")

    def labelled(self) -> Pieces:
        records = (CORPORA.parent / "errors/fce-train.jsonl").read_text(encoding="utf-8").split("\n")[:-1]
        return ((f"{record}\n", len(json.loads(record)["text"].split())) for record in records)

    def news(self) -> Pieces:
        return counted(paragraphs("text/whitehouse"), "{}\n".format)

    def tokens(self, source: str = "text/whitehouse") -> Pieces:
        return counted((" ".join(re.findall(r"\w+|[^\w\s]", text)) for text in paragraphs(source)), "{}\n".format)

    def other_tokens(self) -> Pieces:
        return self.tokens("text/presidents")

    def records(self) -> Pieces:
        """Each has one of eight categories, in runs."""
        record = enumerate(self.tokens())
        return ((json.dumps({"text": text.strip(), "topic": f"t{at // 20 % 8}"}) + "\n", n) for at, (text, n) in record)

    def hypotheses(self) -> Pieces:
        chance = random.Random(1)
        for number, text in enumerate(self.exams):
            words = text.split()
            orders = [" ".join(chance.sample(words, len(words))) for _ in range(9)]
            listed = [{"text": one, "score": -chance.random()} for one in [*orders, text]]
            yield json.dumps({"id": str(number), "reference": text, "hypotheses": listed}) + "\n", 10 * len(words)

    def trees(self) -> Pieces:
        done = run(SENTVAL, "corpus", "convert", CORPORA / "craft/train.mrg", "--to", "brackets", "--clean")
        # evalb's buffers hold no larger tree.
        short = (tree for tree in done.output.splitlines() if tree.count("(") < 150)
        return ((f"{tree}\n", len(re.findall(r"[^()]\)", tree))) for tree in short)

    def dependencies(self) -> Pieces:
        files = [CORPORA / f"{name}/train.conllu" for name in ("gum-open", "ud-english-ewt")]
        blocks = (block for file in files for block in file.read_text(encoding="utf-8").strip().split("\n\n"))
        return ((f"{block}\n\n", len(re.findall(r"^\d+\t", block, re.MULTILINE))) for block in blocks)

    def chunks(self) -> Pieces:
        blocks = (CORPORA / "conll2000/train.txt").read_text(encoding="utf-8").strip().split("\n\n")
        return ((f"{block}\n\n", block.count("\n") + 1) for block in blocks)

    def queries(self) -> Pieces:
        lines = ATIS.with_name("atis_sentences.txt").read_text(encoding="latin-1").splitlines()
        return counted((line.split(":")[1].strip() for line in lines if re.match(r"\d+ *:", line)), "{}\n".format)

    def generated(self) -> Pieces:
        done = run(SENTVAL, "grammar", "generate", AGREEMENT, "--random", 1000, "--max-length", 12)
        return counted(iter(done.output.splitlines()), "{}\n".format)

    def candidates(self) -> Pieces:
        done = run(SENTVAL, "parse", "run", "--n-best", 10, source=as_lines(self.exams[:100]))
        lists = done.output.strip().split("\n\n")
        return ((f"{trees}\n\n", len(re.findall(r"[^()]\)", trees))) for trees in lists)

    def ngrams(self, words: int, ending: str) -> Path:
        """Trigrams of so many words, in the format that the ending gives."""
        text = self.sample("other_tokens.txt", words)
        return self.made(f"{words}.{ending}", "lm", "train", text, "--order", 3, "--discount-fallback")
