"""The package covers the C API, and explains and types itself."""

import inspect
import pathlib
import re
import subprocess
import sys

import weft

ROOT = pathlib.Path(__file__).resolve().parents[2]

# The C calls that the extension does not make, by the reason.
NOT_CALLED = {
    "only backends and libraries in C use it": """backend_append backend_fail backend_main
        backend_register call_begin call_end device_attachment""",
    "only the conformance suite uses it": "ops_configure",
    "it is the dense case of a call on tensors": """attention compact convolve histogram layer_norm
        map map_type matmul reduce rms_norm scan softmax sort transpose""",
    "weft.Array has NumPy's views and sizes": """buffer_size image_size tensor_as tensor_broadcast
        tensor_count tensor_create tensor_from_nhwc tensor_of tensor_permute tensor_select
        tensor_slice tensor_swap tensor_view""",
    "ops.map() takes operands by their Python types": """tensor_index tensor_input tensor_scalar
        tensor_table""",
    "a more general call is made": """dry_run_begin dry_run_end graph_set_push image_create
        tensor_argsort wait""",
    "Python's threads compile side by side": "kernels_create",
    "a copy to an array of host memory does the same, with no pointer to keep": "read_async",
    "Python's libraries all use the primary context, which Device() opens": "device_wrap",
}


def text_of(pattern):
    return "".join(path.read_text() for path in ROOT.glob(pattern))


def test_every_c_call_has_a_counterpart_or_a_reason():
    declared = set(re.findall(r"^WEFT_API[^;]*?\bweft_(\w+)\(", text_of("include/weft/*.h"), re.M))
    code = re.sub(r"/\*.*?\*/", "", text_of("python/extension/*.c"), flags=re.S)
    called = declared & set(re.findall(r"\bweft_(\w+)", code))
    assert {"dispatch", "tensor_map", "fft"} <= called
    assert declared - called == set(" ".join(NOT_CALLED.values()).split())


def test_every_function_of_the_extension_is_used_and_typed():
    functions = {name for name in vars(weft._weft) if not name.startswith("_")}
    assert functions == set(
        re.findall(r"\b_weft\.([a-z_0-9]+|[A-Z_]+)\b", text_of("python/weft/**/*.py"))
    )
    stub = text_of("python/weft/_weft.pyi")
    assert functions == set(re.findall(r"^(?:def )?(\w+)[(:]", stub, re.M))


def test_everything_public_has_a_docstring():
    missing = []
    for module in weft, weft.ops, weft.fft, weft.random:
        for name in module.__all__:
            value = getattr(module, name)
            members = vars(value) if inspect.isclass(value) else {}
            for part, each in {name: value, **members}.items():
                explainable = inspect.isroutine(each) or isinstance(each, type | property)
                if explainable and not part.startswith("_") and not each.__doc__:
                    missing.append(f"{name}.{part}")
    assert missing == []


def tutorial():
    """A block that starts with `# On a GPU` needs one, and test_cuda.py runs it."""
    blocks = re.findall(r"^```python\n(.*?)^```$", text_of("docs/python.md"), re.M | re.S)
    return "\n".join(block for block in blocks if not block.startswith("# On a GPU"))


def test_the_tutorial_prints_what_it_says():
    expected = re.findall(r"^ *print\(.*\)  # (.*)$", tutorial(), re.M)
    done = subprocess.run([sys.executable, "-c", tutorial()], capture_output=True, text=True)
    assert len(expected) > 10
    assert done.stdout.splitlines() == expected, done.stderr


def test_the_tutorial_passes_strict_type_checks(tmp_path):
    (tmp_path / "program.py").write_text(tutorial())
    command = [sys.executable, "-m", "mypy", "--strict", tmp_path / "program.py"]
    cache = ["--cache-dir", pathlib.Path(weft.__file__).parents[1] / "mypy"]
    done = subprocess.run([*command, *cache], capture_output=True, text=True, cwd=ROOT / "python")
    assert done.returncode == 0, done.stdout
