"""Slang from files. The conformance group `slang` has the language."""

import os
import subprocess

import numpy as np
import pytest

KERNEL = """import shapes.line;
uniform float offsets[2];
uniform float2x2 turn;
[shader("compute")] [numthreads(2, 1, 1)]
void apply(uint i : SV_DispatchThreadID, RWStructuredBuffer<float> data, uniform float slope) {
    data[i] = line(slope, data[i]) + offsets[i] + turn[0][1];
}"""
RUN = "run k.slang -I lib --groups 1 --bind data=x.bin --save data=- --set slope=10"
UNIFORMS = " --set offsets=1,2 --set turn[0]=0,100 --set turn[1]=0,0"


@pytest.fixture(autouse=True)
def sources(weft):
    weft.write("k.slang", KERNEL)
    os.makedirs("lib/shapes")
    weft.write("lib/shapes/line.slang", "float line(float a, float x) { return a * x; }")
    probe = [os.environ["WEFT"], "compile", "k.slang", "--target", "opencl"]
    if b"Install Slang" in subprocess.run(probe, capture_output=True).stderr:
        pytest.skip("needs Slang")


def test_parameters_go_by_name_and_the_cache_follows_modules(weft):
    assert weft.values(RUN + UNIFORMS, np.float32) == [111, 122, 3, 4]
    weft.write(
        "lib/shapes/line.slang", b"\xef\xbb\xbffloat line(float a, float x) {\r\nreturn -x; }"
    )
    assert weft.values(RUN + UNIFORMS, np.float32) == [100, 100, 3, 4]


def test_a_uniform_buffer_is_set_or_bound(weft):
    assert "uniform 'turn[0]' is not set" in weft(RUN + " --set offsets[1]=2").stderr
    assert "not both" in weft.fails(RUN + UNIFORMS + " --bind globalParams=x.bin", status=2)
    assert "it has offsets: 2 f32" in weft.fails(RUN + " --set offset=1")


@pytest.mark.parametrize("name", ["k.slang", "lib/shapes/line.slang"])
def test_deep_nesting_is_refused(weft, name):
    weft.write(name, "static int x = " + "(" * 50_000 + "1" + ")" * 50_000 + ";")
    assert f"{name}:1" in weft.fails(RUN, status=3)


def test_a_missing_library_is_named(weft, monkeypatch):
    monkeypatch.setenv("WEFT_SLANG", "./absent.so")
    message = weft.fails(RUN, status=3)
    assert "absent.so" in message
    assert "WEFT_SLANG" in message


def test_a_fault_is_reported_with_its_line(weft, monkeypatch):
    monkeypatch.setenv("WEFT_CHECK", "1")
    assert "k.slang:6" in weft.fails(RUN.replace("x.bin", "zeros:4") + UNIFORMS)
