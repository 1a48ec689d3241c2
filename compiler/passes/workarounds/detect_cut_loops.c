/* Older llvmpipe gives a kernel a budget of loop iterations, which all its loops share. Once the
 * budget is spent, every loop ends after one iteration and the kernel goes on with wrong values.
 * This adds a last loop of two iterations, and sets a word in the log if that one is cut short too.
 * The kernel must have a single return, at its end. */
#include "compiler/passes/helpers.h"

bool wf_detect_cut_loops(wf_ir *ir) {
    wf_set_cursor(ir, ir->body.last);
    wf_id two = wf_uint(ir, 2);
    wf_id limit = wf_binary(ir, SpvOpIAdd, wf_opaque_zero(ir, 0), two);
    wf_id counter = wf_local(ir, wf_int_type(ir, 32));
    wf_store(ir, counter, wf_uint(ir, 0));

    wf_loop last = wf_open_loop(ir);
    wf_id done = wf_load(ir, counter);
    wf_continue_while_below(ir, &last, done, limit);
    wf_store(ir, counter, wf_binary_by(ir, SpvOpIAdd, done, 1));
    wf_close_loop(ir, &last);

    wf_id cut = wf_compare(ir, SpvOpINotEqual, wf_load(ir, counter), two);
    wf_store(ir, wf_log_word(ir, WF_LOG_LOOPS_CUT, 0, cut), wf_uint(ir, 1));
    return true;
}
