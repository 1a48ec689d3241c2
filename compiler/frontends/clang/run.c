/* Finds and runs the program clang. */
#include "base/path.h"
#include "base/platform.h"
#include "base/process.h"
#include "base/util.h"
#include "compiler/frontends/clang/clang.h"

#include <stdlib.h>
#include <string.h>

#define USER_HEADERS "/<headers>" /* where clang sees weft_kernel_options.headers */
#define MATH_LIBRARY "weft/math"  /* how the paths of its files start */

weft_status wf_find_clang(wf_bytes *path) {
    /* Plain `clang` comes last, as on many systems it is the oldest. */
    static const char *const names[] = {"clang-23", "clang-22", "clang"};
    const char *chosen = wf_trusted_variable("WEFT_CLANG");
    const char *folders = wf_trusted_variable("PATH");
    if (chosen && wf_file_name(chosen) != chosen) {
        wf_bytes_printf(path, "%s", chosen);
    } else if (chosen && *chosen) {
        wf_find_program(chosen, folders, path);
    }
    for (size_t n = 0; !(chosen && *chosen) && !path->size && n < WF_COUNT(names); n++) {
        wf_find_program(names[n], folders, path);
    }
    WF_TRY(wf_bytes_status(path));
    return path->size
               ? WEFT_OK
               : wf_fail(WEFT_ERROR_UNSUPPORTED,
                         "running CUDA, HIP or OpenCL C on another backend needs clang 22 or "
                         "23. Install it (apt install clang-22), name it in WEFT_CLANG, or "
                         "use a module from 'weft compile --target spirv'");
}

/* ---- The command ---- */

typedef struct command {
    wf_bytes words; /* each with its NUL */
    wf_bytes files; /* a wf_shared_file for each header */
    wf_bytes arguments, input, header;
    wf_process_result result;
} command;

WF_PRINTF(2, 3) static void add(command *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wf_bytes_vprintf(&c->words, format, arguments);
    va_end(arguments);
    wf_bytes_extend(&c->words, 1);
}

static void add_words(command *c, const char *words) {
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        add(c, "%.*s", (int)length, words);
    }
}

/* Gives clang a file that is on no disk. Show it under a path with add_path(). */
static weft_status add_file(command *c, const void *data, size_t size) {
    wf_shared_file *file = wf_bytes_extend(&c->files, sizeof *file);
    WF_TRY(wf_bytes_status(&c->files));
    return wf_share_file(data, size, file);
}

static void add_path(command *c, const char *folder, const char *name, size_t length) {
    const wf_shared_file *last = (wf_shared_file *)(c->files.data + c->files.size) - 1;
    add_words(c, "-Xclang -remap-file -Xclang");
    add(c, "%s/%.*s;%s", folder, (int)length, name, last->path);
}

static size_t size_of(const weft_source *header) {
    return header->size ? header->size : strlen(header->code);
}

static weft_status add_user_headers(command *c, const weft_kernel_options *options) {
    for (size_t n = 0; n < options->header_count; n++) {
        const weft_source *header = &options->headers[n];
        WF_TRY(add_file(c, header->code, size_of(header)));
        add_path(c, USER_HEADERS, header->path, strlen(header->path));
    }
    return WEFT_OK;
}

/* ---- Weft's headers ---- */

/* Other names for them. What the first group declares, every source sees. */
static const char *const aliases[][2] = {
    {"", "cmath math.h cuda/std/cmath math_functions.h device_functions.h vector_types.h "
         "vector_functions.h device_launch_parameters.h device_atomic_functions.h builtin_types.h "
         "host_defines.h new initializer_list hip/hip_vector_types.h hip/device_functions.h "
         "hip/math_functions.h cuda.h cuda_runtime_api.h driver_types.h hip/hip_runtime.h "
         "hip/hip_runtime_api.h texture_types.h surface_types.h texture_fetch_functions.h "
         "surface_functions.h"},
    {"#include <assert.h>", "cassert cuda/std/cassert"},
    {"#include <cuda_fp16.h>", "hip/hip_fp16.h"},
    {"#include <cuda_bf16.h>", "hip/hip_bf16.h hip/hip_bfloat16.h"},
    {"#include <cuComplex.h>", "hip/hip_complex.h"},
    {"#include <cuda_pipeline.h>", "cuda_pipeline_primitives.h"},
    {"#include <cuda/pipeline>\n#include <utility>", "cuda/barrier"},
    {"#include <cooperative_groups.h>", "hip/hip_cooperative_groups.h"},
    {"#include <cstdint>", "cfloat climits cstddef cinttypes inttypes.h sys/types.h "
                           "cuda/std/cfloat cuda/std/climits cuda/std/cstddef cuda/std/cstdint"},
    {"#include <cstdlib>", "stdlib.h cstdio stdio.h cstring string.h ctime time.h"},
    {"#include <limits>", "cuda/std/limits"},
    {"#include <type_traits>", "cuda/std/type_traits"},
    {"#include <utility>", "algorithm array functional cuda/std/array cuda/std/functional "
                           "cuda/std/utility"},
};

