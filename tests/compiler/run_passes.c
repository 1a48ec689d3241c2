/* Tests passes and emitters by IR in and IR or code out. docs/compiler.md describes the files.
 * Usage: compiler_passes [--update] FILE.ir...
 *
 * Each file is written anew from its inputs, and must come out as it is. */
#include "base/platform.h"
#include "compiler/ir/text.h"
#include "compiler/passes/passes.h"
#include "compiler/targets/targets.h"

#include <stdio.h>
#include <string.h>

/* ---- Steps ---- */

typedef struct step {
    const char *name;
    bool (*pass)(wf_ir *ir);
    void (*emit)(wf_ir *ir, wf_bytes *code);
} step;

static const step steps[] = {
    {"emit_c", .emit = wf_emit_c},
    {"emit_wgsl", .emit = wf_emit_wgsl},
#define PASS(name) {#name, .pass = wf_##name},
#include "passes.inc"
};

typedef struct test_case {
    const step *step;
    const char *options, *input;
    wf_bytes before, after;
} test_case;

/* ---- What code is generated for ---- */

static bool has_option(const test_case *test, const char *word) {
    size_t length = strlen(word);
    for (const char *at = test->options; (at = strstr(at, word)); at += length) {
        if (at[-1] == ' ' && strchr(" \n", at[length])) {
            return true;
        }
    }
    return false;
}

/* With no options, it is a Vulkan 1.3 device with every feature. */
static wf_target choose_target(const test_case *test) {
    wf_target target = {WEFT_LANGUAGE_SPIRV, WF_SPIRV_VERSION(1, 6),
                        .preserves_specials = 16 | 32 | 64};
    target.features = has_option(test, "no_features") ? 0 : UINT64_MAX;
    target.features |= has_option(test, "storage16") ? WEFT_FEATURE_STORAGE16 : 0;
    target.max_shared_size = has_option(test, "shared_64") ? 64 : 0;
    target.subgroup_size = has_option(test, "subgroups_of_64") ? 64 : 32;
    target.cross_compiler = has_option(test, "essl")   ? WF_CROSS_COMPILER_SPIRV_CROSS
                            : has_option(test, "naga") ? WF_CROSS_COMPILER_NAGA
                                                       : WF_CROSS_COMPILER_NONE;
    if (target.cross_compiler || has_option(test, "spirv_1_3")) {
        target.spirv_version = WF_SPIRV_VERSION(1, 3);
    } else if (has_option(test, "cuda")) {
        target.language = WEFT_LANGUAGE_CUDA;
        target.sm = 90;
    } else if (has_option(test, "opencl_cpu")) {
        target.language = WEFT_LANGUAGE_OPENCL;
        target.subgroup_size = 1;
        target.cpu = true;
    }
#define QUIRK(name) target.quirks |= has_option(test, #name) ? (name) : 0;
#include "quirks.inc"
    return target;
}

static unsigned choose_variant(const test_case *test) {
#define VARIANT(name) (has_option(test, "WF_VARIANT_" #name) ? WF_VARIANT_##name : 0)
    return VARIANT(UNALIGNED) | VARIANT(SHIFTED) | VARIANT(OVERLAPPING) | VARIANT(LARGE) |
           VARIANT(SPLIT) | VARIANT(INDIRECT) | VARIANT(RAGGED);
}

/* Every resource counts as read and written, and as aligned to 16 bytes. */
static const wf_reflection *reflect(wf_ir *ir) {
    wf_reflection *reflection = wf_ir_alloc(ir, 1, sizeof *reflection);
    weft_resource_info *infos = wf_ir_alloc(ir, ir->resource_count, sizeof *infos);
    for (uint32_t n = 0; n < ir->resource_count; n++) {
        infos[n] = (weft_resource_info){.binding = ir->resources[n].binding,
                                        .count = ir->resources[n].count,
                                        .access = WEFT_ACCESS_READ | WEFT_ACCESS_WRITE};
    }
    for (uint32_t slot = 0; slot < WEFT_MAX_BINDINGS; slot++) {
        reflection->shapes[slot].wide_alignment = 16;
    }
    reflection->linkage.resources = infos;
    reflection->linkage.resource_count = ir->resource_count;
    return reflection;
}

/* ---- One case ---- */

static void append(wf_bytes *text, const char *start, const char *end) {
    wf_bytes_append(text, start, (size_t)(end - start));
}

/* Of C, only the kernel itself is compared, and not the helpers before it. */
static void emit(wf_ir *ir, test_case *test) {
    wf_bytes *code = &test->before;
    wf_bytes_truncate(code, 0);
    test->step->emit(ir, code);
    const char *entry = test->step->emit == wf_emit_c ? strstr(code->data, WF_ENTRY_NAME) : NULL;
    wf_bytes_printf(&test->after, "--- prints\n%s", entry ? entry : code->data);
}

