#version 450
// Finds where each share starts. Row r ends at the step r + (the entries up to its end).
#include "common/common.glsl"
#include "sparse.glsl"

#define PROBES 3 // at once, since each round waits for memory

void main() {
    uint share = gl_GlobalInvocationID.x;
    if (share > shares) {
        return;
    }
    uint base = row_offset(0), end = row_offset(rows), step = share * share_length;
    uint low = step - min(step, entries), high = min(step, rows);
    while (low < high) {
        uint next_low = low, next_high = high, spacing = (high - low + PROBES) / (PROBES + 1);
        UNROLLED(i, PROBES) {
            uint row = min(low + (i + 1) * spacing, high) - 1;
            bool ended = row + row_offset(row + 1) < step + base;
            next_low = ended ? max(next_low, row + 1) : next_low;
            next_high = ended ? next_high : min(next_high, row);
        }
        low = next_low;
        high = next_high;
    }
    low = min(low, rows);
    starts[share] = uvec2(low, min(base + step - low, end));
}
