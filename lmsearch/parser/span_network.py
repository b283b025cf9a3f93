"""Distances from spans: a split point's is minus the expected number of constituents over it.

With the right constituents that number is the depth of the node that splits there, so the tree
of these distances is the right tree. Each span is judged from both its ends, and its label from
the span that the tree really has.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmsearch.parser.batches import Batch, Target, padded
from lmsearch.parser.layers import Stack, lock_dropout
from lmsearch.parser.lexicon import Lexicon
from lmsearch.parser.network import Network, Nodes, Reading, mean_cross_entropy
from lmsearch.parser.pretrained import Encoder
from lmsearch.parser.settings import Settings

PRIOR_LOGIT = -3.0  # Few spans are constituents.
KEPT_LOGIT = -0.5  # A node of the binary tree above this gets a bracket. Chosen on GUM's dev set.
SPAN_WEIGHT = 2.0


class SpanNetwork(Network):
    def __init__(self, settings: Settings, lexicon: Lexicon, encoder: Encoder | None) -> None:
        super().__init__(settings, lexicon, encoder)
        head, dropouts = settings.head_size, (settings.dropout, settings.recurrent_dropout)
        sizes = self.embedder.size, settings.hidden_size
        self.reader = Stack(sizes, settings.layers, dropouts, residual=True)
        self.ends = nn.Linear(self.reader.size, 2 * head)  # As a start, and as a stop.
        self.affinity = nn.Parameter(torch.zeros(head + 1, head + 1))
        self.label_ends = nn.Linear(self.reader.size, 2 * head)
        self.labeller = nn.Linear(head, len(lexicon.labels))

    def read(self, batch: Batch) -> Reading:
        words, posts = self._encode(batch)
        logits = self._span_logits(posts)
        chances = logits.sigmoid() * _real_spans(batch.lengths, posts.shape[1])
        # The spans that cover a fencepost have started before it, and not yet stopped.
        started, stopped = chances.sum(dim=2).cumsum(dim=1), chances.sum(dim=1).cumsum(dim=1)
        distances = stopped[:, 1:-1] - started[:, :-2]

        def label_scores(nodes: Nodes) -> Tensor:
            scores = self._label_scores(posts, nodes).float()
            own = logits.flatten(1).gather(1, nodes.starts * posts.shape[1] + nodes.stops)
            scores[..., 0] = torch.where(own > KEPT_LOGIT, -torch.inf, torch.inf)
            return scores

        return Reading(distances, label_scores, self.tag_scores(words))

    def loss(self, batch: Batch, targets: Sequence[Target]) -> Tensor:
        words, posts = self._encode(batch)
        starts, stops, labels = (
            [[s[n] for s in target.spans] for target in targets] for n in range(3)
        )
        nodes = Nodes(padded(starts, self.device), padded(stops, self.device))
        logits = self._span_logits(posts)
        truth = torch.zeros_like(logits).flatten(1)
        truth = truth.scatter(1, nodes.starts * posts.shape[1] + nodes.stops, 1.0).view_as(logits)
        real = _real_spans(batch.lengths, posts.shape[1]).float()
        spans = functional.binary_cross_entropy_with_logits(logits, truth, real, reduction="sum")
        return (
            SPAN_WEIGHT * spans / batch.lengths.sum()
            + mean_cross_entropy(self._label_scores(posts, nodes), labels)
            + self.tag_loss(self.tag_scores(words), targets)
        )

    def _encode(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """A vector for each position, and for each fencepost between two."""
        words = self.reader(self.embedder(batch), batch.lengths + 2)
        ahead, back = words.chunk(2, dim=-1)
        return words, torch.cat([ahead[:, :-1], back[:, 1:]], dim=-1)

    def _span_logits(self, posts: Tensor) -> Tensor:
        """[sentence, start, stop]"""
        ends = lock_dropout(functional.gelu(self.ends(posts)), self.settings.dropout, self.training)
        starts, stops = (functional.pad(end, (0, 1), value=1.0) for end in ends.chunk(2, dim=-1))
        return (starts @ self.affinity @ stops.mT).float() + PRIOR_LOGIT

    def _label_scores(self, posts: Tensor, nodes: Nodes) -> Tensor:
        starts, stops = self.label_ends(posts).chunk(2, dim=-1)
        hidden = functional.gelu(_at(starts, nodes.starts) + _at(stops, nodes.stops))
        scores: Tensor = self.labeller(lock_dropout(hidden, self.settings.dropout, self.training))
        return scores


def _real_spans(lengths: Tensor, width: int) -> Tensor:
    posts = torch.arange(width, device=lengths.device)
    return (posts[:, None] < posts) & (posts <= lengths[:, None, None])


def _at(states: Tensor, positions: Tensor) -> Tensor:
    """Whole rows are much quicker to pick than to `gather`."""
    firsts = torch.arange(len(states), device=states.device)[:, None] * states.shape[1]
    return functional.embedding(firsts + positions, states.flatten(0, 1))
