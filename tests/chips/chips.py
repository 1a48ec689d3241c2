"""Builds the operation library for one chip, on a stand-in driver that compiles but runs nothing.

Prints each kernel's registers and spills. Fails if a kernel does not compile, or if a
workload of MUST_NOT_SPILL spills. Exits with 77 if the chip's compiler is not installed.
"""

import argparse
import dataclasses
import fnmatch
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

SKIPPED = 77
KERNELS = pathlib.Path(__file__).resolve().parents[2] / "kernels"
MUST_NOT_SPILL = ("matmul/*", "linear/*", "attention/*", "sort/*", "sparse/*", "conv2d/*")
# A chip runs one kernel of each pair, according to whether it has matrix units for the type.
ALTERNATIVES = {"matmul_units", "matmul_pack", "attention", "attention_plain"}
ALTERNATIVES |= {"conv_units", "conv_warpgroups"}
# The f16 product must use matrix units on these architectures, unless the driver is RADV, whose
# older versions have no matrices.
WITH_MATRIX_UNITS = r"sm_(7[5-9]|[89]\d|\d{3})|gfx(90a|942|1[12]..)|xe-hp."


@dataclasses.dataclass(frozen=True)
class Chip:
    """The stand-in `driver` is a folder of the build. `needs` must exist for it to compile."""

    backend: str
    driver: str
    architecture: str  # that Weft must detect
    environment: dict[str, str]
    needs: str
    libraries: str = ""  # a folder to search after the driver's


def hip(gfx: str) -> Chip:
    """An AMD chip under HIP, with the hiprtc of ROCM_PATH."""
    hiprtc = os.environ.get("ROCM_PATH", "/opt/rocm") + "/lib/libhiprtc.so"
    return Chip("hip", "hip", gfx, {"WEFT_CHIP": gfx}, hiprtc)


def radv(family: str, gfx: str) -> Chip:
    """An AMD chip under Mesa's Vulkan driver: the system's, or that of WEFT_RADV_MANIFEST."""
    installed = f"/usr/share/vulkan/icd.d/radeon_icd.{os.uname().machine}.json"
    manifest = os.environ.get("WEFT_RADV_MANIFEST", installed)
    environment = {"RADV_FORCE_FAMILY": family, "VK_ICD_FILENAMES": manifest}
    return Chip("vulkan", "radv", gfx, environment | {"RADV_DEBUG": "nocache"}, manifest)


def nvidia(nvrtc: int, sm: int) -> Chip:
    """An NVIDIA chip under CUDA, with a driver that is just new enough for that NVRTC."""
    deps = KERNELS.parent / ".deps"
    folders = [deps / "nvrtc12/lib", deps / "nvrtc/lib", pathlib.Path("/usr/local/cuda/lib64")]
    paths = [folder / f"libnvrtc.so.{nvrtc}" for folder in folders]
    needs = next((path for path in paths if path.exists()), paths[-1])
    environment = {"WEFT_CHIP": f"sm_{sm}", "WEFT_CHIP_DRIVER": f"{nvrtc}000"}
    libraries = os.pathsep.join(map(str, folders))
    return Chip("cuda", "cuda", f"sm_{sm}", environment, str(needs), libraries)


def opencl_rocm(gfx: str) -> Chip:
    """An AMD chip under ROCm's OpenCL."""
    return dataclasses.replace(hip(gfx), backend="opencl", driver="opencl_rocm")


def opencl_intel(device: str, architecture: str) -> Chip:
    """An Intel GPU under OpenCL, by ocloc's name for it."""
    return Chip("opencl", "opencl_intel", architecture, {"WEFT_CHIP": device}, "ocloc")