static weft_status add_aliases(command *c) {
    for (size_t n = 0; n < WF_COUNT(aliases); n++) {
        WF_TRY(add_file(c, aliases[n][0], strlen(aliases[n][0])));
        for (const char *name = aliases[n][1]; *name; name += strspn(name, " ")) {
            size_t length = strcspn(name, " ");
            add_path(c, WF_CLANG_HEADERS, name, length);
            name += length;
        }
    }
    return WEFT_OK;
}

/* The headers use plain names, so macros of the user's are put aside while clang reads one: those
 * of the options, and the letters that templates use. Those that configure headers stay. */
static void write_for_each_macro(const weft_kernel_options *options, bool restore, wf_bytes *text) {
    static const char letters[] = "ABFINRST";
    for (size_t n = 0; n < strlen(letters) + options->define_count; n++) {
        bool letter = n < strlen(letters);
        const char *name = letter ? letters + n : options->defines[n - strlen(letters)];
        int length = letter ? 1 : (int)strcspn(name, "=( \n");
        if (strncmp(name, "__", 2) != 0 && strncmp(name, "NDEBUG", strlen("NDEBUG")) != 0) {
            wf_bytes_printf(text, "\n#pragma %s_macro(\"%.*s\")\n", restore ? "pop" : "push",
                            length, name);
            if (!restore) {
                wf_bytes_printf(text, "#undef %.*s", length, name);
            }
        }
    }
}

static weft_status add_own_header(command *c, const weft_kernel_options *options,
                                  const weft_source *header) {
    wf_bytes *text = &c->header;
    wf_bytes_truncate(text, 0);
    write_for_each_macro(options, false, text);
    wf_bytes_printf(text, "\n#line 1\n%.*s", (int)size_of(header), (const char *)header->code);
    write_for_each_macro(options, true, text);
    WF_TRY(wf_bytes_status(text));
    /* GLSL writes a double as 1.0lf, which C++ cannot read. */
    for (char *at = text->data; strstr(header->path, ".glsl") && (at = strstr(at + 1, "lf"));) {
        if (at[-1] >= '0' && at[-1] <= '9') {
            at[0] = at[1] = ' ';
        }
    }
    WF_TRY(add_file(c, text->data, text->size));
    add_path(c, WF_CLANG_HEADERS, header->path, strlen(header->path));
    return WEFT_OK;
}

static weft_status add_own_headers(command *c, const weft_kernel_options *options) {
    for (size_t n = 0; n < wf_clang_headers_count; n++) {
        WF_TRY(add_own_header(c, options, &wf_clang_headers[n]));
    }
    for (size_t n = 0; n < wf_built_in_headers_count; n++) {
        if (strncmp(wf_built_in_headers[n].path, MATH_LIBRARY, strlen(MATH_LIBRARY)) == 0) {
            WF_TRY(add_own_header(c, options, &wf_built_in_headers[n]));
        }
    }
    return WEFT_OK;
}

/* ---- Running it ---- */

/* The target gives 64-bit pointers and CUDA's layouts. Nothing is compiled for it. */
static weft_status start(command *c, const wf_clang_unit *unit, const char *language) {
    add(c, "%s", unit->program.data);
    add_words(c, language);
    add_words(c,
              "-S -emit-llvm -O2 -Xclang -disable-llvm-passes -w -fno-discard-value-names "
              "-fno-strict-aliasing -fno-builtin -fno-exceptions -fno-crash-diagnostics "
              "-fno-color-diagnostics --no-default-config -nostdlibinc -isystem " WF_CLANG_HEADERS
              " -isystem " WF_CLANG_HEADERS "/std");
    return add_own_headers(c, unit->options);
}

