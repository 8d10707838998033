import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and expected results that sits beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public data in ../shared")
    return folder


@pytest.fixture(autouse=True)
def usual_ctrl_c(request):
    """A Spark session takes SIGINT over for the rest of the process."""
    if request.path.parent.name != "spark":
        signal.signal(signal.SIGINT, signal.default_int_handler)
