// The arguments of softmax.comp and norm.comp, and a lane's part of a tile. The host defines:
//     FULL     1 if every tile lies inside its chunk
//     LOOPS    1 if a chunk has several tiles; 2 if a lane merges more than RUN summaries
//     STAGED   1 if the results of short rows go through shared memory, so that stores coalesce
//     EDGES    1 if chunks start and end anywhere, though access is WIDE
#include "common/rows.glsl"

#define RUN 32

// PHASE. A row of several chunks takes JOINT, or MEASURE and then APPLY.
#define WHOLE 0
#define MEASURE 1 // stores a summary of each chunk
#define APPLY 2   // merges the summaries of a row
#define JOINT 3   // both at once, for chunks of one tile, whose groups wait for each other

layout(push_constant) uniform Push {
    Rows rows;
    uvec2 parameter_words;
    uint row_chunks;  // of a whole row, which may be longer than this piece
    uint last_length; // of its last chunk
    uint is_retry;    // with JOINT
    TRAILER
};
#define PARAMETER from_words(parameter_words)

#define NAME source
#define BINDING 0
#include "common/input.glsl"
#if PHASE != MEASURE
#define NAME result
#define BINDING 1
#include "common/output.glsl"
#endif
#if TYPE_2 != ABSENT
#define NAME weight
#define BINDING 2
#include "common/input.glsl"
#endif
#if TYPE_3 != ABSENT
#define NAME bias
#define BINDING 3
#include "common/input.glsl"
#endif
#if PHASE == JOINT
layout(binding = 4) coherent volatile buffer Summaries { uvec4 summaries[]; };
#else
layout(binding = 4) buffer Summaries { VALUE4 summaries[]; };
#endif

// Operations that must not be fused with their neighbours. They are functions because `precise`
// would otherwise apply to everything that their operands were computed from.
#define DEFINE_PRECISE(name, T, operator)                                                          \
    T name(T a, VALUE b) {                                                                         \
        precise T result = a operator b;                                                           \
        return result;                                                                             \
    }
DEFINE_PRECISE(minus, VALUE, -)
DEFINE_PRECISE(minus, VALUE4, -)
DEFINE_PRECISE(times, VALUE, *)
DEFINE_PRECISE(times, VALUE4, *)

// With EDGES, tiles cover only a chunk's aligned quads. That leaves up to three elements at each end.
// The first lanes take one of those each, as the x of an extra quad.
const uint HELD = QUADS + EDGES;
VALUE4 held[HELD];
bool holds_edge = false;

// Which elements of a held quad come before `end`.
bvec4 is_held(uint tile, uint q, uint end) {
    if (q == QUADS) {
        return bvec4(holds_edge, false, false, false);
    }
    return FULL != 0 ? bvec4(true) : quad_inside(quad_in(tile, q), STEP, end);
}
