"""What speed.py times: each job, the ways in which users do it, and its peer."""

import importlib.util
import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from running import CORPORA, ROOT, SENTVAL, run
from speed_inputs import AGREEMENT, ATIS, MODEL_WORDS, TREEBANK_WORDS, Inputs
from speed_peers import brief_udpipe

LIBRARY = SENTVAL.parent / "examples/speed"


@dataclass
class Way:
    name: str
    command: list[object]
    """`{}` stands for the input, which is on standard input too. For a server, these are its options."""
    may_find: bool = False


@dataclass
class Job:
    name: str
    input: str
    words: int
    """The size of the usual input."""
    ways: list[Way]
    peer: Way | None = None
    least_words: int = 1


def command(line: str, *more: object) -> Way:
    return Way("Command", [SENTVAL, *line.split(), *more], may_find=True)


def library(*arguments: object) -> Way:
    return Way("Rust", [LIBRARY, *arguments])


def python(*arguments: object) -> Way:
    return Way("Python", [sys.executable, ROOT / "bench/speed_python.py", *arguments])


def everywhere(line: str, *arguments: object) -> list[Way]:
    """The command, and the job of the library and of the Python module that `arguments` name."""
    return [command(line), library(*arguments), python(*arguments)]


def in_python(name: str, module: str, *arguments: object) -> Way | None:
    script = ROOT / "bench/speed_peers.py"
    return Way(name, [sys.executable, script, *arguments]) if importlib.util.find_spec(module) else None


def program(name: str, variable: str, line: str) -> Way | None:
    """A shell's line in which `$variable` finds the program."""
    return Way(name, ["sh", "-c", line], may_find=name == "Harper") if variable in os.environ else None


def checking(inputs: Inputs) -> Iterator[Job]:
    harper, out = program("Harper", "HARPER", "$HARPER"), inputs.work / "output"
    # Ten times as many words must have fewer findings than the 5,000 that the language server shows.
    for flags, words in ([], 800), (["--fast"], 10_000):
        name = " ".join(["check", *flags])
        servers = [Way("HTTP", [*flags]), Way("Editor", [*flags])]
        yield Job(name, "essay.md", words, everywhere(f"{name} {{}}", "check", *flags) + servers, harper)
    for kind in "page.html", "paper.tex", "essay.rst":
        yield Job(f"check --fast, {kind.partition('.')[2]}", kind, 8000, [command("check --fast {}")])
    for options in "--diff", "--format sarif", "--format html":
        yield Job(f"check --fast {options}", "essay.md", 8000, [command(f"check --fast {options} {{}}")])
    yield Job("score", "sentences.txt", 400, everywhere("score", "score"))
    yield Job("report", "sentences.txt", 400, [command("report --output", out)])
    yield Job("eval --fast", "labelled.jsonl", 8000, [command("eval --fast {}")])
    yield Job("filter --fast", "news.txt", 10_000, [command("filter --fast --min-probability 0.5")])
    yield Job("train", "news.txt", 25_000, [command("train {} --passes 1 --output", out)], least_words=21_000)
    yield Job("train --base", "news.txt", 25_000, [command("train {} --base english --output", out)], least_words=2500)


def ngrams(inputs: Inputs) -> Iterator[Job]:
    model, arpa, out = inputs.ngrams(MODEL_WORDS, "lm"), inputs.ngrams(MODEL_WORDS, "arpa"), inputs.work / "output"
    probing, scratch = model.with_suffix(".bin"), shlex.quote(str(out))
    if "KENLM_BIN" in os.environ and not probing.exists():
        run(Path(os.environ["KENLM_BIN"], "build_binary"), arpa, probing)
    lmplz = f"$KENLM_BIN/lmplz -o 3 -S 200M --discount_fallback > {scratch}.arpa"
    trainer = program("KenLM", "KENLM_BIN", f"{lmplz} && $KENLM_BIN/build_binary {scratch}.arpa {scratch}")
    query = program("KenLM", "KENLM_BIN", f"$KENLM_BIN/query -v sentence {shlex.quote(str(probing))}")
    training = [command("lm train --order 3 --output", out), library("lm-train"), python("lm-train")]
    yield Job("lm train", "tokens.txt", 300_000, training, trainer)
    scoring = [command("lm score", model), library("lm-score", model), python("lm-score", model)]
    yield Job("lm score", "tokens.txt", 500_000, scoring, query)
    yield Job("lm perplexity", "tokens.txt", 500_000, [command("lm perplexity", model)], query)
    module = in_python("KenLM's module", "kenlm", "kenlm", probing)
    yield Job("kenlm.Model.score", "tokens.txt", 300_000, [python("kenlm", model)], module)
    by_perplexity = [command("filter --field text --max-perplexity 500 --lm", model)]
    loop = in_python("KenLM's module", "kenlm", "kenlm-filter", probing)
    yield Job("filter --lm", "records.jsonl", 300_000, by_perplexity, loop)
    yield Job("lm predict", "sentences.txt", 5000, [command("lm predict --top 5", model), python("predict", model)])
    yield Job("lm rescore", "hypotheses.jsonl", 100_000, [command("lm rescore", model)])
    yield Job("lm compare", "tokens.txt", 200_000, [command("lm compare", model, "english")])
    yield Job("lm train --by", "records.jsonl", 30_000, [command("lm train {} --by topic --output", out)], None, 2000)
    yield Job("lm cluster", "tokens.txt", 20_000, [command("lm cluster {} --output", out)], least_words=5000)
    yield Job("lm classify", "news.txt", 100_000, [command("lm classify english"), python("classify")])
    progressive = [command("lm perplexity english --category progressive")]
    yield Job("lm perplexity --category", "news.txt", 100_000, progressive)

    builder = program("KenLM", "KENLM_BIN", f"$KENLM_BIN/build_binary {{}} {scratch}")
    yield Job("lm convert", "arpa", 100_000, [command("lm convert {}", out)], builder, 1000)
    for name, way in {
        "lm sample": command("lm sample {} --count 1000"),
        "lm info": command("lm info {}"),
        "lm prune": command("lm prune {} --threshold 1e-7 --output", out),
        "lm mix": command("lm mix {} {} --weights 0.5,0.5 --output", out),
        "lm export": command("lm export {} --sqlite", out.with_suffix(".db")),
    }.items():
        yield Job(name, "lm", 50_000, [way], least_words=1000)


