from .grammar import GrammarIndex
from .outline import Outline
from .parse_input import ParseInput
from .rule_scores import RuleScores

def parse(
    source: ParseInput, estimates: RuleScores | None = None, most_labels: int = 0
) -> Outline: ...
def prepare_all(grammar: GrammarIndex, estimates: RuleScores) -> None: ...
