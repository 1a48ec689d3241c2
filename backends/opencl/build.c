/* Builds a cl_program from source or from a cached binary. */
#include "backends/opencl/opencl.h"

#include "base/lifecycle.h"

#include <stdlib.h>
#include <string.h>

typedef struct build_request {
    const wf_cl_device *device;
    const wf_code *code;
    const char *more_options;
    cl_program *program;
} build_request;

static weft_status make_options(const build_request *request, wf_bytes *options) {
    const wf_cl_device *device = request->device;
    const wf_code *code = request->code;
    wf_bytes folders = {0};
    weft_status status = wf_code_folders(code, &folders);
    wf_bytes_printf(options, "-w %s%s%s", device->standard,
                    code->native ? " -cl-kernel-arg-info" : "", request->more_options);
    /* Some drivers take quotes as part of the name, so only a folder with a space gets them. */
    for (size_t at = 0; wf_code_reads_files(code) && at < folders.size;) {
        const char *folder = folders.data + at;
        if (strchr(folder, '"')) {
            status = wf_fail(WEFT_ERROR_UNSUPPORTED, "OpenCL cannot search the folder %s", folder);
        }
        wf_bytes_printf(options, strchr(folder, ' ') ? " -I \"%s\"" : " -I %s", folder);
        at += strlen(folder) + 1;
    }
    wf_bytes_free(&folders);
    return status == WEFT_OK ? wf_bytes_status(options) : status;
}

static weft_status check_build(const wf_cl_device *device, const wf_code *code, cl_program program,
                               cl_int result) {
    size_t size = 0;
    if (!program || (result != CL_BUILD_PROGRAM_FAILURE && result != CL_COMPILE_PROGRAM_FAILURE &&
                     result != CL_LINK_PROGRAM_FAILURE)) {
        return wf_cl_check(result, "clBuildProgram");
    }
    wf_cl.GetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log) {
        return wf_out_of_memory();
    }
    wf_cl.GetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    weft_status status = wf_code_fail(code, "the OpenCL driver", log);
    free(log);
    return status;
}

/* A `size` of 0 is for text that ends with a NUL. */
static weft_status create(const wf_cl_device *device, const char *text, size_t size,
                          cl_program *program) {
    cl_int result = CL_SUCCESS;
    *program = wf_cl.CreateProgramWithSource(device->context, 1, &text, &size, &result);
    return wf_cl_check(result, "clCreateProgramWithSource");
}

static weft_status compile(const wf_cl_device *device, const wf_code *code, const char *options,
                           cl_program program) {
    size_t count = code->native->header_count;
    cl_program *headers = calloc(count, sizeof *headers);
    const char **names = calloc(count, sizeof *names);
    weft_status status = headers && names ? WEFT_OK : wf_out_of_memory();
    for (size_t i = 0; i < count && status == WEFT_OK; i++) {
        const weft_source *header = &code->native->headers[i];
        names[i] = header->path;
        status = create(device, header->code, header->size, &headers[i]);
    }
    if (status == WEFT_OK) {
        status = check_build(device, code, program,
                             wf_cl.CompileProgram(program, 1, &device->id, options, (cl_uint)count,
                                                  headers, names, NULL, NULL));
    }
    for (size_t i = 0; headers && i < count && headers[i]; i++) {
        wf_cl.ReleaseProgram(headers[i]);
    }
    free(headers);
    free(names);
    return status;
}

/* clBuildProgram() cannot take headers from memory, but clCompileProgram() can. */
static weft_status compile_and_link(const wf_cl_device *device, const wf_code *code,
                                    const char *options, cl_program *program) {
    WF_TRY(compile(device, code, options, *program));
    cl_program object = *program;
    cl_int result = CL_SUCCESS;
    *program =
        wf_cl.LinkProgram(device->context, 1, &device->id, NULL, 1, &object, NULL, NULL, &result);
    wf_cl.ReleaseProgram(object);
    return check_build(device, code, *program, result);
}

static weft_status build(const build_request *request, wf_bytes *text, wf_bytes *options) {
    const wf_cl_device *device = request->device;
    const wf_code *code = request->code;
    cl_program *program = request->program;
    WF_TRY(wf_code_text(code, text));
    WF_TRY(make_options(request, options));
    WF_TRY(create(device, text->data, text->size, program));
    if (wf_code_reads_files(code) && code->native->header_count) {
        return compile_and_link(device, code, options->data, program);
    }
    return check_build(device, code, *program,
                       wf_cl.BuildProgram(*program, 1, &device->id, options->data, NULL, NULL));
}

static weft_status build_requested(void *context) {
    wf_bytes text = {0};
    wf_bytes options = {0};
    weft_status status = build(context, &text, &options);
    wf_bytes_free(&text);
    wf_bytes_free(&options);
    return status;
}

/* LLVM installs its signal handlers when it first writes a file, if the driver's start has not. */
weft_status wf_cl_build(const wf_cl_device *device, const wf_code *code, const char *more_options,
                        cl_program *program) {
    if (code->native) { /* Generated code never divides by zero. */
        wf_tolerate_division_by_zero();
    }
    return wf_call_keeping_signal_handlers(build_requested,
                                           &(build_request){device, code, more_options, program});
}

weft_status wf_cl_load_binary(const wf_cl_device *device, weft_value binary, cl_program *program) {
    const unsigned char *data = binary.data;
    cl_int result = CL_SUCCESS;
    *program = wf_cl.CreateProgramWithBinary(device->context, 1, &device->id, &binary.size, &data,
                                             NULL, &result);
    WF_TRY(wf_cl_check(result, "clCreateProgramWithBinary"));
    return WF_CL(BuildProgram, *program, 1, &device->id, "", NULL, NULL);
}

weft_status wf_cl_save_binary(cl_program program, wf_bytes *binary) {
    size_t size = 0;
    WF_TRY(WF_CL(GetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    void *data = wf_bytes_extend(binary, size);
    WF_TRY(wf_bytes_status(binary));
    return WF_CL(GetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof data, &data, NULL);
}
