# Builds the operation library for chips that this machine lacks. See docs/chips.md.
if(WEFT_SANITIZE OR NOT Python3_FOUND)
    return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB workloads CONFIGURE_DEPENDS workloads/*.c)
add_executable(build_library build_library.c ${workloads})
target_include_directories(build_library PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(build_library PRIVATE weft)

# A stand-in for a driver: the sources that follow become NAME/libLIBRARY.so.VERSION.
function(add_stand_in name library version)
    add_library(chips_${name} MODULE report.c ${ARGN})
    target_include_directories(chips_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    set_target_properties(chips_${name} PROPERTIES OUTPUT_NAME ${library} SUFFIX .so.${version}
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name} C_VISIBILITY_PRESET default)
    target_link_options(chips_${name} PRIVATE LINKER:-soname,lib${library}.so.${version})
    add_dependencies(build_library chips_${name})
endfunction()

# The whole library for a chip of chips.py is a long test. Any globs of workloads make a short one.
function(add_chip chip)
    set(run Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/chips.py ${CMAKE_CURRENT_BINARY_DIR})
    set(tests chips/${chip})
    add_test(NAME chips/${chip} COMMAND ${run} ${chip})
    set_tests_properties(chips/${chip} PROPERTIES LABELS long)
    if(ARGN)
        add_test(NAME chips/${chip}/slice COMMAND ${run} ${chip} ${ARGN})
        list(APPEND tests chips/${chip}/slice)
    endif()
    set_tests_properties(${tests} PROPERTIES SKIP_RETURN_CODE 77
        ENVIRONMENT ROCM_PATH=${WEFT_ROCM_DIR})
endfunction()

add_stand_in(cuda cuda 1 cuda.c)
add_chip(nvrtc12-sm_61 scan/* histogram/* sort/u32 texture/*)
add_chip(nvrtc13-sm_86 matmul/f16 matmul/i8 attention/f16-128)
foreach(chip 12-sm_75 12-sm_86 12-sm_89 12-sm_100 12-sm_120 13-sm_75 13-sm_80
        13-sm_89 13-sm_90 13-sm_100 13-sm_120)
    add_chip(nvrtc${chip})
endforeach()

add_executable(captured_stream captured_stream.c)
target_include_directories(captured_stream PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(captured_stream PRIVATE weft)
add_test(NAME chips/cuda/captured_stream COMMAND captured_stream)
set_tests_properties(chips/cuda/captured_stream PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}/cuda)
add_test(NAME chips/cuda/compilers WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND Python3::Interpreter -m pytest -q -rs -p no:cacheprovider test_cuda.py)
set_tests_properties(chips/cuda/compilers PROPERTIES SKIP_REGULAR_EXPRESSION "needs NVRTC 12 and 13"
    ENVIRONMENT "WEFT=$<TARGET_FILE:weft_command>;STAND_IN=${CMAKE_CURRENT_BINARY_DIR}/cuda")

add_stand_in(hip amdhip64 6 hip.c code_object.c)
add_chip(gfx90a)
add_chip(gfx942 matmul/f16)
add_chip(gfx1030)
add_chip(gfx1100 matmul/f16-a-transposed attention/f16-128)
add_chip(gfx1201 matmul/f16)
if(WEFT_ROCM_DIR)
    add_test(NAME chips/hip/search WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_hip.py)
    set_tests_properties(chips/hip/search PROPERTIES ENVIRONMENT
        "WEFT=$<TARGET_FILE:weft_command>;STAND_IN=$<TARGET_FILE:chips_hip>;ROCM=${WEFT_ROCM_DIR}")
endif()

# Runs conformance cases on an OpenCL device that passes for a chip. The rest is its environment.
function(add_opencl_run name chip filter)
    add_test(NAME chips/${name} COMMAND weft_command conform --device opencl --filter ${filter})
    set_tests_properties(chips/${name} PROPERTIES ENVIRONMENT "WEFT_CHIP=${chip};WEFT_CACHE_MIB=0;${ARGN}"
        PASS_REGULAR_EXPRESSION "opencl:0: ${chip},.* 0 failed, 0 skipped")
    if(NOT name MATCHES /slice$)
        set_tests_properties(chips/${name} PROPERTIES LABELS long)
    endif()
endfunction()
set(matrix_cases cooperative_matrix/*32,ops_matmul/*halves,ops_matmul/i8)

add_stand_in(opencl_intel OpenCL 1 opencl_intel.c opencl.c opencl_device.c opencl_idle.c)
add_chip(intel-tgllp)
add_chip(intel-dg2 matmul/f32 matmul/f16)
add_chip(intel-pvc)

set(intel_vendors ${PROJECT_SOURCE_DIR}/.deps/intel/etc/OpenCL/vendors)
if(EXISTS ${intel_vendors})
    add_stand_in(intel_layer intel_layer 1 intel_layer.c opencl_intel.c opencl_device.c)
    target_compile_definitions(chips_intel_layer PRIVATE
        MODEL_PATH="${CMAKE_CURRENT_SOURCE_DIR}/intel_matrix.cl")
    set(on_cpu OCL_ICD_VENDORS=${intel_vendors} OPENCL_LAYERS=$<TARGET_FILE:chips_intel_layer>)
    add_opencl_run(intel-dg2/results/slice dg2-g10 ops_matmul/subnormal_halves ${on_cpu})
    add_opencl_run(intel-dg2/results dg2-g10 ${matrix_cases},ops_attention/head_size_128 ${on_cpu})
    # OpenCL uses textures only on a GPU.
    add_opencl_run(intel-dg2/textures/slice dg2-g10 texture/kinds,texture/writes ${on_cpu})
    add_opencl_run(intel-dg2/textures dg2-g10 texture/* ${on_cpu})
    add_opencl_run(intel-pvc/results pvc ${matrix_cases} ${on_cpu})
endif()

file(GLOB clang_headers /usr/lib/llvm-*/lib/clang/*/include)
find_file(OPENCL_C_HEADER opencl-c.h PATHS ${clang_headers})
function(add_rocm_stand_in name commands)
    add_stand_in(${name} OpenCL 1 opencl_rocm.c opencl.c opencl_device.c code_object.c ${commands})
    target_include_directories(chips_${name} SYSTEM PRIVATE ${WEFT_ROCM_DIR}/include)
    target_compile_definitions(chips_${name} PRIVATE OPENCL_C_HEADER="${OPENCL_C_HEADER}")
    target_link_libraries(chips_${name} PRIVATE ${WEFT_ROCM_DIR}/lib/libamd_comgr.so)
endfunction()

include(../Toolkits.cmake)
if(WEFT_ROCM_DIR AND OPENCL_C_HEADER AND HIP_INCLUDE_DIR)
    add_rocm_stand_in(opencl_rocm opencl_idle.c)
    add_chip(opencl-gfx90a)
    add_chip(opencl-gfx1100)

    add_rocm_stand_in(opencl_emulated opencl_emulated.c)
    target_compile_definitions(chips_opencl_emulated PRIVATE __HIP_PLATFORM_AMD__)
    target_include_directories(chips_opencl_emulated SYSTEM PRIVATE ${HIP_INCLUDE_DIR})
    target_include_directories(chips_opencl_emulated PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(chips_opencl_emulated PRIVATE hip_emulator)
    set(emulated LD_LIBRARY_PATH=$<TARGET_FILE_DIR:chips_opencl_emulated>)
    add_opencl_run(opencl-gfx90a/results/slice gfx90a subgroup/quad,ops_*/subnormal_*
        ${emulated} WEFT_EMULATED_ARCH=gfx90a)
    foreach(chip gfx90a gfx1100)
        add_opencl_run(opencl-${chip}/results ${chip}
            subgroup/*,!*/emulated_*,${matrix_cases},tile/cooperative_body,ops_attention/head_size_128
            ${emulated} WEFT_EMULATED_ARCH=${chip})
    endforeach()
endif()

if(VULKAN_LIBRARY)
    add_stand_in(radv vulkan 1 radv.c)
    target_include_directories(chips_radv SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR})
    target_compile_definitions(chips_radv PRIVATE VULKAN_LOADER="${VULKAN_LIBRARY}")
    add_chip(radv-polaris10)
    add_chip(radv-navi21 matmul/* attention/* sort/*)
    add_chip(radv-gfx1100)
endif()
