"""Runs the example, which LLM names, on the devices in LLM_DEVICES or on each backend's best."""

import json
import os
import subprocess


def present_devices():
    listing = subprocess.run([os.environ["WEFT"], "devices", "--json"], capture_output=True)
    selectors = [device["selector"] for device in json.loads(listing.stdout)["devices"]]
    return list(dict.fromkeys(selector.split(":")[0] for selector in selectors))


DEVICES = os.environ.get("LLM_DEVICES", "").split() or present_devices()


def attempt(*arguments, device=DEVICES[0], text=b""):
    command = [
        os.environ["LLM"],
        "--device",
        device,
        *(argument if isinstance(argument, bytes) else str(argument) for argument in arguments),
    ]
    return subprocess.run(command, input=text, capture_output=True, timeout=1200)


def run(*arguments, **options):
    done = attempt(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def ids(*arguments, **options):
    """A list for each prompt, and for each reply."""
    lines = run(*arguments, "--ids", **options).splitlines()
    return [[int(word) for word in line.split()] for line in lines]
