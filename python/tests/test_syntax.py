"""Taggers, parsers, grammars and trees."""

import math
import unittest
from xml.etree import ElementTree

from fixtures import GRAMMARS, InFolder, command, records

from sentval import Grammar, Parser, Tagger, Tree

TAGGER = Tagger()
TAGGED = [[("dogs", "N"), ("bark", "V")], [("the", "D"), ("cats", "N"), ("sleep", "V")]]
HERON = "we watched the heron with binoculars"


def svg_texts(svg: str | None) -> list[str]:
    return [node.text or "" for node in ElementTree.fromstring(svg or "").iter("{http://www.w3.org/2000/svg}text")]


class Tagging(InFolder):
    def test_labels_are_those_of_the_command_and_offsets_index_the_string(self) -> None:
        text = "Zoë didn’t fly 😀 to New York.\n\nAda Lovelace wrote it."
        sentences, expected = TAGGER.tag(text), records("tag", "run", "--format", "json", stdin=text)
        self.assertEqual(
            [(one.words, one.labels) for one in sentences], [(one["tokens"], one["labels"]) for one in expected]
        )
        for sentence in sentences:
            self.assertEqual([text[start:end] for start, end in sentence.offsets], sentence.words)
        name = sentences[1].spans()[0]
        self.assertEqual((name.text, text[name.start : name.end]), ("Ada Lovelace", "Ada Lovelace"))

    def test_words_that_are_cut_already(self) -> None:
        words = ["Mary", "flew", "to", "Paris", "."]
        self.assertEqual(TAGGER.tag_words(words), TAGGER.tag(" ".join(words))[0])
        self.assertEqual(TAGGER.tag_words_batch([[], words])[1].pairs()[1], ("flew", "VBD"))
        self.assertRaisesRegex(TypeError, "not one str", TAGGER.tag_words, "Mary flew")
        self.assertIn("&lt;b&gt;", TAGGER.tag_words(["<b>"])._repr_html_())

    def test_marginals_are_the_sums_over_all_labellings(self) -> None:
        tagger, words = Tagger.train(TAGGED), ["cats", "bark"]
        everything = tagger.n_best(words, 100)
        self.assertEqual((len(everything), everything[0][0]), (9, ["N", "V"]))
        for label, probability in tagger.marginals(words)[1].items():
            self.assertAlmostEqual(probability, sum(p for labels, p in everything if labels[1] == label), places=4)
        self.assertEqual(tagger.marginals([]), [])
        self.assertRaisesRegex(ValueError, "no tagger for `upos`", tagger.marginals, words, "upos")

    def test_training_on_tuples_and_on_a_file(self) -> None:
        (self.folder / "tags.txt").write_text("dogs N\nbark V\n\nthe D\ncats N\nsleep V\n")
        for tagger in (Tagger.train(iter(TAGGED), method="hmm"), Tagger.train(self.folder / "tags.txt", epochs=5)):
            self.assertEqual(tagger.tag("the dogs sleep")[0]["label"], ["D", "N", "V"])

    def test_odd_tokens_and_more_columns_are_learned(self) -> None:
        rows = [("word", "a", "tag"), ("#", "b", "H"), ("1", "c", "N"), ("New York", "d", "P")]
        tagger = Tagger.train([rows] * 3, column="role")
        self.assertEqual(tagger.labels, {"role": ["H", "N", "P", "tag"]})
        self.assertEqual(tagger.tag_words([row[:2] for row in rows])["role"], ["tag", "H", "N", "P"])
        self.assertRaisesRegex(ValueError, "no column", tagger.tag_words, ["word"])
        self.assertRaisesRegex(ValueError, "sentence 1: .*tab", Tagger.train, [TAGGED[0], [("a\tb", "N")]])
        self.assertRaisesRegex(ValueError, "nothing to train on", Tagger.train, [[]])


class Parsing(InFolder):
    def test_trees_are_those_of_the_command(self) -> None:
        parser, text = Parser.train(GRAMMARS / "trees.mrg", self.folder / "parser"), f"Zoë drew a bank. Then {HERON}."
        parsed = parser.parse(text)
        self.assertEqual(
            [str(one.tree) for one in parsed], command("parse", "run", "--model", parser.path, stdin=text).splitlines()
        )
        self.assertEqual([text[start:end] for start, end in parsed[1].tagged.offsets], parsed[1].tree.leaves())
        self.assertEqual(parser.parse_batch([None, "", text]), [None, [], parsed])
        self.assertIn("Zoë", svg_texts(parsed[0]._repr_svg_()))
        self.assertRaisesRegex(ValueError, "without words", parser.parse_words, [])

    def test_several_trees_come_likeliest_first(self) -> None:
        trees = [parse.tree for parse in Grammar.read(GRAMMARS / "attachment.pcfg").parse(HERON)]
        parsed = Parser.train(trees * 3, method="pcfg").parse_words(HERON.split(), count=2)
        self.assertEqual({tree for tree, _ in parsed.best}, set(trees))
        self.assertGreaterEqual(parsed.best[0][1], parsed.best[1][1])

    def test_dependencies(self) -> None:
        rows = [
            "1 owls _ NOUN NNS _ 2 nsubj _ _",
            "2 hunt _ VERB VBP _ 0 root _ _",
            "3 mice _ NOUN NNS _ 2 obj _ _",
            "",
            "",
        ]
        (self.folder / "owls.conllu").write_text("\n".join(rows).replace(" ", "\t") * 5)
        parsed = Parser.train(self.folder / "owls.conllu").parse_words(["owls", "hunt", "mice"])
        self.assertEqual((parsed.heads, parsed.tagged["deprel"]), ([2, 0, 2], ["nsubj", "root", "obj"]))


