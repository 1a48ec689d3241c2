"""The conformance harness catches what it says it does. FAULTY_SUITE names the program."""

import json
import os
import subprocess
from xml.etree import ElementTree

import pytest


@pytest.fixture
def suite(tmp_path):
    def run(globs, *device, jobs=1):
        path = tmp_path / "results.json"
        command = [os.environ["FAULTY_SUITE"], globs, str(jobs), *device]
        done = subprocess.run(command, capture_output=True, errors="replace", cwd=tmp_path)
        results = json.loads(path.read_text())["results"] if path.exists() else []
        return done, {each["case"]: (each["result"], each["message"]) for each in results}

    return run


def test_each_fault_fails_its_own_case_and_the_run_goes_on(suite, tmp_path):
    done, results = suite("bad/*,good/*", jobs=2)
    assert done.returncode == 1
    for name, words in {
        "wrong_value": "size 3: words[1] is 2 (0x00000002), expected 7",
        "unwritten": "poison",
        "beyond_tolerance": "values[1]",
        "past_the_end": "byte 8 of a view of 8 bytes",
        "not_refused": "weft_wait",
        "crashes": "crash",
        "hangs": "no end after 3 s",
        "upsets_validation": "VUID-example",
    }.items():
        verdict, message = results[f"bad/{name}"]
        assert verdict == "failed"
        assert words in message
        assert f"weft conform --device vulkan:0 --filter bad/{name}\n" in done.stdout
    assert results["good/skips"] == ("skipped", "needs wings")
    assert "2 passed, 8 failed, 1 skipped" in done.stdout

    junit = ElementTree.parse(tmp_path / "results.xml").getroot()
    assert [junit.get(count) for count in ("tests", "failures", "skipped")] == ["11", "8", "1"]
    assert len(junit.findall("testcase[@classname='bad']/failure")) == 8
    assert '<"&??>' in junit.find("*[@name='upsets_validation']/failure").get("message")


@pytest.mark.parametrize(
    ("globs", "status", "count"),
    [
        ("good/*,bad/wrong_value", 1, 4),
        ("!bad/*", 0, 3),
        ("good/skips", 3, 1),
        ("no/such", 1, 0),
    ],
)
def test_exit_status(suite, globs, status, count):
    done, results = suite(globs)
    assert (done.returncode, len(results)) == (status, count)


def test_an_absent_device_fails(suite):
    done, results = suite("good/*", "vulkan:99", jobs=2)
    assert (done.returncode, results) == (1, {})
    assert done.stderr.count("weft: ") == 1


def test_an_interrupted_run_keeps_its_results(tmp_path, monkeypatch):
    command = [os.environ["FAULTY_SUITE"], "bad/not_refused,bad/hangs,good/passes", "1"]
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        next(line for line in process.stdout if "repeat with" in line)
        assert list(tmp_path.glob("weft-*"))
        process.terminate()
        assert process.wait() == 1
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    assert [each["result"] for each in results] == ["failed", "not run", "not run"]
    assert not list(tmp_path.glob("weft-*"))
