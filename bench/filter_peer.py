"""The perplexity filter as Python programs have it: a normaliser, then SentencePiece, then KenLM.

    filter_peer.py ccnet|datatrove|none MODEL PIECES MAX_PERPLEXITY SCORES < records > kept

The normalisers are the projects' own. Each record's perplexity goes to the file SCORES.
"""

import json
import sys
from collections.abc import Callable

import kenlm  # type: ignore[import-untyped, import-not-found, unused-ignore]
import sentencepiece  # type: ignore[import-untyped, import-not-found, unused-ignore]


def normalizer(name: str) -> Callable[[str], str]:
    normalize: Callable[[str], str] = str
    if name == "ccnet":
        from cc_net import text_normalizer  # type: ignore[import-untyped, import-not-found, unused-ignore]

        normalize = text_normalizer.normalize
    elif name == "datatrove":
        from datatrove.utils.perplexity import KenlmModel  # type: ignore[import-untyped, import-not-found, unused-ignore]

        normalize = KenlmModel("", "").normalize
    return normalize


def main() -> None:
    name, model_path, pieces_path, limit, scores_path = sys.argv[1:]
    normalize, model = normalizer(name), kenlm.Model(model_path)
    tokenizer = sentencepiece.SentencePieceProcessor(model_file=pieces_path)
    with open(scores_path, "w") as scores:
        for record in sys.stdin.buffer:
            pieces = " ".join(tokenizer.encode_as_pieces(normalize(json.loads(record)["text"])))
            perplexity = round(10.0 ** (-model.score(pieces) / (len(pieces.split()) + 1)), 1)
            print(perplexity, file=scores)
            if perplexity <= float(limit):
                sys.stdout.buffer.write(record)


if __name__ == "__main__":
    main()
