"""Measures the dependency parser beside UDPipe, and `parse select` and `parse rerank`, and prints the tables of
docs/figures.md.

pip install ufal.udpipe
SENTVAL_DATA=… python bench/dependency.py
"""

import argparse
import json
import re
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from running import CORPORA, ROOT, SENTVAL, Argument, run
from speed_peers import brief_udpipe
from tables import heading, row

DEPENDENCY = ["--method", "dependency"]
TREEBANKS = {
    "English Web Treebank": ("ud-english-ewt/train.conllu", "ud-english-ewt/test.conllu"),
    "Hindi": ("ud-hindi-hdtb/dev.conllu", "ud-hindi-hdtb/test.conllu"),
}
SPEED_RUNS = 3
RERANK_WORDS = 15
RERANK_CANDIDATES = 200
GRAMMAR_TAGS = {",": "COMMA", ".": "STOP", ":": "COLON", "PRP$": "PRPS"}


def rows_of(conllu: str) -> list[list[list[str]]]:
    """The cells of each word of each sentence."""
    blocks = [[line.split("\t") for line in block.splitlines()] for block in conllu.strip().split("\n\n")]
    return [[cells for cells in block if cells[0].isdigit()] for block in blocks]


def bare(conllu: str) -> str:
    """CoNLL-U with nothing but the words."""
    lines = [["\t".join(cells[:2] + ["_"] * 8) for cells in sentence] for sentence in rows_of(conllu)]
    return "".join("\n".join(sentence) + "\n\n" for sentence in lines)


def scores(gold: str, predicted: str) -> list[str]:
    """UPOS, UAS and LAS without subtypes, worked out apart from `parse eval`."""
    sentences = zip(rows_of(gold), rows_of(predicted), strict=True)
    pairs = [pair for right, guess in sentences for pair in zip(right, guess, strict=True)]
    tags = sum(right[3] == guess[3] for right, guess in pairs)
    attached = [(right[7], guess[7]) for right, guess in pairs if right[6] == guess[6]]
    labelled = sum(right.split(":")[0] == guess.split(":")[0] for right, guess in attached)
    return [f"{100 * count / len(pairs):.2f}" for count in (tags, len(attached), labelled)]


def crossing(conllu: str) -> set[tuple[int, int, int]]:
    """Each arc that passes over a word which is not under its head, as sentence, word and head."""
    arcs = set()
    for number, sentence in enumerate(rows_of(conllu)):
        heads = [0] + [int(cells[6]) for cells in sentence]
        for word, head in enumerate(heads):
            for other in range(min(word, head) + 1, max(word, head)):
                while other not in (0, head):
                    other = heads[other]
                if other != head:
                    arcs.add((number, word, head))
    return arcs


