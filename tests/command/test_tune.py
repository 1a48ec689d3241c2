import json
import pathlib

import numpy as np
import pytest

# ERROR, in millionths, spoils the result; with SLOW the kernel takes far longer.
KERNEL = """layout(local_size_x = 16, local_size_x_id = 0) in;
    layout(constant_id = 1) const int ERROR = 0;
    layout(constant_id = 2) const bool SLOW = true;
    layout(binding = 0) buffer B { float x[]; };
    void main() {
        uint i = gl_GlobalInvocationID.x, state = i + 2;
        for (uint k = 0; SLOW && k < 30000; k++) state = state * state ^ k;
        x[i] = state == 0x12345678 ? 0 : (x[i] + 1) * (1 + ERROR * 1e-6);
    }"""
TUNE = "tune k.comp --groups 64 --bind 0=zeros:f32:1024"


@pytest.fixture
def tuning(weft, monkeypatch):
    """Returns the path of the device's tuning file."""
    monkeypatch.setenv("WEFT_TUNING_DIR", "tuning")
    weft.kernel(KERNEL)
    assert b"2=0" in weft(f"{TUNE} --try 2=0").stdout
    [path] = pathlib.Path("tuning").iterdir()
    return path


def test_winners_are_stored_and_all_else_is_kept(weft, tuning):
    stored = json.loads(tuning.read_text())
    assert (stored["version"], stored["kernels"]) == (1, {"k.comp": {"2": 0}})
    stored["note"] = "mine"
    tuning.write_text("\ufeff" + json.dumps(stored, indent=1).replace("\n", "\r\n"))
    weft(f"{TUNE} --try 2=0 --try 0=8:x --name", 'a "b"')
    stored["kernels"]['a "b"'] = {"2": 0, "0": 8}
    assert json.loads(tuning.read_text()) == stored


def test_wrong_candidates_lose(weft, tuning):
    before = tuning.read_bytes()
    done = weft(f"{TUNE} --try 2=0 --try 1=5000,10 --dry-run")
    assert "1=5000: rejected" in done.stderr and "1024 of 1024 values differ" in done.stderr
    assert b"2=0 1=10" in done.stdout
    assert b"2=1 1=0" in weft(f"{TUNE} --try 2=0 --try 1=10 --tolerance 1e-7 --dry-run").stdout
    weft.write("raw", np.zeros(1024, "f4").tobytes())
    assert (
        b"2=1" in weft("tune k.comp --groups 64 --bind 0=raw --try 2=0 --try 1=10 --dry-run").stdout
    )
    assert "512 of 1024" in weft(f"{TUNE} --try 0=8 --dry-run").stderr
    assert "0=99999: rejected" in weft(f"{TUNE} --try 0=99999:x --dry-run").stderr
    assert tuning.read_bytes() == before


@pytest.mark.parametrize(
    "text, status, words",
    [('{"version": 2}', 3, "newer Weft"), ('{"version": 1', 1, "not JSON"), ("", 1, "not JSON")],
)
def test_a_file_that_cannot_be_read_is_left_alone(weft, tuning, text, status, words):
    tuning.write_text(text)
    assert words in weft.fails(f"{TUNE} --try 2=0", status=status)


def test_library(weft, tuning):
    done = weft("tune --filter map/f32")
    assert "rejected" not in done.stderr and done.stderr.count("\n") >= 24
    entry = json.loads(tuning.read_text())["library"]["map/f32"]
    assert "group_size={group_size} quads={quads}".format(**entry).encode() in done.stdout


@pytest.mark.parametrize(
    "line", ["tune --try 0=1", "tune --groups 1", TUNE, f"{TUNE} --try 0=1,", f"{TUNE} --try 0=1:w"]
)
def test_wrong_usage(weft, line):
    assert "tune --help" in weft.fails(line, status=2)
