import concurrent.futures
import signal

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


def test_strict_math(device):
    source = """#version 450
        layout(binding = 0) buffer X { float x; };
        void main() { x = (x + 12582912.0) - 12582912.0; }"""
    x = np.float32([1.3])
    weft.Kernel(device, source=source, strict_math=True)(1, x)
    assert x.tolist() == [1]


def test_native_source_with_no_clang(monkeypatch):
    monkeypatch.setenv("WEFT_CLANG", "absent")
    source = "kernel void ramp(global float *y, float step) { y[get_global_id(0)] = step * get_global_id(0); }"  # noqa: E501
    kernel = weft.Kernel(weft.Device("opencl"), "ramp.cl", source=source, group_size=2)
    y = np.zeros(4, "f4")
    kernel(2, y, np.float32(0.5))
    assert y.tolist() == [0, 0.5, 1, 1.5]
    with pytest.raises(TypeError, match=r"with a size, as np.float32.*needs clang"):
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


def increment(device, element):
    source = f"""layout(local_size_x = 4) in;
        struct Body {{ vec3 place; vec3 speed; }};
        layout(binding = 0) buffer X {{ {element} x[]; }};
        void main() {{ x[gl_LocalInvocationIndex]{".speed" if element == "Body" else ""} += 1; }}"""
    return weft.Kernel(device, source=source)


@pytest.mark.parametrize(
    "element, shape, dtype, message",
    [
        ("double", 4, "f4", "takes f64 or bytes"),
        ("float", 4, "i4", "takes f32 or bytes"),
        ("float", 4, "f2", "takes f32 or bytes"),
        ("float", 4, "f8", "takes f32 or bytes"),
        ("float", 4, weft.bfloat16, "takes f32 or bytes"),
        ("uint", 4, "f4", "takes i32 or u32 or bytes"),
        ("vec3", (4, 3), "f4", "16 bytes apart"),
        ("vec3", 9, "f4", "16 bytes apart"),
        ("Body", (4, 6), "f4", "32 bytes apart"),
        ("Body", 4, [("place", "3f4"), ("speed", "3f4")], "32 bytes apart"),
    ],
)
def test_an_array_that_cannot_be_the_bindings_is_refused(device, element, shape, dtype, message):
    kernel = increment(device, element)
    kernel(1, weft.zeros(device, 128, "u1"))  # later calls take the quick path
    for array in np.zeros(shape, dtype), weft.zeros(device, shape, dtype):
        with pytest.raises(TypeError, match=message):
            kernel(1, array)
        assert not np.asarray(array).view("u1").any()


def test_arrays_that_can_be_the_bindings(device):
    for element, array, scalar, want in [
        ("uint", np.zeros(2, "i4"), "i4", [1, 1]),
        ("float", np.zeros(8, "u1"), "f4", [1, 1]),
        ("vec2", np.zeros(1, "c8"), "f4", [1, 1]),
        ("vec3", np.zeros((1, 4), "f4"), "f4", [1, 1, 1, 0]),
        ("Body", np.zeros((1, 2, 4), "f4"), "f4", [0, 0, 0, 0, 1, 1, 1, 0]),
        ("Body", np.zeros(1, [("a", "4f4"), ("b", "4f4")]), "f4", [0, 0, 0, 0, 1, 1, 1, 0]),
    ]:
        increment(device, element)(1, array)
        assert array.view(scalar).ravel().tolist() == want
    halves = weft.zeros(device, 4, "f2")
    increment(device, "float")(1, halves.view("f4"))
    assert halves.numpy().view("f4").tolist() == [1, 1]


def test_a_byte_address_buffer_takes_floats(device):
    source = """RWByteAddressBuffer x;
        [numthreads(1, 1, 1)] void main() { x.Store(0, asuint(2 * asfloat(x.Load(0)))); }"""
    x = X.copy()
    weft.Kernel(device, "twice.hlsl", source=source)(1, x)
    assert x.tolist() == [2, 2, 3]


