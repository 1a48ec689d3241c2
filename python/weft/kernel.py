"""Kernels that are called with named arguments."""

import importlib.util
import operator
import os
import pathlib
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

import numpy as np

from weft import _weft
from weft.arguments import Arguments, Key, Plan, unpack_members
from weft.array import Array
from weft.device import DEFAULT_STREAM, Device, check_device
from weft.errors import Error, UnsupportedError, choose, numbered
from weft.interop import Exchange
from weft.libraries import Library
from weft.reflection import Member, Resource

Grid = int | tuple[int, ...]
Path = str | os.PathLike[str]

_LANGUAGES = numbered("auto", "glsl", "hlsl", "spirv", "opencl", "cuda", "hip", "wgsl", "slang")
_C_LANGUAGES = {_LANGUAGES[name] for name in ("opencl", "cuda", "hip")}
_C_ENDINGS = (b".cl", b".cu", b".hip")
_VARIABLE_SET = 1
# What a call on the quick path may raise, for arguments that the full path takes or explains.
_NOT_PLAIN = (TypeError, AttributeError, KeyError, OverflowError, struct.error)


class KernelOptions(TypedDict, total=False):
    """The options of Kernel() and compile(), as in weft_kernel_options."""

    source: str | bytes | None
    entry: str | None
    language: Literal["auto", "glsl", "hlsl", "spirv", "opencl", "cuda", "hip", "wgsl", "slang"]
    label: str | None
    defines: Mapping[str, object] | None
    include_dirs: Iterable[Path]
    headers: Mapping[str, str] | None  # the text of files that #include finds first
    constants: Mapping[int, float] | None  # by id
    group_size: Grid
    shared_size: int
    local_sizes: Sequence[int]
    subgroup_size: int
    unsized_array_length: int
    unchecked: bool
    report_bounds: bool
    strict_math: bool
    portable: bool


class _Options(NamedTuple):
    """In the order in which extension/kernel.c takes them."""

    path: bytes
    source: str | bytes | None
    entry: str | None
    language: int
    label: str | None
    defines: tuple[bytes, ...]
    include_dirs: tuple[bytes, ...]
    headers: tuple[tuple[str, str], ...]
    constants: tuple[tuple[int, int, float], ...]
    group_size: tuple[int, ...]
    shared_size: int
    local_sizes: bytes
    subgroup_size: int
    unsized_array_length: int
    unchecked: bool
    report_bounds: bool
    strict_math: bool
    portable: bool


def _define(name: str, value: object) -> bytes:
    return f"{name}={int(value) if isinstance(value, bool) else value}".encode()


def _constant(number: int, value: float) -> tuple[int, int, float]:
    is_real = isinstance(value, float | np.floating)
    return (number, 0, float(value)) if is_real else (number, int(value), 0.0)


def _offer_slang() -> None:
    """Points Weft to the compiler in the package of Slang's makers, which it need not import."""
    spec = importlib.util.find_spec("slangtorch")
    for folder in (spec and spec.submodule_search_locations) or ():
        for library in pathlib.Path(folder).glob("bin/libslang-compiler.so*"):
            os.environ.setdefault("WEFT_SLANG", str(library))


def _checked_options(path: Path | None, given: KernelOptions) -> _Options:
    if unknown := given.keys() - KernelOptions.__optional_keys__:
        raise TypeError(f"a kernel has no option {', '.join(sorted(unknown))}")
    if path is None and given.get("source") is None:
        raise TypeError("a kernel needs a path or source")
    sizes, local_sizes = given.get("group_size", ()), given.get("local_sizes", ())
    sizes = tuple(sizes) if isinstance(sizes, Sequence) else (sizes,)
    if len(sizes) > 3:
        raise ValueError("a group has one, two or three extents")
    if given.get("language") == "slang" or os.fsdecode(path or "").lower().endswith(".slang"):
        _offer_slang()
    return _Options(
        os.fsencode(path or "kernel"),
        given.get("source"),
        given.get("entry"),
        choose("language", given.get("language", "auto"), _LANGUAGES),
        given.get("label"),
        tuple(_define(*item) for item in (given.get("defines") or {}).items()),
        tuple(map(os.fsencode, given.get("include_dirs", ()))),
        tuple((given.get("headers") or {}).items()),
        tuple(_constant(*item) for item in (given.get("constants") or {}).items()),
        sizes + (0,) * (3 - len(sizes)),
        given.get("shared_size", 0),
        struct.pack(f"{len(local_sizes)}I", *local_sizes),
        given.get("subgroup_size", 0),
        given.get("unsized_array_length", 0),
        given.get("unchecked", False),
        given.get("report_bounds", False),
        given.get("strict_math", False),
        given.get("portable", False),
    )


def compile(
    path: Path | None = None,
    *,
    target: str,
    architecture: str | None = None,
    **options: Unpack[KernelOptions],
) -> bytes:
    """Translates a kernel with no device, to "spirv", "opencl", "cuda", "hip", "essl", "msl",
    "hlsl", or for a browser "wgsl" and "wgsl-reflection". With an `architecture`, such as "sm_90",
    it gives that chip's binary.
    """
    return _weft.compile(_checked_options(path, options), target, architecture)


