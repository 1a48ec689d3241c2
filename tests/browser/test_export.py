"""`weft compile --target wgsl`, with no browser."""

import json
import re

import pytest

DOUBLE = """layout(local_size_x = 4) in;
layout(set = 1, binding = 5) readonly buffer In { float x[]; };
layout(binding = 0) buffer Out { float y[]; };
void main() { y[gl_GlobalInvocationID.x] = 2 * x[gl_GlobalInvocationID.x]; }
"""


def declared(path):
    pattern = r"@group\((\d+)\) @binding\((\d+)\) var<(.*?)>"
    return sorted((int(g), int(b), space) for g, b, space in re.findall(pattern, path.read_text()))


def reflection(path):
    return json.loads(path.with_suffix(".json").read_text())


def test_bindings_are_kept_and_none_is_added(export):
    path = export("double.comp", DOUBLE)
    assert declared(path) == [(0, 0, "storage, read_write"), (1, 5, "storage")]
    assert reflection(path)["arguments"] is None
    assert reflection(path)["workgroupSize"] == [4, 1, 1]
    assert {
        "names": ["In", "1.5"],
        "group": 1,
        "binding": 5,
        "type": "read-only-storage",
        "minSize": 4,
    } in reflection(path)["buffers"]


def test_arguments_and_elements_take_free_bindings(export):
    text = """layout(binding = 0) buffer Out { float y; } outs[2];
    layout(binding = 1) buffer Idle { float idle; };
    layout(binding = 3) uniform Settings { float bias; };
    layout(push_constant) uniform Push { float factor; };
    void main() { outs[0].y = bias; outs[1].y = factor; }"""
    path = export("free.comp", text)
    written = "storage, read_write"
    assert declared(path) == [
        (0, 0, written),
        (0, 2, written),
        (0, 3, "uniform"),
        (0, 4, "uniform"),
    ]
    block = {"group": 0, "binding": 4, "type": "uniform", "minSize": 16}
    assert reflection(path)["arguments"] == block
    assert reflection(path)["unused"] == [{"names": ["Idle", "0.1"]}]


def test_printing_adds_no_binding(export):
    text = "#extension GL_EXT_debug_printf : enable\n" + DOUBLE.replace(
        "main() {", 'main() { debugPrintfEXT("%f", x[0]);'
    )
    assert len(declared(export("prints.comp", text))) == 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y[0] = float(double(x[0]) / double(x[1]));", "WGSL lacks: float64"),
        ("if (y[0] > 0) { y[1] = 1; memoryBarrier(); y[2] = 1; }", "can have a memory barrier"),
    ],
)
def test_what_wgsl_lacks_is_refused(export, site, body, message):
    text = DOUBLE[: DOUBLE.index("void")] + "void main() { " + body + " }"
    assert message in export("lacks.comp", text, status=3)
    assert not (site / "lacks.wgsl").exists()
    assert not (site / "lacks.json").exists()


def test_reflection_is_for_wgsl_alone(export):
    assert "--target wgsl" in export("double.comp", DOUBLE, "--target", "cuda", status=2)