@dataclass
class Bench:
    work: Path

    def run(self, *arguments: Argument, text: str = "") -> tuple[str, float]:
        """Runs sentval on one thread, and returns its output and its processor seconds."""
        done = run(SENTVAL, "--threads", 1, *arguments, source=text)
        return done.output, done.processor_seconds

    def model(self, treebank: str, *options: Argument) -> tuple[Path, str]:
        """A parser for a treebank, and the seconds of its training, unless it was already in the work folder."""
        path = self.work / f"{treebank} {len(options)}.sentval"
        if path.exists():
            return path, ""
        train = CORPORA / TREEBANKS[treebank][0]
        return path, f"{self.run('parse', 'train', train, *DEPENDENCY, *options, '--output', path)[1]:.0f}"

    def accuracy(self, with_classes: bool = False) -> None:
        heading("Treebank", "UPOS", "UAS", "LAS", "Crossing arcs: right, found, true", "Training seconds", "MB")
        for treebank, (_, test) in TREEBANKS.items():
            options: list[Argument] = ["--classes", self.classes(treebank)] if with_classes else []
            model, seconds = self.model(treebank, *options)
            gold = (CORPORA / test).read_text()
            predicted, _ = self.run("parse", "run", "--model", model, text=bare(gold))
            true, found = crossing(gold), crossing(predicted)
            arcs = f"{len(true & found)}, {len(found)}, {len(true)}"
            name = treebank + (", with `--classes`" if with_classes else "")
            row(name, *scores(gold, predicted), arcs, seconds, f"{model.stat().st_size / 1e6:.0f}")

    def classes(self, treebank: str) -> Argument:
        if treebank != "Hindi":
            return "english"
        path = self.work / "hindi.classes"
        if not path.exists():
            texts = [CORPORA / f"hindi-text/{name}.txt" for name in ("premchand", "wikipedia", "xquad")]
            self.run("tag", "classes", *texts, "--output", path)
        return path

    def udpipe(self, train: Path, gold: str) -> list[float]:
        """UDPipe's tokens a second: tagging and parsing, and parsing alone."""
        from ufal import udpipe  # type: ignore[import-untyped, import-not-found, unused-ignore]

        model, speeds = udpipe.Model.load(str(brief_udpipe(train, self.work))), []
        tokens = sum(map(len, rows_of(gold)))
        for tagger, text in ((udpipe.Pipeline.DEFAULT, bare(gold)), (udpipe.Pipeline.NONE, gold)):
            pipeline, start = (
                udpipe.Pipeline(model, "conllu", tagger, udpipe.Pipeline.DEFAULT, "conllu"),
                time.process_time(),
            )
            parsed = pipeline.process(text)
            speeds.append(tokens / (time.process_time() - start))
            assert len(rows_of(parsed)) == len(rows_of(gold))
        return speeds

    def speed(self) -> None:
        treebank = "English Web Treebank"
        train, test = (CORPORA / name for name in TREEBANKS[treebank])
        gold, (model, _) = test.read_text(), self.model(treebank)
        words, tokens, (peer, parser_alone) = bare(gold), sum(map(len, rows_of(gold))), self.udpipe(train, gold)
        heading("Tagging and parsing on one core", "LAS", "Tokens a second", "Times as fast")
        row("UDPipe", "", f"{peer:,.0f}", "1")
        row("UDPipe, given the tags", "", f"{parser_alone:,.0f}", f"{parser_alone / peer:.1f}")
        for options in ([], ["--beam", "1e-3"], ["--beam", "1e-5"]):
            runs = [self.run("parse", "run", "--model", model, *options, text=words) for _ in range(SPEED_RUNS)]
            seconds = min(seconds for _, seconds in runs)
            name = f"sentval, `{' '.join(options)}`" if options else "sentval"
            row(name, scores(gold, runs[0][0])[2], f"{tokens / seconds:,.0f}", f"{tokens / seconds / peer:.1f}")

    def select(self) -> None:
        pool, test = (CORPORA / name for name in TREEBANKS["Hindi"])
        options: list[Argument] = ["--steps", "6", "--seeds", "3", "--plot", self.work / "learning-curves.svg"]
        print("\n" + self.run("parse", "select", pool, "--simulate", test, *DEPENDENCY, *options)[0], flush=True)

    def rerank(self, split: str) -> None:
        """The grammar parses the tags that the built-in tagger gives, and then the words are put back in its trees."""
        treebank = CORPORA / f"gum-open/{split}.mrg"
        trees = self.run("corpus", "convert", treebank, "--to", "brackets")[0].splitlines()
        words = bare(self.run("corpus", "convert", treebank, "--to", "conllu")[0])
        tagged = rows_of(self.run("tag", "run", "--column", "xpos", text=words)[0])
        short = [(tree, rows) for tree, rows in zip(trees, tagged, strict=True) if len(rows) <= RERANK_WORDS]
        tags = {cells[4]: GRAMMAR_TAGS.get(cells[4], cells[4]) for _, rows in short for cells in rows}
        tags = {tag: name for tag, name in tags.items() if name.isalpha()}
        gold, lexicon = self.work / "gold.mrg", self.work / "tags.cfg"
        gold.write_text("".join(f"{tree}\n" for tree, _ in short))
        lexicon.write_text("".join(f"{name} -> '{name.lower()}'\n" for name in tags.values()))
        lines = "".join(" ".join(tags.get(cells[4], "other").lower() for cells in rows) + "\n" for _, rows in short)
        options: list[Argument] = ["--lexicon", lexicon, "--format", "brackets", "--trees", str(RERANK_CANDIDATES)]
        parses, _ = self.run("grammar", "parse", ROOT / "examples/parse/penn.cfg", *options, text=lines)
        candidates, number = [], 0
        for parse in parses.splitlines():
            leaves = [f"({cells[4]} {cells[1]})" for cells in short[number][1]] + [""]
            gaps = re.split(r"\([^()]+\)", parse)
            candidates.append("".join(gap + leaf for gap, leaf in zip(gaps, leaves, strict=True)) if parse else "")
            number += not parse
        heading("`--by`", "Sentences with a parse", "Candidates", "First", "Chosen", "Best")
        for by in ("agreement", "probability"):
            options = ["--by", by, "--gold", gold, "--format", "json"]
            result = json.loads(self.run("parse", "rerank", *options, text="\n".join(candidates) + "\n")[0])
            figures = [f"{result[name]:.2f}" for name in ("first", "chosen", "best")]
            row(by, f"{result['sentences']} of {len(short)}", f"{result['candidates']:,}", *figures)


def main() -> None:
    parts = ["accuracy", "classes", "speed", "select", "rerank"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--work", type=Path, help="a folder that keeps the models and the plot between runs")
    parser.add_argument("--rerank-split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.work or Path(folder))
        bench.work.mkdir(exist_ok=True)
        for part in arguments.only:
            if part in ("accuracy", "classes"):
                bench.accuracy(with_classes=part == "classes")
            elif part == "speed":
                bench.speed()
            elif part == "select":
                bench.select()
            else:
                bench.rerank(arguments.rerank_split)


if __name__ == "__main__":
    main()
