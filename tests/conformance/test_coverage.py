"""The suite calls every public function and holds every instruction that the translator accepts.

Both lists are read from the library itself, so whatever is added to it needs a case.
"""

import os
import re
import subprocess
from array import array
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HEADERS = Path(os.environ["SPIRV_HEADERS"]) / "spirv/unified1"
OP_EXT_INST_IMPORT, OP_EXT_INST = 11, 12
NAMED_TO_BE_REFUSED = {"GroupMemberDecorate"}


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def numbers_in(path, pattern):
    return {name: int(number) for name, number in re.findall(pattern, path.read_text())}


def test_every_public_function_is_called():
    exported = set(re.findall(r" T (weft_\w+)", output_of("nm", "-D", os.environ["LIBRARY"])))
    called = set(re.findall(r" U (weft_\w+)", output_of("nm", os.environ["SUITE"])))
    assert len(exported) > 40
    assert not sorted(exported - called)


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """The opcodes, and the GLSL.std.450 instructions, of all the suite's kernels."""
    folder = tmp_path_factory.mktemp("modules")
    report = output_of(os.environ["OFFLINE"], "spirv", folder)
    if "refused" in report or ".spv" not in report:
        pytest.skip("needs a build with a current shaderc, glslc and spirv-as")
    opcodes, extended = set(), set()
    for path in folder.iterdir():
        words, at, glsl = array("I", path.read_bytes()), 5, None
        while at < len(words):
            length, opcode = divmod(words[at], 1 << 16)
            opcodes.add(opcode)
            if opcode == OP_EXT_INST_IMPORT and words[at + 2 : at + 3].tobytes() == b"GLSL":
                glsl = words[at + 1]
            if opcode == OP_EXT_INST and words[at + 3] == glsl:
                extended.add(words[at + 4])
            at += length
    return opcodes, extended


def accepted_opcodes():
    """Those that the IR's table lists or the reader names, by name or by number."""
    known = numbers_in(HEADERS / "spirv.h", r"\bSpvOp(\w+) = (\d+),")
    names = set()
    table = (ROOT / "compiler/ir/opcodes.h").read_text()
    for group, body in re.findall(r"#define WF_(\w+)_OPCODES\(X\)((?:.*\\\n)*.*)", table):
        prefix = "GroupNonUniform" if group in ("SUBGROUP", "REDUCTION") else ""
        if group != "EXTRA":  # those are the IR's own
            names.update(prefix + name for name in re.findall(r"X\((\w+)", body))
    numbered = numbers_in(ROOT / "compiler/ir/ir.h", r"\b(WF_OP_\w+) = (\d+),")
    for path in ROOT.glob("compiler/frontends/spirv/*.c"):
        names.update(known.keys() & re.findall(r"\bSpvOp(\w+)", path.read_text()))
        numbered |= numbers_in(path, r"\b(OP_\w+) = (\d+)")
    return {name: known[name] for name in names - NAMED_TO_BE_REFUSED} | numbered


def test_every_accepted_opcode_is_in_a_kernel(used):
    accepted = accepted_opcodes()
    assert len(accepted) > 200
    missing = sorted(name for name, number in accepted.items() if number not in used[0])
    assert not missing, " ".join(missing)


def test_all_of_glsl_std_450_is_in_a_kernel(used):
    listed = numbers_in(HEADERS / "GLSL.std.450.h", r"GLSLstd450(\w+) = (\d+),")
    not_for_compute = re.compile(r"Bad|IMix|InterpolateAt\w+")
    missing = (name for name, number in listed.items() if number not in used[1])
    assert not sorted(name for name in missing if not not_for_compute.fullmatch(name))
