/* Compiling and dispatching the suite's kernels. */
#include "conformance/harness/harness.h"
#include "conformance/kernel_files.h"

#include <stdlib.h>
#include <string.h>

static const weft_source *find(const char *path, const weft_source *files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(files[i].path, path) == 0) {
            return &files[i];
        }
    }
    return NULL;
}

weft_source wf_source(wf_test *t, const char *path) {
    const weft_source *file = find(path, wf_suite_sources, wf_suite_sources_count);
    file = file ? file : find(path, wf_suite_modules, wf_suite_modules_count);
    file = file ? file : find(path, wf_suite_examples, wf_suite_examples_count);
    if (!file && !wf_suite_modules_count && strstr(path, ".spv")) {
        wf_test_skip(t, "needs a build with glslc and spirv-as");
    }
    if (!file) {
        wf_test_fail(t, "the suite has no kernel %s", path);
    }
    return *file;
}

weft_kernel_options wf_kernel_options(wf_test *t, const char *path_and_defines) {
    char *words = wf_text(t, "%s", path_and_defines);
    const char *path = strsep(&words, " ");
    const char **defines = wf_scratch(t, strlen(path_and_defines) * sizeof *defines);
    size_t define_count = 0;
    while (words) {
        defines[define_count++] = strsep(&words, " ");
    }
    bool example = find(path, wf_suite_examples, wf_suite_examples_count);
    return (weft_kernel_options){
        .source = wf_source(t, path),
        .defines = defines,
        .define_count = define_count,
        .headers = example ? wf_suite_examples : wf_suite_sources,
        .header_count = example ? wf_suite_examples_count : wf_suite_sources_count,
    };
}

static void release_kernel(void *kernel) {
    weft_kernel_release(kernel);
}

static void release_reflection(void *reflection) {
    weft_reflection_release(reflection);
}

/* Judges by the kernel's own sizes, so that a refusal for any other reason still fails a case. */
static bool exceeds_limits(wf_test *t, const weft_kernel_options *options) {
    weft_reflection *reflection = NULL;
    if (weft_reflect(options, &reflection) != WEFT_OK) {
        return false;
    }
    wf_defer(t, release_reflection, reflection);
    const weft_limits *limits = &t->info->limits;
    const uint32_t *size = reflection->info->group_size;
    return reflection->info->shared_size > limits->max_shared_size ||
           (uint64_t)size[0] * size[1] * size[2] > limits->max_group_threads;
}

static weft_kernel *create(wf_test *t, const weft_kernel_options *options, bool optional) {
    weft_kernel *kernel = NULL;
    weft_status status = weft_kernel_create(t->device, options, &kernel);
    if (status != WEFT_OK) {
        const char *message = wf_text(t, "%s", weft_last_error());
        if (status == WEFT_ERROR_UNSUPPORTED && (optional || exceeds_limits(t, options))) {
            wf_test_skip(t, "%s", message);
        }
        wf_test_fail(t, "weft_kernel_create gave status %d: %s", status, message);
    }
    return kernel;
}

weft_kernel *wf_kernel_from(wf_test *t, const weft_kernel_options *options) {
    weft_kernel *kernel = create(t, options, false);
    wf_defer(t, release_kernel, kernel);
    return kernel;
}

weft_kernel *wf_kernel_or_skip(wf_test *t, const weft_kernel_options *options) {
    weft_kernel *kernel = create(t, options, true);
    wf_defer(t, release_kernel, kernel);
    return kernel;
}

weft_kernel *wf_kernel(wf_test *t, const char *path_and_defines) {
    wf_state *state = wf_state_of(t);
    for (wf_kept_kernel *kept = state->kernels; kept; kept = kept->next) {
        if (strcmp(kept->key, path_and_defines) == 0) {
            return kept->kernel;
        }
    }
    weft_kernel_options options = wf_kernel_options(t, path_and_defines);
    weft_kernel *kernel = create(t, &options, false);

    size_t key_size = strlen(path_and_defines) + 1;
    wf_kept_kernel *kept = malloc(sizeof *kept + key_size);
    WF_EXPECT(t, kept);
    kept->next = state->kernels;
    kept->kernel = kernel;
    memcpy(kept->key, path_and_defines, key_size);
    state->kernels = kept;
    return kernel;
}

void wf_launch(wf_test *t, weft_queue *queue, weft_kernel *kernel, weft_grid groups,
               const void *push, size_t push_size, const weft_view *views, size_t view_count) {
    weft_binding bindings[WEFT_MAX_BINDINGS];
    WF_EXPECT(t, view_count <= WF_LENGTH(bindings));
    for (uint32_t i = 0; i < view_count; i++) {
        bindings[i] = weft_bind(i, views[i]);
    }
    weft_arguments arguments = {
        .bindings = bindings, .binding_count = view_count, .push = push, .push_size = push_size};
    WF_OK(t, weft_dispatch(queue, kernel, groups, &arguments));
}
