"""The bundle for Windows, as its users meet it. `scripts/cross wine` runs this."""

import concurrent.futures
import json
import os
import pathlib
import shutil
import struct
import subprocess

import pytest

HERE = pathlib.Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build/windows"
MINGW = "x86_64-w64-mingw32"
DRIVERS = ["vulkan", "opencl"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("WEFT_")}
ENVIRONMENT |= {
    "WINEPREFIX": str(BUILD / "wine"),
    "WINEDEBUG": "-all,err+virtual",
    "LC_ALL": "C.UTF-8",
}
ENVIRONMENT |= {"WINEDLLOVERRIDES": "mscoree,mshtml="}  # so that Wine offers to download neither
# lavapipe expects the host program to have loaded libm, and Wine has not.
ENVIRONMENT |= {"LD_PRELOAD": "libm.so.6"}

KERNEL = """#include "множитель.glsl"
layout(local_size_x_id = 0, local_size_x = 1) in;
layout(binding = 0) buffer Values { uint values[]; };
void main() { values[gl_GlobalInvocationID.x] *= FACTOR; }
"""
JOB = ["核\\ядро.comp", "--groups=4", "--bind=0=εἴσοδος.bin"]
# Times 3, these hold the bytes that a stream in text mode would change or stop at.
VALUES = [0x0A0A0A0A * 0xAAAAAAAB % 2**32, 0x1A0A0D1A * 0xAAAAAAAB % 2**32, 1, 2]
RESULT = struct.pack("<4I", 0x0A0A0A0A, 0x1A0A0D1A, 3, 6)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def wine(program, *arguments, status=0, **variables):
    done = subprocess.run(
        ["wine", program, *arguments], env=ENVIRONMENT | variables, capture_output=True, check=False
    )
    if b"wine: failed to map the shared user data" in done.stderr:  # Wine itself did not start.
        return wine(program, *arguments, status=status, **variables)
    assert done.returncode == status, (done.stdout[-20000:] + done.stderr).decode(errors="replace")
    return done


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    """A copy in another place. Wine's server is kept, or it would start anew for each program."""
    (BUILD / "wine").mkdir(exist_ok=True)
    subprocess.run(["wineserver", "--persistent"], env=ENVIRONMENT, check=False)
    subprocess.run(["wineboot"], env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    yield shutil.copytree(BUILD / "bundle", tmp_path_factory.mktemp("bundle") / "束 größe")
    subprocess.run(["wineserver", "--kill"], env=ENVIRONMENT, check=False)


@pytest.fixture
def weft(bundle):
    return lambda *arguments, **options: wine(bundle / "bin/weft.exe", *arguments, **options)


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "核").mkdir()
    (tmp_path / "核/ядро.comp").write_text(KERNEL, newline="\r\n")
    (tmp_path / "核/множитель.glsl").write_text("#define FACTOR 3u\n")
    (tmp_path / "εἴσοδος.bin").write_bytes(struct.pack("<4I", *VALUES))


def test_devices(weft):
    listing = weft("devices").stdout.decode()
    assert "vulkan:0" in listing
    assert "opencl:0" in listing


@pytest.mark.parametrize("driver", DRIVERS)
def test_run_replaces_a_file_and_writes_bytes(weft, driver, tmp_path):
    (tmp_path / "結果.bin").write_text("old")
    weft("run", *JOB, "--device", driver, "--save=0=結果.bin")
    assert (tmp_path / "結果.bin").read_bytes() == RESULT
    assert weft("run", *JOB, "--device", driver, "--save=0=-").stdout == RESULT
    assert weft("run", *JOB, "--device", driver, "--save=0=NUL").stdout == b""
    assert {path.name for path in tmp_path.iterdir()} == {"核", "εἴσοδος.bin", "結果.bin"}


def test_paths_may_be_absolute_and_long(weft, tmp_path):
    deep = tmp_path.joinpath(*["長" * 70] * 4)
    shutil.copytree(tmp_path / "核", deep)
    (deep / "main.comp").write_text(f'#include "{windows_path(deep)}\\ядро.comp"\n')
    weft("run", windows_path(deep / "main.comp"), *JOB[1:], f"--save=0={windows_path(deep)}\\out")
    assert (deep / "out").read_bytes() == RESULT


