"""Random CUDA and OpenCL C kernels with one right result, full of pointers and tangled jumps.

Each function declares its variables first, so that `goto` may lead anywhere between two barriers.
"""

import dataclasses
import math
import random

from c_expressions import FLOAT, INTEGERS, REGION, U8, U32, VECTORS, CType, Place, Pointer, Scope
from kernels import Kernel, Statement, fixed

TALLIES = ["add", "xor", "max"]  # each counter has one operation, so that order does not matter
TYPEDEFS = """typedef signed char i8; typedef short i16; typedef int i32; typedef long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32;
typedef unsigned long u64;
#define NOTE(x) hash = hash * 16777619u + (u32)((u64)(x) ^ (u64)(x) >> 32)"""
DIALECTS = {
    "cuda": """#define KERNEL __global__
#define DEVICE __device__
#define GLOBAL
#define SHARED __shared__
#define TABLE __device__ const
#define ITEM (threadIdx.y * WIDTH + threadIdx.x)
#define GROUP blockIdx.x
#define BARRIER __syncthreads()
#define atomic_add atomicAdd
#define atomic_xor atomicXor
#define atomic_max atomicMax""",
    "opencl": """#define KERNEL kernel
#define DEVICE
#define GLOBAL global
#define SHARED local
#define TABLE constant
#define ITEM (get_local_id(1) * WIDTH + get_local_id(0))
#define GROUP get_group_id(0)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#ifdef ON_CPU
#define atomic_add __sync_fetch_and_add
#define atomic_xor __sync_fetch_and_xor
#define atomic_max(p, x) __atomic_fetch_max(p, x, 0)
#endif""",
}
PARAMETERS = (
    "GLOBAL uint4 *in0, GLOBAL uint4 *in1, GLOBAL uint4 *a, GLOBAL u32 *out, GLOBAL uint4 *b"
)
LAUNCHER = """#ifdef ON_CPU
#ifdef __OPENCL_C_VERSION__
kernel
#else
extern "C"
#endif
void launch({}, GLOBAL Settings *settings) {{
    SHARED uint4 tile[{}];
    random_kernel(in0, in1, a, out, b, *settings{});
}}
#endif"""


@dataclasses.dataclass(frozen=True)
class Context:
    depth: int
    leave: str  # a return statement, or ""
    in_loop: bool = False


