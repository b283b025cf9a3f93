"""The model that a `joshua.config` describes."""

import math
import re
from collections import Counter
from functools import partial
from pathlib import Path

from lmsearch._util.files import read_lines
from lmsearch._util.tokens import MOST_COUNTED_WORDS, first_words
from lmsearch.configs.joshua_syntax import (
    ALLOWED,
    USUAL,
    arguments_of,
    as_feature,
    keyed_settings,
    table_arguments,
)
from lmsearch.configs.model_files import ModelFile
from lmsearch.configs.peer import PeerFrontend, label_probabilities, numbered_lines
from lmsearch.configs.settings import ConfigLine, ConfigLines
from lmsearch.errors import InputError
from lmsearch.forest.conventions import conventions_of
from lmsearch.lattices.lattice import Lattice
from lmsearch.scfg.dialects import DIALECTS, UNKNOWN_WORD_SCORE, Copy, Copying, Glue, Style
from lmsearch.scfg.grammar import Grammar, words_to_translate
from lmsearch.scfg.loading import Rules, warn
from lmsearch.scfg.markup import Segment, fields_of, respelled
from lmsearch.scfg.tables import Table, next_index, with_index
from lmsearch.translating.frontends import Reading

DIALECT, CONVENTIONS = DIALECTS["joshua"], conventions_of("joshua")
DEFAULT_MOST_TRANSLATIONS = 20
DEFAULT_MOST_WORDS = 200
GLUE_SPAN = -1

MODEL_ARGUMENTS = ("-lm_type", "-lm_order", "-lm_file", "-oov_feature", "-class_map", "-minimizing")

_LATTICE = re.compile(r"\s*\(\(\(")


