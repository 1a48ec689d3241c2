"""The dependency rules of docs/architecture.md, and the docs' links into the tree."""

import collections
import graphlib
import pathlib
import re

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]

# The parts of base/ that are not only the library's.
SHARED = ["base/path.h", "base/program/program.h", "base/utf8.h"]

# The starts of the paths that each folder may include, beyond its own and the public headers.
MAY_USE = {
    "include": [],
    "base": [],
    "compiler": ["base/"],
    "backends": ["base/", "compiler/compiler.h", "compiler/targets/export/cross.h"],
    "core": ["base/", "compiler/", "backends/backend.h", "backends/quirks.h"],
    "kernels": ["base/"],
    "conformance": SHARED,
    "io": SHARED,
    "job": ["io/"],
    "bench": [*SHARED, "io/", "job/", "examples/llm/model.h"],
    "cli": [*SHARED, "io/", "job/", "bench/bench.h", "conformance/conformance.h"],
    "python": [],
    "examples": [],
}


def includes(folder):
    """Pairs of a C file and a header that it includes, from the root."""
    for path in (ROOT / folder).rglob("*.[ch]"):
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M):
            for header in [path.parent / name, ROOT / name]:
                if header.is_file():
                    yield path.relative_to(ROOT), header.resolve().relative_to(ROOT)


@pytest.mark.parametrize("folder", MAY_USE)
def test_folder_includes_only_what_it_may(folder):
    allowed = (f"{folder}/", "include/", *MAY_USE[folder])
    assert [pair for pair in includes(folder) if not str(pair[1]).startswith(allowed)] == []


def test_every_folder_of_c_has_a_rule():
    folders = {path.relative_to(ROOT).parts[0] for path in ROOT.glob("[!.]*/**/*.[ch]")}
    assert "core" in folders
    assert {name for name in folders if not name.startswith(("build", "tests"))} <= MAY_USE.keys()


def test_backends_share_only_cuhip():
    crossings = {
        (path.parts[1], header.parts[1])
        for path, header in includes("backends")
        if header.parts[0] == "backends" and len(header.parts) > 2
        if path.parts[1] != header.parts[1]
    }
    assert crossings == {("cuda", "cuhip"), ("hip", "cuhip")}


def test_each_type_name_is_defined_once():
    """A typedef that only declares a struct is no definition."""
    definition = re.compile(r"^(?:\} |typedef (?!struct \w+ \w+;).*[ *])(wf_\w+);", re.M)
    files = collections.defaultdict(set)
    for folder in [*MAY_USE, "tests"]:
        for path in (ROOT / folder).rglob("*.[ch]"):
            for name in definition.findall(path.read_text()):
                files[name].add(path)
    assert {"wf_target", "wf_id"} <= files.keys()
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}


def code_of(path):
    return re.sub(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", path.read_text(), flags=re.S)


# A function or a variable that other files can use, as clang-format lays its definition out.
DEFINITION = re.compile(
    r"^(?!static|typedef|extern)\w[^;{}=#]*?\b((?:wf|weft)_\w+)(?:\([^;{]*\) \{| =|;)", re.M
)


def dependencies(folder, part_of):
    """For each part of a folder, the other parts whose headers or symbols it uses."""
    code = {path.relative_to(ROOT): code_of(path) for path in (ROOT / folder).rglob("*.[ch]")}
    sources = [path for path in code if path.suffix == ".c"]
    homes = {name: path for path in sources for name in DEFINITION.findall(code[path])}
    # A header may declare any symbol, so only the bodies of its inline functions count.
    for path in code.keys() - sources:
        code[path] = "".join(re.findall(r"^static inline.*?^}", code[path], re.M | re.S))
    uses = [(path, homes[n]) for path in code for n in re.findall(r"\w+", code[path]) if n in homes]
    graph = {}
    for user, used in [*uses, *includes(folder)]:
        if used in code and part_of(user) != part_of(used):
            graph.setdefault(part_of(user), set()).add(part_of(used))
    return graph


def test_the_folders_of_the_core_form_no_cycle():
    graph = dependencies("core", lambda path: pathlib.Path(path.parts[1]).stem)
    assert "queue" in graph["memory"]
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("folder", ["backends/vulkan", "backends/webgpu"])
def test_the_files_of_a_backend_form_no_cycle(folder):
    graph = dependencies(folder, lambda path: path.stem)
    assert "interop" in graph["backend"]  # It has no header, so this was found by its symbol.
    graphlib.TopologicalSorter(graph).prepare()


BACKEND_NAME = r'"(?:cuda|hip|vulkan|opencl|gles|webgpu)"'
COMPARES_A_BACKEND_NAME = re.compile(
    rf"\b(?:str|mem)\w*(?:cmp|str)\([^;{{]*?{BACKEND_NAME}"  # in C
    rf"|\.backend\b.*(?:[=!]=|\bin\b).*{BACKEND_NAME}"  # in Python
)
# These are about one API itself, and not about what a device can do.
MAY_COMPARE_BACKEND_NAMES = {
    "bench/baselines/library.c",  # names a target of the compiler
    "bench/user_kernel.c",  # takes Vulkan's results as the reference
    "python/weft/device.py",  # follows DLPack's rules for CUDA's and HIP's streams
}


def test_devices_are_asked_for_features_and_not_for_their_backend():
    assert COMPARES_A_BACKEND_NAME.search('strcmp(info->backend,\n "cuda")')
    assert COMPARES_A_BACKEND_NAME.search('if info.backend == "hip":')
    comparing = {
        str(path.relative_to(ROOT))
        for folder in MAY_USE.keys() - {"backends"}
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".c", ".h", ".py") and COMPARES_A_BACKEND_NAME.search(path.read_text())
    }
    assert comparing <= MAY_COMPARE_BACKEND_NAMES


def test_the_docs_list_each_quirk_with_its_case():
    table = re.findall(r'{WF_QUIRK_(\w+),[^"]*"(.*?)"', (ROOT / "backends/quirks.c").read_text())
    page = re.findall(r"^\| `(\w+)` .* `(.*)` \|$", (ROOT / "docs/quirks.md").read_text(), re.M)
    assert table
    assert sorted(page) == sorted(table)


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
