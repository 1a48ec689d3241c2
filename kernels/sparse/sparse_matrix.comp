#version 450
// The product with a dense matrix. An invocation walks through one share for RUN columns, 1 or 4, and
// its neighbours have the next columns. This also suits a vector on a CPU.
#include "common/common.glsl"
#include "sparse.glsl"

#define RUN (ACCESS == NARROW ? 1 : 4)
#define IN_FLIGHT 4 // entries

VALUE4 row_sums(uint first, uint end, uint column) {
    VALUE4 sums = VALUE4(0);
    for (uint entry = first; entry < end; entry += IN_FLIGHT) {
        UNROLLED(i, IN_FLIGHT) {
            uint own = min(entry + i, end - 1), row = column_of(own);
            uint place = min(row, columns - 1) * width + column;
            VALUE4 factors = RUN == 1 ? VALUE4(dense_get(place)) : VALUE4(dense_get4(place, 1));
            VALUE4 added = add_product(sums, VALUE(values_get(own)), factors);
            sums = mix(sums, added, bvec4(all(lessThan(uvec2(entry + i, row), uvec2(end, columns)))));
        }
    }
    return sums;
}

void finish_run(uint place, VALUE4 sums) {
#if ACCESS == NARROW
    finish(place, sums.x);
#else
    VALUE beta = from_words(beta_words);
    sums *= from_words(alpha_words);
    if (beta != 0) {
        sums += beta * VALUE4(earlier_get4(place, 1));
    }
    result_set4(place, 1, sums);
#endif
}

void main() {
    const uint share = gl_GlobalInvocationID.x / (width / RUN);
    const uint column = gl_GlobalInvocationID.x % (width / RUN) * RUN;
    if (share >= shares) {
        return;
    }
    const uvec4 range = share_range(share);
    uint first = range.y;
    for (uint row = range.x; row <= range.z; row++) {
        uint end = clamp(row_offset(min(row + 1, rows)), first, range.w);
        VALUE4 sums = row_sums(first, end, column);
        first = end;
        if (row != range.x && row != range.z) {
            finish_run(row * width + column, sums);
        } else {
            UNROLLED(j, RUN) {
                if (row == range.z) {
                    TAIL(share, column + j) = sums[j];
                } else {
                    HEAD(share, column + j) = sums[j];
                }
            }
        }
    }
}
