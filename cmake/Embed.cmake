# weft_embed(TARGET SYMBOL FILE...) builds text files into TARGET as
#     const weft_source SYMBOL[];
#     const size_t SYMBOL_count;
# Each entry has `code`, `size` and, as `path`, the name relative to the current folder. The array
# can serve as weft_kernel_options.headers.
if(CMAKE_SCRIPT_MODE_FILE)
    set(arrays "")
    set(entries "")
    set(index 0)
    foreach(name IN LISTS FILES)
        file(READ ${FOLDER}/${name} hex HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
        string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
        string(APPEND entries
            "    {.path = \"${name}\", .code = file${index}, .size = sizeof file${index} - 1},\n")
        math(EXPR index "${index} + 1")
    endforeach()
    file(WRITE ${OUTPUT} "#include <weft/weft.h>\n${arrays}"
        "const weft_source ${SYMBOL}[] = {\n${entries}};\nconst size_t ${SYMBOL}_count = ${index};\n")
    return()
endif()

function(weft_embed target symbol)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DSYMBOL=${symbol} "-DFILES=${ARGN}"
            -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        COMMENT "Embedding ${symbol}" VERBATIM)
    add_custom_target(${symbol}_source DEPENDS ${output})
    add_dependencies(${target} ${symbol}_source)
    target_sources(${target} PRIVATE ${output})
endfunction()

# weft_embed_modules(TARGET SYMBOL FILE...) is the same for the SPIR-V modules of kernels in CUDA, HIP
# or OpenCL C, each named FILE.spv, so that they run where there is no clang. The array is empty if
# the build has none either.
function(weft_embed_modules target symbol)
    find_program(WEFT_CLANG NAMES clang-23 clang-22)
    set(modules "")
    set(tool ${WEFT_EMBED})
    if(NOT tool AND NOT CMAKE_CROSSCOMPILING)
        set(tool weft_embed_tool)
        set(library weft)
    endif()
    if(WEFT_CLANG AND tool AND NOT WEFT_SANITIZE MATCHES thread)
        list(TRANSFORM ARGN APPEND .spv OUTPUT_VARIABLE modules)
    endif()
    foreach(module IN LISTS modules)
        cmake_path(REMOVE_EXTENSION module LAST_ONLY OUTPUT_VARIABLE source)
        cmake_path(GET module PARENT_PATH folder)
        set(output ${CMAKE_CURRENT_BINARY_DIR}/${module})
        file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
        add_custom_command(OUTPUT ${output}
            COMMAND ${tool} ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
            DEPENDS ${source} ${tool} ${library} DEPFILE ${output}.d VERBATIM)
    endforeach()
    set(CMAKE_CURRENT_SOURCE_DIR ${CMAKE_CURRENT_BINARY_DIR})
    weft_embed(${target} ${symbol} ${modules})
endfunction()
