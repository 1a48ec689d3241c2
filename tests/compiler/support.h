/* Each test has one subject: a module, and the SPIR-V that was last generated from it. */
#ifndef WEFT_TESTS_COMPILER_SUPPORT_H
#define WEFT_TESTS_COMPILER_SUPPORT_H

#include "base/util.h"
#include "compiler/compiler.h"

#include <setjmp.h>

#include <cmocka.h>

typedef struct subject {
    weft_kernel_options options;
    const char *entry;
    wf_target target; /* starts as Vulkan 1.3 with every feature */
    wf_bytes spirv;
    wf_module *module;
    const weft_kernel_info *info;
    wf_calling calling;
    wf_bytes text; /* the generated code, disassembled */
} subject;

int set_up(void **state);
int tear_down(void **state);
#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

/* Both set `spirv`. GLSL gets a version, the common extensions and groups of 64. */
void compile_glsl(subject *s, const char *source);
void assemble(subject *s, const char *source);

/* Validates `spirv` and makes the module anew. */
weft_status create(subject *s);
void create_from_glsl(subject *s, const char *source);
void expect_success(weft_status status);
void expect_refusal(subject *s, weft_status status, const char *words);

/* Sets `text` and `calling`. */
weft_status generate_for(subject *s, const wf_target *target, unsigned variant);
/* Fails unless the result is valid with no relaxed layout rules. */
void generate(subject *s, unsigned variant);
/* How often the generated code holds `words`. */
size_t count_of(const subject *s, const char *words);

int run_early_return_tests(void);
int run_emitter_tests(void);
int run_fuzzed_tests(void);
int run_ir_tests(void);
int run_limit_tests(void);
int run_spirv_tests(void);
int run_reflection_tests(void);
int run_refusal_tests(void);
int run_wgsl_tests(void);

#endif