class Kernel:
    """A compiled kernel, from the file `path` or from `source`, which is text or SPIR-V.

    With `source`, `path` names it in messages, and its ending gives the language. KernelOptions
    lists the options. Threads compile kernels side by side.
    """

    def __init__(
        self, device: Device, path: Path | None = None, **options: Unpack[KernelOptions]
    ) -> None:
        check_device(device)
        self.device = device
        self._create(_checked_options(path, options))

    def _create(self, options: _Options) -> None:
        made = _weft.create_kernel(self.device._default_queue, options)
        self._options = options
        self._handle, self.label, self.group_size, resources, push, uniforms, constants = made[:7]
        self.resources = [Resource(*fields) for fields in resources]
        self.push_members = [Member(*fields) for fields in push]
        self.uniform_members = [Member(*fields) for fields in uniforms]
        self._defaults = unpack_members(self.push_members, made[7]) if made[7] else {}
        self.constant_ids = {name: number for name, number in constants if name}
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self._lacks_names = not any(resource.names for resource in self.resources)
        is_c = options.language in _C_LANGUAGES or options.path.lower().endswith(_C_ENDINGS)
        self._lacks_size = is_c and not any(options.group_size) and self.group_size == (1, 1, 1)

    def _prepare_native(self, keys: list[Key], values: Sequence[Any]) -> None:
        """A vendor's compiler tells no names or types, so clang is asked if a call needs them."""
        if not any(resource.names for resource in self.resources) and any(
            isinstance(key, str) or type(value) in (bool, int, float, tuple, list)
            for key, value in zip(keys, values, strict=True)
        ):
            try:
                resources = _weft.reflect(self._options)[3]
            except Error as error:
                advice = "takes its parameters in order, and values with a size, as np.float32(1)"
                raise TypeError(f"{self.label} {advice}, since {error}") from None
            self.resources = [Resource(*fields) for fields in resources]
        if any(r.set == _VARIABLE_SET and set(r.names) & set(keys) for r in self.resources):
            self._create(self._options._replace(portable=True))

    def __repr__(self) -> str:
        return f"<weft.Kernel {self.label} on {self.device.info.selector}>"

    def __call__(self, groups: Grid, /, *ordered: Any, **named: Any) -> None:
        """Runs a grid of groups. Arguments with no name go to the resources in their order."""
        self._run(False, groups, ordered, named)

    def threads(self, threads: Grid, /, *ordered: Any, **named: Any) -> None:
        """The same, with `threads` rounded up to whole groups."""
        if self._lacks_size and threads != 1:
            raise TypeError(
                f"threads() needs the size of a group, which {self.label} does not declare; "
                "give Kernel() one, such as group_size=256"
            )
        self._run(True, threads, ordered, named)

    def indirect(self, groups: Array, /, *ordered: Any, **named: Any) -> None:
        """The same, with the numbers of groups in three uint32 on the device."""
        if not isinstance(groups, Array) or groups.dtype not in (np.uint32, np.int32):
            raise TypeError(f"indirect() takes a weft.Array of three uint32, not {groups!r}")
        self._run(None, groups, ordered, named)

    def _run(self, by_threads: bool | None, grid: Any, ordered: Any, named: dict[str, Any]) -> None:
        values = (*ordered, *named.values())
        key = (len(ordered), *named)
        if plan := self._plans.get(key):  # such a call has needed no conversion before
            places, pick, pack, first = plan
            try:
                push = pack(*pick(values))
                if first is None or (kind := type(values[first])) is Array:
                    queue = self.device._thread.queue
                    return _weft.dispatch(
                        queue, self._handle, by_threads, grid, places, values, push
                    )
                if self._launch(
                    self.device._libraries[kind], by_threads, grid, places, values, push
                ):
                    return None
            except _NOT_PLAIN:
                pass
        arguments = self._match([*range(len(ordered)), *named], values)
        plan, flat = arguments.plan(), tuple(arguments.values)
        if len(flat) == len(values) and all(map(operator.is_, flat, values)):
            self._plans[key] = plan
        push = plan.pack(*plan.pick(flat))
        if found := arguments.as_tensors():
            if self._launch(found[0], by_threads, grid, plan.places, found[1], push):
                return None
        with Exchange(self.device) as exchange:
            last_steps = arguments.stage(exchange)
            queue, flat = self.device._thread.queue, tuple(arguments.values)
            _weft.dispatch(queue, self._handle, by_threads, grid, plan.places, flat, push)
            for step in last_steps:
                step()

    def _match(self, keys: list[Key], values: Sequence[Any]) -> Arguments:
        if self._lacks_names:
            self._prepare_native(keys, values)
        return Arguments(self, keys, values)

    def _launch(
        self,
        library: Library,
        by_threads: bool | None,
        grid: Any,
        places: bytes,
        values: tuple[Any, ...],
        push: bytes,
    ) -> bool:
        """Launches on the library's current stream. False if the call needs a queue of Weft's."""
        device, stream = self.device, library.stream()
        if (
            by_threads is None
            or device._thread.queue is not device._main_queue
            or (device._stream and device._stream != (stream or DEFAULT_STREAM))
        ):
            return False
        try:
            handle, locate = self._handle, library.locate
            _weft.dispatch_native(stream, handle, by_threads, grid, places, values, push, locate)
        except UnsupportedError:
            return False
        device._wait_for_streams = library.synchronize
        return True
