"""Measures `sentval lsp` and `sentval serve` on Linux. SENTVAL_DATA names the folder that holds errors/.

python3 bench/serve.py                # keystrokes and throughput, in under a minute
python3 bench/serve.py --only load    # ten minutes of good and bad requests
python3 bench/serve.py --only keystrokes --peer ltex=path/to/ltex-ls
"""

import argparse
import asyncio
import itertools
import os
import random
import shlex
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

from clients import CLIENTS, Editor, cpu_seconds, exchange, json_request, megabytes, post, send_all, serving
from running import SENTVAL, Argument, run
from texts import first_words, labelled_sentences

DOCUMENT_WORDS = 10_000
PARAGRAPH_SENTENCES = 5
TYPED = "definately "
# Each throughput run gets text for about this long, and the runs take turns so that a busy moment hits them alike.
RUN_SECONDS = 1.5
ROUNDS = 4


def paragraphs(lines: list[str], size: int = PARAGRAPH_SENTENCES) -> list[str]:
    return [" ".join(lines[at : at + size]) for at in range(0, len(lines), size)]


def spread(seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds, n=20, method="inclusive")
    return f"{1000 * cuts[9]:.1f} | {1000 * cuts[18]:.1f}"


def type_word(editor: Editor, uri: str, line: int, column: int) -> list[tuple[float, float, bool]]:
    """For each key: the seconds until diagnostics, the processor's part, and whether they flag the word."""
    timings = []
    for at, key in enumerate(TYPED, column):
        place = {"line": line, "character": at}
        editor.version += 1
        change = {"range": {"start": place, "end": place}, "text": key}
        began, cpu_before = time.perf_counter(), cpu_seconds(editor.process.pid)
        document = {"uri": uri, "version": editor.version}
        editor.send("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        flagged = (line, column) in editor.flagged_places()
        timings.append((time.perf_counter() - began, cpu_seconds(editor.process.pid) - cpu_before, flagged))
        time.sleep(0.02)
    return timings


def keystrokes(name: str, command: list[Argument], lines: list[str], scratch: Path, words_typed: int) -> None:
    """Types a misspelt word, key by key, into sentences all over a document of learners' essays."""
    blocks = paragraphs([line for line in lines if line.isascii()])
    document = [*first_words(blocks, DOCUMENT_WORDS), "We did not recieve it."]
    other = [*first_words(blocks[len(document) :], DOCUMENT_WORDS)]
    editor = Editor(command, scratch)
    began, cpu_before = time.perf_counter(), cpu_seconds(editor.process.pid)
    uri = editor.open("essays.md", document)
    flagged, first = editor.flagged_places(), time.perf_counter() - began
    while (2 * len(document) - 2, len("We did not ")) not in flagged:
        flagged = editor.flagged_places()
    whole, cpu = time.perf_counter() - began, cpu_seconds(editor.process.pid) - cpu_before
    print(f"{name}: first diagnostics after {first:.2f} s, all after {whole:.2f} s ({cpu:.2f} s of processor time)")

    def report(when: str, words: list[list[tuple[float, float, bool]]]) -> None:
        walls, cpus, _ = map(list, zip(*itertools.chain(*words), strict=True))
        caught = f"{sum(word[-1][2] for word in words)} of {len(words)}"
        print(f"| {when} | {len(walls)} | {spread(walls)} | {spread(cpus)} | {caught} |", flush=True)

    print("| document | keys | median ms | p95 ms | processor: median | p95 | words flagged at the last key |")
    chosen = random.Random(1).sample(range(len(document) - 1), words_typed)
    report("checked", [type_word(editor, uri, 2 * block, document[block].index(" ") + 1) for block in chosen])
    uri = editor.open("other.md", other)
    report(
        "just opened", [type_word(editor, uri, 2 * (len(other) - back), other[-back].index(" ") + 1) for back in (2, 9)]
    )
    print(f"{megabytes(editor.process.pid):.0f} MB beyond mapped files\n")
    editor.process.kill()


def throughput(options: list[str], lines: list[str]) -> None:
    """The same sentences through the command line and a fresh server. None is repeated, so the cache is no help."""
    check = [SENTVAL, "check", "--format", "json", "--quiet", *options]
    sample = first_words(lines, 2_000)
    start_up = min((run(*check, source=lines[0]) for _ in range(3)), key=lambda one: one.seconds)
    rate = 2_000 / run(*check, source="\n\n".join(sample)).processor_seconds
    lines = [*first_words(lines, round(RUN_SECONDS * rate))]
    words = sum(len(line.split()) for line in lines)
    times: dict[str, list[tuple[float, float]]] = {}
    for _ in range(ROUNDS):
        whole = run(*check, source="\n\n".join(paragraphs(lines)))
        own = (whole.processor_seconds - start_up.processor_seconds, whole.seconds - start_up.seconds)
        times.setdefault("command line", []).append(own)
        for name, size in (("server, a paragraph a request", PARAGRAPH_SENTENCES), ("server, a sentence a request", 1)):
            requests = [json_request(text) for text in paragraphs(lines, size)]
            with serving([SENTVAL, "serve", *options]) as (pid, port):
                asyncio.run(send_all(port, iter([json_request("The model is now loaded.")])))
                began, cpu_before = time.perf_counter(), cpu_seconds(pid)
                asyncio.run(send_all(port, iter(requests)))
                times.setdefault(name, []).append((cpu_seconds(pid) - cpu_before, time.perf_counter() - began))
    print(f"| {words:,} words, {CLIENTS} clients | words a processor second | share | words a second | share |")
    medians = {name: [statistics.median(each) for each in zip(*runs, strict=True)] for name, runs in times.items()}
    for name, seconds in medians.items():
        pairs = zip(seconds, medians["command line"], strict=True)
        print(f"| {name} |", *(f"{words / taken:,.0f} | {base / taken:.0%} |" for taken, base in pairs))


def mixed_requests(lines: list[str]) -> Iterator[tuple[str, bytes, int | None]]:
    """Endless requests, each with its kind and the status that it must get; `None` hangs up without waiting."""
    chance = random.Random(1)
    bad: list[tuple[str, bytes, int | None]] = [
        ("broken JSON", post("/api/check", b'{"text": "She have'), 400),
        ("deep JSON", post("/api/check", b'{"text": ' + b"[" * 50_000), 400),
        ("not UTF-8", post("/v2/check", b"language=en&text=caf%E9"), 400),
        ("no language", post("/v2/check", b"text=Hello"), 400),
        ("not HTTP", b"\x16\x03\x01 hello\r\n\r\n", 400),
        ("foreign host", post("/api/check", b"{}", host="example.org"), 403),
        ("unknown path", post("/v2/nothing", b""), 404),
        ("long text", json_request("word " * 50_000), 413),
        ("large body", post("/v2/check", b"x" * 4_000_000), 413),
        ("cut short", json_request("word " * 1_000)[:-100], None),
    ]
    for number in itertools.count():
        # The number makes each sentence new, so that the cache fills and must go on making room.
        new = [f"In {number} {line}" for line in chance.sample(lines, 200 if number % 200 == 0 else 5)]
        text = " ".join(new)
        if number % 10 == 9:
            yield chance.choice(bad)
        elif number % 100 == 1:
            yield "hung up", json_request(text), None
        elif number % 2:
            yield "LanguageTool", post("/v2/check", urlencode({"language": "auto", "text": text}).encode()), 200
        else:
            yield "JSON", json_request(text), 200


async def load(pid: int, port: int, lines: list[str], minutes: float, share: float) -> None:
    requests, began = mixed_requests(lines), time.perf_counter()
    cpu_before = cpu_seconds(pid) + time.process_time()
    counts: Counter[tuple[str, int | None]] = Counter()

    def elapsed() -> float:
        return time.perf_counter() - began

    async def client() -> None:
        while elapsed() < 60 * minutes:
            if cpu_seconds(pid) + time.process_time() - cpu_before > share * elapsed():
                await asyncio.sleep(0.5)
                continue
            kind, request, expected = next(requests)
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            if expected is None:
                writer.write(request)
            elif (status := await exchange(reader, writer, request)) != expected:
                sys.exit(f"{kind}: the server answered {status}, not {expected}")
            writer.close()
            counts[kind, expected] += 1

    async def watch() -> None:
        print("| minute | requests | MB beyond the model | open files |")
        for tenth in range(1, 11):
            await asyncio.sleep(6 * minutes * tenth - elapsed())
            files = len(os.listdir(f"/proc/{pid}/fd"))
            print(f"| {elapsed() / 60:.1f} | {counts.total():,} | {megabytes(pid):.1f} | {files} |", flush=True)

    await asyncio.gather(watch(), *(client() for _ in range(CLIENTS)))
    print(*(f"{kind} ({status}): {count:,}" for (kind, status), count in counts.most_common()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fast", action="store_true", help="give sentval this option")
    parser.add_argument("--threads", default="1", help="give sentval this option")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND", help="another language server")
    parser.add_argument("--only", choices=["keystrokes", "throughput", "load"])
    parser.add_argument("--minutes", type=float, default=10, help="how long the load lasts")
    parser.add_argument("--share", type=float, default=1 / 3, help="how many cores the load and its server may use")
    args = parser.parse_args()
    # Only whole sentences stay apart when they are joined into paragraphs.
    stripped = dict.fromkeys(line.strip() for line in labelled_sentences("wi-train"))
    lines = [line for line in stripped if line[:1].isupper() and line.endswith(".") and " " in line]
    options = ["--threads", args.threads, *(["--fast"] if args.fast else [])]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if args.only in (None, "keystrokes"):
            keystrokes("sentval", [SENTVAL, "lsp", *options], lines, scratch, words_typed=30)
            for name, _, command in (peer.partition("=") for peer in args.peer):
                keystrokes(name, [*shlex.split(command)], lines, scratch, words_typed=3)
        if args.only in (None, "throughput"):
            throughput(options, lines)
    if args.only == "load":
        with serving([SENTVAL, "serve", *options]) as (pid, port):
            asyncio.run(load(pid, port, lines, args.minutes, args.share))


if __name__ == "__main__":
    main()
