import os
import pathlib
import shutil
import subprocess

import pytest

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SUMS = "11 22 33\n"


def run(*command, cwd=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_consumer(*options):
    run("cmake", "-B", "build", "-G", "Ninja", *options)
    run("cmake", "--build", "build", "--", "--quiet")
    assert run("build/vector_add") == SUMS
    assert run("build/embedded") == "1099 2 3 4 5\n"


@pytest.fixture
def consumer(tmp_path, monkeypatch):
    """Enters a copy of the user's project, outside the checkout."""
    folder = shutil.copytree(HERE / "consumer", tmp_path / "my project")
    shutil.copy(ROOT / "examples/vector_add.c", folder)
    monkeypatch.chdir(folder)
    return folder
