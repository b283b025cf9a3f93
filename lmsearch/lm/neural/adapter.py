"""`Transformers`."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from lmsearch._util.files import StrPath
from lmsearch._util.tokens import words_of
from lmsearch.errors import InputError
from lmsearch.lm.neural.batching import Batcher
from lmsearch.lm.neural.loading import load_pretrained, target_start, text_ends, translation_prompt
from lmsearch.lm.neural.pieces import Piece, chain
from lmsearch.lm.neural.sentences import Sentences, State
from lmsearch.lm.neural.spelling import PLAIN_WORD, Speller, common_length, raw_text

SOURCE = "{source}"
ANY_LANGUAGE = "xx"


class Transformers:
    """A causal or encoder-decoder model from the `transformers` library, as a neural backend.

    A word scores the sum of its subword pieces. Threads can share one, and then share its passes.

    Parameters
    ----------
    name : str or path
        Its hub name or folder. Only safetensors are read.
    device : str, optional
        "cpu", "cuda" or "cuda:N". By default CUDA, if there is one.
    prompt : str, optional
        What the model reads first, with `{source}` for the input. A chat model gets it as the
        user's turn. An encoder-decoder needs none, and T5's comes from `languages`.
    languages : tuple of str, optional
        The source's and the target's, such as `("en", "de")`, in the model's own codes if it has
        any. They choose the rules for punctuation.
    bridge : bool, optional
        Whether to turn tokenised words into raw text, with capitals if the source has none. By
        default it does if the model reads the source, or `languages` is given.
    trust_code : bool
        Whether code that comes with the model may run.
    """

    def __init__(
        self,
        name: StrPath,
        *,
        device: str | None = None,
        prompt: str | None = None,
        languages: Sequence[str] | None = None,
        bridge: bool | None = None,
        trust_code: bool = False,
    ) -> None:
        self._name = os.fspath(name)
        self._options = {"prompt": prompt, "languages": languages, "bridge": bridge}
        self._options |= {"device": device, "trust_code": trust_code}
        if languages is not None and (isinstance(languages, str) or len(languages) != 2):
            raise InputError(f"expected two languages, such as ('en', 'de'), not {languages!r}")
        model, self._tokenizer = load_pretrained(self._name, trust_code)
        from lmsearch._util.devices import choose_device, memory_errors
        from lmsearch.lm.neural.network import Network

        with memory_errors():
            self._network = Network(model.to(choose_device(device)), self._name)
        self._batcher, self._is_encoder = Batcher(self._network.read), self._network.reads_source
        pair = self._set_languages(languages)
        self._prompt = prompt or (
            translation_prompt(model.config, pair) if self._is_encoder else None
        )
        if self._is_encoder and SOURCE not in (self._prompt or SOURCE):
            raise InputError(f"the prompt of an encoder-decoder must hold {SOURCE}")
        self._reads_source = self._is_encoder or SOURCE in (prompt or "")
        bridges = self._reads_source or bool(languages) if bridge is None else bridge
        self._source_language = pair[0] if bridges else None
        self._speller = Speller(self._tokenizer, pair[1] if bridges else None, self._is_encoder)
        self._set_ends(model)
        self._shared: list[Piece] = []  # The latest prompt, whose start the next one shares.
        self._without_source = self._sentences(None)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Transformers, **self._options), (self._name,)  # type: ignore[arg-type]

    @property
    def tokens(self) -> int:
        """How many subword pieces have gone through the network, apart from an encoder."""
        return self._network.tokens

    @property
    def seconds(self) -> float:
        """How long the network's passes have taken."""
        return self._network.seconds

    def given(self, source: str) -> Any:
        """The backend for one input. Search calls it, and so does `LanguageModel.given`.

        Parameters
        ----------
        source : str
            Its words.

        Returns
        -------
        NeuralBackend
            It shares this one's network.
        """
        if isinstance(source, str):
            return self._sentences(source)
        if self._reads_source:
            raise InputError(f"{self._name} reads the source, so that must be a sentence")
        return self

    def start(self) -> Any:
        """Begins a sentence that has no source.

        Returns
        -------
        object
            The state before its first word.
        """
        return self._without_source.start()

    def extend(self, pairs: Sequence[tuple[Any, str]]) -> list[tuple[float, Any]]:
        """One pass of the network.

        Parameters
        ----------
        pairs : sequence of tuple
            Each is a state and a word.

        Returns
        -------
        list of tuple
            Each word's log10 probability, and the state after it.
        """
        return self._without_source.extend(pairs)

    def guess(self, states: Sequence[Any], words: Sequence[str]) -> Any:
        """Scores only the first piece of each word, which needs no pass.

        Parameters
        ----------
        states, words : sequence
            Every word is tried after every state.

        Returns
        -------
        ndarray
            Of log10 probabilities, by state and then word.
        """
        return self._without_source.guess(states, words)

    def _set_languages(self, languages: Sequence[str] | None) -> tuple[str, str]:
        """As Moses's rules name them."""
        tokenizer = self._tokenizer
        if self._is_encoder and hasattr(tokenizer, "src_lang"):
            if not languages:
                raise InputError(
                    f"{self._name} has many languages, so name the two that are wanted"
                )
            tokenizer.src_lang, tokenizer.tgt_lang = languages
        own = (getattr(tokenizer, name, None) for name in ("source_lang", "target_lang"))
        source, target = ((code or ANY_LANGUAGE)[:2] for code in languages or own)
        return source, target

    def _set_ends(self, model: Any) -> None:
        tokenizer = self._tokenizer
        self._chats = bool(self._prompt and tokenizer.chat_template and not self._is_encoder)
        self._starts, self._ends = [], [(tokenizer.eos_token_id,)]
        if self._is_encoder:
            self._starts = target_start(model, tokenizer)
        elif not self._chats:
            start, end = text_ends(model, tokenizer)
            line_end = tokenizer(f"{PLAIN_WORD}\n", add_special_tokens=False).input_ids[-1]
            self._starts, self._ends = [start], [(end,), *[(line_end,)] * bool(self._prompt)]

    def _sentences(self, source: str | None) -> Sentences:
        recases = self._source_language is not None and (source is None or source.islower())
        start = partial(self._start, source)
        return Sentences(self._batcher.read, self._speller, start, tuple(self._ends), recases)

    def _start(self, source: str | None) -> State:
        if self._reads_source and source is None:
            raise InputError(
                f"{self._name} reads the source: give `forest.source`, `given` or --source"
            )
        words, language = list(words_of(source or "")), self._source_language
        text = " ".join(words) if language is None else raw_text(words, language)
        prompt = (self._prompt or SOURCE * self._is_encoder).replace(SOURCE, text)
        tokens = self._tokens_of(prompt)
        with self._batcher.lock:
            if self._is_encoder:
                new = chain(self._starts, None, self._network.encode(tokens or self._ends[0]))
            else:
                tokens = self._starts + tokens
                shared = self._shared[: common_length(tokens[:-1], [p.token for p in self._shared])]
                new = chain(tokens[len(shared) :], shared[-1] if shared else None, None)
            scores = self._network.read(new)[-1].copy()
            self._shared = [] if self._is_encoder else new[-1].path()
        goes_on = prompt and not (self._is_encoder or self._chats or prompt.endswith("\n"))
        return State(new[-1], scores, (PLAIN_WORD,) if goes_on else ())

    def _tokens_of(self, prompt: str) -> list[int]:
        """The source is only ever text, even where it spells a special token."""
        with self._speller.lock:
            tokenize = partial(self._tokenizer, add_special_tokens=self._is_encoder)
            tokens = tokenize(prompt.rstrip(" "), split_special_tokens=True).input_ids
            if self._chats:
                turn = [{"role": "user", "content": SOURCE}]
                frame = self._tokenizer.apply_chat_template(
                    turn, tokenize=False, add_generation_prompt=True
                )
                before, after = (tokenize(part).input_ids for part in frame.split(SOURCE))
                tokens = before + tokens + after
        return list(tokens)


def _reopen(name: str, device: str | None) -> Transformers:
    """Released pickles name it."""
    return Transformers(name, device=device)
