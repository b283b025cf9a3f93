"""The layers that both networks are built from. Padding never reaches a real position."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from lmsearch.parser.precision import lstm_precision


def lock_dropout(states: Tensor, rate: float, training: bool) -> Tensor:
    """Drops the same units at every position of a sentence."""
    if not training or not rate:
        return states
    return states * functional.dropout(states.new_ones(len(states), 1, states.shape[-1]), rate)


class BiLSTM(nn.Module):
    """One layer, as two plain LSTMs: padded batches run much faster than packed ones."""

    def __init__(self, input_size: int, size: int, recurrent_dropout: float = 0.0) -> None:
        super().__init__()
        self.ahead = nn.LSTM(input_size, size)
        self.back = nn.LSTM(input_size, size)
        self.recurrent_dropout = recurrent_dropout

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """[sentence, position, input] to [sentence, position, forward and then backward]."""
        # Torch's LSTMs run with positions first. The result stays so in memory, for the next layer.
        steps = inputs.transpose(0, 1).contiguous()
        positions, sentences = (torch.arange(n, device=inputs.device) for n in steps.shape[:2])
        opposites = (lengths - 1 - positions[:, None]) % len(positions)
        mirror = (opposites * len(sentences) + sentences).flatten()

        def mirrored(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirror).view(states.shape)

        with lstm_precision(steps) as steps:
            backward = mirrored(self._run(self.back, mirrored(steps)))
            return torch.cat([self._run(self.ahead, steps), backward], dim=-1).transpose(0, 1)

    def _run(self, lstm: nn.LSTM, inputs: Tensor) -> Tensor:
        if self.training and self.recurrent_dropout:
            weights = functional.dropout(lstm.get_parameter("weight_hh_l0"), self.recurrent_dropout)
            outputs = functional_call(lstm, {"weight_hh_l0": weights}, (inputs,))
        else:
            outputs = lstm(inputs)
        return cast(Tensor, outputs[0])


class Stack(nn.Module):
    """BiLSTM layers with dropout after each. With no layers it changes nothing."""

    def __init__(
        self, sizes: tuple[int, int], layers: int, dropouts: tuple[float, float], residual: bool
    ) -> None:
        """`sizes` are of the input and of a direction; `dropouts` are between and within layers."""
        super().__init__()
        input_size, size = sizes
        self.dropout, self.residual = dropouts[0], residual
        self.layers = nn.ModuleList(
            BiLSTM(2 * size if number else input_size, size, dropouts[1])
            for number in range(layers)
        )
        self.size = 2 * size if layers else input_size

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        for number, layer in enumerate(self.layers):
            outputs = lock_dropout(layer(states, lengths), self.dropout, self.training)
            states = states + outputs if self.residual and number else outputs
        return states


def hidden_layer(input_size: int, size: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Linear(input_size, size), nn.ReLU(), nn.Dropout(dropout))
