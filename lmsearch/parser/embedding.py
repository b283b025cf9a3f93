"""A vector for each word, from all that the settings let the network see of it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmsearch.parser.batches import Batch
from lmsearch.parser.layers import BiLSTM, lock_dropout
from lmsearch.parser.lexicon import PADDING, RESERVED, UNKNOWN, Lexicon
from lmsearch.parser.pretrained import Encoder
from lmsearch.parser.settings import Settings

CHARACTER_VECTOR_SIZE = 48
BANDS = 3  # Words are spelled in bands of like length, to spare most of the padding.
INITIAL_WORD_SCALE = 0.1  # Small, so that a rare word starts as little more than its spelling.


class Embedder(nn.Module):
    def __init__(self, settings: Settings, lexicon: Lexicon, encoder: Encoder | None) -> None:
        super().__init__()
        self.settings, self.encoder = settings, encoder
        self.words = nn.Embedding(RESERVED + len(lexicon.words), settings.word_size)
        nn.init.normal_(self.words.weight, std=INITIAL_WORD_SCALE)
        self.size = settings.word_size + settings.tag_size + (encoder.size if encoder else 0)
        if settings.tag_size:
            self.tags = nn.Embedding(RESERVED + len(lexicon.tags), settings.tag_size)
        if settings.character_size:
            self.characters = nn.Embedding(
                RESERVED + len(lexicon.characters), CHARACTER_VECTOR_SIZE
            )
            self.speller = BiLSTM(CHARACTER_VECTOR_SIZE, (settings.character_size + 1) // 2)
            self.size += 2 * self.speller.ahead.hidden_size

    def forward(self, batch: Batch) -> Tensor:
        """[sentence, position, feature], with the start and the end."""
        words = batch.form_words
        if self.training:
            dropped = torch.rand(len(words), device=words.device) < self.settings.word_dropout
            words = words.masked_fill(dropped & (words >= RESERVED), UNKNOWN)
        forms = [self.words(words)]
        if self.settings.character_size:
            forms.append(self._spell(batch.form_characters))
        parts = [functional.embedding(batch.forms, torch.cat(forms, dim=-1))]
        if self.settings.tag_size:
            parts.append(self.tags(batch.tags))
        if self.encoder:
            parts.append(self.encoder(batch.sentences()))
        return lock_dropout(torch.cat(parts, dim=-1), self.settings.dropout, self.training)

    def _spell(self, characters: Tensor) -> Tensor:
        lengths, order = (characters != PADDING).sum(dim=1).sort(stable=True)
        bands = map(self._spell_band, characters[order].chunk(BANDS), lengths.chunk(BANDS))
        return torch.cat([*bands])[order.argsort()]

    def _spell_band(self, characters: Tensor, lengths: Tensor) -> Tensor:
        vectors = self.characters(characters[:, : int(lengths.max())])
        ahead, back = self.speller(vectors, lengths).chunk(2, dim=-1)
        return torch.cat([ahead[torch.arange(len(ahead)), lengths - 1], back[:, 0]], dim=-1)
