"""The autotuner, for the operations and your own kernels. It stores each device's winners."""

import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

from weft import _weft
from weft.array import Array
from weft.device import Device
from weft.errors import choose, numbered
from weft.interop import Exchange
from weft.kernel import Grid, Kernel

_AXES = numbered("none", "x", "y", "z")


class Knob(NamedTuple):
    """The values to try for an integer specialization constant.

    If a group's share of an axis grows with the value, `covers` names it, and the grid shrinks.
    """

    values: Sequence[int]
    covers: Literal["none", "x", "y", "z"] = "none"


class TuneReport(NamedTuple):
    """One candidate's result."""

    name: str
    candidate: str
    tried: int
    total: int
    rejection: str | None
    seconds: float
    default_seconds: float
    winner: bool  # The search is over, and this is its result.


class TuneOptions(TypedDict, total=False):
    """As in weft_tune_options."""

    progress: Callable[[TuneReport], object]
    tolerance: float
    exhaustive: bool
    dry_run: bool  # store nothing


def _packed(options: TuneOptions) -> tuple[Any, ...]:
    if unknown := options.keys() - TuneOptions.__optional_keys__:
        raise TypeError(f"tuning has no option {', '.join(sorted(unknown))}")
    progress = options.get("progress", lambda report: None)
    flags = options.get("exhaustive", False), options.get("dry_run", False)
    return lambda *fields: progress(TuneReport(*fields)), options.get("tolerance", 0), *flags


def tune_library(device: Device, filter: str | None = None, **options: Unpack[TuneOptions]) -> None:
    """Tunes the operations' workloads whose names fit `filter`, such as "softmax/*", or all."""
    _weft.tune_library(device._thread.queue, filter, _packed(options))


def tune_kernel(
    kernel: Kernel,
    name: str,
    groups: Grid,
    arguments: Mapping[Any, Any],
    knobs: Mapping[int, Knob],
    *,
    outputs: Sequence[Array] = (),
    **options: Unpack[TuneOptions],
) -> dict[int, int]:
    """Finds the fastest constants, by id, for the call `kernel(groups, **arguments)`.

    A candidate must give what the kernel does: exactly, or for the floats in `outputs` within the
    tolerance. The winner is stored under `name`, and the arrays are left as they were.
    """
    matched = kernel._match(list(arguments), list(arguments.values()))
    plan = matched.plan()
    listed = tuple(
        (number, choose("covers", covers, _AXES), struct.pack(f"{len(values)}q", *values))
        for number, (values, covers) in knobs.items()
    )
    with Exchange(kernel.device) as exchange:
        matched.stage(exchange)
        values = tuple(matched.values)
        call = groups, plan.places, values, plan.pack(*plan.pick(values))
        search = listed, tuple(outputs), _packed(options)
        winner = _weft.tune_kernel(
            kernel.device._thread.queue, name, kernel._options, *call, *search
        )
    return dict(zip(knobs, winner, strict=True))


def tuned_constants(device: Device, name: str, defaults: Mapping[int, int]) -> dict[int, int]:
    """`defaults`, with the values that tune_kernel() has stored under `name` in their place."""
    queue = device._default_queue
    return {key: _weft.tuned_constant(queue, name, key, value) for key, value in defaults.items()}
