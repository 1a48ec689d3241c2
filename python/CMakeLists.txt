# The Python package. `pip install` builds it for a wheel, with the library linked in. A plain build
# puts it in build/python/, on the shared library, where Python's headers are installed.
find_package(Python3 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python3_Development.Module_FOUND)
    if(SKBUILD)
        message(FATAL_ERROR "The Python package needs Python's headers (python3-dev)")
    endif()
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
add_library(weft_python MODULE ${sources})
target_include_directories(weft_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_python PRIVATE Python3::Module)
set_target_properties(weft_python PROPERTIES PREFIX "" OUTPUT_NAME _weft SUFFIX .abi3.so
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/weft INSTALL_RPATH $ORIGIN/lib)

if(SKBUILD)
    target_link_libraries(weft_python PRIVATE weft::static)
    target_link_options(weft_python PRIVATE -Wl,--exclude-libs,ALL)
    install(TARGETS weft_python DESTINATION weft)
    weft_install_toolchain(weft/lib)
else()
    target_link_libraries(weft_python PRIVATE weft::weft)
    file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} weft/*.py)
    foreach(module IN LISTS modules)
        configure_file(${module} ${module} COPYONLY)
    endforeach()
endif()
