"""Forced decoding: can the grammar produce this translation, and what does it score?"""

from importlib.resources import files

import lmsearch as ls

Place = tuple[int, int]  # Where a hypothesis's words could lie in the reference.


class Forced:
    """Rejects every hypothesis that is no part of the reference."""

    name = "Forced"

    def __init__(self, reference: str) -> None:
        self.words = reference.split()

    def score(
        self, edge: ls.Edge, children: tuple[frozenset[Place], ...]
    ) -> tuple[float, frozenset[Place]] | None:
        places = {(start, start) for start in range(len(self.words) + 1)}
        for item in edge.target:
            following = children[item] if isinstance(item, int) else self.places_of(item)
            places = {(start, end) for start, a in places for b, end in following if a == b}
        return (0.0, frozenset(places)) if places else None

    def finish(self, places: frozenset[Place]) -> float | None:
        return 0.0 if (0, len(self.words)) in places else None

    def places_of(self, token: object) -> set[Place]:
        if token is ls.BOS:
            return {(0, 0)}
        if token is ls.EOS:
            return {(len(self.words), len(self.words))}
        return {(n, n + 1) for n, word in enumerate(self.words) if word == token}


def main() -> None:
    toy = files("lmsearch.grammars")
    lm = ls.estimate(toy / "toy.en", 3, smoothing="witten-bell")
    weights = ls.Weights.load(toy / "toy.weights")
    forest = ls.Grammar.load(toy / "toy.scfg").parse("Le garçon a vu l'homme")
    free = ls.decode(forest, lm, weights, kbest=5)
    print(f"free: {free.best.text} ({free.best.score:.2f})")
    for reference in (free.kbest(5, unique=True)[-1].text, "the man saw the moon"):
        best = ls.decode(forest, lm, weights, features=[Forced(reference)]).best
        print(f"forced: {reference} ({f'{best.score:.2f}' if best else 'out of reach'})")


if __name__ == "__main__":
    main()
