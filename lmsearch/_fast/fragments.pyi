from collections.abc import Iterable

from .store import Store
from .text import Marker

_Tokens = tuple[str | Marker, ...]
_State = tuple[_Tokens, _Tokens, bool, bool]

def score_tokens(store: Store, tokens: _Tokens) -> tuple[float, _State]: ...
def join_states(store: Store, states: Iterable[_State]) -> tuple[float, _State]: ...
