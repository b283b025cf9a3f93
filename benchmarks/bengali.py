"""The Bengali workloads, in Joshua's format: hierarchical, and with target syntax."""

import re
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measuring import LMSEARCH, Run, best_scores, lines_of, run, take_turns
from workloads import kbest_scores, run_cdec

import lmsearch as ls
from lmsearch.testing import rescore

MAX_SPAN = 12
CDEC_BEAM = 30  # For each label of each span, as in the best known scores.


def scores_of(folder: Path, search: object) -> list[float]:
    lm, weights = ls.load(folder.parent / "lm.arpa.gz"), ls.Weights.load(folder / "weights")
    grammar = ls.Grammar.load(folder / "grammar.gz", format="joshua", glue=folder / "glue")
    forests = (grammar.parse(line, MAX_SPAN) for line in lines_of(folder / "input.bn"))
    found = (ls.decode(forest, lm, weights, search).best for forest in forests)
    return [rescore(best, lm, weights, conventions="joshua") for best in found]


def command(folder: Path, input: Path, *options: object) -> Run:
    return run(
        *(*LMSEARCH, "decode", input, "--lm", folder.parent / "lm.arpa.gz", "--format", "joshua"),
        *("--grammar", folder / "grammar.gz", "--glue", folder / "glue"),
        *("--weights", folder / "weights", "--max-span", MAX_SPAN, "--kbest", 1, *options),
    )


def cdec_command(program: Path, folder: Path, input: Path, scratch: Path) -> Run:
    """The same model in cdec's terms. Its scores differ only by the markers' word penalty."""
    labels = re.findall(
        r"\|\|\| \[GOAL,1\] \[(\S+),2\] \|\|\| \[", "\n".join(lines_of(folder / "glue"))
    )
    glue = [f"[GOAL] ||| [{label},1] ||| [1] ||| Glue=1\n" for label in labels]
    glue += [f"[GOAL] ||| [GOAL,1] [{label},2] ||| [1] [2] ||| Glue=1\n" for label in labels]
    (scratch / "glue").write_text("".join(glue), encoding="utf-8")
    ours = ls.Weights.load(folder / "weights")
    weights = {
        name.replace("tm_pt", "PhraseModel"): -w for name, w in ours.items() if "_pt_" in name
    }
    weights |= {"LanguageModel": ours["lm_0"], "WordPenalty": ours["WordPenalty"]}
    weights |= {"Glue": ours["tm_glue_0"], "PassThrough": -100 * ours["OOVPenalty"]}
    (scratch / "weights").write_text("".join(f"{name} {w}\n" for name, w in weights.items()))
    return run_cdec(
        *(program, folder / "grammar.gz", folder.parent / "lm.arpa.gz", CDEC_BEAM, input),
        *("-w", scratch / "weights", "--scfg_max_span_limit", MAX_SPAN, "--goal", "GOAL"),
        *("--scfg_no_hiero_glue_grammar", "--scfg_extra_glue_grammar", scratch / "glue"),
        *("--scfg_default_nt", "OOV"),
    )


def bengali_rows(
    data: Path, cdec: Path, sentences: int, scratch: Path, rounds: int
) -> Iterator[list[str]]:
    hiero, samt = data / "bengali/hiero", data / "bengali/samt"
    best = best_scores(hiero / "best.tsv")
    pairs = zip(scores_of(hiero, ls.Incremental(1000)), best, strict=True)
    near = sum(abs(score - top) <= 0.01 for score, top in pairs)
    yield ["Bengali `hiero`, incremental at beam 1000", f"{near} scores within 0.01", "", ""]
    for folder in hiero, samt:
        whole = partial(command, folder, folder / "input.bn", "--search")
        runs = take_turns(rounds, {s: partial(whole, s) for s in ("auto", "coarse-to-fine")})
        seconds = [statistics.median(run.seconds for run in some) for some in runs.values()]
        figures = [
            f"{name}: {time:.2f} s, {some[0].megabytes:.0f} MB, "
            f"mean {statistics.fmean(kbest_scores(some[0].output)):.4f}"
            for time, (name, some) in zip(seconds, runs.items(), strict=True)
        ]
        known = statistics.fmean(best_scores(folder / "best.tsv"))
        title = f"Bengali `{folder.name}`, whole command, best known mean {known:.4f}"
        yield [title, *figures, f"{seconds[1] / seconds[0]:.1f}"]
    part = scratch / "part.bn"
    part.write_text("\n".join(lines_of(samt / "input.bn")[:sentences]) + "\n", encoding="utf-8")
    ours, theirs = command(samt, part), cdec_command(cdec, samt, part, scratch)
    markers = -2 * 0.4342945 * ls.Weights.load(samt / "weights")["WordPenalty"]
    means = [statistics.fmean(kbest_scores(done.output)) for done in (ours, theirs)]
    yield [
        f"Bengali `samt`, first {sentences} sentences",
        f"{ours.seconds:.1f} s, {ours.megabytes:.0f} MB, mean {means[0]:.4f}",
        f"cdec: {theirs.seconds:.1f} s, {theirs.megabytes:.0f} MB, mean {means[1] + markers:.4f}",
        f"{theirs.seconds / ours.seconds:.1f}",
    ]
