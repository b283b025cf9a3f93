"""A pretrained encoder from `transformers`."""

import json
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmsearch._util.extras import import_extra
from lmsearch.errors import InputError
from lmsearch.parser.batches import Words, padded
from lmsearch.parser.lexicon import spelling

MOST_PIECES = 500  # A longer sentence is encoded in windows.
MOST_WORD_PIECES = 8
UNSTORED = ("_name_or_path", "auto_map")


class Encoder(nn.Module):
    """Gives each word the mean of its pieces' vectors. `description` rebuilds it with no hub."""

    def __init__(self, description: dict[str, Any], model: Any = None) -> None:
        super().__init__()
        transformers = import_extra("transformers", "encoder")
        if model is None:
            config = transformers.AutoConfig.for_model(**description["config"])
            model = transformers.AutoModel.from_config(config, dtype=torch.float32)
        self.description, self.model, self.size = description, model, model.config.hidden_size
        self.model.get_input_embeddings().requires_grad_(False)  # Few pieces are in any treebank.
        tokenizers = import_extra("tokenizers", "encoder")
        self._tokenizer = tokenizers.Tokenizer.from_str(json.dumps(description["tokenizer"]))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        positions = getattr(model.config, "max_position_embeddings", MOST_PIECES + 4)
        self._window = min(MOST_PIECES, positions - 4)

    @classmethod
    def fetch(cls, name: str) -> "Encoder":
        """From a hub name or a folder. Only safetensors weights are read, and no code is run."""
        transformers = import_extra("transformers", "encoder")
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = transformers.AutoModel.from_pretrained(
                name,
                use_safetensors=True,
                trust_remote_code=False,
                use_kernels=False,  # On a GPU, they would be fetched from the hub and run.
                dtype=torch.float32,
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load the encoder {name}: {error}") from None
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise InputError(f"{name} has no fast tokenizer, which a stored parser needs")
        marks = [tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id]
        if None in marks:
            raise InputError(
                f"{name} is not an encoder of BERT's kind, with [CLS] and [SEP] tokens"
            )
        config = json.loads(model.config.to_json_string(use_diff=False))
        description = {
            "config": {key: value for key, value in config.items() if key not in UNSTORED},
            "tokenizer": json.loads(tokenizer.backend_tokenizer.to_str()),
            "marks": marks,
        }
        return cls(description, model)

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        """[sentence, position, feature], with zeros for the start and the end."""
        width = max(map(len, sentences)) + 2
        windows, owners = self._windows(sentences, width)
        device, spare = self.model.device, len(sentences) * width
        owner = padded(owners, device, spare + 1)
        states = self.model(padded(windows, device), attention_mask=owner <= spare)[0].flatten(0, 1)
        sums = states.new_zeros(spare + 2, self.size).index_add(0, owner.flatten(), states)
        counts = torch.bincount(owner.flatten(), minlength=spare + 2).clamp(min=1)
        means = (sums / counts[:, None])[:spare].view(len(sentences), width, self.size)
        return functional.layer_norm(means, [self.size])

    def input_vectors(self, words: Sequence[str]) -> dict[str, Tensor]:
        """Out of context, for lower-cased words: those given, and those that are one piece."""
        ids = range(self._tokenizer.get_vocab_size())
        texts = (text.strip() for text in self._tokenizer.decode_batch([[n] for n in ids]))
        own = self._pieces(sorted(filter(str.isalpha, texts)))  # Lower case is last, and so wins.
        whole = {form.lower(): pieces for form, pieces in own.items() if len(pieces) == 1}
        table = self.model.get_input_embeddings().weight.detach()
        return {word: table[p].mean(dim=0) for word, p in (self._pieces(words) | whole).items()}

    def _pieces(self, forms: Sequence[str]) -> dict[str, list[int]]:
        unknown = self.description["marks"][-1]
        encoded = self._tokenizer.encode_batch(
            [" " + spelling(form) for form in forms], add_special_tokens=False
        )
        return {
            f: e.ids[:MOST_WORD_PIECES] or [unknown] for f, e in zip(forms, encoded, strict=True)
        }

    def _windows(
        self, sentences: Sequence[Words], width: int
    ) -> tuple[list[list[int]], list[list[int]]]:
        """Rows of pieces, and for each piece its word's place in the batch."""
        start, end, _ = self.description["marks"]
        pieces = self._pieces(list({word: None for sentence in sentences for word in sentence}))
        windows, owners, nobody = [], [], len(sentences) * width
        for number, sentence in enumerate(sentences):
            places = enumerate(sentence, number * width + 1)
            owned = [(place, piece) for place, word in places for piece in pieces[word]]
            for first in range(0, len(owned), self._window):
                window = owned[first : first + self._window]
                windows.append([start, *(piece for _, piece in window), end])
                owners.append([nobody, *(place for place, _ in window), nobody])
        return windows, owners
