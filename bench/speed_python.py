"""Does one of speed.py's jobs through the Python module, on standard input: speed_python.py JOB [ARGUMENT]"""

import os
import sys

import sentval
from sentval import kenlm


def work(job: str, argument: str, text: str) -> object:
    lines = text.splitlines()
    match job:
        case "check":
            return sentval.check(text, format="markdown", fast=argument == "--fast")
        case "score":
            return sentval.score_batch(lines)
        case "lm-train":
            return sentval.LanguageModel.train(lines, order=3)
        case "lm-score":
            return sentval.LanguageModel(argument).score_batch(lines)
        case "kenlm":
            return list(map(kenlm.Model(argument).score, lines))
        case "predict":
            model = sentval.LanguageModel(argument)
            return [model.predict(line, 5) for line in lines]
        case "classify":
            return sentval.CategoryModel().classify_batch(lines)
        case "tag":
            return sentval.Tagger().tag_batch(lines)
        case "parse":
            return sentval.Parser().parse_batch(lines)
        case "grammar":
            return sentval.Grammar.read(argument).parse_batch(lines, limit=0)
    sys.exit(f"no job is {job}")


if __name__ == "__main__":
    sentval.set_threads(int(os.environ["RAYON_NUM_THREADS"]))
    work(sys.argv[1], "".join(sys.argv[2:]), sys.stdin.read())
