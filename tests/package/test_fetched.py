"""These build the library anew, against the system's packages alone and with no optimisation."""

import shutil
import sys

import pytest
from conftest import ROOT, build_consumer, run

HALVES = """import weft
x = weft.ones(weft.Device("opencl"), (64, 64), "f2")
print(float((x @ x)[0, 0]), float(weft.ops.attention(x, x, x)[0, 0]))"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A repository that holds the checkout as it is now."""
    folder = tmp_path_factory.mktemp("repository") / "weft"
    shutil.copytree(
        ROOT, folder, ignore=lambda at, names: ignored(names) if at == str(ROOT) else []
    )
    run("git", "init", "-q", "-b", "main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run("git", *identity, "commit", "-qm", "Snapshot", cwd=folder)
    return folder.as_uri()


def ignored(names):
    return [name for name in names if name in (".git", ".deps") or name.startswith("build")]


def test_fetch_content(url, consumer):
    build_consumer(f"-DWEFT_URL={url}", "-DWEFT_WERROR=ON")


def test_python_package(url, consumer):
    """pip clones the repository and builds a wheel, which then installs with no compiler."""
    pip = [sys.executable, "-m", "pip", "-q", "--disable-pip-version-check"]
    quick = ["--no-build-isolation", "--no-deps", "-C", "cmake.build-type=Debug"]
    quick += [f"-Ccmake.define.WEFT_{name}=OFF" for name in ("COMMAND", "FETCH_TOOLCHAIN")]
    run(*pip, "wheel", f"git+{url}", *quick)
    (wheel,) = consumer.glob("weft-*-abi3-*.whl")
    run(*pip, "install", "--no-deps", "--no-index", "--target", "site", wheel)
    assert (consumer / "site/weft/py.typed").exists()
    shutil.copy(ROOT / "examples/vector_add.py", consumer)
    assert run(sys.executable, "vector_add.py", PYTHONPATH="site") == "[11. 22. 33.]\n"
    # The system's shaderc may lack matrix units, which no operation may then ask for.
    assert run(sys.executable, "-c", HALVES, PYTHONPATH="site") == "64.0 1.0\n"
