# Each folder with a CMakeLists.txt adds its tests. scripts/test runs them all in the plain build,
# those labelled "sanitize" under ASan and UBSan too, and the conformance suite on each driver.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
find_package(Python3 3.10 COMPONENTS Interpreter)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()

foreach(backend vulkan opencl)
    add_test(NAME example/vector-add/${backend} COMMAND vector_add)
    set_tests_properties(example/vector-add/${backend} PROPERTIES
        ENVIRONMENT WEFT_DEVICE=${backend} PASS_REGULAR_EXPRESSION "^11 22 33\n$")
endforeach()
add_test(NAME example/image-filter COMMAND image_filter vulkan)
