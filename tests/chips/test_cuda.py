"""Which NVRTC the CUDA backend takes for a chip, and what WEFT_CUDA_ARCH makes of a device."""

import json
import os
import pathlib
import subprocess
import sys

import pytest
from chips import CHIPS

pytestmark = pytest.mark.skipif(
    not all(os.path.exists(CHIPS[f"nvrtc{n}-sm_86"].needs) for n in (12, 13)),
    reason="needs NVRTC 12 and 13",
)


def weft(chip, *arguments, **variables):
    folders = [os.environ["STAND_IN"], CHIPS["nvrtc13-sm_86"].libraries]
    environment = {"WEFT_CHIP": chip, "LD_LIBRARY_PATH": os.pathsep.join(folders), **variables}
    return subprocess.run(
        [os.environ["WEFT"], *arguments, "--device", "cuda"],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def describe(chip, **variables):
    listed = json.loads(weft(chip, "devices", "--json", **variables))
    return (listed["devices"] + listed["absent"])[0]


@pytest.mark.parametrize(
    ("chip", "driver", "nvrtc"),
    [("sm_70", 13000, 12), ("sm_61", 13000, 12), ("sm_86", 13000, 13), ("sm_86", 12090, 12),
     ("sm_990", 13000, 13)],
)  # fmt: skip
def test_the_newest_nvrtc_that_suits_chip_and_driver_is_taken(chip, driver, nvrtc):
    assert f"NVRTC {nvrtc}." in describe(chip, WEFT_CHIP_DRIVER=str(driver))["driver"]


def test_a_chip_that_no_nvrtc_knows_is_absent():
    assert "not for sm_30" in describe("sm_30")["reason"]


@pytest.mark.parametrize(
    ("architecture", "shared_kib", "features"),
    [("sm_90", 227, {"async-copy", "warpgroup-matrix"}), ("sm_80", 163, {"async-copy"}),
     ("sm_75", 64, set())],
)  # fmt: skip
def test_a_device_acts_as_an_older_chip(architecture, shared_kib, features):
    device = describe("sm_90", WEFT_CUDA_ARCH=architecture)
    assert device["architecture"] == architecture
    assert device["limits"]["max_shared_size"] == shared_kib * 1024
    assert {"async-copy", "warpgroup-matrix"} & set(device["features"]) == features


@pytest.mark.parametrize("architecture", ["sm_90", "sm_74", "ampere"])
def test_a_newer_or_unknown_chip_is_refused(architecture):
    assert "WEFT_CUDA_ARCH" in describe("sm_86", WEFT_CUDA_ARCH=architecture)["reason"]


def test_an_older_chip_gets_ptx(tmp_path: pathlib.Path):
    source = tmp_path / "only.cu"
    source.write_text("namespace a { __global__ void only(int *out) { *out = 1; } }")
    dump = tmp_path / "dump"
    dump.mkdir()
    glsl = tmp_path / "one.comp"
    glsl.write_text(
        "#version 450\nlayout(local_size_x = 1) in;\n"
        "layout(binding = 0) buffer B { uint n; }; void main() { n++; }"
    )
    run = ["run", "--groups", "1", "--bind", "0=zeros:u32:1"]
    weft("sm_90", *run, source, "--group-size", "1", WEFT_CUDA_ARCH="sm_75")
    weft("sm_90", *run, glsl, WEFT_CUDA_ARCH="sm_75", WEFT_DUMP=str(dump))
    assert any(".target sm_75" in path.read_text() for path in dump.glob("built/*.bin"))


def test_attention_copies_in_the_background(tmp_path: pathlib.Path):
    """With a branch that the translator cannot flatten, results stay right, but come slowly."""
    script = pathlib.Path(__file__).with_name("chips.py")
    folder = pathlib.Path(os.environ["STAND_IN"]).parent
    command = [script, "--keep", tmp_path, folder, "nvrtc13-sm_86", "attention/paged-prefill"]
    subprocess.run([sys.executable, *command], check=True)
    (kernel,) = tmp_path.glob("built/attention_comp-*.cu")
    assert "wf_copy_async(" in kernel.read_text()
