"""Hot words: a bonus for each use of a phrase, even when several rules make it between them."""

from importlib.resources import files

import lmsearch as ls

Words = tuple[str | None, ...]  # None stands for words that can no longer matter.


class HotPhrase:
    """Counts a phrase. Its state is the words at each end that a use could still reach."""

    name = "HotPhrase"

    def __init__(self, phrase: str) -> None:
        self.phrase = tuple(phrase.split())

    def score(self, edge: ls.Edge, children: tuple[Words, ...]) -> tuple[float, Words]:
        words: list[str | None] = []
        for item in edge.target:
            if isinstance(item, int):
                words += children[item]
            elif isinstance(item, str):
                words.append(item)
        # A child's state is too short to hold the phrase, so no use is counted twice.
        reach = len(self.phrase) - 1
        state = words if len(words) <= reach else [*words[:reach], None, *words[::-1][:reach][::-1]]
        return self.count(words), tuple(state)

    def estimate(self, edge: ls.Edge) -> float:
        """Brings the rules that hold the whole phrase forward in the search."""
        return self.count(list(edge.target))

    def count(self, words: list) -> int:
        size = len(self.phrase)
        return sum(tuple(words[n : n + size]) == self.phrase for n in range(len(words)))


def main() -> None:
    toy = files("lmsearch.grammars")
    lm = ls.estimate(toy / "toy.en", 3, smoothing="witten-bell")
    weights = ls.Weights.load(toy / "toy.weights")
    forest = ls.Grammar.load(toy / "toy.scfg").parse("Le garçon a vu l'homme")
    for bonus in (0, 10):
        hot = {**weights, "HotPhrase": bonus}
        best = ls.decode(forest, lm, hot, features=[HotPhrase("seen the")]).best
        print(f"bonus {bonus}: {best.text}")


if __name__ == "__main__":
    main()
