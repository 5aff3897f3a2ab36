"""`sentval.kenlm`, against KenLM's own module and through pyctcdecode."""

import copy
import importlib
import itertools
import multiprocessing
import os
import pickle
import random
import sys
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

import kenlm as real
import numpy
from fixtures import TINY, TOY, InFolder

import sentval
from sentval import kenlm

READER = TINY.parent / "reader"
MODELS = [TOY, TINY / "toy.o4-prune012.arpa", *sorted(TINY.glob("*.bin")), *sorted(READER.glob("*.arpa"))]
WORDS = [*sorted(set((TINY / "toy.txt").read_text().split())), "b", "c", "zebra", "naïve", "<s>", "</s>", "<unk>"]
LABELS = ["", " ", *"abcdefghijklmnopqrstuvwxyz"]


def quietly(path: Path) -> Any:
    config = real.Config()
    config.show_progress, config.arpa_complain = False, real.ARPALoadComplain.NONE
    return real.Model(str(path), config)


def through_pickle(value: Any) -> Any:
    return pickle.loads(pickle.dumps(value))


def sentences() -> list[str | bytes]:
    choose = random.Random(1)
    spaces = [" "] * 8 + ["  ", "\t", "\n", "\r\n", "\v", "\f", "\xa0"]
    drawn = ["".join(choose.choice(WORDS) + choose.choice(spaces) for _ in range(length % 12)) for length in range(200)]
    return [*(TINY / "toy.txt").read_text().splitlines(), *drawn, b"the cat", b"the \xff sat", "\n", "\ufeffthe cat"]


def walk(module: Any, model: Any, words: list[str], begins: bool) -> tuple[list[Any], list[Any]]:
    """The scores of the words, one at a time, and the states after them."""
    scores, states = [], [module.State()]
    (model.BeginSentenceWrite if begins else model.NullContextWrite)(states[0])
    for word in words:
        states.append(module.State())
        full = model.BaseFullScore(states[-2], word, module.State())
        scores.append((model.BaseScore(states[-2], word, states[-1]), full.log_prob, full.ngram_length, full.oov))
    return scores, states


class BesideKenlm(InFolder):
    def assert_same(self, ours: kenlm.Model, theirs: Any, texts: list[str | bytes]) -> None:
        for text, (bos, eos) in itertools.product(texts, itertools.product([True, False], repeat=2)):
            self.assertEqual(ours.score(text, bos, eos), theirs.score(text, bos, eos), text)
            self.assertEqual(list(ours.full_scores(text, bos=bos, eos=eos)), list(theirs.full_scores(text, bos, eos)))
            self.assertEqual(ours.perplexity(text), theirs.perplexity(text))

    def test_every_public_name_is_there(self) -> None:
        for name in (name for name in dir(real) if not name.startswith("_") and name != "os"):
            ours, theirs = getattr(kenlm, name), getattr(real, name)
            self.assertEqual([part for part in dir(theirs) if part[0] != "_" and not hasattr(ours, part)], [], name)
        for name in ("LoadMethod", "ARPALoadComplain"):
            for member in getattr(kenlm, name):
                self.assertEqual(member, getattr(getattr(real, name), member.name))
        for name in ("load_method", "show_progress", "arpa_complain"):
            self.assertEqual(getattr(kenlm.Config(), name), getattr(real.Config(), name))
        self.assertEqual(repr(kenlm.FullScoreReturn(-0.1, 2, False)), repr(real.FullScoreReturn(-0.1, 2, False)))

    def test_sentences_score_the_same_to_the_bit(self) -> None:
        for path in MODELS:
            with self.subTest(path.name):
                ours, theirs = kenlm.LanguageModel(str(path), kenlm.Config()), quietly(path)
                self.assertEqual((ours.order, ours.path, repr(ours)), (theirs.order, theirs.path, repr(theirs)))
                self.assertEqual([word in ours for word in WORDS], [word in theirs for word in WORDS])
                self.assert_same(ours, theirs, sentences())

    def test_words_score_the_same_and_the_same_states_are_equal(self) -> None:
        choose = random.Random(2)
        words = (TINY / "toy.txt").read_text().split() + choose.choices(WORDS, k=80)
        for path, begins in itertools.product(MODELS, [True, False]):
            with self.subTest(path.name):
                ours, our_states = walk(kenlm, kenlm.Model(path), words, begins)
                theirs, their_states = walk(real, quietly(path), words, begins)
                self.assertEqual(ours, theirs)
                if path.name == "no-unk.arpa":
                    continue  # KenLM remembers the <unk> that it adds, though that changes no score.
                self.assertEqual(list(map(our_states.index, our_states)), list(map(their_states.index, their_states)))
                self.assertEqual(len(set(our_states)), len(set(their_states)))

    @unittest.skipUnless("SENTVAL_DATA" in os.environ, "needs the corpora")
    def test_a_model_of_real_text_in_our_own_layout(self) -> None:
        brown = Path(os.environ["SENTVAL_DATA"], "ngram/brown2k")
        arpa = sentval.LanguageModel.train(brown / "train.txt", self.folder / "brown.arpa", order=5)
        arpa.convert(self.folder / "brown.lm")
        texts: list[str | bytes] = [*(brown / "test.txt").read_text().splitlines()]
        self.assert_same(kenlm.Model(self.folder / "brown.lm"), quietly(self.folder / "brown.arpa"), texts)

    def test_errors_have_the_same_types(self) -> None:
        for module in (kenlm, real):
            model: Any = module.Model(str(TINY / "toy.o4.trie.bin"))
            self.assertRaisesRegex(OSError, "^Cannot read model '.*nowhere' [(].+[)]$", module.Model, "nowhere")
            self.assertRaises(OSError, module.Model, str(TINY / "toy.txt"))
            self.assertRaises(TypeError, model.score, 3)
            self.assertRaises(UnicodeEncodeError, model.score, "\ud800")
            self.assertRaises(TypeError, model.BaseScore, "state", "the", module.State())
            self.assertRaises(TypeError, module.State().__lt__ if module is real else sorted, [module.State(), 1])
            self.assertEqual(model.score("the cat", bos=0, eos=None), model.score("the cat", False, False))


