"""What a `moses.ini` can hold: lines under a `[setting]`."""

from collections.abc import Iterator

from lmsearch.configs.settings import ConfigLine, ConfigLines
from lmsearch.errors import FormatError
from lmsearch.forest.moses_ini import Declared, in_sections

CHART_SEARCHES = ("3", "5")
YES, NO = ("1", "true", "yes", "y"), ("0", "false", "no", "n")

OBEYED = {
    *("feature", "weight", "weight-file", "mapping", "max-chart-span", "search-algorithm"),
    *("non-terminals", "unknown-lhs", "drop-unknown", "always-create-direct-transopt"),
    *("xml-input", "factor-delimiter"),
}
SEARCH = {
    *("cube-pruning-pop-limit", "cube-pruning-diversity", "cube-pruning-lazy-scoring", "stack"),
    *("cube-pruning-deterministic-search", "beam-threshold", "translation-option-threshold"),
    *("rule-limit", "threads", "time-out", "segment-time-out", "no-cache", "clean-lm-cache"),
}
REPORTS = {
    *("verbose", "v", "description", "n-best-list", "n-best-list-file", "n-best-list-size"),
    *("n-best-factor", "labeled-n-best-list", "n-best-trees", "print-alignment-info", "print-id"),
    *("print-alignment-info-in-n-best", "translation-details", "tree-translation-details"),
}
WITHOUT_EFFECT = {  # On a chart decoder's in-memory tables.
    *("distortion-limit", "max-phrase-length", "max-trans-opt-per-coverage"),
    *("source-label-overlap", "default-non-term-for-empty-range-only", "s2t-parsing-algorithm"),
}
USUAL = {
    **dict.fromkeys(("input-factors", "output-factors", "decoding-graph-backoff"), ("0",)),
    **dict.fromkeys(("mark-unknown", "minimum-bayes-risk", "phrase-drop-allowed"), NO),
    "inputtype": ("0", "3"),
}
ANY_ARGUMENTS = {"name", "num-features", "tuneable", "tuneable-components", "verbosity"}
ARGUMENTS = {
    "KENLM": {"path", "order", "oov-feature", "lazyken", "load"},
    "SRILM": {"path", "order", "oov-feature"},
    "PhraseDictionaryMemory": {"path", "table-limit", "cache-size", "filterable"},
    **{kind: set[str]() for kind in ("WordPenalty", "PhrasePenalty", "UnknownWordPenalty")},
}
USUAL_ARGUMENTS = {
    **dict.fromkeys(("factor", "input-factor", "output-factor"), ("0",)),
    "per-phrase-table": NO,
}
ADVICE: dict[str | None, str] = {
    "LM": "; declare the model's ARPA file as KENLM",
    "TranslationModel": "; declare the table's text as PhraseDictionaryMemory",
}


def settings_of(lines: list[ConfigLine]) -> ConfigLines:
    settings = ConfigLines(_keyed(lines))
    _check_decoder(settings, lines[0].path)
    settings.allow(OBEYED | SEARCH | REPORTS | WITHOUT_EFFECT, USUAL)
    return settings


def check_mapping(steps: list[ConfigLine], tables: int) -> None:
    """Each table must be a decoding path of its own."""
    for number, step in enumerate(steps):
        fields = step.value.split()
        if "G" in fields or (fields[0] if fields[0].isdecimal() else "0") != str(number):
            raise step.unsupported(": several steps in a path are for factors")
    if steps and len(steps) != tables:
        raise steps[-1].error(f"{len(steps)} path(s) are given for {tables} table(s)")


def _keyed(lines: list[ConfigLine]) -> Iterator[tuple[str, ConfigLine]]:
    for section, line in in_sections(lines, lambda line: line.value):
        yield section, line.part(f"[{section}] ", line.value.partition("#")[0].strip())


def arguments_of(line: ConfigLine, feature: Declared) -> ConfigLines:
    """Reads `Kind key=value ...`."""
    if feature.kind not in ARGUMENTS:
        raise line.part(line.name, feature.kind).unsupported(ADVICE.get(feature.family, ""))
    pairs = [text.partition("=") for text in line.value.split()[1:]]
    arguments = ConfigLines((key, line.part(key + sign, value)) for key, sign, value in pairs)
    arguments.allow(ANY_ARGUMENTS | ARGUMENTS[feature.kind], USUAL_ARGUMENTS)
    return arguments


def _check_decoder(settings: ConfigLines, path: str) -> None:
    for old in settings.all("ttable-file"):
        raise old.unsupported("; update the file with Moses's convert-moses-ini-to-v2.perl")
    search = settings.get("search-algorithm")
    if search is None:
        cause = "with no [search-algorithm] 3, it is for phrase-based decoding"
        raise FormatError(path, None, f"{cause}, which is not supported")
    if search.value not in CHART_SEARCHES:
        kind = "phrase-based decoding" if search.value in ("0", "1") else "another decoder"
        raise search.unsupported(f": it is for {kind}, and only 3 and 5 are for the chart")
