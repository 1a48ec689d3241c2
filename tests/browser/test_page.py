"""javascript/weft.js and examples/browser, in Chromium."""

import pathlib
import subprocess

import chromium
import numpy as np
import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]


def run(browser, path, body):
    """Runs statements that see the module's exports, `device`, `kernel` and two helpers."""
    return browser.evaluate(f"""(async () => {{
        const {{ createBuffer, loadKernel, readBuffer, requestDevice }} = await import("./weft.js");
        const device = (window.device ??= await requestDevice());
        const kernel = await loadKernel(device, "{path.name}");
        const floats = (...values) => createBuffer(device, new Float32Array(values));
        const read = async (buffer, T = Float32Array) => [...(await readBuffer(device, buffer, T))];
        {body} }})()""")


SCALE = """layout(local_size_x = 4) in;
layout(set = 2, binding = 3) readonly buffer In { float x[]; } source;
layout(binding = 0) buffer Out { float y[]; } result;
layout(binding = 1) buffer Idle { float idle; };
layout(binding = 2) uniform Settings { float bias; };
layout(push_constant) uniform Push { uint shift; vec2 factors; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    result.y[i] = source.x[i + shift] * factors[i % 2] + bias;
}"""
GIVEN = """const result = floats(9, 9, 9, 9, 9, 9);
const given = { source: floats(1, 2, 3, 4, 5), result, Settings: new Float32Array([0.5]),
                shift: 1, factors: [1, 10], Idle: result };"""


def test_arguments_go_by_name_and_bounds_are_checked(browser, export):
    body = GIVEN + "await kernel.dispatchThreads(6, given); return read(result);"
    assert run(browser, export("scale.comp", SCALE), body) == [2.5, 30.5, 4.5, 50.5, 0.5, 0.5]


def test_a_uniform_buffer_is_made_of_its_members(browser, export):
    body = """delete given.Settings;
        await kernel.dispatch(1, { ...given, bias: -2 });
        return read(result);"""
    assert run(browser, export("scale.comp", SCALE), GIVEN + body) == [0, 28, 2, 48, 9, 9]


def test_dispatches_in_one_pass_keep_their_own_values(browser, export):
    body = """const other = floats(0, 0);
        const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
        kernel.encode(pass, 1, given);
        kernel.encode(pass, [1, 1], { ...given, result: other, shift: 3 });
        pass.end();
        device.queue.submit([encoder.finish()]);
        return [await read(result), await read(other)];"""
    results = run(browser, export("scale.comp", SCALE), GIVEN + body)
    assert results == [[2.5, 30.5, 4.5, 50.5, 9, 9], [4.5, 50.5]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("given.shfit = 1", "has no shfit; it has .*shift"),
        ("delete given.factors", "factors is not given"),
        ("delete given.source", "source is not given"),
        ("given.factors = [1]", "factors takes 2 of f32, not 1"),
        ("given.shift = -1", "shift is u32, which cannot hold -1"),
        ("given.shift = 0.5", "cannot hold 0.5"),
        ("given.shift = '1'", "shift takes numbers"),
        ("given.result = new Float32Array(4)", "result takes a GPUBuffer"),
        ("given.source = result", "writable"),
    ],
)
def test_wrong_arguments_are_named(browser, export, change, message):
    with pytest.raises(chromium.PageError, match=message):
        run(
            browser,
            export("scale.comp", SCALE),
            f"{GIVEN} {change}; await kernel.dispatch(1, given);",
        )


def test_plain_uniforms_are_optional(browser, export):
    text = """#version 430
    buffer Y { vec2 y; }; uniform float a = 3, b = 4;
    void main() { y = vec2(a, b); }"""
    body = "const Y = floats(0, 0); await kernel.dispatch(1, { Y, b: 5 }); return read(Y);"
    assert run(browser, export("plain.comp", text), body) == [3, 5]


def test_cuda_has_its_values_and_variables(browser, export):
    text = """#include <cuda_fp16.h>
    __device__ int calls = 40;
    __global__ void k(int *out, long long wide, short narrow, bool flag, __half half) {
        out[0] = ++calls, out[1] = wide >> 32, out[2] = narrow, out[3] = flag, out[4] = half;
    }"""
    body = """const out = createBuffer(device, 20);
        const given = { out, wide: -(5n << 32n), narrow: -3, flag: true, half: 7 };
        await kernel.dispatch(1, given);
        await kernel.dispatch(1, given);
        return read(out, Int32Array);"""
    assert run(browser, export("values.cu", text), body) == [42, -5, -3, 1, 7]


@pytest.mark.parametrize(
    "opening",
    [
        "if (i >= count) return; for (uint n = 0; n < 3; n++) {",
        "for (uint n = 0; n < uint(y[4]); n++) {",  # The count is in memory that can be written.
        "for (uint n = 0; n < 3; n++) { if (n > 5 + i) continue;",
    ],
)
def test_barriers_pass_the_uniformity_analysis(browser, export, opening):
    text = """layout(local_size_x = 4) in;
    layout(binding = 0) buffer Data { float y[]; };
    layout(push_constant) uniform Push { uint count; };
    shared float s[4];
    void main() {
        uint i = gl_LocalInvocationIndex;
        OPENING s[i] = y[i]; barrier(); y[i] = s[(i + 1) % 4]; barrier(); }
    }""".replace("OPENING", opening)
    body = """const Data = floats(1, 2, 3, 4, 3);
        await kernel.dispatch(1, { Data, count: 4 });
        return read(Data);"""
    assert run(browser, export("rotate.comp", text), body) == [4, 1, 2, 3, 3]


def draw_julia(c, width=640, height=400, limit=200):
    y, x = np.mgrid[:height, :width]
    z = ((x - width // 2) + 1j * (y - height // 2)) * 2.4 / height
    steps = np.zeros(z.shape)
    for _ in range(limit):
        inside = abs(z) < 2
        steps += inside
        z[inside] = z[inside] ** 2 + c
    share = steps[..., None] / limit
    return np.where(share < 1, np.minimum(np.sqrt(share) * [3, 1.5, 0.8], 1), 0) * 255


def test_the_example_draws_julia_sets(open_page, site):
    subprocess.run([ROOT / "examples/browser/build", site / "example"], check=True)
    page = open_page("example/index.html")

    def check(old_status, c):
        status = page.call(
            """async (old) => { const status = document.querySelector("#status");
                while (status.textContent === old) await new Promise((r) => setTimeout(r, 20));
                return status.textContent; }""",
            old_status,
        )
        assert status == f"c = ({c.real:.3f}, {c.imag:.3f})"
        pixels = page.evaluate("""document.querySelector("canvas").getContext("2d")
            .getImageData(0, 0, 640, 400).data.join()""")
        drawn = np.array(pixels.split(","), float).reshape(400, 640, 4)[..., :3]
        # At the set's edge, the count of steps depends on rounding.
        assert (abs(drawn - draw_julia(c)).max(axis=2) <= 1).mean() > 0.98
        return status

    status = check("Loading…", -0.8 + 0.156j)
    page.evaluate("document.querySelector('canvas').onpointermove({ offsetX: 320, offsetY: 300 })")
    check(status, -0.25 + 0.5j)
