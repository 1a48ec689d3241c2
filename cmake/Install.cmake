# What `cmake --install` and `cpack` make. The result can be moved to any prefix.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
set(private_folder ${CMAKE_INSTALL_LIBDIR}/weft)

weft_install_toolchain(${private_folder})
set_target_properties(weft PROPERTIES INSTALL_RPATH $ORIGIN/weft)
install(TARGETS weft weft_static EXPORT weft INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/weft TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
if(TARGET weft_embed_tool)
    set_target_properties(weft_embed_tool PROPERTIES INSTALL_RPATH $ORIGIN/${lib_from_bin})
    install(TARGETS weft_embed_tool EXPORT weft)
endif()
if(TARGET weft_command)
    set_target_properties(weft_command PROPERTIES INSTALL_RPATH $ORIGIN/${lib_from_bin})
    install(TARGETS weft_command)
endif()
if(TARGET weft_command AND NOT CMAKE_CROSSCOMPILING AND NOT WEFT_SANITIZE)
    set(script ${PROJECT_SOURCE_DIR}/cmake/package/Manual.cmake)
    add_custom_command(OUTPUT weft.1 DEPENDS weft_command ${script} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DWEFT=$<TARGET_FILE:weft_command> -DOUTPUT=weft.1
            -DVERSION=${PROJECT_VERSION} -P ${script})
    add_custom_target(weft_manual ALL DEPENDS weft.1)
    install(FILES ${PROJECT_BINARY_DIR}/weft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

# What a program that links the static library needs besides, for CMake and for pkg-config.
set(static_flags "")
foreach(library IN LISTS weft_libraries)
    if(library IN_LIST toolchain_libraries)
        cmake_path(GET library FILENAME name)
        set(path ${private_folder}/${name})
        target_link_libraries(weft_static INTERFACE $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${path}>)
        string(APPEND static_flags "\${prefix}/${path} -Wl,-rpath,\${prefix}/${private_folder} ")
    else()
        target_link_libraries(weft_static INTERFACE $<INSTALL_INTERFACE:${library}>)
        string(REGEX REPLACE "^([a-z].*)" "-l\\1" flag ${library})
        string(APPEND static_flags "${flag} ")
    endif()
endforeach()

install(EXPORT weft NAMESPACE weft:: FILE weftTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(weftConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/package/weftConfig.cmake cmake/AddKernel.cmake
    ${PROJECT_BINARY_DIR}/weftConfigVersion.cmake DESTINATION ${package_folder})
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
configure_file(cmake/package/weft.pc.in weft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/weft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Weft project")
    set(CPACK_PACKAGE_DESCRIPTION "The library, its headers and the weft command.")
    set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also runs ldconfig
    # dpkg-shlibdeps cannot see what is opened at run time.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libvulkan1, ocl-icd-libopencl1 | libopencl1")
    if(SHADERC_LOADS AND NOT SHADERC_LIBRARY IN_LIST toolchain_libraries)
        string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libshaderc1")
    endif()
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
        "mesa-vulkan-drivers | vulkan-icd | opencl-icd, libegl1, libspirv-cross-c-shared0")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS # for linking the static library
        "glslang-dev, libcjson-dev, libshaderc-dev, libxxhash-dev, spirv-tools")
    include(CPack)
endif()
