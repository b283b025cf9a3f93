from .grammar import GrammarIndex
from .graph import Graph

def parse_words(
    grammar: GrammarIndex,
    words: tuple[str, ...],
    max_span: int,
    goal: str,
    pass_through_label: str | None,
) -> Graph: ...
