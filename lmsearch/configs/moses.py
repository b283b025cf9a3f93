"""The model that a `moses.ini` describes."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import digits

from lmsearch._util.files import StrPath, read_lines
from lmsearch.configs.model_files import ModelFile
from lmsearch.configs.moses_syntax import YES, arguments_of, check_mapping, settings_of
from lmsearch.configs.peer import NO_SPAN_LIMIT, PeerFrontend, label_probabilities, numbered_lines
from lmsearch.configs.settings import ConfigLine, ConfigLines
from lmsearch.errors import FormatError, InputError, LimitError
from lmsearch.forest.conventions import LN_10, conventions_of
from lmsearch.forest.moses_ini import Declared, declared_in, with_model_names
from lmsearch.lattices.lattice import Lattice
from lmsearch.scfg.dialects import UNKNOWN_WORD_SCORE, Copy, Copying, Style
from lmsearch.scfg.grammar import Grammar, words_to_translate
from lmsearch.scfg.loading import Rules, warn
from lmsearch.scfg.markup import Segment
from lmsearch.scfg.moses_input import has_tree, read_elements
from lmsearch.scfg.tables import Table
from lmsearch.translating.frontends import Reading

CONVENTIONS = conventions_of("moses")
DEFAULT_MAX_SPAN = 20
DEFAULT_MOST_TRANSLATIONS = 20
MOST_SCORES = 10_000
UNKNOWN_PENALTY = "UnknownWordPenalty0"


class MosesFrontend(PeerFrontend):
    format = "moses"

    def __init__(self, lines: list[ConfigLine], folder: Path) -> None:
        super().__init__(folder)
        self._path, settings = lines[0].path, settings_of(lines)
        self._values: dict[str, list[str]] = {}  # By feature, the names of its values.
        self._penalties: dict[str, list[str]] = {}  # By kind, the features.
        self._read_features(settings)
        check_mapping(settings.all("mapping"), len(self.tables))
        self._read_unknown_words(settings)
        self._read_input_settings(settings)
        self._settings = settings
        self.list_size = next(iter(settings.all("n-best-list")[1:]), None)  # After its file.

    def own_weights(self) -> dict[str, float]:
        weights = {self._unknown_penalty: 1.0}
        if filed := self._settings.get("weight-file"):  # As in Moses, [weight] wins over it.
            weights |= self.other_weights(self._file(filed))
        for line in self._settings.all("weight"):
            given, names = line.weights(), self._values.get(line.value.partition("=")[0].strip())
            if names and len(given) != len(names):
                raise line.error(f"the feature has {len(names)} value(s)")
            weights.update(zip(names or given, given.values(), strict=True))
        for feature, names in self._values.items():
            if names[0] not in weights:
                warn(f"{self._path}: {feature:.80} has no [weight], so as in Moses it gets 1")
                weights |= dict.fromkeys(names, 1.0)
        return weights

    def other_weights(self, given: StrPath | Mapping[str, float]) -> Mapping[str, float]:
        weights = with_model_names(super().other_weights(given), self.models)
        return {self._unknown_penalty: 1.0, **weights}

    def grammar_of(self, rules: Rules) -> Grammar:
        if not any(layer.index.has_word(" <s>") for layer in rules.layers):
            raise FormatError(self._path, None, "no table has glue, whose rules start with <s>")
        goals = filter(None, (layer.index.final_label(glue=False) for layer in rules.layers))
        rules = replace(rules, goal=[rules.goal, *goals][-1])
        return self._grammar(rules, Copying(self._copies_of, self._copies_known), any_goal=True)

    def _read_lattice(self, lattice: Lattice) -> Reading:
        raise InputError("Moses's chart decoder takes no lattices")

    def _read_segment(self, segment: Segment) -> Reading:
        words = self._words_of(segment.text)
        if self._delimiter != "none":
            words = [word.partition(self._delimiter)[0] or word for word in words]
        return Reading(words_to_translate(words))

    def _words_of(self, text: str) -> list[str]:
        if not self._has_tags and not has_tree(text):
            return list(words_to_translate(text))
        try:
            words, elements = read_elements(text)
        except InputError as error:
            if isinstance(error, LimitError) or has_tree(text):
                raise
            return list(words_to_translate(text))  # As Moses takes a word such as <unk>.
        if self._obeys_tags and any(each.attributes.get("translation") for each in elements):
            raise InputError("a tag's translation= is not supported")
        return words

    def _read_features(self, settings: ConfigLines) -> None:
        lines = settings.all("feature")
        declared = list(declared_in(line.value for line in lines))
        arguments = list(map(arguments_of, lines, declared))
        spans = (s.part(s.name, t) for s in settings.all("max-chart-span") for t in s.value.split())
        for line, feature, given in zip(lines, declared, arguments, strict=True):
            if feature.name in self._values:
                raise line.error(f"two features are named {feature.name:.80}")
            self._values[feature.name] = [feature.name]
            if feature.family == "LM":
                self._add_model(line, feature, given)
            elif feature.family == "TranslationModel":
                self._add_table(line, feature.name, given, next(spans, None))
            else:
                self._penalties.setdefault(feature.kind, []).append(feature.name)
        if CONVENTIONS.word_penalty not in self._penalties.get("WordPenalty", []):
            self.absent.add(CONVENTIONS.word_penalty)

    def _add_model(self, line: ConfigLine, feature: Declared, arguments: ConfigLines) -> None:
        unknown = feature.name + CONVENTIONS.unknown_suffix
        if arguments.text("oov-feature", "0").lower() in YES:
            self._values[feature.name].append(unknown)
        else:
            self.absent.add(unknown)
        path = self._file(arguments.required("path", line))
        self.models[feature.name] = (
            ModelFile(path)  # It ignores order=.
            if feature.kind == "KENLM"
            else ModelFile(path, arguments.integer("order", 0), UNKNOWN_WORD_SCORE / LN_10)
        )

    def _add_table(
        self, line: ConfigLine, name: str, given: ConfigLines, span: ConfigLine | None
    ) -> None:
        scores = count.integer(1) if (count := given.get("num-features")) else 1
        if scores > MOST_SCORES:
            raise line.error(f"a table has at most {MOST_SCORES:,} scores")
        self._values[name] = [f"{name}_{n}" for n in range(scores)] if scores > 1 else [name]
        self.tables.append(
            Table(
                partial(read_lines, self._file(given.required("path", line))),
                Style(name, self._count, scores=scores, skips_unary=True),
                (span.integer() if span else DEFAULT_MAX_SPAN) or NO_SPAN_LIMIT,
                given.integer("table-limit", DEFAULT_MOST_TRANSLATIONS),
            )
        )

    def _read_unknown_words(self, settings: ConfigLines) -> None:
        labels = [label for line in settings.all("non-terminals") for label in line.value.split()]
        found = {(labels or ["X"])[0]: 0.0}
        if listed := settings.get("unknown-lhs"):
            found = label_probabilities(list(numbered_lines(self._file(listed))))
            if not found:
                raise listed.error("the file has no labels")
        least = math.exp(UNKNOWN_WORD_SCORE)
        self._copy_scores = {label: math.log(max(p, least)) for label, p in found.items()}
        self.copy_labels = list(found)
        self._unknown_penalty, *_ = self._penalties.get("UnknownWordPenalty", [UNKNOWN_PENALTY])
        self.declared.add(self._unknown_penalty)
        self._drops_unknown = settings.text("drop-unknown", "0").lower() in YES
        self._copies_known = settings.text("always-create-direct-transopt", "0").lower() in YES

    def _read_input_settings(self, settings: ConfigLines) -> None:
        policy = settings.text("xml-input", "pass-through")
        self._has_tags = settings.text("inputtype", "0") == "3" or policy != "pass-through"
        self._obeys_tags = policy != "ignore"
        self._delimiter = settings.text("factor-delimiter", "|")

    def _count(self, _gaps: int, _source_words: int, target_words: int) -> dict[str, float]:
        features = dict.fromkeys(self._penalties.get("PhrasePenalty", []), 1.0)
        for name in self._penalties.get("WordPenalty", []):
            if name != CONVENTIONS.word_penalty:  # Search knows only that name.
                features[name] = CONVENTIONS.per_word * target_words
        return features

    def _copies_of(self, word: str) -> list[Copy]:
        target: tuple[str, ...] = (word,)
        scores = self._copy_scores
        if self._drops_unknown and set(word).isdisjoint(digits):
            target, scores = (), {self.copy_labels[-1]: UNKNOWN_WORD_SCORE}
        counted = self._count(0, 1, len(target))
        return [
            self._copy(label, target, {self._unknown_penalty: score, **counted})
            for label, score in scores.items()
        ]
