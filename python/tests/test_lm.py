"""N-gram models, against KenLM's files and the command line."""

import json
import math
import warnings

import pyarrow
from fixtures import TINY, TOY, InFolder, command, records

from sentval import CategoryModel, LanguageModel

MODEL = LanguageModel(TOY)
CORPUS = (TINY / "toy.txt").read_text().splitlines()
PIECES = TINY.parent / "pieces"


class Using(InFolder):
    def test_scores_are_those_of_query(self) -> None:
        texts, printed = (TINY / "test.txt").read_text().splitlines(), (TINY / "toy.o3.query").read_text().splitlines()
        for text, line in zip(texts, printed, strict=False):
            *words, total = [cell.split() for cell in line.split("\t")]
            self.assertAlmostEqual(MODEL.score(text), float(total[1]), places=5)
            for ours, (word, order, log10) in zip(MODEL.word_scores(text), words, strict=True):
                self.assertEqual((ours.word, ours.oov, ours.order), (word.split("=")[0], word[-2:] == "=0", int(order)))
                self.assertAlmostEqual(ours.log10, float(log10), places=5)
        with (TINY / "test.txt").open() as lines:
            totals = MODEL.evaluate(lines)
        ours_all = (totals.perplexity, totals.perplexity_without_oovs, totals.oovs, totals.tokens)
        for figure, line in zip(ours_all, printed[-4:], strict=True):
            self.assertAlmostEqual(figure, float(line.split("\t")[1]), places=5)

    def test_each_line_is_a_sentence(self) -> None:
        log10 = MODEL.score("the cat") + MODEL.score("a dog ran")
        self.assertEqual(MODEL.score("the cat\r\na dog ran\n"), log10)
        self.assertAlmostEqual(MODEL.perplexity("the cat\na dog ran"), 10 ** (-log10 / 7))
        self.assertEqual([word.word for word in MODEL.word_scores("the cat", markers=False)], ["the", "cat"])

    def test_predictions_agree_with_scores_and_sum_to_one(self) -> None:
        predicted = MODEL.predict("the cat", 10**9)
        self.assertEqual([word for word, _ in predicted[:3]], ["saw", "ran", "sat"])
        self.assertAlmostEqual(math.log10(predicted[0][1]), MODEL.word_scores("the cat saw")[2].log10, places=6)
        unknown = 10 ** MODEL.word_scores("the cat zebra")[2].log10
        self.assertAlmostEqual(sum(probability for _, probability in predicted) + unknown, 1, places=5)
        self.assertEqual([word for word, _ in MODEL.predict("the cat", 2, prefix="sa")], ["saw", "sat"])

    def test_samples_are_those_of_the_command(self) -> None:
        expected = command("lm", "sample", TOY, "--count", 5, "--seed", 7, "--start", "a", "--format", "text")
        self.assertEqual(MODEL.sample(5, start="a", seed=7), expected.splitlines())

    def test_description(self) -> None:
        self.assertEqual((MODEL.order, MODEL.format, MODEL.path), (3, "ARPA", TOY))
        self.assertEqual(set(MODEL.vocabulary()), {"<unk>", "<s>", "</s>", *" ".join(CORPUS).split()})
        self.assertEqual(["cat" in MODEL, "zebra" in MODEL], [True, False])
        self.assertRaisesRegex(
            ValueError, "without its words", LanguageModel(TINY / "toy.o4.trie-nowords.bin").vocabulary
        )

    def test_the_built_in_model_has_its_own_tokenizer(self) -> None:
        (record,) = records("lm", "score", "english", "--text", "The cat’s here, isn't it?")
        self.assertAlmostEqual(LanguageModel().score("The cat’s here, isn't it?"), record["log10"], places=5)


