import numpy as np
import pairstream as ps
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def pump():
    """4,000 rows with an outcome, whose first sensor jumps at row 3,000."""
    stream = ps.simulate("sensors", 4000, {"kind": "shift", "row": 3000, "size": 8}, seed=3)
    stream.readings.flags.writeable = False
    return stream


@pytest.fixture
def frame(pump):
    return pd.DataFrame(pump.readings, columns=pump.columns)


@pytest.fixture
def rng():
    return np.random.default_rng(7)
