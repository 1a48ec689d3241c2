"""Random GLSL expressions that have one right value on every device.

Float variables are *quantized*: they are multiples of 1/4 between -16 and 16, or for f16, multiples
of 1/2 between -4 and 4. Any one operation on such values is exact, whatever the order or fusing of
its steps, and quantize() maps its result back into that set.

Where an operation has no defined result for some operands, a template either masks the operands or
*guards* the result: it computes `a / b` even if b is 0, and then discards it with mix(). An
optimiser that takes the operation as proof that b is not 0 removes the guard, and so is found out.
"""

import dataclasses
import random
import re

from glsl_types import (
    BOOL,
    FLOAT,
    HALF,
    INT,
    UINT,
    Array,
    Matrix,
    Scalar,
    Struct,
    Type,
    Vector,
    contains,
    parts,
)

# In a template, T(...) constructs the result's type, and B(...), U(...) and F(...) construct bools,
# uints and floats of its width. MASK is the number of bits in its scalar, less one. These stand for
# random operands:
#
#     $T, $S           the result's type, and its scalar
#     $B, $I, $U, $F   bools, ints, uints and floats of the result's width
#     $N, $M           numbers of the result's width, both of one random type
#     $vec3            the named type
#     $T1, $U2         with a digit, the same operand each time that it appears
ZERO_DIVISOR = "mix($T / ($T1 & T(3)), $T, equal($T1 & T(3), T(0)))"
INTEGER = [
    *(f"$T {op} $T" for op in "+-*&|^"),
    *(f"$T {op} $S" for op in "+*"),
    *(f"$T {op} ($U & MASKu)" for op in ("<<", ">>")),
    *("-$T", "~$T", "min($T, $T)", "max($T, $S)", "mix($T, $T, $B)"),
    *("$T / (($T & T(63)) + T(1))", "($T & T(127)) % (($T & T(63)) + T(1))", "$T / T(7)"),
    "clamp($T, min($T1, $T2), max($T1, $T2))",
    # Guarded: zero divisors, wide shifts, and floats that are out of range or infinite.
    ZERO_DIVISOR,
    *(f"mix($T, $T {op} ($U1 & 127u), lessThan($U1 & 127u, U(MASK + 1)))" for op in ("<<", ">>")),
    "mix($T, T(max($F1, 0.0) * 1e30), lessThan($F1, F(0.125)))",
    "mix(T(round(5.0 / step(0.0, $F1))), $T, lessThan($F1, F(0)))",
]
# glslang gets sign() of a constant wrong unless it has 32 bits, so the operand is never one.
SIGNED = [
    *("abs($T)", "sign($T ^ T(same(0u)))", "$T / (T(-2) - ($T & T(63)))"),
    "mix($T / $T1, $T, equal(($T1 + T(1)) >> 1, T(0)))",  # guarded against 0 and -1
]
UNSIGNED = [
    *("$T / ($T | T(1))", "$T % ($T | T(1))"),
    *(f"mix($T {op} $T1, $T, equal($T1, T(0)))" for op in "/%"),
    "mix(T($F1), $T, lessThan($F1, F(0)))",
]
WORD = [
    *(f"{name}($T)" for name in ("bitCount", "findLSB", "bitfieldReverse")),
    "findMSB($T * T(3))",  # Mesa 26.2, the reference, is wrong if the operand is a converted float
    "bitfieldExtract($T, $int & 15, int($uint % 17u))",
    "bitfieldInsert($T, $T, $int & 15, int($uint % 17u))",
    "mix($T, bitfieldExtract($T, int($uint1 & 63u), 9), B(($uint1 & 63u) < 24u))",
    "mix($T, bitfieldInsert($T, $T, 9, int($uint1 & 63u)), B(($uint1 & 63u) < 24u))",
    "floatBitsToUint($F)",
    "floatBitsToInt($F)",
    "T(packHalf2x16($vec2)) ^ $T",
    "T(packSnorm4x8(trunc($vec4))) + $T",
    "T(packUnorm2x16(trunc($vec2))) - $T",
]
REAL = [
    *(f"$T {op} $T" for op in "+-*"),
    *(f"{name}($T)" for name in ("abs", "sign", "floor", "ceil", "trunc", "roundEven", "fract")),
    *("-$T", "$T * $S", "min($T, $T)", "max($T, $S)", "step($T, $T)", "fma($T, $T, $T)"),
    *("mix($T, $T, $B)", "mix($T, $T, fract($T))", "mod($T, T(2))", "mod($T, T(-4))"),
    *("clamp($T, min($T1, $T2), max($T1, $T2))", "ldexp($T, ($I & 3) - 1)", "T(dot($T, $T))"),
    "faceforward($T, $T, $T)",
]
SINGLE = [
    "reflect($T, trunc($T))",
    "round(sqrt($T1 * $T1) * 4.0)",
    "round($T1 * (abs($T2) + 1.0) / (abs($T2) + 1.0) * 4.0)",
    "round(exp2(T($I & 3)))",
    "uintBitsToFloat(floatBitsToUint($T) ^ 0x80000000u)",
    "T(unpackHalf2x16(packHalf2x16($vec2)).y) + $T",
    "T(determinant($mat2x2)) + $T",
    "T(determinant($mat3x3)) - $T",
    "T(cross($vec3, $vec3).y) + $T",
    # Guarded: NaN and infinity that arithmetic makes, and those that are made from bits.
    "mix(round($T * $T1 / $T1 * 4.0), $T, equal($T1, T(0)))",
    "mix(round(sqrt($T1 * abs($T1)) * 4.0), $T, lessThan($T1, T(0)))",
    "mix(round(log2(exp2(trunc($T1)) * sign($T1))), $T, lessThan($T1, T(0.125)))",
    "mix($T + nan_if_odd($U1, $T), $T, isnan(nan_if_odd($U1, T(1))))",
    "mix(fract(infinity_if_odd($U1, $T1)), $T, isinf(infinity_if_odd($U1, $T1)))",
    "T(isinf(($T + 0.1) * $T)) + $T",  # an inexact product is not infinite, fused or not
    "T(isinf($T * 1e38)) + $T",
]
TRUTH = [
    *(f"$N {op} $M" for op in ("<", "<=", ">", ">=", "==", "!=")),
    *(f"$T {op} $T" for op in ("&&", "||", "^^")),
    *("!$T", "any($bvec3)", "all($bvec2)", "$ivec2 == $ivec2", "isnan($F) || isinf($F) || $T"),
]
TRUTHS = [
    *(f"{name}($N, $M)" for name in ("lessThan", "greaterThanEqual", "equal", "notEqual")),
    *("not($T)", "mix($T, $T, $T)"),
]
# Built-ins that are not exact. Their operands keep them well conditioned.
APPROXIMATE = [
    *(f"{name}($T / 8.0)" for name in ("sin", "cos", "exp", "exp2", "sinh", "cosh", "tanh")),
    *(f"{name}($T / 32.0)" for name in ("tan", "asin", "acos", "atanh")),
    *(f"{name}(abs($T) + 1.25)" for name in ("log", "log2", "sqrt", "inversesqrt", "acosh")),
    *(f"{name}($T)" for name in ("atan", "asinh", "radians", "degrees")),
    *("atan($T + 0.125, $T + 0.125)", "pow(abs($T) + 0.5, $T / 8.0)", "$T / ($T + 0.125)"),
    *(
        "smoothstep(-17.0, 3.0, $T)",
        "normalize($T + 0.125)",
        "T(length($T), distance($T, $T), 0, 0)",
    ),
    *("unpackUnorm4x8($uint)", "unpackSnorm4x8($uint)", "unpackSnorm2x16($uint).xyyx"),
    "refract(normalize($T + 0.125), T(0, 1, 0, 0), 0.75)",
    "inverse($mat4x4 / 64.0 + mat4(2.0))[$uint & 3u]",
]

