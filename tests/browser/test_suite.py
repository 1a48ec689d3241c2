"""The conformance suite's kernels in Chromium. record.c saves them, with their dispatches, while
the suite runs on Vulkan."""

import collections
import fnmatch
import json
import os
import re
import subprocess

import chromium
import numpy as np
import pytest

SAMPLE_SIZE = 6  # dispatches of each group
MAX_CODE_SIZE = 100_000  # of those, since the driver takes minutes over longer code

# The least limits are lower still. These are of Chromium's adapter for the CPU.
MAX_THREADS, MAX_DEPTH, MAX_STORAGE_BUFFERS = 256, 64, 10

# Kernels whose results may differ, and why.
MAY_DIFFER = {
    "language/atomic.comp*": "what its exchanges find and leave depends on their order",
    "sort/sort_scatter.comp*RANK_BY_ATOMICS=1": "keys that are equal so far may be in any order",
    "subgroup/subgroup.comp [BSQR]*": "they read inactive lanes too, which is undefined",
    "sources/maths_float.cu*": "it computes with NaN, which WGSL leaves open",
}
# The bindings in which these store what each atomic found, which depends on the order.
UNORDERED = {"language/float_atomic.comp": "0.2"}
# Vulkan and WGSL let sin() and cos() be off by 2^-11, and functions of halves by several units.
COARSE = "tables/transcendental.comp*"


def list_groups():
    names = subprocess.check_output([os.environ["WEFT"], "conform", "--list"], text=True)
    groups = dict.fromkeys(name.split("/")[0] for name in names.split())
    return [group for group in groups if group != "alone"]  # That one fills or breaks the device.


GROUPS = list_groups()


@pytest.fixture(scope="session")
def kernels_of(site):
    """Gives the paths, with no ending, of a group's different kernels."""

    def record(group):
        folder = site / group
        if not folder.exists():
            folder.mkdir()
            environment = {**os.environ, "LD_PRELOAD": os.environ["RECORD"], "RECORDS": folder}
            command = [os.environ["WEFT"], "conform", "--device=vulkan", f"--filter={group}/*"]
            # The recording upsets the cases that watch the queue, so their verdicts do not count.
            subprocess.run([*command, "--jobs=1"], env=environment, capture_output=True)
        stems = {}
        for name in sorted(folder.glob("*.name")):
            stem = name.with_suffix("")
            code = read(stem, "wgsl") or read(stem, "refused")
            if code and (code not in stems or not read(stems[code], "run")):
                stems[code] = stem
        return list(stems.values())

    return record


def read(stem, ending):
    path = stem.with_suffix(f".{ending}")
    return path.read_text(errors="replace") if path.exists() else None


def call(browser, function, stem):
    script = "async (name, stem) => (await import('./replay.js'))[name](stem)"
    return browser.call(script, function, f"{stem.parent.name}/{stem.name}")


def fits_page(stem):
    """Whether a page can make the kernel's recorded dispatch."""
    if not read(stem, "run"):
        return False
    run, reflection = json.loads(read(stem, "run")), json.loads(read(stem, "json"))
    size, buffers = reflection["workgroupSize"], reflection["buffers"]
    bound = {(each["name"], each["element"]): each for each in run["before"]}

    def binding(entry):
        return bound.get((entry["names"][-1], entry.get("element", 0)), {})

    def can_bind(entry):
        """WebGPU binds whole words, and memory that is written only once."""
        size = len(binding(entry).get("bytes", "")) // 2
        if not size:
            return "initial" in entry
        return size % 4 == 0 and not (entry["type"] == "storage" and binding(entry)["overlaps"])

    return (
        len(read(stem, "wgsl")) <= MAX_CODE_SIZE
        and np.prod(size) <= MAX_THREADS
        and size[2] <= MAX_DEPTH
        and sum(entry["type"] != "uniform" for entry in buffers) <= MAX_STORAGE_BUFFERS
        and all(entry["group"] < 4 and entry["binding"] < 1000 for entry in buffers)
        and all(map(can_bind, buffers))
        and all(binding(image).get("format") == image["format"] for image in reflection["images"])
    )


