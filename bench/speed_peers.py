"""Does one of speed.py's jobs with a peer in Python, on standard input: speed_peers.py JOB [FILE]

Each peer is imported only for its own job, so that it pays only for its own start.
"""

import json
import sys
from importlib import import_module
from pathlib import Path

STDIN = Path("/dev/stdin")
# Brief training is enough to time UDPipe's parser, whose sizes stay at their defaults. Its tagger guesses more words.
UDPIPE_SENTENCES = 1000


def brief_udpipe(treebank: Path, work: Path) -> Path:
    if not (path := work / "english.udpipe").exists():
        udpipe = import_module("ufal.udpipe")
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText("\n\n".join(treebank.read_text().split("\n\n")[:UDPIPE_SENTENCES]) + "\n\n")
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.append(sentence)
        brief = ("none", "iterations=1", "iterations=1")
        path.write_bytes(udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *brief))
    return path


def tagging(job: str, file: str) -> None:
    import tag_peers

    sentences = tag_peers.read(STDIN, [1], 4)
    if job == "crfsuite-train":
        tag_peers.train_crfsuite(sentences, Path(file), 50)
    elif job == "crfsuite-run":
        tag_peers.run_crfsuite(Path(file), tag_peers.prepare(sentences))
    else:
        tag_peers.run_tnt(sentences, [])


def work(job: str, file: str) -> object:
    match job:
        case "kenlm":
            return list(map(import_module("kenlm").Model(file).score, sys.stdin))
        case "kenlm-filter":
            model = import_module("kenlm").Model(file)
            sys.stdout.writelines(line for line in sys.stdin if model.perplexity(json.loads(line)["text"]) <= 500)
        case "crfsuite-train" | "crfsuite-run" | "tnt-train":
            tagging(job, file)
        case "conlleval":
            lines = (line.strip() for line in sys.stdin)
            return import_module("conlleval").evaluate(line and f"{line} {line.split()[-1]}" for line in lines)
        case "conllu":
            sys.stdout.writelines(sentence.serialize() for sentence in import_module("conllu").parse_incr(sys.stdin))
        case "udpipe":
            udpipe = import_module("ufal.udpipe")
            model, default = udpipe.Model.load(file), udpipe.Pipeline.DEFAULT
            return udpipe.Pipeline(model, "conllu", default, default, "conllu").process(sys.stdin.read())
        case "nltk-chart":
            grammar = import_module("grammar")
            parser = grammar.nltk_parser(Path(file))
            return [grammar.nltk_chart(parser, line) is None for line in sys.stdin]
        case "nltk-pcfg":
            nltk = import_module("nltk")
            rules = [rule for line in sys.stdin for rule in nltk.Tree.fromstring(line).productions()]
            return nltk.induce_pcfg(nltk.Nonterminal("ROOT"), rules)
        case _:
            sys.exit(f"no job is {job}")
    return None


if __name__ == "__main__":
    work(sys.argv[1], "".join(sys.argv[2:]))
