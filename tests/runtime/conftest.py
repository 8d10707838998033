import numpy as np
import pytest

import itemsift


@pytest.fixture(scope="session")
def endless_file(tmp_path_factory):
    """Dense noise around one planted triple. A search for all its itemsets would take years."""
    rng = np.random.default_rng(0)
    cells = rng.random((30_000, 70)) < 0.55
    cells[:, :3] |= rng.random((30_000, 1)) < 0.3
    path = tmp_path_factory.mktemp("endless") / "baskets.dat"
    path.write_text("".join(" ".join(map(str, row.nonzero()[0].tolist())) + "\n" for row in cells))
    return path


@pytest.fixture(scope="session")
def endless(endless_file):
    """The data, with every kernel that it needs compiled and in the cache."""
    data = itemsift.read(endless_file)
    itemsift.mine(data, k=None, max_size=4)
    return data
