"""Hot words: a bonus for each use of a phrase, even when several rules make it between them."""

from importlib.resources import files

import lmsearch as ls
from lmsearch import targets


def main() -> None:
    toy = files("lmsearch.grammars")
    lm = ls.estimate(toy / "toy.en", 3, smoothing="witten-bell")
    weights = ls.Weights.load(toy / "toy.weights")
    forest = ls.Grammar.load(toy / "toy.scfg").parse("Le garçon a vu l'homme")
    for bonus in (0, 10):
        best = ls.decode(forest, lm, weights, target=targets.reward({"seen the": bonus})).best
        print(f"bonus {bonus}: {best.text}")


if __name__ == "__main__":
    main()
