"""The conjugate-gradient example against a direct solution. EXAMPLE names the program."""

import os
import subprocess

import numpy as np
import pytest

WIDTH = 23
DEVICES = os.environ.get("DEVICES", "vulkan opencl").split()
# Open MPI's ranks stay on this machine, whoever runs them and however few cores it has.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_btl": "self,vader",
}


def direct_solution():
    h = 1 / (WIDTH + 1)
    line = 2 * np.eye(WIDTH) - np.eye(WIDTH, k=1) - np.eye(WIDTH, k=-1)
    matrix = np.kron(line, np.eye(WIDTH)) + np.kron(np.eye(WIDTH), line)
    y, x = np.mgrid[1 : WIDTH + 1, 1 : WIDTH + 1] * h
    return np.linalg.solve(matrix, (h * h * (x + y * y)).ravel())


@pytest.mark.parametrize(("ranks", "devices"), [(1, DEVICES[:1]), (2, DEVICES)])
def test_solution(tmp_path, ranks, devices):
    path = tmp_path / "solution"
    command = [os.environ["MPIEXEC"], "-n", str(ranks), os.environ["EXAMPLE"], str(WIDTH), path]
    output = subprocess.check_output([*command, *devices], env=os.environ | OPEN_MPI, text=True)
    assert output.startswith(f"{ranks * len(devices)} strips")
    np.testing.assert_allclose(np.fromfile(path), direct_solution(), rtol=1e-8)
