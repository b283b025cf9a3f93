"""Trains a neural scorer of rules through the search: `python rule_scorer.py FOLDER`.

The folder has Multi30k's `train.{en,de,align}.xz`, `val.{en,de}`, `test2016.{en,de}` and
`lm-text.de.xz`. The scorer first learns the aligned words of most training pairs. The others are
held out of a system too, so that both err on them as they will on new text. From those it learns
through the search, by minimum risk. Last, the system's weights are tuned again beside it.
"""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import sacrebleu
import torch
from torch import Tensor, nn
from xopen import xopen

import lmsearch as ls
from lmsearch.torch import expected_cost
from lmsearch.training import Extractor, tune

SIZE, BATCH, WORD_EPOCHS, RISK_EPOCHS = 128, 32, 6, 1
WORD_RATE, RISK_RATE = 4e-3, 1e-3
LEAST_POSTERIOR = 1e-3
FLOOR, BONUS = -12.0, 2.7  # The least log chance of a word, and what offsets a usual one.
WEIGHT = 0.4
HELD_OUT = 8  # One pair in so many. They are spread out, since neighbours share a translator.
RETUNING_ITERATIONS = 4


class Words(NamedTuple):
    """Each target word of a forest's edges."""

    edges: Tensor
    words: Tensor  # Places in `spellings`.
    sources: Tensor  # [word, position]: whether its edge reads that source word itself.
    spellings: list[str]


def words_in(forest: ls.Forest, source: str) -> Words:
    arrays, places = forest.to_arrays(), np.arange(len(source.split()))
    edges = np.repeat(np.arange(len(arrays.heads)), np.diff(arrays.offsets))
    covered = torch.from_numpy((arrays.spans[:, :1] <= places) & (places < arrays.spans[:, 1:]))
    edges, symbols = torch.from_numpy(edges), torch.from_numpy(arrays.symbols)
    is_child, is_word = symbols >= 0, symbols < -2
    own = covered[arrays.heads].char()
    own.index_add_(0, edges[is_child], covered[symbols[is_child]].char(), alpha=-1)
    return Words(edges[is_word], ~symbols[is_word], own[edges[is_word]] > 0, arrays.words)


def numbering(texts: list[str]) -> dict[str, int]:
    counts = Counter(word for text in texts for word in text.split())
    return {word: n for n, word in enumerate((w for w in counts if counts[w] > 1), 1)}


def numbered(words: list[str], numbers: dict[str, int]) -> Tensor:
    return torch.tensor([numbers.get(word, 0) for word in words])


class Scorer(nn.Module):
    """An edge scores how well each of its words translates one of its source words, in context."""

    def __init__(self, sources: list[str], targets: list[str]) -> None:
        super().__init__()
        self.sources, self.targets = numbering(sources), numbering(targets)
        self.vectors = nn.Sequential(nn.Embedding(len(self.sources) + 1, SIZE), nn.Dropout(0.2))
        self.reader = nn.LSTM(SIZE, SIZE // 2, bidirectional=True)
        self.chooser = nn.Sequential(nn.Dropout(0.2), nn.Linear(SIZE, len(self.targets) + 1))

    def chances(self, sources: list[str]) -> Tensor:
        """[position, sentence, target word], as logs. The sentences are of one length."""
        words = torch.stack([numbered(source.split(), self.sources) for source in sources], 1)
        vectors = self.vectors(words)
        return self.chooser(vectors + self.reader(vectors)[0]).log_softmax(-1)

    def forward(self, source: str, found: Words, edges: int) -> Tensor:
        chances = self.chances([source])[:, 0, numbered(found.spellings, self.targets)].T
        best = chances[found.words].masked_fill(~found.sources, FLOOR).amax(1).clamp(min=FLOOR)
        return torch.zeros(edges).index_add(0, found.edges, WEIGHT * (best + BONUS))


def fit(scorer: Scorer, batches: list[list], loss_of: Callable, epochs: int, rate: float) -> None:
    optimizer = torch.optim.Adam(scorer.parameters(), rate, fused=True)
    decay = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs * len(batches))
    for _ in range(epochs):
        for batch in random.sample(batches, len(batches)):
            optimizer.zero_grad()
            loss_of(scorer, batch).backward()
            optimizer.step()
            decay.step()
    scorer.eval()


def by_length(pairs: list[tuple[str, str, str]]) -> list[list]:
    groups = defaultdict(list)
    for pair in pairs:
        groups[len(pair[0].split())].append(pair)
    return [some[n : n + BATCH] for some in groups.values() for n in range(0, len(some), BATCH)]


