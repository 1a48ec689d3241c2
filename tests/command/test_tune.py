import json
import pathlib

import numpy as np
import pytest

# ERROR, in millionths, spoils the result.
KERNEL = """layout(local_size_x = 16, local_size_x_id = 0) in;
    layout(constant_id = 1) const int ERROR = 0;
    layout(binding = 0) buffer B { float x[]; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        x[i] = (x[i] + 1) * (1 + ERROR * 1e-6);
    }"""
TUNE = "tune k.comp --groups 64 --bind 0=zeros:f32:1024"


def winner(done):
    pairs = (word.split("=") for word in done.stdout.decode().split() if "=" in word)
    return {name: int(value) for name, value in pairs}


@pytest.fixture
def tuning(weft, monkeypatch):
    """Returns the path of the device's tuning file."""
    monkeypatch.setenv("WEFT_TUNING_DIR", "tuning")
    weft.kernel(KERNEL)
    assert winner(weft(f"{TUNE} --try 1=5000")) == {"1": 0}
    [path] = pathlib.Path("tuning").iterdir()
    return path


def test_winners_are_stored_and_all_else_is_kept(weft, tuning):
    stored = json.loads(tuning.read_text())
    assert (stored["version"], stored["kernels"]) == (1, {"k.comp": {"1": 0}})
    stored["note"] = "mine"
    tuning.write_text("\ufeff" + json.dumps(stored, indent=1).replace("\n", "\r\n"))
    done = weft(f"{TUNE} --try 1=0 --try 0=8,64:x --name", 'a "b"')
    assert "rejected" not in done.stderr and list(winner(done)) == ["1", "0"]
    stored["kernels"]['a "b"'] = winner(done)
    assert json.loads(tuning.read_text()) == stored


def test_wrong_candidates_are_rejected(weft, tuning):
    def rejected(line):
        lines = weft(f"{line} --dry-run").stderr.splitlines()
        return "\n".join(line for line in lines if "rejected" in line)

    before = tuning.read_bytes()
    assert "1024 of 1024 values differ" in rejected(f"{TUNE} --try 1=5000")
    assert rejected(f"{TUNE} --try 1=10") == ""
    assert "1=10" in rejected(f"{TUNE} --try 1=10 --tolerance 1e-7")
    weft.write("raw", np.zeros(1024, "f4").tobytes())
    assert "words differ" in rejected("tune k.comp --groups 64 --bind 0=raw --try 1=10")
    assert "512 of 1024" in rejected(f"{TUNE} --try 0=8")
    assert "0=99999" in rejected(f"{TUNE} --try 0=99999:x")
    assert tuning.read_bytes() == before


@pytest.mark.parametrize(
    "text, status, words",
    [('{"version": 2}', 3, "newer Weft"), ('{"version": 1', 1, "not JSON"), ("", 1, "not JSON")],
)
def test_a_file_that_cannot_be_read_is_left_alone(weft, tuning, text, status, words):
    tuning.write_text(text)
    assert words in weft.fails(f"{TUNE} --try 1=0", status=status)


def test_library(weft, tuning):
    done = weft("tune --filter reduce/f32")
    assert "rejected" not in done.stderr and done.stderr.count("\n") >= 10
    assert json.loads(tuning.read_text())["library"] == {"reduce/f32": winner(done)}


@pytest.mark.parametrize(
    "line", ["tune --try 0=1", "tune --groups 1", TUNE, f"{TUNE} --try 0=1,", f"{TUNE} --try 0=1:w"]
)
def test_wrong_usage(weft, line):
    assert "tune --help" in weft.fails(line, status=2)
