"""PyTorch's side of `weft bench`: eager calls, torch.compile, cuDNN, and CuPy's RawKernel.

script.h describes the requests.
"""

from __future__ import annotations

import dataclasses
import importlib
import itertools
import re
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

try:
    torch: Any = importlib.import_module("torch")
except (ImportError, OSError):
    torch = None

AXPY = """extern "C" __global__ void axpy(const float *x, float *y, float a) {
    y[blockIdx.x * 32 + threadIdx.x] += a * x[blockIdx.x * 32 + threadIdx.x];
}"""


def copy_count(tensor: Any) -> int:
    return int(min(-(-(128 << 20) // tensor.nbytes), 256))


def rotate(tensor: Any) -> Iterator[Any]:
    """Copies of an input, taken in turn to miss the cache, as many as the harness makes."""
    return itertools.cycle([tensor, *(tensor.clone() for _ in range(copy_count(tensor) - 1))])


@dataclasses.dataclass
class Problem:
    """A function whose leading axis is a batch, so that a part of it can be checked in f64."""

    function: Callable[..., Any]
    inputs: list[Any]
    graph: Any = None  # If there is one, it is timed in place of `graph_calls` calls.
    graph_calls: int = 0

    def __post_init__(self) -> None:
        self.reference = self.function  # This one stays eager.
        turns = zip(*map(rotate, self.inputs), strict=True)
        self.turns = turns if self.inputs else itertools.repeat(())


def make_call(name: str, x: Any, y: Any) -> Problem:
    """The counterparts of areas/python.py, with no more steps than its calls have."""
    host, flags, shape = x.cpu(), x > 0, x.shape
    calls: dict[str, Callable[[Any, Any], Any]] = {
        "empty": lambda x, y: (torch.empty_like(x), x)[1],
        "upload": lambda x, y: host.cuda(),
        "download": lambda x, y: x.cpu(),
        "map": torch.add,
        "reduce": lambda x, y: x.sum((1, 2)),
        "scan": lambda x, y: x.view(1, -1).cumsum(1),
        "sort": lambda x, y: x.view(1, -1).sort()[0],
        "compact": lambda x, y: x.masked_select(flags)[None],
        "histogram": lambda x, y: x.histc(16, -1, 1)[None],
        "softmax": lambda x, y: x.softmax(-1),
        "layer-norm": lambda x, y: torch.layer_norm(x, shape[-1:]),
        "transpose": lambda x, y: x.mT.contiguous(),
        "matmul": torch.bmm,
    }
    return Problem(calls[name], [x, y])


def make_raw_kernel(device: int, side: int) -> Problem:
    cupy: Any = importlib.import_module("cupy")
    cupy.cuda.Device(device).use()
    axpy = cupy.RawKernel(AXPY, "axpy")
    count, factor = -(-side * side // 32) * 32, cupy.float32(2)
    x, y, groups = cupy.ones(count, "f4"), cupy.zeros(count, "f4"), (count // 32,)
    problem = Problem(lambda: axpy(groups, (32,), (x, y, factor)), [])
    problem.function()
    if not (y == 2).all():
        raise ValueError("wrong result")
    return problem


def make_layer(name: str, size: list[int], random: Callable[..., Any]) -> Problem:
    """The counterparts of areas/neural.c, in NHWC."""
    batch, side, functional = size[0], size[1], torch.nn.functional
    numbers = map(int, re.findall(r"\d+", name.partition("/k")[2]))
    window, stride, inputs, outputs = [*numbers] or [3, 1, size[2], size[2]]
    groups = inputs if "depthwise" in name else 1
    images = random(batch, side, side, inputs).permute(0, 3, 1, 2)
    if "pool" in name:
        return Problem(lambda x: functional.max_pool2d(x, 3, 2, 1), [images])
    weights = random(1, outputs, window, window, inputs // groups).permute(0, 1, 4, 2, 3)
    return Problem(
        lambda x, w: functional.conv2d(x, w[0], None, stride, window // 2, groups=groups),
        [images, weights],
    )


def make_problem(name: str, type_name: str, size: list[int]) -> Problem:
    dtype = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}[type_name]
    functional = torch.nn.functional

    def random(*shape: int) -> Any:
        return torch.empty(shape, device="cuda", dtype=dtype).uniform_(-1, 1)

    def attend(q: Any, k: Any, v: Any) -> Any:
        causal = "causal" in name
        return functional.scaled_dot_product_attention(q[None], k[None], v[None], is_causal=causal)[
            0
        ]

    family, _, member = name.partition("/")
    if family == "python":
        return make_call(member, random(1, *size, *size), random(1, *size, *size))
    if family in ("conv2d", "pool2d", "resnet50"):
        return make_layer(name, size, random)
    if name == "map/broadcast":
        return Problem(
            lambda x, bias, scale: torch.tanh(torch.addcmul(bias, x, scale)),
            [random(1, *size), random(1, 1, size[1]), random(1, size[0], 1)],
        )
    if name == "reduce/dot":
        return Problem(lambda x, y: torch.dot(x[0], y[0])[None], [random(1, *size) for _ in "xy"])
    if family == "map":
        return Problem(lambda a, b, c: torch.relu(a * b + c) * 0.5, [random(*size) for _ in "abc"])
    if family == "transpose":
        return Problem(lambda x: x.mT.contiguous(), [random(1, *size)])
    if family == "convolve":
        return Problem(
            lambda x, taps: functional.conv2d(x, taps, padding="same"),
            [random(1, 1, size[0], size[1]), random(1, 1, size[2], size[2])],
        )
    if family == "attention":
        queries = random(size[0], 1 if member == "decode" else size[1], size[2])
        return Problem(attend, [queries, random(*size), random(*size)])
    by_rows: dict[str, Callable[[Any], Any]] = {
        "softmax": lambda x: torch.softmax(x, -1),
        "layer-norm": lambda x: functional.layer_norm(x, size[-1:]),
        "rms-norm": lambda x: functional.rms_norm(x, size[-1:], eps=1e-5),
        "sort-rows": lambda x: x.sort(stable=True)[0],
        "top-k": lambda x: x.topk(50)[0],
        "reduce": lambda x: x.argmax(-1) if "argmax" in name else x.sum(-1),
    }
    return Problem(by_rows[family], [random(*size)])


def compile_problem(problem: Problem) -> None:
    """With the default mode, for this one shape."""
    torch.compiler.reset()
    problem.function = torch.compile(problem.function, dynamic=False, fullgraph=True)
    try:
        problem.function(*problem.inputs)
    except torch._dynamo.exc.TorchDynamoException as error:
        raise ImportError("torch.compile fails: " + " ".join(str(error).split())[:100]) from error


def capture(problem: Problem) -> None:
    """Records a call for each copy of the first input, so that Python's own time does not count."""
    problem.graph, problem.graph_calls = (
        torch.cuda.CUDAGraph(),
        max(copy_count(problem.inputs[0]), 12),
    )
    with torch.cuda.graph(problem.graph):
        for _ in range(problem.graph_calls):
            problem.function(*next(problem.turns))


def check(problem: Problem) -> None:
    inputs = problem.inputs
    part = max(1, 2**16 // inputs[0][0].numel())
    with torch.backends.cudnn.flags(enabled=False):
        expected = problem.reference(*(x[-part:].double() for x in inputs)).double()
    result = problem.function(*inputs)[-part:].double()
    error = float((result - expected).norm())
    tolerance = max(1e-4, 4 * torch.finfo(inputs[0].dtype).eps)
    if not error <= tolerance * float(expected.norm()):
        raise ValueError(f"wrong result: off by a norm of {error:.3g}")


def time_runs(problem: Problem, runs: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    if problem.graph is not None:
        replays = -(-runs // problem.graph_calls)
        for _ in range(replays):
            problem.graph.replay()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) * runs / (replays * problem.graph_calls)
    for _ in range(runs):
        problem.function(*next(problem.turns))
    torch.cuda.synchronize()
    return time.perf_counter() - start


def serve(request: str, opened: dict[str, Problem]) -> float:
    verb, *words = request.split()
    if verb == "greet":
        return 0.0
    device = int(sys.argv[1].partition(":")[2])
    torch.cuda.set_device(device)
    if verb == "time":
        return time_runs(opened[words[1]], int(words[0]))
    if verb == "open" and words[0] == "cupy":
        opened[words[0]] = make_raw_kernel(device, int(words[3]))
    elif verb == "open":
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = words[0] == "cudnn"
        problem = make_problem(words[1], words[2], [int(n) for n in words[3:6] if n != "0"])
        if words[0] == "torch-compile":
            compile_problem(problem)
        check(problem)
        if words[0] == "cudnn":
            capture(problem)
        opened[words[0]] = problem
    else:
        opened.clear()
        torch.cuda.empty_cache()
    return 0.0


def answer(request: str, opened: dict[str, Problem]) -> str:
    if torch is None or not torch.cuda.is_available():
        return "absent python3 has no torch with CUDA"
    try:
        return f"done {serve(request, opened)}"
    except torch.cuda.OutOfMemoryError:
        return "absent out of device memory"
    except ImportError as error:
        return f"absent python3: {error}"
    except (RuntimeError, ValueError, AttributeError) as error:
        return "failed " + " ".join(str(error).split())[:100]


def main() -> None:
    opened: dict[str, Problem] = {}
    for request in sys.stdin:
        print(answer(request, opened), flush=True)


if __name__ == "__main__":
    main()
