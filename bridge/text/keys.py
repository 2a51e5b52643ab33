"""Tell words apart without making a Python string of each: by a 64-bit hash, its key.

The hash has a secret seed, so no text can be written to collide with another. No result depends on
a key's value, or on what a cache holds.
"""

import secrets
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from bridge.kernels import Ints, kernel

Keys = NDArray[np.uint64]

SEED = np.uint64(secrets.randbits(64))
_ODD = np.uint64(0x9E3779B97F4A7C15)


class _Numbering(NamedTuple):
    """A hash table that numbers keys from 1 in the order of their arrival. The key 0 is 0."""

    slots: Ints
    keys: Keys
    """By number."""

    @classmethod
    def for_up_to(cls, count: int) -> "_Numbering":
        slots = np.zeros(2 << count.bit_length(), np.int32)
        return cls(slots, np.empty(count + 1, np.uint64))


@kernel
def extended(key: np.uint64, part: np.uint64) -> np.uint64:
    """The key of a sequence with one more part."""
    mixed = (key ^ part) * _ODD
    return mixed ^ (mixed >> np.uint64(29))


@kernel
def _slot_of(key: np.uint64, slots: Ints, known: Keys) -> int:
    """Where the key's number is, or the empty slot that it would take."""
    slot = np.intp(key >> np.uint64(8)) & (len(slots) - 1)
    while slots[slot] and known[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot  # type: ignore[return-value]


@kernel
def _number(keys: Keys, slots: Ints, known: Keys, count: int) -> tuple[Ints, Ints]:
    """Each key's number in a table that has `count` so far, and where each new one first stands."""
    numbers, firsts = np.zeros(len(keys), np.int32), np.empty(len(keys), np.int32)
    added = 0
    for at in range(len(keys)):
        if keys[at]:
            slot = _slot_of(keys[at], slots, known)
            if not slots[slot]:
                firsts[added] = at
                added += 1
                slots[slot], known[count + added] = count + added, keys[at]
            numbers[at] = slots[slot]
    return numbers, firsts[:added]


@kernel
def _find(keys: Keys, slots: Ints, known: Keys) -> Ints:
    numbers = np.empty(len(keys), np.int32)
    for at in range(len(keys)):
        numbers[at] = slots[_slot_of(keys[at], slots, known)]
    return numbers


def distinct(keys: Keys) -> tuple[Ints, Ints]:
    """Each key's number, from 1, and where the keys with the numbers 1, 2, ... first stand."""
    return _number(keys, *_Numbering.for_up_to(len(keys)), 0)


class WordCache:
    """Remembers a slow function of a word, by the word's key. When it is full it starts again."""

    def __init__(
        self, function: Callable[[list[str]], NDArray[Any]], kind: DTypeLike, capacity: int
    ) -> None:
        self._function, self._capacity = function, capacity
        self._values = np.zeros(capacity + 1, kind)
        self._table, self._count = _Numbering.for_up_to(capacity), 0
        self._lock = threading.Lock()

    def get(self, keys: Keys, spell: Callable[[NDArray[np.intp]], list[str]]) -> NDArray[Any]:
        """The values of distinct keys. `spell` gives the words at some places among them."""
        with self._lock:
            numbers = _find(keys, *self._table)
            values = self._values.take(numbers)
        if len(missed := (numbers == 0).nonzero()[0]):
            values[missed] = found = self._function(spell(missed))
            self._keep(keys.take(missed[: self._capacity]), found[: self._capacity])
        return values

    def _keep(self, keys: Keys, values: NDArray[Any]) -> None:
        with self._lock:
            if self._count + len(keys) > self._capacity:
                self._table, self._count = _Numbering.for_up_to(self._capacity), 0
            numbers, added = _number(keys, *self._table, self._count)
            self._values[numbers] = values
            self._count += len(added)