def test_overlapping_numpy_arrays_lose_no_writes(device):
    source = """layout(binding = 0) buffer A { float a[]; };
        layout(binding = 1) buffer B { float b[]; };
        void main() { a[0] = 1; a[1] = 5; b[2] = b[0] + 2; }"""
    kernel = weft.Kernel(device, source=source)
    for views, want in [
        (lambda x: (x, x.reshape(2, 3)), [1, 5, 3, 0, 0, 0]),
        (lambda x: (x[:3], x[1:]), [1, 5, 0, 7, 0, 0]),
        (lambda x: (x[::2], x[::2]), [1, 0, 5, 0, 3, 0]),
        (lambda x: (x[::2], x[1::2]), [1, 0, 5, 0, 0, 2]),
    ]:
        x = np.zeros(6, "f4")
        kernel(1, *views(x))
        assert x.tolist() == want
    with pytest.raises(ValueError, match="0 and 1 overlap"):
        kernel(1, x[::2], x)


def test_messages_are_printed(device, capsys):
    source = """#extension GL_EXT_debug_printf : require
        void main() { debugPrintfEXT("grüß %u", gl_NumWorkGroups.x); }"""
    kernel = weft.Kernel(device, source=source)
    kernel(1)
    kernel(2)
    assert capsys.readouterr().out == "grüß 1\ngrüß 2\ngrüß 2\n"


@pytest.mark.parametrize("size", [0, 1, 1 << 20])
def test_a_signal_ends_a_wait_before_the_work_does(device, size):
    source = """layout(binding = 0) buffer X { float x[]; };
        void main() { for (int i = 0; i < 50000; i++) x[0] = x[0] * 0.5 + 1; }"""
    kernel, x = weft.Kernel(device, source=source), weft.zeros(device, max(size, 1))
    done = weft.zeros(device, 1)
    flag = np.from_dlpack(done)  # shows the device's progress with no wait
    for _ in range(8):
        kernel(100, x)
    kernel(1, done)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        x.numpy() if size else device.wait()
    signal.signal(signal.SIGALRM, previous)
    assert flag[0] == 0
    assert done.numpy()[0] == 2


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


def test_wgsl_takes_its_push_constants_by_name_or_whole(device):
    source = """@group(0) @binding(0) var<storage, read_write> x: f32;
    var<push_constant> factor: f32;
    @compute @workgroup_size(1) fn scale() { x *= factor; }"""
    kernel = weft.Kernel(device, "k.wgsl", source=source)
    x = np.float32([1])
    kernel(1, x=x, factor=3)
    kernel(1, x, np.float32(0.5))
    assert x.tolist() == [1.5]
    with pytest.raises(TypeError, match="over 2 bytes"):
        kernel(1, x, np.float16(0.5))


def test_slang_takes_its_parameters_by_name(device):
    source = """uniform float bias;
    [numthreads(2, 1, 1)]
    void f(uint i : SV_DispatchThreadID, RWStructuredBuffer<float> data, uniform float factor) {
        data[i] = data[i] * factor + bias;
    }"""
    try:
        kernel = weft.Kernel(device, source=source, language="slang")
    except weft.UnsupportedError as error:
        assert "Install Slang" in str(error)
        pytest.skip("needs Slang")
    data = np.float32([1, 2])
    kernel(1, data=data, factor=3, bias=0.5)
    assert data.tolist() == [3.5, 6.5]


def test_plain_uniforms_keep_their_initial_values(device):
    source = """#version 430
    layout(local_size_x = 1) in;
    buffer Y { vec2 y; };
    uniform vec2 gain = vec2(3, 4);
    uniform float bias;
    void main() { y = gain + bias; }"""
    try:
        kernel = weft.Kernel(device, source=source)
    except weft.UnsupportedError as error:
        assert "newer shaderc" in str(error)
        pytest.skip("needs a newer shaderc")
    y = weft.zeros(device, 2)
    for named, want in [({}, [3, 4]), ({"bias": 1}, [4, 5]), ({"gain": (1, 2)}, [1, 2])] * 2:
        kernel(1, y, **named)
        assert y.numpy().tolist() == want
