"""GLSL's `nontemporal` reaches the generated code, however the kernel is laid out."""

import struct

import pytest

EXTENSION = "#extension GL_EXT_nontemporal_keyword : enable\n"
BODY = """layout(local_size_x = 1) in;
layout(binding = 0) nontemporal readonly buffer Once { uvec4 once[]; };
layout(binding = 1) buffer Kept { uvec4 kept[]; };
void main() { kept[0] += once[0]; }
"""
STARTS = {
    "plain": "#version 450\n" + EXTENSION,
    "no version": EXTENSION,
    "es": "#version 310 es\n" + EXTENSION,
    "comments": "\ufeff// One.\n/* Two,\nthree. */ #version 450 // Four.\n" + EXTENSION,
    "comment after": "#version 450 /* One,\ntwo. */\n" + EXTENSION,
    "continued": "#version 450 // One, \\\ntwo.\n" + EXTENSION,
    "crlf": ("// One.\n#version 450\n" + EXTENSION).replace("\n", "\r\n"),
    "included": '#version 450\n#include "extension.glsl"\n',
    "memory model": "#version 450\n#extension GL_KHR_memory_scope_semantics : require\n"
    "#pragma use_vulkan_memory_model\n" + EXTENSION,
}


def cuda_main(weft, source):
    weft.write("k.comp", source)
    code = weft("compile k.comp --target cuda").stdout.decode()
    return code[code.rindex("arguments)\n{") :]


@pytest.mark.parametrize("start", STARTS)
def test_the_hint_and_the_lines_are_kept(weft, start):
    weft.write("extension.glsl", EXTENSION)
    source = STARTS[start] + BODY
    assert cuda_main(weft, source).count("wf_load_once") == 1
    weft.write("k.comp", source.replace("once[0]", "absent"))
    assert f"k.comp:{source.count(chr(10))}:" in weft.fails("compile k.comp --target cuda")


@pytest.mark.parametrize(
    "old, new, want",
    [
        ("nontemporal readonly buffer Once { ", "readonly buffer Once { nontemporal ", "load_once"),
        ("uvec4 once", "uint once", "load_streaming"),
        ("buffer Kept", "nontemporal buffer Kept", "store_streaming"),
    ],
)
def test_members_scalars_and_stores(weft, old, new, want):
    assert f"wf_{want}" in cuda_main(weft, STARTS["plain"] + BODY.replace(old, new))


def test_it_is_a_name_without_the_extension(weft):
    source = "#version 450\n// GL_EXT_nontemporal_keyword\n" + BODY.replace("nontemporal ", "")
    assert "wf_load_once" not in cuda_main(weft, source.replace("once", "nontemporal"))


def test_a_compiled_module_keeps_it(weft):
    weft.write("k.comp", STARTS["plain"] + BODY)
    weft("compile k.comp --target spirv -o k.spv")
    assert b"= wf_load_once" in weft("compile k.spv --target cuda").stdout


def test_vulkan_gets_it(weft, tmp_path, monkeypatch):
    op_load, nontemporal = 61, 4
    weft.write("k.comp", STARTS["plain"] + BODY)
    weft.write("x.bin", struct.pack("<4I", 1, 2, 3, 4))
    monkeypatch.setenv("WEFT_DUMP", "dump")
    line = "run k.comp --groups 1 --bind 0=x.bin --bind 1=x.bin --save 1=-"
    assert weft.values(line, "u4") == [2, 4, 6, 8]
    module = next((tmp_path / "dump").glob("*.spv")).read_bytes()
    words, masks = struct.unpack(f"<{len(module) // 4}I", module)[5:], []
    while words:
        length, opcode = divmod(words[0], 1 << 16)
        masks += words[4:length][:1] if opcode == op_load else []
        words = words[length:]
    assert any(mask & nontemporal for mask in masks)


def test_a_report_names_the_right_line(weft, monkeypatch):
    weft.write("k.comp", STARTS["plain"] + BODY.replace("once[0]", "once[9]"))
    monkeypatch.setenv("WEFT_CHECK", "1")
    assert "k.comp:6" in weft.fails("run k.comp --groups 1 --bind 0=x.bin --bind 1=x.bin")
