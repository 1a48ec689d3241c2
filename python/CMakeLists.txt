# The Python package. `pip install` builds it for a wheel, which holds the library and the command
# too. A plain build puts it in build/python/, where Python's headers are installed.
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
target_link_libraries(weft_python PRIVATE Python3::Module weft::weft)
set_target_properties(weft_python PROPERTIES PREFIX "" OUTPUT_NAME _weft SUFFIX .abi3.so
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/weft INSTALL_RPATH $ORIGIN/lib)

if(SKBUILD)
    # The library also looks where NVIDIA's packages of NVRTC install it.
    set(nvidia $ORIGIN/../../nvidia)
    set_target_properties(weft PROPERTIES VERSION 0
        INSTALL_RPATH "$ORIGIN;${nvidia}/cu13/lib;${nvidia}/cuda_nvrtc/lib")
    install(TARGETS weft LIBRARY DESTINATION weft/lib NAMELINK_SKIP)
    install(TARGETS weft_python DESTINATION weft)
    weft_install_toolchain(weft/lib)
    if(WEFT_WEBGPU)
        install(FILES ${WGPU_LIBRARY} DESTINATION weft/lib)
    endif()
    if(WEFT_COMMAND)
        add_dependencies(weft_python weft_command)
        set_target_properties(weft_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
        install(TARGETS weft_command DESTINATION weft/bin)
    endif()
else()
    file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} weft/*.py)
    foreach(module IN LISTS modules)
        configure_file(${module} ${module} COPYONLY)
    endforeach()
endif()
