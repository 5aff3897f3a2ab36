"""Times every feature through every interface, beside its peer, and prints the table of docs/figures.md#speed.

    cargo build --release --bins --examples && pip install .
    pip install kenlm python-crfsuite nltk conlleval conllu ufal.udpipe
    SENTVAL_DATA=data KENLM_BIN=kenlm/build/bin EVALB=EVALB/evalb HARPER=COMMAND python3 bench/speed.py --work /tmp/speed

Each way of doing a job is a whole process, which runs on one sentence, on a usual input and on ten times as much, with one
thread, and on the last again with two. A peer that is not there is left out. HARPER reads a sentence on each line.
"""

import argparse
import asyncio
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

from clients import Editor, cpu_seconds, json_request, megabytes, send_all, serving
from running import SENTVAL, Run, run
from speed_inputs import Inputs
from speed_jobs import Job, Way, jobs
from tables import heading, row

# A short run is repeated, up to this long in all and this often, and the quickest counts.
REPEAT_SECONDS, REPEATS = 0.3, 5
# A peer that is slower than this on one input does not get the next.
PEER_SECONDS = 3
LAST_SENTENCE = "We did not recieve it."


@dataclass
class Times:
    tiny: Run
    usual: Run | None
    large: Run | None


def over_http(options: list[str], source: Path) -> Run:
    """A request for each paragraph."""
    requests, began = [json_request(text) for text in source.read_text().split("\n\n")], time.perf_counter()
    with serving([SENTVAL, "serve", *options]) as (server, port):
        asyncio.run(send_all(port, iter(requests)))
        return Run(time.perf_counter() - began, cpu_seconds(server), megabytes(server, "VmHWM"))


def in_editor(options: list[str], source: Path) -> Run:
    """From starting the server to the diagnostics of a document's last line."""
    blocks, began = [*source.read_text().strip().split("\n\n"), LAST_SENTENCE], time.perf_counter()
    editor = Editor([SENTVAL, "lsp", *options], source.parent)
    with editor.process as server:
        editor.open("essay.md", blocks)
        while (2 * len(blocks) - 2, LAST_SENTENCE.index("recieve")) not in editor.flagged_places():
            pass
        took = Run(time.perf_counter() - began, cpu_seconds(server.pid), megabytes(server.pid, "VmHWM"))
        server.kill()
    return took


def once(way: Way, source: Path, threads: int) -> Run:
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    command = [str(part).replace("{}", str(source)) for part in way.command]
    if server := {"HTTP": over_http, "Editor": in_editor}.get(way.name):
        return server([*command, "--threads", str(threads)], source)
    return run(*command, source=source, target=Path(os.devnull), may_find=way.may_find)


def quickest(way: Way, source: Path, threads: int = 1) -> Run:
    runs = [once(way, source, threads)]
    while len(runs) < REPEATS and sum(one.seconds for one in runs) < REPEAT_SECONDS:
        runs.append(once(way, source, threads))
    return min(runs, key=lambda one: one.seconds if threads > 1 else one.processor_seconds)


def time_peer(peer: Way, sources: list[Path]) -> Times:
    tiny = quickest(peer, sources[0])
    usual = quickest(peer, sources[1])
    return Times(tiny, usual, quickest(peer, sources[2]) if usual.processor_seconds < PEER_SECONDS else None)


def ratios(own: list[Run], peer: Times) -> str:
    pairs = zip(own, (peer.tiny, peer.usual, peer.large), strict=True)
    return " / ".join(f"{theirs.processor_seconds / ours.processor_seconds:.3g}" for ours, theirs in pairs if theirs)


def measure(job: Job, inputs: Inputs, interfaces: re.Pattern[str]) -> None:
    sources = [inputs.sample(job.input, words) for words in (job.least_words, job.words, 10 * job.words)]
    peer = time_peer(job.peer, sources) if job.peer else None
    for way in (way for way in job.ways if interfaces.search(way.name)):
        tiny, usual, large = runs = [quickest(way, source) for source in sources]
        both = quickest(way, sources[2], threads=2)
        row(
            job.name,
            way.name,
            f"{job.words:,}",
            *(f"{1000 * one.processor_seconds:,.0f}" for one in runs),
            f"{usual.megabytes:.0f} / {large.megabytes:.0f}",
            f"{large.seconds / both.seconds:.1f}",
            f"{job.peer.name}: {ratios([tiny, usual, large], peer)}" if job.peer and peer else "",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="the folder that keeps the inputs and their models")
    parser.add_argument("--jobs", type=re.compile, default="", metavar="PATTERN", help="only the jobs with such a name")
    parser.add_argument("--interfaces", type=re.compile, default="", metavar="PATTERN")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    inputs = Inputs(arguments.work.absolute())
    costs = ["Tiny, ms", "Usual", "Tenfold", "Peak MB: usual / tenfold", "Gain from a second core"]
    heading("Job", "Interface", "Usual words", *costs, "Times as fast as the peer: tiny / usual / tenfold")
    for job in jobs(inputs):
        if arguments.jobs.search(job.name):
            job.peer = None if arguments.no_peers else job.peer
            measure(job, inputs, arguments.interfaces)


if __name__ == "__main__":
    main()
