"""Random kernels that have no races and exactly one right result, and inputs to run them on."""

import dataclasses
import math
import random
from collections.abc import Callable, Iterator

from expressions import ZERO_DIVISOR, Expressions, Variable, helper_functions
from glsl_types import (
    BOOL,
    FLOAT,
    INT,
    OPTIONAL_SCALARS,
    UINT,
    Array,
    Layout,
    Matrix,
    Struct,
    Type,
    Vector,
    parts,
    scalar_count,
)

# Each counter has one operation, so that the order of invocations does not matter.
ATOMICS = ["atomicAdd", "atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor"]
BUILT_INS = ["gl_GlobalInvocationID", "gl_LocalInvocationID", "gl_WorkGroupID", "gl_NumWorkGroups"]
APPROXIMATIONS = 2  # vec4 values for each invocation
PROLOGUE = """#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require"""


@dataclasses.dataclass(eq=False)
class Statement:
    """A line or a block. Reduction may remove it if it is `optional`."""

    head: str
    body: list["Statement"] = dataclasses.field(default_factory=list)
    tail: str = ""
    optional: bool = True

    def lines(self, indent: str = "") -> Iterator[str]:
        yield indent + self.head
        for statement in self.body:
            yield from statement.lines(indent + "    ")
        if self.tail:
            yield indent + self.tail


def fixed(line: str) -> Statement:
    return Statement(line, optional=False)


@dataclasses.dataclass
class Kernel:
    statements: list[Statement]
    groups: list[int]
    buffers: list[bytes]  # by binding: uniform, input, records, tallies, approximations
    push: bytes
    record_bytes: list[int]  # the offsets in `buffers[2]` that are not padding
    options: list[str] = dataclasses.field(default_factory=list)  # for `weft run`, if not GLSL

    def source(self) -> str:
        return "".join(line + "\n" for s in self.statements for line in s.lines())


@dataclasses.dataclass(frozen=True)
class Context:
    depth: int
    leave: str  # a return statement, or "" where barriers follow
    in_loop: bool = False