NAMED_TYPES: dict[str, Type] = {
    **{str(Vector(s, w)): Vector(s, w) for s in (BOOL, INT, UINT, FLOAT) for w in range(1, 5)},
    **{str(Matrix(FLOAT, n, n)): Matrix(FLOAT, n, n) for n in range(2, 5)},
}
OPERAND = re.compile(r"\$([A-Z]|[a-z]?vec\d|mat\dx\d|u?int)(\d?)")
CONSTRUCTOR = re.compile(r"\b([TBUF])\(")


def helper_functions(scalars: list[Scalar]) -> list[str]:
    """Returns the GLSL that expressions call. quantize() never gives -0, so that its results can be
    compared bit by bit."""
    lines = ["#define EQUAL(a, b) ((a) == (b))", "#define LESS_THAN(a, b) ((a) < (b))"]
    for name, bits in (("nan", "0x7fc00000u"), ("infinity", "0x7f800000u")):
        for f, u in ((Vector(FLOAT, width), Vector(UINT, width)) for width in range(1, 5)):
            chosen = f"(n & 1u) * {bits} | (~n & 1u) * floatBitsToUint(x)"
            lines.append(f"{f} {name}_if_odd({u} n, {f} x) {{ return uintBitsToFloat({chosen}); }}")
    for scalar in (s for s in scalars if s.is_float):
        limit, steps = (4, 2) if scalar is HALF else (16, 4)
        a, b, c, d = map(scalar.literal, (0.5 / limit, 2 * limit * steps, 1 / steps, limit))
        for t in (Vector(scalar, width) for width in range(1, 5)):
            result = f"floor(fract(x * {a}) * {b}) * {c} - {d}"
            lines.append(f"{t} quantize({t} x) {{ return {result}; }}")
        for m in (Matrix(scalar, columns, rows) for columns in (2, 3, 4) for rows in (2, 3, 4)):
            columns = ", ".join(f"quantize(x[{i}])" for i in range(m.columns))
            lines.append(f"{m} quantize({m} x) {{ return {m}({columns}); }}")
    return lines


