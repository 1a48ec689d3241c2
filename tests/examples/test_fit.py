"""examples/fit, against least squares by Gauss and Newton's method."""

import os
import subprocess

import numpy as np
import pytest


def peak(weights, x):
    return weights[0] * np.exp(-0.5 * ((x - weights[1]) / weights[2]) ** 2) + weights[3]


@pytest.mark.parametrize("device", ["vulkan", "opencl"])
def test_it_finds_the_least_squares(device):
    x, best = np.linspace(-3, 3, 200), np.array([2, 0.7, 0.5, 0.3])
    y = peak(best, x) + np.random.default_rng(1).normal(0, 0.1, x.size)
    for _ in range(20):
        slopes = [(peak(best + step, x) - peak(best - step, x)) / 2e-6 for step in np.eye(4) * 1e-6]
        best += np.linalg.lstsq(np.transpose(slopes), y - peak(best, x), rcond=None)[0]
    output = subprocess.check_output(
        [os.environ["EXAMPLE"]],
        input="".join(f"{a} {b}\n" for a, b in zip(x, y, strict=True)),
        env={**os.environ, "WEFT_DEVICE": device},
        text=True,
    )
    np.testing.assert_allclose([float(word) for word in output.split()[1::2]], best, atol=2e-4)
