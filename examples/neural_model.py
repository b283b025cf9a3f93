"""An n-gram model and a neural one together: `python neural_model.py [NAME or FOLDER]`."""

import sys
from importlib.resources import files

import lmsearch as ls
from lmsearch.backends import Transformers


def main(name: str = "distilbert/distilgpt2") -> None:
    toy = files("lmsearch.grammars")
    backend = Transformers(name)
    models = {
        "LanguageModel": ls.estimate(toy / "toy.en", 3, smoothing="witten-bell"),
        "Neural": ls.LanguageModel(backend),
    }
    forest = ls.Grammar.load(toy / "toy.scfg").parse("La femme a vu un avocat")
    for weight in (0, 1):
        weights = {**ls.Weights.load(toy / "toy.weights"), "Neural": weight}
        best = ls.decode(forest, models, weights).best
        print(f"weight {weight}: {best.text} (Neural={best.features['Neural']:.2f})")
    print(f"{backend.tokens} subword pieces went through the network")


if __name__ == "__main__":
    main(*sys.argv[1:])
