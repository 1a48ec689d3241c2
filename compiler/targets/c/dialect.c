#include "compiler/targets/c/emitter.h"

static const wf_dialect opencl = {
    .kernel = "#ifdef WF_REQUIRES_LANES\n"
              "__attribute__((intel_reqd_sub_group_size(WF_LANES)))\n"
              "#endif\n"
              "__kernel __attribute__((reqd_work_group_size(WF_X, WF_Y, WF_Z))) void",
    .restrict_ = "restrict",
    .shared = "__local",
    .table = "__constant",
    .max_shared_size = UINT32_MAX,
    .fuses_expressions = true,
};

/* A backend may define WF_MIN_GROUPS, as ", 2", in front of the source. */
#define CXX_DIALECT                                                                                \
    .kernel = "#ifndef WF_MIN_GROUPS\n#define WF_MIN_GROUPS\n#endif\n"                             \
              "extern \"C\" __global__ void __launch_bounds__(WF_X * WF_Y * WF_Z WF_MIN_GROUPS)",  \
    .restrict_ = "__restrict__", .shared = "__shared__", .table = "static __device__ const"

static const wf_dialect cuda = {CXX_DIALECT, .max_shared_size = 48 * 1024};
static const wf_dialect hip = {CXX_DIALECT, .max_shared_size = UINT32_MAX};

const wf_dialect *wf_c_dialect(const wf_target *target) {
    return target->language == WEFT_LANGUAGE_CUDA  ? &cuda
           : target->language == WEFT_LANGUAGE_HIP ? &hip
                                                   : &opencl;
}

bool wf_c_has_ptx(const wf_target *target) {
    return target->language == WEFT_LANGUAGE_CUDA ||
           (target->language == WEFT_LANGUAGE_OPENCL && target->subgroups == WF_SUBGROUPS_PTX);
}

void wf_c_choose_preludes(const wf_ir *ir, const wf_target *target,
                          const char *files[WF_MAX_PRELUDES]) {
    bool is_cuda = target->language == WEFT_LANGUAGE_CUDA;
    bool is_hip = target->language == WEFT_LANGUAGE_HIP;
    bool is_opencl = !is_cuda && !is_hip;
    bool ptx = wf_c_has_ptx(target);
    bool amdgcn = target->gfx != 0;
    bool plain_opencl = is_opencl && !ptx;
    bool half = plain_opencl && target->native_half;
    const wf_float_controls *controls = &ir->float_controls;
    bool fast = !((controls->preserve_denormals | controls->preserve_specials) & 32);
    const struct {
        const char *file;
        bool used;
    } choices[] = {
        {"ptx_fast", ptx && fast},
        {"ptx_comparisons", target->quirks & WF_QUIRK_COMPARES_BY_RANGE},
        {"ptx_sm70", ptx && target->sm >= 70},
        {"ptx_sm60", ptx && target->sm >= 60},
        {"ptx_negation", target->quirks & WF_QUIRK_WIDENS_SMALL_NEGATIONS},
        {"ptx", ptx},
        {"ptx_matrix", ptx},
        {"cuda", is_cuda},
        {"hip_fast", is_hip && fast},
        {"hip_host_atomics", is_hip && ir->variant & WF_VARIANT_HOST_ATOMICS},
        {"hip", is_hip},
        {"amdgcn_subnormals", amdgcn && target->quirks & WF_QUIRK_MATRIX_FLUSHES_HALVES},
        {"amdgcn_division", target->quirks & WF_QUIRK_NARROWS_DIVISIONS},
        {"amdgcn_matrix", amdgcn},
        {"amdgcn", amdgcn},
        {"cxx", !is_opencl},
        {"opencl_ptx", is_opencl && ptx},
        {"opencl_half", half},
        {"native_half", half || is_hip},
        {"subgroups_single", plain_opencl && target->subgroups == WF_SUBGROUPS_SINGLE},
        {"subgroups_intel", plain_opencl && target->subgroups == WF_SUBGROUPS_INTEL},
        {"intel_matrix", target->dpas_lanes != 0},
        {"cpu", target->cpu},
        {"opencl", is_opencl},
        {"subgroups", true},
        {"memory", true},
        {"integer", true},
        {"float", true},
    };
    size_t count = 0;
    for (size_t n = 0; n < WF_COUNT(choices); n++) {
        if (choices[n].used) {
            files[count++] = choices[n].file;
        }
    }
    files[count] = NULL;
}
