"""Where the terms of the question's topic stand among the hits' content terms.

A field is a hit's title or its body: with `n` hits, fields 0 to `n - 1` are the titles. A slot is
the place of a distinct term in the topic.
"""

from typing import NamedTuple

import numpy as np

from bridge.kernels import Flags, Floats, Ints, kernel

PASSAGE_STEP = 8
"""A passage is two steps of content terms long."""


class Content(NamedTuple):
    """The hits' terms, less the breaks and those stop words that are not in the topic."""

    ids: Ints
    bounds: Ints
    """Field `n` is `ids[bounds[n] : bounds[n + 1]]`."""
    positions: Ints
    """By occurrence of a topic term: where it is in `ids`."""
    fields: Ints
    slots: Ints
    terms: Ints
    """And where it is among all the terms."""


@kernel
def find_topic(ids: Ints, bounds: Ints, stop: Flags, slot_of: Ints) -> tuple[Ints, Ints, Ints]:
    """`Content`, its last four parts as one. `stop` and `slot_of` go by id; -1 is no slot."""
    kept, kept_bounds = np.empty(len(ids), np.int32), np.zeros(len(bounds), np.int32)
    found = np.empty((4, len(ids)), np.int32)
    size = count = 0
    for field in range(len(bounds) - 1):
        for at in range(bounds[field], bounds[field + 1]):
            kept[size] = term = ids[at]
            if slot_of[term] >= 0:
                found[0, count], found[1, count], found[2, count] = size, field, slot_of[term]
                found[3, count] = at
                count += 1
            size += (slot_of[term] >= 0) | (not stop[term])
        kept_bounds[field + 1] = size
    return kept[:size], kept_bounds, found[:, :count].copy()


@kernel
def find_pairs(positions: Ints, fields: Ints, slots: Ints, pair_of: Ints) -> tuple[Ints, Ints]:
    """The field and number of each pair of neighbours. `pair_of` is (slots, slots), or -1."""
    found, count = np.empty((2, len(slots)), np.int32), 0
    for at in range(1, len(slots)):
        is_next = positions[at] == positions[at - 1] + 1 and fields[at] == fields[at - 1]
        pair = pair_of[slots[at - 1], slots[at]]
        if is_next and pair >= 0:
            found[0, count], found[1, count] = fields[at], pair
            count += 1
    return found[0, :count], found[1, :count]


@kernel
def best_passages(bounds: Ints, positions: Ints, fields: Ints, slots: Ints, gain: Floats) -> Floats:
    """For each hit, the most that a passage of its body gains. `gain` is (hits, slots)."""
    hits = len(gain)
    best, counted_for = np.zeros(hits), np.zeros(gain.shape[1], np.int32)
    end = 0
    for first in range(len(slots)):
        field, position = fields[first], positions[first]
        step = position - (position - bounds[field]) % PASSAGE_STEP
        last_end, end = end, min(step + 2 * PASSAGE_STEP, bounds[field + 1])
        if field < hits or end == last_end:
            continue  # a title, or a passage that lies within the one before
        total, at = 0.0, first
        while at < len(slots) and positions[at] < end:
            if counted_for[slots[at]] != first + 1:
                counted_for[slots[at]] = first + 1
                total += gain[field - hits, slots[at]]
            at += 1
        best[field - hits] = max(best[field - hits], total)
    return best


@kernel
def unseen_matches(has: Flags, kinds: Ints, spelled: Floats, counts: Floats) -> tuple[Floats, bool]:
    """1 for the slots of a word that the engine matched in a field which lacks one of its terms.

    Field `n` matched the words `has[kinds[n]]`, and `spelled` is (words, slots).
    """
    unseen, hits, is_any = np.zeros(counts.shape), counts.shape[1], False
    for field in range(len(kinds)):
        for word in range(len(spelled)):
            lacks = False
            for slot in range(spelled.shape[1] if has[kinds[field], word] else 0):
                lacks |= spelled[word, slot] > counts[field // hits, field % hits, slot]
            for slot in range(spelled.shape[1] if lacks else 0):
                if spelled[word, slot]:
                    unseen[field // hits, field % hits, slot] = is_any = True
    return unseen, is_any
