class GramCache:
    queries: int
