#!/usr/bin/env python3
"""Run random kernels on several devices, and compare each device's results with the first's.

Besides Weft's selectors, a device may be "direct", the Vulkan driver without Weft; a compiler such
as "clang-22", which builds Weft's HIP source for the CPU; or "ubsan:clang-22", which also traps on
undefined behaviour. For CUDA and OpenCL C it may be "cpu", which runs the source itself, and for
WGSL "chromium". A seed fixes a kernel, its inputs, and whether spirv-opt's passes run on it. The
exit status is 0 if no kernel disagreed, and glslc or the reference failed on less than a tenth.
"""

import argparse
import array
import collections
import contextlib
import dataclasses
import importlib
import itertools
import multiprocessing
import os
import pathlib
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator

from c_kernels import generate_c
from kernels import Kernel, Statement, generate
from wgsl_kernels import generate_wgsl

RECORDS, TALLIES, APPROXIMATIONS = 2, 3, 4  # the bindings that a kernel writes
TOLERANCE = 2e-3  # of inexact built-ins; Vulkan allows sin() an absolute error of 2^-11
TIME_LIMIT = 120  # seconds for one kernel
SOURCES = {"glsl": "kernel.comp", "cuda": "kernel.cu", "opencl": "kernel.cl", "wgsl": "k.wgsl"}
PLAIN = ["--target-env=vulkan1.2"]
FORMS = [  # options for glslc; with none, Weft is given the GLSL
    [],
    ["-O", "--target-env=vulkan1.2"],
    [],
    ["-O", "--target-env=vulkan1.1"],
    ["-g", "--target-env=vulkan1.0"],
    ["-Os", "--target-env=vulkan1.0"],
]


class Disagreement(Exception):
    """Its arguments are the device and kind of failure, which reduction preserves, and details."""


class Device:
    """A runner process, which is started again if its driver crashes or hangs."""

    def __init__(self, runner: str, selector: str) -> None:
        self.command, self.selector = [runner, selector], selector
        self.process: subprocess.Popen[str] | None = None

    def run(self, arguments: list[str]) -> None:
        process = self.process = self.process or subprocess.Popen(
            self.command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace"
        )
        assert process.stdin and process.stderr
        watchdog = threading.Timer(TIME_LIMIT, process.kill)
        watchdog.start()
        with contextlib.suppress(BrokenPipeError):
            print(*arguments, sep="\t", file=process.stdin, flush=True)
        lines = []
        for line in process.stderr:
            lines.append(line)
            if line.startswith("exit "):
                break
        else:
            lines.append(f"crashed with status {process.wait()}")
            self.process = None
        watchdog.cancel()
        if lines[-1] != "exit 0\n":
            raise Disagreement(f"{self.selector} {lines[-1].strip()}", "".join(lines[:-1])[:600])


class Cpu(Device):
    """Builds CUDA or OpenCL C for the host, unoptimised and trapping on undefined behaviour."""

    def run(self, arguments: list[str]) -> None:
        source, given = pathlib.Path(arguments[0]), dict(a.partition("=")[::2] for a in arguments)
        build = [self.command[0], "-w", "-O0", "-fsanitize=undefined", "-fsanitize-trap=all"]
        build += ["-DON_CPU", f"-DGROUP_SIZE={given['--group-size']}", "-o", "on_cpu"]
        build += [
            f"-DGROUPS={given['--groups']}",
            f"{pathlib.Path(__file__).resolve().parent}/c_on_cpu.cpp",
        ]
        build.append(str(source) if source.suffix == ".cl" else f'-DCUDA_SOURCE="{source}"')
        for command in build, ["./on_cpu"]:
            done = subprocess.run(command, cwd=source.parent, capture_output=True, text=True)
            if done.returncode:
                raise Disagreement(f"cpu exit {done.returncode}", done.stderr[:600])


