"""Fold case, width, accents and Traditional characters, one character for one."""

import functools
import re
import sys
import unicodedata

import numpy as np
import opencc
from numpy.typing import NDArray

Codes = NDArray[np.uint32]

HAN_RANGES = (
    (0x3007, 0x3007),
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x323AF),
)
HAN_CLASS = "".join(f"{chr(low)}-{chr(high)}" for low, high in HAN_RANGES)
HAN = re.compile(f"[{HAN_CLASS}]")
_BASIC_PLANE = 0x10000


def fold(text: str) -> str:
    """The form in which texts are compared."""
    return _decode(fold_table().take(encode(text)))


def simplify(text: str) -> str:
    """Half-width Simplified text that keeps its case, for parsers and people to read.

    Unlike `fold`, it converts by phrase, so that 乾隆 does not become 干隆.
    """
    narrow = _decode(_width_table().take(encode(text)))
    simple: str = _converter().convert(narrow)
    return simple if len(simple) == len(narrow) else narrow


def _decode(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le")


def encode(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@functools.cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


@functools.cache
def _width_table() -> Codes:
    table = np.arange(sys.maxunicode + 1, dtype=np.uint32)
    for code in range(_BASIC_PLANE):
        character = chr(code)
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp"):
            table[code] = ord(" ")
        elif len(plain := unicodedata.normalize("NFKC", character)) == 1:
            table[code] = ord(plain)
    return table


@functools.cache
def fold_table() -> Codes:
    """Code point -> folded code point."""
    table = np.arange(sys.maxunicode + 1, dtype=np.uint32)
    for code in (*range(0x250), *range(0x370, 0x530), *range(0x1E00, 0x1F00)):
        table[code] = ord(unicodedata.normalize("NFD", chr(code).lower())[0])
    han = np.concatenate([np.arange(*span, dtype=np.uint32) for span in HAN_RANGES[1:3]])
    simple = _converter().convert(" ".join(_decode(han))).split(" ")
    table[han] = [ord(character[0]) for character in simple]
    # A few conversions land on a character that converts again.
    return table[table[_width_table()]]
