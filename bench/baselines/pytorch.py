"""PyTorch's side of `weft bench`: eager calls, timed on the host's clock through completion.

Each request is a line, and starts with the number of a CUDA device:

    DEVICE open NAME TYPE SIZE SIZE SIZE    make random inputs, run once and check the result
    DEVICE time RUNS                        run so many times, back to back
    DEVICE close

Each answer is a line too: "done SECONDS", "absent REASON" or "failed REASON".
"""

from __future__ import annotations

import dataclasses
import importlib
import itertools
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

try:
    torch: Any = importlib.import_module("torch")
except (ImportError, OSError):
    torch = None


def rotate(tensor: Any) -> Iterator[Any]:
    """Copies of an input, taken in turn to miss the cache, as many as the harness makes."""
    count = min(-(-(128 << 20) // tensor.nbytes), 256)
    return itertools.cycle([tensor, *(tensor.clone() for _ in range(count - 1))])


@dataclasses.dataclass
class Problem:
    """A function whose leading axis is a batch, so that a part of it can be checked in f64."""

    function: Callable[..., Any]
    inputs: list[Any]

    def __post_init__(self) -> None:
        self.turns = zip(*map(rotate, self.inputs), strict=True)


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

    family = name.partition("/")[0]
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
        return Problem(attend, [random(*size) for _ in "qkv"])
    by_rows: dict[str, Callable[[Any], Any]] = {
        "softmax": lambda x: torch.softmax(x, -1),
        "layer-norm": lambda x: functional.layer_norm(x, size[-1:]),
        "rms-norm": lambda x: functional.rms_norm(x, size[-1:], eps=1e-5),
        "reduce": lambda x: x.argmax(-1) if "argmax" in name else x.sum(-1),
    }
    return Problem(by_rows[family], [random(*size)])


def check(problem: Problem) -> None:
    inputs = problem.inputs
    part = max(1, 2**16 // inputs[0][0].numel())
    expected = problem.function(*(x[-part:].double() for x in inputs)).double()
    result = problem.function(*inputs)[-part:].double()
    error = float((result - expected).norm())
    tolerance = max(1e-4, 4 * torch.finfo(inputs[0].dtype).eps)
    if not error <= tolerance * float(expected.norm()):
        raise ValueError(f"wrong result: off by a norm of {error:.3g}")


def time_runs(problem: Problem, runs: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(runs):
        problem.function(*next(problem.turns))
    torch.cuda.synchronize()
    return time.perf_counter() - start


def serve(request: str, problems: dict[str, Problem]) -> float:
    device, verb, *words = request.split()
    torch.cuda.set_device(int(device))
    if verb == "time":
        return time_runs(problems[device], int(words[0]))
    if verb == "open":
        torch.backends.cudnn.allow_tf32 = False
        problems[device] = make_problem(words[0], words[1], [int(n) for n in words[2:] if n != "0"])
        check(problems[device])
    else:
        problems.pop(device, None)
        torch.cuda.empty_cache()
    return 0.0


def answer(request: str, problems: dict[str, Problem]) -> str:
    if torch is None or not torch.cuda.is_available():
        return "absent python3 has no torch with CUDA"
    try:
        return f"done {serve(request, problems)}"
    except torch.cuda.OutOfMemoryError:
        return "absent out of device memory"
    except (RuntimeError, ValueError, AttributeError) as error:
        return "failed " + " ".join(str(error).split())[:100]


def main() -> None:
    problems: dict[str, Problem] = {}
    for request in sys.stdin:
        print(answer(request, problems), flush=True)


if __name__ == "__main__":
    main()