class BeyondKenlm(unittest.TestCase):
    def setUp(self) -> None:
        self.model, self.state = kenlm.Model(TOY), kenlm.State()
        self.model.BeginSentenceWrite(self.state)

    def test_one_state_may_be_both_in_and_out(self) -> None:
        scores = [self.model.BaseScore(self.state, word, self.state) for word in ("the", "cat", "sat", "</s>")]
        self.assertEqual(scores, [score for score, _, _ in self.model.full_scores("the cat sat")])

    def test_states_and_models_copy_and_pickle(self) -> None:
        self.model.BaseScore(self.state, "the", self.state)
        expected = self.model.BaseScore(self.state, "cat", kenlm.State())
        for duplicate in (copy.copy, copy.deepcopy, through_pickle):
            model, state = duplicate(self.model), duplicate(self.state)
            self.assertEqual((state, hash(state)), (self.state, hash(self.state)))
            self.assertEqual(model.BaseScore(state, "cat", state), expected)
            self.assertNotEqual(state, self.state)
        self.assertLess(kenlm.State(), self.state)

    def test_a_state_of_another_model_is_refused(self) -> None:
        with self.assertRaisesRegex(ValueError, "another model"):
            kenlm.Model(READER / "base.arpa").BaseScore(self.state, "a", kenlm.State())

    def test_a_nul_is_a_space(self) -> None:
        self.assertEqual(self.model.score("the\0cat"), self.model.score("the cat"))

    def test_a_subclass_may_take_other_arguments(self) -> None:
        class Named(kenlm.Model):
            def __init__(self, folder: Path, name: str, *, weight: float) -> None:
                super().__init__(folder / name)
                self.weight = weight

        self.assertEqual(Named(TINY, TOY.name, weight=2).score("the cat"), self.model.score("the cat"))


class Decoding(InFolder):
    def decoders_with(self, module: Any) -> Any:
        """pyctcdecode, imported afresh with this for its `kenlm`."""
        self.enterContext(mock.patch.dict(sys.modules, kenlm=module))
        for name in [name for name in sys.modules if name.startswith("pyctcdecode")]:
            del sys.modules[name]
        return importlib.import_module("pyctcdecode")

    def sounds(self, right: str, heard: str) -> Any:
        """Frames in which the letters that were heard are a little likelier than the right ones."""
        frames = numpy.random.default_rng(1).uniform(1e-4, 2e-3, (2 * len(right), len(LABELS)))
        frames[1::2, 0] = 1
        for frame, one, other in zip(frames[::2], right, heard, strict=True):
            frame[LABELS.index(one)] += 0.45
            frame[LABELS.index(other)] += 0.55
        return numpy.log(frames / frames.sum(axis=1, keepdims=True))

    def test_pyctcdecode_finds_the_same_beams(self) -> None:
        sounds, beams = self.sounds("the cat sat on the mat", "the cat mat on the sat"), []
        for module in (real, kenlm):
            library = self.decoders_with(module)
            self.assertEqual(library.build_ctcdecoder(LABELS).decode(sounds), "the cat mat on the sat")
            decoder = library.build_ctcdecoder(LABELS, str(TOY))
            found = decoder.decode_beams(sounds)
            self.assertIsInstance(found[0][1], module.State)
            beams.append([(text, *rest) for text, _state, *rest in found])
        self.assertEqual(beams[0], beams[1])
        self.assertEqual(beams[1][0][0], "the cat sat on the mat")
        self.assertGreater(len(beams[1]), 3)

        decoder.save_to_dir(str(self.folder))
        saved = library.BeamSearchDecoderCTC.load_from_dir(str(self.folder))
        with multiprocessing.get_context("fork").Pool(1) as pool:
            self.assertEqual(saved.decode_batch(pool, [sounds]), ["the cat sat on the mat"])
