"""The Python package's side of `weft bench`. script.h describes the requests."""

import functools
import importlib
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

try:
    import numpy as np

    import weft
    from weft import ops
except ImportError as error:
    for _ in sys.stdin:
        print(f"absent python3: {error}", flush=True)
    sys.exit()

AXPY = """layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(push_constant) uniform P { float a; };
void main() { y[gl_GlobalInvocationID.x] += a * x[gl_GlobalInvocationID.x]; }"""


class Call(NamedTuple):
    run: Callable[[], Any]
    expected: Callable[[], Any]
    on_host: Callable[[Any], Any] = np.asarray


def make_torch_call(device: weft.Device, a: Any, b: Any) -> Call:
    probe = weft.empty(device, 1)
    if not hasattr(probe, "__cuda_array_interface__"):
        raise weft.UnsupportedError("PyTorch's tensors are not in this device's memory")
    torch: Any = importlib.import_module("torch")
    if not torch.cuda.is_available():
        raise ImportError("python3 has no torch with CUDA")
    x, y = (torch.from_numpy(host).to(probe.__dlpack_device__()[1]) for host in (a, b))
    axpy, count = weft.Kernel(device, source=AXPY), a.size
    run = lambda: axpy.threads(count, X=x, Y=y, a=2.0)  # noqa: E731
    return Call(run, lambda: b + 2 * a, lambda result: y.cpu().numpy())


def make_call(device: weft.Device, name: str, side: int) -> Call:
    # Multiples of 1/64 leave no doubt at the edges of bins.
    a, b = np.random.default_rng(1).integers(-64, 64, (2, side, side)).astype("f4") / 64
    x, y, flags = (weft.to_device(device, host) for host in (a, b, (a > 0).astype("u4")))
    if name == "dispatch":
        axpy = weft.Kernel(device, source=AXPY)

        def dispatch() -> weft.Array:
            axpy.threads(x.size, X=x, Y=y, a=2.0)
            return y

        return Call(dispatch, lambda: b + 2 * a)
    if name == "torch-dispatch":
        return make_torch_call(device, a, b)
    return {
        "empty": Call(lambda: weft.empty(device, (side, side)).shape, lambda: a.shape),
        "upload": Call(lambda: weft.to_device(device, a), lambda: a),
        "download": Call(x.numpy, lambda: a),
        "map": Call(lambda: ops.map("x+y", x=x, y=y), lambda: a + b),
        "reduce": Call(lambda: ops.reduce(x), a.sum),
        "scan": Call(lambda: ops.scan(x), a.cumsum),
        "sort": Call(lambda: ops.sort(x), lambda: np.sort(a, None)),
        "compact": Call(lambda: ops.compact(x, flags), lambda: a[a > 0]),
        "histogram": Call(
            lambda: ops.histogram(x, 16, (-1, 1)), lambda: np.histogram(a, 16, (-1, 1))[0]
        ),
        "softmax": Call(lambda: ops.softmax(x), lambda: np.exp(a) / np.exp(a).sum(1)[:, None]),
        "layer-norm": Call(
            lambda: ops.layer_norm(x),
            lambda: (a - a.mean(1)[:, None]) / np.sqrt(a.var(1) + 1e-5)[:, None],
        ),
        "transpose": Call(lambda: ops.transpose(x), lambda: a.T),
        "matmul": Call(lambda: ops.matmul(x, y), lambda: a @ b),
    }[name]


class Server:
    run: Callable[[], Any]

    @functools.cached_property
    def device(self) -> weft.Device:
        return weft.Device(sys.argv[1])

    def open(self, name: str, side: int, chip: list[str]) -> None:
        if self.device.info.name.split() != chip:
            raise ValueError(f"in Python, {sys.argv[1]} is {self.device.info.name}")
        self.run, expect, on_host = make_call(self.device, name.partition("/")[2], side)
        result, expected = on_host(self.run()).ravel(), np.ravel(expect())
        if result.shape != expected.shape or not np.allclose(result, expected, 1e-4, 1e-6):
            raise ValueError("wrong result")

    def serve(self, verb: str, *words: str) -> float:
        if verb == "time":
            run = self.run
            start = time.perf_counter()
            for _ in range(int(words[0])):
                run()
            self.device.wait()
            return time.perf_counter() - start
        if verb == "open":
            self.open(words[1], int(words[3]), list(words[6:]))
        else:
            vars(self).pop("run", None)
        return 0.0


def main() -> None:
    server = Server()
    for request in sys.stdin:
        try:
            answer = f"done {server.serve(*request.split())}"
        except (weft.UnsupportedError, MemoryError, ImportError) as error:
            answer = f"absent {error}"
        except (weft.Error, ValueError) as error:
            answer = f"failed {error}"
        print(" ".join(answer.split())[:200], flush=True)


if __name__ == "__main__":
    main()
