"""Split folded text into words, quickly enough for hits."""

import re

import rjieba

from bridge.text.folding import HAN

_PIECES = re.compile(r"[^\W_]+|[\W_]+")


def split_words(folded: str) -> list[str]:
    """Words and what lies between them. Joined, they give the text back."""
    pieces: list[str] = rjieba.cut(folded) if HAN.search(folded) else _PIECES.findall(folded)
    return pieces
