// What the kernels of a sparse product share. They follow Merrill and Garland's merge path: the work
// is a sequence of steps, each of which adds an entry or ends a row, and it is cut into shares of
// equal length. A share leaves two partial sums to sparse_finish.comp:
//     head   its part of the first row that ends in it, which may have begun in earlier shares
//     tail   its part of the row that it does not end
//
// Indices from the user's arrays are clamped, so that no mistake in them reaches other memory.
layout(push_constant) uniform Push {
    uvec2 alpha_words;
    uvec2 beta_words;
    uvec2 first_entry; // of the whole matrix, that this dispatch binds
    uvec2 first_column;
    uint rows;
    uint entries;
    uint columns; // the rows of the dense factor
    uint width;   // of the dense factor and the output
    uint share_length;
    uint shares;
};

#define NAME offsets
#define BINDING 0
#include "common/input.glsl"
#define NAME indices
#define BINDING 1
#include "common/input.glsl"
#define NAME values
#define BINDING 2
#include "common/input.glsl"
#define NAME dense
#define BINDING 3
#include "common/input.glsl"
#define NAME result
#define BINDING 4
#include "common/output.glsl"
#define NAME earlier
#define BINDING 4
#include "common/input.glsl"

// The row and the entry at which each share starts, and at which the last one ends.
layout(binding = 5) buffer Starts { uvec2 starts[]; };
layout(binding = 6) buffer Partials { VALUE partials[]; };

#define HEAD(share, column) partials[2 * (share) * width + (column)]
#define TAIL(share, column) partials[(2 * (share) + 1) * width + (column)]

uint row_offset(uint row) {
#if TYPE_0 == I64 || TYPE_0 == U64
    int64_t offset = int64_t(offsets_get(row)) - words_to_int64_t(first_entry);
    return uint(clamp(offset, int64_t(0), int64_t(entries)));
#else
    return min(max(uint(offsets_get(row)), first_entry.x) - first_entry.x, entries);
#endif
}

// The row of the dense factor that an entry multiplies. It may be outside.
uint column_of(uint entry) {
#if TYPE_1 == I64 || TYPE_1 == U64
    return to_index(uint64_t(indices_get(entry)) - words_to_uint64_t(first_column));
#else
    return uint(indices_get(entry)) - first_column.x;
#endif
}

// The first row and entry of a share, and then those of the next.
uvec4 share_range(uint share) {
    uvec2 first = starts[share];
    return uvec4(first, clamp(starts[share + 1], first, first + share_length));
}

void finish(uint place, VALUE sum) {
    VALUE beta = from_words(beta_words);
    sum *= from_words(alpha_words);
    if (beta != 0) {
        sum += beta * VALUE(earlier_get(place));
    }
    result_set(place, sum);
}
