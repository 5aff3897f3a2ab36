"""Compares `sentval grammar` with NLTK and SWI-Prolog, and prints the tables of docs/figures.md.

pip install nltk; apt install swi-prolog-nox
SENTVAL_DATA=… python bench/grammar.py
"""

import argparse
import itertools
import json
import math
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import nltk  # type: ignore[import-untyped, import-not-found, unused-ignore]
from nltk.parse.generate import generate  # type: ignore[import-untyped, import-not-found, unused-ignore]
from running import CORPORA, ROOT, SENTVAL, Argument, run
from tables import heading, row
from texts import as_lines

EXAMPLES = ROOT / "examples/grammars"
RUNS = 5
SAMPLES = 60
# NLTK takes seconds for each of Alvey's sentences, and for each under a treebank's grammar.
ALVEY_SENTENCES = 20
TREEBANK_SENTENCES = 3
DCG_SENTENCES = 100_000
AMBIGUOUS_DCG = "s(N) --> s(N), s(N).\ns(one) --> [a].\n"

Result = TypeVar("Result")


def timed_command(command: list[Argument], lines: list[str], runs: int = RUNS) -> tuple[list[str], float]:
    """The lines that a command prints, and the median of its processor time from start to exit."""
    done = [run(*command, source=as_lines(lines)) for _ in range(runs)]
    return done[0].output.splitlines(), statistics.median(one.processor_seconds for one in done)


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def nltk_grammar(path: Path) -> Any:
    kind = {".cfg": nltk.CFG, ".pcfg": nltk.PCFG, ".fcfg": nltk.grammar.FeatureGrammar}[path.suffix]
    return kind.fromstring(path.read_text(encoding="latin-1"))


def nltk_parser(path: Path) -> Any:
    """Of NLTK's chart parsers, the left-corner one is the fastest on these grammars."""
    kind = nltk.FeatureChartParser if path.suffix == ".fcfg" else nltk.LeftCornerChartParser
    return kind(nltk_grammar(path), max_time=None)


def nltk_chart(parser: Any, text: str) -> Any:
    try:
        return parser.chart_parse(text.split())
    except ValueError:  # A word that the grammar lacks.
        return None


def skeleton(tree: Any) -> str:
    """A tree of NLTK's as sentval's brackets have it."""
    if isinstance(tree, str):
        return tree
    label = tree.label() if isinstance(tree.label(), str) else tree.label()[nltk.featstruct.TYPE]
    return f"({label} {' '.join(map(skeleton, tree)) or '(-NONE- *)'})"


def nltk_trees(parser: Any, text: str) -> list[str]:
    try:
        parser.grammar().check_coverage(text.split())
    except ValueError:
        return []
    return sorted(map(skeleton, parser.parse(text.split())))


def published(grammar: Path) -> tuple[list[str], list[str]]:
    """The numbers of parses that come with a large grammar, and their sentences."""
    lines = grammar.with_name(f"{grammar.stem}_sentences.txt").read_text(encoding="latin-1").splitlines()
    cases = [line.split(":", 1) for line in lines if ":" in line and not line.startswith("#")]
    return [count.strip() for count, _ in cases], [text.strip() for _, text in cases]


