file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "(gles|webgpu)_launches.c$")
add_library(weft_bench STATIC ${sources})
target_include_directories(weft_bench SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR})
add_subdirectory(../examples/llm ${PROJECT_BINARY_DIR}/examples/llm)
target_link_libraries(weft_bench PUBLIC weft_job
    PRIVATE llm_model ${CJSON_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} kernels/* */*.py)
weft_embed(weft_bench wf_bench_files ${files} report/head.html
    ../examples/kernels/add.comp ../examples/kernels/reduce.comp ../examples/kernels/matmul.comp)
weft_embed_modules(weft_bench wf_bench_modules
    kernels/add.cu kernels/reduce.cu kernels/matmul.cu kernels/matmul.cl)

# CUB is the one baseline that cannot be loaded from an installed library, so it needs nvcc. CUB
# picks its tuning by the architecture that it is compiled for, and each takes a while.
find_program(NVCC nvcc PATHS /usr/local/cuda/bin)
set(WEFT_CUB_ARCHITECTURES 90 CACHE STRING "Chips for the CUB baseline; newer ones get PTX")
list(TRANSFORM WEFT_CUB_ARCHITECTURES
    REPLACE "(.+)" "--generate-code=arch=compute_\\1,code=[sm_\\1,compute_\\1]"
    OUTPUT_VARIABLE targets)
if(NVCC AND targets AND PROJECT_IS_TOP_LEVEL AND UNIX AND NOT WEFT_SANITIZE)
    # An nvcc may know neither these chips nor this system's compiler.
    execute_process(COMMAND ${NVCC} ${targets} -M -x cu /dev/null
        RESULT_VARIABLE nvcc_status OUTPUT_QUIET ERROR_QUIET)
endif()
if(nvcc_status EQUAL 0)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/baselines/cub.cu)
    set(module ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libweft-bench-cub.so)
    add_custom_command(OUTPUT ${module}
        COMMAND ${CMAKE_CUDA_COMPILER_LAUNCHER} ${NVCC} -O2 -std=c++17 -Xcompiler=-fPIC ${targets}
            -c ${source} -o cub.o
        COMMAND ${NVCC} -shared --no-device-link cub.o -o ${module}
        DEPENDS ${source} COMMENT "Building the CUB baseline" VERBATIM)
    add_custom_target(weft_bench_cub ALL DEPENDS ${module})
endif()

if(WEFT_WEBGPU)
    target_sources(weft_bench PRIVATE baselines/webgpu_launches.c)
    target_include_directories(weft_bench SYSTEM PRIVATE ${WGPU_INCLUDE_DIR})
    set_property(SOURCE areas/dispatch.c baselines/webgpu_launches.c
        APPEND PROPERTY COMPILE_DEFINITIONS WF_WGPU_PATH="${WGPU_LIBRARY}")
endif()
if(WEFT_GLES)
    target_sources(weft_bench PRIVATE baselines/gles_launches.c)
    set_property(SOURCE areas/dispatch.c APPEND PROPERTY COMPILE_DEFINITIONS WF_HAS_GLES)
endif()
