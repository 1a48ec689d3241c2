# For a build by pip, which has no script around it: takes a current shaderc and wgpu-native from
# conda-forge as the scripts do, where micromamba, mamba or conda is installed.
option(WEFT_FETCH_TOOLCHAIN "Fetch what the system lacks into .deps/" ON)
find_program(BASH bash)
if(WEFT_FETCH_TOOLCHAIN AND BASH)
    execute_process(WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND ${BASH} -c
        "source scripts/setup.bash; install_toolchain_if_needed; install_webgpu")
    if(EXISTS ${PROJECT_SOURCE_DIR}/.deps/toolchain/conda-meta/history)
        list(APPEND CMAKE_PREFIX_PATH ${PROJECT_SOURCE_DIR}/.deps/toolchain)
    endif()
endif()
