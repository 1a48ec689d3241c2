"""The README's table of languages against backends is true.

Each language's kernel runs on the backends that have a CPU driver. For the others, it is compiled.
"""

import functools
import os
import re
import struct
import subprocess
from pathlib import Path

import pytest

README = Path(__file__).parents[2] / "README.md"
WEFT = Path(os.environ["BUILD"]) / "bin/weft"

GLSL = """layout(local_size_x = 1) in; layout(binding = 0) buffer X { uint x[]; };
void main() { x[gl_WorkGroupID.x] *= 3; }"""
HLSL = """RWStructuredBuffer<uint> x;
[numthreads(1, 1, 1)] void main(uint3 group : SV_GroupID) { x[group.x] *= 3; }"""
CUDA = 'extern "C" __global__ void k(unsigned *x) { x[blockIdx.x] *= 3; }'
WGSL = """@group(0) @binding(0) var<storage, read_write> x: array<u32>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) { x[group.x] *= 3; }"""
KERNELS = {
    "GLSL": ("k.comp", GLSL),
    "HLSL": ("k.hlsl", HLSL),
    "Slang": ("k.slang", HLSL),
    "WGSL": ("k.wgsl", WGSL),
    "SPIR-V": ("k.spv", GLSL),
    "CUDA": ("k.cu", CUDA),
    "HIP": ("k.hip", CUDA),
    "OpenCL C": ("k.cl", "kernel void k(global uint *x) { x[get_group_id(0)] *= 3; }"),
}
# For each column, the device that runs a kernel and the target that compiles it.
COLUMNS = {
    "Vulkan": ("vulkan", None),
    "OpenCL": ("opencl", "opencl"),
    "CUDA": (None, "cuda"),
    "HIP": (None, "hip"),
    "OpenGL ES": ("gles", None),
    "WebGPU": ("webgpu", None),
    "Browser": (None, "wgsl"),
}


def read_table():
    text = re.search(r"^\| Source \|.*?\n\n", README.read_text(), re.M | re.S)[0]
    text = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", text)
    head, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in text.strip().split("\n")
    )
    return {row[0]: dict(zip(head[1:], row[1:], strict=True)) for row in rows}


TABLE = read_table()


def weft(*arguments):
    return subprocess.run([WEFT, *arguments], capture_output=True, timeout=300)


@functools.cache
def has_device(backend):
    return f"{backend}:0".encode() in weft("devices", f"--device={backend}").stdout


def test_it_has_every_language_and_backend():
    header = (README.parent / "include/weft/weft.h").read_text()
    assert len(re.findall(r"^ +WEFT_LANGUAGE_(?!AUTO)", header, re.M)) == len(KERNELS)
    assert TABLE.keys() == KERNELS.keys()
    assert all(row.keys() == COLUMNS.keys() for row in TABLE.values())


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("language", KERNELS)
def test_cell(language, column, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (name, text), (device, target) = KERNELS[language], COLUMNS[column]
    Path(name).write_text(text)
    Path("x.bin").write_bytes(struct.pack("2I", 2, 5))
    if language == "SPIR-V":
        Path("k.comp").write_text(text)
        assert weft("compile", "k.comp", "--target=spirv", "-o", name).returncode == 0
    if device and not has_device(device):
        pytest.skip(f"needs a device for {column}")

    found = "yes"
    if target:
        done = weft("compile", name, f"--target={target}")
        found = "native" if done.stdout.strip() == text.encode() else found
    if device:
        done = weft("run", name, f"--device={device}", "--groups=2", "--bind=0=x.bin", "--save=0=-")
        assert done.returncode or done.stdout == struct.pack("2I", 6, 15)
    if b"Install Slang" in done.stderr:
        pytest.skip("needs Slang")
    assert TABLE[language][column] == ("no" if done.returncode else found), done.stderr