@dataclasses.dataclass(frozen=True)
class Variable:
    text: str  # an expression that names it
    type: Type
    writable: bool = False


class Expressions:
    def __init__(self, rng: random.Random, scalars: list[Scalar]) -> None:
        self.rng = rng
        self.numbers = scalars
        self.variables: list[Variable] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def literal(self, wanted: Type) -> str:
        if isinstance(wanted, Vector) and wanted.width == 1:
            return wanted.scalar.literal(wanted.scalar.random_value(self.rng))
        return f"{wanted}({', '.join(map(self.literal, parts(wanted)))})"

    def step_into(self, place: Variable, index: int, depth: int) -> Variable:
        inner = parts(place.type)
        if isinstance(place.type, Struct):
            text = f".m{index}"
        elif depth >= 0 and self.chance(0.4):
            text = f"[{self.load(Vector(UINT), depth - 1)} % {len(inner)}u]"
        else:
            text = f"[{index}]"
        return Variable(place.text + text, inner[index], place.writable)

    def find(self, wanted: Type, writable: bool = False, depth: int = 0) -> Variable | None:
        """Picks a variable, or a part of one, that has exactly this type."""
        fitting = [v for v in self.variables if v.writable >= writable and contains(v.type, wanted)]
        if not fitting:
            return None
        place = self.rng.choice(fitting)
        while place.type != wanted:
            ways = [i for i, part in enumerate(parts(place.type)) if contains(part, wanted)]
            place = self.step_into(place, self.rng.choice(ways), depth)
        return place

    def descend(self, place: Variable, stop: float, depth: int = 0) -> Variable:
        """Goes into `place` until it meets a vector, or with the chance `stop` at each step."""
        while not isinstance(place.type, Vector) and not self.chance(stop):
            place = self.step_into(place, self.rng.randrange(len(parts(place.type))), depth)
        return place

    def convert(self, text: str, given: Vector, wanted: Vector) -> str:
        if given.width != wanted.width:
            text = f"({text})." + "".join(self.rng.choices("xyzw"[: given.width], k=wanted.width))
        if given.scalar == wanted.scalar:
            return text
        if given.scalar is not BOOL and not given.scalar.is_float:
            if wanted.scalar is BOOL:
                text = f"{text} & {given.scalar.literal(1)}"
            elif wanted.scalar.is_float:
                text = f"{text} >> {given.scalar.bits - 7}"
        if wanted.scalar.is_float:
            return f"quantize({wanted}({text}))"
        if given.scalar.is_float and not wanted.scalar.is_signed:
            text = f"abs({text})"
        return f"{wanted}({text})"

    def load(self, wanted: Vector, depth: int = 0) -> str:
        place = self.find(wanted, depth=depth) if self.chance(0.6) else None
        place = place or self.descend(self.rng.choice(self.variables), 0, depth)
        assert isinstance(place.type, Vector)
        return self.convert(place.text, place.type, wanted)

    def expand(self, template: str, result: Vector, depth: int) -> str:
        number = Vector(self.rng.choice(self.numbers), result.width)
        kinds: dict[str, Type] = {"T": result, "S": Vector(result.scalar), "N": number, "M": number}
        for letter, scalar in zip("BIUF", (BOOL, INT, UINT, FLOAT), strict=True):
            kinds[letter] = Vector(scalar, result.width)
        repeated: dict[str, str] = {}

        def operand(found: re.Match[str]) -> str:
            if not (found[2] and found[0] in repeated):
                wanted = kinds.get(found[1]) or NAMED_TYPES[found[1]]
                repeated[found[0]] = self.make(wanted, depth - 1 - self.rng.randrange(2))
            return repeated[found[0]]

        template = CONSTRUCTOR.sub(lambda found: f"{kinds[found[1]]}(", template)
        template = template.replace("MASK", str(result.scalar.bits - 1))
        if result.width == 1:
            template = template.replace("equal(", "EQUAL(").replace("lessThan(", "LESS_THAN(")
        return OPERAND.sub(operand, template)

    def vector(self, wanted: Vector, depth: int) -> str:
        scalar = wanted.scalar
        if self.chance(0.15):
            other = Vector(self.rng.choice([BOOL, *self.numbers]), self.rng.randint(1, 4))
            return self.convert(self.make(other, depth - 1), other, wanted)
        if scalar is BOOL:
            templates = TRUTH if wanted.width == 1 else TRUTHS
            return f"({self.expand(self.rng.choice(templates), wanted, depth)})"
        if not scalar.is_float:
            templates = INTEGER + (SIGNED if scalar.is_signed else UNSIGNED)
            templates += WORD if scalar.bits == 32 else []
            return f"{wanted}({self.expand(self.rng.choice(templates), wanted, depth)})"
        if wanted.width > 1 and self.chance(0.15):
            return self.transformed(wanted, depth - 1)
        templates = REAL + (SINGLE if scalar is FLOAT else [])
        return f"quantize({self.expand(self.rng.choice(templates), wanted, depth)})"

    def transformed(self, wanted: Vector, depth: int) -> str:
        scalar, inner = wanted.scalar, self.rng.randint(2, 4)
        vector = self.make(Vector(scalar, inner), depth)
        if self.chance(0.5):
            return f"quantize({self.make(Matrix(scalar, inner, wanted.width), depth)} * {vector})"
        return f"quantize({vector} * {self.make(Matrix(scalar, wanted.width, inner), depth)})"

    def matrix(self, wanted: Matrix, depth: int) -> str:
        scalar, columns, rows = wanted.scalar, wanted.columns, wanted.rows
        inner = self.rng.randint(2, 4)
        forms: list[tuple[str, list[Type]]] = [
            ("{} * {}", [Matrix(scalar, inner, rows), Matrix(scalar, columns, inner)]),
            ("outerProduct({}, {})", [Vector(scalar, rows), Vector(scalar, columns)]),
            ("transpose({})", [Matrix(scalar, rows, columns)]),
            ("matrixCompMult({}, {})", [wanted, wanted]),
            ("{} * {}", [wanted, Vector(scalar)]),
            ("{} - {}", [wanted, wanted]),
        ]
        form, operands = self.rng.choice(forms)
        made = [self.make(operand, depth - 1) for operand in operands]
        return f"quantize({form.format(*made)})"

    def make(self, wanted: Type, depth: int) -> str:
        """Returns a random expression of the wanted type, which needs no brackets around it."""
        if depth <= 0:
            if isinstance(wanted, Vector):
                return self.literal(wanted) if self.chance(0.15) else self.load(wanted)
            place = self.find(wanted)
            return place.text if place else self.literal(wanted)
        if self.chance(0.1) and not isinstance(wanted, Array):  # glslang errs on ?: of arrays
            a, b = self.make(wanted, depth - 1), self.make(wanted, depth - 1)
            return f"({self.make(Vector(BOOL), depth - 1)} ? {a} : {b})"
        if isinstance(wanted, Array | Struct) or (parts(wanted) and self.chance(0.1)):
            # glslang errs when a constructor takes a block's array of bools.
            if self.chance(0.6) or contains(wanted, Vector(BOOL)):
                return self.make(wanted, 0)
            return f"{wanted}({', '.join(self.make(part, 0) for part in parts(wanted))})"
        if isinstance(wanted, Matrix):
            return self.matrix(wanted, depth)
        return self.vector(wanted, depth)

    def approximate(self) -> str:
        return self.expand(self.rng.choice(APPROXIMATE), Vector(FLOAT, 4), 1)
