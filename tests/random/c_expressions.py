"""Types, and expressions with no side effects and no undefined behaviour, in CUDA or OpenCL C.

Memory is divided into regions that one thread owns. A pointer always leads into the first half of
a region, at a multiple of its type's size, so that any index within half a region is valid.
"""

import dataclasses
import random

REGION = 64  # bytes


@dataclasses.dataclass(frozen=True)
class CType:
    """A scalar, or a vector or a struct with `members`: their names, types and array lengths."""

    name: str
    size: int
    members: tuple[tuple[str, "CType", int], ...] = ()
    is_vector: bool = False

    def __str__(self) -> str:
        return self.name

    def definition(self) -> str:
        members = (f"{t} {name}{f'[{n}]' if n else ''};" for name, t, n in self.members)
        return f"typedef struct {{ {' '.join(members)} }} {self};"


INTEGERS = [CType(f"{sign}{bits}", bits // 8) for bits in (8, 16, 32, 64) for sign in "iu"]
I8, U8, I16, U16, I32, U32, I64, U64 = INTEGERS
FLOAT = CType("float", 4)  # holds small whole numbers, and so is never in a region
VECTORS = [
    CType(f"{name}{width}", t.size * width, tuple((c, t, 0) for c in "xyzw"[:width]), True)
    for name, t, width in [
        *[("uchar", U8, 2), ("uchar", U8, 4), ("ushort", U16, 2), ("ushort", U16, 4)],
        *[("uint", U32, 2), ("uint", U32, 4), ("ulong", U64, 2)],
    ]
]

# A and B are operands, T their type, U an unsigned type that no promotion changes, and W T's bits.
FORMS = [
    *(f"(U)A {operator} (U)B" for operator in "++--**&|^"),
    *(f"A {operator} B" for operator in ["<", "<=", "==", "!=", "&&", "||"]),
    *["A < B ? A : B", "A > B ? A : B", "~A", "!A", "-(U)A", "A < 0 ? -(U)A : (U)A"],
    *["(U)A << (B & (W - 1))", "A >> (B & (W - 1))", "A >> (W - 1)", "A / 7", "A % 10"],
    *(f"B == 0 || B == (T)-1 ? A : A {operator} B" for operator in "/%"),
    "(U)A << (B & (W - 1)) | (U)A >> (-(U)B & (W - 1))",
    "(T)((U)A + (U)B) < A ? (T)-1 : (T)((U)A + (U)B)",
    "A > B ? (U)A - (U)B : 0",
    "(A > B) - (A < B)",
    "(U)A << 8 | ((U)A >> 8 & 255)",
    "(u64)A * (u64)B >> 32",
    "(i32)((float)(A & 255) * 0.25f + (float)(i8)B)",
]


@dataclasses.dataclass(frozen=True)
class Place:
    text: str
    type: CType
    writable: bool = True


@dataclasses.dataclass(frozen=True)
class Pointer:
    """A variable, or with `is_region` the start of a region. CUDA has one space, which is ""."""

    text: str
    type: CType
    space: str
    is_region: bool = False

    def kind(self) -> str:
        return f"{self.space}{self.type} *"


class Scope:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.places: list[Place] = []
        self.pointers: list[Pointer] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def literal(self, wanted: CType) -> str:
        top = 1 << (8 * wanted.size - 1)
        choices = [self.rng.randrange(9), self.rng.randrange(2 * top), top, top - 1, 2 * top - 1]
        return f"({wanted}){self.rng.choice(choices)}u"

    def index(self, length: int, depth: int) -> str:
        if depth <= 0 or self.chance(0.3):
            return str(self.rng.randrange(length))
        wanted = self.rng.choice([U8, I32, U32, I64, U64])
        return f"({wanted})({self.value(U32, depth - 1)} % {length}u)"

    def element(self, pointer: Pointer, depth: int) -> Place:
        length = REGION // 2 // pointer.type.size
        at = self.index(length, depth)
        forms = [f"{pointer.text}[{at}]", f"({pointer.text} + {length})[-1 - (i32){at}]"]
        return Place(self.rng.choice(forms), pointer.type)

    def whole(self, depth: int, writable: bool = False) -> Place:
        if self.chance(0.45):
            return self.element(self.rng.choice(self.pointers), depth)
        return self.rng.choice([p for p in self.places if p.writable or not writable])

    def like(self, other: Place) -> Place:
        """Another writable place of the same type, if there is one."""
        found = [p for p in self.places if p.type == other.type and p.writable]
        found += [self.element(p, 1) for p in self.pointers if p.type == other.type]
        return self.rng.choice(found or [other])

    def scalar(self, place: Place, depth: int) -> Place:
        while place.type.members:
            name, inner, length = self.rng.choice(place.type.members)
            at = f"[{self.index(length, depth)}]" if length else ""
            place = Place(f"{place.text}.{name}{at}", inner)
        return place

    def sources(self, like: Pointer) -> list[Pointer]:
        aligned = [p for p in self.pointers if p.is_region or p.type.size >= like.type.size]
        return [p for p in aligned if p.space == like.space]

    def pointer(self, like: Pointer, depth: int) -> str:
        """A pointer that `like` could be set to."""
        source = self.rng.choice(self.sources(like))
        cast, size = f"({like.kind()})", like.type.size
        if depth > 0 and self.chance(0.35):
            a, b = (self.pointer(like, depth - 1) for _ in range(2))
            return f"({self.condition(depth - 1)} ? {a} : {b})"
        if source.is_region:
            at = self.index(REGION // 2 // size, depth)
            bytewise = f"({cast}(({like.space}u8 *){source.text} + {at} * {size}))"
            return self.rng.choice([f"({cast}{source.text} + {at})", bytewise])
        if self.chance(0.15):
            return f"({cast}((u64){source.text} & ~(u64)15))"
        return f"({cast}{source.text})"

    def condition(self, depth: int) -> str:
        if self.chance(0.1):
            pointer = self.rng.choice(self.pointers)
            return f"({pointer.text} {self.rng.choice(['==', '!='])} {self.pointer(pointer, 0)})"
        wanted = self.rng.choice(INTEGERS)
        test = self.rng.choice(["& 1", "& 6", "% 3 == 0", f"< {self.value(wanted, depth)}"])
        return f"({self.value(wanted, depth)} {test})"

    def value(self, wanted: CType, depth: int) -> str:
        if wanted == FLOAT:
            return f"(float){self.value(I16, depth)}"
        if depth <= 0 or self.chance(0.25):
            if self.chance(0.15):
                return self.literal(wanted)
            place = self.scalar(self.whole(depth), depth)
            return f"({wanted}){'(i32)' if place.type == FLOAT else ''}{place.text}"
        if self.chance(0.1):
            a, b = (self.value(wanted, depth - 1) for _ in range(2))
            return f"({wanted})({self.condition(depth - 1)} ? {a} : {b})"
        inner = self.rng.choice([wanted, wanted, *INTEGERS])
        words = {letter: self.value(inner, depth - 1) for letter in "AB"}
        words |= {"T": inner.name, "U": "u64" if inner.size == 8 else "u32"}
        words["W"] = str(8 * inner.size)
        return f"({wanted})({self.rng.choice(FORMS).translate(str.maketrans(words))})"
