import struct

import numpy as np
import pytest

SCALE = "run scale.comp --groups 1 --set factor=2.5"
SCALED = [2.5, 5, 7.5, 10]


@pytest.mark.parametrize(
    "source, bound, saved",
    [("0", "1.2", "1.2[0]"), ("Input", "Output", "1.2"), ("source", "1.2", "Output")],
)
def test_slots(weft, device, source, bound, saved):
    line = f"{SCALE} --bind {source}=x.bin --bind {bound}=zeros:20 --save {saved}=-"
    assert weft.values(line, "f4") == [*SCALED, 0]


def test_slots_that_the_kernel_does_not_use(weft):
    line = f"{SCALE} --bind 0=x.bin --bind 1.2=zeros:16 --bind 7.7=x.bin --bind Gone=zeros:4"
    assert weft.values(f"{line} --save 7.7=- --save Gone=-", "f4") == [1, 2, 3, 4, 0]


def test_array_of_buffers(weft):
    weft.kernel("""layout(binding = 3) buffer B { float x[]; } b[2];
        void main() { b[0].x[0] = b[1].x[2]; }""")
    line = "run k.comp --groups 1 --bind 0.3[0]=zeros:4 --bind b[1]=x.bin --save b=-"
    assert weft.values(line, "f4") == [3]


def test_hlsl_registers_and_names(weft, device):
    weft.write("k.hlsl", """
        StructuredBuffer<float> x : register(t0);
        RWStructuredBuffer<float> y : register(u0);
        cbuffer Settings : register(b0) { float unused; float factor; };
        [numthreads(4, 1, 1)] void Scale(uint3 id : SV_DispatchThreadID) {
            y[id.x] = x[id.x] * factor;
        }""")  # fmt: skip
    line = "run k.hlsl --entry Scale --groups 1 --bind t0=x.bin --bind b0=x.bin --bind u0=zeros:16"
    assert weft.values(f"{line} --save y=-", "f4") == [2, 4, 6, 8]


def test_groups_in_three_dimensions(weft):
    weft.kernel("""layout(binding = 0) buffer B { uvec3 groups; uint count; };
        void main() { groups = gl_NumWorkGroups; atomicAdd(count, 1); }""")
    line = "run k.comp --bind 0=zeros:16 --save 0=- --groups"
    assert weft.values(f"{line} 2,3,010", "u4") == [2, 3, 10, 60]
    assert weft.values(f"{line} 5", "u4") == [5, 1, 1, 5]
    assert weft.values(f"{line} 5,0", "u4") == [0, 0, 0, 0]


def test_empty_and_short_buffers(weft, device):
    weft.write("empty", b"")
    assert weft.values(f"{SCALE} --bind 0=empty --bind 1.2=x.bin --save 1.2=-", "f4") == [0] * 4
    assert (
        weft.values(f"{SCALE} --bind 0=x.bin --bind 1.2=zeros:8 --save 1.2=-", "f4") == SCALED[:2]
    )


def test_unchecked(weft, device):
    line = f"{SCALE} --unchecked --bind 0=x.bin --bind 1.2=zeros:16 --save 1.2=-"
    assert weft.values(line, "f4") == SCALED


def test_strict_math(weft, device):
    weft.kernel("""layout(binding = 0) buffer B { float x[]; };
        void main() {
            x[0] = (x[0] + 12582912.0) - 12582912.0;
            x[1] = float(isnan(x[1] * 0.0));
        }""")
    weft.write("special.bin", struct.pack("2f", 1.3, float("inf")))
    line = "run k.comp --groups 1 --strict-math --bind 0=special.bin --save 0=-"
    assert weft.values(line, "f4") == [1, 1]


def test_push_file(weft):
    weft.write("push", struct.pack("f", 2.5))
    line = "run scale.comp --groups 1 --push push --bind 0=x.bin --bind 1.2=zeros:16 --save 1.2=-"
    assert weft.values(line, "f4") == SCALED


def test_push_members_of_every_type(weft):
    weft.kernel("""#extension GL_EXT_shader_explicit_arithmetic_types : require
        struct Light { bool on; float power; };
        struct Values {
            uint64_t a; int64_t b; double c; ivec2 d; Light light; float16_t e[4]; int16_t f;
            int8_t g; uint8_t h; uint unset;
        };
        layout(push_constant) uniform P { Values v; };
        layout(binding = 0) buffer B { Values copy; };
        void main() { copy = v; }""")
    members = (
        "a=18446744073709551615 b=-9223372036854775808 c=0.1 d=-1,0x80000000 light.on=true "
        "light.power=1e-3 e=0.1,65504,6e-8,0 e[3]=-inf f=-32768 g=+127 h=255"
    )
    options = [f"--set=v.{member}" for member in members.split()]
    done = weft("run k.comp --groups 1 --bind 0=zeros:56 --save 0=-", *options)
    values = [2**64 - 1, -(2**63), 0.1, -1, -(2**31), 1, 1e-3, 0.1, 65504, 6e-8, -np.inf]
    assert done.stdout == struct.pack("<Qqd2iIf4ehbBI", *values, -32768, 127, 255, 0)
    assert "'v.unset' is not set" in done.stderr