static weft_status run(command *c) {
    WF_TRY(wf_bytes_status(&c->words));
    for (const char *word = c->words.data; word < c->words.data + c->words.size;
         word += strlen(word) + 1) {
        wf_bytes_append(&c->arguments, &word, sizeof word);
    }
    const char *last[] = {"-o", wf_output_file, wf_input_file, NULL};
    wf_bytes_append(&c->arguments, last, sizeof last);
    WF_TRY(wf_bytes_status(&c->arguments));
    WF_TRY(wf_bytes_status(&c->input));
    return wf_run_process_with((const char *const *)c->arguments.data, &c->input,
                               (const wf_shared_file *)c->files.data,
                               c->files.size / sizeof(wf_shared_file), &c->result);
}

static weft_status take_output(command *c, const wf_clang_unit *unit, wf_bytes *text) {
    wf_bytes *messages = &c->result.messages;
    /* After an error, clang says that it cannot delete an output that has no name. */
    const char *count = messages->size ? strstr(messages->data, ": error: unable to remove") : NULL;
    while (count && count > messages->data && *count != '\n') {
        count--;
    }
    wf_bytes_truncate(messages, count ? (size_t)(count - messages->data) : messages->size);
    while (messages->size && messages->data[messages->size - 1] == '\n') {
        wf_bytes_truncate(messages, messages->size - 1);
    }
    if (c->result.failed || !c->result.output.size) {
        return wf_fail(c->result.signal ? WEFT_ERROR_DRIVER : WEFT_ERROR_COMPILE,
                       "%s cannot compile %s:\n%s", unit->program.data, unit->source->name,
                       messages->size ? messages->data : "it gave no reason");
    }
    wf_bytes_append(text, c->result.output.data, c->result.output.size);
    return wf_bytes_status(text);
}

static weft_status finish(command *c, weft_status status) {
    for (size_t at = 0; at < c->files.size; at += sizeof(wf_shared_file)) {
        wf_unshare_file((wf_shared_file *)(c->files.data + at));
    }
    wf_bytes *owned[] = {&c->words,  &c->files,         &c->arguments,      &c->input,
                         &c->header, &c->result.output, &c->result.messages};
    for (size_t n = 0; n < WF_COUNT(owned); n++) {
        wf_bytes_free(owned[n]);
    }
    return status;
}

/* ---- Included files ---- */

static void record_file(wf_bytes *consulted, const char *folder, const char *name) {
    size_t start = consulted->size;
    wf_bytes_printf(consulted, "%s%s%s", folder, *folder ? "/" : "", name);
    wf_bytes contents = {0};
    bool found = !consulted->failed &&
                 wf_read_file(consulted->data + start, WF_MAX_SOURCE_SIZE, &contents) == WEFT_OK;
    wf_digest digest = found ? wf_digest_of(contents.data, contents.size) : (wf_digest){0};
    wf_bytes_free(&contents);
    wf_bytes_extend(consulted, 1);
    wf_bytes_append(consulted, &digest, sizeof digest);
}

/* A file from an include folder would be hidden by one of its name in a folder that comes first. */
static void record_include(const weft_kernel_options *options, const char *own_folder,
                           const char *path, wf_bytes *consulted) {
    record_file(consulted, "", path);
    for (size_t n = 0; n < options->include_dir_count; n++) {
        size_t length = strlen(options->include_dirs[n]);
        if (strncmp(path, options->include_dirs[n], length) == 0) {
            const char *name = path + length + strspn(path + length, "/");
            for (size_t earlier = 0; earlier <= n; earlier++) {
                record_file(consulted, earlier ? options->include_dirs[earlier - 1] : own_folder,
                            name);
            }
        }
    }
}

/* The option -H lists each included file after a row of dots. This takes those lines out. */
static void take_includes(const weft_kernel_options *options, const char *own_folder,
                          wf_bytes *messages, wf_bytes *consulted) {
    size_t kept = 0;
    for (size_t at = 0, length; at < messages->size; at += length + 1) {
        char *line = messages->data + at;
        size_t dots = strspn(line, ".");
        length = strcspn(line, "\n");
        if (!dots || line[dots] != ' ') {
            memmove(messages->data + kept, line, length + 1);
            kept += length + 1;
        } else if (strncmp(line + dots + 1, "/<", 2) != 0) {
            line[length] = '\0';
            record_include(options, own_folder, line + dots + 1, consulted);
        }
    }
    wf_bytes_truncate(messages, wf_min(kept, messages->size));
}

