import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bridge.lexicon.arrays import Index, Rows, Strings


@given(st.lists(st.text()))
def test_strings_come_back_as_given(strings):
    assert list(Strings.of(strings)) == strings


@given(st.dictionaries(st.text(), st.integers(0, 1000), min_size=1), st.lists(st.text()))
def test_an_index_answers_as_a_dict_does(numbers, others):
    index, asked = Index.of(numbers), [*numbers, *others, "\ud800"]
    expected = [numbers.get(string, -1) for string in asked]
    assert index.find(asked).tolist() == expected
    assert [index.get(string) for string in asked] == expected


@given(st.lists(st.integers(0, 5)), st.lists(st.integers(0, 5)))
def test_gathering_rows_keeps_each_entry_with_its_row(homes, wanted):
    entries = np.arange(len(homes))
    rows = Rows.grouping(np.array(homes, int), entries, entries, 6)
    owners, columns, _ = rows.gather(np.array(wanted, int))
    assert list(zip(owners, columns, strict=True)) == [
        (place, entry)
        for place, row in enumerate(wanted)
        for entry in entries
        if homes[entry] == row
    ]
