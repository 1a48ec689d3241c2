# Embeds files of any folder, under their names there.
function(embed_from folder symbol)
    set(CMAKE_CURRENT_SOURCE_DIR ${folder})
    weft_embed(weft_conformance_kernels ${symbol} ${ARGN})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    *.comp *.glsl *.hlsl *.wgsl *.cl *.cu)
list(FILTER sources EXCLUDE REGEX ^sources/)
embed_from(${CMAKE_CURRENT_SOURCE_DIR} wf_suite_sources ${sources})

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sources/*)
embed_from(${CMAKE_CURRENT_SOURCE_DIR} wf_suite_c_sources ${sources})
list(FILTER sources EXCLUDE REGEX "[.]h$")
# SPIRV-Tools is as old as the Vulkan headers, and validates no matrices that they lack.
file(STRINGS ${VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h has_matrices REGEX VK_KHR_shader_bfloat16)
if(NOT has_matrices)
    list(FILTER sources EXCLUDE REGEX matrices)
endif()
weft_embed_modules(weft_conformance_kernels wf_suite_c_modules ${sources})

set(examples ${PROJECT_SOURCE_DIR}/examples/kernels)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${examples} ${examples}/*.comp ${examples}/*.glsl)
embed_from(${examples} wf_suite_examples ${sources})

# SPIR-V that Weft's front end would not give: written by hand, or optimised into phis and swaps.
# The versions of Vulkan cover SPIR-V 1.0, with its BufferBlock, to 1.6.
find_program(GLSLC_PROGRAM glslc)
find_program(SPIRV_AS_PROGRAM spirv-as)
file(GLOB_RECURSE headers *.glsl)
set(modules "")

function(add_module source vulkan)
    cmake_path(REPLACE_EXTENSION source .spv OUTPUT_VARIABLE module)
    cmake_path(GET source PARENT_PATH folder)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    if(source MATCHES "spvasm$")
        set(tool ${SPIRV_AS_PROGRAM} --target-env vulkan${vulkan})
    else()
        set(tool ${GLSLC_PROGRAM} --target-env=vulkan${vulkan} -O ${ARGN})
    endif()
    add_custom_command(OUTPUT ${module}
        COMMAND ${tool} ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${module}
        DEPENDS ${source} ${headers} VERBATIM)
    set(modules ${modules} ${module} PARENT_SCOPE)
endfunction()

if(GLSLC_PROGRAM AND SPIRV_AS_PROGRAM)
    add_module(tables/bits.comp 1.1 -DBITS=32)
    add_module(tables/composite.comp 1.3)
    add_module(tables/flow.comp 1.2)
    add_module(tables/layout.comp 1.0)
    add_module(language/entry_points.spvasm 1.3)
    add_module(language/pointer_compare.spvasm 1.2)
    add_module(language/phis.spvasm 1.0)
    add_module(language/variable_pointers.spvasm 1.1)
else()
    message(STATUS "No glslc or spirv-as: the conformance cases of SPIR-V modules will be skipped")
endif()
embed_from(${CMAKE_CURRENT_BINARY_DIR} wf_suite_modules ${modules})
