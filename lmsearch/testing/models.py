"""Small random models, scored the slow and obvious way."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hypothesis import strategies as st

from lmsearch._util.tokens import Sentence, words_of
from lmsearch.lm.loading import load
from lmsearch.lm.model import LanguageModel
from lmsearch.lm.rest import RestKind
from lmsearch.lm.stores.building import StoreKind

Ngram = tuple[str, ...]

WORDS = ("a", "b", "c")
SPECIAL_WORDS = ("<unk>", "<s>", "</s>")


@dataclass(frozen=True)
class TinyModel:
    """A backoff model that is scored the slow way. It is also a black-box backend.

    Parameters
    ----------
    order : int
        The longest n-gram.
    entries : mapping
        For each tuple of words, its log10 probability and its backoff.
    """

    order: int
    entries: Mapping[Ngram, tuple[float, float]]

    @property
    def vocabulary(self) -> list[str]:
        """The words of its unigrams."""
        return [ngram[0] for ngram in self.entries if len(ngram) == 1]

    def __contains__(self, word: str) -> bool:
        return (word,) in self.entries and word not in SPECIAL_WORDS

    def logprob(self, context: Ngram, word: str) -> float:
        """Scores one word, by the definition of a backoff model.

        Parameters
        ----------
        context : tuple of str
            The words so far.
        word : str
            The next word.

        Returns
        -------
        float
            Its log10 probability.
        """
        ngram = tuple(w if (w,) in self.entries else "<unk>" for w in (*context, word))
        ngram = ngram[-self.order :]
        backoffs = 0.0
        while ngram not in self.entries:
            backoffs += self.entries.get(ngram[:-1], (0.0, 0.0))[1]
            ngram = ngram[1:]
        return backoffs + self.entries[ngram][0]

    def score(self, sentence: Sentence, *, bos: bool = True, eos: bool = True) -> float:
        """Scores a sentence, a word at a time.

        Parameters
        ----------
        sentence : str or iterable of str
            Words between spaces, or the words themselves.
        bos : bool
            Whether the words follow `<s>`.
        eos : bool
            Whether `</s>` follows them.

        Returns
        -------
        float
            Its log10 probability.
        """
        words = [word if word in self else "<unk>" for word in words_of(sentence)]
        tokens = ("<s>",) * bos + tuple(words) + ("</s>",) * eos
        return sum(self.logprob(tokens[:i], tokens[i]) for i in range(bos, len(tokens)))

    def arpa(self) -> str:
        """Writes the model out.

        Returns
        -------
        str
            The text of an ARPA file.
        """
        lengths = range(1, self.order + 1)
        sections = {n: [ngram for ngram in self.entries if len(ngram) == n] for n in lengths}
        lines = ["\\data\\", *(f"ngram {n}={len(ngrams)}" for n, ngrams in sections.items())]
        for length, ngrams in sections.items():
            lines += ["", f"\\{length}-grams:"]
            for ngram in ngrams:
                prob, backoff = self.entries[ngram]
                lines.append(f"{prob}\t{' '.join(ngram)}" + (f"\t{backoff}" if backoff else ""))
        return "\n".join([*lines, "", "\\end\\", ""])

    def load(self, rest: RestKind = "plain", store: StoreKind = "probing") -> LanguageModel:
        """Puts the model in a compiled store.

        Parameters
        ----------
        rest : {"plain", "lower", "pessimistic", "upper"}
            The kind of rest costs. Those of lower orders are made up.
        store : {"probing", "trie"}
            The kind of store.

        Returns
        -------
        LanguageModel
            With the same scores.
        """
        lower = range(1, self.order) if rest == "lower" else ()
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{order}.arpa") for order in (*lower, self.order)]
            for path, model in zip(paths, [*map(self._lower_order, lower), self], strict=True):
                path.write_text(model.arpa(), encoding="utf-8")
            return load(paths[-1], rest=rest, lower=paths[:-1], store=store)

    def _lower_order(self, order: int) -> "TinyModel":
        entries = {
            ngram: (prob / 2 - order / 8, backoff if len(ngram) < order else 0.0)
            for ngram, (prob, backoff) in self.entries.items()
            if len(ngram) <= order
        }
        return TinyModel(order, entries)


@st.composite
def models(
    draw: st.DrawFn,
    words: Sequence[str] = WORDS,
    *,
    min_order: int = 1,
    max_order: int = 5,
    pruned: bool = True,
    odd: bool = True,
) -> TinyModel:
    """Models, which shrink towards low orders, few n-grams and round numbers.

    Parameters
    ----------
    words : sequence of str
        Their vocabulary.
    min_order, max_order : int
        The lowest and the highest order.
    pruned : bool
        Whether an n-gram may lack its prefix or suffix.
    odd : bool
        Whether to allow positive backoffs, backoffs on n-grams that nothing continues, and `<unk>`
        inside n-grams.

    Returns
    -------
    strategy
        Of `TinyModel`. Nothing need sum to one.
    """
    order = draw(st.integers(min_order, max_order))
    inner = st.sampled_from([*words, "<unk>"] if odd else list(words))
    ngrams: dict[Ngram, None] = dict.fromkeys((word,) for word in (*SPECIAL_WORDS, *words))
    for middle in draw(st.lists(st.lists(inner, max_size=order + 2), max_size=5)):
        line = ("<s>", *middle, "</s>")
        for length in range(2, order + 1):
            for start in range(len(line) - length + 1):
                if not (pruned and draw(st.integers(0, 3)) == 3):
                    ngrams[line[start : start + length]] = None
    contexts = {ngram[:-1] for ngram in ngrams}
    entries = {}
    for ngram in ngrams:
        has_backoff = len(ngram) < order and (odd or ngram in contexts)
        # Eighths add up exactly, in single precision too.
        backoff = draw(st.integers(-16, 8 if odd else 0)) / 8 if has_backoff else 0.0
        entries[ngram] = (-draw(st.integers(1, 40)) / 8, backoff)
    return TinyModel(order, entries)
