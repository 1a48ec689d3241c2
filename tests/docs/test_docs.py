"""The code in the docs works.

A block that starts with a comment such as `// scale.c` is a file. A block of `sh` that is followed
by one of `text` is run among its page's files, and must print that. Every other block of C is
compiled, within a function and after context.h if it is a fragment, and so is every whole kernel.
"""

import os
import re
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["BUILD"])
PAGES = [*sorted(ROOT.glob("docs/*.md")), *ROOT.glob("README.md")]
ENVIRONMENT = os.environ | {
    "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
    "CPATH": f"{ROOT / 'include'}:{ROOT}:{os.environ['VULKAN_HEADERS']}",
    "LIBRARY_PATH": str(BUILD / "lib"),
    "LD_LIBRARY_PATH": str(BUILD / "lib"),
}


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def run(folder, command, code=""):
    done = subprocess.run(
        command, shell=True, input=code, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{command}\n{code}\n{done.stderr}"
    return done.stdout


def whole_c(code):
    if "wf_test" in code:
        return f'#include "conformance/case.h"\n{code}'
    includes = "".join(re.findall(r"^#include.*\n", code, re.MULTILINE))
    if not re.search(r"^\w.*\) \{$", re.sub(r"(?m)^(for|if|while) .*", "", code), re.M):
        code = f"{includes}void fragment(void) {{\n{code.replace(includes, '')}}}"
    return f'#include "tests/docs/context.h"\n{code}'


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_code(page, tmp_path):
    blocks = blocks_of(page)
    for (language, code), (next_language, printed) in pairwise([*blocks, ("", "")]):
        if name := re.match(r"// (\w+\.\w+)\n", code):
            (tmp_path / name[1]).write_text(code)
        if language == "c":
            flags = "-std=c11 -Wall -Wno-unused -Werror -fsyntax-only"
            run(tmp_path, f"cc {flags} -x c -", code if "main(" in code else whole_c(code))
        elif language == "glsl" and "void main(" in code:
            (tmp_path / "block.comp").write_text(code)
            run(tmp_path, "weft compile block.comp --target opencl")
        elif (language, next_language) == ("sh", "text"):
            assert run(tmp_path, f"set -e\n{code}").split() == printed.split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_function_that_is_named_exists(page):
    code = "".join(path.read_text() for path in ROOT.glob("include/weft/*.*"))
    code += "".join(path.read_text() for path in ROOT.glob("cmake/*.cmake"))
    named = set(re.findall(r"`(weft_\w+)\(", page.read_text()))
    assert not sorted(name for name in named if name not in code)


def test_the_reference_has_every_function():
    headers = "".join(path.read_text() for path in ROOT.glob("include/weft/*.h"))
    declared = set(re.findall(r"^(?:WEFT_API|static inline)[^;{]*?\b(weft_\w+)\(", headers, re.M))
    listed = set(re.findall(r"`(weft_\w+)\(", (ROOT / "docs/api.md").read_text()))
    assert len(declared) > 40
    assert not sorted(declared - listed)
