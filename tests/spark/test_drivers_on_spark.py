import numpy as np
import pytest
from drivers.samples import health
from spark.samples import on_spark

import itemsift


def test_thresholds_blanks_strata_and_clusters(spark):
    table = health(0, 1500).with_columns(school=np.arange(1500) % 90).to_arrow()
    options = {"target": "diabetes=yes", "given": "sex", "cluster": "school", "max_size": 2}
    data = [itemsift.read(source, layout="table") for source in (table, on_spark(spark, table))]
    local, remote = (itemsift.drivers(one, **options) for one in data)
    assert len(remote) >= 2 and len(remote.rejected)
    assert remote.to_json() == local.to_json()
    with pytest.raises(itemsift.InputError, match="holdout takes records that are on this"):
        itemsift.drivers(data[1], holdout=0.3, **options)
