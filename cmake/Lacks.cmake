# Finds what this build cannot do. Devices then do not offer those features, and `weft devices`
# prints the notes.
set(lacking_features 0)
set(notes "")

# Adds the features unless the build's GLSL compiler has the extension.
function(weft_require_extension extension features what)
    set(source ${PROJECT_BINARY_DIR}/CMakeFiles/${extension}.comp)
    file(WRITE ${source} "#version 460\n#extension ${extension} : require\nvoid main() {}\n")
    execute_process(COMMAND ${GLSLC} --target-env=vulkan1.2 ${source} -o ${source}.spv
        RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(failed)
        list(TRANSFORM features PREPEND WEFT_FEATURE_)
        list(JOIN features | bits)
        set(lacking_features "${lacking_features}|${bits}" PARENT_SCOPE)
        set(too_new ${too_new} ${what} PARENT_SCOPE)
    endif()
endfunction()

weft_require_extension(GL_KHR_cooperative_matrix "COOPERATIVE_MATRIX;ASYNC_COPY;WARPGROUP_MATRIX"
    "matrix units")
weft_require_extension(GL_EXT_bfloat16 BFLOAT16 "bfloat16 in kernels")
weft_require_extension(GL_EXT_nontemporal_keyword NONTEMPORAL_LOADS "nontemporal loads")
if(too_new)
    list(JOIN too_new ", " too_new)
    list(APPEND notes "${too_new}: its shaderc is too old. Install micromamba and build anew")
endif()
if(NOT WEFT_GLES)
    list(APPEND notes "OpenGL ES: install the headers of EGL, GLES and SPIRV-Cross, and build anew")
endif()
if(NOT WEFT_WEBGPU)
    list(APPEND notes "WebGPU: install wgpu-native 27 as docs/installing.md says, and build anew")
endif()

set_property(SOURCE core/device/registry.c TARGET_DIRECTORY weft_objects
    APPEND PROPERTY COMPILE_DEFINITIONS "WF_LACKING_FEATURES=(${lacking_features})")
# The notes as C's string literals, each with a comma after it.
set(WEFT_BUILD_NOTES "")
foreach(note IN LISTS notes)
    message(STATUS "This build lacks ${note}")
    string(APPEND WEFT_BUILD_NOTES "\"${note}\",")
endforeach()
