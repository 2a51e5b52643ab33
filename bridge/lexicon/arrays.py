"""The three shapes that the compiled lexicon is made of, each a few flat arrays on disk.

Flat arrays can be memory-mapped, so loading reads nothing and every worker shares one copy.
"""

import bisect
import functools
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
T = TypeVar("T")


@dataclass(frozen=True)
class Strings:
    """A list of strings, as UTF-8 bytes end to end."""

    starts: Ints
    data: NDArray[np.uint8]

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        encoded = [string.encode() for string in strings]
        starts = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        return cls(starts, np.frombuffer(b"".join(encoded), np.uint8))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[str]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, number: int) -> str:
        starts, data = self._views
        return str(data[starts[number] : starts[number + 1]], "utf-8")

    @functools.cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        """One item of these costs a third of what an array's does."""
        return self.starts.data, self.data.data


@dataclass(frozen=True)
class Index:
    """A map from strings to numbers that keeps only the strings' 64-bit hashes, sorted."""

    hashes: NDArray[np.uint64]
    numbers: Ints

    @classmethod
    def of(cls, numbers: Mapping[str, int]) -> Self:
        hashes = _hashes(numbers)
        order = hashes.argsort()
        return cls(hashes[order], np.array(list(numbers.values()), np.int32)[order])

    def get(self, string: str) -> int:
        """The string's number, or -1."""
        key, hashes = _hash(string), self.hashes.data
        place = bisect.bisect_left(hashes, key, hi=len(hashes) - 1)
        return self.numbers.data[place] if hashes[place] == key else -1

    def find(self, strings: Collection[str]) -> Ints:
        """Each string's number, or -1."""
        hashes = _hashes(strings)
        shift, starts, span = self._buckets
        starts = starts.take((hashes >> shift).view(np.int64))
        bucket = self.hashes.take(starts[:, None] + span, mode="clip")
        places = starts + (bucket == hashes[:, None]).argmax(axis=1)
        found = self.hashes.take(places, mode="clip") == hashes
        return np.where(found, self.numbers.take(places, mode="clip"), -1)

    @functools.cached_property
    def _buckets(self) -> tuple[np.uint64, Ints, Ints]:
        """Where each value of a hash's top bits starts, which spares a search's cache misses."""
        bits = len(self.hashes).bit_length()
        shift = np.uint64(64 - bits)
        sizes = np.bincount((self.hashes >> shift).view(np.int64), minlength=1 << bits)
        return shift, (sizes.cumsum() - sizes).astype(np.int32), np.arange(sizes.max())


def _hash(string: str) -> int:
    # Engines store and return lone surrogates, which strict UTF-8 refuses.
    return xxh3_64_intdigest(string.encode("utf-8", "surrogatepass"))


def _hashes(strings: Collection[str]) -> NDArray[np.uint64]:
    try:  # no Python code runs per string this way, which halves the time
        return np.array(list(map(xxh3_64_intdigest, map(str.encode, strings))), np.uint64)
    except UnicodeEncodeError:
        return np.array(list(map(_hash, strings)), np.uint64)


@dataclass(frozen=True)
class Rows:
    """Compressed sparse rows, without the checks that scipy makes on every slice."""

    starts: Ints
    columns: Ints
    values: NDArray[Any]

    @classmethod
    def grouping(cls, rows: Ints, columns: Ints, values: NDArray[Any], height: int) -> Self:
        """Group entries by row, keeping their order within each."""
        order = rows.argsort(kind="stable")
        starts = rows[order].searchsorted(np.arange(height + 1)).astype(np.int32)
        return cls(starts, columns[order].astype(np.int32), values[order])

    def row(self, number: int) -> tuple[Ints, NDArray[Any]]:
        span = slice(self.starts[number], self.starts[number + 1])
        return self.columns[span], self.values[span]

    def gather(self, numbers: Ints) -> tuple[Ints, Ints, NDArray[Any]]:
        """The entries of several rows: for each, its place in `numbers`, its column and value."""
        starts = self.starts[numbers]
        lengths = self.starts[numbers + 1] - starts
        owners = np.arange(len(numbers)).repeat(lengths)
        places = np.arange(len(owners)) + (starts + lengths - lengths.cumsum()).repeat(lengths)
        return owners, self.columns[places], self.values[places]


def save(tree: Any, stem: Path) -> None:
    """Write a dataclass of arrays, or of such dataclasses, as one .npy file per array."""
    if not is_dataclass(tree):
        np.save(f"{stem}.npy", tree)
        return
    for field in fields(tree):
        save(getattr(tree, field.name), Path(f"{stem}.{field.name}"))


def load(shape: type[T], stem: Path) -> T:
    """Memory-map what `save` wrote."""
    if not is_dataclass(shape):
        # A plain view, because np.memmap runs Python code on every slice.
        return cast(T, np.asarray(np.load(f"{stem}.npy", mmap_mode="r")))
    parts: dict[str, Any] = {
        field.name: load(cast(type, field.type), Path(f"{stem}.{field.name}"))
        for field in fields(shape)
    }
    return cast(T, shape(**parts))
