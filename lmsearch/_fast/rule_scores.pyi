LANGUAGE_MODEL: str
UNKNOWN_WORDS: str
WORD_PENALTY: str

class RuleScores: ...
