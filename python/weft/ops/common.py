"""What the operations share: checks of their arguments, and their outputs."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeAlias, TypeVar

from numpy.typing import DTypeLike

from weft import interop
from weft.array import Array, allocate
from weft.device import DLPACK_BACKENDS, Device, device_at
from weft.dtypes import NUMBERS, Number, checked_type
from weft.layout import Extents

Tensor: TypeAlias = Array | Any
"""A weft.Array, or another library's tensor on a GPU. Within an operation it is the former."""

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class Operand:
    """The base of what an expression takes besides arrays and numbers."""


def operation(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Checks the parameters that are annotated as Tensor, and lets them take foreign tensors."""
    parameters = inspect.signature(function).parameters.values()
    names = [each.name for each in parameters]
    arrays = {each.name for each in parameters if each.annotation in (Tensor, Tensor | None)}
    numbers = {each.name for each in parameters if each.annotation == Tensor | Number}
    arrays |= numbers
    optional = {each.name for each in parameters if each.default is None}
    others = {each.name for each in parameters if each.kind != each.POSITIONAL_ONLY} - arrays
    positions = [i for i, each in enumerate(parameters) if each.name in arrays]
    takes_operands = any(each.kind == each.VAR_KEYWORD for each in parameters)

    def needs_borrowing(name: str, value: object) -> bool:
        if name in numbers and isinstance(value, NUMBERS):
            return False
        if name in arrays:
            return not (isinstance(value, Array) or (value is None and name in optional))
        plain = name in others or isinstance(value, (Array, Operand, *NUMBERS))
        return takes_operands and not plain

    def call_with_tensors(ordered: list[Any], named: dict[str, Any]) -> Any:
        slots: list[tuple[Any, Any, str]] = [
            (ordered, i, names[i]) for i in positions if i < len(ordered)
        ]
        slots += [(named, name, name) for name in named]
        foreign = [slot for slot in slots if needs_borrowing(slot[2], slot[0][slot[1]])]
        if not foreign:
            return function(*ordered, **named)
        places = [check_tensor(function.__name__, name, at[key]) for at, key, name in foreign]
        own = [value for value in (*ordered, *named.values()) if hasattr(value, "device")]
        devices = [value.device for value in own if isinstance(value.device, Device)]
        given = {}
        with interop.Exchange(devices[0] if devices else device_at(places[0])) as exchange:
            for at, key, name in foreign:
                tensor, at[key] = at[key], exchange.borrow(at[key], written=name == "out")
                given[id(at[key])] = tensor if name == "out" else at[key]
            result = function(*ordered, **named)
        return given.get(id(result), result)

    @functools.wraps(function)
    def call(*ordered: Any, **named: Any) -> Any:
        for position in positions:
            if position < len(ordered) and type(ordered[position]) is not Array:
                return call_with_tensors(list(ordered), named)
        for name, value in named.items():
            if type(value) is not Array and name not in others and needs_borrowing(name, value):
                return call_with_tensors(list(ordered), named)
        return function(*ordered, **named)

    return call


def check_tensor(call: str, name: str, value: Any) -> tuple[int, int]:
    """Gives the place of a tensor on a GPU, and refuses all else."""
    if interop.is_tensor(value) and (place := interop.place_of(value))[0] in DLPACK_BACKENDS:
        return place
    kind = type(value)
    given = kind.__name__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__name__}"
    advice = "" if value is None else "; copy it there with weft.to_device(device, ...)"
    raise TypeError(f"{call}() needs `{name}` to be an array on a device, but got {given}{advice}")


def output(out: Array | None, like: Array, shape: Extents, dtype: DTypeLike | None = None) -> Array:
    """`out`, checked, or a new array. That keeps a length that is on the device."""
    if out is None:
        element = like.dtype if dtype is None else checked_type(dtype)
        return allocate(like.device, shape, element, like._length if shape == like.shape else None)
    if out.shape != shape:
        raise ValueError(f"`out` has the shape {out.shape}, and the result {shape}")
    return out


def along(
    run: Callable[[Array, Array, int], None], out: Array, x: Array, axis: int | None
) -> Array:
    """Calls run(out, x, axis). An axis of None stands for all elements, in C order."""
    if axis is not None or len(x.shape) == 1:
        run(out, x, -1 if axis is None else axis)
    elif out.is_contiguous:
        run(out.ravel(), x.ravel(), 0)
    else:
        out._assign(along(run, allocate(out.device, out.shape, out.dtype), x, None))
    return out


def positive(name: str, value: float) -> float:
    """To the C API, zero would mean the default."""
    if value == 0:
        raise ValueError(f"{name} must be positive")
    return value
