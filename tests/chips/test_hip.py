"""Which HIP runtime and hiprtc the backend takes, beside those that the system has installed."""

import json
import os
import pathlib
import re
import shutil
import subprocess

ROCM = pathlib.Path(os.environ["ROCM"])
STAND_IN = pathlib.Path(os.environ["STAND_IN"])


def weft(*arguments, **variables):
    """The output, and the folders from which the process loaded a HIP runtime or hiprtc."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("ROCM_PATH", "LD_LIBRARY_PATH")}
    given = {name: str(value) for name, value in variables.items()}
    result = subprocess.run(
        [os.environ["WEFT"], *arguments],
        env={**inherited, "WEFT_CHIP": "gfx1100", "LD_DEBUG": "libs", **given},
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = re.findall(r"calling init: (.*)/lib(amdhip64|hiprtc)\.so", result.stderr)
    assert len(loaded) == len({name for _, name in loaded}), "two versions were loaded"
    return result.stdout, {name: pathlib.Path(folder) for folder, name in loaded}


def list_devices(**variables):
    output, folders = weft("devices", "--json", "--device", "hip", **variables)
    assert [device["architecture"] for device in json.loads(output)["devices"]] == ["gfx1100"]
    return folders


def install(root):
    """Makes a ROCm of the stand-in runtime and the real compiler, and returns its libraries."""
    folder = root / "lib"
    folder.mkdir(parents=True)
    shutil.copy(STAND_IN, folder)
    for library in (ROCM / "lib").glob("*.so*"):
        if "amdhip64" not in library.name:
            (folder / library.name).symlink_to(library)
    return folder


def test_rocm_path_wins_over_the_system(tmp_path):
    folder = install(tmp_path / "rocm [new]")
    assert list_devices(ROCM_PATH=folder.parent) == {"amdhip64": folder, "hiprtc": folder}


def test_rocm_path_chooses_the_compiler_with_no_device(tmp_path):
    source = tmp_path / "empty.comp"
    source.write_text("#version 450\nlayout(local_size_x = 1) in; void main() {}")
    command = ["compile", source, "--target", "hip", "--arch", "gfx1201", "-o", tmp_path / "out"]
    assert weft(*command, ROCM_PATH=ROCM)[1]["hiprtc"] == ROCM / "lib"


def test_the_newest_release_in_a_root_is_taken(tmp_path):
    folders = {name: install(tmp_path / f"core-{name}") for name in ("7.9", "7.10", "6.11", "old")}
    assert set(list_devices(ROCM_PATH=tmp_path).values()) == {folders["7.10"]}


def test_ld_library_path_wins_over_rocm_path():
    folders = list_devices(ROCM_PATH=ROCM, LD_LIBRARY_PATH=f"/absent:{STAND_IN.parent}")
    assert folders == {"amdhip64": STAND_IN.parent, "hiprtc": ROCM / "lib"}


def test_the_runtime_of_the_host_program_wins_over_rocm_path():
    assert list_devices(ROCM_PATH=ROCM, LD_PRELOAD=STAND_IN)["amdhip64"] == STAND_IN.parent
