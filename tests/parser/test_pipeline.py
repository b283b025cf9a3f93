"""From text to batches and from batches to text: against plain oracles, and when it fails."""

import html
import signal
import threading
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lmsearch as ls
from lmsearch.cli import main
from lmsearch.trees.syntax import plain

torch = pytest.importorskip("torch")

from lmsearch.parser import Parser, pipeline  # noqa: E402
from lmsearch.parser.batches import Batcher, cut_up  # noqa: E402
from lmsearch.parser.lexicon import END, PADDING, RESERVED, START, UNKNOWN, Lexicon  # noqa: E402
from lmsearch.parser.network import Network, Reading  # noqa: E402
from lmsearch.parser.parsing import parser_of  # noqa: E402
from lmsearch.parser.settings import Settings  # noqa: E402

PARTS = ["a", "B", "é", "(", ")", "-LRB-", "&amp;", "\0", "\u00a0", "\U0001f600", "abcdefgh"]
words = st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join)
passages = st.lists(st.lists(words, max_size=7), min_size=1, max_size=8)
LEXICON = {"words": ["a", "b", "&"], "characters": ["\0", "a", "é"], "tags": ["N", "V"]}
LEXICON |= {"labels": ["@", "NP", "S+VP", "A%2BB"]}
TREE = "(S (NP (D Le) (N chat)) (VP (V dort)))\n"


class Guesser(Network):
    """Its trees are arbitrary, and the same for the same batch."""

    def read(self, batch):
        chance = torch.Generator().manual_seed(int(batch.forms.sum()))
        count, width = len(batch.lengths), int(batch.lengths.max())
        distances, labels, tags = (
            torch.rand(count, *shape, generator=chance)
            for shape in [(width - 1,), (2 * width - 1, 4), (width, 2)]
        )
        return Reading(distances.round(decimals=1), lambda _: labels, tags)


def guesser(wrapper=None):
    return parser_of(
        Guesser(Settings.preset("tiny"), Lexicon(**LEXICON, wrapper=wrapper), None), False
    )


@pytest.fixture
def helped(monkeypatch):
    """As on a GPU, but in many small batches."""
    monkeypatch.setitem(pipeline.PACES, "cpu", pipeline.Pace(8, 20_000, 1))


@given(passages, st.randoms())
def test_a_batch_holds_what_each_word_is_alone(sentences, chance):
    lexicon = Lexicon(**LEXICON, wrapper=None)
    sentences = [*filter(None, sentences), ["a"]]
    chosen = chance.sample(range(len(sentences)), chance.randint(1, len(sentences)))
    batch = Batcher(map(" ".join, sentences), None, lexicon).batch(np.array(chosen))
    for number, row in zip(chosen, batch.forms.tolist(), strict=True):
        size = len(sentences[number])
        assert [row[0], *row[size + 1 :]] == [START, END, *[PADDING] * (len(row) - size - 2)]
        for word, form in zip(sentences[number], row[1 : size + 1], strict=True):
            spelled = html.unescape(plain(word)).strip() or word
            assert batch.form_words[form] == lexicon.word_numbers.get(spelled.lower(), UNKNOWN)
            known = {c: number for number, c in enumerate(lexicon.characters, RESERVED)}
            ends = spelled if len(spelled) <= 14 else spelled[:7] + spelled[-7:]
            expected = [known.get(character, UNKNOWN) for character in ends]
            assert batch.form_characters[form].tolist() == expected + [0] * (14 - len(ends))


@given(passages, st.sampled_from([None, "", "ROOT"]), st.booleans())
def test_printed_trees_are_the_trees_printed(sentences, wrapper, is_tagged):
    tags = [[f"T{len(word)}" for word in row] for row in sentences] if is_tagged else None
    parser = guesser(wrapper)
    trees = parser.parse_batch(sentences, tags)
    assert [list(tree.words if tree else ()) for tree in trees] == sentences
    assert parser.parse_to_text(sentences, tags) == [str(tree or "") for tree in trees]


