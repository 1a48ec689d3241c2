/* Small arithmetic helpers. */
#ifndef WEFT_BASE_UTIL_H
#define WEFT_BASE_UTIL_H

#include <stdbool.h>
#include <stdint.h>

#define WF_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t wf_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t wf_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline bool wf_is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}

static inline uint64_t wf_divide_up(uint64_t value, uint64_t divisor) {
    return value / divisor + (value % divisor != 0);
}

static inline uint64_t wf_round_up(uint64_t value, uint64_t multiple) {
    return wf_divide_up(value, multiple) * multiple;
}

#endif