class Grammars(InFolder):
    def test_parses_are_those_of_the_command(self) -> None:
        (expected,) = records("grammar", "parse", GRAMMARS / "attachment.pcfg", "--format", "json", stdin=HERON)
        parses = Grammar.read(GRAMMARS / "attachment.pcfg").parse(HERON)
        self.assertEqual((parses.count, parses.log10), (2, expected["log10"]))
        self.assertEqual(
            [(str(one.tree), one.log10) for one in parses],
            [(one["brackets"], one["log10"]) for one in expected["parses"]],
        )
        self.assertEqual(parses[0].tree.leaves(), HERON.split())
        self.assertEqual(svg_texts(parses._repr_svg_()).count("heron"), 2)

    def test_counts_are_exact(self) -> None:
        self.assertEqual(Grammar("S -> S S | 'a'").parse(["a"] * 61, limit=0).count, math.comb(120, 60) // 61)
        endless = Grammar("S -> S | 'a'").parse("a", limit=10_000)
        self.assertEqual(endless.count, math.inf)
        self.assertEqual(endless.best[-1].tree.leaves(), ["a"])
        self.assertEqual(str(endless.best[-1].tree).count("S"), len(endless.best))

    def test_a_rejection_says_why(self) -> None:
        grammar = Grammar(GRAMMARS / "agreement.dcg")
        parses = grammar.parse("These otters dives.")
        assert parses.rejection is not None
        self.assertFalse(parses)
        self.assertEqual((parses.rejection.position, parses.rejection.expected_words), (2, ["chase", "dive"]))
        self.assertEqual(parses.rejection.clashes, [("intransitive(plural)", "intransitive(singular)")])
        self.assertEqual(grammar.parse("These otters dive.")[0].bindings, {"N": "plural"})
        self.assertFalse(grammar.accepts(["These", "otters", "dive"]))

    def test_settings_and_generation(self) -> None:
        grammar = Grammar.read(GRAMMARS / "anbncn.dcg", letters=True)
        self.assertEqual(
            (grammar.kind, grammar.accepts("aabbcc"), grammar.accepts("aabcc")), ("definite clause", True, False)
        )
        self.assertEqual(grammar.generate(6), ["", "a b c", "a a b b c c"])
        phrases = Grammar.read(GRAMMARS / "agreement.dcg", start="np(plural)")
        self.assertEqual(set(phrases.sample(50, seed=1)), {"the otters", "these otters"})

    def test_training_gives_relative_frequencies(self) -> None:
        grammar = Grammar("S -> N\nN -> 'a' | 'b'")
        trees = [grammar.parse(word)[0].tree for word in "aaab"]
        for trained in (grammar.train(["a", "a", "a", "b"]), grammar.train(trees), Grammar.from_trees(trees)):
            trained.save(self.folder / "saved")
            self.assertAlmostEqual(Grammar.read(self.folder / "saved").parse("a").log10 or 0, math.log10(0.75))
        self.assertTrue(Grammar.from_trees(GRAMMARS / "trees.mrg").accepts(HERON))

    def test_mistakes_are_placed(self) -> None:
        self.assertRaisesRegex(ValueError, "^<grammar>:2:", Grammar, "s --> a.\na --> [b")
        self.assertRegex(Grammar("s --> [a] ; nuon.").warnings[0], "^<grammar>:1:13: `nuon` has no rule")
        self.assertRaisesRegex(
            ValueError, "row 1: past the limit", Grammar("S -> S S | 'a'").parse_batch, ["a", "a " * 10**6]
        )


class Trees(unittest.TestCase):
    def test_drawings(self) -> None:
        tree = Tree("S", (Tree("N", ("<owls>",)), Tree("V", ("hoot",))))
        self.assertEqual(sorted(svg_texts(tree._repr_svg_())), ["<owls>", "N", "S", "V", "hoot"])
        self.assertEqual(tree.draw().splitlines()[-1].split(), ["<owls>", "hoot"])
        self.assertEqual([node.label for node in tree.subtrees()], ["S", "N", "V"])

    def test_a_tree_that_is_too_deep_is_refused(self) -> None:
        tree = Tree("N", ("word",))
        for _ in range(600):
            tree = Tree("N", (tree,))
        self.assertRaisesRegex(ValueError, "nested more than", tree.svg)
