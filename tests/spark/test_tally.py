from collections import Counter
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from itemsift.spark import tally
from itemsift.spark.tally import Tally

sparse_counts = st.dictionaries(st.integers(0, 12) | st.just(99), st.integers(1, 2**40))


@given(st.lists(sparse_counts, max_size=6), st.integers(0, 15))
def test_sums_equal_those_of_counters(parts, at_once):
    tallies = (Tally.of(np.array([part.get(key, 0) for key in range(100)])) for part in parts)
    with patch.object(tally, "KEYS_A_TASK", at_once):
        total = Tally.sum(tally.subtotals(tallies))
    assert list(zip(*total, strict=True)) == sorted(sum(map(Counter, parts), Counter()).items())