def tagging(inputs: Inputs) -> Iterator[Job]:
    out, treebank = inputs.work / "output", inputs.sample("dependencies.conllu", TREEBANK_WORDS)
    yield Job("tag run", "news.txt", 20_000, everywhere("tag run", "tag"))
    yield Job("tag extract", "news.txt", 30_000, [command("tag extract")])
    model, theirs = inputs.made("tagger", "tag", "train", treebank), inputs.work / "tagger.crfsuite"
    if (trainer := in_python("CRFsuite", "pycrfsuite", "crfsuite-train", theirs)) and not theirs.exists():
        run(*trainer.command, source=treebank)
    crfsuite = in_python("CRFsuite", "pycrfsuite", "crfsuite-run", theirs)
    yield Job("tag run, a CRF", "dependencies.conllu", 25_000, [command("tag run --model", model)], crfsuite)
    trainer = in_python("CRFsuite", "pycrfsuite", "crfsuite-train", out)
    yield Job("tag train", "dependencies.conllu", 4000, [command("tag train --output", out)], trainer)
    tnt = in_python("TnT", "nltk", "tnt-train")
    yield Job("tag train --method hmm", "dependencies.conllu", 25_000, [command("tag train --method hmm -o", out)], tnt)
    scorer = in_python("conlleval.py", "conlleval", "conlleval")
    yield Job("tag eval", "chunks.txt", 50_000, [command("tag eval {} {}")], scorer)
    yield Job("tag classes", "news.txt", 10_000, [command("tag classes {} --output", out)], least_words=2000)
    rewriter = in_python("conllu", "conllu", "conllu")
    yield Job("corpus convert", "dependencies.conllu", 25_000, [command("corpus convert --to conllu")], rewriter)
    for line in "corpus stats", "corpus lint", f"corpus split --force --by-sentence --output {out}-parts":
        yield Job(" ".join(line.split()[:2]), "dependencies.conllu", 25_000, [command(line)], least_words=200)


def parsing(inputs: Inputs) -> Iterator[Job]:
    out, treebank = inputs.work / "output", inputs.sample("dependencies.conllu", TREEBANK_WORDS)
    yield Job("parse run", "sentences.txt", 800, everywhere("parse run", "parse"))
    model = inputs.made("dependency", "parse", "train", treebank, "--method", "dependency")
    udpipe = in_python("UDPipe", "ufal", "udpipe", inputs.work / "english.udpipe")
    if udpipe:
        brief_udpipe(treebank, inputs.work)
    yield Job("parse run, dependencies", "dependencies.conllu", 4000, [command("parse run --model", model)], udpipe)
    for method, kind in ("pcfg", "trees.mrg"), ("lexicalized", "trees.mrg"), ("dependency", "dependencies.conllu"):
        training = [command(f"parse train --method {method} --output", out)]
        yield Job(f"parse train --method {method}", kind, 1500, training, least_words=100)
    evalb = program("evalb", "EVALB", f"$EVALB -p {shlex.quote(str(CORPORA / 'evalb/COLLINS.prm'))} {{}} {{}}")
    yield Job("parse eval", "trees.mrg", 25_000, [command("parse eval {} {}")], evalb)
    yield Job("parse rerank", "candidates.mrg", 5000, [command("parse rerank")])
    yield Job("parse select", "sentences.txt", 500, [command("parse select --count 5")])
    yield Job("parse draw", "trees.mrg", 10_000, [command("parse draw")])

    ways = [command("grammar parse --count", ATIS), library("grammar", ATIS), python("grammar", ATIS)]
    yield Job("grammar parse, ATIS", "queries.txt", 200, ways, in_python("NLTK", "nltk", "nltk-chart", ATIS))
    yield Job("grammar parse, a DCG", "generated.txt", 30_000, [command("grammar parse --accepts", AGREEMENT)])
    yield Job(
        "grammar train", "trees.mrg", 10_000, [command("grammar train {}")], in_python("NLTK", "nltk", "nltk-pcfg")
    )
    fitting = [command("grammar train --iterations 5", ATIS, "{}")]
    yield Job("grammar train, from text", "queries.txt", 300, fitting)


def jobs(inputs: Inputs) -> Iterator[Job]:
    for part in checking, ngrams, tagging, parsing:
        yield from part(inputs)
