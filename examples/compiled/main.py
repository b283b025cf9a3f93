"""Runs the decoder in Cython with the feature in C++."""

from importlib.resources import files

import brackets
import cky

import lmsearch as ls

RULES = """
[X] ||| ( ||| ( ||| Phrase=0
[X] ||| ) ||| ) ||| Phrase=-0.1
[X] ||| ) ||| ||| Phrase=0
"""


def main() -> None:
    toy = files("lmsearch.grammars")
    lm = ls.estimate(toy / "toy.en", 3, smoothing="witten-bell")
    decoder = cky.Decoder(((toy / "toy.scfg").read_text("utf-8") + RULES).splitlines())
    for penalty in (0, -10):
        weights = {**ls.Weights.load(toy / "toy.weights"), "Unclosed": penalty, "Unopened": penalty}
        chart = ls.Chart(lm, weights, ls.CubePruning(100), features=[brackets.feature()])
        text, score = decoder.translate("La fille mange ( un avocat )", chart)
        print(f"penalty {penalty} scores {score:.2f}: {text}")


if __name__ == "__main__":
    main()