CHIPS = {
    **{f"nvrtc12-sm_{sm}": nvidia(12, sm) for sm in (52, 61, 70, 75, 80, 86, 89, 90, 100, 120)},
    **{f"nvrtc13-sm_{sm}": nvidia(13, sm) for sm in (75, 80, 86, 89, 90, 100, 120)},
    **{gfx: hip(gfx) for gfx in ("gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201")},
    "radv-polaris10": radv("polaris10", "gfx803"),
    "radv-navi21": radv("navi21", "gfx1030"),
    "radv-gfx1100": radv("gfx1100", "gfx1100"),
    "radv-navi31": radv("navi31", "gfx1100"),  # the same chip, from Mesa 24 on
    "radv-gfx1201": radv("gfx1201", "gfx1201"),  # from Mesa 25 on
    "opencl-gfx90a": opencl_rocm("gfx90a"),
    "opencl-gfx1100": opencl_rocm("gfx1100"),
    "intel-tgllp": opencl_intel("tgllp", "xe-lp"),
    "intel-dg2": opencl_intel("dg2-g10", "xe-hpg"),
    "intel-pvc": opencl_intel("pvc", "xe-hpc"),
}


@dataclasses.dataclass(frozen=True)
class Kernel:
    """What a stand-in driver has reported. `spilled` is in bytes an invocation."""

    workload: str
    file: str
    registers: int
    spilled: int


def build(chip: Chip, folder: pathlib.Path, globs: list[str], dump: str) -> list[Kernel]:
    """Runs build_library, and prints a line for each kernel as it comes."""
    environment = {
        **os.environ,
        **chip.environment,
        "LD_LIBRARY_PATH": os.pathsep.join(
            filter(None, [str(folder / chip.driver), chip.libraries, os.getenv("LD_LIBRARY_PATH")])
        ),
        "WEFT_DUMP": dump,
    }
    command = [str(folder / "build_library"), chip.backend, *globs]
    kernels, workload = [], ""
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or []:
            match line.split():
                case ["device", architecture, subgroup_size]:
                    print(f"{architecture}, subgroups of {subgroup_size}")
                    print(f"{'workload':28}{'kernel':40}registers  spilled bytes")
                    if architecture != chip.architecture:
                        sys.exit(f"Weft should have detected {chip.architecture}.")
                case ["workload", name]:
                    workload = name
                case ["kernel", file, registers, spilled]:
                    kernels.append(Kernel(workload, file, int(registers), int(spilled)))
                    print(f"{workload:28}{file:40}{registers:>9}{spilled:>15}", flush=True)
                case _:
                    print(line, end="")
    if process.returncode != 0:
        sys.exit(f"The library does not build: {workload or 'the device'} failed.")
    return kernels


def find_faults(chip: Chip, kernels: list[Kernel], whole: bool) -> list[str]:
    """Spills, unused matrix units, and in a `whole` run the kernels that were never built."""
    faults = [
        f"{kernel.workload}: {kernel.file} spills {kernel.spilled} bytes"
        for kernel in kernels
        if kernel.spilled and any(fnmatch.fnmatch(kernel.workload, g) for g in MUST_NOT_SPILL)
    ]
    if re.fullmatch(WITH_MATRIX_UNITS, chip.architecture) and chip.driver != "radv":
        faults += [
            f"{kernel.workload}: {kernel.file} leaves the matrix units unused"
            for kernel in kernels
            if kernel.workload == "matmul/f16" and not kernel.file.startswith("matmul_units")
        ]
    built = {kernel.file.split("_comp-")[0] for kernel in kernels}
    if whole:
        missing = {path.stem for path in KERNELS.rglob("*.comp")} - built - ALTERNATIVES
        faults += [f"no workload builds {name}.comp" for name in sorted(missing)]
    return faults if kernels else ["no kernel was built"]


def main() -> int:
    """Returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path, help="the build's tests/chips")
    parser.add_argument("chip", choices=CHIPS)
    parser.add_argument("globs", nargs="*", default=["*"], help="of workloads; default: all")
    parser.add_argument("--keep", metavar="FOLDER", help="for the generated code and binaries")
    options = parser.parse_args()
    chip = CHIPS[options.chip]
    if not os.path.exists(chip.needs) and not shutil.which(chip.needs):
        print(f"{options.chip} needs {chip.needs}")
        return SKIPPED
    with tempfile.TemporaryDirectory() as scratch:
        kernels = build(chip, options.folder.resolve(), options.globs, options.keep or scratch)
    faults = find_faults(chip, kernels, options.globs == ["*"])
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