def test_no_sentences_give_no_trees():
    assert guesser().parse_to_text([]) == guesser().parse_batch([]) == []


def test_helpers_change_no_tree(stored, helped, monkeypatch):
    parser = Parser.load(stored / "v1-spans.parser", device="cpu")
    sentences = ["Le chat dort " * (number % 4) for number in range(40)]
    threads, batch = set(), Batcher.batch
    monkeypatch.setattr(
        Batcher, "batch", lambda *given: threads.add(threading.get_ident()) or batch(*given)
    )
    printed = parser.parse_to_text(sentences)
    assert threading.get_ident() not in threads
    assert printed == [str(parser.parse(text)) if text else "" for text in sentences]


@pytest.mark.parametrize(
    ("owner", "stage"),
    [(Batcher, "batch"), (Network, "predict"), (pipeline.Pipeline, "_assembled")],
)
def test_a_failure_in_any_stage_stops_every_thread(helped, monkeypatch, owner, stage):
    calls, work, before = [], getattr(owner, stage), threading.active_count()

    def failing(*given):
        calls.append(stage)
        if len(calls) == 3:
            raise ls.InputError("planted")
        return work(*given)

    monkeypatch.setattr(owner, stage, failing)
    with pytest.raises(ls.InputError, match="planted"):
        guesser().parse_batch(["a b c d e"] * 50)
    assert threading.active_count() == before
    assert len(calls) < 6


@pytest.mark.parametrize(
    ("good", "bad", "flags", "cause"),
    [
        (b"Le chat dort", b"caf\xe9", [], "not UTF-8"),
        (b"Le/D chat/N dort/V", b"Le/D chat", ["--tagged"], "expected word/TAG, found 'chat'"),
        (b"Le chat dort", b"chat " * 99, [], "there is not enough memory"),
    ],
)
def test_the_trees_before_a_bad_line_are_printed(
    stored, write, helped, monkeypatch, capfd, good, bad, flags, cause
):
    predict = Network.predict

    def small_memory(network, batch):
        if batch.lengths.max() > 50:
            raise RuntimeError("CUDA out of memory")
        return predict(network, batch)

    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(Network, "predict", small_memory)
    path = write(b"\n".join([good] * 11 + [bad] + [good] * 9))
    model = ["--model", str(stored / "v1-spans.parser"), "--device", "cpu"]
    assert main(["parser", "parse", *model, str(path), *flags]) == 1
    printed, message = capfd.readouterr()
    assert printed == TREE * 11
    assert f"{path}, line 12: {cause}" in message


def test_a_file_is_handed_over_in_the_amounts_that_the_parser_likes(
    stored, write, helped, monkeypatch, capfd
):
    sizes = []
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(Parser, "parse_to_text", lambda _, lines: sizes.append(len(lines)) or lines)
    path = write("".join(f"{number:099}\n" for number in range(30_000)))
    main(["parser", "parse", "--model", str(stored / "v1-spans.parser"), "--device=cpu", str(path)])
    assert capfd.readouterr().out == path.read_text()
    assert len(sizes) == 2
    assert sizes[0] >= 20_000


@pytest.mark.parametrize("seed", range(20))
def test_each_group_is_as_full_as_its_limits_allow(seed):
    def fits(group):
        is_few = not most_sentences or len(group) <= most_sentences
        return is_few and (not most_words or len(group) * lengths[group].max() <= most_words)

    chance = np.random.default_rng(seed)
    order, lengths = chance.permutation(50), chance.integers(1, 12, 50)
    most_words, most_sentences = [0, 8, 40][seed % 3], [0, 4][seed % 2]
    groups = [group.tolist() for group in cut_up(order, lengths, most_words, most_sentences)]
    assert [number for group in groups for number in group] == order.tolist()
    assert all(fits(group) or len(group) == 1 for group in groups)
    assert not any(fits([*group, later[0]]) for group, later in pairwise(groups))
