target_sources(weft_objects PRIVATE library.c quirks.c source.c transfer.c)

# The backends' own kernels are compiled now, so that using them needs no shaderc. NAME.c includes
# NAME.comp as NAME.spv.inc.
foreach(path transfer vulkan/texture)
    cmake_path(GET path FILENAME name)
    set(spirv ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv.inc)
    add_custom_command(OUTPUT ${spirv}
        COMMAND ${GLSLC} --target-env=vulkan1.1 -mfmt=c ${path}.comp -o ${spirv}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} DEPENDS ${path}.comp VERBATIM)
    add_custom_target(weft_${name}_spirv DEPENDS ${spirv})
    add_dependencies(weft_objects weft_${name}_spirv)
    set_property(SOURCE ${path}.c TARGET_DIRECTORY weft_objects
        PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

add_subdirectory(cuhip)
add_subdirectory(cuda)
add_subdirectory(gles)
add_subdirectory(hip)
add_subdirectory(opencl)
add_subdirectory(vulkan)
add_subdirectory(webgpu)
