"""A real Spark on the loopback address, with each executor in a process of its own."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil
import pyspark
from pyspark.sql import SparkSession


@contextmanager
def local_cluster(executors=2, megabytes=1024, settings=()):
    with TemporaryDirectory() as home:
        for part in "bin", "jars", "python":  # workers write their logs under Spark's home
            Path(home, part).symlink_to(Path(pyspark.__file__).parent / part)
        variables = {
            "SPARK_HOME": home,
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": home,
            "SPARK_SCALA_VERSION": "2.13",
            "PYSPARK_PYTHON": sys.executable,
        }
        everything = {
            "spark.master": f"local-cluster[{executors},1,{megabytes}]",
            "spark.executor.memory": f"{megabytes}m",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.master.rest.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.sql.warehouse.dir": home,
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.executorEnv.PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            **dict(settings),
        }
        with patch.dict(os.environ, variables):
            session = SparkSession.builder.config(map=everything).getOrCreate()
            try:
                yield session
            finally:
                _stop(session)


def _stop(session):
    """Its JVM too, which would otherwise last as long as this process."""
    gateway = session.sparkContext._gateway
    session.stop()
    gateway.shutdown()
    gateway.proc.stdin.close()
    gateway.proc.wait()
    pyspark.SparkContext._gateway = pyspark.SparkContext._jvm = None


def driver_jvm(session):
    return psutil.Process(session.sparkContext._gateway.proc.pid)


def executor_jvms(session):
    return [child for child in driver_jvm(session).children() if child.name() == "java"]


def jobs_started(session):
    return session.sparkContext._jsc.sc().dagScheduler().numTotalJobs()


def cached_rdds(session):
    return set(session.sparkContext._jsc.getPersistentRDDs())
