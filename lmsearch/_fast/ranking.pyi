from .space import Space

MAX_DERIVATION_SIZE: int

class Ranker:
    def __init__(self, space: Space, unique: bool) -> None: ...
    def find(self, hypothesis: int, rank: int) -> int | None: ...
