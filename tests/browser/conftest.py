import contextlib
import os
import pathlib
import shutil
import subprocess

import chromium
import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The folder that pages are served from."""
    folder = tmp_path_factory.mktemp("site")
    for path in ["javascript/weft.js", "tests/browser/runner.html", "tests/browser/replay.js"]:
        shutil.copy(ROOT / path, folder)
    return folder


@pytest.fixture(scope="session")
def open_page(site):
    if not chromium.PROGRAM:
        pytest.skip("needs Chromium")
    with contextlib.ExitStack() as opened:
        yield lambda page: opened.enter_context(chromium.Chromium(site, page))


@pytest.fixture(scope="session")
def browser(open_page):
    return open_page("runner.html")


@pytest.fixture
def export(site):
    """Saves a kernel in the site, and compiles it to STEM.wgsl and STEM.json."""

    def run(name, text, *options, status=0):
        path = site / name
        path.write_text(text)
        outputs = ["-o", path.with_suffix(".wgsl"), "--reflect", path.with_suffix(".json")]
        command = [os.environ["WEFT"], "compile", path, "--target", "wgsl", *outputs, *options]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        return done.stderr if status else path.with_suffix(".wgsl")

    return run
