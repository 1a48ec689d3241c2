/* The forms that a kernel's source takes: text, files, SPIR-V and native code. */
#include "conformance/cases/steps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *save(wf_test *t, const char *folder, const char *name, weft_source contents) {
    char *path = wf_text(t, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    WF_EXPECT(t, file);
    size_t written = fwrite(contents.code, 1, contents.size, file);
    WF_EXPECT(t, fclose(file) == 0 && written == contents.size);
    return path;
}

/* As an editor on Windows saves it: a byte-order mark, CRLF, and no end to the last line. */
static weft_source windows_text(wf_test *t, const char *path) {
    weft_source source = wf_source(t, path);
    char *text = wf_scratch(t, 2 * source.size + 4);
    char *end = stpcpy(text, "\xEF\xBB\xBF");
    for (const char *from = source.code; from[1]; from++) {
        end = *from == '\n' ? stpcpy(end, "\r\n") : mempcpy(end, from, 1);
    }
    source.code = text;
    source.size = (size_t)(end - text);
    return source;
}

/* ---- GLSL ---- */

static void check_es(wf_test *t, weft_source source) {
    weft_view results = wf_output(t, 16);
    WF_RUN(t, wf_kernel_from(t, &(weft_kernel_options){.source = source}), 1, results);
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, (uint32_t[]){1, 4, 7, 10});
}

static void glsl_es(wf_test *t) {
    check_es(t, (weft_source){.code = wf_source(t, "model/es.comp").code});
}

static void text_without_terminator(wf_test *t) {
    weft_source source = wf_source(t, "model/es.comp");
    source.code = wf_text(t, "%snot part of the kernel", (const char *)source.code);
    check_es(t, source);
}

static void saved_on_windows(wf_test *t) {
    weft_source source = windows_text(t, "model/es.comp");
    check_es(t, source);
    check_es(t, (weft_source){.path = save(t, wf_folder(t), "KERNEL.COMP", source)});
}

static void check_include(wf_test *t, weft_kernel *kernel, uint32_t inner) {
    weft_view results = wf_output(t, 12);
    WF_RUN(t, kernel, 1, results);
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, (uint32_t[]){inner + 1, inner, 7});
}

static void include_from_memory(wf_test *t) {
    weft_kernel_options options = wf_kernel_options(t, "model/include.comp FLAG VALUE=7");
    weft_source headers[] = {wf_source(t, "model/include_outer.glsl"),
                             wf_source(t, "model/include_inner.glsl")};
    options.headers = headers;
    options.header_count = WF_LENGTH(headers);
    check_include(t, wf_kernel_from(t, &options), 40);
    headers[1].code = "const uint INNER = 41;\n";
    check_include(t, wf_kernel_from(t, &options), 41);
}

/* One file lies beside the kernel and one in a search folder. A change to that one takes effect. */
static void include_from_files(wf_test *t) {
    const char *folder = wf_folder(t);
    const char *library = wf_folder(t);
    save(t, folder, "include_outer.glsl", windows_text(t, "model/include_outer.glsl"));
    weft_kernel_options options = {
        .source.path = save(t, folder, "include.comp", wf_source(t, "model/include.comp")),
        .defines = (const char *[]){"FLAG", "VALUE=3 + 4"},
        .define_count = 2,
        .include_dirs = &library,
        .include_dir_count = 1,
    };
    weft_kernel *kernel = NULL;
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_COMPILE,
               "include_inner.glsl");
    for (uint32_t inner = 50; inner < 52; inner++) {
        const char *text = wf_text(t, "const uint INNER = %u;\n", inner);
        save(t, library, "include_inner.glsl", (weft_source){.code = text, .size = strlen(text)});
        check_include(t, wf_kernel_from(t, &options), inner);
    }
}

/* ---- SPIR-V ---- */

static weft_source compile(wf_test *t, const char *path, const char *target) {
    weft_kernel_options options = wf_kernel_options(t, path);
    void *code = NULL;
    size_t size = 0;
    WF_OK(t, weft_compile(&options, target, NULL, &code, &size));
    wf_defer(t, weft_free, code);
    return (weft_source){.code = code, .size = size};
}

static void spirv(wf_test *t) {
    weft_source module = compile(t, "model/es.comp", "spirv");
    check_es(t, module);
    check_es(t, (weft_source){.path = save(t, wf_folder(t), "kernel.spv", module)});
}

static void release_reflection(void *reflection) {
    weft_reflection_release(reflection);
}

static void reflection_with_no_device(wf_test *t) {
    const char *folder = wf_folder(t);
    const char header[] = "#define WIDTH 12\n";
    char *path = save(t, folder, "w.glsl", (weft_source){.code = header, .size = strlen(header)});
    weft_kernel_options options = {
        .source.code = "#include \"w.glsl\"\nlayout(local_size_x = WIDTH) in; void main() {}",
        .include_dirs = (const char *[]){wf_folder(t), folder},
        .include_dir_count = 2,
    };
    weft_reflection *reflection = NULL;
    WF_OK(t, weft_reflect(&options, &reflection));
    wf_defer(t, release_reflection, reflection);
    WF_EXPECT(t, reflection->info->group_size[0] == 12);
    WF_EXPECT(t, reflection->include_count == 1 && strcmp(reflection->includes[0], path) == 0);
    weft_source module = {.code = reflection->spirv, .size = reflection->spirv_size};
    weft_kernel *kernel = wf_kernel_from(t, &(weft_kernel_options){.source = module});
    WF_EXPECT(t, weft_kernel_get_info(kernel)->group_size[0] == 12);
    options.include_dir_count = 0;
    WF_REFUSED(t, weft_reflect(&options, &reflection), WEFT_ERROR_COMPILE, "w.glsl");
}

