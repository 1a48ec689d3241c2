add_subdirectory(clang/include)
add_subdirectory(hlsl)

# Slang is opened at run time. The last place that is tried is where the scripts install it.
find_library(SLANG_LIBRARY slang-compiler HINTS ${PROJECT_SOURCE_DIR}/.deps/slang)
if(SLANG_LIBRARY)
    set_source_files_properties(slang/library.c TARGET_DIRECTORY weft_objects
        PROPERTIES COMPILE_DEFINITIONS WF_SLANG_PATH="${SLANG_LIBRARY}")
endif()

# Debian 12's libshaderc leaves glslang's symbols undefined, so no program but glslc can load it.
# Where that is so, the static libraries of libshaderc-dev, glslang-dev and spirv-tools stand in.
include(CheckCSourceCompiles)
find_library(SHADERC_LIBRARY NAMES shaderc shaderc_shared NAMES_PER_DIR REQUIRED)
if(TARGET ${SHADERC_LIBRARY}) # vcpkg's, which is static
    target_link_libraries(weft_objects PUBLIC ${SHADERC_LIBRARY})
    return()
endif()
set(CMAKE_REQUIRED_LIBRARIES ${SHADERC_LIBRARY})
check_c_source_compiles(
    "void *shaderc_compiler_initialize(void); int main(void) { return !shaderc_compiler_initialize(); }"
    SHADERC_LOADS)
if(SHADERC_LOADS)
    file(REAL_PATH ${SHADERC_LIBRARY} shaderc_path)
    if(WIN32) # What was found is an import library, and the DLL goes by its name.
        set(shaderc_path shaderc_shared.dll)
    endif()
    set_source_files_properties(shaderc.c TARGET_DIRECTORY weft_objects
        PROPERTIES COMPILE_DEFINITIONS WF_SHADERC_PATH="${shaderc_path}")
else()
    foreach(part shaderc_combined SPIRV glslang MachineIndependent GenericCodeGen OGLCompiler
            OSDependent SPIRV-Tools-opt SPIRV-Tools)
        find_library(SHADERC_PART_${part} lib${part}.a REQUIRED)
        target_link_libraries(weft_objects PUBLIC ${SHADERC_PART_${part}})
    endforeach()
endif()
