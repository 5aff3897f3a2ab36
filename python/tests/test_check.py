"""The checker, against the command line."""

import dataclasses
import json
import unittest
from html.parser import HTMLParser
from typing import Any

from fixtures import ROOT, SENTENCES, records

import sentval

FAST = sentval.Checker(fast=True)


class Checking(unittest.TestCase):
    def test_lines_agree_with_the_command(self) -> None:
        lines = [*SENTENCES[:30], "", "She have two cats."]
        for checker, flags in ((sentval.Checker(), []), (FAST, ["--fast"])):
            expected = records("check", "--lines", "--format", "json", *flags, stdin="\n".join(lines) + "\n")
            for report, record in zip(checker.check_batch(lines, format="lines"), expected, strict=True):
                assert report is not None
                self.assertEqual(
                    [(found.start, found.end, found.kind, found.message, found.fixes) for found in report],
                    [
                        (one["start"], one["end"], one["kind"], one["message"], one["fixes"])
                        for one in record["findings"]
                    ],
                )
                if record["text"]:
                    self.assertEqual(report.sentences[0].probability, record["probability"])

    def test_a_document_agrees_with_the_command(self) -> None:
        path = ROOT / "examples/essay.md"
        text = path.read_text(encoding="utf-8")
        expected = [found for record in records("check", path, "--format", "json") for found in record["findings"]]
        found = [(text.count("\n", 0, one.start) + 1, one.fixes) for one in sentval.check(text, format="markdown")]
        self.assertEqual(found, [(one["line"], one["fixes"]) for one in expected])
        self.assertGreaterEqual(len(found), 3)

    def test_probabilities_are_those_of_filter(self) -> None:
        texts = ["", *("\n\n".join(SENTENCES[at : at + at % 5 + 1]) for at in range(30))]
        lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        expected = [record["probability"] for record in records("filter", "--fast", "--annotate", stdin=lines)]
        self.assertEqual(FAST.probability_batch(texts), expected)

    def test_scores_are_those_of_the_command(self) -> None:
        lines = ["Does your circles overlap?", "Mary drank the wine.", ""]
        expected = records("score", "--format", "json", "--explain", stdin="\n".join(lines) + "\n")
        for score, record in zip(
            sentval.score_batch([line + "\n" for line in lines], explain=True), expected, strict=True
        ):
            assert score is not None
            signals = {name: measure._asdict() for name, measure in score.signals.items()}
            self.assertEqual({**dataclasses.asdict(score), "signals": signals}, record)
            self.assertEqual(list(signals), sentval.Scorer().signals)
        self.assertRaisesRegex(ValueError, "not a signal", sentval.Scorer, signals=["gram"])

    def test_training_says_when_there_is_too_little_text(self) -> None:
        self.assertRaisesRegex(ValueError, "the corpus has [1-9]", sentval.Checker.train, SENTENCES[:5])

    def test_offsets_index_the_string(self) -> None:
        for start in ("", "\ufeff", "Zoë’s café is open 😀.\r\n\r\n", "This is fine.\nSo is this. "):
            text = start + "We did not recieve your letter. She have two cats."
            report = FAST.check(text)
            self.assertEqual([text[found.start : found.end] for found in report][-2:], ["recieve", "have"])
            self.assertTrue(report.corrected().endswith("We did not receive your letter. She has two cats."))
            self.assertEqual(report.sentences[-1].text, "She have two cats.")
            self.assertEqual(report.sentences[-1].start, text.index("She"))

    def test_fixes_leave_markup_alone(self) -> None:
        report = FAST.check("<p>Café: we did not <b>recieve</b> the <i>the</i> letter.</p>", format="html")
        self.assertEqual(report.corrected(), "<p>Café: we did not <b>receive</b> <i>the</i> letter.</p>")
        self.assertEqual(FAST.check("We opened the\nthe gate.").corrected().split(), ["We", "opened", "the", "gate."])

    def test_only_safe_fixes_spare_a_quotation(self) -> None:
        report = FAST.check('We did not recieve it. He wrote "I did not recieve it" twice.')
        self.assertEqual(
            report.corrected(only_safe=True), 'We did not receive it. He wrote "I did not recieve it" twice.'
        )

    def test_settings(self) -> None:
        def kinds(**settings: Any) -> list[str]:
            return [found.kind for found in sentval.Checker(fast=True, **settings).check("The colour is beutiful.")]

        self.assertEqual(kinds(), ["spelling"])
        self.assertEqual(kinds(dialect="us"), ["dialect", "spelling"])
        self.assertEqual(kinds(words=["Beutiful"]), [])
        self.assertEqual(kinds(disable=["spelling"]), [])
        self.assertEqual(sentval.Checker(fast=True, min_confidence=0.25).threshold, 0.25)

    def test_bad_settings_are_refused(self) -> None:
        with self.assertRaisesRegex(ValueError, "nearest is “spelling”"):
            sentval.Checker(disable=["speling"])
        with self.assertRaisesRegex(ValueError, "from 0 to 1"):
            sentval.Checker(min_confidence=float("nan"))
        with self.assertRaisesRegex(ValueError, "dialect"):
            sentval.Checker(dialect="au")  # type: ignore[arg-type]
        with self.assertRaisesRegex(TypeError, "list of strings"):
            sentval.Checker(words="sentval")
        with self.assertRaisesRegex(ValueError, "format"):
            FAST.check("Fine.", format="docx")  # type: ignore[arg-type]

    def test_broken_markup_is_a_warning(self) -> None:
        report = FAST.check("It is beutiful.\n\n\\begin{verbatim}", format="latex")
        self.assertEqual([found.text for found in report], ["beutiful"])
        self.assertRegex(report.warnings[0], "^line 3: .*never closed")

    def test_a_text_in_a_batch_is_checked_as_if_alone(self) -> None:
        texts = [" ".join(SENTENCES[at : at + 3]) for at in range(len(SENTENCES))] * 4
        alone = sentval.Checker(fast=True)
        self.assertEqual(sentval.check_batch(texts, fast=True), [alone.check(text) for text in texts])

    def test_a_notebook_gets_the_text_as_text(self) -> None:
        text = 'We did not recieve <script>alert("x")</script> & more.'
        tags: list[str] = []
        shown: list[str] = []
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attrs: tags.append(tag)  # type: ignore[method-assign]
        parser.handle_data = lambda data: shown.append(data)  # type: ignore[method-assign]
        report = FAST.check(text)
        parser.feed(report._repr_html_() + report[0]._repr_html_())
        self.assertNotIn("script", tags)
        self.assertIn("mark", tags)
        self.assertIn("receive", shown)
        self.assertIn("<script>", "".join(shown))
