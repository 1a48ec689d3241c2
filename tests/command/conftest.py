import os
import pathlib
import subprocess

import numpy as np
import pytest

SCALE = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Input { float x[]; } source;
layout(set = 1, binding = 2) writeonly buffer Output { float y[]; };
layout(push_constant) uniform Settings { float factor; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    y[i] = source.x[i] * factor;
}
"""


class Weft:
    """Runs the command in a test's own folder, which holds scale.comp and x.bin."""

    def __call__(self, line, *more, status=0, **options):
        command = [os.environ["WEFT"], *line.split(), *more]
        done = subprocess.run(command, capture_output=True, timeout=300, **options)
        done.stderr = done.stderr.decode(errors="replace")
        assert done.returncode == status, done.stderr
        assert "Sanitizer" not in done.stderr
        return done

    def fails(self, line, *more, status=1, **options):
        """Returns the message, having checked that the folder is as it was."""
        before = self.files()
        done = self(line, *more, status=status, **options)
        assert self.files() == before
        assert done.stdout == b""
        return done.stderr

    def values(self, line, dtype, *more, **options):
        """Returns the buffer that `line` saves to the standard output."""
        return np.frombuffer(self(line, *more, **options).stdout, dtype).tolist()

    def write(self, name, contents):
        path = pathlib.Path(name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def kernel(self, text):
        self.write("k.comp", "#version 450\n" + text)

    def files(self):
        return {path: path.read_bytes() for path in pathlib.Path().rglob("*") if path.is_file()}


@pytest.fixture
def weft(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WEFT_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("WEFT_DEVICE", "vulkan")
    weft = Weft()
    weft.write("scale.comp", SCALE)
    weft.write("x.bin", np.float32([1, 2, 3, 4]).tobytes())
    return weft


@pytest.fixture(params=["vulkan", "opencl"])
def device(request, weft, monkeypatch):
    monkeypatch.setenv("WEFT_DEVICE", request.param)
    return request.param
