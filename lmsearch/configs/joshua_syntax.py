"""What a `joshua.config` can hold: lines of `option = value`, and of `name weight`."""

import re
from collections.abc import Iterator

from lmsearch.configs.settings import ConfigLine, ConfigLines

# An option's case, hyphens and underscores do not matter.
OBEYED = {
    *("tm", "lm", "featurefunction", "weightsfile", "weightoverwrite", "goalsymbol", "oovlist"),
    *("defaultnonterminal", "markoovs", "numtranslationoptions", "maxlen", "lowercase"),
    "latticedecoding",
}
SEARCH = {
    *("poplimit", "threads", "numparalleldecoders", "amortize", "nodotchart", "cachedrulessize"),
    *("reorderinglimit", "rescoreforestweight"),
}
REPORTS = {"topn", "useuniquenbest", "outputformat", "includealignindex", "nbestlist", "v"}
WITHOUT_EFFECT = {  # In Joshua too.
    *("trueoovsonly", "filtergrammar", "constrainparse", "useposlabels", "fuzzymatching"),
    *("weightfile", "usesentspecifictm", "addcombinedcost", "usetreenbest", "usekenlm"),
    *("usecubeprune", "usebeamandthresholdprune", "regexpgrammar"),
}
ALLOWED = OBEYED | SEARCH | REPORTS | WITHOUT_EFFECT
USUAL = {"search": ["cky"], "parse": ["false"], "inputtype": ["plain"]}

_ARGUMENT = re.compile(r"-[A-Za-z]\S+")


def keyed_settings(lines: list[ConfigLine]) -> Iterator[tuple[str, ConfigLine]]:
    for line in lines:
        name, sign, value = map(str.strip, line.value.partition("="))
        if sign:
            yield re.sub("[-_]", "", name).lower(), line.part(f"{name} = ", value)


def arguments_of(setting: ConfigLine) -> tuple[str, ConfigLines]:
    """Reads `Kind -key value -switch`."""
    kind, *tokens = setting.value.split() or [""]
    arguments: list[ConfigLine] = []
    for token in tokens:
        if _ARGUMENT.fullmatch(token):
            arguments.append(setting.part(f"{token} "))
        elif arguments and not arguments[-1].value:
            arguments[-1] = setting.part(arguments[-1].name, token)
        else:
            raise setting.error(f"expected an argument's -name, not {token[:40]!r}")
    return kind, ConfigLines((argument.name.strip(), argument) for argument in arguments)


def table_arguments(setting: ConfigLine) -> tuple[ConfigLine, ConfigLines]:
    named = setting
    match setting.value.split():
        case [kind, owner, span, path] if not owner.startswith("-"):  # The older form.
            named = setting.part(
                setting.name, f"{kind} -owner {owner} -maxspan {span} -path {path}"
            )
    kind, arguments = arguments_of(named)
    if kind in ("moses", "phrase"):
        raise setting.part(setting.name, kind).unsupported(": it is for phrase-based decoding")
    if kind not in ("thrax", "hiero"):
        raise setting.part(setting.name, kind).unsupported()
    arguments.allow(("-owner", "-maxspan", "-path"), {})
    return setting, arguments


def as_feature(model: ConfigLine) -> ConfigLine:
    """Of the older form, `lm = TYPE ORDER MINIMIZE _ _ FILE`."""
    match model.value.split():
        case [_, _, "true", _, _, path]:
            return model.part(model.name, f"StateMinimizingLanguageModel -lm_file {path}")
        case [toolkit, order, _, _, _, path]:
            arguments = f"-lm_type {toolkit} -lm_order {order} -lm_file {path}"
            return model.part(model.name, f"LanguageModel {arguments}")
    raise model.error("expected lm = TYPE ORDER true|false false 100 FILE")
