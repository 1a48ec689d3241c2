import numpy as np
import pytest

import weft

CUDA = """
struct Range { float low; int count; };
__device__ int calls;
__global__ void scale(float *y, const float *x, char sign, float2 line, Range range) {
    int i = threadIdx.x;
    if (i < range.count) y[i] = sign * fmaxf(range.low, line.x * x[i] + line.y);
    if (i == 0) calls++;
}
"""
OPENCL = """
kernel void flip(local float *first, global float *x, local float *second, double factor) {
    int i = get_local_id(0);
    first[i] = second[2 * i] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[i] = factor * first[2 - i] + second[2 * (2 - i)];
}
"""
RANGE = np.array((4, 3), [("low", "f4"), ("count", "i4")])


def test_parameters_take_their_declared_types(device):
    kernel = weft.Kernel(device, "scale.cu", source=CUDA, group_size=4)
    x, y = weft.to_device(device, np.float32([1, 2, 3, 4])), weft.zeros(device, 4)
    kernel(1, y, x, sign=-1, line=(2, 1), range=RANGE)
    assert y.numpy().tolist() == [-4, -5, -7, 0]
    with pytest.raises(TypeError, match="sign takes 1 of type i8"):
        kernel(1, y, x, sign=0.5, line=(2, 1), range=RANGE)
    with pytest.raises(TypeError, match="takes f32"):
        kernel(1, y, np.int32([1]), sign=1, line=(2, 1), range=RANGE)


def test_a_variable_is_bound_by_name(device):
    kernel = weft.Kernel(device, "scale.cu", source=CUDA, group_size=4)
    x, calls = weft.zeros(device, 4), np.int32([41])
    kernel(1, x, x, 1, (0, 0), RANGE, calls=calls)
    assert calls.tolist() == [42]


@pytest.mark.parametrize("portable", [False, True])
def test_names_work_with_the_vendors_compiler_too(portable):
    device = weft.Device("opencl")
    options = {"group_size": 3, "local_sizes": [12, 24], "portable": portable}
    kernel = weft.Kernel(device, "flip.cl", source=OPENCL, **options)
    x = weft.to_device(device, np.float32([1, 2, 3]))
    for factor in 1, 0.5:  # The second call takes the first one's plan.
        kernel(1, x=x, factor=factor)
    assert x.numpy().tolist() == [3, 6, 9]


def test_threads_asks_for_the_size_of_a_group(device):
    source = "kernel void fill(global float *x) { x[get_global_id(0)] = 1; }"
    x = weft.zeros(device, 4)
    with pytest.raises(TypeError, match="group_size=256"):
        weft.Kernel(device, "fill.cl", source=source).threads(4, x)
    declared = f"__attribute__((reqd_work_group_size(2, 1, 1))) {source}"
    weft.Kernel(device, source=declared, language="opencl").threads(4, x)
    assert x.tolist() == [1] * 4
