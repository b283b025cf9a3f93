"""Runs the stages in turn: count, tally, and smooth each order."""

from lmsearch._fast.lm import Vocabulary
from lmsearch._util.progress import Advance
from lmsearch.lm.estimation.corpus import Tokens
from lmsearch.lm.estimation.counting import Counted, count
from lmsearch.lm.estimation.discounts import (
    OrderSummary,
    SmoothingKind,
    kneser_ney_discounts,
    tally,
)
from lmsearch.lm.estimation.probabilities import Smoothed, Smoother, smooth_level, smooth_unigrams
from lmsearch.lm.estimation.pruning import Pruning
from lmsearch.lm.estimation.spool import Spool
from lmsearch.lm.estimation.suffixes import link_suffixes
from lmsearch.lm.estimation.workspace import Workspace


class Estimator:
    """ShardCounts the text when it is made."""

    vocabulary: Vocabulary

    def __init__(
        self,
        corpus: Tokens,
        order: int,
        smoothing: SmoothingKind,
        pruning: Pruning,
        space: Workspace,
    ) -> None:
        self._space, self._pruning = space, pruning
        self._kneser_ney = smoothing == "kneser-ney"
        self._levels = self._count(corpus, order)
        pruning.choose_words(self.vocabulary, self._levels[0].ngrams.read(0, len(self.vocabulary)))
        self._tallies = [tally(level, pruning, space) for level in self._levels]
        self.summaries = [
            OrderSummary(
                length,
                found.kept,
                len(level.ngrams),
                kneser_ney_discounts(found.adjusted, f"{length}-grams")
                if self._kneser_ney
                else None,
            )
            for length, (level, found) in enumerate(
                zip(self._levels, self._tallies, strict=True), 1
            )
        ]

    def smooth(self, lower: bool) -> tuple[list[Smoothed], list[Smoothed] | None]:
        """The model's orders and, if asked, the top order of each lower-order model.

        A lower-order model shares all its other orders with this one.
        """
        model: list[Smoothed] = []
        tops = []
        sizes = [len(level.ngrams) for level in self._levels]
        total = sum(sizes[1:]) + (sum(sizes[1:-1]) if lower else 0)
        with self._space.stage("n-grams smoothed", total) as advance:
            for index, summary in enumerate(self.summaries):
                suffixes = self._suffixes(model) if model else None
                smoother = Smoother(summary.discounts, self._kneser_ney, self._pruning)
                model.append(self._smooth(index, suffixes, smoother, advance))
                if lower and summary is not self.summaries[-1]:
                    tops.append(self._smooth(index, suffixes, self._as_top(index), advance))
        return model, tops if lower else None

    def _count(self, corpus: Tokens, order: int) -> list[Counted]:
        self.vocabulary, levels = count(corpus, order, self._space)
        return levels

    def _suffixes(self, model: list[Smoothed]) -> Spool:
        below = self._levels[len(model) - 1]
        return link_suffixes(below, model[-1].probs, len(self.vocabulary), self._space)

    def _as_top(self, index: int) -> Smoother:
        what = f"the top of the order-{index + 1} model"
        discounts = (
            kneser_ney_discounts(self._tallies[index].raw, what) if self._kneser_ney else None
        )
        return Smoother(discounts, False, self._pruning)

    def _smooth(
        self, index: int, suffixes: Spool | None, smoother: Smoother, advance: Advance
    ) -> Smoothed:
        ngrams, kept = self._levels[index].ngrams, self._tallies[index].kept
        if suffixes is None:
            return smooth_unigrams(ngrams, kept, smoother, self._space)
        contexts = self._levels[index - 1].ngrams
        return smooth_level(contexts, ngrams, kept, suffixes, smoother, self._space, advance)
