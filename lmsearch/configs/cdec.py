"""A `cdec.ini`: lines of `option=value`."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from lmsearch._util.files import read_lines
from lmsearch.configs.model_files import ModelFile
from lmsearch.configs.peer import PeerFrontend
from lmsearch.configs.settings import ConfigLine, ConfigLines
from lmsearch.forest.conventions import conventions_of
from lmsearch.lattices.lattice import Lattice
from lmsearch.scfg.dialects import DIALECTS, Copy, Copying, Features, Glue
from lmsearch.scfg.grammar import Grammar, words_to_translate
from lmsearch.scfg.loading import Rules
from lmsearch.scfg.markup import Segment, fields_of, quoting_nothing, segment_files
from lmsearch.scfg.parsing import DEFAULT_MAX_SPAN
from lmsearch.scfg.tables import Table, next_index, with_index, with_table
from lmsearch.translating.frontends import Reading
from lmsearch.trees.tree import Tree

DIALECT, CONVENTIONS = DIALECTS["cdec"], conventions_of("cdec")
TOP_LABEL = "Goal"
DEFAULT_MOST_ARITY = 50
LENGTH_BASE = 1.6  # Of the logarithm that sorts words into `PassThrough_k`.

OBEYED = {
    *("formalism", "grammar", "weights", "feature_function", "goal", "scfg_default_nt"),
    *("scfg_max_span_limit", "scfg_extra_glue_grammar", "scfg_no_hiero_glue_grammar"),
    *("add_pass_through_rules", "add_extra_pass_through_features"),
}
SEARCH = {
    *("intersection_strategy", "cubepruning_pop_limit", "density_prune", "beam_prune"),
    "scale_prune_srclen",
}
REPORTS = {
    *("k_best", "unique_k_best", "quiet", "warn_0_weight", "freeze_feature_set", "show_config"),
    *("show_weights", "show_tree_structure", "show_partition", "show_expected_length"),
}

_OF_SOME_INPUTS = re.compile(r"(LatticeCost|PassThrough|Arity)_[0-9]+$")
_LATTICE = re.compile(r"\s*\(\(\('")


class CdecFrontend(PeerFrontend):
    format = "cdec"

    def __init__(self, lines: list[ConfigLine], folder: Path) -> None:
        super().__init__(folder)
        settings = ConfigLines(_keyed(lines))
        formalism = settings.get("formalism")
        if formalism and formalism.value.lower() not in ("scfg", "t2s"):
            raise formalism.unsupported("; only scfg and t2s are")
        settings.allow(OBEYED | SEARCH | REPORTS, {})
        self._takes_trees = formalism is not None and formalism.value.lower() == "t2s"
        self._most_arity, self._counts_source = -1, False
        self.absent.add(CONVENTIONS.word_penalty)
        for feature in settings.all("feature_function"):
            self._add_feature(feature)
        self._read_grammar(settings)
        self.list_size = settings.get("k_best")
        self._weights_file = settings.get("weights")

    def own_weights(self) -> Mapping[str, float]:
        return self.other_weights(self._file(self._weights_file)) if self._weights_file else {}

    def read_tables(self) -> Rules:
        self.declared.update(filter(_OF_SOME_INPUTS.match, self.weights))
        return super().read_tables()

    def grammar_of(self, rules: Rules) -> Grammar:
        if self._takes_trees:
            return Grammar.load(self._paths, pass_through=self._passes_through)
        index = next_index(rules)
        if self._has_glue:
            glue = Glue(index, self.goal, DIALECT.piece, self._count)
            glue.add_without_markers(rules.default_label, is_movable=self.goal in rules.gap_labels)
        if self._most_arity > 0:  # cdec's rule over the whole forest counts too.
            Glue(index, TOP_LABEL, {}, self._count).add([self.goal], (0,), {})
            rules = replace(rules, goal=TOP_LABEL)
        copying = Copying(self._copies_of, True) if self._passes_through else None
        return self._grammar(with_index(rules, index), copying)

    def _read_segment(self, segment: Segment) -> Reading:
        text, grammar = fields_of(segment.text)[0], None
        if paths := segment_files(segment, self.folder, self.grammar_folders):
            with quoting_nothing():
                grammar = self._with_rules(paths)
        if self._takes_trees:
            tree = Tree.parse(text) if text.strip() else None
            return Reading(tree.words if tree else (), tree, grammar=grammar)
        words = Lattice.from_plf(text) if _LATTICE.match(text) else words_to_translate(text)
        return Reading(words, grammar=grammar)

    def _with_rules(self, paths: list[Path]) -> Grammar:
        if self._takes_trees:
            return self.grammar.with_rules(paths)
        rules = self.rules
        for path in paths:
            rules = with_table(rules, self._table(path), self.format)
        return self.grammar_of(rules)

    def _read_grammar(self, settings: ConfigLines) -> None:
        self.goal = settings.text("goal", DIALECT.goal)
        self.copy_labels = [settings.text("scfg_default_nt", "X")]
        self._max_span = settings.integer("scfg_max_span_limit", DEFAULT_MAX_SPAN)
        self._has_glue = not settings.is_switched_on("scfg_no_hiero_glue_grammar")
        self._passes_through = settings.is_switched_on("add_pass_through_rules")
        self._lengths = settings.integer("add_extra_pass_through_features", 0)
        self._paths = [self._file(grammar) for grammar in settings.all("grammar")]
        if not self._takes_trees:
            self.tables = [self._table(path) for path in self._paths]
            if glue := settings.get("scfg_extra_glue_grammar"):
                self.tables.append(self._table(self._file(glue), is_glue=True))

    def _table(self, path: Path, *, is_glue: bool = False) -> Table:
        count = self._count if self._counts_source or self._most_arity >= 0 else None
        style = replace(DIALECT.rules, count=count, is_glue=is_glue)
        return Table(partial(read_lines, path), style, self._max_span)

    def _add_feature(self, feature: ConfigLine) -> None:
        match feature.value.split():
            case ["KLanguageModel", *arguments]:
                self._add_model(feature, arguments)
            case ["WordPenalty"]:
                self.absent.discard(CONVENTIONS.word_penalty)
            case ["SourceWordPenalty"] if not self._takes_trees:
                self._counts_source = True
            case ["ArityPenalty", *most] if len(most) < 2 and not self._takes_trees:
                given = (feature.part("ArityPenalty ", text).integer() for text in most)
                self._most_arity = next(given, DEFAULT_MOST_ARITY)
            case _:
                raise feature.unsupported()

    def _add_model(self, feature: ConfigLine, arguments: list[str]) -> None:
        for flag in (text for text in arguments if text.startswith("-") and text != "-n"):
            raise feature.part("KLanguageModel ", flag).unsupported()
        match arguments:
            case ["-n", name, path] | [path, "-n", name]:
                pass
            case [path]:
                name = CONVENTIONS.model
            case _:
                raise feature.error("expected KLanguageModel [-n NAME] FILE")
        if name in self.models:
            raise feature.error(f"two models are named {name:.80}; give each its own, with -n")
        self.models[name] = ModelFile(self._file(feature.part("KLanguageModel ", path)))

    def _count(self, gaps: int, source_words: int, _: int) -> Features:
        features = {f"Arity_{gaps}": 1.0} if gaps <= self._most_arity else {}
        if self._counts_source and source_words:
            features["SourceWordPenalty"] = source_words * CONVENTIONS.per_word
        return features

    def _copies_of(self, word: str) -> list[Copy]:
        features = {**DIALECT.pass_through, **self._count(0, 1, 1)}
        if self._lengths:
            length = 1 + int(math.log(len(word), LENGTH_BASE))
            features[f"PassThrough_{min(length, self._lengths)}"] = 1.0
        return [self._copy(self.copy_labels[0], (word,), features)]


def _keyed(lines: list[ConfigLine]) -> Iterator[tuple[str, ConfigLine]]:
    for line in lines:
        if text := line.value.partition("#")[0]:
            name, sign, value = map(str.strip, text.partition("="))
            if not sign:
                raise line.error("expected option=value")
            yield name, line.part(f"{name}=", value)
