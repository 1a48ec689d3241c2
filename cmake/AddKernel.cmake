# weft_add_kernel(TARGET FILE [NAME name] [ENTRY entry] [DEFINES NAME=VALUE...] [INCLUDE_DIRS dir...])
#
# Compiles a kernel in any language at build time. TARGET's sources can then include "NAME.h",
# which has NAME_kernel(), the options for weft_kernel_create(), and the struct NAME_push for the push
# constants. NAME defaults to FILE's stem. When cross-compiling, set WEFT_EMBED to a weft-embed that
# runs on the build machine.
function(weft_add_kernel target file)
    cmake_parse_arguments(PARSE_ARGV 2 kernel "" "NAME;ENTRY" "DEFINES;INCLUDE_DIRS")
    if(kernel_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "weft_add_kernel: unknown arguments: ${kernel_UNPARSED_ARGUMENTS}")
    endif()
    cmake_path(ABSOLUTE_PATH file)
    if(NOT DEFINED kernel_NAME)
        cmake_path(GET file STEM stem)
        string(MAKE_C_IDENTIFIER "${stem}" kernel_NAME)
    endif()
    list(TRANSFORM kernel_DEFINES PREPEND --define= OUTPUT_VARIABLE options)
    foreach(folder IN LISTS kernel_INCLUDE_DIRS)
        cmake_path(ABSOLUTE_PATH folder)
        list(APPEND options "--include=${folder}")
    endforeach()
    if(DEFINED kernel_ENTRY)
        list(APPEND options "--entry=${kernel_ENTRY}")
    endif()
    if(NOT WEFT_EMBED)
        set(WEFT_EMBED weft::embed)
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels")
    set(header "${folder}/${kernel_NAME}.h")
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(OUTPUT "${header}" COMMAND ${WEFT_EMBED} "${file}" ${options} -o "${header}"
        DEPENDS "${file}" ${WEFT_EMBED} DEPFILE "${header}.d"
        COMMENT "Compiling kernel ${kernel_NAME}" VERBATIM)
    # A target of its own, because TARGET may be defined in another folder.
    add_custom_target(${target}_${kernel_NAME}_kernel DEPENDS "${header}")
    add_dependencies(${target} ${target}_${kernel_NAME}_kernel)
    target_include_directories(${target} PRIVATE "${folder}")
endfunction()
