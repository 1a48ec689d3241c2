# For scripts/cross: builds shaderc's DLL from the source packages in SOURCES. Distributions take
# its three parts apart, and this puts them back into one project.
cmake_minimum_required(VERSION 3.22)
project(shaderc_for_windows LANGUAGES C CXX)

set(SPIRV-Headers_SOURCE_DIR ${CMAKE_INSTALL_PREFIX})
foreach(option SPIRV_SKIP_EXECUTABLES SPIRV_SKIP_TESTS SHADERC_SKIP_TESTS SHADERC_SKIP_EXAMPLES
        SHADERC_SKIP_COPYRIGHT_CHECK ENABLE_PCH)
    set(${option} ON CACHE BOOL "")
endforeach()
foreach(option SPIRV_WERROR SHADERC_ENABLE_WERROR_COMPILE ENABLE_GLSLANG_BINARIES ENABLE_SPVREMAPPER
        ENABLE_CTEST BUILD_EXTERNAL)
    set(${option} OFF CACHE BOOL "")
endforeach()
foreach(part spirv-tools glslang shaderc)
    add_subdirectory(${SOURCES}/${part} ${part} EXCLUDE_FROM_ALL)
endforeach()

target_precompile_headers(SPIRV-Tools-static PRIVATE ${SOURCES}/spirv-tools/source/pch_source.h)
target_precompile_headers(SPIRV-Tools-opt PRIVATE ${SOURCES}/spirv-tools/source/opt/pch_source_opt.h)
# Only HLSL passes through the optimizer, which is the largest part by far.
target_compile_options(SPIRV-Tools-opt PRIVATE -Og)
set_target_properties(shaderc PROPERTIES PREFIX "" OUTPUT_NAME shaderc_shared EXCLUDE_FROM_ALL OFF)

install(TARGETS SPIRV-Tools-static shaderc)
install(DIRECTORY ${SOURCES}/spirv-tools/include/spirv-tools
    ${SOURCES}/shaderc/libshaderc/include/shaderc TYPE INCLUDE)
