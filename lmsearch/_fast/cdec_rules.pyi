from .grammar import GrammarIndex
from .lines import Lines

def read_cdec_rules(lines: Lines, grammar: GrammarIndex) -> None: ...