static void print_tensor_maps(const wf_hopper_calling *hopper, wf_bytes *text) {
    for (uint32_t n = 0; n < hopper->tensor_map_count; n++) {
        const wf_tensor_map_source *map = &hopper->tensor_maps[n];
        const uint32_t *at = map->shape_at;
        wf_bytes_printf(text,
                        "; map %u: slot=%u box_lines=%u per_piece=%u shape_at=%u,%u,%u,%u%s\n", n,
                        map->slot, map->box_lines, map->per_piece, at[0], at[1], at[2], at[3],
                        hopper->clustered ? " clustered" : "");
    }
}

static void run_case(wf_ir *ir, void *context) {
    test_case *test = context;
    const wf_target target = choose_target(test);
    wf_calling calling = {
        .block_size = 64, .sizes_at = 16, .shifts_at = 32, .grid_at = 40, .addresses_at = 32};
    const wf_id_names names = wf_parse_ir(ir, test->input);
    wf_validate_ir(ir, "parsing");
    ir->target = &target;
    ir->calling = &calling;
    ir->variant = choose_variant(test);
    ir->reflection = reflect(ir);
    if (test->step->emit) {
        emit(ir, test);
        return;
    }

    wf_bytes_printf(&test->before, "--- becomes\n");
    wf_print_ir(ir, &names, &test->before);
    bool changed = test->step->pass(ir);
    wf_validate_ir(ir, test->step->name);
    wf_bytes_printf(&test->after, "--- becomes\n");
    wf_print_ir(ir, &names, &test->after);
    print_tensor_maps(&calling.hopper, &test->after);
    if (strcmp(test->before.data, test->after.data) == 0) {
        wf_bytes_truncate(&test->after, 0);
        wf_bytes_printf(&test->after, "--- is unchanged\n");
    } else if (!changed) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "invalid IR: the pass says that it changed nothing");
    }
}

static const char *next_line(const char *text) {
    text += strcspn(text, "\n");
    return text + (*text == '\n');
}

static const char *find_line(const char *text, const char *start) {
    while (*text && strncmp(text, start, strlen(start)) != 0) {
        text = next_line(text);
    }
    return text;
}

/* Appends the case from `title` to `end` with its actual result. Returns false for invalid IR,
 * which is never the expected result. */
static bool rewrite_case(const step *tested, const char *title, const char *end, wf_bytes *file) {
    const char *second = next_line(title);
    const char *start = strncmp(second, "--- for ", 8) == 0 ? next_line(second) : second;
    const char *stop = find_line(start, "--- ");
    stop = stop < end ? stop : end - (end[-2] == '\n');
    wf_bytes options = {0}, input = {0};
    wf_bytes_printf(&options, " %.*s", (int)(start - second), second);
    append(&input, start, stop);
    append(file, title, stop);

    test_case test = {tested, options.data, .input = input.data};
    bool valid = true;
    if (wf_ir_run(run_case, &test) == WEFT_OK) {
        wf_bytes_append(file, test.after.data, test.after.size);
    } else {
        wf_bytes_printf(file, "--- is refused: %s\n", weft_last_error());
        valid = !strstr(weft_last_error(), " IR");
    }
    wf_bytes_printf(file, "%s", *end ? "\n" : "");
    wf_bytes_free(&options);
    wf_bytes_free(&input);
    wf_bytes_free(&test.before);
    wf_bytes_free(&test.after);
    return valid;
}

/* ---- Files ---- */

static const step *find_step(const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    for (size_t n = 0; n < WF_COUNT(steps); n++) {
        size_t length = strlen(steps[n].name);
        if (strncmp(name, steps[n].name, length) == 0 && strcmp(name + length, ".ir") == 0) {
            return &steps[n];
        }
    }
    return NULL;
}

static bool test_file(const char *path, bool update) {
    const step *tested = find_step(path);
    wf_bytes stored = {0}, actual = {0};
    if (!tested || wf_read_file(path, SIZE_MAX, &stored) != WEFT_OK || !stored.size) {
        printf("%s: it cannot be read, or no pass has that name\n", path);
        wf_bytes_free(&stored);
        return false;
    }
    const char *title = find_line(stored.data, "=== ");
    bool passed = *title;
    append(&actual, stored.data, title);
    for (const char *end; *title; title = end) {
        end = find_line(next_line(title), "=== ");
        size_t start = actual.size, size = (size_t)(end - title);
        bool valid = rewrite_case(tested, title, end, &actual);
        bool same = actual.size - start == size && memcmp(actual.data + start, title, size) == 0;
        if (!valid || !(same || update)) {
            printf("%s: this case fails. Its actual result is:\n%s\n", path, actual.data + start);
            passed = false;
        }
    }
    if (passed && update && strcmp(actual.data, stored.data) != 0) {
        passed = wf_replace_file(path, actual.data, actual.size) == WEFT_OK;
    }
    wf_bytes_free(&stored);
    wf_bytes_free(&actual);
    return passed;
}

int main(int argc, char **argv) {
    bool update = argc > 1 && strcmp(argv[1], "--update") == 0;
    int count = argc - 1 - update, failed = 0;
    for (int n = 1 + update; n < argc; n++) {
        failed += !test_file(argv[n], update);
    }
    printf("%d files, %d failed\n", count, failed);
    return failed || !count;
}