class Browser(Device):
    """Runs WGSL in headless Chromium, whose compiler shares nothing with Weft's."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        super().__init__("", "chromium")
        sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "browser"))
        self.harness = importlib.import_module("chromium")
        self.browser = stack.enter_context(self.harness.Chromium())

    def run(self, arguments: list[str]) -> None:
        source, given = pathlib.Path(arguments[0]), dict(a.partition("=")[::2] for a in arguments)
        inputs = [path.read_bytes() for path in sorted(source.parent.glob("in?"))]
        groups = [int(count) for count in given["--groups"].split(",")]
        try:
            outputs = self.browser.run_wgsl(source.read_text(), inputs, groups)
        except self.harness.PageError as error:
            raise Disagreement("chromium failed", str(error)[:600]) from None
        for binding, data in enumerate(outputs):
            (source.parent / f"out{binding}").write_bytes(data)


def compile_with_glslc(glslc: str, source: pathlib.Path, flags: list[str]) -> pathlib.Path:
    module = source.with_suffix(".spv")
    done = subprocess.run([glslc, *flags, source, "-o", module], capture_output=True, text=True)
    if done.returncode:
        raise Disagreement("glslc failed", done.stderr[:600])
    return module


def first_difference(kernel: Kernel, binding: int, expected: bytes, got: bytes) -> str:
    if binding == APPROXIMATIONS and not kernel.options:
        for i, (a, b) in enumerate(
            zip(array.array("f", expected), array.array("f", got), strict=True)
        ):
            if not abs(a - b) <= TOLERANCE * max(1, abs(a)):
                return f"float {i} is {b}, not {a}"
    elif expected != got:
        for i in kernel.record_bytes if binding == RECORDS else range(len(got)):
            if expected[i] != got[i]:
                return f"byte {i} is {got[i]:#x}, not {expected[i]:#x}"
    return ""


@dataclasses.dataclass
class Trial:
    options: argparse.Namespace
    devices: list[Device]
    seed: int
    kernel: Kernel

    def write_files(self, folder: pathlib.Path) -> list[str]:
        """Writes the kernel and its inputs, and returns the options of `weft run` for them."""
        (folder / SOURCES[self.options.language]).write_text(self.kernel.source())
        (folder / "push").write_bytes(self.kernel.push)
        arguments = [f"--groups={','.join(map(str, self.kernel.groups))}"]
        arguments += self.kernel.options or [f"--push={folder}/push"]
        for binding, data in enumerate(self.kernel.buffers):
            (folder / f"in{binding}").write_bytes(data)
            arguments.append(f"--bind={binding}={folder}/in{binding}")
            if binding >= RECORDS:
                arguments.append(f"--save={binding}={folder}/out{binding}")
        return arguments

    def compare(self, folder: pathlib.Path) -> None:
        arguments = self.write_files(folder)
        module = source = folder / SOURCES[self.options.language]
        flags = FORMS[self.seed % len(FORMS)]
        if self.options.language == "glsl":
            module = compile_with_glslc(self.options.glslc, source, flags or PLAIN)
        expected: dict[int, bytes] = {}
        for device in self.devices:
            form = [str(module if flags or device.selector == "direct" else source)]
            form += ["--unchecked"] if self.seed % 5 == 0 else []
            (folder / f"options-{device.selector}").write_text(" ".join(form + arguments) + "\n")
            device.run(form + arguments)
            for binding in (RECORDS, TALLIES, APPROXIMATIONS):
                got = (folder / f"out{binding}").read_bytes()
                fault = first_difference(
                    self.kernel, binding, expected.setdefault(binding, got), got
                )
                if fault:
                    raise Disagreement(f"{device.selector} differs", f"binding {binding}: {fault}")

    def disagreement(self, folder: pathlib.Path) -> tuple[str, ...]:
        try:
            self.compare(folder)
        except Disagreement as found:
            return found.args
        return ()

    def compiles(self, folder: pathlib.Path) -> bool:
        if self.options.language != "glsl":
            return True  # the reference will say if it does not
        source = folder / SOURCES["glsl"]
        source.write_text(self.kernel.source())
        with contextlib.suppress(Disagreement):
            return bool(compile_with_glslc(self.options.glslc, source, PLAIN))
        return False

    def reduce(self, statements: list[Statement], where: str, folder: pathlib.Path) -> None:
        """Removes every statement without which the failure stays the same, outer ones first."""
        for length in (16, 4, 1):
            for end in range(len(statements), 0, -length):
                before, start = statements[:], max(end - length, 0)
                statements[start:end] = [s for s in statements[start:end] if not s.optional]
                if statements != before and not (
                    self.compiles(folder) and self.disagreement(folder)[:1] == (where,)
                ):
                    statements[:] = before
        for statement in reversed(statements):
            self.reduce(statement.body, where, folder)


def check(options: argparse.Namespace, devices: list[Device], seed: int) -> str:
    if options.language == "glsl":
        kernel = generate(seed, options.only_32_bits)
    elif options.language == "wgsl":
        kernel = generate_wgsl(seed)
    else:
        kernel = generate_c(seed, options.language)
    trial = Trial(options, devices, seed, kernel)
    with tempfile.TemporaryDirectory() as name:
        found = trial.disagreement(pathlib.Path(name))
    if not found:
        return "agreed"
    print(f"seed {seed}: {found[0]}: {found[1].strip()}", flush=True)
    if options.keep:
        folder = options.keep.resolve() / str(seed)
        folder.mkdir(parents=True, exist_ok=True)
        for _ in range(2 * options.reduce):  # the second pass drops what the first left unused
            trial.reduce(trial.kernel.statements[-1].body, found[0], folder)
            trial.reduce(trial.kernel.statements, found[0], folder)
        trial.disagreement(folder)
    return (
        "unjudged" if found[0].startswith(("glslc", "direct", "cpu", "chromium")) else "disagreed"
    )


def work(options: argparse.Namespace, seeds: range) -> collections.Counter[str]:
    deadline = time.monotonic() + options.seconds
    in_time: Iterator[int] = itertools.takewhile(lambda _: time.monotonic() < deadline, seeds)
    with contextlib.ExitStack() as stack:
        others: dict[str, Callable[[], Device]] = {
            "cpu": lambda: Cpu(options.clang, "cpu"),
            "chromium": lambda: Browser(stack),
        }
        devices = [
            others[name]() if name in others else Device(options.runner, name)
            for name in options.devices
        ]
        return collections.Counter(check(options, devices, seed) for seed in in_time)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="*", help="by default the reference, vulkan and opencl")
    parser.add_argument("--language", choices=SOURCES, default="glsl")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1, help="processes that share the seeds")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start none after this")
    parser.add_argument("--keep", type=pathlib.Path, help="a folder for kernels that disagree")
    parser.add_argument("--reduce", action="store_true", help="shrink the kernels that are kept")
    parser.add_argument("--only-32-bits", action="store_true", help="for gles and webgpu")
    parser.add_argument("--runner", default="build/bin/weft-runner")
    parser.add_argument("--glslc", default="glslc")
    parser.add_argument("--clang", default="clang-22", help='the compiler of "cpu"')
    options = parser.parse_args()
    reference = {"glsl": "direct", "wgsl": "chromium"}.get(options.language, "cpu")
    options.devices = options.devices or [reference, "vulkan", "opencl"]
    seeds = range(options.first, options.first + options.count)
    with (
        tempfile.TemporaryDirectory() as cache,
        multiprocessing.Pool(options.jobs, os.putenv, ("WEFT_CACHE_DIR", cache)) as pool,
    ):
        shares = [(options, seeds[i :: options.jobs]) for i in range(options.jobs)]
        counts = sum(pool.starmap(work, shares), collections.Counter[str]())
    agreed, disagreed, unjudged = counts["agreed"], counts["disagreed"], counts["unjudged"]
    print(f"{', '.join(options.devices)}: {agreed} agreed, {disagreed} disagreed", end=", ")
    print(f"{unjudged} unjudged because glslc or the reference failed")
    return 0 if agreed > 10 * unjudged and not disagreed else 1


if __name__ == "__main__":
    sys.exit(main())