def test_a_missing_file_is_named(weft):
    assert "无.comp: No such file" in weft("run", "无.comp", *JOB[1:], status=1).stderr.decode()


def test_compile(weft):
    assert weft("compile", JOB[0], "--target=spirv").stdout.startswith(b"\3\2\x23\7")
    for target, word in [("cuda", b"__global__"), ("hlsl", b"numthreads")]:
        assert word in weft("compile", JOB[0], "--target", target).stdout


def test_embed(bundle, tmp_path):
    wine(bundle / "bin/weft-embed.exe", JOB[0], "-o", "核\\triple.h")
    assert "triple_kernel(void)" in (tmp_path / "核/triple.h").read_text()
    assert "множитель.glsl" in (tmp_path / "核/triple.h.d").read_text()


def test_cache_and_tuning_are_in_the_local_application_data(weft):
    (data,) = (BUILD / "wine/drive_c/users").glob("*/AppData/Local")
    shutil.rmtree(data / "weft", ignore_errors=True)
    weft("tune", *JOB, "--try=0=1,2:x", "--device=vulkan")
    assert list(data.glob("weft/cache/kernels-*/*"))
    (file,) = data.glob("weft/tuning/vulkan-*.json")
    assert "ядро.comp" in file.read_text()


def test_tuners_at_once_lose_nothing(weft, tmp_path):
    def tune(name):
        weft("tune", *JOB, "--try=0=1,2:x", "--name", name, WEFT_TUNING_DIR="調整\\新")

    names = [f"name{i}" for i in range(4)]
    with concurrent.futures.ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(tune, names))
    (file,) = tmp_path.glob("調整/新/*.json")
    assert sorted(json.loads(file.read_text())["kernels"]) == names


def test_bench(weft, tmp_path):
    chosen = "--filter=command/warm,ceiling,runtime"
    weft("bench", "--quick", "--device=vulkan,opencl", chosen, "--json=速.json", "--html=速.html")
    assert "command/warm" in (tmp_path / "速.html").read_text()
    assert json.loads((tmp_path / "速.json").read_text())


def test_examples(bundle, tmp_path):
    assert wine(bundle / "bin/vector_add.exe").stdout == b"11 22 33\n"
    wine(bundle / "bin/image_filter.exe", "vulkan")
    wine(bundle / "bin/nbody.exe", "64", "2", "星.pgm")
    wine(bundle / "bin/fluid.exe", "16", "0.2", "渦.ppm")
    assert (tmp_path / "星.pgm").read_bytes().startswith(b"P5")
    assert (tmp_path / "渦.ppm").read_bytes().startswith(b"P6")


def test_ctrl_c_ends_the_suite_with_its_results(bundle, tmp_path):
    subprocess.run([f"{MINGW}-gcc-posix", HERE / "console.c", "-o", "console.exe"], check=True)
    leftovers = "wine/drive_c/users/*/**/Temp/weft-*"
    before = set(BUILD.glob(leftovers))
    command = [windows_path(bundle / "bin/weft.exe"), "conform", "--json=results.json"]
    wine("console.exe", "--", *command, status=1)
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    assert (results[0]["result"], results[-1]["result"]) == ("passed", "not run")
    assert set(BUILD.glob(leftovers)) == before


# ---- Where libraries are looked for ----

NVRTC = ["compile", JOB[0], "--target=cuda", "--arch=sm_90", "-o", "out"]
HIPRTC = ["compile", JOB[0], "--target=hip", "--arch=gfx1100", "-o", "out"]


def place(path, mark):
    path.parent.mkdir(parents=True, exist_ok=True)
    source = HERE / "stand_in.c"
    subprocess.run(
        [f"{MINGW}-gcc-posix", "-shared", f'-DMARK="{mark}"', source, "-o", path], check=True
    )


