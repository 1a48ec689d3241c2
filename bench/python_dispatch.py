"""Time a dispatch from Python beside a CuPy RawKernel call, where CuPy is installed.

Each figure is the median of 11 runs of 2048 dependent calls, timed through completion.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np

import weft

CALLS, RUNS = 2048, 11
GLSL = """layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(push_constant) uniform P { float a; };
void main() { y[gl_GlobalInvocationID.x] += a * x[gl_GlobalInvocationID.x]; }"""
CUDA = """extern "C" __global__ void axpy(const float *x, float *y, float a) {
    y[threadIdx.x] += a * x[threadIdx.x];
}"""


def report(name: str, run: Callable[[], None], result: Callable[[], float]) -> None:
    seconds = []
    for i in range(1, RUNS + 2):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
        if result() != 2 * CALLS * i:
            raise SystemExit(f"{name} gave a wrong result")
    print(f"{name}: {statistics.median(seconds[1:]) / CALLS * 1e6:.2f} us a call")


def time_weft() -> None:
    device = weft.Device()
    axpy = weft.Kernel(device, source=GLSL)
    x, y = weft.to_device(device, np.ones(32, "f4")), weft.zeros(device, 32)

    def run() -> None:
        for _ in range(CALLS):
            axpy(1, X=x, Y=y, a=2.0)
        device.wait()

    report(f"Weft on {device.info.selector}", run, lambda: float(y.numpy()[31]))


def time_cupy() -> None:
    try:
        import cupy
    except ImportError:
        print("CuPy is not installed")
        return
    axpy = cupy.RawKernel(CUDA, "axpy")
    x, y, a = cupy.ones(32, "f4"), cupy.zeros(32, "f4"), np.float32(2)

    def run() -> None:
        for _ in range(CALLS):
            axpy((1,), (32,), (x, y, a))
        cupy.cuda.Stream.null.synchronize()

    report("CuPy", run, lambda: float(y[31]))


if __name__ == "__main__":
    time_weft()
    time_cupy()
