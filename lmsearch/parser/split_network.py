"""The network of Shen et al. (2018): a distance and a label from each split point's vector."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmsearch.parser.batches import Batch, Target, padded
from lmsearch.parser.layers import Stack, hidden_layer
from lmsearch.parser.lexicon import Lexicon
from lmsearch.parser.network import Network, Reading, mean_cross_entropy
from lmsearch.parser.pretrained import Encoder
from lmsearch.parser.settings import Settings

MARGIN = 1.0


class SplitNetwork(Network):
    def __init__(self, settings: Settings, lexicon: Lexicon, encoder: Encoder | None) -> None:
        super().__init__(settings, lexicon, encoder)
        size, head = settings.hidden_size, settings.head_size
        dropouts = settings.dropout, settings.recurrent_dropout
        self.lower = Stack((self.embedder.size, size), settings.layers, dropouts, residual=False)
        # A convolution of width 2 is one layer over each pair of neighbours.
        self.convolution = hidden_layer(2 * self.lower.size, size, settings.dropout)
        self.upper = Stack((size, size), settings.upper_layers, dropouts, residual=False)
        self.distance_head = nn.Sequential(
            hidden_layer(self.upper.size, head, settings.dropout), nn.Linear(head, 1)
        )
        # Stored models fix this name. It labels the split points.
        self.gap_head = hidden_layer(self.upper.size, head, settings.dropout)
        self.word_head = hidden_layer(self.lower.size, head, settings.dropout)
        self.labeller = nn.Linear(head, len(lexicon.labels))

    def read(self, batch: Batch) -> Reading:
        distances, labels, tags = self._outputs(batch)
        return Reading(distances, lambda _: labels, tags)

    def loss(self, batch: Batch, targets: Sequence[Target]) -> Tensor:
        distances, labels, tags = self._outputs(batch)
        heights = padded([target.distances for target in targets], self.device)
        splits = distances.shape[1]
        return (
            (rank_loss if self.settings.loss == "rank" else squared_loss)(distances, heights)
            + mean_cross_entropy(labels[:, :splits], [target.split_labels for target in targets])
            + mean_cross_entropy(labels[:, splits:], [target.word_labels for target in targets])
            + self.tag_loss(tags, targets)
        )

    def _outputs(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor | None]:
        words = self.lower(self.embedder(batch), batch.lengths + 2)
        pairs = self.convolution(torch.cat([words[:, :-1], words[:, 1:]], dim=-1))
        splits = self.upper(pairs, batch.lengths + 1)[:, 1:-1]
        nodes = torch.cat([self.gap_head(splits), self.word_head(words[:, 1:-1])], dim=1)
        distances = self.distance_head(splits)[..., 0].float()
        return distances, self.labeller(nodes), self.tag_scores(words)


def rank_loss(distances: Tensor, heights: Tensor) -> Tensor:
    """The mean hinge over the pairs of split points whose gold heights differ. 0 is padding."""
    is_higher = (heights[:, :, None] > heights[:, None, :]) & (heights[:, None, :] > 0)
    hinges = functional.relu(MARGIN - (distances[:, :, None] - distances[:, None, :]))
    return (hinges * is_higher).sum() / is_higher.sum().clamp(min=1)


def squared_loss(distances: Tensor, heights: Tensor) -> Tensor:
    return ((distances - heights).square() * (heights > 0)).sum() / (heights > 0).sum().clamp(min=1)
