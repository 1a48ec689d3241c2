/* Faults of particular drivers, which Weft works around. Part of the backend interface.
 *
 * The table in backends/quirks.c says which drivers and versions have each quirk, and which
 * conformance case shows it. A workaround runs only where its bit is set in wf_target.quirks. */
#ifndef WEFT_QUIRKS_H
#define WEFT_QUIRKS_H

#include <stdint.h>

typedef enum wf_quirk {
    /* ---- Arithmetic ---- */

    /* The negation of the least 8- or 16-bit integer becomes positive when it is widened. */
    WF_QUIRK_WIDENS_SMALL_NEGATIONS = 1 << 0,
    /* The sign bit of -x is computed as x > 0, which is wrong for the least integer. */
    WF_QUIRK_WRONG_SIGN_OF_NEGATIONS = 1 << 1,
    /* x * 0, x + 0 and x - x are folded, even under SignedZeroInfNanPreserve. */
    WF_QUIRK_FOLDS_FLOAT_IDENTITIES = 1 << 2,
    /* findMSB(int(f)) is one too high when f is a negative power of two. findLSB(x) == -1 and
     * sign(n) == -1 may be false where they hold. */
    WF_QUIRK_WRONG_BIT_SCANS_AND_SIGNS = 1 << 3,
    /* Bit fields and extended products are miscompiled when an operand is a constant. */
    WF_QUIRK_MISCOMPILES_CONSTANT_BITS = 1 << 4,
    /* asin and acos are right to only four digits. */
    WF_QUIRK_COARSE_ASIN = 1 << 5,
    /* !(a > b) becomes a <= b, which differs for NaN. */
    WF_QUIRK_INVERTS_FLOAT_COMPARISONS = 1 << 6,
    /* An unsigned integer of 2^31 or more is rounded twice on its way to a float. */
    WF_QUIRK_ROUNDS_UNSIGNED_TWICE = 1 << 7,
    /* Constants are folded by the sign of their type, where SPIR-V says that of the operation. */
    WF_QUIRK_TAKES_SIGN_FROM_TYPES = 1 << 8,
    /* Integers whose high bits are known to be all alike are divided as floats, or as narrower
     * integers. The quotient can be one too high, or wrong altogether if those bits are ones. */
    WF_QUIRK_NARROWS_DIVISIONS = 1 << 9,
    /* packHalf2x16() turns infinity into NaN, and lets a NaN spill into the other half. */
    WF_QUIRK_MISPACKS_SPECIAL_HALVES = 1 << 10,
    /* exp(), log() and the other transcendental functions give a number for NaN. */
    WF_QUIRK_FUNCTIONS_LOSE_NAN = 1 << 11,
    /* roundEven() of a double takes every tie toward zero. */
    WF_QUIRK_TRUNCATES_DOUBLE_TIES = 1 << 12,
    /* A comparison with a constant is decided from the other operand's range, as if that could not
     * be NaN. So abs(x) >= 0 and sin(x) < 2 are always true. */
    WF_QUIRK_COMPARES_BY_RANGE = 1 << 13,
    /* A conversion to f16 and back is dropped, and one around clamp(x, 0, 1) is wrong. */
    WF_QUIRK_MERGES_HALF_CONVERSIONS = 1 << 14,

    /* ---- Memory ---- */

    /* A store to a vector's component at a computed index is lost. */
    WF_QUIRK_LOSES_COMPONENT_STORES = 1 << 15,
    /* A load is reused or repeated across barriers, and across stores to other buffers. */
    WF_QUIRK_MOVES_BUFFER_LOADS = 1 << 16,
    /* A load from a `readonly` buffer is reused after a loop that some lanes had left. */
    WF_QUIRK_REUSES_READONLY_LOADS = 1 << 17,
    /* A load through a buffer address is made even when no invocation is active. */
    WF_QUIRK_LOADS_WHILE_INACTIVE = 1 << 18,

    /* ---- Control flow and subgroups ---- */

    /* An invocation's loops all end once they have run WF_QUIRK_MAX_LOOP_ITERATIONS in total. */
    WF_QUIRK_LIMITS_LOOPS = 1 << 19,
    /* Invocations that skip a subgroup barrier never go on. */
    WF_QUIRK_LOSES_LANES_AT_SUBGROUP_BARRIERS = 1 << 20,
    /* A subgroup barrier is a fence for the whole device, and far slower than a workgroup's. */
    WF_QUIRK_SLOW_SUBGROUP_BARRIERS = 1 << 21,
    /* gl_NumSubgroups leaves out a partial subgroup. */
    WF_QUIRK_ROUNDS_SUBGROUP_COUNT_DOWN = 1 << 22,
    /* Each row of a workgroup starts a new subgroup, but gl_SubgroupID does not count so. */
    WF_QUIRK_WRONG_SUBGROUP_IDS_IN_ROWS = 1 << 23,
    /* The unused lanes of a partial subgroup run loops too, and can keep one from ending. */
    WF_QUIRK_LOOPS_IN_UNUSED_LANES = 1 << 24,
    /* A value that is used after its loop may be from an iteration that its lane did not run. */
    WF_QUIRK_OVERWRITES_LOOP_RESULTS = 1 << 25,
    /* subgroupAllEqual() of a vector ignores some components. */
    WF_QUIRK_WRONG_ALL_EQUAL_OF_VECTORS = 1 << 26,
    /* A kernel whose loops are unrolled takes minutes and gigabytes to compile. */
    WF_QUIRK_CHOKES_ON_UNROLLED_LOOPS = 1 << 27,
    /* Near barriers, some branches and variables that differ between invocations are shared. A
     * barrier that a whole group skips can also make the compiler abort, or the kernel hang. */
    WF_QUIRK_ASSUMES_UNIFORM_BRANCHES = 1 << 28,
    /* A loop that branches before its first barrier, and is left after it, may end too soon. */
    WF_QUIRK_ENDS_BARRIER_LOOPS_EARLY = 1 << 29,

    /* ---- Matrix units ---- */

    /* Subnormal f16 factors count as zero, whatever the kernel's float mode is. */
    WF_QUIRK_MATRIX_FLUSHES_HALVES = 1 << 30,
} wf_quirk;

#define WF_ALL_QUIRKS 0x7FFFFFFFu
#define WF_QUIRK_MAX_LOOP_ITERATIONS 65535

/* A set of wf_quirk bits. */
typedef uint32_t wf_quirks;

#endif
