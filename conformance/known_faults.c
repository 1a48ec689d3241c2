/* Cases that a driver fails through its own fault. Each entry needs evidence that Weft's input to
 * the driver is right, and goes when the driver is fixed: an unexpected pass fails the run. */
#include "conformance/harness/harness.h"

const wf_known_fault wf_known_faults[] = {
    /* In both, the module that the driver gets has the execution mode and the plain operation. */
    {"float/nan_infinity_and_zero", "llvmpipe*", "*Mesa 22.3.*",
     "2 of * failed:\na \\* 0.0 at *is_negative*",
     "Mesa folds x * 0 and x + 0 in spite of SignedZeroInfNanPreserve"},
    {"float/nan_infinity_and_zero", "llvmpipe*", "*Mesa 26.2.*", "1 of * failed:\na - a at *",
     "Mesa folds x - x in spite of SignedZeroInfNanPreserve"},
    /* The same kernel passes pointer/list_with_sentinel, where the last address can be read. */
    {"pointer/list_with_null", "llvmpipe*", "*Mesa 26.2.*", "*@(crash|SEGV)*",
     "lavapipe loads through an address after every invocation has left the loop"},
    /* The modules of these two pass on Mesa 26, and use the driver's own built-in ids. */
    {"subgroup/group_of_several_rows", "llvmpipe*", "*Mesa 22.3.*", "*!taken*",
     "lavapipe gives two invocations the same subgroup and lane in a group of several rows"},
    {"subgroup/control_flow", "llvmpipe*", "*Mesa 22.3.*",
     "*divergent flow: *in_and_after_loop(x) at index 201 *",
     "lavapipe ends loops early in a partial subgroup, after a loop that a subgroup operation "
     "ends"},
    /* The module passes on Mesa 26, and the count is Mesa's own limit. */
    {"dispatch/long_loop", "llvmpipe*", "*Mesa 22.3.*", "* is 6553[45] *",
     "lavapipe ends a kernel's loops after 65535 rounds"},
    /* The driver gives the same with none of Weft, and Mesa 22.3 passes. */
    {"found_at_random/highest_bit_of_a_converted_float", "llvmpipe*", "*Mesa 26.2.*",
     "*is 4 *expected 3 *", "Mesa's findMSB of a converted negative power of two is one too high"},
    /* The PTX is right and the machine code is not. Weft guards such results on NVIDIA's chips; HIP
     * meets this assembler only behind the stand-in of the tests. */
    {"found_at_random/widening_a_negated_short", "NVIDIA*", "HIP *",
     "*is @(32768 *expected -32768|10923 *expected -10922) *",
     "NVIDIA's compiler widens a negated 16-bit -32768 to +32768"},
    {0},
};
