"""These build the library anew, against the system's packages alone and with no optimisation."""

import shutil

import pytest
from conftest import ROOT, build_consumer, run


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
