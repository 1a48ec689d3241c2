"""Large source works on small stacks, and source past a limit is refused."""

import resource

import numpy as np
import pytest

STATEMENTS = 10_000
HEADS = {
    "comp": "#version 450\nlayout(local_size_x = 1) in; layout(binding = 0) buffer A { uint a[]; };"
    "\n{declarations}\nvoid main()",
    "hlsl": "RWStructuredBuffer<uint> a;\n{declarations}\n[numthreads(1, 1, 1)] void main()",
}


@pytest.fixture(autouse=True)
def glslang(monkeypatch):
    monkeypatch.setenv("WEFT_DXC", "0")


def small_stacks():
    """This also sets the size of every thread's stack, unless it asks for another."""
    resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))


def write(weft, ending, declarations, body):
    head = HEADS[ending].replace("{declarations}", declarations)
    weft.write(f"k.{ending}", f"{head} {{ uint x = a[0]; {body} a[0] = x; }}\n")


def doubling(first, pattern, count):
    return first + "".join(pattern.format(n + 1, n) for n in range(count))


def macros(first, between, count):
    return doubling(f"#define M0 {first}\n", f"#define M{{0}} M{{1}} {between} M{{1}}\n", count)


@pytest.mark.parametrize("ending, target", [("comp", "essl"), ("comp", "msl"), ("hlsl", "hlsl")])
def test_long_kernels_are_exported(weft, ending, target):
    write(weft, ending, "", "".join(f"x = x * 3u + {n}u;\n" for n in range(STATEMENTS)))
    text = weft(f"compile k.{ending} --target {target}", preexec_fn=small_stacks).stdout
    assert b"9999u" in text


def test_long_kernels_run_on_opengl_es(weft):
    # The driver joins the second part into one expression, and recurses through it.
    body = "x ^= x >> 3;\n" * STATEMENTS + "x = x * 3u + 1u;\n" * 1500
    write(weft, "comp", "", body)
    x = 0x12345678
    weft.write("a.bin", np.uint32(x).tobytes())
    for _ in range(STATEMENTS):
        x ^= x >> 3
    for _ in range(1500):
        x = (x * 3 + 1) % 2**32
    line = "run k.comp --device gles --groups 1 --bind 0=a.bin --save 0=-"
    assert weft.values(line, np.uint32, preexec_fn=small_stacks) == [x]


@pytest.mark.parametrize("ending", HEADS)
def test_doubling_macros_below_the_limits(weft, ending):
    write(weft, ending, macros("x", "+", 12), "x = M12;")
    weft(f"compile k.{ending} --target essl", preexec_fn=small_stacks)


@pytest.mark.parametrize("loop", ["for (uint i = 0; i < 1000000; i++)", "while (x < 1000000)"])
def test_long_hlsl_loops_are_not_unrolled(weft, loop):
    write(weft, "hlsl", "", f"x = 0; [unroll] {loop} a[1] += x++;")
    assert len(weft("compile k.hlsl --target spirv").stdout) < 10_000


PAST_LIMITS = {
    "deep macros": (macros("x", "+", 14), "x = M14;", "8192 operators deep"),
    "long macros": (macros("x++;", "", 40), "M40", "1048576 tokens"),
    "empty macros": (macros("", "", 40), "M40", "16777216 steps"),
    "structs": (
        doubling("struct S0 { uint v; };", "struct S{0} {{ S{1} p, q; }};", 40),
        "S40 s;",
        "16384 members",
    ),
    "calls": (
        doubling("void f0() { a[1]++; }", "void f{0}() {{ f{1}(); f{1}(); }}", 40),
        "f40();",
        "too large",
    ),
    "branches": ("", "if (x > 1) x--;" * 9000, "too large"),
    "arrays": ("", "uint p[4000000]; uint q[4000000]; p = q;", "131072 elements"),
}


@pytest.mark.parametrize("ending", HEADS)
@pytest.mark.parametrize("name", PAST_LIMITS)
def test_source_past_a_limit_is_refused(weft, ending, name):
    declarations, body, words = PAST_LIMITS[name]
    write(weft, ending, declarations, body)
    assert words in weft.fails(f"compile k.{ending} --target essl", status=3)