static void spirv_swapped_and_unaligned(wf_test *t) {
    weft_source module = compile(t, "model/es.comp", "spirv");
    char *bytes = (char *)wf_scratch(t, module.size + 1) + 1;
    for (size_t i = 0; i < module.size; i++) {
        bytes[i] = ((const char *)module.code)[i ^ 3];
    }
    check_es(t, (weft_source){.code = bytes, .size = module.size});
}

static void malformed_spirv(wf_test *t) {
    weft_source module = compile(t, "model/es.comp", "spirv");
    weft_kernel_options options = {.source = module};
    options.source.language = WEFT_LANGUAGE_SPIRV;
    weft_kernel *kernel = NULL;
    for (size_t size = 1; size < module.size; size += 1 + size / 8) {
        wf_context(t, "cut to %zu bytes", size);
        options.source.size = size;
        WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_INVALID, "");
    }
    const size_t header_words[] = {0, 1, 3, 5};
    for (size_t i = 0; i < WF_LENGTH(header_words); i++) {
        wf_context(t, "word %zu set to 2", header_words[i]);
        uint32_t *words = memcpy(wf_scratch(t, module.size), module.code, module.size);
        words[header_words[i]] = 2;
        options.source.code = words;
        options.source.size = module.size;
        WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_INVALID, "");
    }
    wf_expect_usable(t);
}

static void translated_text(wf_test *t) {
    const char *const marks[][2] = {
        {"opencl", "kernel"}, {"cuda", "__global__"}, {"hip", "__global__"}};
    for (size_t i = 0; i < WF_LENGTH(marks); i++) {
        wf_context(t, "%s", marks[i][0]);
        weft_source text = compile(t, "model/es.comp", marks[i][0]);
        WF_EQUAL(t, strlen(text.code), text.size);
        WF_EXPECT(t, strstr(text.code, marks[i][1]));
    }
}

/* ---- Native source ---- */

static const struct {
    weft_language language;
    const char *path;
} natives[] = {
    {WEFT_LANGUAGE_OPENCL, "native/scale.cl"},
    {WEFT_LANGUAGE_CUDA, "native/scale.cu"},
    {WEFT_LANGUAGE_HIP, "native/scale.cu"},
};

static weft_source native_source(wf_test *t, size_t index, const char *entry) {
    weft_source source = wf_source(t, natives[index].path);
    source.language = natives[index].language;
    source.entry = entry;
    return source;
}

/* WF_LENGTH(natives) if the backend takes no native source. */
static size_t own_native(const wf_test *t) {
    size_t index = 0;
    while (index < WF_LENGTH(natives) && natives[index].language != t->info->native_language) {
        index++;
    }
    return index;
}

static weft_kernel_options native_options(wf_test *t) {
    static const char *const defines[] = {"BIAS=100"};
    if (own_native(t) == WF_LENGTH(natives)) {
        wf_test_skip(t, "needs an API that takes OpenCL C, CUDA or HIP source");
    }
    weft_source source = native_source(t, own_native(t), "scale");
    return (weft_kernel_options){
        .source = source,
        .defines = defines,
        .define_count = 1,
        .group_size = {32},
        .dynamic_shared_size = source.language == WEFT_LANGUAGE_OPENCL ? 0 : 128,
    };
}

typedef enum launch { DIRECT, INDIRECT, RECORDED } launch;

static void check_native(wf_test *t, weft_kernel *kernel, uint32_t misalignment, launch how) {
    enum { COUNT = 96 };
    const uint32_t *from = wf_random_bytes(t, 4ULL * COUNT);
    uint32_t factor = 3;
    const uint64_t offset = 5ULL << 32;
    uint32_t want[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        want[i] = from[i ^ 31] * factor + 105;
    }
    const weft_binding bindings[] = {
        weft_bind(0, wf_guarded(t, NULL, sizeof want, misalignment)),
        {.type = WEFT_BINDING_VALUE, .binding = 1, .value = {&factor, sizeof factor}},
        weft_bind(2, wf_guarded(t, from, sizeof want, misalignment)),
        {.type = WEFT_BINDING_VALUE, .binding = 3, .value = {&offset, sizeof offset}},
    };
    weft_arguments arguments = {.bindings = bindings, .binding_count = WF_LENGTH(bindings)};
    weft_view counts = wf_input(t, (uint32_t[]){COUNT / 32, 1, 1}, 12);
    if (how == RECORDED) {
        WF_OK(t, weft_graph_begin(t->queue));
    }
    weft_status status =
        how == INDIRECT ? weft_dispatch_indirect(t->queue, kernel, counts, &arguments)
                        : weft_dispatch_threads(t->queue, kernel, weft_grid1(COUNT), &arguments);
    if (misalignment && status == WEFT_ERROR_UNSUPPORTED) { /* as on OpenCL 1.2 */
        wf_require(t, WEFT_FEATURE_BUFFER_ADDRESS);
    }
    WF_OK(t, status);
    factor = 0;
    if (how == RECORDED) {
        WF_OK(t, weft_graph_replay(t->queue, wf_end_graph(t, t->queue)));
    }
    wf_expect_exact(t, "result", WEFT_TYPE_U32, bindings[0].view, want);
}

