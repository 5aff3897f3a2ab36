#!/usr/bin/env python3
"""Measures `sentval filter` beside Python's perplexity filters, and prints the tables of docs/figures.md.

    pip install kenlm sentencepiece datatrove regex && pip install --no-deps cc_net
    KENLM_BIN=kenlm/build/bin SENTVAL_DATA=data python3 bench/filter.py --work /tmp/filter-bench

The model is made by CCNet's recipe, and is kept in the work folder.
"""

import argparse
import itertools
import json
import os
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sentencepiece  # type: ignore[import-untyped, import-not-found, unused-ignore]
from filter_peer import normalizer
from running import ROOT, SENTVAL, run
from tables import heading, row
from texts import first_words, paragraphs, write_records

PIECES, PIECE_WORDS, MODEL_WORDS = 32_000, 1_500_000, 5_000_000
RECORDS, MAX_PERPLEXITY = 5000, 1000
SOURCES = ["text/simple-wikipedia", "text/openstax", "text/ebooks", "text/digitalgov", "text/oanc-science"]


def documents() -> Iterator[str]:
    """Runs of paragraphs, from each source in turn."""
    choose = random.Random(1)
    for source in itertools.cycle(map(paragraphs, SOURCES)):
        yield "\n".join(first_words(source, round(choose.lognormvariate(5.7, 0.9))))


def odd_documents() -> Iterator[str]:
    """Hindi, and random runs of the characters that the normalisers treat specially."""
    yield from itertools.islice(paragraphs("annotated/hindi-text/wikipedia"), 300)
    ranges = [(0, 0x530), (0x660, 0x670), (0x2000, 0x2070), (0x2390, 0x2399), (0x3000, 0x3020), (0xFF00, 0xFF60)]
    odd = [chr(code) for start, end in ranges for code in range(start, end)] + list("∶━►한")
    choose = random.Random(2)
    for _ in range(5000):
        yield "".join(choose.choice(choose.choice([odd, list("12.,Σ\u0301 "), [" the", " of"]])) for _ in range(30))


def prepare(work: Path) -> None:
    if (work / "en.arpa.bin").exists():
        return
    kenlm, normalize = Path(os.environ["KENLM_BIN"]), normalizer("ccnet")
    texts = [normalize(text) for text in first_words(paragraphs("text/wikipedia"), MODEL_WORDS)]
    with (work / "en.sp.model").open("wb") as out:
        settings: Any = {"vocab_size": PIECES, "hard_vocab_limit": False, "num_threads": 1, "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=first_words(texts, PIECE_WORDS), model_writer=out, **settings
        )
    tokenizer = sentencepiece.SentencePieceProcessor(model_file=str(work / "en.sp.model"))
    (work / "pieces.txt").write_text("".join(" ".join(tokenizer.encode_as_pieces(text)) + "\n" for text in texts))
    lmplz = [kenlm / "lmplz", "-o", 5, "-S", "1G", "--discount_fallback"]
    run(*lmplz, source=work / "pieces.txt", target=work / "en.arpa")
    write_records(work / "records.jsonl", itertools.islice(documents(), RECORDS))
    write_records(work / "normal.jsonl", map(normalize, itertools.islice(documents(), RECORDS)))
    write_records(work / "odd.jsonl", odd_documents())
    run(kenlm / "build_binary", work / "en.arpa", work / "en.arpa.bin")
    (work / "en.arpa").unlink()


def rate(command: list[object], records: Path, kept: Path) -> float:
    """Words for each second of processor time, beyond the time that no input takes."""
    words = sum(len(json.loads(line)["text"].split()) for line in records.read_bytes().splitlines())
    start = run(*command, target=kept).processor_seconds
    return words / (run(*command, source=records, target=kept).processor_seconds - start)


def compare(work: Path, name: str) -> None:
    records = work / ("normal.jsonl" if name == "none" else "records.jsonl")
    model, pieces, scores = work / "en.arpa.bin", work / "en.sp.model", work / "scores.txt"
    ours = [SENTVAL, "filter", "--threads", 1, "--lm", model, "--tokenizer", pieces, "--normalize", name]
    peer = [sys.executable, ROOT / "bench/filter_peer.py", name, model, pieces, MAX_PERPLEXITY, scores]

    def agreement(records: Path) -> str:
        run(*ours, "--annotate", source=records, target=work / "annotated.jsonl")
        own = [json.loads(line)["perplexity"] for line in (work / "annotated.jsonl").read_bytes().splitlines()]
        pairs = list(zip(own, map(float, scores.read_text().split()), strict=True))
        return f"{sum(round(one, 1) == other for one, other in pairs):,} of {len(pairs):,}"

    our_rate = rate([*ours, "--max-perplexity", MAX_PERPLEXITY], records, work / "ours.jsonl")
    peer_rate = rate(peer, records, work / "peer.jsonl")
    prose, odd = agreement(records), ""
    if name != "none":
        assert (work / "ours.jsonl").read_bytes() == (work / "peer.jsonl").read_bytes(), "other records were kept"
        run(*peer, source=work / "odd.jsonl", target=work / "peer.jsonl")
        odd = agreement(work / "odd.jsonl")
    row(name, f"{our_rate:,.0f}", f"{peer_rate:,.0f}", f"{our_rate / peer_rate:.1f}×", prose, odd)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True)
    work = parser.parse_args().work
    work.mkdir(parents=True, exist_ok=True)
    prepare(work)
    heading("Normalisation", "sentval, words a second", "Python", "Ratio", "Same perplexity", "On odd text")
    for name in ["ccnet", "datatrove", "none"]:
        compare(work, name)
    heading("By probability", "Words a second")
    for title, options, count in [("`--fast`", ["--fast"], 1000), ("With the encoder", [], 50)]:
        write_records(work / "some.jsonl", itertools.islice(documents(), count))
        command: list[object] = [SENTVAL, "filter", "--threads", 1, "--min-probability", 0.5, *options]
        row(title, f"{rate(command, work / 'some.jsonl', work / 'ours.jsonl'):,.0f}")


if __name__ == "__main__":
    main()
