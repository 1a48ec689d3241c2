/* What running kernels cannot show: reflection, refusals, limits and the shape of generated code.
 */
#include "tests/compiler/support.h"

int main(void) {
    int failed = run_reflection_tests();
    failed += run_refusal_tests();
    failed += run_ir_tests();
    failed += run_spirv_tests();
    failed += run_emitter_tests();
    failed += run_early_return_tests();
    failed += run_limit_tests();
    failed += run_fuzzed_tests();
    failed += run_wgsl_tests();
    return failed != 0;
}
