"""Two stateful features: one that rejects, and one with an estimate."""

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
