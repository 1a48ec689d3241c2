"""Each failure names its cause, and leaves the file that the run would have saved as it was."""

import re

import pytest

BUFFERS = "--groups 1 --bind 0=x.bin --bind 1.2=zeros:16 --save 1.2=x.bin"
SCALE = f"run scale.comp {BUFFERS}"


@pytest.mark.parametrize(
    "line, pattern",
    [
        (f"run absent.comp {BUFFERS}", "absent.comp.*No such file"),
        (f"{SCALE} --set factor=1 --bind 5=absent.bin", "absent.bin: No such file"),
        (f"{SCALE} --set factor=1 --bind 5=.", "Is a directory"),
        (f"{SCALE} --set factor=1 --save 5=y", "cannot save '5'"),
        (f"{SCALE} --set factor=1 --entry other", "other"),
        (f"{SCALE} --set scale=1", "no push constant 'scale'\n  it has factor: 1 f32"),
        (f"{SCALE} --set factor[1]=1", r"no push constant 'factor\[1\]'"),
        (SCALE, r"scale.comp.* 4 bytes"),
        (f"{SCALE} --push zeros:2", r"scale.comp.* 4 bytes.* 2\b"),
        (f"{SCALE} --push zeros:64", r"scale.comp.* 4 bytes.* 64\b"),
        (
            "run scale.comp --groups 1 --set factor=1 --bind 1.2=x.bin --save 1.2=x.bin",
            "binding.* 0",
        ),
    ],
)
def test_wrong_arguments(weft, line, pattern):
    assert re.search(pattern, weft.fails(line))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("line", [f"run k.comp {BUFFERS}", "compile k.comp --target cuda -o x.bin"])
def test_compile_error_shows_file_line_and_message(weft, line, newline):
    weft.write("k.comp", newline.join(["\ufeff#version 450", "void main() {", "  oops = 1;", "}"]))
    assert re.search("k.comp:3:.*'oops'.*undeclared", weft.fails(line))


def test_compile_error_in_an_included_file(weft):
    weft.write("part.glsl", "\nint f() { return oops; }\n")
    weft.kernel('#include "part.glsl"\nvoid main() {}')
    assert re.search("part.glsl:2:.*'oops'", weft.fails(f"run k.comp {BUFFERS}"))


def test_spirv_does_not_drop_a_specialization_constant(weft):
    weft.kernel("layout(local_size_x_id = 0) in; void main() {}")
    assert "constants open" in weft.fails("compile k.comp --target spirv --spec 0=8 -o x.bin")


def test_group_too_large(weft, device):
    weft.kernel("layout(local_size_x = 1024, local_size_y = 64) in; void main() {}")
    assert re.search("k.comp.*group", weft.fails(f"run k.comp {BUFFERS}", status=3))


def test_locals_that_would_overflow_a_cpu_drivers_stack(weft):
    weft.kernel("""layout(local_size_x = 1024) in; layout(binding = 0) buffer A { uint a; };
        void main() { uint v[2048]; v[a] = 1; barrier(); a = v[a + 1]; }""")
    assert "local variables" in weft.fails(f"run k.comp {BUFFERS} --device opencl", status=3)


def test_unsupported_feature(weft, device):
    weft.kernel("""layout(binding = 0, r32f) uniform image2DMS picture;
        void main() { imageStore(picture, ivec2(0), 0, vec4(1)); }""")
    assert "image" in weft.fails(f"run k.comp {BUFFERS}", status=3).lower()


def test_unsupported_subgroup_size(weft):
    assert "1024" in weft.fails(f"{SCALE} --set factor=1 --subgroup-size 1024", status=3)


@pytest.mark.parametrize(
    "damage",
    [
        lambda words: b"",
        lambda words: words[:-1],
        lambda words: words[: len(words) // 8 * 4],
        lambda words: b"text" + words[4:],
        lambda words: words[:20] + b"\xff" * (len(words) - 20),
    ],
    ids=["empty", "ragged", "half", "magic", "noise"],
)
def test_malformed_spirv(weft, damage):
    weft.write("k.spv", damage(weft("compile scale.comp --target spirv").stdout))
    assert re.search("k.spv.*SPIR-V", weft.fails(f"run k.spv {BUFFERS} --set factor=1"))
