/* Runs SPIR-V modules through the compiler for every kind of target, and checks the IR after each
 * pass: it is valid, its text parses back to the same IR, and a pass that reports no change made
 * none. Usage: compiler_pipeline FOLDER */
#include "base/platform.h"
#include "base/util.h"
#include "compiler/features.h"
#include "compiler/ir/text.h"
#include "tests/compiler/targets.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct checks {
    bool with_text; /* which is slow, and so is done for one target of each module */
    wf_bytes before, after, again;
    unsigned passes, round_trips;
} checks;

static void print_again(wf_ir *ir, void *context) {
    checks *c = context;
    wf_parse_ir(ir, c->after.data);
    wf_validate_ir(ir, "parsing");
    wf_bytes_truncate(&c->again, 0);
    wf_print_ir(ir, &(wf_id_names){0}, &c->again);
}

static void check_text(wf_ir *ir, const char *pass, bool changed, checks *c) {
    wf_bytes spare = c->before;
    c->before = c->after;
    c->after = spare;
    wf_bytes_truncate(&c->after, 0);
    wf_print_ir(ir, &(wf_id_names){0}, &c->after);
    if (c->before.data && strcmp(c->before.data, c->after.data) == 0) {
        return;
    }
    if (!changed) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "%s changed the IR, and said that it did not", pass);
    }
    if (wf_ir_run(print_again, c) != WEFT_OK) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "the text after %s: %s", pass, weft_last_error());
    }
    if (strcmp(c->after.data, c->again.data) != 0) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "the text after %s parses to another IR", pass);
    }
    c->round_trips++;
}

static void after_pass(wf_ir *ir, const char *pass, bool changed, void *context) {
    checks *c = context;
    if (changed) {
        wf_validate_ir(ir, pass);
    }
    if (c->with_text) {
        check_text(ir, pass, changed, c);
    }
    c->passes++;
}

/* The module's number chooses its variants and quirks, so that all occur without each module taking
 * all. */
static bool check_module(const wf_module *module, const char *path, size_t number, checks *c) {
    static const unsigned variants[] = {
        0, WF_VARIANT_UNALIGNED | WF_VARIANT_SHIFTED | WF_VARIANT_SPLIT,
        WF_VARIANT_INDIRECT | WF_VARIANT_RAGGED | WF_VARIANT_OVERLAPPING, 0,
        WF_VARIANT_LARGE | WF_VARIANT_SHIFTED};
    bool passed = true, text_due = false;
    for (size_t n = 0; n < WF_COUNT(test_targets); n++) {
        size_t index = (number + n) % WF_COUNT(test_targets);
        wf_target target = test_targets[index];
        target.quirks = (number + n / 2) % 3 == 0 ? WF_ALL_QUIRKS : 0;
        unsigned variant = variants[(number / 2 + n) % WF_COUNT(variants)];
        variant &= target.language == WEFT_LANGUAGE_SPIRV ? ~(unsigned)WF_VARIANT_LARGE : ~0U;
        text_due |= n == 0;
        if (wf_module_reflection(module)->info.features & ~wf_usable_features(target.features)) {
            continue;
        }
        c->with_text = text_due;
        text_due = false;
        const wf_generate_options options = {&target, variant, .observer = {after_pass, c}};
        wf_generated result;
        weft_status status = wf_module_generate(module, &options, &result);
        wf_bytes_free(&result.code);
        if (status != WEFT_OK && status != WEFT_ERROR_UNSUPPORTED) {
            printf("%s, target %zu, variant %u: %s\n", path, index, variant, weft_last_error());
            passed = false;
        }
    }
    return passed;
}

static bool check_file(const char *path, size_t number, checks *c) {
    wf_bytes spirv = {0};
    wf_module *module = NULL;
    const weft_kernel_options options = {.report_bounds = number % 7 == 0,
                                         .unchecked = number % 7 == 1,
                                         .strict_math = number % 7 >= 5};
    bool created =
        wf_read_file(path, SIZE_MAX, &spirv) == WEFT_OK &&
        (wf_module_create(spirv.data, spirv.size, NULL, &options, &module) == WEFT_OK ||
         wf_module_create(spirv.data, spirv.size, "second", &options, &module) == WEFT_OK);
    created = created && (number % 7 != 2 || wf_module_report_cut_loops(module) == WEFT_OK);
    if (!created) {
        printf("%s: %s\n", path, weft_last_error());
    }
    bool passed = created && check_module(module, path, number, c);
    wf_module_destroy(module);
    wf_bytes_free(&spirv);
    return passed;
}

int main(int argc, char **argv) {
    wf_bytes pattern = {0};
    wf_bytes_printf(&pattern, "%s/*.spv", argc == 2 ? argv[1] : "");
    glob_t files;
    int missing = glob(pattern.data, 0, NULL, &files);
    wf_bytes_free(&pattern);
    if (missing) {
        fprintf(stderr, "usage: compiler_pipeline FOLDER, which holds .spv files\n");
        return 2;
    }
    checks c = {0};
    unsigned failed = 0;
    for (size_t n = 0; n < files.gl_pathc; n++) {
        failed += !check_file(files.gl_pathv[n], n, &c);
    }
    printf("%zu modules, %u passes, %u round trips, %u failed\n", files.gl_pathc, c.passes,
           c.round_trips, failed);
    globfree(&files);
    wf_bytes_free(&c.before);
    wf_bytes_free(&c.after);
    wf_bytes_free(&c.again);
    return failed || !c.round_trips;
}
