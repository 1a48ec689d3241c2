"""CUDA, HIP and OpenCL C from the command line, on their own backend and on others."""

import os
import pathlib

import numpy as np
import pytest

CUDA = """
__constant__ float bias[2] = {10, 20};
__global__ void scale(float *y, const float *x, float factor, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] = factor * x[i] + bias[i % 2];
}
"""
OPENCL = """
kernel void scale(global float *y, global const float *x, float factor, int count) {
    int i = get_global_id(0);
    if (i < count) y[i] = factor * x[i] + (i % 2 ? 20 : 10);
}
"""
SOURCES = {"k.cu": CUDA, "k.hip": "#include <hip/hip_runtime.h>" + CUDA, "k.cl": OPENCL}
GRID = "--groups 2 --group-size 2"
BY_NAME = f"{GRID} --bind x=x.bin --bind y=zeros:16 --arg factor=0.5 --arg count=3 --save y=-"
BY_NUMBER = f"{GRID} --bind 1=x.bin --bind 0=zeros:16 --arg 2=f32:0.5 --arg 3=i32:3 --save 0=-"
SCALED = [10.5, 21, 11.5, 0]


@pytest.fixture(autouse=True)
def sources(weft):
    for name, text in SOURCES.items():
        weft.write(name, text)


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("arguments", [BY_NAME, BY_NUMBER])
def test_each_language_runs(weft, device, name, arguments):
    assert weft.values(f"run {name} {arguments}", "f4") == SCALED


def test_source_as_people_save_it(weft):
    weft.write("ядро 1.CU", ("\ufeff// größer\n" + CUDA).replace("\n", "\r\n"))
    assert weft.values(f"run {BY_NAME}", "f4", "ядро 1.CU") == SCALED


def test_a_variable_is_set_by_name(weft, device):
    weft.write("bias.bin", np.float32([-1, -2]).tobytes())
    assert weft.values(f"run k.cu {BY_NAME} --bind bias=bias.bin", "f4") == [-0.5, -1, 0.5, 0]


TEXTURED = {
    "t.cu": """__global__ void k(cudaTextureObject_t from, cudaSurfaceObject_t to, float x) {
        surf2Dwrite(tex2D<float>(from, x, 0.5f), to, 4, 0);
    }""",
    "t.cl": """kernel void k(read_only image2d_t source, sampler_t from, write_only image2d_t to,
                             float x) {
        write_imagef(to, (int2)(1, 0), read_imagef(source, from, (float2)(x, 0.5f)));
    }""",
}


@pytest.mark.parametrize("name", TEXTURED)
def test_images_are_bound_by_name(weft, device, name):
    weft.write(name, TEXTURED[name])
    np.save("in.npy", np.float32([[2, 4]]))
    line = f"run {name} --groups 1 --bind 0=in.npy --bind to=zeros:r32f:2,1 --save to=-"
    assert weft.values(f"{line} --arg x=2 --sampler from=linear,border", "f4") == [0, 2]
    assert weft.values(f"{line} --arg x=1.75 --sampler from=mirror,normalized", "f4") == [0, 2]


def test_a_value_must_fit_its_parameter(weft, device):
    assert "'1.5'" in weft.fails(f"run k.cl {BY_NAME.replace('count=3', 'count=1.5')}", status=2)
    assert "4 bytes" in weft.fails(f"run k.cl {BY_NAME.replace('count=3', 'count=i64:3')}")


def test_each_local_parameter_has_its_size(weft, device):
    weft.write(
        "two.cl",
        """kernel void two(local int *few, global int *out, local int *many) {
            for (int i = 0; i < 64; i++) many[i] = i;
            few[0] = -1;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[0] = few[0] + many[out[0] + 63];
        }""",
    )
    line = "run two.cl --groups 1 --shared-size 4,256 --bind 1=zeros:4 --save 1=-"
    assert weft.values(line, "i4") == [62]


def test_a_module_needs_no_clang(weft, device, monkeypatch):
    weft("compile k.cu --target spirv -o k.spv")
    monkeypatch.setenv("WEFT_CLANG", "absent")
    assert weft.values(f"run k.spv {BY_NAME}", "f4") == SCALED
    one_group = BY_NAME.replace(GRID, "--groups 1 --group-size 4")
    assert weft.values(f"run k.spv {one_group}", "f4") == SCALED
    assert "apt install clang" in weft.fails(f"run k.cu {BY_NAME}", status=3)


