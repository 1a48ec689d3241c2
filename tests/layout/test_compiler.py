"""The rules of docs/compiler.md."""

import collections
import re

import pytest
from test_layout import ROOT, includes

COMPILER = ROOT / "compiler"

# The parts of the compiler that each folder may include, beyond its own and compiler.h.
MAY_USE = {
    "ir": [],
    "analysis": ["ir"],
    "frontends/spirv": ["ir", "log.h", "frontends/signature.h", "frontends/overrides.h"],
    "passes": ["ir", "analysis", "log.h"],
    "targets": ["ir", "analysis"],
}


@pytest.mark.parametrize("folder", MAY_USE)
def test_steps_are_kept_apart(folder):
    allowed = tuple(f"compiler/{part}" for part in [folder, "compiler.h", *MAY_USE[folder]])
    pairs = [pair for pair in includes(f"compiler/{folder}") if pair[1].parts[0] == "compiler"]
    assert pairs
    assert [pair for pair in pairs if not str(pair[1]).startswith(allowed)] == []


def test_each_pass_is_in_the_pipeline_and_has_cases():
    passes = set(
        re.findall(r"bool wf_(\w+)\(wf_ir \*ir\)", (COMPILER / "passes/passes.h").read_text())
    )
    pipeline = (COMPILER / "passes/pipeline.c").read_text()
    assert "simplify" in passes
    assert passes - set(re.findall(r"\bPASS(?:_IF)?\([^;]*?(\w+)\);", pipeline)) == set()
    assert passes - {path.stem for path in (ROOT / "tests/compiler/passes").glob("*.ir")} == set()


def test_folders_and_files_stay_small():
    files = [path for path in COMPILER.rglob("*") if path.is_file()]
    counts = collections.Counter(path.parent for path in files)
    assert {folder: count for folder, count in counts.items() if count > 32} == {}
    assert [path for path in files if path.read_text().count("\n") > 700] == []
