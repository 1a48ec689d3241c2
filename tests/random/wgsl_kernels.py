"""Random kernels in WGSL that have exactly one right result.

WGSL defines integer arithmetic for all operands, so none is guarded. Floats are multiples of a
quarter up to 256, on which sums and products are exact. No operation has only constant operands,
since those may be errors, apart from small expressions of abstract integers.
"""

import dataclasses
import random
import re
import struct

from kernels import Kernel, Statement, fixed

INPUTS, RECORD = 64, 16  # words in all, and for each invocation
EDGES = [0, 0, 1, 2, 7, 31, 32, 33, 2**31 - 1, 2**31, 2**31, 2**32 - 1, 2**32 - 1, 2**32 - 7]
ATOMICS = ["Add", "Sub", "Min", "Max", "And", "Or", "Xor"]

# {T} is any value of the result's type, and {K} may also be a constant. {S} is its scalar, and
# {u32} has its shape. {1u32} and {4f32} have that many components. {t} is the type's name.
INTEGER = [
    *(f"({{T}} {sign} {{K}})" for sign in "+-*/%&|^"),
    *(f"({{K}} {sign} {{T}})" for sign in "-/%"),
    *(f"({{T}} {sign} {{S}})" for sign in "*/%"),
    *(f"({{T}} {sign} {{u32}})" for sign in ["<<", ">>"]),
    *(f"{name}({{T}})" for name in "~ abs countOneBits reverseBits countLeadingZeros".split()),
    *(f"{name}({{T}})" for name in "countTrailingZeros firstLeadingBit firstTrailingBit".split()),
    "extractBits({T}, {1u32} % 40, {1u32} % 40)",
    "insertBits({T}, {K}, {1u32} % 40, {1u32} % 40)",
    "{t}({f32})",
    "{t}({f32} * 0x1p26)",
    "bitcast<{t}>({i32})",
    "{t}({u32})",
    "{t}({bool})",
]
NUMERIC = [
    "min({T}, {K})",
    "max({K}, {T})",
    "select({K}, {T}, {bool})",
    "select({T}, {K}, {1bool})",
]
FLOAT = [
    *(f"({{T}} {sign} {{K}})" for sign in "+-*"),
    *(f"{name}({{T}})" for name in "- abs sign floor ceil trunc round fract saturate".split()),
    "({S} * {T})",
    "step({K}, {T})",
    "fma({T}, {K}, {T})",
    "modf({T}).fract",
    "ldexp({T}, {i32} % 4)",
    "{t}({i32} % 999)",
    "{t}({bool})",
]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
FORMS = {
    "i32": [*INTEGER, *NUMERIC, "(-{T})", "sign({T})", "clamp({T}, {K}, {T})"],
    "u32": [*INTEGER, *NUMERIC, "clamp({T}, {T}, {K})"],
    "f32": [*FLOAT, *NUMERIC],
    "bool": [
        *(f"({{{of}}} {sign} {{{of}}})" for sign in COMPARISONS for of in ["i32", "u32", "f32"]),
        *["(!{T})", "({T} & {T})", "({T} | {T})", "({T} != {T})", "{t}({u32})"],
    ],
}
SHAPED = {
    (1, "bool"): ["({T} && {T})", "({T} || {T})", "any({3bool})", "all({2bool})"] * 3,
    (1, "i32"): ["dot({3i32}, {3i32})", "dot4I8Packed({u32}, {u32})", "tick()", "TABLE[{u32} % 3]"],
    (1, "u32"): [
        "dot4U8Packed({T}, {T})",
        "pack4xI8Clamp({4i32})",
        "pack4xU8({4u32})",
        "pack2x16float(abs({2f32}) + 1)",
        "inputs[{T} % arrayLength(&inputs)]",
        "settings.rows[{T} % 2].w",
    ],
    (1, "f32"): ["dot({2f32}, {2f32})", "determinant(mat2x2({2f32}, {2f32}))"],
    (2, "f32"): ["(mat3x2({T}, {T}, {T}) * {3f32})", "(mat2x2({T}, {T}) * settings.turn)[1]"],
    (3, "f32"): ["cross({T}, {T})", "({2f32} * transpose(mat2x3({T}, {T})))"],
    (4, "i32"): ["unpack4xI8({1u32})"],
    (4, "u32"): ["unpack4xU8({1u32})", "settings.rows[{1u32} % 2]"],
}
PROLOGUE = """struct Settings { turn: mat2x2f, rows: array<vec4u, 2> }
struct Bag { words: array<vec3i, 3>, real: f32 }
@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage> inputs: array<u32>;
@group(0) @binding(2) var<storage, read_write> records: array<u32>;
@group(0) @binding(3) var<storage, read_write> tallies: array<atomic<i32>, 7>;
@group(0) @binding(4) var<storage, read_write> approximations: array<vec4f>;
const TABLE = array(3, -5, 1 << 30);
var<workgroup> board: array<u32, 64>;
var<private> id: u32;
var<private> ticks: i32;
fn tick() -> i32 { ticks++; return ticks; }
fn record(slot: u32, word: u32) { let to = &records[id * 16 + slot]; *to = *to * 31 + word; }"""

