"""The fluid solver against NumPy in double precision. EXAMPLE names the program."""

import os
import re
import subprocess

import numpy as np
import pytest

SIZE, STEPS = 48, 72
TIME_STEP, VISCOSITY = 2 / SIZE, 0.1 / SIZE


def solve():
    """The same equations by another scheme, the classical one of fourth order."""
    y, x = np.mgrid[:SIZE, :SIZE] / SIZE
    layers = np.cosh(30 * (y - 0.75)) ** -2 - np.cosh(30 * (y - 0.25)) ** -2
    ky, kx = np.meshgrid(np.fft.fftfreq(SIZE) * SIZE, np.arange(SIZE // 2 + 1), indexing="ij")
    k2, kept = kx**2 + ky**2, 3 * np.maximum(kx, abs(ky)) < SIZE - 0.5

    def rate(w):
        stream = w / np.maximum(k2, 1)
        u, v, wx, wy = np.fft.irfft2(1j * np.array([ky * stream, -kx * stream, kx * w, ky * w]))
        return -kept.astype(float) * np.fft.rfft2(u * wx + v * wy) - VISCOSITY * k2 * w

    w = kept * np.fft.rfft2(0.05 * np.cos(2 * np.pi * x) + 15 / np.pi * layers)
    for _ in range(STEPS):
        a = rate(w)
        b = rate(w + TIME_STEP / 2 * a)
        c = rate(w + TIME_STEP / 2 * b)
        w = w + TIME_STEP / 6 * (a + 2 * b + 2 * c + rate(w + TIME_STEP * c))
    return np.fft.irfft2(w)


@pytest.mark.parametrize("device", os.environ.get("DEVICES", "vulkan").split())
def test_flow_progress_and_picture(tmp_path, device):
    picture, state = tmp_path / "picture.ppm", tmp_path / "vorticity"
    command = [os.environ["EXAMPLE"], str(SIZE), str(STEPS * TIME_STEP), picture, state]
    printed = subprocess.check_output(command, env=os.environ | {"WEFT_DEVICE": device}, text=True)
    w = np.fromfile(state, np.float32).reshape(SIZE, SIZE)
    np.testing.assert_allclose(w, solve(), atol=1e-3)

    enstrophy = [float(each) for each in re.findall(r"enstrophy (\S+)", printed)]
    assert len(enstrophy) == 21
    assert enstrophy == sorted(enstrophy, reverse=True)
    assert enstrophy[-1] == pytest.approx((w**2).mean() / 2, abs=1e-4)

    header, pixels = picture.read_bytes().split(b"\n", 1)
    red, _, blue = np.frombuffer(pixels, np.uint8).reshape(SIZE, SIZE, 3).transpose(2, 0, 1)
    assert header == b"P6 48 48 255"
    np.testing.assert_allclose(red.astype(int) - blue, 0.9 * 255 * np.tanh(w / 3), atol=1.1)
