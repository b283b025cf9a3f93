"""`lmsearch rescore`."""

import math

import pytest
from pytest import approx

CDEC = "0 ||| cat the ||| F=1 G=2 ||| -1\n0 ||| the cat ||| F=2 ||| -1.5 ||| 0-0\n"
CDEC += "1 |||  |||  ||| -inf\n"
MOSES = "0 ||| cat the  ||| F= 1 G= 2 3 ||| -1\n0 ||| the cat  ||| F= 2 G= 0 0 ||| -1.5\n"


def fields(done):
    return [line.split(" ||| ") for line in done.stdout.splitlines()]


@pytest.mark.parametrize(("text", "sign", "scale"), [(CDEC, "=", 1), (MOSES, "= ", math.log(10))])
def test_it_adds_a_feature_and_sorts_again(command, samples, tiny_lm, text, sign, scale):
    rows = fields(command("rescore", "--lm", f"New={samples}/tiny.arpa", "--weight", 2, stdin=text))
    value = scale * tiny_lm.score("the cat")
    assert [row[1] for row in rows[:2]] == ["the cat", "cat the"]
    assert float(rows[0][2].rpartition(f" New{sign}")[2]) == approx(value)
    assert float(rows[0][3]) == approx(2 * value - 1.5)
    assert (rows[0][4:], len(rows)) == ((["0-0"], 3) if text is CDEC else ([], 2))


def test_a_file_of_weights_scores_every_feature_afresh(command, samples, write):
    options = "--lm", f"New={samples}/tiny.arpa", "--weights", write("F 1\nG_1 5\nNew 0\n")
    assert [row[3] for row in fields(command("rescore", *options, stdin=MOSES))] == ["16", "2"]
    assert command("rescore", *options, "--best", stdin=CDEC).stdout == "the cat\n\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("the cat\n", "line 1: expected id"),
        ("0 ||| a ||| b ||| F=1 ||| -1\n", "line 1: expected id"),
        ("0 ||| a ||| F=nan ||| -1\n", "line 1: a score or a feature is not finite"),
        ("0 ||| a ||| New=1 ||| -1\n", "line 1: it has New already"),
        (
            "0 ||| a |||  ||| 0\n1 ||| a |||  ||| 0\n0 ||| b |||  ||| 0\n",
            "line 3: the entries of sentence 0",
        ),
        ("2 ||| a |||  ||| 0\n", "has no sentence 2"),
    ],
)
def test_a_bad_list_is_named(command, samples, write, text, message):
    options = "--lm", f"New={samples}/tiny.arpa", "--source", write("a\nb\n")
    assert message in command("rescore", *options, stdin=text, status=1).stderr


def test_names_and_marks_as_moses_prints_them(command, samples, tiny_lm, write):
    settings = (
        "[feature]\nPhraseDictionaryMemory name=PT num-features=2\n[weight]\nPT= 2 3\nNew= 1\n"
    )
    options = "--lm", f"New={samples}/tiny.arpa", "--weights", write(settings)
    line = "0 ||| <s> the |0-0| cat |1-1| </s> ||| PT: -1 -2 d: 1 ||| 0\n"
    done = command("rescore", *options, stdin=line)
    assert float(fields(done)[0][3]) == approx(math.log(10) * tiny_lm.score("the cat") - 8)
    assert (" New: -" in done.stdout, "the feature d has no weight" in done.stderr) == (True, True)
    assert (
        "needs names"
        in command("rescore", *options, stdin="0 ||| a ||| 1 2 ||| 0", status=1).stderr
    )
