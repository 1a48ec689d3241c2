"""Triton's side of `weft bench`: a tiny kernel on two tensors. script.h describes the requests."""

import functools
import importlib
import pathlib
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

# Triton reads a kernel's source from its file.
AXPY = """import triton
import triton.language as tl

@triton.jit
def axpy(x, y, a):
    i = tl.program_id(0) * 32 + tl.arange(0, 32)
    tl.store(y + i, tl.load(y + i) + a * tl.load(x + i))
"""


class Server:
    run: Callable[[], Any]

    @functools.cached_property
    def torch(self) -> Any:
        torch = importlib.import_module("torch")
        if not torch.cuda.is_available():
            raise ImportError("its torch has no CUDA")
        torch.cuda.set_device(int(sys.argv[1].partition(":")[2]))
        return torch

    def open(self, side: int) -> None:
        groups = -(-side * side // 32)
        x, y = (self.torch.full([32 * groups], value, device="cuda") for value in (1.0, 0.0))
        with tempfile.TemporaryDirectory() as folder:
            pathlib.Path(folder, "tiny_kernel.py").write_text(AXPY)
            sys.path.append(folder)
            axpy = importlib.import_module("tiny_kernel").axpy
            self.run = lambda: axpy[(groups,)](x, y, 2.0, num_warps=1)
            self.run()
        if not (y == 2).all():
            raise ValueError("wrong result")

    def serve(self, verb: str, *words: str) -> float:
        if verb == "open":
            self.open(int(words[3]))
        if verb != "time":
            return 0.0
        run = self.run
        self.torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(int(words[0])):
            run()
        self.torch.cuda.synchronize()
        return time.perf_counter() - start


def main() -> None:
    server = Server()
    for request in sys.stdin:
        try:
            answer = f"done {server.serve(*request.split())}"
        except (ImportError, OSError) as error:
            answer = f"absent python3: {error}"
        except (RuntimeError, ValueError) as error:
            answer = f"failed {error}"
        print(" ".join(answer.split())[:200], flush=True)


if __name__ == "__main__":
    main()
