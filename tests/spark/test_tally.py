from collections import Counter
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from itemsift.spark import tally
from itemsift.spark.tally import Tally

sparse_counts = st.dictionaries(st.integers(0, 20), st.integers(1, 2**40))


@given(st.lists(sparse_counts, max_size=6), st.integers(0, 30))
def test_sums_equal_those_of_counters(parts, at_once):
    tallies = (Tally.of(np.array([part.get(key, 0) for key in range(21)])) for part in parts)
    with patch.object(tally, "_SUMMED_AT_ONCE", at_once):
        total = Tally.sum(tallies)
    assert list(zip(*total, strict=True)) == sorted(sum(map(Counter, parts), Counter()).items())
