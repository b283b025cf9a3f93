"""The language model as users see it."""

from collections.abc import Iterable

from lmsearch._fast.fragments import join_states, score_tokens
from lmsearch._fast.sentences import SentenceScorer
from lmsearch._fast.store import Store
from lmsearch._fast.text import Marker
from lmsearch.errors import InputError
from lmsearch.lm.fragments import Fragment, State
from lmsearch.tokens import Sentence, Token, check_markers, checked_word, words_of


class LanguageModel:
    """An n-gram model, from `ls.load`. Scores are log10. Any number of threads can share one."""

    def __init__(self, backend: Store) -> None:
        if not isinstance(backend, Store):
            raise TypeError(f"{backend!r} is not a backend; to read a model file, use ls.load")
        self._store = backend

    def __repr__(self) -> str:
        return f"<LanguageModel of order {self.order} with {self.rest} rest costs>"

    @property
    def order(self) -> int:
        return self._store.order

    @property
    def rest(self) -> str:
        """The kind of rest costs that fragments and searches use."""
        return self._store.rest

    def __contains__(self, word: str) -> bool:
        """Whether the model knows a word. It does not know `<unk>`, `<s>` or `</s>` as words."""
        return isinstance(word, str) and self._store.word_number(str.__str__(word)) != 0

    def score(self, sentence: Sentence, *, bos: bool = True, eos: bool = True) -> float:
        """The sentence's log10 probability, after `<s>` and with `</s>` unless told otherwise."""
        return SentenceScorer(self._store, bos, eos).score(_as_text(sentence))

    def fragment(self, words: str | Iterable[Token]) -> Fragment:
        """Scores a piece of a sentence, which may start with `ls.BOS` or end with `ls.EOS`."""
        tokens: tuple[Token, ...]
        if isinstance(words, str):
            tokens = words_of(words)
        else:
            tokens = tuple(w if isinstance(w, Marker) else checked_word(w) for w in words)
            check_markers(tokens)
        score, state = score_tokens(self._store, tokens)
        return Fragment(score, State(*state, self._store.fingerprint))

    def join(self, *fragments: Fragment) -> Fragment:
        """The fragments side by side, scored from their states alone."""
        correction, state = join_states(self._store, [self._unpack(f) for f in fragments])
        score = sum(fragment.score for fragment in fragments) + correction
        return Fragment(score, State(*state, self._store.fingerprint))

    def _unpack(
        self, fragment: Fragment
    ) -> tuple[tuple[Token, ...], tuple[Token, ...], bool, bool]:
        if not isinstance(fragment, Fragment):
            raise TypeError(f"expected a fragment from lm.fragment or lm.join, not {fragment!r}")
        state = fragment.state
        if state._model != self._store.fingerprint:
            raise InputError("this fragment's state comes from another model")
        return state.left, state.right, state.closed, state.anchored


def _as_text(sentence: Sentence) -> str:
    return str.__str__(sentence) if isinstance(sentence, str) else " ".join(words_of(sentence))
