#include "tests/random/clang.h"

#include "io/files.h"
#include "tests/random/must.h"

#include <dlfcn.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BINDINGS = 5, BLOCK_WORDS = 64 };

/* The function that write_source() puts after the kernel. */
typedef void launcher(void *const *buffers, const uint32_t *block, const uint32_t *groups);

static void write_source(const char *path, const weft_kernel_options *kernel,
                         const weft_kernel_info *info) {
    void *code;
    size_t size;
    MUST(wf_report_call(weft_compile(kernel, "hip", NULL, &code, &size)));
    FILE *file = fopen(path, "w");
    MUST(!file);
    fprintf(file,
            "%s\nextern \"C\" void launch(u8 **buffers, block *arguments, const u32 *groups) {\n"
            "  run_grid<WF_X, WF_Y, WF_Z>(groups, [=] { weft_main(",
            (const char *)code);
    for (size_t i = 0; i < info->resource_count; i++) {
        if (info->resources[i].used) {
            fprintf(file, "buffers[%u], ", info->resources[i].binding);
        }
    }
    fprintf(file, "*arguments); });\n}\n");
    MUST(fclose(file));
    weft_free(code);
}

/* Products and sums are fused across statements, as they are by HIP. */
static void compile(const char *clang, bool sanitize, const char *source, const char *library) {
    const char *arguments[] = {
        clang,
        "-std=c++17",
        "-O3",
        "-march=native",
        "-ffp-contract=fast-honor-pragmas",
        "-fno-math-errno",
        sanitize ? "-fsanitize=undefined" : "-fno-sanitize=all",
        "-fsanitize-trap=all",
        "-w",
        "-shared",
        "-fPIC",
        "-nostdlib++",
        "-include",
        WF_HIP_ON_CPU,
        source,
        "-o",
        library,
        NULL,
    };
    pid_t child;
    int status;
    MUST(posix_spawnp(&child, clang, NULL, NULL, (char *const *)arguments, environ));
    MUST(waitpid(child, &status, 0) != child || status != 0);
}

/* The block holds the push constants, and then the size of each buffer that the kernel uses.
 * weft_compile() gives the variant for arrays of whole elements, so a size includes the padding of
 * the last element. */
static void fill_block(uint32_t *block, const char *push_path, const weft_kernel_info *info,
                       const size_t *sizes) {
    void *push;
    size_t size;
    MUST(wf_read_input(push_path, &push, &size) || size < info->push_size);
    memcpy(block, push, info->push_size);
    free(push);
    block += info->push_size / sizeof *block;
    for (size_t i = 0; i < info->resource_count; i++) {
        const weft_resource_info *buffer = &info->resources[i];
        size_t stride = buffer->element_stride ? buffer->element_stride : 1;
        if (buffer->used) {
            *block++ = (uint32_t)((sizes[buffer->binding] + stride - 1) / stride * stride);
        }
    }
}

void wf_clang_run(const char *clang, bool sanitize, const wf_job_options *options) {
    MUST(options->binds.count != BINDINGS);
    void *buffers[BINDINGS];
    size_t sizes[BINDINGS];
    for (size_t i = 0; i < BINDINGS; i++) {
        MUST(wf_read_input(options->binds.items[i].value, &buffers[i], &sizes[i]));
    }
    char source[PATH_MAX], library[PATH_MAX];
    snprintf(source, sizeof source, "%s.cpp", options->kernel.source.path);
    snprintf(library, sizeof library, "%s.so", options->kernel.source.path);
    _Alignas(uint64_t) uint32_t block[BLOCK_WORDS] = {0};
    weft_reflection *reflection;
    MUST(wf_report_call(weft_reflect(&options->kernel, &reflection)));
    write_source(source, &options->kernel, reflection->info);
    fill_block(block, options->push_path, reflection->info, sizes);
    weft_reflection_release(reflection);
    compile(clang, sanitize, source, library);

    void *handle = dlopen(library, RTLD_NOW);
    launcher *launch = NULL;
    *(void **)&launch = handle ? dlsym(handle, "launch") : NULL;
    MUST(!launch);
    launch(buffers, block, (uint32_t[]){options->groups.x, options->groups.y, options->groups.z});
    dlclose(handle);

    for (size_t i = 0; i < options->saves.count; i++) {
        const wf_pair *save = &options->saves.items[i];
        size_t binding = strtoul(save->name, NULL, 10) % BINDINGS;
        weft_value body = {buffers[binding], sizes[binding]};
        MUST(wf_write_outputs(&(wf_output){.path = save->value, .body = body}, 1));
    }
    for (size_t i = 0; i < BINDINGS; i++) {
        free(buffers[i]);
    }
}
