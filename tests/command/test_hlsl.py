"""What depends on the HLSL compiler. The conformance group `hlsl` holds what does not."""

import os
import pathlib
import shutil
import sys

import numpy as np
import pytest

REAL_DXC = os.environ.get("WEFT_DXC") or shutil.which("dxc")
RUN = "run k.hlsl --groups 1 --bind y=zeros:8 --save y=-"
COMPILE = "compile k.hlsl --target spirv -o k.spv"

# Records its arguments and its input, and then does what `behaviour` says.
STAND_IN = """#!{python}
import os, pathlib, shutil, sys
arguments = sys.argv[1:]
version = arguments[arguments.index("-HV") + 1]
output, source = arguments[arguments.index("-Fo") + 1:][:2]
with open("{folder}/calls", "a") as calls:
    print(*arguments, file=calls)
shutil.copyfile(source, "{folder}/input")
{behaviour}
shutil.copyfile("{folder}/module.spv", output)
"""


def write(weft, declarations, body):
    """The declarations are on line 2, and the body starts on line 4."""
    head = "RWStructuredBuffer<float> y : register(u0);"
    weft.write("k.hlsl", f"{head}\n{declarations}\n[numthreads(1, 1, 1)] void main() {{\n{body}}}")


@pytest.fixture
def glslang(weft, monkeypatch):
    monkeypatch.setenv("WEFT_DXC", "0")


@pytest.fixture
def install(weft, tmp_path, monkeypatch):
    """Puts a stand-in for DXC into sdk/bin. Whatever the source, its module writes 7."""
    weft.kernel("""layout(local_size_x = 1) in;
        layout(binding = 9) buffer Block { float at[]; } y; void main() { y.at[0] = 7; }""")
    (tmp_path / "sdk").mkdir()
    weft("compile k.comp --target spirv -o sdk/module.spv")
    monkeypatch.delenv("WEFT_DXC", raising=False)
    monkeypatch.setenv("VULKAN_SDK", str(tmp_path / "sdk"))
    write(weft, "", "y[0] = 1;")

    def install(behaviour=""):
        text = STAND_IN.format(python=sys.executable, folder=tmp_path / "sdk", behaviour=behaviour)
        weft.write("sdk/bin/dxc", text)
        os.chmod("sdk/bin/dxc", 0o755)

    return install


# Valid HLSL that glslang lacks: declarations, body, the line to blame, and y[0] under DXC.
BEYOND_GLSLANG = {
    "template": ("template<typename T> T twice(T v) { return v + v; }", "y[0] = twice(2);", 2, 4),
    "bit field": ("struct A { uint lo : 4; };", "A a; a.lo = 3; y[0] = a.lo;", 2, 3),
    "base": ("struct A { float a; }; struct B : A { float b; };", "y[0] = ((B)2).b;", 2, 2),
    "flat structs": ("struct P { float a, b; };", "P p[] = {1, 2, 3, 4}; y[0] = p[1].a;", 4, 3),
    "flat arrays": ("", "float a[][2] = {1, 2, 3, 4}; y[0] = a[1][0];", 4, 3),
    "integer matrix": ("", "int2x2 m = int2x2(y[1], 6, 5, 7); y[0] = (m / 2)[0][1];", 4, 3),
    "static local": ("float f(float s) { static float t = s; return t; }", "y[0] = f(5);", 2, 5),
    "buffer parameter": ("void f(RWStructuredBuffer<float> b) { b[0] = 1; }", "f(y);", 2, 1),
    "offset": ("struct S { [[vk::offset(8)]] float x; };", "y[0] = 1;", 2, 1),
    "register": ("float4 a : register(c2);", "y[0] = 1;", 2, 1),
    "sizeof": ("", "y[0] = sizeof(float);", 4, 4),
    "matrix swizzle": (
        "",
        "float4x4 m = y[1] + 2;\nif (y[1] < 1) {\ny[0] = m._m03_m13.y;\n}\ny[1] = 0;",
        6,
        2,
    ),
    "bool in a helper": ("bool f(bool b) { b |= y[1] < 1; return b; }", "y[0] = f(false);", 2, 1),
    "stride": (
        "struct S { float m; float3 p; }; RWStructuredBuffer<S> s;",
        "uint n, size; s.GetDimensions(n, size); y[n] = size;",
        4,
        None,
    ),
    "signed minimum": ("RWByteAddressBuffer b;", "b.InterlockedMin(0, asint(y[0]));", 4, None),
    "store of a vector": ("RWByteAddressBuffer b;", "b.Store(0, b.Load2(8));", 4, None),
    "unbounded array": ("StructuredBuffer<float> b[];", "y[0] = b[y[1]][0];", 2, None),
    "msad4": ("", "y[0] = msad4(y[0], 1, 1).x;", 4, None),
    "residency": ("", "y[0] = CheckAccessFullyMapped(y[1]);", 4, None),
}


@pytest.mark.parametrize("name", BEYOND_GLSLANG)
def test_glslang_refuses_with_the_line_and_the_remedy(weft, glslang, name):
    declarations, body, line, _ = BEYOND_GLSLANG[name]
    write(weft, declarations, body)
    status = 1 if name in ("template", "bit field", "sizeof", "store of a vector") else 3
    message = weft.fails(COMPILE, status=status)
    assert f"k.hlsl:{line}: error" in message
    assert "glslang" in message
    assert "install DXC" in message