class Generator:
    def __init__(self, seed: int, language: str) -> None:
        self.rng = rng = random.Random(seed)
        self.language, self.e = language, Scope(rng)
        self.names = 0
        self.size = rng.choice([[1, 1], [7, 1], [32, 1], [40, 1], [4, 3]])
        self.threads, self.groups = math.prod(self.size), rng.randint(1, 3)
        self.top = [fixed(f"{DIALECTS[language]}\n#define WIDTH {self.size[0]}\n{TYPEDEFS}")]
        self.in_memory = [*rng.sample(INTEGERS, 3), rng.choice(VECTORS), self.dense_struct()]
        self.types = [*self.in_memory, *INTEGERS, FLOAT]
        self.types += [self.struct(self.name("S")) for _ in range(2)]
        self.functions: list[tuple[str, list[Pointer], Place]] = []
        self.declarations: list[Statement] = []
        self.labels: list[str] = []
        self.unplaced: list[str] = []

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def space(self, name: str) -> str:
        return f"{name} " if self.language == "opencl" else ""

    # ---- Types and variables ----

    def define(self, name: str, size: int, members: list[tuple[CType, int]]) -> CType:
        made = CType(name, size, tuple((f"m{i}", *member) for i, member in enumerate(members)))
        self.top.append(fixed(made.definition()))
        return made

    def dense_struct(self) -> CType:
        """It has no padding, so its bytes may be read as any type."""
        members = [(self.rng.choice(INTEGERS[:6]), self.rng.choice([0, 0, 2])) for _ in range(3)]
        used = sum(t.size * max(n, 1) for t, n in members)
        size = 1 << used.bit_length()
        members.sort(key=lambda member: -member[0].size)
        return self.define(self.name("S"), size, [*members, (U8, size - used)])

    def struct(self, name: str) -> CType:
        members = [(self.rng.choice(self.types), self.rng.choice([0, 0, 3])) for _ in range(3)]
        return self.define(name, 0, members)

    def initial(self, wanted: CType, length: int = 0) -> str:
        if length:
            return f"{{{', '.join(self.initial(wanted) for _ in range(length))}}}"
        if wanted.members:
            return f"{{{', '.join(self.initial(t, n) for _, t, n in wanted.members)}}}"
        return self.e.value(wanted, 0) if self.e.chance(0.3) else f"({wanted})0"

    def declare(self, line: str) -> None:
        self.declarations.append(Statement(line))

    def declare_locals(self, count: int) -> None:
        e = self.e
        for _ in range(self.rng.randint(0, 2)):
            region = Pointer(self.name("r"), self.rng.choice(INTEGERS), self.space("private"), True)
            first = self.initial(region.type, 4)
            self.declare(
                f"__attribute__((aligned(16))) {region.type} "
                f"{region.text}[{REGION // region.type.size}] = {first};"
            )
            e.pointers.append(region)
        for _ in range(count):
            place = Place(self.name("v"), self.rng.choice(self.types))
            self.declare(f"{place.type} {place.text} = {self.initial(place.type)};")
            e.places.append(place)
            source = self.rng.choice(e.pointers)
            fitting = [t for t in self.in_memory if source.is_region or t.size <= source.type.size]
            pointer = Pointer(self.name("p"), self.rng.choice(fitting or [U8]), source.space)
            self.declare(f"{pointer.kind()}{pointer.text} = {e.pointer(pointer, 1)};")
            e.pointers.append(pointer)

    def movable(self) -> Pointer:
        return self.rng.choice([p for p in self.e.pointers if not p.is_region])

    def change(self, place: Place, depth: int = 1) -> str:
        place = self.e.scalar(place, 1)
        operator = self.rng.choice(["=", "=", "^="] if place.type != FLOAT else ["="])
        return f"{place.text} {operator} {self.e.value(place.type, depth)};"

    def observe(self, place: Place) -> str:
        place = self.e.scalar(place, 1)
        return f"NOTE({'(i32)' if place.type == FLOAT else ''}{place.text});"

    # ---- Statements on values ----

    def assignment(self, _: Context) -> Statement:
        return Statement(self.change(self.e.whole(1, writable=True), self.rng.randint(1, 3)))

    def observation(self, _: Context) -> Statement:
        return Statement(f"NOTE({self.e.value(self.rng.choice(INTEGERS), 2)});")

    def copy(self, _: Context) -> Statement:
        to = self.e.whole(0, writable=True)
        a, b, condition = to.text, self.e.like(to).text, self.e.condition(0)
        forms = [f"{a} = {b};", f"{a} = {condition} ? {b} : {self.e.like(to).text};"]
        forms.append(f"{{ {to.type} t = {a}; {a} = {b}; {b} = t; }}")
        if self.language == "cuda":
            change = self.change(Place("t", to.type))
            forms.append(f"[&]({to.type} &t) {{ {change} }}({condition} ? {a} : {b});")
        elif to.type.is_vector:
            lanes = [name for name, _, _ in to.type.members]
            swizzle = "".join(self.rng.sample(lanes, len(lanes)))
            forms = [f"{a}.{swizzle} {op}= {b};" for op in ["", "+", "*", "<<", ">>"]]
            forms.append(f"{a} = {a} < {b}.{swizzle} ? {b} : ~{a};")
        return Statement(self.rng.choice(forms))

    def call(self, context: Context) -> Statement:
        fitting = [f for f in self.functions if all(map(self.e.sources, f[1]))]
        if not fitting:
            return self.assignment(context)
        name, pointers, value = self.rng.choice(fitting)
        arguments = ", ".join(self.e.pointer(pointer, 1) for pointer in pointers)
        given = self.e.like(Place("", value.type)).text or self.initial(value.type)
        return Statement(
            f"{{ {value.type} t = {given}; hash = {name}({arguments}, t, hash, fuel); }}"
        )

    def atomic(self, context: Context) -> Statement:
        if not any(pointer.text == "ra" for pointer in self.e.pointers):
            return self.assignment(context)
        at = self.rng.randrange(len(TALLIES))
        return Statement(f"atomic_{TALLIES[at]}(out + {at}, {self.e.value(U32, 1)});")

    # ---- Statements on pointers ----

    def redirect(self, _: Context) -> Statement:
        e, p = self.e, self.movable()
        twins = [q for q in e.pointers if q.kind() == p.kind() and not q.is_region]
        other, kind = self.rng.choice(twins).text, p.kind()
        a, b, c = (e.pointer(p, 1) for _ in range(3))
        return Statement(self.rng.choice([
            f"{p.text} = {e.pointer(p, 2)};",
            f"{{ {kind}t = {p.text}; {p.text} = {other}; {other} = t; }}",
            f"{{ {kind}t[] = {{{a}, {b}, {c}}}; {p.text} = t[{e.index(3, 1)}]; }}",
            f"{{ {kind}*t = {e.condition(0)} ? &{p.text} : &{other}; *t = {a}; }}",
            f"{{ {kind}t = {e.condition(0)} ? {a} : 0; if (t) {p.text} = t; }}",
        ]))  # fmt: skip

    def walk(self, _: Context) -> Statement:
        p = self.rng.choice(self.e.pointers)
        end = f"{p.text} + {self.e.index(REGION // 2 // p.type.size + 1, 1)}"
        before = self.rng.choice(["<", "!="])
        head = self.rng.choice([
            f"for ({p.kind()}w = {p.text}, *end = {end}; w {before} end; w++)",
            f"for ({p.kind()}w = {end}; w > {p.text} && w--;)",
        ])  # fmt: skip
        element = Place("(*w)", p.type)
        return Statement(
            f"{head} {{ {self.observe(element)} {self.change(element)} NOTE(w - {p.text}); }}"
        )

    # ---- Control flow ----

    def jump(self, context: Context) -> Statement:
        jumps = [f"goto {self.rng.choice(self.labels)};"] * 2
        jumps += ["break;", "continue;"] * context.in_loop + [context.leave] * bool(context.leave)
        jump = self.rng.choice(jumps)
        return Statement(f"if ({self.e.condition(1)} && fuel) {{ fuel--; {jump} }}")

    def label(self, context: Context) -> Statement:
        return Statement(f"{self.unplaced.pop()}:;") if self.unplaced else self.jump(context)

    def branch(self, context: Context) -> Statement:
        head, body = f"if {self.e.condition(1)} {{", self.block(context)
        if self.e.chance(0.5):
            body += [fixed("} else {"), *self.block(context)]
        return Statement(head, body, "}")

    def switch(self, context: Context) -> Statement:
        labels = [f"case {value}:" for value in self.rng.sample(range(6), 3)] + ["default:"]
        self.rng.shuffle(labels)
        ends = ["} break;", "} break;", "}"]
        body = [Statement(f"{s} {{", self.block(context, 1), self.rng.choice(ends)) for s in labels]
        return Statement(f"switch ({self.e.value(self.rng.choice(INTEGERS), 1)} % 6) {{", body, "}")

    def loop(self, context: Context) -> Statement:
        i = Place(self.name("n"), self.rng.choice(INTEGERS[2:]), writable=False)
        self.declare(f"{i.type} {i.text} = 0;")
        n, count = i.text, self.e.index(5, 1)
        head, tail = self.rng.choice([
            (f"for ({n} = 0; {n} < {count}; {n}++) {{", "}"),
            (f"{n} = 0; do {{", f"}} while (++{n} < {count});"),
            (f"{n} = 0; while (1) {{ if ({n}++ >= {count}) break;", "}"),
        ])  # fmt: skip
        self.e.places.append(i)
        body = self.block(dataclasses.replace(context, in_loop=True))
        self.e.places.pop()
        return Statement(head, body, tail)

    def block(self, context: Context, most: int = 3) -> list[Statement]:
        kinds = [self.assignment] * 4 + [self.copy, self.redirect, self.jump] * 2
        kinds += [self.observation, self.call, self.atomic, self.walk, self.label, self.label]
        kinds += [self.branch, self.loop, self.loop, self.switch] * (2 - context.depth)
        inner = dataclasses.replace(context, depth=context.depth + 1)
        return [
            self.rng.choice(kinds)(inner) for _ in range(self.rng.randint(most // 2 or 1, most))
        ]

    def stretch(self, leave: str) -> list[Statement]:
        """Statements with no barrier, and the labels that they jump to."""
        self.labels = [self.name("L") for _ in range(2)]
        self.unplaced = self.labels[:]
        body = self.block(Context(0, leave), 6)
        for label in self.unplaced:
            body.insert(self.rng.randint(0, len(body)), Statement(f"{label}:;"))
        return body

    def exchange(self, leave: str) -> Statement:
        """Reads another thread's shared region, in a loop that the whole group runs alike."""
        k, seen = self.name("k"), self.rng.choice(self.in_memory)
        other = f"(tile + (ITEM + {self.rng.randint(1, 9)}) % {self.threads} * {REGION // 16})"
        theirs = Pointer(f"(({self.space('local')}{seen} *){other})", seen, "")
        read = f"BARRIER; {self.observe(self.e.element(theirs, 1))} BARRIER;"
        head = f"for (u32 {k} = 0; {k} <= {self.rng.choice(['0', '1', '(GROUP & 1)'])}; {k}++) {{"
        return Statement(head, [*self.stretch(leave), Statement(read)], "}")

    # ---- Functions ----

    def function(self) -> Statement:
        name, value = self.name("f"), Place("given", self.rng.choice(self.types))
        spaces = [self.space(self.rng.choice(["global", "local"])) for _ in range(2)]
        pointers = [Pointer(self.name("p"), self.rng.choice(self.in_memory), s) for s in spaces]
        self.e.places, self.e.pointers = [value, Place("hash", U32)], pointers[:]
        self.declarations = []
        self.declare_locals(1)
        body = self.stretch("return ~hash;")
        self.functions.append((name, pointers, value))
        parameters = "".join(f"{p.kind()}{p.text}, " for p in pointers)
        head = f"DEVICE u32 {name}({parameters}{value.type} given, u32 hash, u32 fuel) {{"
        return Statement(head, [*self.declarations, *body, fixed("return hash;")], "}")

    def main(self, settings: CType, table: CType, tile_parameter: str) -> Statement:
        e, words = self.e, REGION // 16
        quad = next(t for t in VECTORS if t.name == "uint4")
        starts = {"ra": ("global", f"a + id * {words}"), "rb": ("global", f"b + id * {words}")}
        starts["rs"] = ("local", f"tile + ITEM * {words}")
        e.pointers = [Pointer(name, quad, self.space(at[0]), True) for name, at in starts.items()]
        e.places = [Place("hash", U32), Place("settings", settings, e.chance(0.3))]
        e.places += [Place("id", U32, False), Place("table[id % 3]", table, False)]
        e.places.append(Place("(hash & 8 ? in0 : in1)[id]", quad, False))
        self.declarations = [fixed(f"u32 id = GROUP * {self.threads} + ITEM, hash = id, fuel = 6;")]
        if not tile_parameter:
            self.declarations.append(fixed(f"SHARED uint4 tile[{self.threads * words}];"))
        self.declarations += [
            fixed(f"{p.kind()}{p.text} = {starts[p.text][1]};") for p in e.pointers
        ]
        self.declarations.append(fixed(f"for (int n = 0; n < {words}; n++) rs[n] = rb[n];"))
        self.declare_locals(4)
        leave = f"out[{len(TALLIES)} + id] = ~hash; return;"
        # In CUDA, a thread that has returned counts as arrived at barriers.
        early = leave if self.language == "cuda" and e.chance(0.3) else ""
        body = [self.exchange(early) for _ in range(self.rng.randint(0, 2))] + self.stretch(leave)
        body += [Statement(self.observe(place)) for place in e.places]
        body += [Statement(self.observe(e.element(pointer, 1))) for pointer in e.pointers]
        body.append(fixed(f"out[{len(TALLIES)} + id] = hash;"))
        head = f"KERNEL void random_kernel({PARAMETERS}, Settings settings{tile_parameter}) {{"
        return Statement(head, [*self.declarations, *body], "}", False)

    def kernel(self) -> Kernel:
        rng, invocations = self.rng, self.threads * self.groups
        settings = self.define("Settings", 16, [(U32, 2), (INTEGERS[2], 3), (U8, 0), (U8, 0)])
        table = rng.choice(INTEGERS)
        values = ", ".join(self.e.literal(table) for _ in range(3))
        self.top.append(fixed(f"TABLE {table} table[] = {{{values}}};"))
        for _ in range(rng.randint(0, 2)):
            self.top.append(self.function())
        passes_tile = self.language == "opencl" and self.e.chance(0.5)
        main = self.main(settings, table, ", local uint4 *tile" * passes_tile)
        tile_size = REGION * self.threads
        launcher = LAUNCHER.format(PARAMETERS, tile_size // 16, ", tile" * passes_tile)
        main.tail += f"\n{launcher}"
        sizes = [16 * invocations] * 2 + [REGION * invocations, 4 * (len(TALLIES) + invocations)]
        buffers = [rng.randbytes(size) for size in [*sizes, REGION * invocations]]
        push = rng.randbytes(settings.size)
        words = ",".join(map(str, memoryview(push).cast("I")))
        options = ["--portable", f"--group-size={self.size[0]},{self.size[1]}"]
        options += [f"--arg=5=u32:{words}", *[f"--shared-size={tile_size}"] * passes_tile]
        used = list(range(len(buffers[2])))
        return Kernel([*self.top, main], [self.groups, 1, 1], buffers, push, used, options)


def generate_c(seed: int, language: str) -> Kernel:
    return Generator(seed, language).kernel()
