"""Forced decoding: can the grammar give this translation, and if so, why is it not chosen?"""

from importlib.resources import files

import lmsearch as ls
from lmsearch import targets


def main() -> None:
    toy = files("lmsearch.grammars")
    lm = ls.estimate(toy / "toy.en", 3, smoothing="witten-bell")
    grammar, weights = ls.Grammar.load(toy / "toy.scfg"), ls.Weights.load(toy / "toy.weights")
    translator, sentence = ls.Translator(grammar, lm, weights), "Le garçon a vu l'homme"
    free = translator.translate(sentence, kbest=5)
    print(f"free: {free.best.text} ({free.best.score:.2f})")
    for reference in (free.kbest(5, unique=True)[-1].text, "the man saw the moon"):
        print(free.why_not(reference))
        try:
            best = translator.translate(sentence, target=targets.exactly(reference)).best
            print(f"forced: {reference} ({best.score:.2f})")
        except ls.Unsatisfiable:
            print(f"forced: {reference} (out of reach)")


if __name__ == "__main__":
    main()
