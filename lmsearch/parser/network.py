"""What the two networks share: from distances to the labelled spans of a tree."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmsearch._fast.trees import split_spans
from lmsearch.parser.batches import IGNORED, Batch, Target, moved, padded
from lmsearch.parser.embedding import Embedder
from lmsearch.parser.lexicon import Lexicon
from lmsearch.parser.pretrained import Encoder
from lmsearch.parser.settings import Settings


class Nodes(NamedTuple):
    """The nodes of binary trees, as [sentence, node]: one for each split point, then each word."""

    starts: Tensor
    stops: Tensor  # A padding node stops where it starts.


class Reading(NamedTuple):
    """What a network makes of a batch."""

    distances: Tensor  # [sentence, split point]
    label_scores: Callable[[Nodes], Tensor]  # [sentence, node, label]
    tag_scores: Tensor | None  # [sentence, word, tag]


class Network(nn.Module):
    def __init__(self, settings: Settings, lexicon: Lexicon, encoder: Encoder | None) -> None:
        super().__init__()
        self.settings, self.lexicon = settings, lexicon
        self.embedder = Embedder(settings, lexicon, encoder)
        self.tagger = None
        if not settings.tag_size:
            self.tagger = nn.Linear(2 * settings.hidden_size, len(lexicon.tags))

    @property
    def device(self) -> torch.device:
        return self.embedder.words.weight.device

    def read(self, batch: Batch) -> Reading:
        raise NotImplementedError

    def loss(self, batch: Batch, targets: Sequence[Target]) -> Tensor:
        raise NotImplementedError

    def predict(self, batch: Batch) -> tuple[Nodes, Tensor, Tensor | None]:
        """The nodes, their labels, and the words' tags. Label 0 is no bracket."""
        distances, label_scores, tag_scores = self.read(batch)
        nodes = nodes_of(distances, batch.lengths)
        scores, widths = label_scores(nodes), nodes.stops - nodes.starts
        is_root = widths == batch.lengths[:, None]
        if self.lexicon.wrapper is not None:
            is_root &= widths > 1  # A wrapper can stand straight over one word.
        scores[..., 0].masked_fill_(is_root, -torch.inf)
        tags = None if tag_scores is None else tag_scores.argmax(dim=-1)
        return nodes, scores.argmax(dim=-1) * (widths > 0), tags

    def tag_scores(self, states: Tensor) -> Tensor | None:
        return None if self.tagger is None else self.tagger(states[:, 1:-1])

    def tag_loss(self, scores: Tensor | None, targets: Sequence[Target]) -> Tensor | float:
        return 0.0 if scores is None else mean_cross_entropy(scores, [t.tags for t in targets])


def mean_cross_entropy(scores: Tensor, rows: Sequence[Sequence[int]]) -> Tensor:
    """Of [sentence, position, class] against ragged rows, which may all be empty."""
    classes = padded(rows, scores.device, IGNORED).flatten()
    total = functional.cross_entropy(scores.flatten(0, 1).float(), classes, reduction="sum")
    return total / max(1, sum(map(len, rows)))


def nodes_of(distances: Tensor, lengths: Tensor) -> Nodes:
    spans = split_spans(
        distances.double().contiguous().numpy(force=True), lengths.numpy(force=True)
    )
    starts, stops = (moved(torch.from_numpy(column), lengths.device) for column in spans)
    words = torch.arange(distances.shape[1] + 1, device=lengths.device).expand(len(lengths), -1)
    word_stops = words + (words < lengths[:, None])
    return Nodes(torch.cat([starts, words], dim=1), torch.cat([stops, word_stops], dim=1))
