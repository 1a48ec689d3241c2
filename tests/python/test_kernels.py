import concurrent.futures

import numpy as np
import pytest

import weft

X = np.float32([1, 2, 3])


def test_named_arguments_in_any_order(device, add):
    a, total = weft.to_device(device, X), weft.zeros(device, 3)
    for count in (1, 2, np.uint32(3)):
        add(1, count=count, Sum=total, A=a, B=total)
    assert total.numpy().tolist() == [3, 4, 3]


def test_numpy_arrays_are_copied_in_and_out(device, add):
    a, total = weft.to_device(device, X), np.zeros((3, 2), "f4")
    add.threads(3, a, a, weft.zeros(device, 3), count=3)
    add.threads(3, a, X[::-1], total[:, 1], count=3)
    assert total.tolist() == [[0, 4]] * 3
    with pytest.raises(ValueError, match="read-only"):
        add(1, a, a, np.broadcast_to(X, 3), count=3)


def test_options_and_push_constants(device, tmp_path):
    (tmp_path / "base.glsl").write_text("const float BASE = 100;")
    source = """#include "base.glsl"
        layout(constant_id = 0) const int I = 0;
        layout(constant_id = 1) const float F = 0;
        layout(set = 2, binding = 1) buffer B { float y[]; } parts[2];
        layout(push_constant) uniform P { bool on; vec3 v; double wide; };
        void main() {
            parts[0].y[0] = BASE + MACRO + I + F;
            parts[1].y[0] = on ? v.z + float(wide) + gl_NumWorkGroups.y : 0;
        }"""
    options = {"defines": {"MACRO": 20}, "include_dirs": [tmp_path], "constants": {0: -3, 1: 0.5}}
    kernel = weft.Kernel(device, source=source, **options)
    y = weft.zeros(device, (2, 1))
    for v in [(0, 0, 1), X]:
        kernel((1, 5), parts=[y[0], y[1]], wide=0.25, v=v, on=True)
    assert y.numpy().tolist() == [[117.5], [8.25]]


def test_native_source():
    source = "kernel void ramp(global float *y, float step) { y[get_global_id(0)] = step * get_global_id(0); }"  # noqa: E501
    kernel = weft.Kernel(weft.Device("opencl"), "ramp.cl", source=source, group_size=2)
    y = np.zeros(4, "f4")
    kernel(2, y, np.float32(0.5))
    assert y.tolist() == [0, 0.5, 1, 1.5]
    with pytest.raises(TypeError, match=r"np.float32\(0.5\)"):
        kernel(2, y, 0.5)


def test_wrong_calls_change_nothing(device, add):
    a = weft.to_device(device, X)
    add(0, a, a, a, count=3)  # later calls of this form take the quick path
    for error, message, grid, arrays, named in [
        (TypeError, "needs the push constants count", 1, [a] * 3, {}),
        (TypeError, "no parameter 'size'", 1, [a] * 3, {"count": 3, "size": 3}),
        (TypeError, "'A' twice", 1, [a] * 3, {"count": 3, "A": a}),
        (TypeError, "count takes 1 of type u32, not -1", 1, [a] * 3, {"count": -1}),
        (TypeError, "count takes 1 of type u32, not 1.5", 1, [a] * 3, {"count": 1.5}),
        (TypeError, "takes a weft.Array", 1, [a, [1, 2, 3], a], {"count": 3}),
        (TypeError, "takes a weft.Array", 1, [a, None, a], {"count": 3}),
        (weft.InvalidError, "binding.* 2", 1, [a] * 2, {"count": 3}),
        (OverflowError, "negative", -1, [a] * 3, {"count": 3}),
        (ValueError, "three extents", (1,) * 4, [a] * 3, {"count": 3}),
    ]:
        with pytest.raises(error, match=message):
            add(grid, *arrays, **named)
    assert a.numpy().tolist() == [1, 2, 3]


def test_numpys_default_width_draws_a_warning(add):
    with pytest.warns(RuntimeWarning, match="binding 0.1 holds f64"):
        add(1, X, np.ones(3), X.copy(), count=3)


def test_errors_are_exceptions(device):
    with pytest.raises(weft.CompileError, match="bad.comp:2:.*'oops'"):
        weft.Kernel(device, "bad.comp", source="void main() {\n oops; }")
    with pytest.raises(weft.FileError, match="absent.comp"):
        weft.Kernel(device, "absent.comp")
    with pytest.raises(weft.UnsupportedError):
        weft.Kernel(device, source="void main() {}", subgroup_size=1024)


def test_threads(device, add):
    ones = weft.to_device(device, np.ones(3, "f4"))

    def count_to(limit):
        total = weft.zeros(device, 3)
        for _ in range(limit):
            add(1, ones, total, total, count=3)
        return total.numpy().tolist()

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_to, range(50, 54))) == [[n] * 3 for n in range(50, 54)]
