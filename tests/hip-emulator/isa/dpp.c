/* The patterns of DPP instructions. A row is 16 lanes, and a bank is 4 lanes of each row. */
#include "isa/decode.h"

#include <stdlib.h>

/* X(modifier, the lane that `lane` reads or -1), with the modifier's number as `n`, the lane's
 * place in its row as `column`, and the row's first lane as `row`. */
#define PATTERNS(X)                                                                                \
    X(row_shl, column + n < 16 ? lane + n : -1)                                                    \
    X(row_shr, column >= n ? lane - n : -1)                                                        \
    X(row_ror, row + ((column - n) & 15))                                                          \
    X(row_share, row + n)                                                                          \
    X(row_newbcast, row + n)                                                                       \
    X(row_xmask, lane ^ n)                                                                         \
    X(row_mirror, lane ^ 15)                                                                       \
    X(row_half_mirror, lane ^ 7)                                                                   \
    X(row_bcast, n == 15 ? row - 1 : lane >= 32 ? 31 : -1)                                         \
    X(wave_shl, lane < 63 ? lane + 1 : -1)                                                         \
    X(wave_shr, lane - 1)                                                                          \
    X(wave_rol, (lane + 1) & 63)                                                                   \
    X(wave_ror, (lane - 1) & 63)

#define DEFINE(name, from)                                                                         \
    static int name(int lane, __attribute__((unused)) int n) {                                     \
        __attribute__((unused)) const int column = lane % 16, row = lane - column;                 \
        return from;                                                                               \
    }
PATTERNS(DEFINE)

#define ROW(name, from) {#name, name},
static const struct {
    const char *name;
    int (*source)(int lane, int n);
} patterns[] = {PATTERNS(ROW)};

/* A list such as quad_perm:[1,0,3,2] permutes each run of that many lanes. */
static bool take_permutation(statement *s, const char *name, int length, dpp *result) {
    const char *list = take_text(s, name);
    for (int lane = 0; list && lane < MAX_LANES; lane++) {
        result->from[lane] = (int8_t)(lane - lane % length + list[1 + lane % length * 2] - '0');
    }
    return list;
}

static bool take_pattern(statement *s, dpp *result) {
    if (take_permutation(s, "dpp8", 8, result)) {
        result->zero_if_invalid = true;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        long n = take_flag(s, patterns[i].name) ? 0 : take_number(s, patterns[i].name, -1);
        if (n >= 0) {
            for (int lane = 0; lane < MAX_LANES; lane++) {
                result->from[lane] = (int8_t)patterns[i].source(lane, (int)n);
            }
            return true;
        }
    }
    return take_permutation(s, "quad_perm", 4, result);
}

dpp *decode_dpp(statement *s) {
    dpp pattern = {0};
    if (!take_pattern(s, &pattern)) {
        return NULL;
    }
    long rows = take_number(s, "row_mask", 15), banks = take_number(s, "bank_mask", 15);
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        pattern.enabled |= (u64)(rows >> lane / 16 & banks >> lane / 4 % 4 & 1) << lane;
    }
    pattern.zero_if_invalid |= take_text(s, "bound_ctrl") != NULL;
    pattern.fetch_inactive = take_number(s, "fi", 0);
    dpp *result = malloc(sizeof pattern);
    if (!result) {
        abort();
    }
    *result = pattern;
    return result;
}