def test_warnings_are_shown_from_the_cache_too(weft, glslang):
    write(weft, "", "[flatten] for (int i = 0; i < 2; i++) y[i] = 1;")
    for line in (RUN, RUN, COMPILE):
        assert "glslang warns:\nk.hlsl:4: warning" in weft(line).stderr
    write(weft, "", "y[0] = abs(y[1]) % 2;")
    assert weft(RUN).stderr == ""


def test_unity_macros_belong_to_one_kernel(weft, glslang):
    weft.write(
        "k.hlsl",
        """#pragma kernel Narrow NAME=Narrow WIDTH=2 // a comment
        #pragma kernel Wide NAME=Wide WIDTH=4 EXTRA
        #pragma multi_compile _ FAST
        RWStructuredBuffer<float> y;
        [numthreads(1, 1, 1)] void NAME() {
            y[0] = WIDTH;
        #if defined(EXTRA) || defined(FAST)
            y[1] = 1;
        #endif
        }""",
    )
    assert weft.values(f"{RUN} --entry Narrow", np.float32) == [2, 0]
    assert weft.values(f"{RUN} --entry Narrow -D FAST", np.float32) == [2, 1]
    assert weft.values(f"{RUN} --entry Wide", np.float32) == [4, 1]
    assert "one of Narrow, Wide" in weft.fails(RUN)


def test_macros_follow_c(weft, glslang):
    weft.write("twice.hlsli", "#pragma once\nstatic const float one = 1;\n")
    weft.write(
        "k.hlsl",
        r"""#define FILE "twice.hlsli"
        #include FILE
        #include <twice.hlsli>
        #define JOIN(a, b) a##b
        #define CALL(f, ...) f(__VA_ARGS__)
        #define one (one + \
                     1)
        RWStructuredBuffer<float> y;
        [numthreads(1, 1, 1)] void main() {
        #if -1 < 0u || (0 && 1 / 0)
        #error unsigned
        #elif (3 << 2) % 5 == 2
            y[0] = CALL(JOIN(m, ax), one, -one); y[1] = __LINE__;
        #endif
        }""",
    )
    assert weft.values(RUN, np.float32) == [2, 13]


def test_half_has_16_bits_on_request(weft, glslang):
    weft.write(
        "k.hlsl",
        """RWStructuredBuffer<half> y;
        [numthreads(1, 1, 1)] void main() { y[1] = (half)2.0; }""",
    )
    assert weft.values(RUN, np.float32) == [0, 2]
    assert weft.values(f"{RUN} -D __HLSL_ENABLE_16_BIT", np.float16) == [0, 2, 0, 0]


def test_dxc_is_found_in_the_sdk_and_on_the_path(weft, install, tmp_path, monkeypatch):
    install()
    assert weft.values("run k.hlsl --groups 1 --bind u0=zeros:4 --save 0=-", np.float32) == [7]
    assert "-HV 2018 -E main" in pathlib.Path("sdk/calls").read_text()
    assert "y[0] = 1;" in pathlib.Path("sdk/input").read_text()
    monkeypatch.delenv("VULKAN_SDK")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert weft.values(RUN, np.float32) == [1, 0]
    monkeypatch.setenv("PATH", str(tmp_path / "sdk/bin"))
    assert weft.values(RUN, np.float32) == [7, 0]
    monkeypatch.setenv("WEFT_DXC", "0")
    assert weft.values(RUN, np.float32) == [1, 0]


def test_2021_is_for_source_that_needs_it(weft, install):
    install("print('k.hlsl:4: warning: new' if version == '2021' else sys.exit('error: old'))")
    assert "DXC warns:\nk.hlsl:4: warning: new" in weft(RUN).stderr
    message = weft(f"{COMPILE} -D __HLSL_VERSION=2018", status=1).stderr
    assert "as HLSL 2018:\nerror: old" in message


@pytest.mark.parametrize(
    "behaviour, words",
    [
        ("sys.exit('k.hlsl:4:1: error: no')", "bin/dxc) cannot compile k.hlsl as HLSL 2018"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("pathlib.Path(output).write_text('no module'); sys.exit()", "from DXC"),
    ],
)
def test_failures_name_dxc(weft, install, behaviour, words):
    install(behaviour)
    assert words in weft(COMPILE, status=1).stderr


def test_dxc_without_spirv_leaves_it_to_glslang(weft, install):
    install("sys.exit('SPIR-V CodeGen not available')")
    assert weft.values(RUN, np.float32) == [1, 0]


@pytest.mark.skipif(REAL_DXC in (None, "0"), reason="DXC is not installed")
@pytest.mark.parametrize("name", [name for name, case in BEYOND_GLSLANG.items() if case[3]])
def test_real_dxc(weft, name):
    declarations, body, _, result = BEYOND_GLSLANG[name]
    write(weft, declarations, body)
    assert weft.values(RUN, np.float32) == [result, 0]
