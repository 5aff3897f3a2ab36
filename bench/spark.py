#!/usr/bin/env python3
"""Measures `sentval.spark` on a standalone cluster beside the command line, for docs/figures.md.

    pip install '.[spark]' && cargo build --release
    SENTVAL_DATA=data python3 bench/spark.py --work /tmp/spark-bench

It starts a master and two workers of one core each on 127.0.0.1. Both sides read JSON Lines and write each record with
its score, and the scores must be equal. Spark's time is the processor time of the driver, the master, the workers, the
executors and their Python processes, after a small job has warmed them up. Last, a worker is killed in mid-job.
Linux only.
"""

import argparse
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyspark
from pyarrow import compute
from pyspark.sql import SparkSession
from pyspark.sql.functions import arrow_udf
from running import ROOT, SENTVAL, run
from tables import heading, row
from texts import first_words, paragraphs, write_records

import sentval
from sentval import spark

HOST = "127.0.0.1"
PARTITIONS, RECORD_WORDS, MODEL_WORDS = 8, 300, 3_000_000


@dataclass
class Mode:
    name: str
    words: int
    flags: list[object]
    score: Callable[[], Any]


def records(name: str, words: int) -> Iterator[str]:
    """Runs of a text's paragraphs."""
    source = first_words(paragraphs(f"text/{name}"), words)
    while record := "\n".join(first_words(source, RECORD_WORDS)):
        yield record


def corpus(work: Path, words: int, name: str = "wikipedia") -> Path:
    if not (path := work / f"{name}-{words}.jsonl").exists():
        write_records(path, records(name, words))
    return path


def scores_in(*files: Path) -> list[tuple[int, float]]:
    lines = (line for file in files for line in file.read_bytes().splitlines())
    return sorted((record["id"], record["score"]) for record in map(json.loads, lines))


def family_seconds() -> float:
    """The processor time of this process and of all that it has started."""
    children, ticks = defaultdict(list), {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields, process = path.read_text().rpartition(")")[2].split(), int(path.parent.name)
            children[int(fields[1])].append(process)
            ticks[process] = sum(map(int, fields[11:15]))

    def total(process: int) -> int:
        return ticks[process] + sum(map(total, children[process]))

    return total(os.getpid()) / os.sysconf("SC_CLK_TCK")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return int(server.getsockname()[1])


def kill(daemon: subprocess.Popen[bytes]) -> None:
    """Ends it and its executors without warning, as when a machine fails."""
    if daemon.returncode is None:
        os.killpg(daemon.pid, signal.SIGKILL)
        daemon.wait()


@contextlib.contextmanager
def cluster(work: Path) -> Iterator[tuple[Any, list[subprocess.Popen[bytes]]]]:
    """A session, and its two workers."""
    os.environ.update(SPARK_LOCAL_IP=HOST, PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_DIRS=str(work / "cluster"))
    os.environ["SPARK_MASTER_OPTS"] = "-Dspark.master.rest.enabled=false"
    with contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, work / "cluster", ignore_errors=True)
        log = stack.enter_context((work / "cluster.log").open("w"))

        def start(name: str, *arguments: object) -> subprocess.Popen[bytes]:
            launcher = Path(pyspark.__file__).parent / "bin/spark-class"
            command = [launcher, f"org.apache.spark.deploy.{name}", "--host", HOST, "--webui-port", 0, *arguments]
            environment = {**os.environ, "SPARK_HOME": str(launcher.parent.parent)}
            daemon = subprocess.Popen(
                [*map(str, command)], stdout=log, stderr=log, env=environment, start_new_session=True
            )
            stack.callback(kill, daemon)
            return daemon

        start("master.Master", "--port", port := free_port())
        master = f"spark://{HOST}:{port}"
        workers = [start("worker.Worker", "-c", 1, "-m", "2g", "-d", work / "cluster" / name, master) for name in "ab"]
        settings = {
            "spark.driver.host": HOST,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.cores.max": "2",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
            "spark.sql.files.minPartitionNum": str(PARTITIONS),
            "spark.sql.files.openCostInBytes": "1",
        }
        session = SparkSession.builder.master(master).config(map=settings).getOrCreate()
        stack.callback(session.stop)
        yield session, workers


def copy_with(session: Any, source: Path, score: Any, work: Path) -> None:
    frame = session.read.schema("id long, text string").json(str(source))
    frame.withColumn("score", score).write.mode("overwrite").json(str(work / "spark"))