def test_specialization_constants(weft, device):
    weft.kernel("""layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const int I = 0;
        layout(constant_id = 2) const float F = 0;
        layout(constant_id = 3) const float WHOLE = 0;
        layout(constant_id = 4) const bool B = false;
        layout(binding = 0) buffer O { float y[]; };
        void main() {
            y[0] = gl_WorkGroupSize.x; y[1] = I; y[2] = F; y[3] = WHOLE; y[4] = float(B);
        }""")
    specs = "--spec 0=3 --spec 1=-7 --spec 2=0.25 --spec 3=5 --spec 4=true"
    line = f"run k.comp --groups 1 --bind 0=zeros:20 --save 0=- {specs}"
    assert weft.values(line, "f4") == [3, -7, 0.25, 5, 1]


@pytest.mark.parametrize("line", ["run --groups 1 --bind 0=zeros:4", "compile --target cuda"])
def test_unknown_specialization_constant_is_named(weft, line):
    weft.kernel("""layout(constant_id = 1) const int I = 0;
        layout(binding = 0) buffer O { int y; };
        void main() { y = I; }""")
    assert weft(f"{line} k.comp --spec 1=2").stderr == ""
    assert "k.comp has no specialization constant 7" in weft(f"{line} k.comp --spec 7=2").stderr


def test_defines_and_includes(weft):
    weft.write("headers/twice.glsl", "int twice(int x) { return 2 * x; }\n")
    weft.kernel("""#include "twice.glsl"
        layout(binding = 0) buffer O { int y; };
        #ifdef ON
        void main() { y = twice(VALUE); }
        #endif""")
    line = "run k.comp --groups 1 --bind 0=zeros:4 --save 0=- -I headers -DON -D VALUE=21"
    assert weft.values(line, "i4") == [42]


def test_native_opencl(weft):
    weft.write("k.cl", """kernel void fill(global float *y, float2 line, int last) {
        int i = get_global_id(0);
        if (i <= last) y[i] = line.x * i + line.y;
    }""")  # fmt: skip
    line = "run k.cl --groups 2 --group-size 2 --bind 0=zeros:16 --save 0=- --entry fill"
    line += " --arg 1=f32:0.5,10 --arg 2=int:2"
    assert weft.values(f"{line} --device opencl", "f4") == [10, 10.5, 11, 0]


def test_wgsl(weft):
    text = """@group(0) @binding(0) var<storage, read_write> x: array<f32>; // Größe
    var<push_constant> factor: f32;
    @compute @workgroup_size(64) fn scale(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&x) { x[id.x] *= factor; }
    }"""
    weft.write("k.WGSL", text.replace("\n", "\r\n").encode("utf-8-sig"))
    line = "run k.WGSL --groups 1 --save 0=-"
    assert weft.values(f"{line} --bind 0=x.bin --arg 1=f32:0.5", "f4") == [0.5, 1, 1.5, 2]
    assert weft.values(f"{line} --bind x=x.bin --set factor=2", "f4") == [2, 4, 6, 8]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace(";\n", "; // 倍率, коэффициент, عامل 🙂\n").encode(),
        lambda text: text.replace(";\n", "; /* Größe */\n").encode("cp1252"),
    ],
    ids=["crlf", "bom", "scripts", "legacy"],
)
def test_kernels_as_people_save_them(weft, device, save):
    weft.write("Mein Kern ü.COMP", save(open("scale.comp").read()))
    line = "run --groups 1 --set factor=2.5 --bind 0=x.bin --bind 1.2=zeros:16 --save 1.2=-"
    assert weft.values(line, "f4", "Mein Kern ü.COMP") == SCALED


def test_compiled_spirv_runs(weft, device):
    weft("compile scale.comp --target spirv -o k.spv")
    line = "run k.spv --groups 1 --set factor=2.5 --bind 0=x.bin --bind 1.2=zeros:16 --save 1.2=-"
    assert weft.values(line, "f4") == SCALED


@pytest.mark.parametrize(
    "target, word", [("opencl", b"kernel "), ("cuda", b"__global__"), ("hip", b"__global__")]
)
def test_compile_prints_source(weft, target, word):
    printed = weft(f"compile scale.comp --target {target}").stdout
    assert word in printed and b"\0" not in printed
    assert weft(f"compile scale.comp --target {target} -o out").stdout == b""
    assert open("out", "rb").read() == printed
