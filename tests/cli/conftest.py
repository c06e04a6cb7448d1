import pytest
from harness import simulated


@pytest.fixture(scope="session")
def pump():
    """Rows of a generated machine with four sensors and an outcome, y."""
    return simulated(3000, "--sensors", 4)


@pytest.fixture
def state(tmp_path):
    return tmp_path / "model.state"
