# Finds what the library is built against. To use other builds than the system's, such as a current
# shaderc, name their folder in CMAKE_PREFIX_PATH.
find_package(Threads REQUIRED)

# With vcpkg and on Windows, only a library's CMake package knows which flags and other libraries it
# needs. Sets `variable` to the first of the targets that the package has, and the searches below
# then leave it alone.
function(weft_find_package variable package)
    if(WIN32 OR VCPKG_TOOLCHAIN)
        find_package(${package} CONFIG QUIET)
        foreach(target IN LISTS ARGN)
            if(TARGET ${target})
                set(${variable} ${target} PARENT_SCOPE)
                return()
            endif()
        endforeach()
    endif()
endfunction()

weft_find_package(SPIRV_TOOLS_LIBRARY SPIRV-Tools SPIRV-Tools-static SPIRV-Tools)
weft_find_package(XXHASH_LIBRARY xxHash xxHash::xxhash)
weft_find_package(CJSON_LIBRARY cJSON cjson)
weft_find_package(CMOCKA_LIBRARY cmocka cmocka::cmocka)
weft_find_package(SHADERC_LIBRARY unofficial-shaderc unofficial::shaderc::shaderc)
if(WIN32) # which has no regular expressions of its own
    find_path(PCRE2_INCLUDE_DIR pcre2posix.h REQUIRED)
    include_directories(SYSTEM ${PCRE2_INCLUDE_DIR})
    find_library(REGEX_LIBRARY pcre2-posix REQUIRED)
    find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
    list(APPEND REGEX_LIBRARY ${PCRE2_LIBRARY})
    if(NOT PCRE2_LIBRARY MATCHES "[.]dll[.]a$")
        add_compile_definitions(PCRE2_STATIC)
    endif()
endif()

find_path(SHADERC_INCLUDE_DIR shaderc/shaderc.h REQUIRED)
find_path(SPIRV_HEADERS_INCLUDE_DIR spirv/unified1/spirv.h REQUIRED)
find_path(SPIRV_TOOLS_INCLUDE_DIR spirv-tools/libspirv.h REQUIRED)
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_program(GLSLC glslc REQUIRED)
find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)
if(WEFT_COMMAND)
    find_library(CMOCKA_LIBRARY cmocka REQUIRED)
endif()

# These two are opened at run time, not linked; scripts/bundle copies them.
find_library(SHADERC_LIBRARY NAMES shaderc shaderc_shared NAMES_PER_DIR REQUIRED)
find_library(VULKAN_LIBRARY vulkan)

# The run path makes dlopen() find the shaderc whose headers were used.
cmake_path(GET SHADERC_LIBRARY PARENT_PATH shaderc_folder)
if(NOT shaderc_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND CMAKE_BUILD_RPATH ${shaderc_folder})
endif()
if(WEFT_SANITIZE) # Sanitizers call dlopen() on our behalf, and only DT_RPATH reaches that far.
    add_link_options(-Wl,--disable-new-dtags)
endif()

add_library(weft_dependencies INTERFACE)
target_include_directories(weft_dependencies SYSTEM INTERFACE
    ${SHADERC_INCLUDE_DIR} ${SPIRV_HEADERS_INCLUDE_DIR} ${SPIRV_TOOLS_INCLUDE_DIR}
    ${VULKAN_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(weft_dependencies INTERFACE
    ${SPIRV_TOOLS_LIBRARY} ${XXHASH_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

# Older headers define this constant in every C file that includes them.
file(STRINGS ${SPIRV_TOOLS_INCLUDE_DIR}/spirv-tools/libspirv.h defines_a_global
    REGEX "^const uint32_t kDefaultMaxIdBound")
if(defines_a_global)
    target_compile_definitions(weft_dependencies INTERFACE
        "kDefaultMaxIdBound=__attribute__((weak)) kDefaultMaxIdBound")
endif()

# Sets `weft_libraries` to all that the library links, as paths and plain names, and
# `toolchain_libraries` to the shared ones, shaderc included, that are not the system's. Installs
# those, with what they load from their own folders, into `destination`.
function(weft_install_toolchain destination)
    get_target_property(direct weft_objects INTERFACE_LINK_LIBRARIES)
    get_target_property(common weft_dependencies INTERFACE_LINK_LIBRARIES)
    set(libraries ${direct} ${common} stdc++ pthread)
    list(FILTER libraries EXCLUDE REGEX "::|^weft_dependencies$")
    set(toolchain "")
    foreach(library IN LISTS libraries SHADERC_LIBRARY)
        cmake_path(GET library PARENT_PATH folder)
        cmake_path(IS_PREFIX CMAKE_INSTALL_PREFIX "${folder}" is_installed)
        if(library MATCHES "\\.so$" AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES
                AND NOT is_installed)
            list(APPEND toolchain ${library})
            install(CODE "
                file(GET_RUNTIME_DEPENDENCIES LIBRARIES [[${library}]] RESOLVED_DEPENDENCIES_VAR all
                    PRE_EXCLUDE_REGEXES [[^(ld-|lib(c|m|dl|rt|pthread|gcc_s|stdc..)\\.so)]]
                    POST_EXCLUDE_REGEXES [[^(/usr)?/lib]])
                file(INSTALL [[${library}]] \${all} FOLLOW_SYMLINK_CHAIN TYPE SHARED_LIBRARY
                    DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${destination}\")")
        endif()
    endforeach()
    set(weft_libraries ${libraries} PARENT_SCOPE)
    set(toolchain_libraries ${toolchain} PARENT_SCOPE)
endfunction()