def test_a_vendors_compiler_needs_clang_for_names_alone(weft, monkeypatch):
    monkeypatch.setenv("WEFT_CLANG", "absent")
    assert weft.values(f"run k.cl --device opencl {BY_NUMBER}", "f4") == SCALED
    assert "INDEX=TYPE:VALUE" in weft.fails(f"run k.cl --device opencl {BY_NAME}")


def test_the_cache_starts_no_clang_until_an_include_changes(weft, monkeypatch):
    clang = os.environ.get("WEFT_CLANG", "clang-22")
    weft.write(
        "bin/clang", f'#!/bin/sh\necho >> "{pathlib.Path.cwd()}/starts"\nexec {clang} "$@"\n'
    )
    os.chmod("bin/clang", 0o755)
    os.symlink(pathlib.Path(clang).parents[0] / "../lib", "lib")
    monkeypatch.setenv("WEFT_CLANG", os.path.abspath("bin/clang"))
    weft.write("put.cu", '#include "value.h"\n__global__ void put(int *out) { *out = VALUE; }')
    for value, starts in (1, 1), (1, 1), (2, 2):
        weft.write("value.h", f"#define VALUE {value}")
        line = "run put.cu --groups 1 --bind out=zeros:4 --save out=-"
        assert weft.values(line, "i4") == [value]
        assert len(pathlib.Path("starts").read_text()) == starts


def test_the_portable_way_reports_the_line_of_a_stray_access(weft, monkeypatch):
    monkeypatch.setenv("WEFT_CHECK", "1")
    stray = BY_NAME.replace("count=3", "count=9").replace("--groups 2", "--groups 3")
    assert "k.cl:4" in weft.fails(f"run k.cl --device opencl --portable {stray}")


def test_a_template_is_named_by_its_instance(weft):
    weft.write("t.cu", "template <class T, int N> __global__ void put(T *out) { *out = N; }")
    line = "run t.cu --groups 1 --bind out=zeros:2 --save out=-"
    assert weft.values(line, "i2", "--entry", "put<short, -3>") == [-3]
    assert "instance" in weft.fails(line)


@pytest.mark.parametrize(
    "statement, words",
    [
        ('asm("mov.u32 %0, %%laneid;" : "=r"(*out));', "inline PTX"),
        ("*out = tex1Dfetch<int>(*out, 0);", "must be a parameter"),
        ("*out = clock();", "'clock'"),
        ("*out = *(int *)malloc(4);", "'malloc'"),
        ("*out = undefined(1);", "'undefined'"),
        ("cuda::barrier<cuda::thread_scope_block>().arrive_and_wait();", "'cuda::barrier'"),
        ("*(int **)out = out;", "storing a pointer"),
    ],
)
def test_what_is_unsupported_is_refused_by_name_and_line(weft, statement, words):
    start = "#include <cuda/barrier>\n__device__ int undefined(int); __global__ void k(int *out) {"
    weft.write("k.cu", f"{start}\n{statement}}}")
    message = weft.fails("compile k.cu --target spirv", status=3)
    assert words in message and "k.cu:3" in message


def test_a_threads_pipeline_copies(weft, device):
    weft.write(
        "k.cu",
        """#include <cuda/pipeline>
        __global__ void k(float *out, const float *x) {
            auto pipe = cuda::make_pipeline();
            cuda::memcpy_async(out, x + 2, cuda::aligned_size_t<8>(8), pipe);
            cuda::memcpy_async(out + 2, x, sizeof(float), pipe);
            pipe.producer_commit();
            pipe.consumer_wait();
        }""",
    )
    line = "run k.cu --groups 1 --bind x=x.bin --bind out=zeros:12 --save out=-"
    assert weft.values(line, "f4") == [3, 4, 1]


def test_recursion_is_refused(weft):
    weft.write(
        "k.cu",
        """__device__ int count(int n) { return n < 2 ? 1 : count(n - 1) + count(n - 2); }
        __global__ void k(int *out) { *out = count(*out); }""",
    )
    assert "'count' calls itself" in weft.fails("compile k.cu --target spirv", status=3)


def test_doubles_are_refused_where_the_device_has_none(weft):
    weft.write("k.cu", "__global__ void k(float *x) { *x = *x * 0.1; }")
    assert "float64" in weft.fails("run k.cu --device gles --groups 1 --bind x=x.bin", status=3)
