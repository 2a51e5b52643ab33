import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bridge.lexicon.matrices import largest, matrix


@given(st.lists(st.integers(0, 9), min_size=1, max_size=6), st.integers(1, 9))
def test_the_largest_entries_are_kept_and_stored_zeros_are_not(row, keep):
    kept = largest(matrix([0] * len(row), range(len(row)), row, (1, len(row))), keep)
    assert sorted(kept.data) == sorted(filter(None, row))[-keep:]
    assert np.array(row)[kept.indices].tolist() == kept.data.tolist()
