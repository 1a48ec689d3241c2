"""The N-body example against NumPy in double precision. EXAMPLE names the program."""

import os
import subprocess

import numpy as np
import pytest

BODIES, STEPS, TIME_STEP, SOFTENING, WIDTH = 301, 25, 0.005, 0.05, 512


def run(folder, device, steps):
    picture, state = folder / "picture.pgm", folder / "state"
    command = [os.environ["EXAMPLE"], str(BODIES), str(steps), picture, state]
    subprocess.run(command, env=os.environ | {"WEFT_DEVICE": device}, check=True)
    return np.fromfile(state, np.float32).reshape(2, BODIES, 4), picture.read_bytes()


@pytest.mark.parametrize("device", os.environ.get("DEVICES", "vulkan opencl").split())
def test_motion_and_picture(tmp_path, device):
    (bodies, velocities), _ = run(tmp_path, device, 0)
    position, mass, velocity = bodies[:, :3].astype(float), bodies[:, 3], velocities[:, :3]
    for _ in range(STEPS):
        to = position[None] - position[:, None]
        weight = mass / ((to**2).sum(axis=2) + SOFTENING**2) ** 1.5
        velocity = velocity + TIME_STEP * (to * weight[..., None]).sum(axis=1)
        position += TIME_STEP * velocity

    (bodies, velocities), picture = run(tmp_path, device, STEPS)
    np.testing.assert_allclose(bodies, np.column_stack([position, mass]), atol=1e-5)
    np.testing.assert_allclose(velocities[:, :3], velocity, atol=1e-4)

    columns, rows = np.floor((bodies[:, :2] + 2) / 4 * WIDTH).astype(int).T
    counts = np.zeros((WIDTH, WIDTH), int)
    np.add.at(counts, (rows, columns), 1)
    assert picture == b"P5 512 512 255\n" + (255 * counts // (counts + 1)).astype("u1").tobytes()
