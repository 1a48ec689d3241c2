import json
import os
import re
import subprocess

import pytest

RUN = "run scale.comp --groups 1"


@pytest.mark.parametrize(
    "line, message",
    [
        ("", "Usage: weft COMMAND"),
        ("launch", "unknown command 'launch'"),
        ("devices --groups 1", "--groups"),
        ("devices vulkan", "unexpected argument 'vulkan'"),
        ("run --groups 1", "no KERNEL"),
        ("run scale.comp", "--groups is missing"),
        ("run scale.comp --groups", "--groups"),
        (f"{RUN} other.comp", "unexpected argument 'other.comp'"),
        *(
            (f"run scale.comp --groups={groups}", f"not '{groups}'")
            for groups in ("", "-1", "1,", "1,2,3,4", "1.5", "2x2", "18446744073709551616")
        ),
        (f"{RUN} --group-size 0", "--group-size takes"),
        (f"{RUN} --bind x.bin", "--bind takes SLOT=FILE"),
        (f"{RUN} --bind 0.x=x.bin", "'0.x' is not a slot"),
        (f"{RUN} --bind 4294967296=x.bin", "is not a slot"),
        (f"{RUN} --bind 0=zeros:4k", "zeros:BYTES"),
        (f"{RUN} --bind 0=zeros:f64:4294967296,4294967296", "zeros:TYPE:SHAPE"),
        (f"{RUN} --bind 0=x.bin --bind Input=x.bin", "twice, as '0' and as 'Input'"),
        (f"{RUN} --save 0=y --save 1.2=y", "two buffers would be saved to y"),
        (f"{RUN} --spec 0=many", "--spec takes ID=VALUE"),
        (f"{RUN} --set factor=2 --push x.bin", "not both"),
        (f"{RUN} --set factor=two", "'two' is not a value of type f32"),
        (f"{RUN} --set factor=1e39", "'1e39' is not a value of type f32"),
        (f"{RUN} --set factor=2,5", "takes 1 of type f32"),
        (f"{RUN} --arg 0=7", "not TYPE:VALUE"),
        *(
            (f"{RUN} --arg 0={value}", "is not a value of type")
            for value in ("u8:256", "i8:128", "i8:-129", "u32:-1", "i32:1.5", "f16:65520", "bool:2")
        ),
        ("compile scale.comp", "--target is missing"),
        ("compile scale.comp --target metal", "not 'metal'"),
        ("bench --groups 1", "--groups needs a KERNEL"),
    ],
)
def test_wrong_usage(weft, line, message):
    assert message in weft.fails(line, status=2)


def test_help_lists_every_command_and_fits_a_terminal(weft):
    commands = re.findall(r"^  (\w+)  ", weft("--help").stdout.decode(), re.MULTILINE)
    assert {"devices", "run", "compile", "conform", "bench"} <= set(commands)
    for command in commands:
        lines = weft(f"{command} --help").stdout.decode().splitlines()
        assert lines[0].startswith(f"Usage: weft {command}")
        assert max(map(len, lines)) <= 80


def test_version(weft):
    assert re.fullmatch(rb"weft \d+\.\d+\.\d+\n", weft("--version").stdout)


def test_devices_accounts_for_every_backend(weft):
    listing = json.loads(weft("devices --json").stdout)
    present = {device["backend"] for device in listing["devices"]}
    absent = {entry["backend"] for entry in listing["absent"] if entry["reason"]}
    assert {"vulkan", "opencl"} <= present
    assert (present ^ absent) - {"gles", "webgpu"} == {"vulkan", "opencl", "cuda", "hip"}
    text = weft("devices").stdout.decode()
    for device in listing["devices"]:
        assert re.search(f"^{device['selector']} +{re.escape(device['name'])}$", text, re.MULTILINE)
        assert device["limits"]["max_group_threads"] >= 128
    assert all(entry["reason"] in text for entry in listing["absent"])


def test_devices_works_with_no_drivers(weft):
    hidden = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "OCL_ICD_VENDORS"], "/no/such")
    text = weft("devices", env=os.environ | hidden).stdout.decode()
    assert re.search("^vulkan +absent: .", text, re.MULTILINE)
    assert re.search("^opencl +absent: .", text, re.MULTILINE)


def test_unknown_device(weft):
    assert "abacus" in weft.fails(f"{RUN} --device abacus")


def test_a_full_standard_output_fails(weft):
    with open("/dev/full", "w") as full:
        assert subprocess.run([os.environ["WEFT"], "--version"], stdout=full).returncode == 1
