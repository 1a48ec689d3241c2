"""GLSL's types, their layouts in memory, and random values for them."""

import dataclasses
import functools
import random
import struct
from collections.abc import Iterator


@dataclasses.dataclass(frozen=True)
class Scalar:
    name: str
    prefix: str  # of its vectors' and matrices' names
    code: str  # for the struct module
    suffix: str  # of its literals

    @functools.cached_property
    def size(self) -> int:
        return struct.calcsize(self.code)

    @property
    def bits(self) -> int:
        return 8 * self.size

    @property
    def is_float(self) -> bool:
        return self.code in "efd"

    @property
    def is_signed(self) -> bool:
        return self.code in "bhiq"

    def random_value(self, rng: random.Random) -> float:
        """Floats are quantized, as expressions.py describes."""
        if self is BOOL:
            return rng.randrange(2)
        if self.is_float:
            return rng.randrange(-8, 8) / 2 if self is HALF else rng.randrange(-64, 64) / 4
        half = 1 << self.bits - 1
        edges = [0, 1, -1, half, half - 1]
        value = rng.choice([rng.choice(edges), rng.randint(-9, 9), *[rng.getrandbits(64)] * 2])
        lowest = -half if self.is_signed else 0
        return (value - lowest) % (2 * half) + lowest

    def literal(self, value: float) -> str:
        if self is BOOL:
            return "true" if value else "false"
        if self.is_float:
            return f"({float(value)}{self.suffix})"
        if value == -(1 << self.bits - 1) or self.size < 4:
            return f"{self.name}({int(value) % (1 << self.bits):#x}u{self.suffix.lstrip('u')})"
        return f"({value}{self.suffix})"


BOOL = Scalar("bool", "b", "I", "")
INT = Scalar("int", "i", "i", "")
UINT = Scalar("uint", "u", "I", "u")
FLOAT = Scalar("float", "", "f", "")
HALF = Scalar("float16_t", "f16", "e", "hf")
DOUBLE = Scalar("double", "d", "d", "lf")
OPTIONAL_SCALARS = [
    HALF,
    DOUBLE,
    Scalar("int8_t", "i8", "b", ""),
    Scalar("uint8_t", "u8", "B", ""),
    Scalar("int16_t", "i16", "h", ""),
    Scalar("uint16_t", "u16", "H", ""),
    Scalar("int64_t", "i64", "q", "l"),
    Scalar("uint64_t", "u64", "Q", "ul"),
]


@dataclasses.dataclass(frozen=True)
class Vector:
    """A vector, or a scalar if its width is 1."""

    scalar: Scalar
    width: int = 1

    def __str__(self) -> str:
        return self.scalar.name if self.width == 1 else f"{self.scalar.prefix}vec{self.width}"


@dataclasses.dataclass(frozen=True)
class Matrix:
    scalar: Scalar
    columns: int
    rows: int

    def __str__(self) -> str:
        return f"{self.scalar.prefix}mat{self.columns}x{self.rows}"


@dataclasses.dataclass(frozen=True)
class Array:
    element: "Vector | Matrix | Struct"
    length: int

    def __str__(self) -> str:
        return f"{self.element}[{self.length}]"


@dataclasses.dataclass(frozen=True)
class Struct:
    name: str
    members: tuple["Type", ...]

    def __str__(self) -> str:
        return self.name

    def body(self) -> str:
        return " ".join(f"{member} m{i};" for i, member in enumerate(self.members))


Type = Vector | Matrix | Array | Struct


def parts(whole: Type) -> list[Type]:
    """Returns the types of the elements, columns, components or members of a type."""
    match whole:
        case Struct():
            return list(whole.members)
        case Array():
            return [whole.element] * whole.length
        case Matrix():
            return [Vector(whole.scalar, whole.rows)] * whole.columns
    return [Vector(whole.scalar)] * whole.width if whole.width > 1 else []


def contains(whole: Type, part: Type) -> bool:
    return whole == part or any(contains(inner, part) for inner in set(parts(whole)))


def scalar_count(whole: Type) -> int:
    return sum(map(scalar_count, parts(whole))) or 1


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


@dataclasses.dataclass(frozen=True)
class Layout:
    rule: str  # std140, std430 or scalar
    row_major: bool

    def __str__(self) -> str:
        return f"{self.rule}, {'row' if self.row_major else 'column'}_major"

    def stored_parts(self, whole: Type) -> list[Type]:
        if isinstance(whole, Matrix) and self.row_major:
            return parts(Matrix(whole.scalar, whole.rows, whole.columns))
        return parts(whole)

    def alignment(self, whole: Type) -> int:
        if isinstance(whole, Vector):
            padded_width = 4 if whole.width == 3 else whole.width
            return whole.scalar.size * (1 if self.rule == "scalar" else padded_width)
        inner = [whole.element] if isinstance(whole, Array) else self.stored_parts(whole)
        widest = max(map(self.alignment, inner))
        return max(widest, 16) if self.rule == "std140" else widest

    def size(self, whole: Type) -> int:
        if isinstance(whole, Vector):
            return whole.width * whole.scalar.size
        offset, last = placed_parts(self, whole)[-1]
        end = offset + self.size(last)
        return end if self.rule == "scalar" else round_up(end, self.alignment(whole))

    def scalars(self, whole: Type, start: int = 0) -> Iterator[tuple[int, Scalar]]:
        if isinstance(whole, Vector):
            yield from ((start + i * whole.scalar.size, whole.scalar) for i in range(whole.width))
        else:
            for offset, part in placed_parts(self, whole):
                yield from self.scalars(part, start + offset)

    def random_bytes(self, whole: Type, rng: random.Random) -> bytes:
        """Padding is random too, so that a wrong offset shows."""
        data = bytearray(rng.randbytes(self.size(whole)))
        for offset, scalar in self.scalars(whole):
            struct.pack_into("<" + scalar.code, data, offset, scalar.random_value(rng))
        return bytes(data)


@functools.lru_cache(256)
def placed_parts(layout: Layout, whole: Type) -> list[tuple[int, Type]]:
    shared_alignment = 0 if isinstance(whole, Struct) else layout.alignment(whole)
    placed, end = [], 0
    for part in layout.stored_parts(whole):
        offset = round_up(end, shared_alignment or layout.alignment(part))
        placed.append((offset, part))
        end = offset + layout.size(part)
    return placed
