"""A translator that comes from files, and pickles as their paths."""

from typing import Any, TypeVar

from lmsearch._util.pickles import check_version
from lmsearch.errors import InputError
from lmsearch.translating.translator import PICKLE_VERSION, Translator

Same = TypeVar("Same", bound="LoadedTranslator")


class LoadedTranslator(Translator):
    _origin: dict[str, Any]  # The arguments of `_reload`, with the path first.
    _digest: str  # Of the files.
    _as_loaded: dict[str, Any]

    def __init__(self) -> None:
        raise TypeError(f"use {type(self).__name__}.load")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} in {next(iter(self._origin.values()))}>"

    def __getstate__(self) -> dict[str, Any]:
        arguments = self._arguments().items()
        changes = {name: value for name, value in arguments if value is not self._as_loaded[name]}
        files = {"origin": self._origin, "digest": self._digest}
        return {"version": PICKLE_VERSION, **files, "changes": changes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = state if "version" in state else {"version": 1, "origin": state, "changes": {}}
        check_version(state, PICKLE_VERSION, "translator")
        loaded = self._reload(**state["origin"])
        if state.get("digest", loaded._digest) != loaded._digest:
            raise InputError(f"{repr(loaded)[1:-1]} has changed since it was pickled; load it anew")
        vars(self).update(vars(loaded.replace(**state["changes"])))

    @classmethod
    def _reload(cls: type[Same], **origin: Any) -> Same:
        raise NotImplementedError

    @classmethod
    def _of(cls: type[Same], origin: dict[str, Any], digest: str, *arguments: Any) -> Same:
        loaded = cls.__new__(cls)
        cls._start(loaded, *arguments)
        loaded._origin, loaded._digest, loaded._as_loaded = origin, digest, loaded._arguments()
        return loaded