def measure_floor(session: Any, work: Path, words: int) -> None:
    """What Spark itself takes to read the records, hand them to Python and write them."""

    def lengths(texts: pa.Array) -> pa.Array:
        return compute.binary_length(texts)

    source, before = corpus(work, words), family_seconds()
    copy_with(session, source, arrow_udf(lengths, "int")("text"), work)
    row("Only each text's length", f"{words:,}", "", f"{words / (family_seconds() - before):,.0f}", "")


class Trial:
    """One mode on one corpus, which the command line has scored."""

    def __init__(self, session: Any, work: Path, mode: Mode) -> None:
        self.session, self.work, self.mode, self.source = session, work, mode, corpus(work, mode.words)
        command = [SENTVAL, "filter", self.source, "--annotate=score", "--threads", 1, *mode.flags]
        self.command_seconds = run(*command, target=work / "command.jsonl").processor_seconds

    def run_in_spark(self, source: Path) -> None:
        copy_with(self.session, source, self.mode.score(), self.work)

    def compare(self) -> int:
        expected = scores_in(self.work / "command.jsonl")
        if scores_in(*(self.work / "spark").glob("*.json")) != expected:
            sys.exit(f"{self.mode.name}: Spark's scores differ from the command's")
        return len(expected)


def measure(session: Any, work: Path, mode: Mode) -> None:
    trial = Trial(session, work, mode)
    # Other text, since a checker remembers its verdicts.
    trial.run_in_spark(corpus(work, mode.words // 20, "simple-wikipedia"))
    before = family_seconds()
    trial.run_in_spark(trial.source)
    seconds = family_seconds() - before
    trial.compare()
    rates = [f"{mode.words / taken:,.0f}" for taken in (trial.command_seconds, seconds)]
    row(mode.name, f"{mode.words:,}", *rates, f"**{trial.command_seconds / seconds:.0%}**")


def survive(session: Any, work: Path, mode: Mode, worker: subprocess.Popen[bytes]) -> None:
    trial, tracker = Trial(session, work, mode), session.sparkContext.statusTracker()
    with ThreadPoolExecutor() as background:
        job, stage = background.submit(trial.run_in_spark, trial.source), None
        while not (stage and stage.numCompletedTasks >= PARTITIONS // 3 and stage.numActiveTasks == 2):
            if job.done():
                sys.exit(f"the job ended before a worker could be killed: {job.exception()}")
            time.sleep(0.05)
            stage = next(map(tracker.getStageInfo, tracker.getActiveStageIds()), None)
        kill(worker)
        job.result()
    if not (failed := tracker.getStageInfo(stage.stageId).numFailedTasks):
        sys.exit("the worker had no task when it was killed")
    print(f"\nA worker was killed after {stage.numCompletedTasks} of {stage.numTasks} tasks, and {failed} ran again.")
    print(f"All {trial.compare():,} scores equal the command's.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="the folder for texts and the cluster's files")
    for name, words in [("perplexity", 20_000_000), ("fast", 20_000_000), ("encoder", 200_000), ("killed", 800_000)]:
        parser.add_argument(f"--{name}", type=int, default=words, metavar="WORDS", help="0 leaves this run out")
    arguments = parser.parse_args()
    work = arguments.work.absolute()
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "own.lm").exists():
        text = first_words(paragraphs("text/simple-wikipedia"), MODEL_WORDS)
        sentval.LanguageModel.train(text, work / "own.lm", order=5, tokenizer="sentval-lower", skip_symbols=True)
    own, fast = sentval.LanguageModel(work / "own.lm"), sentval.Checker(fast=True)
    # A model in a folder is sent to the workers, as a user's is.
    sent = sentval.Checker(ROOT / "crates/english/model", fast=True)
    modes = [
        Mode("Perplexity", arguments.perplexity, ["--lm", own.path], lambda: spark.perplexity("text", own)),
        Mode("Probability, fast", arguments.fast, ["--fast"], lambda: spark.probability("text", fast)),
        Mode("Probability", arguments.encoder, [], lambda: spark.probability("text")),
    ]
    killed = Mode("With a worker killed", arguments.killed, ["--fast"], lambda: spark.probability("text", sent))
    with cluster(work) as (session, workers):
        heading("Mode", "Words", "Command, words a second", "Spark, for each core", "Share")
        for mode in modes:
            if mode.words:
                measure(session, work, mode)
        if arguments.perplexity:
            measure_floor(session, work, arguments.perplexity)
        if killed.words:
            survive(session, work, killed, workers[0])


if __name__ == "__main__":
    main()
