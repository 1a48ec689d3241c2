import pathlib

import numpy as np
import pytest

import weft


@pytest.fixture(scope="session")
def device():
    return weft.Device()


@pytest.fixture(scope="session")
def add_path():
    return pathlib.Path(__file__).resolve().parents[2] / "examples/kernels/add.comp"


@pytest.fixture(scope="session")
def add(device, add_path):
    return weft.Kernel(device, add_path)


@pytest.fixture
def put(device):
    """Copies to the device. What is no NumPy array becomes float32 by default."""

    def put(data, dtype=None):
        default = None if isinstance(data, np.ndarray) else "f4"
        return weft.to_device(device, data, dtype or default)

    return put
