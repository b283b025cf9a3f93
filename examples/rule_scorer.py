"""Trains a neural scorer of rules through the search: `python rule_scorer.py FOLDER [PAIRS]`.

The folder has Multi30k's `train.{en,de,align}.xz`, `val.{en,de}`, `test2016.{en,de}` and
`lm-text.de.xz`. Some training pairs are held out of a system, so that it errs on them as it will on
new text. The scorer learns from those, by minimum risk over the spaces that search finds.
"""

import random
import sys
from collections import Counter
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

SIZE, EPOCHS, BATCH, RATE = 64, 4, 16, 3e-3
LEAST_POSTERIOR = 1e-3
STRENGTHS = 0, 0.25, 0.5, 1  # Of the scorer beside the system. The dev set chooses.


class Words(NamedTuple):
    """Each word of some edges, with its edge and that edge's span."""

    edges: Tensor
    words: Tensor  # Places in `spellings`.
    spans: Tensor
    spellings: list[str]


def words_in(forest: ls.Forest) -> Words:
    arrays = forest.to_arrays()
    edges = np.repeat(np.arange(len(arrays.heads)), np.diff(arrays.offsets))
    edges, words = edges[arrays.symbols < -2], ~arrays.symbols[arrays.symbols < -2]
    columns = edges, words, arrays.spans[arrays.heads[edges]]
    return Words(*map(torch.from_numpy, columns), arrays.words)


class Scorer(nn.Module):
    """An edge scores how well each of its words suits some source word of its span, in context."""

    def __init__(self, texts: list[str]) -> None:
        super().__init__()
        counts = Counter(word for text in texts for word in text.split())
        self.numbers = {w: n for n, w in enumerate((w for w in counts if counts[w] > 2), 1)}
        self.sources, self.targets = (nn.Embedding(len(self.numbers) + 1, SIZE) for _ in range(2))
        self.context = nn.Sequential(
            nn.Dropout(0.3), nn.Conv1d(SIZE, SIZE, 5, padding=2), nn.Tanh()
        )
        nn.init.zeros_(self.targets.weight)  # So that it starts as the system alone.

    def forward(self, source: str, found: Words, edges: int) -> Tensor:
        around = self.context(self.sources(self._numbered(source.split())).T)
        fits = self.targets(self._numbered(found.spellings)) @ around
        places = torch.arange(around.shape[1])
        inside = (found.spans[:, :1] <= places) & (places < found.spans[:, 1:])
        scores = (fits[found.words] * inside).sum(1) / inside.sum(1).clamp(min=1)
        return torch.zeros(edges).index_add(0, found.edges, scores)

    def _numbered(self, words: list[str]) -> Tensor:
        return torch.tensor([self.numbers.get(word, 0) for word in words])


class Lesson(NamedTuple):
    source: str
    space: ls.Forest  # With the language model inside it.
    found: Words
    costs: Tensor


def lesson(system: ls.Translator, source: str, reference: str) -> Lesson:
    """A word costs if the reference lacks it, and gains if not."""
    searched = system.translate(source, ls.CubePruning(60)).to_forest()
    space = ls.Posteriors(searched, system.weights).prune(LEAST_POSTERIOR)
    found, wanted = words_in(space), set(reference.split())
    by_word = torch.tensor([-0.5 if word in wanted else 0.5 for word in found.spellings])
    costs = torch.zeros(space.edge_count).index_add(0, found.edges, by_word[found.words])
    return Lesson(source, space, found, costs)


def train(scorer: Scorer, lessons: list[Lesson]) -> None:
    optimizer = torch.optim.Adam(scorer.parameters(), RATE)
    for _ in range(EPOCHS):
        random.shuffle(lessons)
        for first in range(0, len(lessons), BATCH):
            some = lessons[first : first + BATCH]
            scores = [scorer(one.source, one.found, len(one.costs)) for one in some]
            risks = expected_cost([one.space for one in some], scores, [one.costs for one in some])
            optimizer.zero_grad()
            risks.mean().backward()
            optimizer.step()
    scorer.eval()


@torch.no_grad()
def bleus(
    system: ls.Translator, scorer: Scorer, pairs: list[list[str]], strengths: list[float]
) -> list[float]:
    texts = []
    for source in pairs[0]:
        forest = system.parse(source)
        scores = scorer(source, words_in(forest), forest.edge_count)
        texts.append(
            [system.translate(forest.with_scores(s * scores)).best.text for s in strengths]
        )
    metric = sacrebleu.BLEU(tokenize="none", force=True, references=[pairs[1]])
    return [metric.corpus_score(column, None).score for column in zip(*texts, strict=True)]


def extractor_of(bitext: list[list[str]]) -> Extractor:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("source", "target", "links")]
        for path, lines in zip(paths, bitext, strict=True):
            path.write_text("\n".join(lines), "utf-8")
        return Extractor(*paths)


def main(folder: str, held_out: str = "4000") -> None:
    def read(*names: str) -> list[list[str]]:
        return [[line.strip() for line in xopen(Path(folder, name), threads=0)] for name in names]

    torch.manual_seed(0)
    random.seed(0)
    bitext, [text] = read("train.en.xz", "train.de.xz", "train.align.xz"), read("lm-text.de.xz")
    dev, test = read("val.en", "val.de"), read("test2016.en", "test2016.de")
    extractor, lm = extractor_of(bitext), ls.estimate(text, 5, rest="lower")
    system = ls.Translator(extractor, lm, tune(extractor.parse_batch(dev[0]), dev[1], lm).weights)
    size = int(held_out)
    sources, references, _ = (side[:size] for side in bitext)
    unseen = set(references)
    lesser_lm = ls.estimate((line for line in text if line not in unseen), 5, rest="lower")
    lesser = system.replace(grammar=extractor_of([side[size:] for side in bitext]), lm=lesser_lm)
    scorer = Scorer(sources + references)
    train(scorer, [lesson(lesser, *pair) for pair in zip(sources, references, strict=True)])
    _, strength = max(zip(bleus(system, scorer, dev, STRENGTHS), STRENGTHS, strict=True))
    before, after = bleus(system, scorer, test, [0, strength])
    print(f"test BLEU {before:.2f} before, and {after:.2f} after, at the strength {strength}")


if __name__ == "__main__":
    main(*sys.argv[1:])
