"""Cooperative matrices reach AMD's matrix instructions, as ROCm's own disassembler reads them."""

import ctypes
import os
import struct
import subprocess
from pathlib import Path

import pytest

ROCM = Path(os.environ["ROCM"])
KERNEL = Path(__file__).parents[2] / "conformance/kernels/language/cooperative.comp"
FACTORS = {
    "f16": ["-DIN=float16_t", "-DOUT=float"],
    "bf16": ["-DIN=bfloat16_t", "-DOUT=float", "-DBFLOAT"],
    "i8": ["-DIN=int8_t", "-DOUT=int"],
}


def text_section(elf):
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    entry_size, count = struct.unpack_from("<HH", elf, 0x3A)
    for n in range(count):
        flags, _, start, size = struct.unpack_from("<4Q", elf, table + n * entry_size + 8)
        if flags & 4:  # executable
            return elf[start : start + size]
    raise AssertionError("no code")


def mnemonics(code, chip):
    comgr = ctypes.CDLL(str(ROCM / "lib/libamd_comgr.so"))
    u64, pointer = ctypes.c_uint64, ctypes.c_void_p
    found = set()

    @ctypes.CFUNCTYPE(u64, u64, pointer, u64, pointer)
    def read(start, to, size, _):
        part = code[start : start + size]
        ctypes.memmove(to, part, len(part))
        return len(part)

    note = ctypes.CFUNCTYPE(None, ctypes.c_char_p, pointer)(
        lambda text, _: found.add(text.split()[0].decode())
    )
    ignore = ctypes.CFUNCTYPE(None, u64, pointer)(lambda *_: None)
    info, size, at = u64(), u64(), 0
    isa = f"amdgcn-amd-amdhsa--{chip}".encode()
    assert not comgr.amd_comgr_create_disassembly_info(isa, read, note, ignore, ctypes.byref(info))
    while at < len(code):
        assert not comgr.amd_comgr_disassemble_instruction(info, u64(at), None, ctypes.byref(size))
        at += size.value
    return found


@pytest.mark.parametrize(
    ("chip", "lanes", "factor", "instruction"),
    [
        ("gfx942", 64, "f16", "v_mfma_f32_16x16x16_f16"),
        ("gfx942", 64, "bf16", "v_mfma_f32_16x16x16_bf16"),
        ("gfx942", 64, "i8", "v_mfma_i32_16x16x32_i8"),
        ("gfx1100", 32, "f16", "v_wmma_f32_16x16x16_f16"),
        ("gfx1100", 32, "bf16", "v_wmma_f32_16x16x16_bf16"),
        ("gfx1100", 32, "i8", "v_wmma_i32_16x16x16_iu8"),
    ],
)
def test_products_use_the_matrix_unit(tmp_path, chip, lanes, factor, instruction):
    constants = [lanes, 16, 16, 32 if factor == "i8" else 16]
    command = [os.environ["WEFT"], "compile", KERNEL, "--target=hip", f"--arch={chip}"]
    command += [f"--spec={n}={value}" for n, value in enumerate(constants)]
    done = subprocess.run(
        [*command, *FACTORS[factor], "-o", tmp_path / "code"],
        env={**os.environ, "LD_LIBRARY_PATH": str(ROCM / "lib")},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode == 3 and "extension not supported" in done.stderr:
        pytest.skip("this shaderc lacks the extension")
    assert done.returncode == 0, done.stderr
    assert instruction in mnemonics(text_section((tmp_path / "code").read_bytes()), chip)
