"""Each of the suite's kernels is refused by an export, or becomes text that compiles."""

import os
import re
import subprocess
from pathlib import Path

# Valid HLSL that glslang cannot read: templates, arrays of byte-address buffers, and frexp.
BEYOND_GLSLANG = re.compile(r"\.(Load|Store)<|ByteAddressBuffer \w+\[|frexp\(")
# SPIRV-Cross indexes a struct as an array in the first, and keeps a type's name in the second.
MISWRITTEN_HLSL = {"language/stores.comp", "tables/word.comp"}


def exports(target, folder):
    run = subprocess.run([os.environ["OFFLINE"], target, folder], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    saved = re.findall(r"^(\S+).*\n    saved as (.*)$", run.stdout, re.MULTILINE)
    assert len(saved) > 50
    return [(name, Path(path)) for name, path in saved]


def rejects(path, *options):
    command = [os.environ["GLSLANG"], *options, "-S", "comp", path]
    return subprocess.run(command, cwd=path.parent).returncode != 0


def test_essl(tmp_path):
    # A text with this line needs a vendor's extension.
    plain = [e for e in exports("essl", tmp_path) if "#error No extension" not in e[1].read_text()]
    assert len(plain) > 40
    assert not [name for name, path in plain if rejects(path)]


def test_hlsl(tmp_path):
    plain = [e for e in exports("hlsl", tmp_path) if not BEYOND_GLSLANG.search(e[1].read_text())]
    options = ["-D", "-V", "--target-env", "vulkan1.1", "-Od", "-e", "main"]
    assert len(plain) > 40
    assert {name for name, path in plain if rejects(path, *options)} <= MISWRITTEN_HLSL


def test_msl_has_no_gaps(tmp_path):
    """No Metal compiler runs on Linux. These are what SPIRV-Cross writes where it gives up."""
    for name, path in exports("msl", tmp_path):
        assert not re.search(r"unimplemented op|\?\?\?|debugPrintfEXT", path.read_text()), name
