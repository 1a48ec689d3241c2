target_sources(weft_objects PRIVATE library.c quirks.c source.c transfer.c)

# The kernel for copies and fills is compiled now, so that using it needs no shaderc.
set(transfer_spirv ${CMAKE_CURRENT_BINARY_DIR}/transfer.spv.inc)
add_custom_command(OUTPUT ${transfer_spirv}
    COMMAND ${GLSLC} --target-env=vulkan1.1 -mfmt=c transfer.comp -o ${transfer_spirv}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} DEPENDS transfer.comp VERBATIM)
add_custom_target(weft_transfer_spirv DEPENDS ${transfer_spirv})
add_dependencies(weft_objects weft_transfer_spirv)
set_property(SOURCE transfer.c TARGET_DIRECTORY weft_objects
    PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(cuhip)
add_subdirectory(cuda)
add_subdirectory(gles)
add_subdirectory(hip)
add_subdirectory(opencl)
add_subdirectory(vulkan)
add_subdirectory(webgpu)