@pytest.mark.parametrize(
    ("command", "variable", "path"),
    [
        (NVRTC, "CUDA_PATH", "bin/x64/nvrtc64_130_0.dll"),
        (NVRTC, "CUDA_PATH", "bin/nvrtc64_120_0.dll"),
        (NVRTC, "WINEPATH", "nvrtc64_112_0.dll"),
        (HIPRTC, "HIP_PATH", "bin/hiprtc0604.dll"),
        (HIPRTC, "WINEPATH", "hiprtc0701.dll"),
    ],
)
def test_a_variable_leads_to_a_toolkit(weft, tmp_path, command, variable, path):
    place(tmp_path / "工具" / path, "it")
    done = weft(*command, status=1, **{variable: windows_path(tmp_path / "工具")})
    assert done.stdout == b"loaded it\n"


@pytest.mark.parametrize(
    ("command", "vendor", "path"),
    [
        (NVRTC, "NVIDIA GPU Computing Toolkit", "CUDA/v12.{0}/bin/nvrtc64_120_0.dll"),
        (HIPRTC, "AMD", "ROCm/6.{0}/bin/hiprtc06{0:02}.dll"),
    ],
)
def test_the_latest_installation_is_found(weft, command, vendor, path):
    folder = BUILD / "wine/drive_c/Program Files" / vendor
    try:
        for minor in [9, 10, 2]:
            place(folder / path.format(minor), minor)
        (folder / path.format(11)).parent.mkdir(parents=True)  # as an uninstaller leaves it
        assert weft(*command, status=1).stdout == b"loaded 10\n"
    finally:
        shutil.rmtree(folder)


def test_nothing_is_loaded_from_the_working_folder(weft, tmp_path):
    for name in ["nvrtc64_120_0", "bin/nvrtc64_120_0", "hiprtc0604", "nvcuda", "vulkan-1"]:
        place(tmp_path / f"{name}.dll", "it")
    variables = {"CUDA_PATH": ".", "WINEPATH": ".;;bin"}
    assert b"loaded" not in weft("devices", **variables).stdout
    for command in [NVRTC, HIPRTC]:
        assert weft(*command, status=1, **variables).stdout == b""


# ---- Microsoft's dialect ----

MSVC = ["clang-22", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc", "/W4", "/WX"]
MSVC += ["/clang:-ffreestanding", "/GS-", "/Zl", f"/I{BUILD}/bundle/include"]


@pytest.mark.parametrize("language", [["/TC", "/std:c11"], ["/TP", "/std:c++17"]])
def test_each_header_compiles_in_msvc_mode(tmp_path, language):
    headers = [path.name for path in BUILD.glob("bundle/include/weft/*.h")]
    assert "weft.h" in headers
    for name in headers:
        (tmp_path / f"{name}.c").write_text(f"#include <weft/{name}>\n")
    subprocess.run([*MSVC, "/Zs", *language, *[f"{name}.c" for name in headers]], check=True)


def test_a_program_built_in_msvc_mode_uses_paths_in_any_script(bundle, tmp_path):
    subprocess.run([*MSVC, "/c", "--", HERE / "msvc.c"], check=True)
    system = [f"/usr/{MINGW}/lib/lib{name}.a" for name in ["kernel32", "ntdllcrt"]]
    options = ["/entry:start", "/subsystem:console", "/nodefaultlib"]
    subprocess.run(
        ["lld-link-22", *options, "msvc.obj", bundle / "lib/weft.lib", *system], check=True
    )
    cache = tmp_path / "кэш/新"
    variables = {"WINEPATH": windows_path(bundle / "bin"), "WEFT_CACHE_DIR": windows_path(cache)}
    wine("msvc.exe", status=42, WEFT_TRACE="軌跡.json", **variables)
    assert list(cache.glob("kernels-*/*"))
    assert json.loads((tmp_path / "軌跡.json").read_text())


@pytest.mark.parametrize("driver", DRIVERS)
def test_conformance(weft, driver):
    # These two need clCompileProgram(), which Wine does not pass on.
    chosen = "!opencl_builtins/*atomics" if driver == "opencl" else "*"
    weft("conform", "--device", driver, "--filter", chosen, f"--jobs={os.cpu_count()}")