class Generator:
    def __init__(self, seed: int, only_32_bits: bool) -> None:
        self.rng = rng = random.Random(seed)
        others = rng.sample(OPTIONAL_SCALARS, 0 if only_32_bits else rng.choice([0, 1, 2, 3]))
        scalars = [INT, UINT, FLOAT, *others]
        self.e = Expressions(rng, scalars)
        self.types: list[Vector | Matrix | Struct] = [self.new_basic_type() for _ in range(7)]
        self.functions: list[tuple[str, Type, list[tuple[str, Type]]]] = []
        self.names = 0
        self.size = rng.choice([[1, 1, 1], [7, 1, 1], [32, 1, 1], [40, 1, 1], [4, 4, 1], [3, 2, 2]])
        self.groups = rng.choice([[1, 1, 1], [3, 1, 1], [2, 2, 1], [1, 2, 2]])
        self.threads = math.prod(self.size)
        self.top = [fixed(PROLOGUE)]

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    # ---- Types and variables ----

    def new_basic_type(self) -> Vector | Matrix:
        scalar = self.rng.choice([*self.e.numbers * 3, BOOL])
        if scalar.is_float and self.e.chance(0.35):
            return Matrix(scalar, self.rng.randint(2, 4), self.rng.randint(2, 4))
        return Vector(scalar, self.rng.choice([1, 1, 2, 3, 3, 4]))

    def some_type(self) -> Type:
        element = self.rng.choice(self.types)
        small = scalar_count(element) <= 12
        return Array(element, self.rng.randint(1, 4)) if small and self.e.chance(0.25) else element

    def new_struct(self, limit: int) -> Struct:
        while True:
            members = tuple(self.some_type() for _ in range(self.rng.randint(1, 5)))
            if sum(map(scalar_count, members)) <= limit:
                return Struct(self.name("S"), members)

    def layout(self, *rules: str) -> Layout:
        return Layout(self.rng.choice(rules), self.e.chance(0.3))

    def declare(self, qualifier: str, value: Callable[[Type], str]) -> Statement:
        variable = Variable(self.name("v"), self.some_type(), qualifier != "const ")
        line = f"{qualifier}{variable.type} {variable.text} = {value(variable.type)};"
        self.e.variables.append(variable)
        return Statement(line)

    def locals(self, count: int) -> list[Statement]:
        return [self.declare("", lambda wanted: self.e.make(wanted, 1)) for _ in range(count)]

    def target(self) -> Variable:
        e = self.e
        place = e.descend(self.rng.choice([v for v in e.variables if v.writable]), 0.3)
        if isinstance(place.type, Vector) and place.type.width > 1 and e.chance(0.3):
            if e.chance(0.5):
                return e.step_into(place, self.rng.randrange(place.type.width), 0)
            lanes = self.rng.sample("xyzw"[: place.type.width], 2)
            return Variable(f"{place.text}.{''.join(lanes)}", Vector(place.type.scalar, 2))
        return place

    # ---- Statements ----

    def word(self, depth: int = 1) -> str:
        return self.e.make(Vector(UINT), depth)

    def condition(self) -> str:
        return self.e.make(Vector(BOOL), 1)

    def observe(self, place: Variable) -> Statement:
        """Folds a value into the invocation's hash."""
        place = self.e.descend(place, 0)
        assert isinstance(place.type, Vector)
        scalar, width = place.type.scalar, place.type.width
        text = f"{place.text} * {scalar.literal(4)}" if scalar.is_float else place.text
        if scalar.bits == 64 and not scalar.is_float:
            text = f"{text} ^ ({text} >> 32)"
        return Statement(f"note({Vector(INT, width)}({text}){'.' + ('xyzw'[:width] * 4)[:4]});")

    def assignment(self, _: Context) -> Statement:
        place = self.target()
        return Statement(f"{place.text} = {self.e.make(place.type, self.rng.randint(1, 3))};")

    def observation(self, _: Context) -> Statement:
        wanted = Vector(self.rng.choice(self.e.numbers), self.rng.randint(1, 4))
        return self.observe(Variable(self.e.make(wanted, 2), wanted))

    def swap(self, _: Context) -> Statement:
        """Swaps two variables. An optimiser turns this into phi nodes that use each other."""
        a = self.target()
        b = self.e.find(a.type, writable=True) or a
        return Statement(f"{{ {a.type} t = {a.text}; {a.text} = {b.text}; {b.text} = t; }}")

    def two_results(self, _: Context) -> Statement:
        forms = [
            ("uvec4 a, b; a = uaddCarry($U, $U, b);", "ivec4(a + 3u * b)"),
            ("uvec4 a, b; a = usubBorrow($U, $U, b);", "ivec4(a + 3u * b)"),
            ("uvec4 a, b; umulExtended($U, $U, a, b);", "ivec4(a + 3u * b)"),
            ("ivec4 a, b; imulExtended($I, $I, a, b);", "a + 3 * b"),
            ("vec4 a, b; a = modf($F, b);", "ivec4(a * 4.0 + b * 12.0)"),
            ("vec4 a; ivec4 b; a = frexp($F, b);", "ivec4(a * 256.0) + 999 * b"),
        ]
        form, result = self.rng.choice(forms)
        return Statement(f"{{ {self.e.expand(form, Vector(INT, 4), 1)} note({result}); }}")

    def atomic(self, _: Context) -> Statement:
        index = self.rng.randrange(len(ATOMICS))
        name, scalar = self.rng.choice([("unsigned_tallies", UINT), ("signed_tallies", INT)])
        return Statement(f"{ATOMICS[index]}({name}[{index}], {self.e.make(Vector(scalar), 1)});")

    def zero_divisor(self, _: Context) -> Statement:
        """Divides by a value that is often 0. Expressions do that too, but seldom."""
        scalar = self.rng.choice([s for s in self.e.numbers if not s.is_float])
        wanted = Vector(scalar, self.rng.randint(1, 4))
        return self.observe(Variable(f"{wanted}({self.e.expand(ZERO_DIVISOR, wanted, 1)})", wanted))

    def unset_element(self, _: Context) -> Statement:
        """Branches on an element that was never set, in a way that changes no result."""
        loop = "[[unroll]] for (uint k = 0u; k < {}u; k++)"
        return Statement(
            f"{{ uint t[4]; {loop.format(3)} t[k] = ({self.word()} + k) % 4u; {loop.format(4)} "
            "if (t[k] == 2u) atomicAdd(unsigned_tallies[0], mix(0u, 1u, k < 3u)); }"
        )

    def call(self, context: Context) -> Statement:
        if not self.functions:
            return self.assignment(context)
        name, result, parameters = self.rng.choice(self.functions)
        arguments = []
        for qualifier, wanted in parameters:
            place = self.e.find(wanted, writable=True) if qualifier else None
            if qualifier and not place:
                return self.assignment(context)
            arguments.append(place.text if place else self.e.make(wanted, 1))
        line = f"{{ {result} t = {name}({', '.join(arguments)});"
        return Statement(line, [self.observe(Variable("t", result))], "}")

    def jump(self, context: Context) -> Statement:
        jumps = ["break;", "continue;"] * context.in_loop + [context.leave] * bool(context.leave)
        if not jumps:
            return self.assignment(context)
        return Statement(
            f"if ({self.condition()} && {self.word(0)} % 3u == 0u) {self.rng.choice(jumps)}"
        )

    def branch(self, context: Context) -> Statement:
        head, body = f"if ({self.condition()}) {{", self.block(context)
        if self.e.chance(0.5):
            body += [fixed("} else {"), *self.block(context)]
        return Statement(head, body, "}")

    def switch(self, context: Context) -> Statement:
        labels = [f"case {value}u:" for value in self.rng.sample(range(5), 2)] + ["default:"]
        self.rng.shuffle(labels)
        body = []
        for label in labels:  # some fall through
            end = "} break;" if self.e.chance(0.7) else "}"
            body.append(Statement(label + " {", self.block(context, 1), end))
        return Statement(f"switch ({self.word()} % 5u) {{", body, "}")

    def loop(self, context: Context) -> Statement:
        i = self.name("i")
        count = self.rng.choice([f"{self.rng.randint(1, 4)}u", f"({self.word()} & 3u)"])
        hint = self.rng.choice(["", "", "[[unroll]] ", "[[dont_unroll]] "])
        head, tail = self.rng.choice([
            (f"{hint}for (uint {i} = 0u; {i} < {count}; {i}++) {{", "}"),
            (f"{{ uint {i} = 0u; do {{", f"}} while (++{i} < {count}); }}"),
            (f"{{ uint {i} = 0u; while (true) {{ if ({i}++ >= {count}) break;", "} }"),
        ])  # fmt: skip
        self.e.variables.append(Variable(i, Vector(UINT)))
        body = self.block(dataclasses.replace(context, in_loop=True))
        self.e.variables.pop()
        return Statement(head, body, tail)

    def statement(self, context: Context) -> Statement:
        kinds = [self.assignment] * 6 + [self.observation, self.call, self.jump] * 2
        kinds += [self.swap, self.two_results, self.atomic, self.zero_divisor, self.unset_element]
        if context.depth < 3:
            kinds += [self.branch, self.loop, self.loop, self.switch] * (
                2 if context.depth == 0 else 1
            )
        return self.rng.choice(kinds)(context)

    def block(self, context: Context, most: int = 3) -> list[Statement]:
        inner = dataclasses.replace(context, depth=context.depth + 1)
        return [self.statement(inner) for _ in range(self.rng.randint(1, most))]

    def exchange(self) -> Statement:
        """Passes values between invocations through shared memory, in a uniform loop."""
        place, tile = self.target(), self.name("tile")
        self.top.append(Statement(f"shared {place.type} {tile}[{self.threads}];"))
        index = f"{self.word(0)} % {self.threads}u"
        return Statement(
            f"for (uint k = 0u; k <= {self.rng.choice(['0u', '(gl_WorkGroupID.x & 1u)'])}; k++) {{ "
            f"{tile}[gl_LocalInvocationIndex] = {self.e.make(place.type, 1)}; barrier(); "
            f"{place.text} = {tile}[{index}]; barrier(); }}"
        )

    # ---- The module ----

    def function(self) -> Statement:
        name, result, outer = self.name("f"), self.some_type(), len(self.e.variables)
        parameters = [(self.rng.choice(["", "inout "]), self.some_type()) for _ in range(2)]
        self.e.variables += [Variable(f"p{i}", t, True) for i, (_, t) in enumerate(parameters)]
        declared = ", ".join(f"{q}{t} p{i}" for i, (q, t) in enumerate(parameters))
        body = self.locals(1)
        body += self.block(Context(1, f"return {self.e.make(result, 0)};"))
        body.append(fixed(f"return {self.e.make(result, 1)};"))
        del self.e.variables[outer:]
        self.functions.append((name, result, parameters))
        return Statement(f"{result} {name}({declared}) {{", body, "}")

    def main(self) -> Statement:
        body = [
            fixed("uvec3 grid = gl_NumWorkGroups * gl_WorkGroupSize, at = gl_GlobalInvocationID;"),
            fixed("id = (at.z * grid.y + at.y) * grid.x + at.x;"),
            fixed("hash += uint(push.m2.x > 1); // spirv-opt would drop an unused last member"),
            *self.locals(4),
        ]
        for _ in range(self.rng.randint(3, 6)):
            body.append(self.exchange() if self.e.chance(0.12) else self.statement(Context(0, "")))
        for i in range(APPROXIMATIONS):
            place = f"approximations[id * {APPROXIMATIONS}u + {i}u]"
            body.append(Statement(f"{place} = {self.e.approximate()};"))
        body += [self.observe(v) for v in self.e.variables if v.writable]
        body.append(self.statement(Context(1, "{ hashes[id] = ~hash; return; }")))
        return Statement("void main() {", [*body, fixed("hashes[id] = hash;")], "}", False)

    def add_block(self, head: str, block: Struct, name: str) -> None:
        self.top.append(fixed(f"{head} {block.name} {{ {block.body()} }} {name};"))
        self.e.variables += [Variable(f"{name}.m{i}", t) for i, t in enumerate(parts(block))]

    def add_array(self, head: str, layout: Layout, name: str, count: int) -> Array:
        element = self.rng.choice([self.new_struct(40), self.rng.choice(self.types)])
        if isinstance(element, Struct) and element not in self.types:
            self.top.append(fixed(f"struct {element} {{ {element.body()} }};"))
        self.top.append(fixed(f"layout({layout}, {head} {name.title()} {{ {element} {name}[]; }};"))
        return Array(element, count)

    def add_constants(self) -> None:
        first, second = (self.e.literal(Vector(scalar)) for scalar in (INT, UINT))
        operation = self.rng.choice(["+", "*", "^", "-", "|"])
        self.top += [
            fixed(f"layout(constant_id = 0) const int K0 = {first};"),
            fixed(f"layout(constant_id = 1) const uint K1 = {second};"),
            fixed(f"const uint K2 = K0 < 0 ? uint(K0 >> 3) {operation} K1 : K1 / 5u;"),
            self.declare("const ", self.e.literal),
            self.declare("", self.e.literal),
        ]
        self.e.variables += [Variable("same(K2)", Vector(UINT))]

    def kernel(self) -> Kernel:
        rng, invocations = self.rng, self.threads * math.prod(self.groups)
        sizes = zip("xyz", self.size, strict=True)
        self.top.append(
            fixed(f"layout({', '.join(f'local_size_{a} = {n}' for a, n in sizes)}) in;")
        )
        self.top += map(Statement, helper_functions(self.e.numbers))
        for _ in range(rng.randint(1, 3)):
            struct = self.new_struct(24)
            self.top.append(fixed(f"struct {struct} {{ {struct.body()} }};"))
            self.types.append(struct)

        uniform, uniform_layout = self.new_struct(60), self.layout("std140", "std140", "scalar")
        self.add_block(f"layout({uniform_layout}, binding = 0) uniform", uniform, "uniforms")
        members = (Vector(rng.choice([INT, UINT, FLOAT]), rng.randint(1, 4)) for _ in range(3))
        push, push_layout = Struct("Push", tuple(members)), self.layout("scalar")
        self.add_block(f"layout({push_layout}, push_constant) uniform", push, "push")
        input_layout, record_layout = (self.layout("std430", "std140", "scalar") for _ in range(2))
        inputs = self.add_array("binding = 1) readonly buffer", input_layout, "inputs", invocations)
        records = self.add_array("binding = 2) buffer", record_layout, "records", invocations)
        self.top.append(fixed(INTERFACE))
        self.e.variables += [
            Variable("inputs[id]", inputs.element),
            Variable("inputs[(id * 5u + 3u) % uint(inputs.length())]", inputs.element),
            Variable("records[id]", records.element, True),
            Variable("hash", Vector(UINT)),
            Variable(rng.choice(BUILT_INS), Vector(UINT, 3)),
        ]
        self.add_constants()
        for _ in range(rng.randint(0, 2)):
            self.top.append(self.function())
        main = self.main()

        buffers = [
            uniform_layout.random_bytes(uniform, rng),
            input_layout.random_bytes(inputs, rng),
            record_layout.random_bytes(records, rng),
            rng.randbytes(4 * (2 * len(ATOMICS) + invocations)),
            bytes(16 * APPROXIMATIONS * invocations),
        ]
        buffers[0] = buffers[0].ljust(4, b"\0")  # lavapipe reads a shorter one as zeros
        buffers[1] += bytes(-len(buffers[1]) % input_layout.alignment(inputs))
        used = [at + i for at, s in record_layout.scalars(records) for i in range(s.size)]
        return Kernel(
            [*self.top, main], self.groups, buffers, push_layout.random_bytes(push, rng), used
        )


INTERFACE = f"""layout(binding = 3) buffer Tallies {{
    uint unsigned_tallies[{len(ATOMICS)}]; int signed_tallies[{len(ATOMICS)}]; uint hashes[];
}};
layout(binding = 4) writeonly buffer Approximations {{ vec4 approximations[]; }};
uint id, hash = 1u;
uint same(uint x) {{ return x; }}
void note(ivec4 x) {{ hash = hash * 16777619u + uint(x.x + 31 * x.y - 977 * x.z + 8191 * x.w); }}"""


def generate(seed: int, only_32_bits: bool) -> Kernel:
    return Generator(seed, only_32_bits).kernel()
