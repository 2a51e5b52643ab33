"""Split folded text into words, quickly enough for hits."""

import re

import rjieba

from bridge.text.folding import HAN

SYMBOLS = re.compile(r"(?i:\+\+(?<=[a-z]..)|[+#](?<=[a-z].)(?<![a-z0-9]..)(?![a-z]))")
"""Those that belong to the word before them: C++, C#, A+."""
_PIECES = re.compile(rf"[^\W_]+{SYMBOLS.pattern}?|\n|[^\w\n]+|_")


def split_words(folded: str) -> list[str]:
    """Words and what lies between them. Joined, they give the text back."""
    pieces: list[str] = rjieba.cut(folded) if HAN.search(folded) else _PIECES.findall(folded)
    return pieces
