#version 450
// The product with a vector, with a group for each share. It loads and multiplies the entries with no
// regard to rows, and then sums each row by a segmented scan in shared memory.
#include "common/common.glsl"
#include "sparse.glsl"

layout(constant_id = 1) const uint ITEMS = 7; // of an invocation; odd, to avoid bank conflicts

shared VALUE sums[GROUP_SIZE * ITEMS];
shared uint row_starts[GROUP_SIZE]; // a bit for each of an invocation's items
shared VALUE subgroup_sums[GROUP_SIZE / SUBGROUP_SIZE];
shared bool subgroup_starts[GROUP_SIZE / SUBGROUP_SIZE];

// The entries of one of the share's rows, counted from the share's first. The row after the last
// whole one is the tail.
uvec2 row_range(uvec4 range, uint row) {
    uvec2 offsets = uvec2(row_offset(min(row, rows)), row_offset(min(row + 1, rows)));
    return clamp(offsets, range.y, range.w) - range.y;
}

// What the invocations before this one have of the row that is open at its first item. `sum` is its
// own part of the row that is open after its last item.
VALUE carried_in(VALUE sum, bool starts_row) {
    const uint lane = THREAD % SUBGROUP_SIZE, subgroup = THREAD / SUBGROUP_SIZE;
    VALUE carried = 0;
    bool complete = false;
#if SUBGROUP_SIZE > 1
    uvec4 starters = subgroupBallot(starts_row) & gl_SubgroupLeMask;
    starts_row = starters != uvec4(0);
    uint first_lane = starts_row ? subgroupBallotFindMSB(starters) : 0;
    [[unroll]] for (uint distance = 1; distance < SUBGROUP_SIZE; distance *= 2) {
        VALUE before = subgroupShuffleUp(sum, distance);
        sum += lane >= first_lane + distance ? before : VALUE(0);
    }
    VALUE previous = subgroupShuffleUp(sum, 1);
    carried = lane > 0 ? previous : VALUE(0);
    complete = (starters & gl_SubgroupLtMask) != uvec4(0);
#endif
    if (lane == SUBGROUP_SIZE - 1) {
        subgroup_sums[subgroup] = sum;
        subgroup_starts[subgroup] = starts_row;
    }
    barrier();
    for (uint other = subgroup; other > 0 && !complete; other--) {
        carried += subgroup_sums[other - 1];
        complete = subgroup_starts[other - 1];
    }
    return carried;
}

void multiply(uint first, uint count) {
    uint places[ITEMS];
    VALUE factors[ITEMS];
    UNROLLED(i, ITEMS) {
        uint entry = min(first + min(i * GROUP_SIZE + THREAD, count - 1), entries - 1);
        places[i] = column_of(entry);
        factors[i] = VALUE(values_get(entry));
    }
    UNROLLED(i, ITEMS) {
        VALUE product = factors[i] * VALUE(dense_get(min(places[i], columns - 1)));
        sums[i * GROUP_SIZE + THREAD] = places[i] < columns ? product : VALUE(0);
    }
}

// Replaces each product with the sum of its row up to it. Items past the share's end are never read.
void scan() {
    const uint first = THREAD * ITEMS, bits = row_starts[THREAD];
    VALUE running[ITEMS], sum = 0;
    UNROLLED(i, ITEMS) {
        running[i] = sum = sums[first + i] + ((bits >> i & 1) != 0 ? VALUE(0) : sum);
    }
    VALUE carried = carried_in(sum, bits != 0);
    UNROLLED(i, ITEMS) {
        sums[first + i] = running[i] + ((bits & (2u << i) - 1) != 0 ? VALUE(0) : carried);
    }
}

void main() {
    const uint share = gl_WorkGroupID.x;
    const uvec4 range = share_range(share);
    const uint own_row = range.x + THREAD, count = range.w - range.y;
    row_starts[THREAD] = 0;
    barrier();
    const uvec2 own_range = row_range(range, min(own_row, range.z));
    multiply(range.y, max(count, 1));
    for (uint row = own_row; row < range.z; row += GROUP_SIZE) {
        uint end = row == own_row ? own_range.y : row_range(range, row).y;
        if (end < count) {
            atomicOr(row_starts[end / ITEMS], 1u << end % ITEMS);
        }
    }
    barrier();
    scan();
    barrier();
    for (uint row = own_row; row <= range.z; row += GROUP_SIZE) {
        uvec2 items = row == own_row ? own_range : row_range(range, row);
        VALUE sum = items.x < items.y ? sums[items.y - 1] : VALUE(0);
        if (row == range.z) {
            TAIL(share, 0) = sum;
        } else if (row == range.x) {
            HEAD(share, 0) = sum;
        } else {
            finish(row, sum);
        }
    }
}
