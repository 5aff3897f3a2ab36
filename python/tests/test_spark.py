"""`sentval.spark` in a local Spark, against the same calls in this process. `bench/spark.py` has a cluster."""

import os
import shutil
import sys
from typing import Any

from fixtures import ROOT, TINY, TOY, InFolder
from pyspark.sql import SparkSession

import sentval
from sentval import spark

TEXTS = ["the cat sat", None, "", "Zoë have two cats 😀. We did not recieve it.", "mat the on sat", "It is fine."]
FAST = sentval.Checker(fast=True)


class Spark(InFolder):
    frame: Any

    @classmethod
    def setUpClass(cls) -> None:
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "4",
            # So short a job never repays the optimising compiler.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        }
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        cls.addClassCleanup(session.stop)
        cls.frame = session.createDataFrame([(text,) for text in TEXTS], "text string")

    def columns(self, *columns: Any) -> list[list[Any]]:
        return [list(column) for column in zip(*self.frame.select(*columns).collect(), strict=True)]

    def test_checking(self) -> None:
        reports, probabilities = self.columns(spark.check("text", FAST), spark.probability(self.frame.text))
        self.assertEqual(probabilities, sentval.Checker().probability_batch(TEXTS))
        for row, report in zip(reports, FAST.check_batch(TEXTS), strict=True):
            if report is None:
                self.assertIsNone(row)
                continue
            self.assertEqual((row.valid, row.corrected), (report.valid, report.corrected()))
            self.assertEqual([tuple(one) for one in row.findings], [spark._finding(one) for one in report])
        self.assertEqual(reports[3].findings[-1].fixes[0], "receive")

    def test_signals(self) -> None:
        scorer = sentval.Scorer(signals=["relation", "ngram"])
        (rows,) = self.columns(spark.score("text", scorer))
        found = [row and (row.probability, row.signals.ngram.value, row.signals.relation.percentile) for row in rows]
        scores = scorer.score_batch(TEXTS)
        self.assertEqual(
            found,
            [
                one and (one.probability, one.signals["ngram"].value, one.signals["relation"].percentile)
                for one in scores
            ],
        )

    def test_models_with_one_name_are_sent_and_kept_apart(self) -> None:
        models = []
        for index, source in enumerate([TOY, TINY / "toy.o4.probing.bin"]):
            (self.folder / str(index)).mkdir()
            models.append(sentval.LanguageModel(shutil.copy(source, self.folder / str(index) / "model")))
        models.append(sentval.LanguageModel(TINY / "toy.o4.trie.bin", tokenizer=TINY.parent / "pieces/unigram.model"))
        folder = sentval.Checker(ROOT / "crates/english/model", fast=True)
        columns = [
            *(spark.perplexity("text", model, normalize="ccnet") for model in models),
            spark.probability("text", folder),
        ]
        expected = [model.perplexity_batch(TEXTS, normalize="ccnet") for model in models]
        for path in self.folder.iterdir():
            shutil.rmtree(path)
        self.assertEqual(self.columns(*columns), [*expected, FAST.probability_batch(TEXTS)])

    def test_filtering_lets_null_and_empty_rows_through(self) -> None:
        likely = spark.filter(self.frame, "text", sentval.LanguageModel(TOY), max_perplexity=10)
        self.assertEqual([row.text for row in likely.collect()], TEXTS[:3])
        right = spark.filter(self.frame, "text", FAST, min_probability=FAST.probability("It is fine."))
        self.assertEqual([row.text for row in right.collect()], [None, "", "It is fine."])

    def test_mistakes_are_refused_before_any_task(self) -> None:
        self.assertRaisesRegex(TypeError, "either", spark.filter, self.frame, "text")
        self.assertRaisesRegex(TypeError, "LanguageModel, not str", spark.perplexity, "text", "model.arpa")
        self.assertRaisesRegex(ValueError, "format", spark.check, "text", FAST, format="pdf")