def agree_as_floats(expected, actual, size, tolerance, least_scale):
    a, b = (np.frombuffer(x, f"u{size}") for x in (expected, actual))
    a, b = a[a != b], b[a != b]
    # Any two NaNs agree, except those whose bits are a small negative integer.
    may_be_nan = np.maximum(a, b) < (0xFFE00000 if size == 4 else 0xFF00)
    with np.errstate(all="ignore"):
        a, b = (x.view(f"f{size}").astype(float) for x in (a, b))
        scale = np.median(abs(a[np.isfinite(a)])) if np.isfinite(a).any() else 1
        # Small positive integers, read as floats, are not normal and must be equal.
        tolerance *= scale > np.finfo(f"f{size}").tiny
        near = np.isclose(a, b, tolerance, tolerance * max(scale, least_scale))
    return (near | may_be_nan & np.isnan(a) & np.isnan(b)).all()


def agree(expected, actual, coarse=False):
    """Whether the bytes are equal, or differ only as floats do that were rounded otherwise."""
    tolerances = {4: 1e-3, 2: 1e-2} if coarse else {4: 1e-4, 2: 2e-3}
    actual = actual[: len(expected)]  # A uniform buffer may have been padded.
    return expected == actual or any(
        agree_as_floats(expected, actual, size, tolerance, float(coarse))
        for size, tolerance in tolerances.items()
        if len(expected) % size == 0
    )


def test_agree_tells_rounding_from_faults():
    floats = np.linspace(1, 2, 8, dtype="f4")
    assert agree(floats.tobytes(), (floats * np.float32(1.000001)).tobytes())
    assert not agree(floats.tobytes(), floats[::-1].tobytes())
    assert not agree(np.arange(8, dtype="u4").tobytes(), np.arange(1, 9, dtype="u4").tobytes())
    assert not agree(np.int32([-1]).tobytes(), np.int32([-2]).tobytes())


def is_exempt(stem):
    return any(fnmatch.fnmatch(read(stem, "name"), glob) for glob in MAY_DIFFER)


def find_difference(browser, stem):
    try:
        results = call(browser, "replay", stem)
    except chromium.PageError as error:
        return str(error)
    coarse = fnmatch.fnmatch(read(stem, "name"), COARSE)
    for expected, actual in zip(json.loads(read(stem, "run"))["after"], results, strict=True):
        if expected["name"] == UNORDERED.get(read(stem, "name").split()[0]):
            continue
        if actual and not agree(bytes.fromhex(expected["bytes"]), bytes.fromhex(actual), coarse):
            return f"binding {expected['name']} differs"
    return None


@pytest.mark.parametrize("group", GROUPS)
def test_a_sample_gives_the_results_of_vulkan(browser, kernels_of, group):
    stems = [stem for stem in kernels_of(group) if fits_page(stem) and not is_exempt(stem)]
    if not stems:
        pytest.skip(f"{group} has no dispatch that a page can make")
    sample = stems[:: -(-len(stems) // SAMPLE_SIZE)]
    differences = [(read(s, "name"), s.name, find_difference(browser, s)) for s in sample]
    assert [each for each in differences if each[2]] == []


def test_chromium_accepts_the_kernels(browser, kernels_of):
    counts, invalid = collections.Counter(), []
    for stem in [stem for group in GROUPS for stem in kernels_of(group)]:
        refusal = read(stem, "refused")
        if refusal and re.search("needs what WGSL lacks|wmma needs", refusal):
            counts["beyond WebGPU's features"] += 1
        elif refusal:
            counts["refused"] += 1
            print(f"{stem.parent.name}: {refusal}")
        elif errors := call(browser, "validate", stem):
            invalid.append((stem, read(stem, "name"), errors))
        else:
            counts["accepted"] += 1
    print(dict(counts))
    assert invalid == []
    assert counts["accepted"] >= 0.95 * (counts["accepted"] + counts["refused"]) > 0
