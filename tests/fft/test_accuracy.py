"""The error of a transform is within twice that of NumPy's in the same precision.

Both are held against NumPy's in long double, by the root mean square over random rows. Every
transform is divided by its points, since NumPy computes one that it need not scale in double
precision, whatever the input's. TRANSFORM names the program of transform.c.
"""

import os
import subprocess

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(
    int(np.__version__[0]) < 2 or np.finfo(np.longdouble).nmant < 63,
    reason="needs NumPy 2, and a long double that is wider than a double",
)

SMOOTH = [8, 30, 625, 1001, 4096, 16384, 3**11, 1 << 20]
WITH_LARGER_PRIMES = [17, 31, 34, 37, 43, 97, 17 * 64, 37 * 8, 41**2, 1009, 4099, 100003]


def check(name, bits, rows, length, axes=1):
    real, both = (np.float32, np.complex64) if bits == 32 else (np.float64, np.complex128)
    columns = length // 2 + 1 if name == "irfft" else length
    parts = np.random.default_rng(length).standard_normal((2, rows, columns))
    x = parts[0].astype(real) if name == "rfft" else (parts[0] + 1j * parts[1]).astype(both)

    def by_numpy(data):
        norm = "backward" if name[0] == "i" else "forward"
        return getattr(np.fft, name + "n")(data, (rows, length)[-axes:], range(-axes, 0), norm)

    theirs, exact = by_numpy(x), by_numpy(x * np.ones(1, np.longdouble))
    command = [os.environ["TRANSFORM"], name, *map(str, [bits, rows, length, axes])]
    output = subprocess.check_output(command, input=x.tobytes())
    ours = np.frombuffer(output, theirs.dtype).reshape(theirs.shape)
    ratio = np.linalg.norm(ours - exact) / np.linalg.norm(theirs - exact)
    print(f"{name} f{bits} {length}: {ratio:.2f} of NumPy's error")
    assert ratio <= 2


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("length", SMOOTH + WITH_LARGER_PRIMES)
def test_complex(length, bits):
    check("ifft" if length % 2 else "fft", bits, 50000 // length + 2, length)


@pytest.mark.parametrize("name", ["rfft", "irfft"])
@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("length", [37, 45, 1009, 1 << 16])
def test_real(length, bits, name):
    check(name, bits, 50000 // length + 2, length)


@pytest.mark.parametrize("name", ["fft", "irfft"])
def test_two_axes(name):
    check(name, 32, 4096, 360, axes=2)
