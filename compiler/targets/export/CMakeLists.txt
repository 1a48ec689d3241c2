# Opened at run time. Without its header there is no export and no OpenGL ES.
find_path(SPIRV_CROSS_INCLUDE_DIR spirv_cross/spirv_cross_c.h)
find_library(SPIRV_CROSS_LIBRARY spirv-cross-c-shared)
if(SPIRV_CROSS_INCLUDE_DIR)
    target_include_directories(weft_objects SYSTEM PRIVATE ${SPIRV_CROSS_INCLUDE_DIR})
    set_source_files_properties(cross.c TARGET_DIRECTORY weft_objects
        PROPERTIES COMPILE_DEFINITIONS WF_HAS_SPIRV_CROSS)
endif()
