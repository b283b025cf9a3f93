"""One epoch of training at a time."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from lmsearch._util.progress import Advance
from lmsearch.errors import InputError
from lmsearch.parser.batches import Batcher, Target, cut_up
from lmsearch.parser.learning.checkpoints import Progress
from lmsearch.parser.network import Network
from lmsearch.parser.precision import cudnn_precision, precision
from lmsearch.trees.tree import Tree

WARM_UP = 0.04  # As a share of training.
CLIPPING = 1.0
LENGTH_JITTER = 0.15  # Batches hold sentences of about one length, and differ between epochs.
FEWEST_BATCHES = 8  # In an epoch, so that a small treebank still gets enough updates.
TAUGHT_PER_GOLD = 5  # How many of a teacher's trees an epoch draws for each gold one.


class Trainer:
    def __init__(
        self, network: Network, gold: Sequence[Tree], taught: Sequence[Tree], mixed: bool | None
    ) -> None:
        self.network, self._settings = network, network.settings
        trees = [*gold, *taught]
        self._trees, self._gold_count, self.mixed = trees, len(gold), mixed
        wanted = max(TAUGHT_PER_GOLD * len(gold), len(taught) // self._settings.epochs)
        self._drawn_count = min(wanted, len(taught))
        self._targets = [Target.of(tree, network.lexicon) for tree in trees]
        self._lengths = [len(tree.words) + 2 for tree in trees]
        self.optimizer = _optimizer(network)
        self._rates = [group["lr"] for group in self.optimizer.param_groups]

    def __len__(self) -> int:
        """The trees of one epoch."""
        return self._gold_count + self._drawn_count

    def run_epoch(self, progress: Progress, advance: Advance) -> float:
        """The mean loss. It depends only on the seed, the epoch and the weights before it."""
        chance = random.Random(f"{self._settings.seed} {progress.epoch}")
        torch.manual_seed(chance.getrandbits(63))
        self.network.train()
        groups, total = self._groups(chance), torch.zeros((), device=self.network.device)
        for number, group in enumerate(groups):
            done = (progress.epoch + (number + 0.5) / len(groups)) / self._settings.epochs
            self._set_rates(done, progress.rate_scale)
            total += self._step(group, chance)
            advance(len(group))
        if not total.isfinite():
            raise InputError("the loss is no longer finite; lower the learning rate")
        return total.item() / len(groups)

    def _groups(self, chance: random.Random) -> list[list[int]]:
        taught = chance.sample(range(self._gold_count, len(self._trees)), self._drawn_count)
        lengths = {n: self._lengths[n] for n in (*range(self._gold_count), *taught)}
        order = sorted(lengths, key=lambda n: lengths[n] * chance.uniform(1, 1 + LENGTH_JITTER))
        words = min(self._settings.batch_words, sum(lengths.values()) // FEWEST_BATCHES + 1)
        cut = cut_up(
            np.array(order), np.array(self._lengths), words, self._settings.batch_sentences
        )
        groups = [group.tolist() for group in cut]
        chance.shuffle(groups)
        return groups

    def _set_rates(self, done: float, scale: float) -> None:
        if self._settings.schedule == "linear":
            scale = min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        for group, rate in zip(self.optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * scale

    def _step(self, group: list[int], chance: random.Random) -> torch.Tensor:
        network, trees = self.network, [self._trees[index] for index in group]
        texts = [self._varied(" ".join(tree.words), chance) for tree in trees]
        tags = (" ".join(tree.tags) for tree in trees) if self._settings.tag_size else None
        batch = Batcher(texts, tags, network.lexicon).batch(np.arange(len(trees)))
        with cudnn_precision(network.device, self.mixed):  # The backward pass reads it too.
            with precision(network.device, self.mixed):
                loss = network.loss(batch.to(network.device), [self._targets[n] for n in group])
            self.optimizer.zero_grad()
            torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), CLIPPING)
        self.optimizer.step()
        return loss.detach()

    def _varied(self, text: str, chance: random.Random) -> str:
        """Text to be translated is often lower-cased, and treebanks are not."""
        return text.lower() if chance.random() < self._settings.lowercasing else text


def _optimizer(network: Network) -> torch.optim.Optimizer:
    settings = network.settings
    groups: dict[bool, list[torch.Tensor]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            groups.setdefault(name.startswith("embedder.encoder."), []).append(parameter)
    rates = {False: settings.learning_rate, True: settings.encoder_learning_rate}
    described: list[dict[str, Any]] = [{"params": p, "lr": rates[key]} for key, p in groups.items()]
    # The paper adds its weight decay to the gradient.
    kind = torch.optim.Adam if settings.distances == "gaps" else torch.optim.AdamW
    betas = float(settings.momentum), float(settings.variance_decay)
    return kind(described, betas=betas, weight_decay=settings.weight_decay, fused=True)
