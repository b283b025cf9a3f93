from .store import Store
from .vocabulary import Vocabulary

class BackendStore(Store):
    def __init__(self, source: object, order: int, vocabulary: Vocabulary | None) -> None: ...
