"""NumPy's strings and integers work wherever Python's do."""

import numpy as np
import pytest

import lmsearch as ls
from lmsearch import backends, trees

WEIGHTS = {"LanguageModel": 1}
RULE = "[N] ||| chat ||| cat ||| F=1"


def decoded(s, i, lm, make_search):
    forest = ls.Forest(conventions=s("cdec"))
    word = forest.add([ls.Edge([s("man")], i(1), {s("F"): i(2)})], label=s("N"), span=(i(0), i(1)))
    edge = ls.Edge([s("the"), i(0)], source=[i(0), s("le")], alignment=[(i(1), i(0))])
    forest.add([ls.Bundle([edge, ls.Edge([i(0)])])(word, score=i(1), features={s("G"): i(1)})])
    models = {s("A"): lm, s("B"): ls.MappedModel(lm, {s("man"): s("the"), s("the"): i(3)})}
    weights = {s("A"): i(1), s("B"): 0.5, s("F"): 1}
    result = ls.decode(forest, models, weights, make_search(i(60)))
    posteriors = ls.Posteriors(result.to_forest(), weights, i(1))
    return result.kbest(i(2)), result.mbr(i(2)), posteriors.sample(i(2), i(1))


def charted(s, i, lm):
    chart = ls.Chart(lm, WEIGHTS, ls.CubePruning(i(5), s("pop")))
    cell = chart.fill([ls.Edge(s("the man"))], label=s("N"), span=np.array([0, 1]), beam=i(2))
    return chart.finish(cell).best


def parsed(s, i, lm):
    grammar = ls.Grammar.from_rules(s(RULE), format=s("cdec"), goal=s("N"), default_label=s("N"))
    forests = [grammar.parse(s("chat"), i(3), tree=s("(N chat)")), grammar.parse([s("chat")])]
    lattice = ls.Lattice([(i(0), i(1), s("chat"), {s("F"): i(1)})], i(0), i(1))
    forests += [grammar.parse(lattice), lattice.to_forest()]
    forests.append(ls.Lattice.from_plf(s("((('a',0,1),),)")).to_forest())
    return [ls.decode(forest, lm, WEIGHTS).best for forest in forests]


class Named:
    def __init__(self, s, i):
        self.name, self.answer = s("Own"), ({s("Part"): i(2)}, i(1))

    def score(self, edge, children):
        return self.answer


def featured(s, i, lm):
    chart = ls.Chart(lm, WEIGHTS, features=[Named(s, i)])
    return chart.finish(chart.fill([ls.Edge("man")])).best


USES = {
    "fragment": lambda s, i, lm: (lm.fragment([s("the")]), lm.fragment(s("the man"))),
    "score": lambda s, i, lm: (lm.score(s("the man")), lm.score([s("the")]), s("the") in lm),
    "batch": lambda s, i, lm: lm.score_batch([s("the"), [s("man")]], threads=i(2)).tolist(),
    "explain": lambda s, i, lm: (lm.explain([s("the")]), lm.top_words([s("the")], i(2))),
    "encode": lambda s, i, lm: lm.score_ids(list(map(i, lm.encode([s("the")])))).tolist(),
    "estimate": lambda s, i, lm: ls.estimate(
        [s("a b"), [s("b")]], i(2), smoothing=s("witten-bell"), rest=s("upper")
    ).score("a b"),
    "mixture": lambda s, i, lm: ls.Mixture([lm, lm], [i(1), i(3)]).top_words(s("the"), i(2)),
    "backend": lambda s, i, lm: ls.LanguageModel(
        backends.Dictionary({s("a"): i(-1), (s("a"), s("a")): -0.5})
    ).score([s("a")] * 2),
    "bottom up": lambda s, i, lm: decoded(s, i, lm, ls.Incremental),
    "coarse to fine": lambda s, i, lm: decoded(s, i, lm, ls.CoarseToFine),
    "left to right": lambda s, i, lm: decoded(s, i, lm, ls.LeftToRight),
    "chart": charted,
    "grammar": parsed,
    "feature": featured,
    "tree": lambda s, i, lm: (
        str(ls.Tree([s("a")], [s("D")], [(s("NP"), i(0), i(1))])),
        trees.binarize(ls.Tree.parse(s("(S (A a) (B b) (C c))"))),
    ),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("integer", [np.int64, np.int32])
def test_the_result_is_the_same(use, integer, toy_lm):
    assert USES[use](np.str_, integer, toy_lm) == USES[use](str, int, toy_lm)