/* ---- The two kinds of input ---- */

static void write_input(const wf_source *source, wf_bytes *input) {
    wf_bytes_append_line_directive(input, source->name);
    wf_bytes_append(input, source->code.data, source->code.size);
    if (source->entry && source->language != WEFT_LANGUAGE_OPENCL) {
        wf_bytes_printf(input, "\n\n#line 1 \"the entry point\"\n__device__ auto %s = %s;\n",
                        WF_CLANG_ENTRY, source->entry);
    }
}

static weft_status compile_source(command *c, const wf_clang_unit *unit, const char *own_folder,
                                  wf_bytes *consulted) {
    const weft_kernel_options *options = unit->options;
    weft_language language = unit->source->language;
    /* HIP is compiled as CUDA with another header. Source tests for sm_80 before it uses bf16.
     * Like nvcc, clang is to overlook faults in templates that nothing uses. */
    WF_TRY(start(c, unit,
                 language == WEFT_LANGUAGE_OPENCL
                     ? "-x cl -cl-std=CL1.2 --target=nvptx64 -nogpulib -Xclang "
                       "-cl-ext=+cl_khr_fp16,+cl_khr_int64_base_atomics,"
                       "+cl_khr_int64_extended_atomics,+cl_khr_3d_image_writes"
                     : "-x cuda -std=c++17 --cuda-device-only --cuda-gpu-arch=sm_80 "
                       "-fdelayed-template-parsing --cuda-feature=+ptx70 -nogpuinc -nogpulib "
                       "--cuda-path=" WF_CLANG_HEADERS));
    add_words(c, "-Xclang -debug-info-kind=standalone -fdebug-compilation-dir=. -H -I" USER_HEADERS
                 " -iquote " USER_HEADERS " -include");
    add(c, WF_CLANG_HEADERS "/weft/%s.h",
        language == WEFT_LANGUAGE_OPENCL ? "opencl"
        : language == WEFT_LANGUAGE_HIP  ? "hip"
                                         : "cuda");
    WF_TRY(language == WEFT_LANGUAGE_OPENCL ? WEFT_OK : add_aliases(c));
    WF_TRY(add_user_headers(c, options));
    add(c, "-iquote%s", own_folder);
    for (size_t n = 0; n < options->include_dir_count; n++) {
        add(c, "-I%s", *options->include_dirs[n] ? options->include_dirs[n] : ".");
    }
    for (size_t n = 0; n < options->define_count; n++) {
        add(c, "--define-macro=%s", options->defines[n]);
    }
    add(c, "-D__WEFT_CHECK__=%d", options->report_bounds);
    write_input(unit->source, &c->input);
    WF_TRY(run(c));
    take_includes(options, own_folder, &c->result.messages, consulted);
    return WEFT_OK;
}

weft_status wf_clang_compile_source(const wf_clang_unit *unit, wf_bytes *text,
                                    wf_bytes *consulted) {
    const char *name = unit->source->name;
    size_t length = (size_t)(wf_file_name(name) - name);
    wf_bytes folder = {0};
    wf_bytes_printf(&folder, "%.*s", length > 1 ? (int)length - 1 : 1, length ? name : ".");
    command c = {0};
    weft_status status = wf_bytes_status(&folder);
    status = status == WEFT_OK ? compile_source(&c, unit, folder.data, consulted) : status;
    wf_bytes_free(&folder);
    return finish(&c, status == WEFT_OK ? take_output(&c, unit, text) : status);
}

weft_status wf_clang_compile_library(const wf_clang_unit *unit, const wf_bytes *code,
                                     wf_bytes *text) {
    command c = {0};
    wf_bytes_append(&c.input, code->data, code->size);
    weft_status status =
        start(&c, unit, "-x c++ -std=c++20 --target=nvptx64 -nogpulib -fconvergent-functions");
    status = status == WEFT_OK ? run(&c) : status;
    return finish(&c, status == WEFT_OK ? take_output(&c, unit, text) : status);
}
