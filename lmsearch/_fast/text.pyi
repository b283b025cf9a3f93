from enum import Enum

class Marker(Enum):
    BOS = "<s>"
    EOS = "</s>"

def split_words(sentence: str) -> list[str]: ...
def is_word(string: str) -> bool: ...
