import pathlib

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
