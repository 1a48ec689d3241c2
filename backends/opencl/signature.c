/* Asks the driver for the names and parameters of the kernels in native source. */
#include "backends/opencl/opencl.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

weft_status wf_cl_find_entry(cl_program program, const wf_code *code, wf_entry_point *entry) {
    size_t size = 0;
    WF_TRY(WF_CL(GetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size));
    char *names = calloc(size + 1, 1);
    if (!names) {
        return wf_out_of_memory();
    }
    wf_cl.GetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
    weft_status status = wf_code_pick_entry(code, names, entry->name, sizeof entry->name);
    free(names);
    return status;
}

/* The bytes of a scalar or vector type, or 0 for a user's own type. */
static uint32_t type_size(const char *name) {
    static const struct {
        const char *name;
        uint32_t size;
    } scalars[] = {{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"half", 2},  {"int", 4},
                   {"uint", 4}, {"float", 4}, {"long", 8},  {"ulong", 8},  {"double", 8}};
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    static const uint32_t lanes[] = {1, 2, 4, 4, 8, 16};
    for (size_t i = 0; i < WF_COUNT(scalars); i++) {
        size_t length = strlen(scalars[i].name);
        for (size_t j = 0; j < WF_COUNT(widths); j++) {
            if (strncmp(name, scalars[i].name, length) == 0 &&
                strcmp(name + length, widths[j]) == 0) {
                return scalars[i].size * lanes[j];
            }
        }
    }
    return 0;
}

static weft_status read_parameter(cl_kernel kernel, cl_uint index, wf_entry_point *entry) {
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_access_qualifier access = 0;
    char type[1024] = "";
    WF_TRY(WF_CL(GetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                 &space, NULL));
    WF_TRY(WF_CL(GetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access,
                 &access, NULL));
    WF_TRY(
        WF_CL(GetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL));
    bool image = access != CL_KERNEL_ARG_ACCESS_NONE && !strchr(type, '*') &&
                 space != CL_KERNEL_ARG_ADDRESS_PRIVATE;
    if (image || strcmp(type, "sampler_t") == 0) {
        return wf_fail(
            WEFT_ERROR_UNSUPPORTED,
            "parameter %u of %s has the type %s, which needs clang and the option `portable`",
            index, entry->name, type);
    }
    wf_parameter *parameter = &entry->signature.parameters[entry->signature.count++];
    parameter->pointer = space != CL_KERNEL_ARG_ADDRESS_PRIVATE;
    parameter->local = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
    parameter->size = parameter->pointer ? 0 : type_size(type);
    return WEFT_OK;
}

weft_status wf_cl_read_signature(cl_kernel kernel, wf_entry_point *entry) {
    cl_uint count = 0;
    WF_TRY(WF_CL(GetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    if (count > WEFT_MAX_BINDINGS) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s has %u parameters, over the limit of %d",
                       entry->name, count, WEFT_MAX_BINDINGS);
    }
    for (cl_uint i = 0; i < count; i++) {
        WF_TRY(read_parameter(kernel, i, entry));
    }
    return WEFT_OK;
}