Shape = tuple[int, str]


def name_of(shape: Shape) -> str:
    return shape[1] if shape[0] == 1 else f"vec{shape[0]}<{shape[1]}>"


@dataclasses.dataclass(frozen=True)
class Scope:
    variables: tuple[tuple[str, Shape, bool], ...]  # each with whether it can be assigned to
    leave: str = ""  # a return statement, or "" where barriers follow
    in_loop: bool = False


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.names = 0
        self.functions: list[tuple[str, Shape, Shape]] = []

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def shape(self) -> Shape:
        return self.rng.choice([1, 1, 1, 2, 3, 4]), self.rng.choice([*FORMS, "i32", "u32"])

    def constant(self, shape: Shape) -> str:
        """Never zero, since it may be a divisor."""
        rng = self.rng
        a, b = rng.randrange(1, 99), rng.randrange(1, 9)
        forms = [f"{a}", f"({a} % {b} + 1)", f"(({a} << 33) >> 30)", f"max({a} / {b}, 3)"]
        forms += {"i32": [f"-{b}", "0x7FFFFFFF"], "u32": ["0xFFFFFFFF"], "f32": []}[shape[1]]
        text = f"{a / 4}" if shape[1] == "f32" else rng.choice(forms)
        return text if shape[0] == 1 else f"vec{shape[0]}({text})"

    def leaf(self, scope: Scope, shape: Shape) -> str:
        rng, (count, scalar) = self.rng, shape
        known = [(name, has[0]) for name, has, _ in scope.variables if has[1] == scalar]
        if known and rng.random() < 0.8:
            name, length = rng.choice(known)
            letters = "".join(rng.choices("xyzw"[:length], k=count))
            return f"{name}.{letters}" if length > 1 else f"{name_of(shape)}({name})"
        words = [f"inputs[(id + {rng.randrange(INPUTS)}) % {INPUTS}]" for _ in range(count)]
        forms = {"f32": "f32(i32({}) % 99) * 0.25", "bool": "({} & 2) == 0"}
        parts = [forms.get(scalar, scalar + "({})").format(word) for word in words]
        return f"{name_of(shape)}({', '.join(parts)})"

    def value(self, scope: Scope, shape: Shape, depth: int = 2) -> str:
        rng, (count, scalar) = self.rng, shape
        if depth == 0 or rng.random() < 0.1:
            return self.leaf(scope, shape)

        def fill(hole: re.Match[str]) -> str:
            length, kind = hole.groups()
            if kind == "t":
                return name_of(shape)
            if kind == "K" and rng.random() < 0.3:
                return self.constant(shape)
            length = 1 if kind == "S" else int(length or count)
            return self.value(scope, (length, kind if kind in FORMS else scalar), depth - 1)

        forms = FORMS[scalar] + SHAPED.get(shape, []) * 2
        forms += [f"{{t}}({{S}}, {{{count - 1}T}})"] if count > 1 else ["{4T}[{u32} % 4]"]
        for name, takes, gives in self.functions:
            call = f"{name}(&bag.words[{{1u32}} % 3], {{{takes[0]}{takes[1]}}})"
            forms += [call] * 4 if gives == shape and not scope.leave else []
        text = re.sub(r"{(\d?)(\w+)}", fill, rng.choice(forms))
        if scalar == "f32":
            limit = f"{name_of(shape)}(1024)"
            return f"(clamp(floor({text} * 4), -{limit}, {limit}) * 0.25)"
        return text

    def record(self, text: str, shape: Shape) -> Statement:
        text = f"{name_of((shape[0], 'i32'))}({text} * 4)" if shape[1] == "f32" else text
        words = f"{name_of((shape[0], 'u32'))}({text}){', 0' * (4 - shape[0])}"
        word = f"dot(vec4u({words}), vec4u(1, 3, 5, 7))"
        return Statement(f"record({self.rng.randrange(RECORD)}, {word});")

    def flow(self, scope: Scope, depth: int) -> Statement:
        rng, n = self.rng, self.name()
        test, word = self.value(scope, (1, "bool")), self.value(scope, (1, "u32"), 1)
        kind = rng.randrange(5)
        if kind == 0:
            return Statement(f"if {test} {{", self.block(scope, depth), "}")
        if kind == 1:
            other = Statement(f"}} else if {word} > 9 {{", self.block(scope, depth))
            return Statement(f"if {test} {{", [*self.block(scope, depth), other], "}")
        if kind == 2:
            heads = rng.sample(["case 0, 3", "case 1, default", "case 4"], 3)
            cases = [
                Statement(f"{head} {{", self.block(scope, depth), "}", False) for head in heads
            ]
            return Statement(f"switch {word} % 5 {{", cases, "}")
        inner = Scope((*scope.variables, (n, (1, "u32"), False)), scope.leave, True)
        body = self.block(inner, depth)
        if kind == 3:
            return Statement(f"for (var {n} = {word} % 3; {n} < 4; {n}++) {{", body, "}")
        tail = f"continuing {{ {n}++; break if {n} > 2 || {test}; }} }} }}"
        return Statement(f"{{ var {n} = 0u; loop {{", body, tail)

    def block(self, scope: Scope, depth: int, length: int = 3) -> list[Statement]:
        rng, statements = self.rng, []
        for _ in range(length):
            kind, shape = rng.randrange(8), self.shape()
            writable = [variable for variable in scope.variables if variable[2]]
            exits = [scope.leave] * bool(scope.leave) + ["break;", "continue;"] * scope.in_loop
            if kind < 2 and depth:
                statements.append(self.flow(scope, depth - 1))
            elif kind == 2:
                name, keyword = self.name(), rng.choice(["let", "var"])
                statements.append(Statement(f"{keyword} {name} = {self.value(scope, shape)};"))
                variables = (*scope.variables, (name, shape, keyword == "var"))
                scope = dataclasses.replace(scope, variables=variables)
            elif kind == 3 and writable:
                name, shape, _ = rng.choice(writable)
                sign = rng.choice(["", *"+-*/%&|^"]) if shape[1] in ("i32", "u32") else ""
                statements.append(Statement(f"{name} {sign}= {self.value(scope, shape)};"))
            elif kind == 4 and exits:
                test = self.value(scope, (1, "bool"), 1)
                statements.append(Statement(f"if {test} {{ {rng.choice(exits)} }}"))
            elif kind == 5:
                n, operand = rng.randrange(len(ATOMICS)), self.value(scope, (1, "i32"))
                statements.append(Statement(f"atomic{ATOMICS[n]}(&tallies[{n}], {operand});"))
            else:
                statements.append(self.record(self.value(scope, shape, rng.choice([2, 3])), shape))
        return statements + [self.record(name, shape) for name, shape, _ in scope.variables[-1:]]

    def function(self) -> Statement:
        name, takes, gives = self.name(), self.shape(), self.shape()
        scope = Scope((("(*p)", (3, "i32"), True), ("a", takes, False)))
        leave = f"return {self.leaf(scope, gives)};"
        body = [*self.block(dataclasses.replace(scope, leave=leave), 1), fixed(leave)]
        self.functions.append((name, takes, gives))
        head = f"fn {name}(p: ptr<function, vec3i>, a: {name_of(takes)}) -> {name_of(gives)} {{"
        return Statement(head, body, "}")

    def kernel(self) -> Kernel:
        rng = self.rng
        size, groups = rng.choice([1, 7, 32, 40]), rng.randrange(1, 4)
        functions = [self.function() for _ in range(2)]
        scope = Scope((("bag.words[1]", (3, "i32"), True), ("bag.real", (1, "f32"), True)))
        x = self.leaf(scope, (1, "f32"))
        body = [
            fixed("id = global.x; var bag: Bag; _ = settings; atomicAdd(&tallies[0], 1);"),
            # Chromium on SwiftShader has given wrong results for vectors that stay all zeros.
            fixed("for (var n = 0u; n < 9; n++) { bag.words[n / 3][n % 3] = i32(inputs[n]); }"),
            *self.block(scope, 2, 5),
            fixed(f"board[local] += {self.value(scope, (1, 'u32'))}; workgroupBarrier();"),
            fixed(f"record(0, board[{self.value(scope, (1, 'u32'))} % 64]);"),
            *self.block(scope, 2, 5),
            *(self.record(f"bag.words[{n}]", (3, "i32")) for n in range(3)),
            fixed(f"let x = {x} / 8;"),
            fixed("approximations[id] = vec4(sin(x), exp(x), smoothstep(-2, 3, x), x % 5.01);"),
        ]
        head = f"@compute @workgroup_size({size}) fn main(@builtin(global_invocation_id) global: "
        head += "vec3u, @builtin(local_invocation_index) local: u32) {"

        def words(count: int) -> bytes:
            drawn = (rng.choice([rng.choice(EDGES), rng.getrandbits(32)]) for _ in range(count))
            return struct.pack(f"<{count}I", *drawn)

        settings = struct.pack("<4f", *rng.choices([-2, 0.5, 1, 3], k=4)) + words(8)
        records, approximations = bytes(4 * RECORD * size * groups), bytes(16 * size * groups)
        return Kernel(
            [fixed(PROLOGUE), *functions, Statement(head, body, "}", False)],
            [groups, 1, 1],
            [settings, words(INPUTS), records, words(len(ATOMICS)), approximations],
            b"",
            list(range(len(records))),
        )


def generate_wgsl(seed: int) -> Kernel:
    return Generator(seed).kernel()