class JoshuaFrontend(PeerFrontend):
    format = "joshua"

    def __init__(self, lines: list[ConfigLine], folder: Path) -> None:
        super().__init__(folder)
        # Its command looks beside the configuration, and its library in the current folder.
        self._folders = (folder / lines[0].path).resolve().parent, folder
        lines = [line for line in lines if not line.value.startswith("#")]
        keyed = list(keyed_settings(lines))
        settings = ConfigLines(keyed)
        tables = [table_arguments(setting) for setting in settings.all("tm")]
        settings.allow(ALLOWED, USUAL)
        self._owned: list[tuple[str, str, range | None]] = []  # An owner, a feature, and arities.
        self._per_word, self._penalises_copies = CONVENTIONS.per_word, False
        self.absent |= {CONVENTIONS.word_penalty, "SourcePath"}
        for key, setting in keyed:
            if key in ("lm", "featurefunction"):
                self._add_feature(as_feature(setting) if key == "lm" else setting)
        self._read_grammar(settings, tables)
        self._read_input_settings(settings)
        self._settings, self._weight_lines = settings, [x for x in lines if "=" not in x.value]
        self.list_size = settings.get("topn")

    def own_weights(self) -> dict[str, float]:
        """Repeats add up in the weights file. Elsewhere the last one wins."""
        filed: Counter[str] = Counter()
        if (path := self._settings.get("weightsfile")) and path.value:
            for line in numbered_lines(self._file(path)):
                filed.update({} if line.value.startswith("//") else line.weights())
        weights: dict[str, float] = dict(filed)
        for line in [*self._weight_lines, *self._settings.all("weightoverwrite")]:
            weights |= line.weights()
        return weights

    def grammar_of(self, rules: Rules) -> Grammar:
        if not self._has_glue:
            glue = Glue(next_index(rules), self.goal, DIALECT.piece, partial(self._count, "glue"))
            glue.add_with_markers(self._default_label, [])
            rules = with_index(rules, glue.index)
        return self._grammar(rules, Copying(self._copies_of, True))

    def _read_lattice(self, lattice: Lattice) -> Reading:
        return Reading(respelled(lattice, self._spelled))

    def _read_segment(self, segment: Segment) -> Reading:
        text, *others = fields_of(segment.text)
        if others and others[0].strip():
            raise InputError("Joshua's 'source ||| target' forces the output, which is unsupported")
        if _LATTICE.match(text) and self._takes_lattices:
            return self._read_lattice(Lattice.from_plf(text, conventions="joshua"))
        if _LATTICE.match(text):
            warn("without lattice-decoding = true, a line that starts with ((( is only words")
        words = first_words(text, min(self._most_words, MOST_COUNTED_WORDS) + 1)
        if len(words) > self._most_words:
            warn(f"as in Joshua, a longer sentence is cut to maxlen, which is {self._most_words}")
        return Reading(words_to_translate(map(self._spelled, words[: self._most_words])))

    def _read_grammar(
        self, settings: ConfigLines, tables: list[tuple[ConfigLine, ConfigLines]]
    ) -> None:
        self.goal = _label(settings.text("goalsymbol", DIALECT.goal))
        self._default_label = _label(settings.text("defaultnonterminal", "X"))
        self._most_translations = settings.integer(
            "numtranslationoptions", DEFAULT_MOST_TRANSLATIONS
        )
        self._has_glue = False
        self.tables = [self._table(*table) for table in tables]
        listed = self._unknown_labels(settings.get("oovlist"))
        self._copy_scores = listed or {self._default_label: UNKNOWN_WORD_SCORE}
        self.copy_labels = list(self._copy_scores)

    def _read_input_settings(self, settings: ConfigLines) -> None:
        self._suffix = "_OOV" if settings.text("markoovs", "").lower() == "true" else ""
        self._most_words = settings.integer("maxlen", DEFAULT_MOST_WORDS)
        self._takes_lattices = settings.is_switched_on("latticedecoding")
        self._lowers = settings.is_switched_on("lowercase")

    def _table(self, setting: ConfigLine, arguments: ConfigLines) -> Table:
        owner = arguments.required("-owner", setting).value
        span = arguments.required("-maxspan", setting).integer(GLUE_SPAN)
        path = self._file(arguments.required("-path", setting), *self._folders)
        self._has_glue |= owner == "glue"
        style = Style(f"tm_{owner}", partial(self._count, owner), is_glue=span == GLUE_SPAN)
        return Table(partial(read_lines, path), style, max(span, 0), self._most_translations)

    def _unknown_labels(self, setting: ConfigLine | None) -> dict[str, float]:
        """From a file, or from the line itself."""
        if setting is None:
            return {}
        is_file = len(setting.value.split()) == 1
        lines = list(numbered_lines(self._file(setting))) if is_file else [setting]
        found = label_probabilities(lines)
        return {_label(label): math.log(p) for label, p in found.items() if p}

    def _add_feature(self, feature: ConfigLine) -> None:
        kind, arguments = arguments_of(feature)
        allowed: tuple[str, ...] = ()
        match kind.removesuffix("FF"):
            case "LanguageModel" | "StateMinimizingLanguageModel":
                allowed = MODEL_ARGUMENTS
                self._add_model(feature, arguments, cuts_order=kind.startswith("Language"))
            case "WordPenalty":
                allowed, value = ("-value",), arguments.get("-value")
                self._per_word = value.number() if value else self._per_word
                self.absent.discard(CONVENTIONS.word_penalty)
            case "OOVPenalty":
                self._penalises_copies = True
                self.declared.add("OOVPenalty")
            case "SourcePath":
                self.absent.discard("SourcePath")
                self.declared.add("SourcePath")
            case "PhrasePenalty":
                allowed = ("-owner",)
                self._owned.append((arguments.text("-owner", "pt"), "PhrasePenalty", None))
            case "ArityPhrasePenalty":
                allowed = ("-owner", "-min-arity", "-max-arity")
                owner, least, most = (arguments.required(key, feature) for key in allowed)
                arities = range(least.integer(), most.integer() + 1)
                self._owned.append((owner.value, "ArityPenalty", arities))
            case _:
                raise feature.unsupported()
        arguments.allow(allowed, {})

    def _add_model(self, feature: ConfigLine, arguments: ConfigLines, *, cuts_order: bool) -> None:
        name, toolkit = f"lm_{len(self.models)}", arguments.get("-lm_type")
        if toolkit and toolkit.value not in ("kenlm", "berkeleylm"):
            raise toolkit.unsupported()
        if "-oov_feature" not in arguments:
            self.absent.add(name + CONVENTIONS.unknown_suffix)
        classes = arguments.get("-class_map")
        self.models[name] = ModelFile(
            self._file(arguments.required("-lm_file", feature), *self._folders),
            order=arguments.integer("-lm_order", 0) if cuts_order else None,
            floor=UNKNOWN_WORD_SCORE if toolkit and toolkit.value == "berkeleylm" else None,
            classes=self._file(classes) if classes else None,
        )

    def _count(self, owner: str, gaps: int, _: int, target_words: int) -> dict[str, float]:
        features = {
            name: 1.0
            for rule_owner, name, arities in self._owned
            if rule_owner == owner and (arities is None or gaps in arities)
        }
        if surplus := (self._per_word - CONVENTIONS.per_word) * target_words:
            features[CONVENTIONS.word_penalty] = surplus  # Search adds the usual value.
        return features

    def _copies_of(self, word: str) -> list[Copy]:
        target, counted = (word + self._suffix,), self._count("oov", 0, 1, 1)
        copies = [
            self._copy(
                label,
                target,
                counted | {"OOVPenalty": score} if self._penalises_copies else counted,
            )
            for label, score in self._copy_scores.items()
        ]
        return sorted(copies, key=lambda copy: -copy.estimate)[: self._most_translations or None]

    def _spelled(self, token: str) -> str:
        """Without any annotation, as in `word[pos=NN]`."""
        start = token.rfind("[", 1, max(token.rfind("]") - 1, 0))
        word = token[:start] if start > 0 else token
        return word.lower() if self._lowers else word


def _label(text: str) -> str:
    return text[1:-1] if text.startswith("[") and text.endswith("]") else text
