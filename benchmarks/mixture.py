"""How far a merged backoff model is from the exact mixture of two 5-gram models."""

import argparse
from pathlib import Path

import numpy as np
from measuring import lines_of, print_table

import lmsearch as ls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds multi30k/")
    folder = parser.parse_args().data / "multi30k"
    translations, everything = lines_of(folder / "train.de.xz"), lines_of(folder / "lm-text.de.xz")
    translated = set(translations)
    descriptions = [sentence for sentence in everything if sentence not in translated]
    models = [ls.estimate(text, 5) for text in (translations, descriptions)]
    mixture = ls.Mixture.tune(models, lines_of(folder / "val.de"))
    test = lines_of(folder / "test2016.de")
    tokens = len(models[0].encode(test))
    exact, merged = mixture.score_batch(test), mixture.merge().score_batch(test)
    gaps = np.abs(exact - merged)
    print_table(
        ["Weights", "Exact perplexity", "Merged", "Mean gap a sentence, log10", "Largest"],
        [
            [
                ", ".join(f"{weight:.2f}" for weight in mixture.weights),
                *(10 ** (-scores.sum() / tokens) for scores in (exact, merged)),
                *(gaps.mean(), gaps.max()),
            ]
        ],
    )


if __name__ == "__main__":
    main()