class Bench:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.large = CORPORA / "grammars/large_grammars"

    def run(self, arguments: list[Argument], lines: list[str], runs: int = RUNS) -> tuple[list[str], float]:
        return timed_command([SENTVAL, "grammar", *arguments, "--quiet", "--threads", "1"], lines, runs)

    def write(self, name: str, text: str) -> Path:
        (self.scratch / name).write_text(text, encoding="utf-8")
        return self.scratch / name

    def samples(self, grammar: Path) -> list[str]:
        """Sentences of the grammar, and as many with one word changed for another."""
        good, _ = self.run(["generate", grammar, "--random", str(SAMPLES), "--max-length", "8"], [], 1)
        chance, words = random.Random(0), sorted({word for text in good for word in text.split()})
        changed = [text.replace(chance.choice(text.split()), chance.choice(words), 1) for text in good if text]
        return sorted({*good, *changed} - {""})

    def agreement(self) -> None:
        heading("Grammar", "Sentences", "With parses", "Same verdict", "Same trees")
        for grammar in sorted(CORPORA.glob("grammars/*/*cfg")) + sorted(EXAMPLES.glob("*cfg")):
            try:
                parser = nltk_parser(grammar)
            except ValueError:
                row(grammar.name, "NLTK does not load it", "", "", "")
                continue
            if grammar.parent == self.large:
                texts = published(grammar)[1][: ALVEY_SENTENCES if grammar.suffix == ".fcfg" else None]
            else:
                texts = self.samples(grammar)
            lines, _ = self.run(["parse", grammar, "--exact", "--format", "brackets", "--trees", "all"], texts, 1)
            remaining = iter(lines)
            ours = [sorted(itertools.takewhile(bool, remaining)) for _ in texts]
            pairs = list(zip(ours, (nltk_trees(parser, text) for text in texts), strict=True))
            tallies = [(bool(other), bool(own) == bool(other), own == other) for own, other in pairs]
            row(grammar.name, str(len(texts)), *(str(sum(column)) for column in zip(*tallies)))

    def published_counts(self) -> None:
        heading("Grammar", "Sentences", "Counts as published", "Seconds")
        for grammar in sorted(self.large.glob("*cfg")):
            counts, texts = published(grammar)
            ours, seconds = self.run(["parse", grammar, "--count"], texts)
            row(grammar.name, str(len(texts)), str(sum(a == b for a, b in zip(ours, counts))), f"{seconds:.3f}")

    def speed(self) -> None:
        heading("Job", "sentval", "Peer", "Its time", "Ratio")
        for name, most in [("atis.cfg", None), ("commandtalk.cfg", None), ("alvey.fcfg", ALVEY_SENTENCES)]:
            self.time_charts(self.large / name, most)
        self.time_treebank()
        self.time_generation()
        self.time_prolog()
        ambiguous, words = self.write("ambiguous.cfg", "S -> S S | 'a'\n"), ["a " * 200]
        [count], seconds = self.run(["parse", ambiguous, "--count"], words)
        assert int(count) == math.comb(398, 199) // 200
        row(f"Count the parses of 200 words, a number of {len(count)} digits", f"{seconds:.3f}", "", "", "")

    def compare(self, job: str, seconds: float, peer: str, peer_seconds: float) -> None:
        row(job, f"{seconds:.3f}", peer, f"{peer_seconds:.2f}", f"{peer_seconds / seconds:.3g}×")

    def time_charts(self, grammar: Path, most: int | None) -> None:
        """NLTK only fills its charts; it would have to list the trees to count them."""
        texts = published(grammar)[1][:most]

        def fill_charts() -> None:
            parser = nltk_parser(grammar)
            for text in texts:
                nltk_chart(parser, text)

        _, seconds = self.run(["parse", grammar, "--count"], texts)
        self.compare(f"Load `{grammar.name}` and parse {len(texts)} sentences", seconds, "NLTK", timed(fill_charts)[1])

    def time_treebank(self) -> None:
        convert: list[Argument] = [SENTVAL, "corpus", "convert", "--to", "brackets", "--clean"]
        trees, _ = timed_command([*convert, CORPORA / "gum-open/train.mrg"], [], 1)
        treebank, output = self.write("trees.mrg", "\n".join(trees)), self.scratch / "treebank.dcg"
        _, seconds = self.run(["train", treebank, "--output", output], [])

        def read_off() -> Any:
            rules = [rule for tree in trees for rule in nltk.Tree.fromstring(tree).productions()]
            return nltk.induce_pcfg(nltk.Nonterminal("ROOT"), rules)

        grammar, peer_seconds = timed(read_off)
        self.compare(f"Read a grammar off {len(trees):,} trees", seconds, "NLTK", peer_seconds)

        all_words = (nltk.Tree.fromstring(tree).leaves() for tree in trees if "RB-" not in tree)
        texts = [" ".join(words) for words in all_words if len(words) == 12][:TREEBANK_SENTENCES]
        lines, seconds = self.run(["parse", output, "--exact", "--format", "json", "--trees", "1"], texts)
        parser = nltk.ViterbiParser(grammar, max_time=None)
        best, peer_seconds = timed(lambda: [next(parser.parse(text.split())) for text in texts])
        for line, tree in zip(lines, best, strict=True):
            assert math.isclose(json.loads(line)["parses"][0]["probability"], tree.prob(), rel_tol=1e-5)
        self.compare(f"With it, the best parse of {len(texts)} sentences of 12 words", seconds, "NLTK", peer_seconds)

    def time_generation(self) -> None:
        words = " | ".join(f"'w{number}'" for number in range(10))
        path = self.write("finite.cfg", f"S -> NP W NP\nNP -> W W\nW -> {words}\n")
        ours, seconds = self.run(["generate", path], [])
        theirs, peer_seconds = timed(lambda: [" ".join(words) for words in generate(nltk_grammar(path))])
        assert ours == theirs
        self.compare(f"Generate all {len(ours):,} sentences", seconds, "NLTK", peer_seconds)

    def time_prolog(self) -> None:
        def prolog(rules: str, start: str, texts: list[str]) -> tuple[list[str], float]:
            driver = f"""
                main :- repeat, read_line_to_string(user_input, Line),
                    (  Line == end_of_file -> !
                    ;  atomic_list_concat(Words, ' ', Line),
                       (phrase({start}, Words) -> writeln(yes) ; writeln(no)), fail ).
            """
            program = self.write("program.pl", f':- prompt(_, "").\n{rules}{driver}')
            return timed_command(["swipl", "-O", "-q", "-g", "main", "-t", "halt", program], texts, 3)

        jobs = [
            ("case.dcg", (EXAMPLES / "case.dcg").read_text(), "", "s"),
            ("regular.dcg", (EXAMPLES / "regular.dcg").read_text(), "", "s"),
            ("ambiguous.dcg", AMBIGUOUS_DCG, ":- table s//1.\n", "s(_)"),
        ]
        for name, rules, directive, start in jobs:
            path = self.write(name, rules)
            if directive:
                texts, job = [" ".join("a" * 200)], "Accept 200 words with a left-recursive, ambiguous DCG"
            else:
                texts = random.Random(0).choices(self.samples(path), k=DCG_SENTENCES)
                job = f"Accept or reject {len(texts):,} short sentences with `{name}`"
            ours, seconds = self.run(["parse", path, "--exact", "--accepts"], texts)
            theirs, peer_seconds = prolog(directive + rules, start, texts)
            assert ours == theirs
            self.compare(job, seconds, "SWI-Prolog, tabled" if directive else "SWI-Prolog", peer_seconds)


def main() -> None:
    parts = {"counts": Bench.published_counts, "agreement": Bench.agreement, "speed": Bench.speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(parts), nargs="+", default=list(parts))
    arguments = parser.parse_args()
    nltk.parse.chart.MAX_PARSE_TREES = 10**9
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        for name in arguments.only:
            parts[name](bench)


if __name__ == "__main__":
    main()
