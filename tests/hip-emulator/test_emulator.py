"""The emulator objects to what it should, and runs waves in the order that it is asked for."""

import array
import os
import pathlib
import subprocess

import pytest

PROBES = pathlib.Path(__file__).with_name("probes.hip")
GLOBAL, LDS, SCRATCH = range(3)


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("WEFT_CACHE_DIR", str(tmp_path_factory.getbasetemp()))


def run(options):
    command = [os.environ["WEFT"], "run", PROBES, "--device", "hip", *options.split()]
    return subprocess.run(command, capture_output=True, timeout=300)


def words(done):
    assert done.returncode == 0, done.stderr
    return array.array("I", done.stdout).tolist()


def refusal(done):
    assert done.returncode == 1  # and not 3, for which a conformance case might skip
    assert done.stdout == b""
    return done.stderr.decode()


def load(space, index, more=""):
    return run(
        "--entry load --groups 1 --group-size 1 --bind 0=zeros:4 --save 0=- "
        f"--arg 1=u32:{space} --arg 2=u32:{index} {more}"
    )


@pytest.mark.parametrize(
    "space, index, message",
    [
        (GLOBAL, 1 << 31, "are in no allocation, in `"),
        (LDS, 64, "4 bytes at 256 are outside the 256 bytes of LDS, in `"),
        (SCRATCH, 80, "bytes of scratch memory, in `"),
    ],
)
def test_stray_access_loses_the_device(space, index, message):
    text = refusal(load(space, index))
    assert message in text
    assert "the HIP device has faulted" in text


@pytest.mark.parametrize("space", [LDS, SCRATCH])
def test_unwritten_memory_is_poison(space):
    assert words(load(space, 63)) == [0xFFFFFFFF]


def test_unknown_instruction_refuses_the_module():
    assert "unknown instruction `v_cubeid_f32" in refusal(load(GLOBAL, 0, "-D UNKNOWN"))


def test_orders(monkeypatch):
    def arrivals(order):
        monkeypatch.setenv("WEFT_EMULATED_ORDER", order)
        sizes = "--groups 8 --group-size 256 --bind 0=zeros:4 --bind 1=zeros:u32:32"
        return words(run(f"--entry arrivals {sizes} --save 1=-"))

    forward = list(range(32))
    assert arrivals("forward") == forward
    assert arrivals("reverse") == forward[::-1]
    shuffled = arrivals("shuffled:1")
    assert sorted(shuffled) == forward
    assert shuffled == arrivals("shuffled:1")
    assert shuffled not in (forward, forward[::-1], arrivals("shuffled:2"))


@pytest.mark.parametrize(
    "variable, value",
    [
        ("WEFT_EMULATED_ARCH", "gfx803"),
        ("WEFT_EMULATED_ORDER", "sideways"),
        ("WEFT_EMULATED_ORDER", "shuffled:x"),
    ],
)
def test_wrong_setting_is_named(variable, value, monkeypatch):
    monkeypatch.setenv(variable, value)
    assert f"{variable} must be" in refusal(load(GLOBAL, 0))
