#include "backends/opencl/api.h"

#include "backends/library.h"
#include "base/util.h"

wf_cl_api wf_cl;

static weft_status load(void) {
    static const char *const names[] = {"libOpenCL.so.1", NULL};
#define SYMBOL(name, optional) {"cl" #name, offsetof(wf_cl_api, name), optional},
    static const wf_symbol symbols[] = {WF_CL_SYMBOLS(SYMBOL)};
    wf_loader *loader = wf_has_only_comgr_clang() ? wf_load_library_apart : wf_load_library;
    return loader("OpenCL loader", names, symbols, WF_COUNT(symbols), &wf_cl);
}

weft_status wf_cl_load(void) {
    static wf_lazy_library library = WF_LAZY_LIBRARY_INIT;
    return wf_library_load(&library, load);
}

void wf_cl_explain(cl_int result, const char *call) {
#define NAME(code) [-(code)] = #code
    static const char *const names[] = {
        NAME(CL_DEVICE_NOT_AVAILABLE),
        NAME(CL_COMPILER_NOT_AVAILABLE),
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAME(CL_OUT_OF_RESOURCES),
        NAME(CL_OUT_OF_HOST_MEMORY),
        NAME(CL_BUILD_PROGRAM_FAILURE),
        NAME(CL_MAP_FAILURE),
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAME(CL_LINKER_NOT_AVAILABLE),
        NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
        NAME(CL_INVALID_VALUE),
        NAME(CL_INVALID_DEVICE),
        NAME(CL_INVALID_CONTEXT),
        NAME(CL_INVALID_MEM_OBJECT),
        NAME(CL_INVALID_KERNEL_ARGS),
        NAME(CL_INVALID_WORK_ITEM_SIZE),
        NAME(CL_INVALID_GLOBAL_WORK_SIZE),
        NAME(CL_INVALID_COMMAND_QUEUE),
        NAME(CL_INVALID_BINARY),
        NAME(CL_INVALID_BUILD_OPTIONS),
        NAME(CL_INVALID_ARG_VALUE),
        NAME(CL_INVALID_ARG_SIZE),
        NAME(CL_INVALID_WORK_GROUP_SIZE),
        NAME(CL_INVALID_OPERATION),
        NAME(CL_INVALID_BUFFER_SIZE),
    };
    const char *name = result < 0 && result > -(cl_int)WF_COUNT(names) ? names[-result] : NULL;
    wf_set_error("%s failed: %s (%d)", call, name ? name : "OpenCL error", result);
}
