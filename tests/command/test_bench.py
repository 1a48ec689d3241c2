import json
import os
import pathlib
import re
import signal
import subprocess
import sys

import numpy as np
import pytest


def report():
    return json.loads(pathlib.Path("r.json").read_text())


def rows(part="results"):
    return {(row["benchmark"], row["implementation"], row["backend"]) for row in report()[part]}


@pytest.fixture
def everywhere(weft, monkeypatch):
    monkeypatch.delenv("WEFT_DEVICE")


def test_every_benchmark_passes_its_check(weft, device, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=":")  # it has NumPy
    # PoCL takes long to build the operations, which the conformance suite covers there.
    weft("bench --quick --json r.json --filter", "*" if device == "vulkan" else "translate,runtime")
    assert report()["version"] == 1
    assert report()["failed"] == []
    assert ("dispatch/dependent@128", "raw", device) in rows()
    assert len(rows()) == len(report()["results"])
    for row in report()["results"]:
        assert row["device"] and row["driver"]
        assert 0 <= row["fastest"] <= row["seconds"] <= row["slowest"]
    assert all(row["reason"] for row in report()["absent"])
    if device == "vulkan":
        assert {("command/cold", "weft", device), ("python/map", "weft", device)} <= rows()


def test_untuned_sizes_are_drawn_from_the_printed_seed(weft):
    line = "bench --quick --json r.json --filter untuned,!library,!extra,!matmul"
    seed = int(re.search(rb"--seed (\d+)", weft(line).stdout)[1])
    drawn = rows()
    weft(f"{line} --seed {seed}")
    assert rows() == drawn
    weft(f"{line} --seed {seed + 1}")
    assert rows() != drawn and len(rows()) == len(drawn)
    assert {row["area"] for row in report()["results"]} == {"untuned"}
    assert "leave no result" in weft.fails("bench --load r.json --filter runtime", status=2)


def test_interrupted_run_keeps_its_results(weft):
    command = [os.environ["WEFT"], "bench", "--json", "r.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        next(line for line in run.stdout if line.startswith(b"ceiling/copy"))
        run.send_signal(signal.SIGINT)
        assert b"interrupted" in run.communicate()[1]
    assert run.returncode == 1
    assert report()["results"][0]["benchmark"].startswith("ceiling/copy")


def test_filters_select_exclude_and_resize(weft):
    table = weft(
        "bench --device opencl --json r.json --filter translate/add@1001,translate/reduce@65537",
        *["--filter", "translate/tiled*@17x33x5", "--filter", "!*-checked"],
    ).stdout
    names = ["translate/add@1001", "translate/reduce@65537", "translate/tiled-matmul@17x33x5"]
    assert rows() == {(name, who, "opencl") for name in names for who in ["weft", "handwritten"]}
    assert table.count(b"x handwritten") == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("translate/ad", "no benchmark or area fits 'translate/ad'"),
        ("translate/add@0", "'0' is no size"),
        ("translate/add@4x", "'4x' is no size"),
        ("translate/add@4x4", "does not fit translate/add"),
        ("translate,!translate/*", "leaves no benchmark"),
    ],
)
def test_bad_filter(weft, text, message):
    assert message in weft.fails("bench --json r.json --filter", text, status=2)


def test_kernel_is_compared_and_timed_on_every_backend(weft):
    weft(
        "bench scale.comp --device opencl,vulkan,vulkan:0 --groups 1 --bind 0=x.bin --set factor=3"
        " --bind 1.2=zeros:16 --quick --save 1.2=y.bin --json r.json"
    )
    assert rows() == {("scale.comp", "weft", "vulkan"), ("scale.comp", "weft", "opencl")}
    assert len(report()["results"]) == 2
    assert np.fromfile("y.bin", np.float32).tolist() == [3, 6, 9, 12]


def test_kernel_whose_results_differ_fails(weft, everywhere):
    devices = json.loads(weft("devices --json").stdout)["devices"]
    if len({device["limits"]["subgroup_size"] for device in devices}) == 1:
        pytest.skip("all devices have one subgroup size")
    weft.kernel(
        """#extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Out { float y[]; };
        void main() { y[gl_LocalInvocationID.x] = 1000 + gl_SubgroupSize; }"""
    )
    line = "bench k.comp --groups 1 --quick --json r.json --bind"
    assert b"element 0 of buffer 0 is 10" in weft(line, "0=zeros:256", status=1).stdout
    assert rows("failed") and not rows("failed") & rows()
    weft(line, "0=zeros:256", "--tolerance", "0.1")
    weft(line, "0=zeros:u32:64", "--tolerance", "0.1", status=1)
