"""Files that a release wrote must open whole in every later one. The samples never change."""

import json
import pathlib
import re
import runpy
import shutil

SAMPLES = pathlib.Path(__file__).parent / "released"
ROOT = SAMPLES.parents[2]


def test_benchmark_results_1(weft):
    shutil.copy(SAMPLES / "bench-v1.json", "old.json")
    weft("bench --load old.json --json new.json --html page.html --markdown page.md --csv rows.csv")
    old, new = (json.loads(pathlib.Path(name).read_text()) for name in ("old.json", "new.json"))
    assert new["weft_version"] == old["weft_version"]
    for kind in "results", "absent", "failed":
        for stored, loaded in zip(old[kind], new[kind], strict=True):
            assert {key: loaded[key] for key in stored} == stored
    assert b"ceiling/copy" not in weft("bench --compare old.json new.json").stdout


def test_tuning_file_1(weft, monkeypatch):
    monkeypatch.setenv("WEFT_DEVICE", "opencl")
    monkeypatch.setenv("WEFT_TUNING_DIR", "tuning")
    name = json.loads(weft("devices --device opencl --json").stdout)["devices"][0]["name"]
    path = pathlib.Path("tuning", "-".join(["opencl", *re.findall(r"[a-z0-9]+", name.lower())]))
    path = path.with_suffix(".json")
    stored = json.loads((SAMPLES / "tuning-v1.json").read_text())
    weft.write(path, (SAMPLES / "tuning-v1.json").read_bytes())

    # The stored group size reaches the operation's kernel.
    monkeypatch.setenv("WEFT_CACHE_DIR", "cache")
    monkeypatch.setenv("WEFT_DUMP", "dump")
    weft("bench --quick --filter reduce/sum@1000000")
    sources = [source.read_text() for source in pathlib.Path("dump").glob("*reduce*.cl")]
    assert any("#define WF_X 32\n" in source for source in sources)

    # Tuning something else keeps every entry.
    weft.kernel("""layout(local_size_x_id = 0) in;
        layout(binding = 0) buffer B { float x; };
        void main() { x = 1; }""")
    weft("tune k.comp --groups 1 --bind 0=zeros:4 --try 0=1")
    assert json.loads(path.read_text()) == stored | {"kernels": {"k.comp": {"0": 1}}}


def test_conformance_results_1():
    tool = runpy.run_path(str(ROOT / "conformance/support_table.py"))
    stored = json.loads((SAMPLES / "conform-v1.json").read_text())
    runs = tool["read_runs"]([str(SAMPLES / "conform-v1.json")])
    device = stored["backend"], stored["device"], stored["driver"]
    assert runs == {device: {each["case"]: each["result"] for each in stored["results"]}}
    assert f"| `buffer` | {len(stored['results'])} | all |" in tool["tables"](runs)