def word_loss(scorer: Scorer, pairs: list[tuple[str, str, str]]) -> Tensor:
    """A target word with no link goes with the next one that has one."""
    picks = []
    for number, (source, target, links) in enumerate(pairs):
        owners = {int(j): int(i) for i, j in (link.split("-") for link in links.split())}
        place = len(source.split()) - 1
        for position, word in reversed(list(enumerate(target.split()))):
            place = owners.get(position, place)
            picks.append((place, number, scorer.targets.get(word, 0)))
    return -scorer.chances([pair[0] for pair in pairs])[tuple(torch.tensor(picks).T)].mean()


class Lesson(NamedTuple):
    source: str
    space: ls.Forest  # With the language model inside it.
    found: Words
    costs: Tensor


def lesson(system: ls.Translator, source: str, reference: str) -> Lesson:
    """A word costs if the reference lacks it, and gains if not."""
    searched = system.translate(source, ls.CubePruning(60)).to_forest()
    space = ls.Posteriors(searched, system.weights).prune(LEAST_POSTERIOR)
    found, wanted = words_in(space, source), set(reference.split())
    by_word = torch.tensor([0.5 - (word in wanted) for word in found.spellings])
    costs = torch.zeros(space.edge_count).index_add(0, found.edges, by_word[found.words])
    return Lesson(source, space, found, costs)


def risk(scorer: Scorer, lessons: list[Lesson]) -> Tensor:
    scores = [scorer(one.source, one.found, len(one.costs)) for one in lessons]
    spaces, costs = [one.space for one in lessons], [one.costs for one in lessons]
    return expected_cost(spaces, scores, costs).mean()


@torch.no_grad()
def scored(system: ls.Translator, scorer: Scorer, source: str) -> ls.Forest:
    forest = system.parse(source)
    return forest.with_scores(scorer(source, words_in(forest, source), forest.edge_count))


def bleu_of(system: ls.Translator, forests: Iterable[ls.Forest], references: list[str]) -> float:
    texts = [system.translate(forest).best.text for forest in forests]
    return sacrebleu.corpus_bleu(texts, [references], tokenize="none", force=True).score


def extractor_of(pairs: list[tuple[str, str, str]]) -> Extractor:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("source", "target", "links")]
        for path, lines in zip(paths, zip(*pairs, strict=True), strict=True):
            path.write_text("\n".join(lines), "utf-8")
        return Extractor(*paths)


def trained(system: ls.Translator, pairs: list[tuple[str, str, str]], text: list[str]) -> Scorer:
    held, rest = pairs[::HELD_OUT], [pair for n, pair in enumerate(pairs) if n % HELD_OUT]
    scorer = Scorer([pair[0] for pair in rest], [pair[1] for pair in rest])
    fit(scorer, by_length(rest), word_loss, WORD_EPOCHS, WORD_RATE)
    unseen = {reference for _, reference, _ in held}
    lesser_lm = ls.estimate((line for line in text if line not in unseen), 5, rest="lower")
    lesser = system.replace(grammar=extractor_of(rest), lm=lesser_lm)
    lessons = [lesson(lesser, source, reference) for source, reference, _ in held]
    batches = [lessons[first : first + BATCH] for first in range(0, len(lessons), BATCH)]
    fit(scorer, batches, risk, RISK_EPOCHS, RISK_RATE)
    return scorer


def main(folder: str) -> None:
    def read(*names: str) -> list[list[str]]:
        return [[line.strip() for line in xopen(Path(folder, name), threads=0)] for name in names]

    torch.manual_seed(0)
    random.seed(0)
    pairs = list(zip(*read("train.en.xz", "train.de.xz", "train.align.xz"), strict=True))
    dev, test = read("val.en", "val.de"), read("test2016.en", "test2016.de")
    [text] = read("lm-text.de.xz")
    extractor, lm = extractor_of(pairs), ls.estimate(text, 5, rest="lower")
    system = ls.Translator(extractor, lm, tune(extractor.parse_batch(dev[0]), dev[1], lm).weights)
    parse = partial(scored, system, trained(system, pairs, text))
    tuning = tune(map(parse, dev[0]), dev[1], lm, system.weights, iterations=RETUNING_ITERATIONS)
    before = bleu_of(system, map(system.parse, test[0]), test[1])
    after = bleu_of(system.replace(weights=tuning.weights), map(parse, test[0]), test[1])
    print(f"test BLEU {before:.2f} before, and {after:.2f} after")


if __name__ == "__main__":
    main(*sys.argv[1:])
