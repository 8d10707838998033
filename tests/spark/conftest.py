import os
import shutil

import pytest


@pytest.fixture(scope="package", autouse=True)
def java():
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("needs Java")


@pytest.fixture(scope="package")
def spark(java):
    from spark.cluster import local_cluster

    quick_start = {
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.sql.shuffle.partitions": "2",
    }
    with local_cluster(settings=quick_start) as session:
        yield session
