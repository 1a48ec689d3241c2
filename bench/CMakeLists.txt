add_library(weft_bench STATIC
    launches.c results.c script.c suite.c user_kernel.c
    harness/check.c harness/data.c harness/devices.c harness/filter.c harness/comparison.c
    harness/record.c harness/selection.c harness/trial.c
    report/analysis.c report/charts.c report/format.c report/markdown.c report/markup.c
    report/page.c report/rows.c report/table.c report/terminal.c
    areas/attention.c areas/command.c areas/python.c
    areas/calls.c areas/ceiling.c areas/dispatch.c areas/host.c areas/keys.c areas/library.c
    areas/matmul.c areas/memory.c areas/problems.c areas/spinner.c areas/translate.c
    areas/untuned.c
    baselines/clblast.c baselines/cub.c baselines/cublas.c baselines/cuda.c
    baselines/cuda_launches.c baselines/library.c baselines/opencl.c baselines/opencl_launches.c
    baselines/pytorch.c baselines/vulkan.c baselines/vulkan_translated.c baselines/vulkan_launches.c)
target_include_directories(weft_bench SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR})
target_link_libraries(weft_bench PUBLIC weft_job
    PRIVATE ${CJSON_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)
weft_embed(weft_bench wf_bench_files
    ../examples/kernels/add.comp kernels/add.cl kernels/add.cu
    ../examples/kernels/reduce.comp kernels/reduce.cl kernels/reduce.cu
    ../examples/kernels/matmul.comp kernels/matmul.cl kernels/matmul.cu
    kernels/step.comp kernels/step.cl kernels/step.cu kernels/step.wgsl
    kernels/random.comp kernels/scramble.glsl kernels/spin.comp kernels/summary.comp
    kernels/arithmetic.comp kernels/copy.comp
    areas/python.py baselines/pytorch.py report/head.html)
weft_embed_modules(weft_bench wf_bench_modules
    kernels/add.cu kernels/reduce.cu kernels/matmul.cu kernels/matmul.cl)

# CUB is the one baseline that cannot be loaded from an installed library, so it needs nvcc. CUB
# picks its tuning by the architecture that it is compiled for, and each takes a while.
find_program(NVCC nvcc PATHS /usr/local/cuda/bin)
set(WEFT_CUB_ARCHITECTURES 90 CACHE STRING "Chips for the CUB baseline; newer ones get PTX")
list(TRANSFORM WEFT_CUB_ARCHITECTURES
    REPLACE "(.+)" "--generate-code=arch=compute_\\1,code=[sm_\\1,compute_\\1]"
    OUTPUT_VARIABLE targets)
if(NVCC AND targets AND PROJECT_IS_TOP_LEVEL AND NOT WEFT_SANITIZE)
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
