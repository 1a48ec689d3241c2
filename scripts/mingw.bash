# Builds Weft's dependencies for Windows, from the distribution's source packages, into
# .deps/mingw. Each is built once. For scripts/cross.
# shellcheck shell=bash disable=SC2154 # setup.bash sets deps

mingw=x86_64-w64-mingw32
mingw_root=$deps/mingw

# configure_for_windows PROJECT_FOLDER BUILD_FOLDER [CMAKE_OPTION...]
configure_for_windows() {
    cmake -S "$1" -B "$2" -G Ninja --log-level=ERROR -Wno-dev -Wno-deprecated --no-warn-unused-cli \
        -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 \
        "-DCMAKE_C_COMPILER=$mingw-gcc-posix" "-DCMAKE_CXX_COMPILER=$mingw-g++-posix" \
        "-DCMAKE_FIND_ROOT_PATH=$mingw_root;/usr/$mingw" -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER \
        -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY \
        "-DZLIB_LIBRARY=/usr/$mingw/lib/libz.a" "${@:3}" >/dev/null
}

# unpack_sources NAME...: uses an apt state of its own, so that the system stays as it is.
unpack_sources() {
    local name state=$mingw_root/apt
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
    for name; do
        [[ ! -d $mingw_root/src/$name ]] || continue
        if [[ ! -f $state/updated ]]; then
            mkdir -p "$state/lists/partial" "$mingw_root/src"
            # shellcheck disable=SC2016 # apt expands these
            apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
                'Created-By: Packages' "Origin: $(dpkg-vendor --query Vendor)" |
                sort -u >"$state/sources.list"
            "${apt[@]}" update
            touch "$state/updated"
        fi
        (cd "$state" && "${apt[@]}" source --only-source --download-only "$name")
        rm -rf "$state/unpacked"
        dpkg-source -q --no-copy -x "$state/$name"_*.dsc "$state/unpacked" >/dev/null 2>&1
        mv "$state/unpacked" "$mingw_root/src/$name"
    done
}

# install_dependency NAME PROJECT_FOLDER [CMAKE_OPTION...]
install_dependency() {
    local folder=$mingw_root/build/$1
    [[ ! -f $mingw_root/installed/$1 ]] || return 0
    say "Building $1 for Windows"
    configure_for_windows "$2" "$folder" "-DCMAKE_INSTALL_PREFIX=$mingw_root" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O1 -DNDEBUG" \
        -DCMAKE_SHARED_LINKER_FLAGS="-static -s" -DBUILD_SHARED_LIBS=OFF "${@:3}"
    build "$folder" install
    touch "$mingw_root/installed/$1"
    rm -rf "$folder"
}

install_mingw_dependencies() {
    local name src=$mingw_root/src
    install_build_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev dpkg-dev python3
    mkdir -p "$mingw_root"/{include,installed}
    for name in CL spirv vk_video vulkan; do # These are headers alone, the same on every system.
        ln -sfn "/usr/include/$name" "$mingw_root/include"
    done
    unpack_sources xxhash cjson cmocka libpng1.6 pcre2 spirv-tools glslang shaderc spirv-cross
    install_dependency xxhash "$src/xxhash/cmake_unofficial" -DXXHASH_BUILD_XXHSUM=OFF
    install_dependency cjson "$src/cjson" -DENABLE_{CJSON_TEST,CUSTOM_COMPILER_FLAGS}=OFF \
        -DENABLE_PUBLIC_SYMBOLS=OFF -DENABLE_HIDDEN_SYMBOLS=ON
    install_dependency cmocka "$src/cmocka" -DWITH_EXAMPLES=OFF
    install_dependency libpng "$src/libpng1.6" -DPNG_{SHARED,TESTS,EXECUTABLES}=OFF
    install_dependency shaderc cmake/windows/shaderc "-DSOURCES=$src"
    install_dependency pcre2 "$src/pcre2" -DPCRE2_BUILD_{PCRE2GREP,TESTS}=OFF
    install_dependency spirv-cross "$src/spirv-cross" -DSPIRV_CROSS_SHARED=ON \
        -DSPIRV_CROSS_{STATIC,CLI,ENABLE_TESTS,ENABLE_CPP,ENABLE_REFLECT}=OFF
}

# copy_mingw_licenses FOLDER: those of all that the bundle holds, linked in or beside it.
copy_mingw_licenses() {
    local source name
    for source in "$mingw_root"/src/*; do
        cp "$source/debian/copyright" "$1/${source##*/}.txt"
    done
    for name in libz-mingw-w64-dev mingw-w64-common gcc-mingw-w64-base; do
        cp "/usr/share/doc/$name/copyright" "$1/$name.txt"
    done
}
