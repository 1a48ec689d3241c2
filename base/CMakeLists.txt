target_sources(weft_objects PRIVATE architecture.c bytes.c cache.c digest.c dump.c error.c format.c
    names.c platform.c stack.c worker.c)
set_source_files_properties(names.c TARGET_DIRECTORY weft_objects
    PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")

# weft_program is what a command needs from the system, and weft_posix what an example does.
add_library(weft_program STATIC)
add_library(weft_posix INTERFACE)
target_include_directories(weft_program PUBLIC ..)
target_link_libraries(weft_program PUBLIC weft_posix)

if(WIN32)
    # The library and each program have their own copy of these.
    add_library(weft_win32 OBJECT library_names.c windows/files.c windows/launch.c
        windows/libraries.c windows/signals.c windows/text.c)
    add_library(weft_start OBJECT windows/start.c windows/utf8.rc)
    target_include_directories(weft_win32 PRIVATE ..)
    target_include_directories(weft_start PRIVATE ..)
    target_sources(weft_objects PRIVATE windows/lifecycle.c windows/process.c windows/system.c)
    target_sources(weft PRIVATE $<TARGET_OBJECTS:weft_win32>)
    target_sources(weft_static PRIVATE $<TARGET_OBJECTS:weft_win32>)

    add_library(weft_win32_archive STATIC $<TARGET_OBJECTS:weft_win32>)
    set_target_properties(weft_win32_archive PROPERTIES LINKER_LANGUAGE C)
    target_link_libraries(weft_posix INTERFACE weft_win32_archive)
    target_sources(weft_posix INTERFACE
        "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:weft_start>>")
    target_sources(weft_program PRIVATE program/windows.c)
else()
    target_sources(weft_objects PRIVATE posix/lifecycle.c posix/process.c posix/system.c)
    target_sources(weft_program PRIVATE program/posix.c)
    if(APPLE)
        target_sources(weft_objects PRIVATE posix/macos.c)
    else()
        target_sources(weft_objects PRIVATE posix/linux.c)
    endif()
    if(APPLE OR ANDROID)
        target_sources(weft_objects PRIVATE library_names.c)
    else()
        target_sources(weft_program PRIVATE program/linux.c)
    endif()
endif()
