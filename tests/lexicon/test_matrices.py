import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from bridge.lexicon.matrices import largest, matrix, product


@given(st.lists(st.integers(0, 9), min_size=1, max_size=6), st.integers(1, 9))
def test_the_largest_entries_are_kept_and_stored_zeros_are_not(row, keep):
    kept = largest(matrix([0] * len(row), range(len(row)), row, (1, len(row))), keep)
    assert sorted(kept.data) == sorted(filter(None, row))[-keep:]
    assert np.array(row)[kept.indices].tolist() == kept.data.tolist()


@given(st.integers(0, 999), st.integers(1, 9), st.sampled_from([1, 9, 1024, 2049]))
def test_a_product_has_the_largest_entries_of_the_whole_one(seed, keep, height):
    left, right = (
        sparse.random_array((rows, 8), density=0.4, format="csr", random_state=seed + rows)
        for rows in (height, 8)
    )
    whole = (left @ right).toarray()
    whole[whole < np.sort(whole)[:, [-min(keep, 8)]]] = 0
    assert np.allclose(product(left, right, keep).toarray(), whole)