static void native(wf_test *t) {
    weft_kernel_options options = native_options(t);
    weft_kernel *kernel = wf_kernel_from(t, &options);
    const weft_kernel_info *info = weft_kernel_get_info(kernel);
    WF_EQUAL(t, info->resource_count, 4);
    WF_EQUAL(t, info->resources[0].type, WEFT_RESOURCE_STORAGE_BUFFER);
    WF_EQUAL(t, info->resources[3].type, WEFT_RESOURCE_VALUE);
    check_native(t, kernel, 0, DIRECT);
    check_native(t, kernel, 0, INDIRECT);
    check_native(t, kernel, 0, RECORDED);
}

static void native_with_unaligned_views(wf_test *t) {
    weft_kernel_options options = native_options(t);
    check_native(t, wf_kernel_from(t, &options), 4, DIRECT);
}

static void native_saved_on_windows(wf_test *t) {
    weft_kernel_options options = native_options(t);
    weft_source text = windows_text(t, options.source.path);
    options.source.code = text.code;
    options.source.size = text.size;
    check_native(t, wf_kernel_from(t, &options), 0, DIRECT);
}

static void native_errors(wf_test *t) {
    weft_kernel_options options = native_options(t);
    weft_kernel *kernel = NULL;
    options.defines = (const char *[]){"BIAS=misspelt_name"};
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_COMPILE,
               "misspelt_name");
    options = native_options(t);
    options.source.entry = "no_such_entry";
    WF_EXPECT(t, weft_kernel_create(t->device, &options, &kernel) != WEFT_OK);
    WF_EXPECT(t, strstr(weft_last_error(), "no_such_entry"));
    wf_expect_usable(t);
}

static void c_languages_on_every_backend(wf_test *t) {
    for (size_t i = 0; i < WF_LENGTH(natives); i++) {
        weft_kernel_options options = {.source = native_source(t, i, "scale"),
                                       .defines = (const char *[]){"BIAS=100"},
                                       .define_count = 1,
                                       .group_size = {32},
                                       .dynamic_shared_size = 128,
                                       .portable = true};
        weft_reflection *reflection = NULL;
        if (weft_reflect(&options, &reflection) == WEFT_ERROR_UNSUPPORTED) {
            wf_test_skip(t, "needs clang");
        }
        weft_reflection_release(reflection);
        weft_kernel *kernel = wf_kernel_from(t, &options);
        check_native(t, kernel, 0, DIRECT);
        check_native(t, kernel, 4, INDIRECT);
        check_native(t, kernel, 0, RECORDED);
    }
}

/* Only the variant for this backend, if there is one, replaces the portable source. */
static void native_variants(wf_test *t) {
    const weft_source variants[] = {native_source(t, 0, "affine"), native_source(t, 1, "affine"),
                                    native_source(t, 2, "affine")};
    weft_kernel_options options = wf_kernel_options(t, "model/affine.comp");
    options.native_variants = variants;
    options.native_variant_count = WF_LENGTH(variants);
    weft_view result = wf_output(t, 512);
    WF_OK(t, wf_try_affine(t->queue, wf_kernel_from(t, &options), result, wf_words(t, 128, 2),
                           (wf_affine_push){3, 1, 0}));
    wf_expect_filled(t, "result", result, own_native(t) < WF_LENGTH(natives) ? 1007 : 7);

    options.native_variants = &variants[own_native(t) == 0];
    options.native_variant_count = 1;
    WF_OK(t, wf_try_affine(t->queue, wf_kernel_from(t, &options), result, wf_words(t, 128, 2),
                           (wf_affine_push){3, 2, 0}));
    wf_expect_filled(t, "result beside another backend's variant", result, 8);
}

const wf_case wf_source_cases[] = {
    WF_CASE(glsl_es),
    WF_CASE(text_without_terminator),
    WF_CASE(saved_on_windows),
    WF_CASE(include_from_memory),
    WF_CASE(include_from_files),
    WF_CASE(spirv),
    WF_CASE(reflection_with_no_device),
    WF_CASE(spirv_swapped_and_unaligned),
    WF_CASE(malformed_spirv),
    WF_CASE(translated_text),
    WF_CASE(native),
    WF_CASE(native_with_unaligned_views),
    WF_CASE(native_saved_on_windows),
    WF_CASE(native_errors),
    WF_CASE(c_languages_on_every_backend),
    WF_CASE(native_variants),
    {0},
};
