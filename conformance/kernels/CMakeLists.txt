# Embeds files of any folder, under their names there.
function(embed_from folder symbol)
    set(CMAKE_CURRENT_SOURCE_DIR ${folder})
    weft_embed(weft_conformance_kernels ${symbol} ${ARGN})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    *.comp *.glsl *.hlsl *.cl *.cu)
embed_from(${CMAKE_CURRENT_SOURCE_DIR} wf_suite_sources ${sources})

set(examples ${PROJECT_SOURCE_DIR}/examples/kernels)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${examples} ${examples}/*.comp ${examples}/*.glsl)
embed_from(${examples} wf_suite_examples ${sources})

# SPIR-V that no front end would give us: written by hand, or optimised into phis and swaps.
find_program(GLSLC_PROGRAM glslc)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.spvasm)
list(APPEND sources)
if(NOT GLSLC_PROGRAM)
    message(STATUS "No glslc: the conformance cases that need SPIR-V modules will be skipped")
    set(sources "")
endif()
file(GLOB headers *.glsl)
set(modules "")
foreach(source IN LISTS sources)
    cmake_path(REPLACE_EXTENSION source .spv OUTPUT_VARIABLE module)
    set(flags --target-env=vulkan1.1)
    if(source MATCHES "[.]comp$")
        list(APPEND flags -O)
    endif()
    add_custom_command(OUTPUT ${module}
        COMMAND ${GLSLC_PROGRAM} ${flags} ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${module}
        DEPENDS ${source} ${headers} VERBATIM)
    list(APPEND modules ${module})
endforeach()
embed_from(${CMAKE_CURRENT_BINARY_DIR} wf_suite_modules ${modules})
