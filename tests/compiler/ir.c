/* The IR's parser and validator refuse what is wrong. pipeline.c shows that they take the rest. */
#include "compiler/ir/text.h"
#include "tests/compiler/support.h"

#include <string.h>

#define ID "%entry:\n %id = BuiltIn u32 LocalInvocationId 0\n"
#define IF "SelectionMerge %merge 0\n BranchConditional true %then %merge\n"
#define THEN "%then:\n %x = Not u32 %id\n Branch %merge\n %merge:\n"

static void parse_and_validate(wf_ir *ir, void *text) {
    wf_parse_ir(ir, *(const char **)text);
    wf_validate_ir(ir, "the test");
}

static void wrong_ir_is_refused(void **state) {
    (void)state;
    const char *cases[][2] = {
        {ID "%x = Nonsense u32 %id\n Return", "line 3 of the IR: expected an opcode"},
        {ID "%x = Not u32 %y\n Return", "does not define %y"},
        {ID "%id = Not u32 u32(1)\n Return", "an id that is not defined yet"},
        {ID, "from a label to a terminator"},
        {ID "%x = IAdd u32 %id u64(1)\n Return", "(OpIAdd): its types must agree"},
        {ID "%x = Not u32 %entry\n Return", "labels and values"},
        {ID "%p = Place ptr<PushConstant,u32>\n %x = Not u32 %id\n %y = Load u32 %p\n Return",
         "must follow it directly"},
        {ID IF THEN "%y = Not u32 %x\n Return", "must dominate its uses"},
        {ID IF THEN "%y = Phi u32 %x %then\n Return", "an input for each predecessor"},
        {ID IF THEN "%y = Phi u32 %x %entry %x %then\n Return", "must dominate its edge"},
        {ID "Branch %again\n %again:\n Branch %again", "must go to a loop's header"},
    };
    const char *right = ID IF THEN "%y = Phi u32 %id %entry %x %then\n Return";
    expect_success(wf_ir_run(parse_and_validate, &right));
    for (size_t n = 0; n < WF_COUNT(cases); n++) {
        assert_int_equal(wf_ir_run(parse_and_validate, &cases[n][0]), WEFT_ERROR_INVALID);
        if (!strstr(weft_last_error(), cases[n][1])) {
            fail_msg("'%s' is not in: %s", cases[n][1], weft_last_error());
        }
    }
}

int run_ir_tests(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(wrong_ir_is_refused)};
    return cmocka_run_group_tests_name("ir", tests, NULL, NULL);
}
