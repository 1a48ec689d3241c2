# Installs and builds, for the scripts beside it. Sourcing it enters the repository's root.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

deps=$PWD/.deps
conda=$(type -P micromamba mamba conda | head -n 1 || true)

say() {
    printf '== %s\n' "$*"
}

# install_packages NAME...: installs those of the distribution's packages that are missing.
install_packages() {
    local name missing=() as_root=()
    if ! type -P apt-get >/dev/null; then
        say "No apt-get here; assuming that the equivalents of these are installed: $*"
        return
    fi
    for name; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] ||
            missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# has_environment NAME: conda writes the history last, so an interrupted install does not count.
has_environment() {
    [[ -s $deps/$1/conda-meta/history ]]
}

# install_environment NAME PACKAGE...: makes .deps/NAME from conda-forge; fails if it cannot.
install_environment() {
    local name=$1
    shift
    has_environment "$name" && return
    [[ $conda ]] || return 1
    say "Installing $* from conda-forge into .deps/$name"
    rm -rf "${deps:?}/$name"
    "$conda" create -q -y -p "$deps/$name" --override-channels -c conda-forge "$@" >/dev/null
}

library_packages=(
    libshaderc-dev glslang-dev spirv-tools spirv-headers libvulkan-dev opencl-c-headers
    ocl-icd-opencl-dev libcjson-dev libpcre2-dev libcmocka-dev libpng-dev libxxhash-dev libspirv-cross-c-shared-dev libegl-dev libgles-dev
)

install_build_packages() {
    install_packages build-essential cmake ninja-build glslc "${library_packages[@]}" "$@"
}

install_current_toolchain() {
    install_environment toolchain shaderc spirv-tools spirv-headers libvulkan-headers
}

# install_slang PIP: makes .deps/slang from its makers' wheel, which has the compiler's library.
install_slang() {
    local folder=$deps/slang
    [[ ! -e $folder/libslang-compiler.so ]] || return 0
    say "Installing Slang from PyPI into .deps/slang"
    rm -rf "$folder"
    "$1" install -q --disable-pip-version-check --no-deps --no-compile --only-binary :all: \
        --target "$folder" slangtorch==1.3.22 || return
    ln -sr "$folder"/slangtorch/bin/libslang-compiler.so.* "$folder/libslang-compiler.so"
}

# Takes a current shaderc and Vulkan headers only if the distribution's are too old.
install_toolchain_if_needed() {
    grep -qs VK_KHR_cooperative_matrix /usr/include/vulkan/vulkan_core.h ||
        install_current_toolchain ||
        say "Building without cooperative matrices: the installed shaderc and Vulkan headers" \
            "predate them, and current ones need micromamba, mamba or conda."
}

install_webgpu() {
    install_environment webgpu wgpu-native=27 webgpu-headers || true
}

# cached FOLDER NAME: the value of a CMake variable in that build.
cached() {
    sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"
}

# opened_libraries FOLDER: the libraries that this build opens at run time, which ldd does not list.
opened_libraries() {
    local name
    [[ -z $(cached "$1" SHADERC_LOADS) ]] || cached "$1" SHADERC_LIBRARY
    for name in VULKAN_LIBRARY SPIRV_CROSS_LIBRARY EGL_LIBRARY WGPU_LIBRARY; do
        [[ ! -f $(cached "$1" $name) ]] || cached "$1" $name
    done
}

# copy_libraries FOLDER FILE...: copies each, stripped, under the name by which it is loaded.
copy_libraries() {
    local folder=$1 file name
    shift
    for file; do
        name=$(patchelf --print-soname "$file")
        install -s "$file" "$folder/${name:-${file##*/}}"
    done
}

# NVIDIA's Vulkan driver opens libEGL by name, and finds a copy only if that is loaded already.
load_egl_with_vulkan() {
    [[ ! -f $1/libEGL.so.1 ]] || patchelf --add-needed libEGL.so.1 "$1/libvulkan.so.1"
}

# configure FOLDER [CMAKE_OPTION...]: a folder that is configured already keeps its settings.
configure() {
    local folder=$1 first=()
    shift
    if [[ ! -f $folder/CMakeCache.txt ]]; then
        first=(-G Ninja)
        if has_environment toolchain; then
            first+=("-DCMAKE_PREFIX_PATH=$deps/toolchain")
        fi
    fi
    cmake -S . -B "$folder" --log-level=WARNING "${first[@]}" "$@" >/dev/null
}

# build FOLDER [TARGET...]: shows the build's output only if it fails.
build() {
    local folder=$1 output
    shift
    output=$(cmake --build "$folder" --parallel "$(nproc)" --target "${@:-all}" 2>&1) ||
        { grep -v '^\[[0-9]' <<<"$output" >&2; return 1; }
}
