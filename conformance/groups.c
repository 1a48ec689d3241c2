/* Every group of cases, in running order. Group NAME is the array wf_NAME_cases. */
#include "conformance/harness/harness.h"

/* clang-format off */
#define GROUPS(X) \
    X(device) \
    X(buffer) \
    X(dispatch) \
    X(kernel) \
    X(source) \
    X(bounds) \
    X(hazard) \
    X(error) \
    X(example) \
    X(integer) \
    X(float) \
    X(float_control) \
    X(structure) \
    X(layout) \
    X(storage) \
    X(shared) \
    X(early_return) \
    X(atomic) \
    X(pointer) \
    X(module) \
    X(found_at_random) \
    X(subgroup) \
    X(image) \
    X(texture) \
    X(debug) \
    X(hlsl) \
    X(wgsl) \
    X(slang) \
    X(engine) \
    X(foreign) \
    X(c_language) \
    X(opencl_builtins) \
    X(c_library) \
    X(maths) \
    X(c_warps) \
    X(c_parameters) \
    X(c_matrices) \
    X(c_images) \
    X(cooperative_matrix) \
    X(tile) \
    X(graph) \
    X(ahead) \
    X(queue) \
    X(memory) \
    X(shared_memory) \
    X(interop) \
    X(backend) \
    X(thread) \
    X(ops_map) \
    X(ops_expression) \
    X(ops_reduce) \
    X(ops_normalize) \
    X(ops_transpose) \
    X(ops_convolve) \
    X(ops_attention) \
    X(ops_matmul) \
    X(ops_tensor) \
    X(ops_tensor_axes) \
    X(ops_tensor_maths) \
    X(ops_ordering) \
    X(ops_indexing) \
    X(ops_attention_cache) \
    X(ops_weights) \
    X(ops_fft) \
    X(ops_neural) \
    X(ops_sparse) \
    X(ops_large) \
    X(ops_tune) \
    X(program) \
    X(ops_scan) \
    X(ops_compact) \
    X(ops_histogram) \
    X(ops_sort) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const wf_case wf_##name##_cases[];
#define ENTRY(name) {#name, wf_##name##_cases},

GROUPS(DECLARE)
DECLARE(alone_dispatch)
DECLARE(alone_memory)
DECLARE(alone_fault)

/* Cases that take a whole device come last, and each runs while no other does. */
const wf_group wf_groups[] = {GROUPS(ENTRY){"alone", wf_alone_dispatch_cases},
                              {"alone", wf_alone_memory_cases},
                              {"alone", wf_alone_fault_cases},
                              {0}};
