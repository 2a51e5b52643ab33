"""Fold case, width, accents and Traditional characters, one character for one."""

import functools
import re
import sys
import unicodedata
from typing import Literal

import numpy as np
import opencc
from numpy.typing import NDArray

Language = Literal["zh", "en"]
Codes = NDArray[np.uint32]

HAN_RANGES = (
    (0x3007, 0x3007),
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x323AF),
)
_HAN_CLASS = "".join(f"{chr(low)}-{chr(high)}" for low, high in HAN_RANGES)
_LATIN_CLASS = "a-zA-Z\u00aa-\u024f\u1e00-\u1eff\uff21-\uff3a\uff41-\uff5a"
HAN = re.compile(f"[{_HAN_CLASS}]")
_LATIN_WORD = re.compile(f"(?:(?=[^\\W\\d])[{_LATIN_CLASS}])+")
# A lone Greek letter is a symbol (α-helix), not a sign of another language.
_FOREIGN = re.compile(f"[\u0370-\u03ff]{{3,}}|[^\\W\\d_\u0370-\u03ff{_LATIN_CLASS}{_HAN_CLASS}]")
_BASIC_PLANE = 0x10000


def language_of(text: str) -> Language | None:
    """The language that `text` is mostly in; None for no words, or for words of another script."""
    han, latin = len(HAN.findall(text)), _LATIN_WORD.findall(text)
    foreign = sum(map(len, _FOREIGN.findall(text)))
    if han + sum(map(len, latin)) <= 9 * foreign:
        return None
    return "zh" if 2 * han >= len(latin) else "en"


def has_foreign_letters(text: str) -> bool:
    """Whether it has letters that are neither Chinese nor Latin."""
    return _FOREIGN.search(text) is not None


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
