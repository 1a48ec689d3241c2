import os
import pathlib
import re

import pytest
from conftest import SUMS, build_consumer, run

BUILD = os.environ["WEFT_BUILD"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def library_folder(prefix):
    return next(prefix.rglob("libweft.so.0")).parent


def pkg_config(prefix, *options):
    path = library_folder(prefix) / "pkgconfig"
    return run("pkg-config", *options, "weft", PKG_CONFIG_PATH=path).split()


def test_exports_are_what_the_headers_declare(prefix):
    library = library_folder(prefix) / "libweft.so"
    exported = set(run("nm", "-D", "--defined-only", "-j", library).split())
    headers = "".join(path.read_text() for path in (prefix / "include/weft").glob("*.h"))
    declared = set(re.findall(r"^WEFT_API [^;]*?\b(weft_\w+)\(", headers, re.MULTILINE))
    assert exported == declared - {"weft_backend_main"}  # which outside backends define
    assert "soname: [libweft.so.0]" in run("readelf", "-d", library, LC_ALL="C")


@pytest.mark.parametrize("compiler", ["cc -std=c11 -xc", "c++ -std=c++17 -xc++"])
def test_headers_stand_alone(prefix, consumer, compiler):
    run(prefix / "bin/weft-embed", "weigh.comp", "-I.", "-DOFFSET=0", "-o", "weigh.h")
    for header in [*(prefix / "include/weft").glob("*.h"), "weigh.h"]:
        pathlib.Path("user").write_text(f'#include "{header}"\n')
        run(*compiler.split(), *STRICT, f"-I{prefix}/include", "user")


@pytest.mark.parametrize("compiler", ["cc -x c", "c++ -x c++ -std=c++20"])
def test_members_named_like_macros_and_keywords(prefix, consumer, compiler):
    pathlib.Path("odd.comp").write_text("""layout(binding = 0) buffer X { float x; };
        layout(push_constant) uniform P {
            uint SIZE_MAX, wchar_t, uint32_t, INT32_MIN, co_await, _Bool, WEFT_API, delta_t, X_MAX;
        };
        void main() { x = delta_t; }""")
    run(prefix / "bin/weft-embed", "odd.comp", "-o", "odd.h")
    pathlib.Path("user").write_text("""#include "odd.h"
        unsigned sum(odd_push p) { return p.SIZE_MAX_ + p.wchar_t_ + p.delta_t + p.X_MAX; }""")
    run(*compiler.split(), *STRICT, f"-I{prefix}/include", "user")


def test_a_colon_in_a_dependency(prefix, consumer):
    pathlib.Path("a:b").mkdir()
    pathlib.Path("bias.glsl").rename("a:b/bias.glsl")
    run(prefix / "bin/weft-embed", "weigh.comp", "-Ia:b", "-DOFFSET=0", "-o", "weigh.h")
    pathlib.Path("Makefile").write_text("include weigh.h.d\nweigh.h:\n\t@echo again\n")
    assert "again" not in run("make")
    assert "again" in run("make", "-W", "a:b/bias.glsl")


def test_command_and_its_manual(prefix, consumer):
    assert "__global__" in run(
        prefix / "bin/weft", "compile", "weigh.comp", "-I.", "-DOFFSET=0", "--target=cuda"
    )
    assert "\n.SH RUN\n" in (manual := (prefix / "share/man/man1/weft.1").read_text())
    assert r"\-\-groups X[,Y[,Z]]" in manual


def test_pkg_config(prefix, consumer):
    run("cc", "vector_add.c", *pkg_config(prefix, "--cflags", "--libs"))
    assert run("./a.out", LD_LIBRARY_PATH=library_folder(prefix)) == SUMS
    flags = pkg_config(prefix, "--cflags", "--libs", "--static")
    run("cc", "vector_add.c", *("-l:libweft.a" if flag == "-lweft" else flag for flag in flags))
    assert run("./a.out") == SUMS


def test_find_package_and_embedded_kernels(prefix, consumer):
    build_consumer(f"-DCMAKE_PREFIX_PATH={prefix}")
    pathlib.Path("bias.glsl").write_text("const int BIAS = 2000;\n")
    run("cmake", "--build", "build")
    assert run("build/embedded", LD_DEBUG="files", LD_DEBUG_OUTPUT="loaded").startswith("2099 ")
    loaded = next(consumer.glob("loaded.*")).read_text()
    assert "libvulkan" in loaded and "libshaderc" not in loaded


def test_debian_package(consumer):
    config = f"{BUILD}/CPackConfig.cmake"
    run("cpack", "--config", config, "-B", consumer, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd")
    (package,) = consumer.glob("weft_*.deb")
    needed = {part.split()[0] for part in run("dpkg-deb", "-f", package, "Depends").split(",")}
    assert {"libc6", "libcjson1", "libxxhash0", "libvulkan1", "ocl-icd-libopencl1"} <= needed
    run("dpkg-deb", "-x", package, "root")
    prefix = pathlib.Path("root/usr")
    run("cc", "vector_add.c", *pkg_config(prefix, "--cflags", "--libs"))
    assert run("./a.out", LD_LIBRARY_PATH=library_folder(prefix)) == SUMS