class Making(InFolder):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "fallback discounts")

    def assert_scores_as(self, model: LanguageModel, name: str) -> None:
        reference = LanguageModel(TINY / name)
        self.assertEqual(model.sizes, reference.sizes)
        for text in (TINY / "test.txt").read_text().splitlines():
            self.assertAlmostEqual(model.score(text), reference.score(text), places=4)

    def test_any_corpus_gives_the_model_of_lmplz(self) -> None:
        path = TINY / "toy.txt"
        with path.open() as lines:
            for corpus in (path, str(path), [str(path)], TINY.glob("toy.txt"), lines, pyarrow.array([*CORPUS, None])):
                self.assert_scores_as(LanguageModel.train(corpus), "toy.o3.arpa")

    def test_options_reach_the_estimator(self) -> None:
        self.assert_scores_as(LanguageModel.train(CORPUS, order=4, prune=[0, 1, 2]), "toy.o4-prune012.arpa")
        as_srilm = LanguageModel.train(CORPUS, interpolate_unigrams=False)
        self.assertAlmostEqual(
            as_srilm.score("zebra"), LanguageModel(TINY / "toy.o3-nointerp.arpa").score("zebra"), places=4
        )
        self.assert_scores_as(LanguageModel.train(CORPUS, self.folder / "-a b.arpa", vocab_pad=1000), "toy.o3-pad.arpa")
        self.assertTrue((self.folder / "-a b.arpa").read_text().startswith("\\data\\"))
        pieces = LanguageModel.train(CORPUS, tokenizer=PIECES / "unigram.model")
        self.assertTrue(pieces.word_scores("the cat")[0].word.startswith("▁"))

    def test_problems_are_exceptions_and_warnings(self) -> None:
        with self.assertWarnsRegex(UserWarning, "fallback discounts") as caught:
            LanguageModel.train(["the cat sat"])
        self.assertEqual(caught.filename, __file__)
        self.assertRaisesRegex(ValueError, "^<data>:2: the text holds `<s>`", LanguageModel.train, ["a", "<s> b"])
        self.assertRaisesRegex(ValueError, "no text", LanguageModel.train, [])
        self.assertRaisesRegex(ValueError, "order must be", LanguageModel.train, CORPUS, order=99)
        self.assertRaisesRegex(TypeError, "--colour", LanguageModel.train, CORPUS, colour="red")
        self.assertRaises(FileNotFoundError, LanguageModel.train, "nowhere.txt")
        self.assertRaises(FileNotFoundError, LanguageModel.train, ["nowhere.txt", str(TINY / "toy.txt")])
        self.assertRaises(FileNotFoundError, LanguageModel.train, CORPUS, self.folder / "no/model.lm")

    def test_a_failing_corpus_leaves_the_old_model(self) -> None:
        output = self.folder / "model.lm"
        output.write_text("old")
        self.assertRaises(TypeError, LanguageModel.train, [*CORPUS, 3], output)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old"])

    def test_mixing_pruning_and_converting(self) -> None:
        other = LanguageModel(TINY / "toy.o3-nointerp.arpa")
        mixed = LanguageModel.mix([MODEL, other], weights=[0.75, 0.25])
        first = [10 ** model.word_scores("the")[0].log10 for model in (mixed, MODEL, other)]
        self.assertAlmostEqual(first[0], 0.75 * first[1] + 0.25 * first[2], places=5)
        self.assertEqual(sum(MODEL.prune(ngrams=40).sizes), 40)
        self.assertEqual(MODEL.convert(layout="compact").format, "compact")

    def test_categories_are_those_of_the_command(self) -> None:
        pairs = [(line, "cats" if "cat" in line else "others") for line in CORPUS]
        model, text = CategoryModel.train(pairs, self.folder / "animals.lm", order=2), "the cat sat\na cat ran"
        self.assertEqual(sorted(model.categories), ["cats", "others"])
        record, read = json.dumps({"text": text}), [model.path, "--field", "text"]
        (expected,) = records("lm", "classify", *read, stdin=record)
        self.assertEqual(
            [*model.classify(text).items()], [(one["name"], one["probability"]) for one in expected["categories"]]
        )
        for category in (None, "cats", "others"):
            (expected,) = records(
                "lm", "perplexity", *read, "--category", category or "progressive", "--carry", stdin=record
            )
            self.assertAlmostEqual(model.perplexity(text, category), expected["perplexity"], places=4)
        self.assertRaisesRegex(ValueError, "others", model.perplexity, text, "dogs")
